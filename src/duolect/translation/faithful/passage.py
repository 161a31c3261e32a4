"""A text taken apart: its prose, what must not be translated, and the ranges of its tags."""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import regex

from duolect.errors import InputError
from duolect.text.syntax import OBJECT, Found, Kind, find_syntax
from duolect.text.units import LETTER
from duolect.translation.glossary import Match
from duolect.translation.markup import Marked, Tag

MAX_NESTING = 200  # tags within tags
_RUN = re.compile(f"{OBJECT}|[^{OBJECT}]+")
LIST_MARKERS = regex.compile(
    r"(?:(?:[-–—*+•·>]++|#{1,6}|\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})\)|\d{1,2}\.(?= [\p{Lu}\p{Lo}])) +)+"
)
# In the outline of a segment, these stand for tags. No prose has them, since they count as syntax.
_OPEN, _CLOSE = "\U0010fffa", "\U0010fffb"
_SPAN = rf"(?P<span>{_OPEN}(?:(?&span)|[^\p{{L}}\s{_OPEN}{_CLOSE}{OBJECT}]){{1,12}}+{_CLOSE})"
_SYMBOL = r"\p{Lu}{1,3}\p{Ll}?"
_RAISED = (
    rf"(?<!\p{{L}})(?:(?:{_SYMBOL}|[cdkm]m|\p{{Ll}}){_SPAN})+(?:{_SYMBOL}(?!\p{{L}}))?"  # H₂O, m²
    rf"|(?<!\p{{L}}){LETTER}{_OPEN}{LETTER}{{1,3}}{_CLOSE}(?!\p{{L}})"  # xᵢ
    rf"|(?<=[{LETTER}\d.,;:!?)”“\"]{_CLOSE}*)(?&span)"  # 10³, or the mark of a footnote
)


class Held(NamedTuple):
    """What stands in a passage's text as one `OBJECT`, and comes back as it is."""

    content: Marked
    kind: Kind

    @property
    def has_tag(self) -> bool:
        return any(isinstance(part, Tag) for part in self.content)


@dataclass
class Styled:
    """A range of a passage's text between two tags, which are `Tag`s or were written out."""

    opening: str | Tag
    start: int
    name: object  # what its closing tag must have
    closing: str | Tag = ""
    end: int = 0
    children: list["Styled"] = field(default_factory=list)


class _Item(NamedTuple):
    content: str | Tag
    kind: Kind | None  # None for prose
    name: object = None
    rest: Marked = ()  # what is held together with its content


@dataclass
class Passage:
    text: str = ""  # normalised
    held: dict[int, Held] = field(default_factory=dict)  # by their place in the text
    styled: list[Styled] = field(default_factory=list)  # the outermost

    def parts(self, start: int, end: int) -> Marked:
        """A range of the text, with what is held back in its place."""
        parts: list[str | Tag] = []
        for run in _RUN.finditer(self.text[start:end]):
            held = self.held.get(start + run.start())
            parts += held.content if held else [run[0]]
        return tuple(parts)

    def trimmed(self, start: int, end: int) -> tuple[int, int]:
        """A range without the spaces and the ornaments at its edges."""

        def is_outside(place: int) -> bool:
            held = self.held.get(place)
            return held.kind == "ornament" if held else self.text[place].isspace()

        while start < end and is_outside(start):
            start += 1
        while start < end and is_outside(end - 1):
            end -= 1
        return start, end

    def all_styled(self) -> list[Styled]:
        found = list(self.styled)
        for each in found:
            found += each.children
        return found

    def lines(self) -> Iterator[tuple[int, int]]:
        """The ranges between breaks."""
        start = 0
        for place in [*(at for at, held in self.held.items() if held.kind == "break"), None]:
            end = len(self.text) if place is None else place
            if start < end:
                yield start, end
            start = end + 1


def take_apart(
    segment: Marked,
    normalise: Callable[[str], str],
    is_prose: Callable[[str], bool],
    in_terms: Callable[[str], list[Match]],  # a term of the glossary may look like syntax
) -> Passage:
    passage, text = Passage(), list[str]()
    size, last, stack = 0, "", list[Styled]()
    items = _with_raised_held(_paired(list(_items(segment, in_terms))))
    for item in _verbatim_lines(items, is_prose):
        added = ""
        if item.kind is None:
            added = _normalised(str(item.content), normalise)
            added = added.lstrip(" ") if last == " " else added
        elif item.kind == "open":
            styled = Styled(item.content, size, item.name)
            (stack[-1].children if stack else passage.styled).append(styled)
            stack.append(styled)
        elif item.kind == "close":
            styled = stack.pop()
            styled.closing, styled.end = item.content, size
        else:
            passage.held[size], added = Held((item.content, *item.rest), item.kind), OBJECT
        text.append(added)
        size, last = size + len(added), added[-1:] or last
    passage.text = "".join(text)
    return passage


