"""Which word translates which: IBM model 2 with a diagonal prior (Dyer et al. 2013), on arrays.

Words are numbers from 0, so the same code aligns whole words and subwords.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

Sentences = Sequence[Sequence[int]]

NO_WORD = -1  # the source of a target word that translates nothing
_NO_WORD_SHARE = 0.08
_TENSION = 4.0  # how strongly the prior draws a link to the diagonal
_ITERATIONS = 5
_CONCENTRATION = 0.01  # of the Dirichlet prior, which keeps a rare word from explaining everything
_UNSEEN = 1e-9
_MOST_CELLS = 6_000_000  # at once, which bounds the memory


class _Cells(NamedTuple):
    """Every target word beside every word of its source, and beside no word."""

    keys: np.ndarray  # (cells,): the two words as one number
    prior: np.ndarray  # (cells,)
    starts: np.ndarray  # (target words,): its first cell, which is that of no word
    widths: np.ndarray  # (target words,)

    @classmethod
    def of(cls, sources: Sentences, targets: Sentences) -> Self:
        source_words, source_lengths = _flat([[NO_WORD, *each] for each in sources])
        target_words, target_lengths = _flat(targets)
        widths = source_lengths.repeat(target_lengths)
        starts, columns = _starts(widths), _places(widths)
        firsts = _starts(source_lengths).repeat(target_lengths).repeat(widths)
        keys = (source_words[firsts + columns] + 1) << 32 | target_words.repeat(widths)
        down = (_places(target_lengths) + 0.5) / target_lengths.repeat(target_lengths)
        across = (columns - 0.5) / (widths - 1).clip(min=1).repeat(widths)
        prior = np.exp(-_TENSION * np.abs(across - down.repeat(widths))) * (columns > 0)
        prior *= ((1 - _NO_WORD_SHARE) / (np.add.reduceat(prior, starts) + 1e-30)).repeat(widths)
        prior[starts] = _NO_WORD_SHARE
        return cls(keys, prior.astype(np.float32), starts, widths)

    def posterior(self, likelihood: np.ndarray) -> np.ndarray:  # (cells,) -> (cells,)
        joint = self.prior * likelihood
        return joint / np.add.reduceat(joint, self.starts).repeat(self.widths)


@dataclass(frozen=True)
class Aligner:
    """The chance of each target word, given a source word that it has stood beside."""

    keys: np.ndarray  # (entries,), ascending
    chances: np.ndarray  # (entries,)

    @classmethod
    def learn(cls, sources: Sentences, targets: Sentences) -> Self:
        """A large corpus is thinned out evenly."""
        step = 1 + int(_sizes(sources, targets).sum()) // _MOST_CELLS
        cells = _Cells.of(sources[::step], targets[::step])
        keys, entries = np.unique(cells.keys, return_inverse=True)
        owners, chances = keys >> 32, np.ones(len(keys), np.float32)
        for _ in range(_ITERATIONS):
            counts = np.bincount(entries, cells.posterior(chances[entries])) + _CONCENTRATION
            totals = np.bincount(owners, counts)[owners]
            chances = (_discounted(counts) / _discounted(totals)).astype(np.float32)
        return cls(keys, chances)

    def align(self, sources: Sentences, targets: Sentences) -> Iterator[list[int]]:
        """For each target word of each pair, the place of its source word, or `NO_WORD`."""
        blocks = _sizes(sources, targets).cumsum() // _MOST_CELLS
        bounds = [0, *(np.flatnonzero(np.diff(blocks)) + 1).tolist(), len(sources)]
        for start, end in itertools.pairwise(bounds):
            places = iter(self._best_places(_Cells.of(sources[start:end], targets[start:end])))
            yield from ([*itertools.islice(places, len(each))] for each in targets[start:end])

    def _best_places(self, cells: _Cells) -> list[int]:
        found = self.keys.searchsorted(cells.keys).clip(max=len(self.keys) - 1)
        joint = cells.prior * np.where(self.keys[found] == cells.keys, self.chances[found], _UNSEEN)
        is_best = joint == np.maximum.reduceat(joint, cells.starts).repeat(cells.widths)
        return (np.maximum.reduceat(_places(cells.widths) * is_best, cells.starts) - 1).tolist()


def agreed_links(sources: Sentences, targets: Sentences) -> Iterator[list[tuple[int, int]]]:
    """For each pair, the places (source, target) that the models of both directions link."""
    forward = Aligner.learn(sources, targets).align(sources, targets)
    backward = Aligner.learn(targets, sources).align(targets, sources)
    for ahead, back in zip(forward, backward, strict=True):
        yield [(i, j) for i, j in enumerate(back) if j != NO_WORD and ahead[j] == i]


def _discounted(counts: np.ndarray) -> np.ndarray:
    """Close to exp(digamma(count)), which is the update of variational Bayes."""
    return np.where(counts > 1, counts - 0.5, counts**2 / 2)


def _sizes(sources: Sentences, targets: Sentences) -> np.ndarray:
    return np.array([(len(s) + 1) * len(t) for s, t in zip(sources, targets, strict=True)], int)


def _flat(sentences: Sentences) -> tuple[np.ndarray, np.ndarray]:
    words = np.fromiter(itertools.chain.from_iterable(sentences), np.int64)
    return words, np.fromiter(map(len, sentences), np.int64)


def _starts(lengths: np.ndarray) -> np.ndarray:
    return lengths.cumsum() - lengths


def _places(lengths: np.ndarray) -> np.ndarray:
    """0, 1, 2 and so on within each run."""
    return np.arange(lengths.sum()) - _starts(lengths).repeat(lengths)
