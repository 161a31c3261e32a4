"""Fingerprints of training pairs, by which a test set that leaked into them is noticed."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from duolect.corpus.store import TokenStore
from duolect.files import replacing
from duolect.models.example import Example

_BLOCK_EXAMPLES = 2_000  # few enough for the temporaries to stay in the cache


class Overlap(NamedTuple):
    """How many test pairs the model was trained on."""

    pairs: int
    sources: int  # with this translation or another


def save_fingerprints(store: TokenStore, path: Path) -> None:
    """Write 64 bits for each source and 64 for each pair, in order of size."""
    blocks, start = [], 0
    for first in range(0, len(store), _BLOCK_EXAMPLES):
        block = slice(first, first + _BLOCK_EXAMPLES)
        lengths = np.stack([store.source_lengths[block], store.target_lengths[block]], axis=1)
        end = start + int(lengths.sum())
        blocks.append(_fingerprints(store.ids[start:end], lengths).ravel())
        start = end
    with replacing(path) as partial:
        np.sort(np.concatenate(blocks)).astype("<u8", copy=False).tofile(partial)


def count_overlap(examples: Sequence[Example], path: Path) -> Overlap:
    return Overlap(*find_overlap(examples, path).sum(axis=1).tolist())


def find_overlap(examples: Sequence[Example], path: Path) -> np.ndarray:  # (2, examples)
    """Whether each pair was trained on, and whether its source was."""
    sides = [side for example in examples for side in (example.source, example.target)]
    ids = np.fromiter(itertools.chain.from_iterable(sides), np.int64)
    wanted = _fingerprints(ids, np.array(list(map(len, sides))).reshape(-1, 2))
    known = np.fromfile(path, "<u8")
    return known.take(known.searchsorted(wanted), mode="clip") == wanted


def _fingerprints(
    ids: np.ndarray,  # (tokens,), each source before its target
    lengths: np.ndarray,  # (examples, 2), none of them zero
) -> np.ndarray:  # (2, examples): of the pair, then of its source
    lengths = lengths.ravel()
    starts = lengths.cumsum() - lengths
    positions = np.arange(len(ids)) - starts.repeat(lengths)
    sums = np.add.reduceat(_scrambled((positions << 32 | ids).astype(np.uint64)), starts)
    sources, targets = sums[0::2], sums[1::2]
    return np.stack([sources + _scrambled(targets), sources])


def _scrambled(values: np.ndarray) -> np.ndarray:
    """SplitMix64: each bit that goes in changes half of those that come out."""
    values = values + 0x9E3779B97F4A7C15
    values = (values ^ values >> 30) * 0xBF58476D1CE4E5B9
    values = (values ^ values >> 27) * 0x94D049BB133111EB
    return values ^ values >> 31