def _normalised(prose: str, normalise: Callable[[str], str]) -> str:
    """A space at either end stays. Normalising can turn up an `OBJECT`, as from an entity."""
    before, after = " " * prose[:1].isspace(), " " * prose[-1:].isspace()
    inner = normalise(prose).strip().replace(OBJECT, "")
    return before + inner + after if inner else before or after


def _items(segment: Marked, in_terms: Callable[[str], list[Match]]) -> Iterator[_Item]:
    tags, flat, size = dict[int, Tag](), list[str](), 0
    for part in segment:
        if isinstance(part, Tag):
            tags[size] = part
        flat.append(OBJECT if isinstance(part, Tag) else part)
        size += len(flat[-1])
    text, done = "".join(flat), 0
    terms, starts_line = None, True
    for found in find_syntax(text):
        if found.kind == "word" and found.start not in tags:
            terms = in_terms(text) if terms is None else terms
            if any(start <= found.start and found.end <= end for start, end, _ in terms):
                continue
        for each in _around_tags(found, text, tags):
            if done < each.start:
                yield from _prose(text[done : each.start], starts_line)
            tag, done, starts_line = tags.get(each.start), each.end, each.kind == "break"
            if tag is None:
                yield _Item(text[each.start : each.end], each.kind, each.name)
            else:
                yield _Item(tag, "word" if tag.kind == "single" else tag.kind, tag.number)
    if done < len(text):
        yield from _prose(text[done:], starts_line)


def _prose(text: str, starts_line: bool) -> Iterator[_Item]:
    if starts_line and (bullet := LIST_MARKERS.match(text)):
        yield _Item(bullet[0], "break")
        text = text[bullet.end() :]
    yield _Item(text, None)


def _around_tags(found: Found, text: str, tags: dict[int, Tag]) -> Iterator[Found]:
    """Code or braces may have a `Tag` within them."""
    runs = list(_RUN.finditer(text, found.start, found.end))
    if len(runs) == 1:
        yield found
    else:
        yield from (
            Found(*run.span(), "break" if found.kind == "break" else "ordered") for run in runs
        )


def _paired(items: list[_Item]) -> list[_Item]:
    """A tag that was written out and has no partner is only something to keep."""
    waiting, lonely = list[int](), list[int]()
    for number, (content, kind, name, _) in enumerate(items):
        is_real = isinstance(content, Tag)
        if kind == "open":
            (waiting if is_real or len(waiting) < MAX_NESTING // 2 else lonely).append(number)
        elif kind == "close":
            names = [items[each].name for each in waiting]
            partner = len(names) - 1 - names[::-1].index(name) if name in names else 0
            crossed = any(isinstance(items[each].content, Tag) for each in waiting[partner + 1 :])
            if name not in names or crossed:
                lonely.append(number)
            else:
                lonely += waiting[partner + 1 :]
                del waiting[partner:]
        if len(waiting) > MAX_NESTING:
            raise InputError(f"Tags are nested more than {MAX_NESTING} deep. Remove some.")
    for number in lonely + waiting:
        if isinstance(tag := items[number].content, Tag):
            raise InputError(f"The tags of a segment must nest in pairs, and {tag} does not.")
        items[number] = _Item(tag, "ordered")
    return items


def _with_raised_held(items: list[_Item]) -> list[_Item]:
    """A tag can only go around whole words, which would make 103 of 10³. So these stay whole."""
    if not any(item.kind == "open" for item in items):
        return items
    signs = {"open": _OPEN, "close": _CLOSE}
    outline = "".join(
        signs.get(each.kind, OBJECT) if each.kind else str(each.content) for each in items
    )
    if not (places := [each.span() for each in regex.finditer(_RAISED, outline, regex.V1)]):
        return items
    atoms = [
        atom
        for each in items
        for atom in ([each] if each.kind else (_Item(one, None) for one in str(each.content)))
    ]
    found, done = list[_Item](), 0
    for start, end in places:
        first, *rest = (each.content for each in _joined(atoms[start:end]))
        found += [*_joined(atoms[done:start]), _Item(first, "word", rest=tuple(rest))]
        done = end
    return [*found, *_joined(atoms[done:])]


def _joined(atoms: list[_Item]) -> Iterator[_Item]:
    for kind, run in itertools.groupby(atoms, lambda each: each.kind):
        own = list(run)
        yield from own if kind else [_Item("".join(str(each.content) for each in own), None)]


def _verbatim_lines(items: list[_Item], is_prose: Callable[[str], bool]) -> list[_Item]:
    """A line without words is not even normalised."""
    first = 0
    for number, item in enumerate([*items, _Item("", "break")]):
        if item.kind == "break":
            prose = [at for at in range(first, number) if items[at].kind is None]
            if not is_prose("".join(str(items[at].content) for at in prose).strip()):
                for at in prose:
                    items[at] = _Item(items[at].content, "break")
            first = number + 1
    return items
