"""Text as a row of units: words, numbers, single marks, and the characters of unspaced scripts."""

import regex

from duolect.text.splitting import UNSPACED_WORDS

_THOUSANDS = r"\d{1,3}(?:[.,'’ \xa0\u2009\u202f\u066c]\d{3})+(?!\d)"
NUMBER = rf"(?P<whole>{_THOUSANDS}|\d+)(?P<rest>(?:[.,:\u066b]\d+)*)"
LETTER = rf"[\p{{L}}--[{UNSPACED_WORDS}]]"  # of a script that has spaces between its words
WORD = rf"{LETTER}[{LETTER}\p{{M}}\d\u200c\u200d]*"

_UNIT = regex.compile(rf"(?V1){NUMBER}|{WORD}|\S\p{{M}}*")
_WORD_EDGE = regex.compile(rf"(?V1)[{LETTER}\p{{M}}\d]")

Place = tuple[int, int]  # a start and an end


def unit_places(text: str) -> list[Place]:
    return [unit.span() for unit in _UNIT.finditer(text)]


def folded_units(text: str) -> tuple[str, ...]:
    return tuple(folded(unit[0]) for unit in _UNIT.finditer(text))


def folded(unit: str) -> str:
    """Equal for units that differ only in case, or in the shape of an apostrophe."""
    return "'" if unit == "’" else unit.casefold()


def needs_a_space(character: str) -> bool:
    """Whether it would run together with a word beside it."""
    return _WORD_EDGE.match(character) is not None
