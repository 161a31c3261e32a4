"""A translation is a list of edits, so that all else in a file stays byte for byte."""

import bisect
import itertools
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from duolect.documents.job import Job
from duolect.files import as_utf8, declares_encoding, decoded

_LINE_END = re.compile(r"\r{0,2}\n|\r")
_UNUSUAL = re.compile(r"\A\ufeff|\r{1,2}\n|\r")
_FRONT_MATTER = re.compile(
    r"""---[ \t]*\n(?=#|[\w"'-][^\n:]*:|---)(?:.*\n)*?(?:---|\.\.\.)[ \t]*$"""
    r"|\+\+\+[ \t]*\n(?:.*\n)*?\+\+\+[ \t]*$",
    re.MULTILINE,
)
_WHOLE_PAGE = re.compile(rb"\s*<(?:!doctype|html)\b", re.IGNORECASE)


class Edit(NamedTuple):
    start: int
    end: int
    text: str


# Its text has no byte order mark, and every line ends with "\n".
TextFormat = Callable[[str, Job], Iterable[Edit]]


class Lines:
    """Where each line of a text starts."""

    def __init__(self, text: str) -> None:
        self.starts = [0, *(found.end() for found in re.finditer("\n", text))]

    def place(self, position: int) -> str:
        return f"line {bisect.bisect(self.starts, position)}"


def blanked(found: re.Match[str]) -> str:
    """Hides a match from a parser, and leaves all else in its place."""
    return re.sub("[^\n]", " ", found[0])


def without_front_matter(text: str) -> str:
    """With blanks for the settings that a site generator reads at the top of a file."""
    front = _FRONT_MATTER.match(text)
    return blanked(front) + text[front.end() :] if front else text


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with the edits, which do not overlap."""
    parts = []
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[start : edit.start], edit.text]
        start = edit.end
    return "".join([*parts, text[start:end]])


def rewritten_text(text: str, rewrite: TextFormat, job: Job) -> str:
    """Run a format on text with any line ends. New lines end as the first one does."""
    first = _LINE_END.search(text)
    line_end = first[0] if first else "\n"
    shrunk = [(m.end(), len(m[0]) - (m[0] != "\ufeff")) for m in _UNUSUAL.finditer(text)]
    shifts = [0, *itertools.accumulate(size for _, size in shrunk)]
    ends = [end - shift for (end, _), shift in zip(shrunk, shifts[1:], strict=True)]

    def original(position: int) -> int:
        return position + shifts[bisect.bisect(ends, position)]

    usual = _LINE_END.sub("\n", text.removeprefix("\ufeff"))
    edits = [
        Edit(original(start), original(end), new.replace("\n", line_end))
        for start, end, new in rewrite(usual, job)
        if new != usual[start:end]
    ]
    return edited(text, edits)


def rewritten_bytes(
    content: bytes, rewrite: TextFormat, job: Job, encoding: str | None, *, is_page: bool = False
) -> bytes:
    """A Unicode encoding is kept. Any other may not hold the translation, so it becomes UTF-8."""
    text, encoding = decoded(content, job.name, encoding)
    new = rewritten_text(text, rewrite, job)
    if new == text:
        return content
    if encoding.startswith(("utf-16", "utf-32")):
        return new.encode(encoding)
    if new.isascii() and content.isascii():
        return new.encode()
    # A browser would go on reading such a page as it did before, unless a mark says otherwise.
    # A fragment in ASCII is read as the page that includes it.
    was_legacy = _WHOLE_PAGE.match(content) if content.isascii() else encoding != "utf-8"
    needs_mark = is_page and bool(was_legacy) and not declares_encoding(content)
    return as_utf8("\ufeff" * needs_mark + new)
