"""Deciding which examples share a row, so that batches are full and come in few shapes."""

import bisect
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

_SENTENCES_IN_A_ROW = 3.2  # more would waste less on padding, but more on masked attention
_SMALL_GAP = 2  # tokens, on both sides together
_CHOICE = 48  # waiting examples, from which each gap is filled


class Layout(NamedTuple):
    rows: list[list[int]]  # example numbers; a row may be empty
    widths: tuple[int, int]  # source, target

    @property
    def numbers(self) -> list[int]:
        return [number for row in self.rows for number in row]


class _Waiting(NamedTuple):
    tier: int
    size: int
    source: int
    target: int
    number: int


@dataclass(frozen=True)
class Packer:
    """Rows have `widths`, doubled as often as a long example needs. That count is its tier."""

    widths: tuple[int, int]
    batch_tokens: int

    @classmethod
    def fitted(cls, sources: np.ndarray, targets: np.ndarray, batch_tokens: int) -> Self:
        target = 8 * math.ceil(_SENTENCES_IN_A_ROW * targets.mean() / 8)
        source = math.ceil(target * sources.mean() / targets.mean())  # so both sides fill alike
        return cls((source, target), batch_tokens)

    def layouts(
        self, numbers: np.ndarray, sources: np.ndarray, targets: np.ndarray
    ) -> list[Layout]:
        """Lay out the examples `numbers`, of these lengths. Each appears exactly once."""
        overflow = np.maximum(sources / self.widths[0], targets / self.widths[1])
        tiers = np.ceil(np.log2(overflow.clip(min=1))).astype(np.int64)
        table = np.stack([tiers, sources + targets, sources, targets, numbers], axis=1)
        # Widest first, so that shorter examples top up each tier's last batch.
        arriving = map(_Waiting._make, table[np.argsort(-tiers, kind="stable")].tolist())
        return list(self._batches(arriving))

    def _batches(self, arrivals: Iterable[_Waiting]) -> Iterator[Layout]:
        arriving = iter(arrivals)
        waiting = sorted(example for _, example in zip(range(_CHOICE), arriving, strict=False))
        while waiting:
            scale = 1 << waiting[-1].tier
            widths = self.widths[0] * scale, self.widths[1] * scale
            count = max(1, round(self.batch_tokens / widths[1]))
            yield Layout([_fill_row(widths, waiting, arriving) for _ in range(count)], widths)


def _fill_row(
    widths: tuple[int, int], waiting: list[_Waiting], arriving: Iterator[_Waiting]
) -> list[int]:
    """Take the largest waiting examples that fit, and let as many new ones in."""
    source_room, target_room = widths
    row: list[int] = []
    # The first pass avoids leaving a gap that is too wide to waste and too narrow to fill.
    for narrowest in (waiting[len(waiting) // 2].size if waiting else 0, 0):
        for place in reversed(range(len(waiting))):
            _, size, source, target, number = waiting[place]
            gap = source_room + target_room - size
            fits = source <= source_room and target <= target_room
            if fits and not (row and _SMALL_GAP < gap < narrowest):
                source_room, target_room = source_room - source, target_room - target
                row.append(number)
                del waiting[place]
    for _, example in zip(row, arriving, strict=False):
        bisect.insort(waiting, example)
    return row
