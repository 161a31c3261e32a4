"""Even samples of a stream, the same ones each time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

import numpy as np

from duolect.corpus.spool import in_blocks

T = TypeVar("T")


class Reservoir(Generic[T]):
    """At most `most` of the items that it is shown, each as likely as any other."""

    def __init__(self, most: int) -> None:
        self.items: list[T] = []
        self.numbers: list[int] = []  # of those items, in the stream
        self._most, self._seen, self._random = most, 0, np.random.default_rng(0)

    def add(self, block: Sequence[T]) -> None:
        numbers = self._seen + np.arange(len(block))
        slots = np.where(numbers < self._most, numbers, self._random.integers(numbers + 1))
        for place in np.flatnonzero(slots < self._most).tolist():
            slot = slice(slots[place], slots[place] + 1)  # which may be the one after the last
            self.items[slot], self.numbers[slot] = [block[place]], [self._seen + place]
        self._seen += len(block)

    def watch(self, items: Iterable[T], is_fit: Callable[[T], bool] | None = None) -> Iterator[T]:
        """Every item passes, and those that are fit may be sampled."""
        for block in in_blocks(items):
            self.add([*filter(is_fit, block)] if is_fit else block)
            yield from block


def sample_of(items: Iterable[T], most: int) -> list[T]:
    reservoir = Reservoir[T](most)
    for block in in_blocks(items):
        reservoir.add(block)
    return reservoir.items
