"""A stretch of a document as text and codes, and the segments that stand in it."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from duolect.text.splitting import has_letters
from duolect.translation.markup import Marked, Tag

MAX_DEPTH = 100  # of spans within a segment; deeper ones end it
# Tabs, line ends and other controls, halves of characters, and what XML cannot hold.
CONTROLS = "\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff"
_COLOUR = r"\x1b\[[\d;]*[a-zA-Z]"  # of a terminal
_LAYOUT = re.compile(f"({_COLOUR}|[{CONTROLS}]|   +)")
_LAYOUT_OF_FLOWING_TEXT = re.compile(f"({_COLOUR}|(?![\t\n])[{CONTROLS}])")

Kind = Literal[
    "open",  # with "close", the ends of a span, which share a name
    "close",
    "single",  # stands for a word, as inline code does
    "mark",  # stands among the words, as a picture does
    "break",  # no sentence runs across it
    "wrap",  # a sentence may run across it
]


class Code(NamedTuple):
    """Something other than prose, as its format writes it."""

    kind: Kind
    raw: str
    name: str = ""
    place: str = ""  # of the text that follows a break


Piece = str | Code  # text is plain, with no escapes


def kind_of(piece: Piece) -> Kind | Literal["text"]:
    return "text" if isinstance(piece, str) else piece.kind


def text_of(pieces: Iterable[object]) -> str:
    return "".join([piece for piece in pieces if isinstance(piece, str)])


def written(pieces: Iterable[Piece], escape: Callable[[str], str] = str) -> str:
    return "".join(escape(each) if isinstance(each, str) else each.raw for each in merged(pieces))


def merged(pieces: Iterable[Piece]) -> list[Piece]:
    """With no text that is empty, or next to other text."""
    found: list[Piece] = []
    texts: list[str] = []
    for piece in pieces:
        if not isinstance(piece, str):
            found += ["".join(texts), piece] if texts else [piece]
            texts = []
        elif piece:
            texts.append(piece)
    return [*found, "".join(texts)] if texts else found


def scanned(
    text: str, pattern: re.Pattern[str], code: Callable[[re.Match[str]], Piece]
) -> Iterator[Piece]:
    """`text`, with `code` of each match in its place."""
    at = 0
    for found in pattern.finditer(text):
        yield from filter(None, (text[at : found.start()], code(found)))
        at = found.end()
    yield from filter(None, [text[at:]])


def parted(pieces: Iterable[Piece], flowing: bool) -> list[list[Piece]]:
    """Gaps and segments by turns, with a gap first and last. In a segment, spans nest properly.

    In `flowing` text, line ends and tabs are only spaces.
    """
    layout = _LAYOUT_OF_FLOWING_TEXT if flowing else _LAYOUT
    items: list[Piece] = []
    bounds = set[int]()
    for piece in merged(pieces):
        split: Sequence[Piece] = layout.split(piece) if isinstance(piece, str) else [piece]
        bounds.update(range(len(items) + 1, len(items) + len(split), 2))
        items += split
    partners = _partners(items, bounds)
    bounds |= {
        at
        for at, item in enumerate(items)
        if at not in partners and kind_of(item) in ("open", "close", "break", "wrap")
    }
    found: list[list[Piece]] = [[]]
    for before, after in itertools.pairwise([-1, *sorted(bounds), len(items)]):
        if has_letters(text_of(items[before + 1 : after])):
            start, end = _inner(items, before + 1, after, partners)
            lead, segment, trail = _stripped(items[start:end])
            found[-1] += [*items[before + 1 : start], lead]
            found += [segment, [trail, *items[end:after]]]
        else:
            found[-1] += items[before + 1 : after]
        found[-1] += items[after : after + 1]
    return [merged(each) for each in found]


def _partners(items: list[Piece], bounds: set[int]) -> dict[int, int]:
    """For each end of a span, the other. A span that crosses another, or a break, has none."""
    partners: dict[int, int] = {}
    opened: list[tuple[int, str]] = []
    for at, item in enumerate(items):
        kind, name = kind_of(item), "" if isinstance(item, str) else item.name
        if kind == "open" and len(opened) < MAX_DEPTH:
            opened.append((at, name))
        elif kind == "close" and opened and opened[-1][1] == name:
            partners[at] = opened.pop()[0]
            partners[partners[at]] = at
        elif at in bounds or kind not in ("text", "single", "mark"):
            opened.clear()
    return partners


def _inner(items: list[Piece], start: int, end: int, partners: dict[int, int]) -> tuple[int, int]:
    """Without the marks at either edge, and the spans around the whole."""

    def is_blank(first: int, last: int) -> bool:
        return not any(
            item.strip() if isinstance(item, str) else item.kind == "single"
            for item in map(items.__getitem__, range(first, last + 1))
        )

    while True:
        if is_blank(start, last := partners.get(start, start)):
            start = last + 1
        elif is_blank(first := partners.get(end - 1, end - 1), end - 1):
            end = first
        elif partners.get(start) == end - 1:
            start, end = start + 1, end - 1
        else:
            return start, end


def _stripped(segment: list[Piece]) -> tuple[str, list[Piece], str]:
    lead = trail = ""
    if isinstance(first := segment[0], str):
        segment[0] = body = first.lstrip()
        lead = first.removesuffix(body)
    if isinstance(last := segment[-1], str):
        segment[-1] = body = last.rstrip()
        trail = last.removeprefix(body)
    return lead, segment, trail


def tidied(segment: Iterable[Piece], flowing: bool = False) -> list[Piece]:
    """With spaces outside the spans that they begin or end, and none at the edges."""
    found: list[Piece] = []
    for piece in merged(segment):
        if isinstance(piece, str):
            text = re.sub("[ \t\n]+", " ", piece) if flowing else piece
            at = len(found)
            while at and kind_of(found[at - 1]) == "open":
                at -= 1
            body = text.lstrip(" ")
            found[at:] = filter(None, [text.removesuffix(body), *found[at:], body])
        elif piece.kind == "close" and found and isinstance(last := found[-1], str):
            body = last.rstrip(" ")
            found[-1:] = filter(None, [body, piece, last.removeprefix(body)])
        else:
            found.append(piece)
    found = merged(found)
    if flowing:
        found = [re.sub("  +", " ", each) if isinstance(each, str) else each for each in found]
    return merged(_stripped(found)[1]) if found else []


def as_marked(segment: list[Piece]) -> tuple[Marked, dict[Tag, list[Code]]]:
    """The segment with as few tags as will do, and the codes that each tag stands for."""
    parts: list[str | Tag] = []
    codes: dict[Tag, list[Code]] = {}
    opened: list[int] = []  # positions in `parts`

    def take(first: int, last: int) -> list[Code]:
        taken = [code for tag in parts[first:last] if isinstance(tag, Tag) for code in codes[tag]]
        del parts[first:last]
        return taken

    def add(kind: Literal["open", "close", "single"], number: int, group: list[Code]) -> None:
        if kind == "single" and parts and _is_tag(parts[-1], "single"):
            codes[parts[-1]] += group  # type: ignore[index]
        else:
            parts.append(Tag(kind, number))
            codes[Tag(kind, number)] = group

    for at, piece in enumerate(segment):
        if isinstance(piece, str):
            parts.append(piece)
        elif piece.kind == "open":
            opened.append(len(parts))
            add("open", at, [piece])
        elif piece.kind != "close":
            add("single", at, [piece])
        elif not text_of(parts[(first := opened.pop()) :]):
            add("single", at, [*take(first, len(parts)), piece])
        else:
            outer, inner = parts[first : first + 2]
            assert isinstance(outer, Tag)
            ends = []
            if isinstance(inner, Tag) and parts[-1] == Tag("close", inner.number):
                ends = take(len(parts) - 1, len(parts))
                codes[outer] += take(first + 1, first + 2)
            add("close", outer.number, [*ends, piece])
    return _renumbered(parts, codes)


def _is_tag(part: str | Tag, kind: str) -> bool:
    return isinstance(part, Tag) and part.kind == kind


def _renumbered(
    parts: list[str | Tag], codes: dict[Tag, list[Code]]
) -> tuple[Marked, dict[Tag, list[Code]]]:
    """From 1 up, so that segments which differ only in their codes are equal."""
    numbers: dict[int, int] = {}
    new = {
        tag: Tag(tag.kind, numbers.setdefault(tag.number, len(numbers) + 1))
        for tag in parts
        if isinstance(tag, Tag)
    }
    marked = tuple(part if isinstance(part, str) else new[part] for part in parts)
    return marked, {new[tag]: codes[tag] for tag in new}
