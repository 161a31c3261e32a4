"""The strings of programs, which hold placeholders, tags, menu keys and ICU messages."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from duolect.documents.access_keys import with_key, without_key
from duolect.documents.entities import ENTITY
from duolect.documents.job import Job
from duolect.documents.pieces import Code, Kind, Piece, merged, text_of, written
from duolect.errors import InputError

MAX_DEPTH = 20  # of choices within choices
_CODE = "\0"  # holds the place of a code of the file's own

_ARGUMENT = r"%(?:\d+\$|\([^()%]*\))?"
_USUAL_PRINTF = rf"{_ARGUMENT}[-+0#]?\d*(?:\.\d+)?(?:ll?|z)?[sdifux@]"
_ANY_PRINTF = (
    rf"{_ARGUMENT}[-+0# 'I]*(?:\d+|\*(?:\d+\$)?)?(?:\.(?:\d*\*(?:\d+\$)?|\d*))?"
    r"(?:<PRI\w+>|(?:hh?|ll?|[jztLq])?[a-zA-Z@])"
)
_BRACES = r"\{\{[^{}]*\}\}|\{[^{}]*\}"
_PLACEHOLDER = re.compile(rf"%%|(?<!\d)(?:{_USUAL_PRINTF}|%L?\d+)|{_BRACES}")
_FLAGGED_PLACEHOLDER = re.compile(rf"%%|{_ANY_PRINTF}|{_BRACES}")
_SYNTAX = (
    r"(?P<choice>\{\s*[\w.]+\s*,\s*(?P<type>plural|selectordinal|select)\s*,)"
    r"|(?P<tag><(?P<end>/)?(?P<name>\w[\w:.-]*)(?:\s[^<>\0]*)?/?>)"
    rf"|(?P<code>{_CODE})|(?P<form> \| )|(?P<count>#(?!@))|%(?:\d\$)?#@\w+@|{ENTITY.pattern}"
    r"|(?P<opening>(?<!\S)\*\*(?=\S)|\[(?=[^\[\]]+\]\())|(?P<closing>(?<=\S)\*\*|\]\([^()\s\0]*\))"
    r"|\$t\([^()\0]*\)|@(?:\.\w+)?:[\w.-]*\w|\{\s*[\w.]+\s*,[^{}\0]*\}"
)
_TOKEN = re.compile(rf"{_SYNTAX}|(?P<usual>\{{[^\s{{}}\0]*\}})")
_FLAGGED_TOKEN = re.compile(rf"(?P<usual>%%|{_USUAL_PRINTF})|{_ANY_PRINTF}|{_SYNTAX}")
_BLOCKS = re.compile(r"p|div|[uo]l|li|h\d|table|t[rdh]|html|body")
_LITERALS = {"%": "%%", "{": "(", "}": ")", "<": "&lt;", "&": "&amp;", "#": "'#'", "|": "¦"}


def translated_string(
    pieces: Sequence[Piece],
    job: Job,
    *,
    escape: Callable[[str], str] = str,
    is_printf: bool = False,
) -> str:
    """The translation, as `escape` writes it. `is_printf` says that every % is a directive."""
    codes = (
        code
        for each in pieces
        for code in (
            [Code("break", _CODE)] * each.count(_CODE) if isinstance(each, str) else [each]
        )
    )
    text = "".join(each if isinstance(each, str) else _CODE for each in pieces)
    return _String(job, codes, escape, is_printf).translated(text)


def placeholders(text: str, is_printf: bool) -> tuple[list[str], list[str]]:
    """Those that take their values in order, and the others."""
    pattern = _FLAGGED_PLACEHOLDER if is_printf else _PLACEHOLDER
    found = [each for each in pattern.findall(text) if each != "%%"]
    ordered = [each for each in found if re.match(r"%(?!\d+\$|\(|L?\d+$)|\{[:!}]", each)]
    return ordered, sorted(found)


@dataclass
class _String:
    job: Job
    codes: Iterator[Code]
    escape: Callable[[str], str]
    is_printf: bool

    def translated(self, text: str, choices: tuple[str, ...] = ()) -> str:
        """`choices` are the types of the ICU arguments that `text` is a branch of."""
        old = merged(self._pieces(text, choices))
        first = len(self.job.segments)
        bare, key = without_key(old)
        new = self.job.translated(bare)
        if new == bare:
            return written(old, self.escape)
        new = with_key(self._as_text(new, text, bare, choices), key)
        before, after = (written(pieces, self.escape) for pieces in (old, new))
        if self._outline(before) != self._outline(after):
            self.job.withdraw(first)
            return before
        return after

    def _outline(self, text: str) -> object:
        """What a translation must share with its source, or a program would fail on it."""
        return placeholders(text, self.is_printf), text[:1] == "\n", text[-1:] == "\n"

    def _pieces(self, text: str, choices: tuple[str, ...]) -> Iterator[Piece]:
        at, pattern = 0, _FLAGGED_TOKEN if self.is_printf else _TOKEN
        closed = set(re.findall(r"</([\w:.-]+)>", text))
        while token := pattern.search(text, at):
            yield text[at : token.start()]
            at = token.end()
            if token["choice"]:
                raw, at = self._choice(text, token, choices)
                yield Code("single", raw)
            elif token["usual"] or (token["count"] and not _counts(choices)):
                yield token[0]  # left to the translator, so that a memory can match it
            elif token["code"]:
                yield next(self.codes)
            else:
                yield Code(_kind(token, closed), self._kept(token[0]), token["name"] or "")
        yield text[at:]

    def _choice(self, text: str, head: re.Match[str], choices: tuple[str, ...]) -> tuple[str, int]:
        """An ICU argument with each of its branches translated, and where it ends."""
        if len(choices) == MAX_DEPTH:
            raise InputError(
                f"{self.job.name}, {self.job.place}: choices are nested more than {MAX_DEPTH} "
                "deep. Split that message."
            )
        parts, at, depth = [], head.start(), 0
        for brace in re.compile(r"'[{}]'|[{}]").finditer(text, head.end()):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if (brace[0], depth) in (("{", 1), ("}", -1)):
                parts.append(self._kept(text[at : brace.end()]))
                at = brace.end()
            elif (brace[0], depth) == ("}", 0):
                parts.append(self.translated(text[at : brace.start()], (*choices, head["type"])))
                at = brace.start()
            if depth < 0:
                return "".join(parts), at
        return "".join(parts) + self._kept(text[at:]), len(text)

    def _kept(self, text: str) -> str:
        first, *others = map(self.escape, text.split(_CODE))
        return first + "".join(next(self.codes).raw + each for each in others)

    def _as_text(
        self, new: list[Piece], source: str, old: list[Piece], choices: tuple[str, ...]
    ) -> list[Piece]:
        """Disarm the signs that are syntax in this string, where the translation brings them in."""
        pattern = _FLAGGED_PLACEHOLDER if self.is_printf else _PLACEHOLDER
        known = sorted({"%%", *pattern.findall(text_of(old))}, key=len, reverse=True)
        syntax = "%" * (self.is_printf or "%" in source) + "{}" * bool(choices or "{" in source)
        syntax += "<&" * bool(re.search(rf"</\w|{ENTITY.pattern}", source))
        syntax += "#" * _counts(choices) + "|" * (" | " in source)
        plain = pattern.sub("", text_of(old))
        signs = [sign for sign in syntax if sign not in plain]
        found = re.compile("|".join(map(re.escape, [*known, *signs])))
        # In ICU, an apostrophe before any of these starts a quotation.
        quote = re.compile(r"(?<!')'(?=[{#]|\Z)" if choices else r"(?<!')'(?=\{)")
        keeps_quotes = "'{" in source

        def disarmed(text: str) -> str:
            text = text if keeps_quotes else quote.sub("’", text)
            return found.sub(lambda sign: _LITERALS.get(sign[0], sign[0]), text)

        return [disarmed(each) if isinstance(each, str) else each for each in new]


def _counts(choices: tuple[str, ...]) -> bool:
    return any(each != "select" for each in choices)


def _kind(token: re.Match[str], closed: set[str]) -> Kind:
    """`closed` are the names that have an end tag."""
    name = token["name"] or ""
    if token["form"] or _BLOCKS.fullmatch(name):
        return "break"
    if name == "br":
        return "wrap"
    if token["end"] or token["closing"]:
        return "close"
    return "open" if token["opening"] or (name in closed and token[0][-2] != "/") else "single"
