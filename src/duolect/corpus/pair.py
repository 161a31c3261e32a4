"""The unit that everything learns from."""

import itertools
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import regex

from duolect.models.direction import Direction

# Marks count, since they are the vowels and the tones of many languages.
_NOT_OF_A_WORD = regex.compile(r"[^\p{L}\p{M}\p{N}]+")


class Pair(NamedTuple):
    source: str
    target: str
    direction: Direction
    weight: float = 1.0
    synthetic: bool = False
    context: tuple[str, ...] = ()  # earlier turns, or facts
    group: str = ""  # a conversation or document, which a split keeps whole
    corpus: str = ""  # its name in a mix
    is_term: bool = False  # an entry of a word list, which is no fair test of a translator

    def reversed(self) -> "Pair":
        return Pair(self.target, self.source, self.direction.reversed(), *self[3:])


def pairs_of(columns: Iterable[Iterable[Any]]) -> list[Pair]:
    """Pairs from a column for each field, at a third of the cost of making them one by one."""
    return list(map(tuple.__new__, itertools.repeat(Pair), zip(*columns, strict=True)))


def sides_of(pairs: Sequence[Pair]) -> tuple[list[str], list[str]]:
    return [pair.source for pair in pairs], [pair.target for pair in pairs]


def by_direction(pairs: Iterable[Pair]) -> dict[Direction, list[Pair]]:
    groups: dict[Direction, list[Pair]] = {}
    for pair in pairs:
        groups.setdefault(pair.direction, []).append(pair)
    return groups


def sentence_key(text: str) -> str:
    """Equal for sentences that differ only in case, spacing, punctuation or accent encoding."""
    return letters_of(text) or text


def letters_of(text: str) -> str:
    return _NOT_OF_A_WORD.sub("", unicodedata.normalize("NFD", text).casefold())
