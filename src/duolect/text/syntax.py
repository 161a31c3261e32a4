"""Finding what is not prose in a text: placeholders, links, code, tags and emoji."""

import functools
from collections.abc import Iterator
from typing import Literal, NamedTuple

import regex

from duolect.text.splitting import UNSPACED_WORDS

OBJECT = "\ufffc"  # Unicode's sign for something that is not text
_MOST_NESTED = 8  # levels of braces
_MOST_BRACED = 4_000  # characters

Kind = Literal[
    "word",  # stands for a word, and goes wherever that would
    "ordered",  # the same, but such must keep their order, as in "%s has %d"
    "ornament",  # no part of the grammar, so it stays at a sentence's edge
    "break",  # ends a sentence
    "open",
    "close",
]


class Found(NamedTuple):
    start: int
    end: int
    kind: Kind
    name: str = ""  # of a tag


_CONVERSION = (
    r"[-+#0']{0,4}(?:\d{1,3}|\*)?(?:\.(?:\d{1,3}|\*))?(?:hh|ll|[hlLzjtq](?=[diouxXfeg]))?[a-zA-Z@]"
)
# Chinese follows a link without a space, so it is part of one only as a whole step of its path.
_URL_PART = rf"(?:[^\s<>\"“”„«»`(){OBJECT}{UNSPACED_WORDS}]|(?<=[/=#_])[\w&&[{UNSPACED_WORDS}]]++)"
_URL_END = r"(?<![.,;:!?'’\]*])"
_ENDINGS = (
    "com|org|net|edu|gov|io|dev|app|info|de|eu|uk|fr|cn|ru|jp|txt|pdf|docx?|xlsx?|csv|tsv|json|xml"
    "|html?|css|js|ts|py|rs|sh|md|toml|ya?ml|ini|cfg|conf|log|png|jpe?g|gif|svg|mp[34]|zip|gz|exe"
)
_PICTURE = r"(?:[\p{Extended_Pictographic}--[©®™‼⁉]]|[♪♫\U0001f1e6-\U0001f1ff]|[\d#*]\ufe0f?\u20e3)"
_PICTURE_PART = r"[\ufe0e\ufe0f\u200d\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]"
_ATTRIBUTES = r"""(?:\s+[\w:.@-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))*+\s*"""
_ALONE = r"(?<![A-Za-z0-9_])"  # not \b, which fails beside Chinese
_NAME = "[A-Za-z0-9_]"
_URL = rf"(?:[a-zA-Z][a-zA-Z0-9+]{{1,15}}://|www\.|mailto:)(?:{_URL_PART}|\({_URL_PART}*+\))+"
_ADDRESS = r"(?<![A-Za-z0-9_.+-])[A-Za-z0-9_.+-]++@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]+)+"
_PATH = r"(?<![^\s(\"'“])(?:~|\.\.?)?/[\w.-]+(?:/[\w.-]*)*(?<!\.)"
_FILE = rf"(?<![A-Za-z0-9_.-])(?:[A-Za-z0-9_-]++\.)+(?:{_ENDINGS})(?!{_NAME})"
# But not the "E_xit" of a menu.
_SNAKE_CASE = rf"[a-z][a-z0-9]*+_{_NAME}+|[A-Z]{{2}}[A-Z0-9]*+_[A-Z0-9_]++(?![a-z])|__{_NAME}+"
_RAISED = "[²³¹⁰⁴-⁻₀-₋]"
_TAG_NAME = r"[A-Za-z0-9][\w:.-]*+"

