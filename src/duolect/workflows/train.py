"""`duolect train`: from files to a model folder."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from duolect.corpus.mixing import Languages, direction_of, directions_of, distinctly_named, mix_of
from duolect.corpus.reading import Data
from duolect.errors import InputError
from duolect.workflows.job import Job, TrainedModel, Training, languages_of
from duolect.workflows.replay import replayed


def train(
    data: Data | Sequence[Data],
    *,
    source: Languages,
    target: Languages,
    valid: Data | Sequence[Data] | None = None,
    test: Data | Sequence[Data] | None = None,
    weights: Sequence[float] | None = None,
    both_ways: bool = False,
    replay: Data | Sequence[Data] | None = None,
    **training: Any,
) -> TrainedModel:
    """Train a translator from `source` to `target`, and save it in the folder `out`.

    `data` is a file with both languages, the prefix of two files, a tuple of two files, or a
    list of those, each with its entry in `weights`. No sentence of `valid` or `test` is trained on.
    `training` holds `out`, the budget and the other fields of `Training`.
    The same call again resumes an unfinished run and leaves a finished one alone.
    """
    options = Training(**training)
    mix = mix_of(data, source, target, options.encoding, weights)
    wanted = [direction_of(*way) for way in directions_of(source, target)]
    if unmet := {*chain(*wanted)} - {*chain(*(corpus.direction for corpus in mix))}:
        raise InputError(f"No corpus holds {min(unmet)}. Add one, or leave that language out.")
    job = Job(
        options=options,
        choices=options.choices(),
        mix=distinctly_named(mix + replayed(replay, source, target, options)),
        valid=mix_of(valid, source, target, options.encoding) if valid else [],
        test=mix_of(test, source, target, options.encoding) if test else [],
        both_ways=both_ways,
        request={**languages_of(wanted), "both_ways": both_ways},
        named={"training": data, "validation": valid, "test": test, "--replay": replay},
    )
    return job.trained_model()
