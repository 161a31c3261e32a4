"""`duolect clean`: the cleaning that training does, written to a file."""

import itertools
import math
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from duolect.corpus.cleaning import Cleaner
from duolect.corpus.mixing import mix_of
from duolect.corpus.pair import Pair
from duolect.corpus.reading import Data
from duolect.corpus.splitting import Split
from duolect.corpus.spool import rare_collections, write_pairs
from duolect.corpus.survey import Misalignment
from duolect.corpus.writing import WriteRows, beside, inert, table_file
from duolect.errors import InputError
from duolect.files import PathLike
from duolect.models.direction import Direction
from duolect.workflows.config import config_of, gather_choices

if TYPE_CHECKING:
    from duolect.translation.translator import Translator
    from duolect.workflows.ranking import Ranker

    Models = PathLike | Translator | list[PathLike | Translator]


_texts: Callable[[Pair], Sequence[str]] = operator.itemgetter(0, 1)


@dataclass(frozen=True)
class Cleaned:
    read: int  # entries: those kept and those dropped
    kept: int
    dropped: dict[str, int]  # by reason
    files: dict[str, int]  # the pairs in each
    misaligned: list[Misalignment]


@rare_collections()
def clean(
    data: Data | Sequence[Data],
    *,
    source: str,
    target: str,
    out: PathLike,
    dropped: PathLike | None = None,
    exclude: Data | Sequence[Data] | None = None,
    weights: Sequence[float] | None = None,
    split: tuple[int, int] = (0, 0),
    seed: int = 1,
    model: "Models | None" = None,
    best: float = 1.0,
    config: PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
    encoding: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    overwrite: bool = False,
) -> Cleaned:
    """Normalise and filter `data`, and write what is kept to the TSV file `out`.

    `dropped` is a file for the other pairs, and `exclude` names validation and test sets.
    `split` gives the numbers of validation and test pairs to write to files beside `out`.
    With `model`, pairs are ranked and the `best` share is kept.
    """
    if min(split) < 0:
        raise InputError(f"--split cannot be {min(split)}. Give two numbers of pairs, from 0 up.")
    if not 0 < best <= 1 or (best < 1 and not model):
        raise InputError("--best takes a share above 0 and up to 1, and needs a --model.")
    chosen = config_of(gather_choices(None, Path(config) if config else None, settings or {}))
    mix = mix_of(data, source, target, encoding, weights)
    excluded = mix_of(exclude, source, target, encoding) if exclude else []
    sizes = {name: size for name, size in (("test", split[1]), ("valid", split[0])) if size}
    paths = {"train": Path(out), **{name: beside(Path(out), name) for name in sizes}}
    if dropped and Path(dropped).resolve() in map(Path.resolve, paths.values()):
        raise InputError(f"{dropped} cannot hold both the kept and the dropped pairs.")
    ranker = _ranker(model, mix[0].direction, device, threads) if model else None
    inputs = [path for corpus in mix + excluded for path in corpus.files]
    with ExitStack() as stack:

        def opened(path: PathLike) -> WriteRows:
            return stack.enter_context(table_file(Path(path), overwrite=overwrite, inputs=inputs))

        tables = {name: opened(path) for name, path in paths.items()}
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="duolect-")))
        review = _review(opened(dropped), mix[0].direction) if dropped else None
        cleaner = Cleaner(chosen.corpus, chosen.normalisation, scratch, Counter(), review)
        cleaner.survey(mix)
        cleaner.exclude(excluded)
        counts = {
            str(paths[name]): tables[name](rows) - 1
            for name, rows in _tables(cleaner, sizes, seed, ranker, best)
        }
    kept, reasons = sum(counts.values()), dict(cleaner.dropped.most_common())
    found = [each for survey in cleaner.surveys for each in survey.misalignments]
    return Cleaned(kept + cleaner.dropped.total(), kept, reasons, counts, found)


def _ranker(models: "Models", direction: Direction, device: str, threads: int | None) -> "Ranker":
    from duolect.workflows.load import opened
    from duolect.workflows.ranking import Ranker

    listed = models if isinstance(models, list) else [models]
    return Ranker([opened(model, device, threads) for model in listed], direction)


def _review(write: WriteRows, direction: Direction) -> Callable[[Pair, str], object]:
    """People open this file in a spreadsheet."""
    write([["reason", *direction, "corpus"]])
    return lambda pair, reason: write([[reason, *map(inert, (*pair[:2], pair.corpus))]])


def _tables(
    cleaner: Cleaner, sizes: dict[str, int], seed: int, ranker: "Ranker | None", best: float
) -> Iterator[tuple[str, Iterator[Sequence[str]]]]:
    """The rows of each part, header first."""
    direction = cleaner.surveys[0].corpus.direction
    pairs, parts = cleaner.pairs(), {}
    if sizes:
        write_pairs(spool := cleaner.folder / "kept.pairs", pairs)
        split = Split(spool, sizes, seed, with_terms=cleaner.has_only_terms)
        pairs, parts = split.rest(cleaner.drop), split.parts
    is_weighted = any(survey.is_weighted for survey in cleaner.surveys)
    header = [*direction, *["weight"] * is_weighted, *["score"] * bool(ranker)]
    cells = _weighted if is_weighted else _texts
    rows = _best_rows(pairs, cells, cleaner, ranker, best) if ranker else map(cells, pairs)
    yield "train", itertools.chain([header], rows)
    for name, part in parts.items():
        yield name, itertools.chain([direction], map(_texts, part))


def _best_rows(
    pairs: Iterable[Pair],
    cells: Callable[[Pair], Sequence[str]],
    cleaner: Cleaner,
    ranker: "Ranker",
    share: float,
) -> Iterator[Sequence[str]]:
    scores, ranked = ranker.ranked(pairs, cleaner.folder / "ranked.pairs")
    for score, pair in zip(scores[: math.ceil(share * len(scores))], ranked, strict=False):
        yield (*cells(pair), f"{score:.3f}")
    for pair in ranked:
        cleaner.drop(pair, "low score")


def _weighted(pair: Pair) -> Sequence[str]:
    return pair.source, pair.target, f"{pair.weight:g}"
