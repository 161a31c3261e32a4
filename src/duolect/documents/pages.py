"""HTML, whole or in part, as browsers read it: tags may be unclosed, and values unquoted."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from duolect.documents.edits import Edit, Lines, edited, without_front_matter
from duolect.documents.entities import escaper, unescaped
from duolect.documents.job import Job
from duolect.documents.pieces import Code, Kind, Piece, kind_of, merged, scanned, text_of, written
from duolect.text.splitting import has_letters


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_INLINE = _names(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark math nobr output q "
    "rp rt ruby s samp small span strike strong sub sup svg time tt u var"
)
_VOID = _names("area base br col embed hr img input link meta param source track wbr")
_NOT_PROSE = _names("code kbd math pre rp rt samp script style svg tt var")
# The elements that a start tag ends, though they have no end tag. Most blocks end a <p>.
_ENDS = {
    "li": _names("p li"),
    "option": _names("option"),
    "tr": _names("p td th tr"),
    **dict.fromkeys(("dd", "dt"), _names("p dd dt")),
    **dict.fromkeys(("td", "th"), _names("p td th")),
    **dict.fromkeys(
        _names(
            "address article aside blockquote details div dl fieldset figure footer form h1 h2 h3 "
            "h4 h5 h6 header hr main menu nav ol p pre section table ul"
        ),
        _names("p"),
    ),
}
_PROSE_ATTRIBUTES = _names("abbr alt aria-description aria-label label placeholder title")
_PROSE_META = re.compile(r"(?:og:|twitter:)?(?:description|title)|keywords", re.IGNORECASE)

_TEMPLATE_VALUE, _TEMPLATE_LOGIC = r"\{\{.{0,500}?\}\}", r"\{%.{0,500}?%\}|\{#.{0,500}?#\}"
# A template's tag may stand within one of HTML, and hold quotes and signs of its own.
_IN_TAG = rf"(?s:{_TEMPLATE_VALUE}|{_TEMPLATE_LOGIC}|<[?%].{{0,500}}?[?%]>)"


def _up_to(ends: str) -> str:
    return rf"(?:[^{ends}{{<]++|{_IN_TAG}|[{{<])*+"


_VALUE = "(?:\"{}\"|'{}'|{})".format(*map(_up_to, ('"', "'", r"\s>")))
_ATTRIBUTE = re.compile(rf"({_IN_TAG}|[^\s/>=]++)(?:\s*+=\s*+({_VALUE}))?")
_ATTRIBUTES = rf"{_up_to('=>')}(?:=\s*+{_VALUE}{_up_to('=>')})*+"
_TEMPLATE = f"(?P<value>{_TEMPLATE_VALUE})|(?P<logic>{_TEMPLATE_LOGIC})"
_TAG = (
    rf"<(?P<opaque>script|style|textarea|xmp|iframe)(?=[\s/>]){_ATTRIBUTES}(?<!/)>"
    r".*?(?:</(?P=opaque)\s*>|\Z)"
    rf"|<(?P<end>/)?(?P<name>[a-z][^\s/>]*+){_ATTRIBUTES}(?:>|\Z)"
    r"|(?P<comment><!--(?:-?>|.*?(?:-->|\Z)))|<!\[CDATA\[.*?(?:\]\]>|\Z)"
    r"|(?P<program><\?(?:php\b|=).*?(?:\?>|\Z)|<%.{0,2000}?%>)|<[!?/][^>]*+(?:>|\Z)"
)
_TOKEN = re.compile(f"{_TAG}|{_TEMPLATE}", re.DOTALL | re.IGNORECASE)
_IN_VALUE = re.compile(_IN_TAG)


class _Open(NamedTuple):
    name: str
    is_kept: bool  # whether its content is left as it is


class Elements:
    """Turns tags into codes as they are read, and knows whether the text in hand is prose."""

    def __init__(self, job: Job, escape: Callable[[str], str]) -> None:
        self._job, self._escape = job, escape
        self._open = [_Open("", False)]
        self._counts = Counter[str]()

    @property
    def is_kept(self) -> bool:
        return self._open[-1].is_kept

    def codes(self, markup: str) -> list[Piece]:
        return list(scanned(markup, _TOKEN, self.code))

    def code(self, token: re.Match[str]) -> Code:
        name = (token["name"] or token["opaque"] or "").lower()
        if not name:
            is_word = token["value"] or (token["program"] or "").startswith(("<?=", "<%="))
            return Code("mark" if token["comment"] else "single" if is_word else "break", token[0])
        if token["end"]:
            while self._counts[name] and self._close() != name:
                pass
            code = Code("close" if name in _INLINE else "break", token[0], name)
        else:
            code = self._started(name, token)
        # The elements of a drawing or a formula are not blocks, and end no sentence.
        is_inside = name not in ("svg", "math") and self._counts["svg"] + self._counts["math"]
        return code._replace(kind="mark") if is_inside else code

    def _started(self, name: str, token: re.Match[str]) -> Code:
        while self._open[-1].name in _ENDS.get(name, ()):
            self._close()
        tag = token[0]
        head = re.match(f"<{_ATTRIBUTES}", tag)
        assert head
        found = list(_ATTRIBUTE.finditer(tag, len(name) + 1, head.end()))
        values = {each[1].lower(): _unquoted(each[2] or "") for each in found}
        is_kept = self._keeps(values)
        # In <a href=/de/>, the last slash belongs to the address.
        ends_itself = tag.endswith("/>") and not (found and found[-1].end() == len(tag) - 1)
        if not is_kept:
            prose = _prose_attributes(name, values)
            tag = edited(tag, [self._value(a) for a in found if a[2] and a[1].lower() in prose])
        is_empty = name in _VOID or ends_itself or bool(token["opaque"])
        if not is_empty:
            is_code = name in _NOT_PROSE and values.get("translate", "").lower() != "yes"
            self._open.append(_Open(name, is_kept or is_code))
            self._counts[name] += 1
        return Code(_kind(name, is_empty), tag, name)

    def _keeps(self, values: dict[str, str]) -> bool:
        asked = values.get("translate", "inherit").lower()
        if asked == "no" or "notranslate" in values.get("class", "").split():
            return True
        return self.is_kept and asked not in ("", "yes")

    def _close(self) -> str:
        name = self._open.pop().name
        self._counts[name] -= 1
        return name

    def _value(self, attribute: re.Match[str]) -> Edit:
        raw = attribute[2]
        codes = scanned(_unquoted(raw), _IN_VALUE, lambda found: Code("single", found[0]))
        pieces = [unescaped(each) if isinstance(each, str) else each for each in codes]
        if (new := self._job.translated(pieces)) != merged(pieces):
            quote, entity = ("'", "&#39;") if raw[0] == "'" else ('"', "&quot;")
            raw = quote + written(new, lambda t: self._escape(t).replace(quote, entity)) + quote
        return Edit(*attribute.span(2), raw)


def _unquoted(value: str) -> str:
    return value[1:-1] if value[:1] in ("'", '"') and value[0] == value[-1] else value


def _prose_attributes(name: str, values: dict[str, str]) -> frozenset[str]:
    if name == "meta" and _PROSE_META.fullmatch(values.get("name") or values.get("property", "")):
        return _names("content")
    # The label of a button that has a name is also what the form sends.
    is_button = values.get("type", "").lower() in ("button", "reset", "submit")
    if name == "input" and is_button and "name" not in values:
        return _PROSE_ATTRIBUTES | {"value"}
    return _PROSE_ATTRIBUTES


def _kind(name: str, is_empty: bool) -> Kind:
    if name in _INLINE:
        return "mark" if is_empty else "open"
    return "wrap" if name == "br" else "mark" if name in ("img", "input", "wbr") else "break"


def rewrite(text: str, job: Job) -> list[Edit]:
    text = without_front_matter(text)
    escape = escaper(text)
    edits = list(blocks(text, job, Elements(job, escape), escape, Lines(text).place))
    root = next((t for t in _TOKEN.finditer(text) if t["name"]), None)
    if root and root["name"].lower() == "html" and (language := job.new_language):
        tag = next((edit.text for edit in edits if edit.start == root.start()), root[0])
        stated = [
            Edit(*each.span(2), f'"{escape(language)}"')
            for each in _ATTRIBUTE.finditer(tag)
            if each[1].lower() in ("lang", "xml:lang") and each[2]
        ]
        edits = [edit for edit in edits if edit.start != root.start()]
        edits.append(Edit(*root.span(), edited(tag, stated)))
    return edits


def blocks(
    text: str,
    job: Job,
    elements: Elements,
    escape: Callable[[str], str],
    place: Callable[[int], str],
) -> Iterator[Edit]:
    """An edit for the text between two tags of blocks, and for such a tag, wherever it changes."""
    start = at = 0
    pieces: list[Piece] = []
    edits: list[Edit] = []  # of the tags among `pieces`
    for token in itertools.chain(_TOKEN.finditer(text), [None]):
        end = token.start() if token else len(text)
        if at < end:
            is_kept = elements.is_kept
            pieces.append(Code("single", text[at:end]) if is_kept else unescaped(text[at:end]))
        job.place = place(end)
        code = elements.code(token) if token else Code("break", "")
        at = token.end() if token else end
        changed = [Edit(end, at, code.raw)] * (code.raw != text[end:at])
        if code.kind != "break":
            pieces.append(code)
            edits += changed
            continue
        job.place = place(end - len(text[start:end].lstrip()))
        pieces = _with_links_apart(_with_boxes_apart(merged(pieces)))
        new = job.translated(pieces, flowing=True)
        yield from edits if new == pieces else [Edit(start, end, written(new, escape))]
        yield from changed
        start, pieces, edits = at, [], []


def _with_boxes_apart(pieces: list[Piece]) -> list[Piece]:
    """Only a style sheet parts the words of `<span>Home</span><span>About</span>`."""
    found, before, closed = list(pieces), "", None
    for at, piece in enumerate(pieces):
        if isinstance(piece, Code):
            closed = at if piece.kind == "close" else closed
            continue
        is_new_word = before[-1:].islower() and piece[0].isupper()
        if closed and is_new_word and kind_of(pieces[at - 1]) == "open":
            found[closed] = Code("break", written([pieces[closed]]))
        before, closed = piece, None
    return found


def _with_links_apart(pieces: list[Piece]) -> list[Piece]:
    """Links with no word between them are a menu, not a sentence."""
    outside, is_linked = [], False
    for piece in pieces:
        if isinstance(piece, Code) and piece.name == "a":
            is_linked = piece.kind == "open"
        elif not is_linked:
            outside.append(piece)
    if has_letters(text_of(outside)):
        return pieces
    return [
        p._replace(kind="break") if isinstance(p, Code) and p.name == "a" else p for p in pieces
    ]
