"""Several corpora as one: each with a name, a weight and a share of validation."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from duolect.corpus.multilingual import corpora_in
from duolect.corpus.pair import Pair, pairs_of
from duolect.corpus.reading import Data, entries_of
from duolect.corpus.spool import interleaved
from duolect.errors import InputError
from duolect.files import read_lines
from duolect.models.direction import Direction
from duolect.text.languages import language_code, same_language
from duolect.text.normalisation import Normalisation

MAX_WEIGHT = 1_000

Languages = str | Sequence[str]


@dataclass(frozen=True)
class Ingredient:
    """One corpus of a mix. Its pairs can come from anywhere, not only from files."""

    name: str  # without folders, since it reaches the model
    direction: Direction
    read: Callable[[Counter[str]], Iterable[Pair]]  # which counts what it leaves out
    weight: float = 1.0
    files: tuple[Path, ...] = ()
    encoding: str | None = None
    is_replay: bool = False  # general text, which keeps a model that is tuned from forgetting

    def __str__(self) -> str:
        return " with ".join(map(str, self.files)) or self.name

    def normalised(self, pairs: Sequence[Pair], how: Normalisation) -> list[Pair]:
        """Some of its pairs, normalised and given its direction, its weight and its name."""
        columns: dict[str, Sequence[Any]]
        columns = dict(zip(Pair._fields, zip(*pairs, strict=True), strict=True))
        for side, language in self.direction._asdict().items():
            columns[side] = how.apply(columns[side], language)
        columns["direction"] = [self.direction] * len(pairs)
        columns["weight"] = [weight * self.weight for weight in columns["weight"]]
        columns["corpus"] = [self.name] * len(pairs)
        return pairs_of(columns.values())

    def lines(self) -> Iterator[str]:
        """The lines of its first file, if that is text."""
        try:
            yield from read_lines(self.files[0], self.encoding) if self.files else ()
        except InputError:
            return


def direction_of(source: str, target: str) -> Direction:
    """The names that a model keeps: `de` for `German` or `DE`, and anything else as it is."""
    for language in (source, target):
        if not re.fullmatch(r"\w[\w .@(),'-]{0,63}", language):
            raise InputError(f"{language!r} cannot name a language. Use a code such as de or qaa.")
    if same_language(source, target):
        raise InputError(
            f"--source {source} and --target {target} name one language. "
            "Give each side its own name, as in pt-BR and pt-PT."
        )
    # Three letters may be a column's header, such as src, which is by chance a code too.
    names = (language_code(n) if n.isalpha() and len(n) != 3 else n for n in (source, target))
    return Direction(*names)


def mix_of(
    data: Data | Sequence[Data],
    source: Languages,
    target: Languages,
    encoding: str | None = None,
    weights: Sequence[float] | None = None,
) -> list[Ingredient]:
    """With several languages, each corpus gives an ingredient for each direction that it holds."""
    asked, entries = directions_of(source, target), entries_of(data)
    mix = []
    for entry, weight in zip(entries, checked_weights(weights, len(entries)), strict=True):
        for corpus in corpora_in(entry, asked, encoding):
            way, name = direction_of(*corpus.direction), corpus.files[0].name
            name = f"{name} {way}" if len(asked) > 1 else name
            mix.append(Ingredient(name, way, corpus.pairs, weight, corpus.files, encoding))
    return distinctly_named(mix)


def checked_weights(weights: Sequence[float] | None, corpora: int) -> list[float]:
    if weights and len(weights) != corpora:
        raise InputError(
            f"There are {corpora} corpora, but {len(weights)} weights. "
            "Give one --weight for each corpus, in their order."
        )
    for weight in weights or ():
        if not (math.isfinite(weight) and 0 < weight <= MAX_WEIGHT):
            raise InputError(f"A weight cannot be {weight}. Give one above 0, up to {MAX_WEIGHT}.")
    return list(map(float, weights or [1] * corpora))


def directions_of(source: Languages, target: Languages) -> list[Direction]:
    """Each source into each other target, under the user's own names."""
    sources, targets = ([each] if isinstance(each, str) else each for each in (source, target))
    ways = list(dict.fromkeys(map(Direction._make, itertools.product(sources, targets))))
    if not ways:
        raise InputError("Name the languages with --source and --target.")
    ways = [way for way in ways if not same_language(*way)] or ways
    for way in ways:
        direction_of(*way)
    return ways


def distinctly_named(mix: Sequence[Ingredient]) -> list[Ingredient]:
    names = Counter(corpus.name for corpus in mix)
    return [
        replace(corpus, name=f"{corpus.name} ({number})") if names[corpus.name] > 1 else corpus
        for number, corpus in enumerate(mix, 1)
    ]


def replayed_names(mix: Sequence[Ingredient]) -> set[str]:
    return {corpus.name for corpus in mix if corpus.is_replay}


def in_turns(pairs: Iterable[Pair]) -> list[Pair]:
    """One pair of each corpus in turn, so that even a small one is among the first."""
    by_corpus: dict[str, list[Pair]] = {}
    for pair in pairs:
        by_corpus.setdefault(pair.corpus, []).append(pair)
    return list(interleaved(by_corpus.values()))
