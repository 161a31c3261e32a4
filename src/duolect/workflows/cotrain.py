"""`duolect cotrain`: two directions teach each other from monolingual text."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from duolect.corpus.encoding import each_way, encode_pairs
from duolect.corpus.mixing import Ingredient, direction_of, distinctly_named, mix_of
from duolect.corpus.monolingual import Monolingual, MonolingualFile, monolingual_files
from duolect.corpus.preparation import Prepared, Texts, by_language
from duolect.corpus.reading import Data
from duolect.cotraining.settings import METHODS
from duolect.cotraining.word_lists import SeenWords
from duolect.errors import InputError
from duolect.text.normalisation import Normalisation
from duolect.workflows.config import Choices, Config
from duolect.workflows.job import TrainedModel, Training, languages_of
from duolect.workflows.replay import replayed
from duolect.workflows.run_folder import RunFolder, RunPlan
from duolect.workflows.teaching import TeachingJob

log = logging.getLogger(__name__)

_PAIRS_THAT_NEED_GLOSSES = 20_000  # with more, round 0 is better spent on them alone
_NOT_IN_ROUNDS = ("training.validations", "report.keep_epochs", "report.tensorboard")
_FIRST_STEPS = 600  # in round 0
_TRAINING_SHARE = 0.75  # of the time; the rest goes to E-steps


def cotrain(
    data: Data | Sequence[Data] | None = None,
    *,
    source: str,
    target: str,
    mono: Monolingual,
    rounds: int | None = None,
    dictionary: Data | Sequence[Data] | None = None,
    valid: Data | Sequence[Data] | None = None,
    test: Data | Sequence[Data] | None = None,
    weights: Sequence[float] | None = None,
    replay: Data | Sequence[Data] | None = None,
    **training: Any,
) -> TrainedModel:
    """Train both directions on the pairs in `data` and the plain text in `mono`.

    `mono` maps a language to its files. The other arguments are those of `train`. The result's
    `record.rounds` tells what each round brought.
    """
    options = Training(**training)
    choices, direction = options.choices(rounds=rounds), direction_of(source, target)

    def corpora(named: Data | Sequence[Data] | None, **more: Any) -> list[Ingredient]:
        return mix_of(named, source, target, options.encoding, **more) if named else []

    files = monolingual_files(mono, direction, options.encoding)
    method = choices.get("em.method", "joint" if data else "unsupervised")
    pairs, checks, words = corpora(data, weights=weights), corpora(valid), SeenWords(files)
    entries = corpora(dictionary)
    if method == "unsupervised":  # pairs only measure it
        pairs, checks = [words.guessed(direction, entries)], checks or pairs
    _require_inputs(method, files, pairs, checks)
    if ignored := [name for name in _NOT_IN_ROUNDS if name in choices]:
        raise InputError(
            f"cotrain validates and reports once in each round. Leave {ignored[0]} out."
        )
    pairs += [
        *map(words.useful_part, entries),
        *replayed(replay, source, target, options),
    ]
    job = _CotrainJob(
        options=options,
        choices=choices,
        defaults={
            f"em.{name}": value for name, value in {"method": method, **METHODS[method]}.items()
        },
        mix=distinctly_named(pairs),
        valid=checks,
        test=corpora(test),
        mono=files,
        both_ways=True,
        request={"command": "cotrain", **languages_of([direction])},
    )
    return job.trained_model()


def _require_inputs(
    method: str, files: list[MonolingualFile], pairs: list[Ingredient], valid: list[Ingredient]
) -> None:
    if not files:
        raise InputError("Name plain text with --mono LANG=FILE. Without any, use `duolect train`.")
    if not pairs:
        raise InputError(f"The method {method} needs pairs. Give DATA, or --pair with two files.")
    if method == "unsupervised" and (len({file.language for file in files}) < 2 or not valid):
        raise InputError(
            "Training without pairs needs --mono text in both languages, and a few pairs to "
            "measure it by. Name those with --valid."
        )


@dataclass(kw_only=True)
class _CotrainJob(TeachingJob):
    section = "em"

    def language_samples(self, texts: Texts) -> Texts:
        if self.asked.em.method != "unsupervised":
            return texts
        how = Normalisation(**self.asked.normalisation.model_dump())
        read = (corpus.normalised([*corpus.read(Counter())], how) for corpus in self.valid)
        return by_language([pair for pairs in read for pair in pairs])

    def plan(self, prepared: Prepared, **facts: Any) -> Config:
        settings, start = self.asked.em, self.options.start
        is_weak = not (start and {*self.directions} <= {*start.manifest.directions})
        self.defaults = {
            "em.glosses": is_weak and prepared.pairs < _PAIRS_THAT_NEED_GLOSSES,
            "training.keep_best": True,
            "training.validations": 1,  # and one at the end of each round
            **self.defaults,
        }
        networks, has_rounds = 1 if settings.shared else 2, settings.rounds != 0
        more, lengths = self.mono_lines(prepared.store.folder) * has_rounds, self._lengths(prepared)
        config = super().plan(
            prepared,
            more_examples=more,
            lengths=lengths,
            training_share=(_TRAINING_SHARE if has_rounds else 1) / networks,
            by_steps=_by_steps,
            **facts,
        )
        epoch = (prepared.store.epoch_size + more) * float(lengths[1].mean())
        return config if config.training.minutes else _in_steps(config, epoch, networks)

    def _lengths(self, prepared: Prepared) -> tuple[np.ndarray, np.ndarray]:
        """Of sources and targets. Without pairs, the store holds single words."""
        if self.asked.em.method != "unsupervised":
            return prepared.store.source_lengths, prepared.store.target_lengths
        examples = encode_pairs(each_way(prepared.valid, True), prepared.codec)
        sources, targets = np.array([(len(e.source), len(e.target)) for e in examples]).T
        return sources, targets

    def fit(self, run: RunFolder, plan: RunPlan, prepared: Prepared) -> int:
        from duolect.workflows.fitting import Fitting
        from duolect.workflows.harvest import Harvest
        from duolect.workflows.rounds import Rounds

        fitting = Fitting(self, run, plan, prepared, trains_on_more=True)
        comparison, rounds = fitting.comparison(), Rounds(self, fitting)
        resumed_from_step = rounds.begin()
        fitting.describe(next(iter(rounds.trainers.values())).average, resumed_from_step)
        rounds.run()
        Harvest(rounds).gather(comparison)
        return resumed_from_step


def _by_steps(steps: float) -> Choices:
    """The first translations must be good enough to learn from, and validation comes often."""
    return {
        "em.first_share": round(min(max(_FIRST_STEPS / steps, 0.12), 0.5), 3),
        "corpus.valid_pairs": int(min(max(steps / 10, 200), 1_000)),
    }


def _in_steps(config: Config, epoch_tokens: float, networks: int) -> Config:
    """The steps of each network. An epoch is a pass over the pairs and the monolingual text."""
    training, settings = config.training, config.em
    per_step = training.batch_tokens * training.accumulation
    steps = (
        training.steps or math.ceil((training.epochs or 0) * epoch_tokens / per_step)
    ) // networks
    later_rounds = 1 if settings.rounds is None else settings.rounds
    if steps < (least := math.ceil((later_rounds + 1) / (1 - settings.first_share))):
        raise InputError(f"These rounds need at least {least * networks} steps. Raise the budget.")
    return config.model_copy(
        update={"training": training.model_copy(update={"steps": steps, "epochs": None})}
    )
