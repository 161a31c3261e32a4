"""A dictionary from two texts that are not translations of each other.

Words that mean the same keep the same company (Rapp 1999). Shared strings and given entries make
a first few neighbours comparable, and each match adds one more (Artetxe et al. 2017).
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

_STAGES = (100, 150, 200, 300, 400, 600, 800, 1_200, 2_000)  # the commonest words that are matched
_PASSES = 3  # of each stage
_LEAST_COUNT = 3
_WINDOW = 6
_NEIGHBOURS = 5
# Beside the cosine of two words' company:
_FOR_SPELLING, _FOR_FREQUENCY, _FOR_GIVEN = 0.25, 0.05, 1.0


@dataclass(frozen=True)
class _Text:
    words: list[str]  # the commonest first
    log_shares: np.ndarray
    company: np.ndarray  # (words, 3, words): with those just before, just after, and nearby

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]]) -> Self:
        counts = Counter(word for sentence in sentences for word in sentence)
        words = [word for word, n in counts.most_common(_STAGES[-1]) if n >= _LEAST_COUNT]
        numbers, gap = {word: number for number, word in enumerate(words)}, [""] * _WINDOW
        ids = np.fromiter((numbers.get(w, -1) for own in sentences for w in (*own, *gap)), int)
        next_to = _followers(ids, len(words), [1])
        near = _followers(ids, len(words), range(1, _WINDOW + 1))
        company = np.stack([_association(each) for each in (next_to.T, next_to, near + near.T)], 1)
        shares = np.array([counts[word] for word in words]) / counts.total()
        return cls(words, np.log(shares), company)

    def profiles(self, size: int, known: np.ndarray) -> np.ndarray:
        """Unit vectors of the first `size` words, over the `known` ones."""
        return _unit(_unit(self.company[:size, :, known]).reshape(-1, 3 * len(known)))


def induced_words(
    sources: Sequence[Sequence[str]],
    targets: Sequence[Sequence[str]],
    given: Iterable[tuple[str, str]] = (),
) -> list[tuple[str, str]]:
    """Each common word with its likeliest translation. Those that choose each other come first."""
    source, target = _Text.of(sources), _Text.of(targets)
    trusted = _places(given, source, target)
    known = first = np.hstack([trusted, _places(((w, w) for w in source.words), source, target)])
    if not first.size:
        return []
    prior = _FOR_SPELLING * _likeness(source.words, target.words)
    prior -= _FOR_FREQUENCY * np.abs(source.log_shares[:, None] - target.log_shares)
    prior[*trusted] += _FOR_GIVEN
    for size in np.repeat(_STAGES, _PASSES):
        fit = source.profiles(size, known[0]) @ target.profiles(size, known[1]).T
        fit = _without_hubs(fit) + prior[:size, :size]
        forward, backward = fit.argmax(1), fit.argmax(0)
        mutual = np.flatnonzero(backward[forward] == np.arange(len(fit)))
        known = np.hstack([np.stack([mutual, forward[mutual]]), first[:, first.max(0) >= size]])
    found = [*map(tuple, known.T), *enumerate(forward), *((r, c) for c, r in enumerate(backward))]
    return [(source.words[row], target.words[column]) for row, column in dict.fromkeys(found)]


def _places(pairs: Iterable[tuple[str, str]], source: _Text, target: _Text) -> np.ndarray:
    """The numbers (2, pairs) of those whose words are both common enough."""
    rows, columns = ({word: n for n, word in enumerate(text.words)} for text in (source, target))
    found = [
        (rows[one], columns[other]) for one, other in pairs if one in rows and other in columns
    ]
    return np.array(found, int).reshape(-1, 2).T


def _followers(ids: np.ndarray, size: int, distances: Sequence[int]) -> np.ndarray:
    """How often (size, size) one word comes at any of these distances after another."""
    first, second = np.concatenate([(ids[:-far], ids[far:]) for far in distances], axis=1)
    cells = (first * size + second)[(first >= 0) & (second >= 0)]
    return np.bincount(cells, minlength=size**2).reshape(size, size).astype(np.float32)


def _association(counts: np.ndarray) -> np.ndarray:
    """Above 0 where two words meet more often than by chance, and more so the more often."""
    expected = counts.sum(1, keepdims=True) * counts.sum(0) / max(1, counts.sum())
    return np.log((counts + 1) / (expected + 1)).clip(min=0)


def _likeness(sources: Sequence[str], targets: Sequence[str]) -> np.ndarray:
    """The squared cosine of two words' letter pairs."""
    pairs = [list(map(str.__add__, f" {word}", f"{word} ")) for word in (*sources, *targets)]
    numbers = {pair: n for n, pair in enumerate(sorted({pair for own in pairs for pair in own}))}
    table = np.zeros((len(pairs), len(numbers)), np.float32)
    for row, own in zip(table, pairs, strict=True):
        row[[numbers[pair] for pair in own]] = len(own) ** -0.5
    return (table[: len(sources)] @ table[len(sources) :].T) ** 2


def _without_hubs(fit: np.ndarray) -> np.ndarray:
    """A word that is close to many counts for less (Conneau et al. 2018)."""
    of_rows = np.sort(fit, axis=1)[:, -_NEIGHBOURS:].mean(1, keepdims=True)
    return fit - (of_rows + np.sort(fit, axis=0)[-_NEIGHBOURS:].mean(0)) / 2


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6)