_PATTERNS: list[tuple[Kind, str]] = [
    ("break", r"(?<!\s)\s*?[\t\n]\s*|\A\s+|(?<!\s)\s++\Z|[\t\n]\s*|(?i:<br\s*/?>)"),
    ("word", r"``[^\n]{1,500}?``|`[^`\n]{1,500}`"),
    ("word", rf"{_ALONE}{_URL}{_URL_END}|{_ADDRESS}|{_ALONE}[A-Z]:\\[\w\\.-]*[\w\\]|{_PATH}"),
    ("ordered", r"\\[a-z]+(?=\{)"),  # as in LaTeX
    ("break", r"(?:\\[nrt])+"),
    ("close", rf"</(?P<name>{_TAG_NAME})\s*>"),
    ("ornament", rf"<{_TAG_NAME}{_ATTRIBUTES}/>|<!--[^\n]{{0,2000}}?-->"),
    ("open", rf"<(?P<name>{_TAG_NAME}){_ATTRIBUTES}>"),
    # Normalisation undoes the entities of letters and quotation marks, which a model must read.
    ("word", r"&(?:amp(?!;(?:amp|apos|quot);)|lt|gt|nbsp|[a-z]+[A-Z.][\w.]*);"),
    ("word", rf"%(?:\([\w.-]+\)|<\w+>|\d{{1,2}}\$){_CONVERSION}|%#@\w+@|%[A-Z][A-Z0-9_]+%"),
    # But "50%ige" is a word, and "50% off" has no placeholder.
    ("ordered", rf"%%|(?!(?<=\d)%\p{{L}}{{2}})%{_CONVERSION}|\{{(?:[:!][^{{}}\s]*)?\}}"),
    ("word", rf"(?<!\d)%L?\d{{1,2}}(?!\d)|\$t\([^()\n]*\)|\$[A-Za-z_]{_NAME}*\$?"),
    ("word", r"(?<![\w+])\+\d{1,3}(?:[ /-](?:\(\d+\) ?)?\d++){2,6}"),  # a telephone number
    ("word", rf"{_ALONE}(?:[A-Za-z]{{1,3}}{_RAISED}+)+(?:[A-Z][a-z]?)?(?![a-z])"),  # m², H₂O
    ("word", r"(?P<braces>[$%#]?\{)"),
    ("word", rf"(?<![^\s(])(?:[@#:][A-Za-z_]{_NAME}+|--[a-z][a-z0-9-]*(?:=\w+)?)"),
    ("word", rf"{_FILE}(?:/{_URL_PART}*{_URL_END})?"),
    ("word", rf"(?<![A-Za-z0-9_.])[A-Za-z_][A-Za-z0-9_.]*+\(\)|{_ALONE}(?:{_SNAKE_CASE})"),
    ("ornament", rf"{_PICTURE}(?:{_PICTURE_PART}|{_PICTURE})*+|(?<!\S)[:;]-?[()DP](?!\w)"),
    ("word", rf"[{OBJECT}\U00100000-\U0010ffff]"),
]
# Each pattern needs one of these, so text without them is prose. (All that is not printable too.)
MAY_BE_SYNTAX = regex.compile(
    r"[`@\\<&%${#_;:]\S|(?<!\w)/|[{`]|--|\w\.\w|\(\)|[\p{So}\p{Sm}\p{ExtPict}\p{No}⁺⁻]"
)
_BRACE = regex.compile(r"[{}]")
_CHOICE = regex.compile(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,(?:\s*offset:\s*\d+)?")
_BRANCH = regex.compile(r"\s*=?[\w-]+\s*\{")


def find_syntax(
    text: str, start: int = 0, end: int | None = None, depth: int = 0
) -> Iterator[Found]:
    """In order, and with no overlap."""
    end = len(text) if end is None else end
    while found := _syntax().search(text, start, end):
        start = found.end()
        if not found["braces"]:
            kind = next(kind for kind, _ in _PATTERNS if found[kind] is not None)
            yield Found(found.start(), start, kind, (found["name"] or "").lower())
        elif not (closed := _closing(text, start, end)):
            yield Found(found.start(), start, "ordered")
        elif (choice := _CHOICE.match(text, found.start())) and depth < _MOST_NESTED:
            yield from _branches(text, choice.span(), closed, depth)
            start = closed
        else:
            yield Found(found.start(), closed, "word")
            start = closed


@functools.cache
def _syntax() -> regex.Pattern[str]:
    """It is slow to compile, and plain text has no need of it."""
    return regex.compile("(?V1)" + "|".join(f"(?P<{kind}>{part})" for kind, part in _PATTERNS))


def _closing(text: str, start: int, end: int) -> int | None:
    """The place after the brace that closes the one before `start`."""
    depth = 1
    for brace in _BRACE.finditer(text, start, min(end, start + _MOST_BRACED)):
        depth += 1 if brace[0] == "{" else -1
        if not 0 < depth <= 2 * _MOST_NESTED:
            return None if depth else brace.end()
    return None


def _branches(text: str, head: tuple[int, int], end: int, depth: int) -> Iterator[Found]:
    """ICU's `{n, plural, one {# file} other {# files}}` has prose in each branch."""
    start, place = head
    while (branch := _BRANCH.match(text, place, end)) and (
        closed := _closing(text, branch.end(), end)
    ):
        yield Found(start, branch.end(), "break")
        inner = list(find_syntax(text, branch.end(), closed - 1, depth + 1))
        signs = (
            each.start() for each in regex.finditer("#", text, pos=branch.end(), endpos=closed)
        )
        free = [at for at in signs if not any(each.start <= at < each.end for each in inner)]
        yield from sorted([*inner, *(Found(at, at + 1, "word") for at in free)])
        start, place = closed - 1, closed
    yield Found(start, end, "break")
