"""Token ids on disk, memory-mapped."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from duolect.corpus.spool import in_blocks
from duolect.models.example import Example

_INDEX = np.dtype([("start", "<i8"), ("source", "<i4"), ("target", "<i4"), ("weight", "<f4")])
_TOKEN = np.dtype("<i4")
_RATE = np.dtype("<f4")
_BLOCK_EXAMPLES = 100_000


class TokenStore:
    """Examples in two flat files: all ids, each source before its target, and an index."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ids = _mapped(folder / "ids.bin", _TOKEN)
        self._index = _mapped(folder / "index.bin", _INDEX)
        self.source_lengths = self._index["source"]
        self.target_lengths = self._index["target"]
        rates = folder / "rates.bin"
        self._rates = _mapped(rates, _RATE) if rates.exists() else None

    @classmethod
    def write(cls, folder: Path, examples: Iterable[Example]) -> Self:
        with (folder / "ids.bin").open("wb") as ids, (folder / "index.bin").open("wb") as index:
            for block in in_blocks(examples):
                sides = (side for example in block for side in (example.source, example.target))
                index.write(_index_of(block, ids.tell() // _TOKEN.itemsize).tobytes())
                ids.write(np.fromiter(itertools.chain.from_iterable(sides), _TOKEN).tobytes())
        return cls(folder)

    @staticmethod
    def write_rates(folder: Path, rates: np.ndarray) -> None:
        """How often each example comes in an epoch, on average. Without this, each comes once."""
        rates.astype(_RATE).tofile(folder / "rates.bin")

    def __len__(self) -> int:
        return len(self._index)

    @property
    def first_ids(self) -> np.ndarray:
        """Of each source. In a network of several directions, it tells them apart."""
        return self.ids[self._index["start"]]

    @cached_property
    def epoch_size(self) -> int:
        return len(self) if self._rates is None else round(self._rates.sum(dtype=float))

    def epoch(self, random: np.random.Generator) -> np.ndarray:
        """The numbers of an epoch's examples, shuffled."""
        if self._rates is None:
            return random.permutation(len(self))
        times = (self._rates + random.random(len(self), np.float32)).astype(np.int64)
        return random.permutation(np.arange(len(self)).repeat(times))

    def examples(self, numbers: Sequence[int] | np.ndarray) -> list[Example]:
        return [
            Example(
                self.ids[start : start + source].tolist(),
                self.ids[start + source : start + source + target].tolist(),
                weight,
            )
            for start, source, target, weight in self._index[numbers].tolist()
        ]

    def target_blocks(self) -> Iterator[np.ndarray]:
        """The ids of all targets, a block of examples at a time."""
        for first in range(0, len(self), _BLOCK_EXAMPLES):
            index = self._index[first : first + _BLOCK_EXAMPLES]
            lengths = np.stack([index["source"], index["target"]], axis=1).ravel()
            is_target = np.tile([False, True], len(index)).repeat(lengths)
            yield self.ids[index["start"][0] :][: len(is_target)][is_target]

    def sample(self, most: int) -> list[Example]:
        """Examples from all parts of the store, always the same ones."""
        count = min(most, len(self))
        return self.examples(np.sort(np.random.default_rng(0).choice(len(self), count, False)))


def _index_of(examples: list[Example], start: int) -> np.ndarray:
    rows = [(0, len(source), len(target), weight) for source, target, weight in examples]
    index = np.array(rows, _INDEX)
    lengths = index["source"].astype(np.int64) + index["target"]
    index["start"] = start + lengths.cumsum() - lengths
    return index


def _mapped(path: Path, dtype: np.dtype) -> np.ndarray:
    if path.stat().st_size == 0:  # an empty file cannot be mapped
        return np.empty(0, dtype)
    return np.asarray(np.memmap(path, dtype, "r"))  # a plain view slices ten times as fast
