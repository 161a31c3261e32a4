"""Sentences in another language than the rest of their side, told by the corpus's own words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from duolect.corpus.measures import STEMS, Measures

_LEAST_PAIRS = 200
_TELLING = 3.0  # the most log-odds that one word counts for
_LIMIT = -7.0  # log-odds
_ROUNDS = 6
_LEAST_GROUP = 30  # sentences
# The likeness of two sets of words: below the first for two languages, above the second for one.
_UNLIKE, _ALIKE = 0.25, 0.5
_FUNCTION_WORDS = 20
_COMMON = 5e-4  # the share of a text that makes a word common in it


@dataclass(frozen=True)
class Strangers:
    """Each table holds, by stem, the log-odds of a side's own language against another."""

    tables: tuple[list[np.ndarray], list[np.ndarray]]

    @classmethod
    def learn(cls, sources: Measures, targets: Measures, may_vary: tuple[bool, bool]) -> Self:
        """A side that `may_vary` is held only to not being in the language of the other side."""
        if len(sources.texts) < _LEAST_PAIRS:
            return cls(([], []))
        every = np.ones(len(sources.texts), bool)
        across = _odds(_counts(sources, every), _counts(targets, every))
        found = cls(([across], [-across]))
        fit = ~found.rejects(sources, targets)
        sides = zip(found.tables, (sources, targets), (targets, sources), may_vary, strict=True)
        for tables, texts, others, varies in sides:
            if not varies and (table := _third_language(texts, others, fit)) is not None:
                tables.append(table)
        return found

    def rejects(self, sources: Measures, targets: Measures) -> np.ndarray:
        found = np.zeros(len(sources.texts), bool)
        for tables, texts in zip(self.tables, (sources, targets), strict=True):
            for table in tables:
                found |= _told(table, texts) < _LIMIT
        return found


def _third_language(texts: Measures, others: Measures, fit: np.ndarray) -> np.ndarray | None:
    """Part the texts in two by naive Bayes, starting from those with the commonest word.

    Another subject shows on both sides of a pair, and another language on one.
    """
    has_commonest = texts.stems == _counts(texts, fit).argmax()
    usual = fit & (np.bincount(texts.owners, has_commonest, len(fit)) > 0)
    for _ in range(_ROUNDS):
        usual = fit & (_told(_odds(_counts(texts, usual), _counts(texts, fit & ~usual)), texts) > 0)
    groups = sorted((usual, fit & ~usual), key=np.count_nonzero, reverse=True)
    if groups[1].sum() < _LEAST_GROUP:
        return None
    own, other = ([_counts(side, group) for group in groups] for side in (texts, others))
    return _odds(*own) if _likeness(*own) < _UNLIKE and _likeness(*other) > _ALIKE else None


def _counts(texts: Measures, chosen: np.ndarray) -> np.ndarray:  # (STEMS,)
    return np.bincount(texts.stems.compress(chosen.take(texts.owners)), minlength=STEMS)


def _odds(counts: np.ndarray, rivals: np.ndarray) -> np.ndarray:  # (STEMS,)
    odds, met = np.zeros(STEMS, np.float32), np.flatnonzero(counts + rivals)
    floor = 4 / (counts.sum() + rivals.sum() + 1)  # so that a rare word says little
    first, second = (each[met] / (each.sum() + 1) + floor for each in (counts, rivals))
    odds[met] = np.log(first / second).clip(-_TELLING, _TELLING)
    return odds


def _told(table: np.ndarray, texts: Measures) -> np.ndarray:  # (texts,)
    return np.bincount(texts.owners, table.take(texts.stems), len(texts.texts))


def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    """Bhattacharyya's coefficient: 1 for the same shares of all words, and 0 for no word shared."""
    return float(np.sqrt(first * second / (first.sum() * second.sum() + 1)).sum())


@dataclass(frozen=True)
class Language:
    """What some sentences show of their language, and of another that it could be taken for."""

    counts: np.ndarray  # (STEMS,)
    odds: np.ndarray  # (STEMS,): of this language against the other

    @classmethod
    def learn(cls, own: Sequence[str], other: Sequence[str]) -> Self:
        counts, rivals = (np.bincount(Measures(t).stems, minlength=STEMS) for t in (own, other))
        return cls(counts, _odds(counts, rivals))

    def is_other(self, texts: Measures) -> np.ndarray:  # (texts,)
        return _told(self.odds, texts) < _LIMIT

    def familiarity(self, texts: Measures) -> float:
        """How far their commonest words, which any subject needs, are common here too."""
        theirs = np.bincount(texts.stems, minlength=STEMS)
        commonest = np.argsort(-theirs, kind="stable")[:_FUNCTION_WORDS]
        is_common = self.counts[commonest] > _COMMON * self.counts.sum()
        return float(theirs[commonest] @ is_common / max(1, theirs[commonest].sum()))
