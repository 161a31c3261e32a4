"""Setting pairs aside for validation."""

import itertools
import zlib
from collections.abc import Container, Iterable, Iterator, Sequence

import numpy as np

from duolect.corpus.measures import Measures, measured
from duolect.corpus.mixing import in_turns
from duolect.corpus.overlap import SentenceSet
from duolect.corpus.pair import Pair
from duolect.corpus.spool import in_blocks

_ONE_IN = 40
_HASH_RANGE = 1 << 32
_BLOCK_PAIRS = 1_000


def ranks(pairs: Sequence[Pair], seed: int = 0) -> np.ndarray:  # (pairs,)
    """A hash of each pair's group or else of its source, whatever its case and punctuation."""
    hashes = Measures([pair.source for pair in pairs]).fingerprints
    for number, pair in enumerate(pairs):
        if pair.group:
            hashes[number] = zlib.crc32(pair.group.encode())
    hashes += np.uint32(zlib.crc32(str(seed).encode()))
    for multiplier in (0x85EBCA6B, 0xC2B2AE35):  # MurmurHash3's last step, which scatters them
        hashes = (hashes ^ hashes >> 16) * np.uint32(multiplier)
    return hashes ^ hashes >> 16


class Barrier:
    """The sentences and the groups of pairs that were set aside."""

    def __init__(self) -> None:
        self._sentences = SentenceSet()
        self._groups: set[str] = set()

    def add(self, pairs: Sequence[Pair]) -> None:
        self._sentences.add([pair for pair in pairs if not pair.group])
        self._groups.update(pair.group for pair in pairs if pair.group)

    def marking(self, pairs: Iterable[Pair]) -> Iterator[tuple[Pair, bool]]:
        """Each pair, and whether it shares a sentence or its group with one that was set aside."""
        for block in in_blocks(pairs, _BLOCK_PAIRS):
            shares = self._sentences.holds_either(*measured(block)).tolist()
            for pair, is_shared in zip(block, shares, strict=True):
                yield pair, pair.group in self._groups if pair.group else is_shared

    def passing(self, pairs: Iterable[Pair]) -> list[Pair]:
        return [pair for pair, is_barred in self.marking(pairs) if not is_barred]


class HeldOut(Barrier):
    """One pair in forty, picked by a hash of its source, so it stays out as the corpus grows.

    Pass the corpus through `watch`. Then `marking` tells which pairs must not be trained on.
    """

    def __init__(self, *, with_terms: bool = False, spared: Container[str] = ()) -> None:
        """No pair is picked from the corpora that `spared` names."""
        super().__init__()
        self._with_terms, self._spared = with_terms, spared
        self._picked: list[tuple[int, Pair]] = []

    def watch(self, pairs: Iterable[Pair]) -> Iterator[Pair]:
        lowest: dict[str, tuple[int, Pair]] = {}
        for block in in_blocks(pairs, _BLOCK_PAIRS):
            fit = [pair for pair in block if self._with_terms or not pair.is_term]
            fit = [pair for pair in fit if pair.corpus not in self._spared]
            ranked = list(zip(ranks(fit).tolist(), fit, strict=True))
            self._pick([entry for entry in ranked if entry[0] < _HASH_RANGE // _ONE_IN])
            for corpus, own in itertools.groupby(ranked, lambda entry: entry[1].corpus):
                lowest[corpus] = min(*own, lowest.get(corpus, (_HASH_RANGE, fit[0])))
            yield from block
        # Even a very small corpus needs something to validate on.
        self._pick([entry for entry in lowest.values() if entry[0] >= _HASH_RANGE // _ONE_IN])

    def _pick(self, ranked: list[tuple[int, Pair]]) -> None:
        self._picked += ranked
        self.add([pair for _, pair in ranked])

    def pairs(self, most: int) -> list[Pair]:
        return in_turns(pair for _, pair in sorted(self._picked))[:most]
