"""Whether a translation has the numbers of its source, in whichever way it writes them."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from duolect.text.languages import language_code
from duolect.text.units import NUMBER, Place, folded_units

_NUMBER = re.compile(NUMBER)
# A date or a range is one figure, and a sign belongs to its number.
_FIGURE = re.compile(
    r"(?:(?<![^\s(\[=])[-−+])?(?:{0})(?:[-–/]{0})*".format(re.sub(r"P<\w+>", ":", NUMBER))
)
_MONTH = re.compile(r"(?:1[0-2]|0?[1-9]) ?[月월]")  # which other languages call by name
# 350 million is 3.5亿, and 1.5 thousand is 1500.
_SCALED = re.compile(
    r"\d ?(?:[十百千万萬亿億만억]|[mb]i[lo]|mrd|thous|tausend|тыс|ми?л[лн]|млрд)", re.I
)
_HALF_DAYS = re.compile(r"\d ?[ap]\.? ?m\b|[上下]午|午[前後]|晚上", re.I)
_MOST_SPELT = 12  # digits


def figure_places(text: str) -> list[Place]:
    return [each.span() for each in _FIGURE.finditer(text) if not _MONTH.match(text, each.start())]


def number_places(text: str) -> list[Place]:
    """Those of the single numbers within the figures."""
    return [each.span() for at in figure_places(text) for each in _NUMBER.finditer(text, *at)]


def numbers_in(figure: str) -> list[str]:
    return [number[0] for number in _NUMBER.finditer(figure)]


class Numerals:
    """Compares the numbers of one sentence with those of its translation."""

    def __init__(self, source: str, translation: str) -> None:
        both = f"{source}\n{translation}"
        self._is_scaled, self._has_half_days = _SCALED.search(both), _HALF_DAYS.search(both)

    def value(self, number: str) -> str:
        """Equal for 1.000, 1,000 and 1000, and for 2,5 and 2.5, but not for 25."""
        parts = _NUMBER.fullmatch(number)
        if not parts:
            return ""
        whole = _digits(parts["whole"]).lstrip("0")
        rest = [_digits(part) for part in re.findall(r"\d+", parts["rest"])]
        if self._is_scaled:
            return "".join([whole, *rest]).strip("0") or "0"
        if self._has_half_days and len(whole) == 2 and 12 < int(whole) <= 24:
            whole = str(int(whole) - 12)
        return ".".join([whole or "0", *([] if rest == ["00"] else rest)])


def spellings(number: str, language: str) -> Iterator[tuple[str, ...]]:
    """The units of each way to write a whole number in words, without hyphens."""
    parts = _NUMBER.fullmatch(number)
    if not parts or parts["rest"] or len(digits := _digits(number)) > _MOST_SPELT:
        return
    for text in _in_words(int(digits), language_code(language)):
        units = tuple(unit for unit in folded_units(text) if unit != "-")
        yield units
        if len(units) == 2 and re.fullmatch("1000*|100", digits):  # "a hundred"
            yield units[1:]


def _digits(text: str) -> str:
    return "".join(str(unicodedata.decimal(each)) for each in text if each.isdecimal())


@functools.lru_cache(maxsize=4096)
def _in_words(value: int, code: str) -> tuple[str, ...]:
    """In every gender and case that Unicode's locale data has, as a count, a rank and a year."""
    from unicode_rbnf import FormatPurpose
    from unicode_rbnf.engine import RbnfError

    found = []
    for rules, purpose in itertools.product(_rules(code), FormatPurpose):
        with suppress(ValueError, RbnfError):
            found += rules.format_number(value, purpose).text_by_ruleset.values()
    return tuple(dict.fromkeys(text for text in found if not re.search(r"\d", text)))


@functools.cache
def _rules(code: str) -> list[Any]:
    from unicode_rbnf import RbnfEngine

    return [RbnfEngine.for_language(code)] if code in RbnfEngine.get_supported_languages() else []
