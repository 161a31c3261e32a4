"""How often the examples of each part of a mix are seen."""

import itertools
from array import array
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path

import numpy as np

from duolect.corpus.pair import Pair
from duolect.corpus.settings import CorpusSettings
from duolect.corpus.store import TokenStore
from duolect.models.direction import Direction
from duolect.models.example import Example


class Balance:
    """Small language pairs come more often than their size says, and replay takes a fixed share."""

    def __init__(self, settings: CorpusSettings, replayed: Container[str]) -> None:
        self._settings, self._replayed = settings, replayed
        self._numbers: dict[Direction | None, int] = {None: 0}  # of the parts; None is replay
        self._parts = array("H")  # of the examples

    def write(
        self,
        folder: Path,
        pairs: Iterable[Pair],
        encode: Callable[[Iterable[Pair]], Iterable[Example]],
    ) -> TokenStore:
        """A store whose epochs have these shares."""
        parts = itertools.groupby(pairs, self._part_of)
        runs = (self._watch(part, encode(own)) for part, own in parts)
        TokenStore.write(folder, itertools.chain.from_iterable(runs))
        if (rates := self._rates()) is not None:
            TokenStore.write_rates(folder, rates)
        return TokenStore(folder)

    def _part_of(self, pair: Pair) -> int:
        key = None if pair.corpus in self._replayed else pair.direction
        return self._numbers.setdefault(key, len(self._numbers))

    def _watch(self, part: int, examples: Iterable[Example]) -> Iterator[Example]:
        for example in examples:
            self._parts.append(part)
            yield example

    def _rates(self) -> np.ndarray | None:  # (examples,)
        """The times that each comes in an epoch, or None if all come once."""
        parts = np.asarray(self._parts)
        sizes = np.bincount(parts, minlength=1)
        if np.count_nonzero(sizes) < 2:
            return None
        own, replay = sizes[1:], self._settings.replay_share
        shares = own ** (1 / self._settings.language_temperature)
        seen = own.sum() * np.append(replay / (1 - replay), shares / shares.sum())
        return (seen / sizes.clip(min=1)).astype(np.float32)[parts]
