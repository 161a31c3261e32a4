"""CommonMark, with tables and what site generators add. markdown-it finds the blocks."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from markdown_it.token import Token

from duolect.documents import pages
from duolect.documents.edits import Edit, Lines, blanked, edited, without_front_matter
from duolect.documents.entities import escaper
from duolect.documents.job import Job
from duolect.documents.markdown_inline import MAX_DEPTH, Inline, parser
from duolect.errors import InputError

_DISPLAY_MATH = re.compile(
    r"^(?:(\$\$)|\\\[)[ \t]*\n(?:(?!```|~~~).*\n){0,200}?(?(1)\$\$|\\\])[ \t]*$", re.MULTILINE
)


def rewrite(text: str, job: Job) -> Iterator[Edit]:
    text = _DISPLAY_MATH.sub(blanked, without_front_matter(text))
    environment: dict[str, Any] = {}
    tokens: list[Token] = []
    text = text.replace("\0", "\ufffd")  # as the parser does
    parser().block.parse(text, parser(), environment, tokens)
    lines, starts, escape = text.split("\n"), Lines(text).starts, escaper(text)
    inline, elements = Inline(job, environment, text), pages.Elements(job, escape)
    at = 0  # where the last block of text ended
    for before, token in itertools.pairwise([Token("", "", 0), *tokens]):
        if token.level >= MAX_DEPTH - 1:
            raise InputError(
                f"{job.name}, line {(token.map or [0])[0] + 1}: quotes or lists are nested more "
                f"than {MAX_DEPTH // 2 - 1} deep. Flatten them."
            )
        if token.type not in ("inline", "html_block") or not token.content.strip():
            continue
        assert token.map
        first, is_cell = token.map[0], before.type in ("th_open", "td_open")
        job.place = f"line {first + 1}"
        content = token.content.strip(" \t\n")
        if token.type == "html_block":
            new = edited(content, pages.blocks(content, job, elements, escape, lambda _: job.place))
        else:
            new = content if elements.is_kept else inline.translated(content, before)
        if is_cell:
            content, new = (each.replace("|", "\\|") for each in (content, new))
        start, at, indent = _place_of(
            content, lines, starts, first, at if is_cell else None, before
        )
        if new != content:
            yield Edit(start, at, new.replace("\n", "\n" + indent))


def _place_of(
    content: str, lines: list[str], starts: list[int], first: int, after: int | None, before: Token
) -> tuple[int, int, str]:
    """Where the text of a block starts and ends, and what stands before its later lines."""
    parts = content.split("\n")
    last, line = first + len(parts) - 1, lines[first]
    if after is not None:  # a cell, which follows the one before it
        column = line.index(content, max(after - starts[first], 0))
    elif before.nesting > 0 and before.markup.startswith("#"):
        column = line.index(content, line.index("#") + len(before.markup))
    else:
        column = line.rindex(parts[0])
    if len(parts) == 1:
        return starts[first] + column, starts[first] + column + len(content), ""
    end = lines[last].rindex(tail := parts[-1].lstrip(" \t")) + len(tail)
    inner = len(parts[-1]) - len(tail)  # the indent that `content` holds itself
    indent = lines[last][: end - len(tail)]
    return starts[first] + column, starts[last] + end, indent.removesuffix(parts[-1][:inner])
