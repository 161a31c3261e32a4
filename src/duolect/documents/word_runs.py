"""The runs of a Word paragraph, to pieces and back."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from duolect.corpus.formats.markup import Element
from duolect.documents.pieces import Code, Kind, Piece, merged
from duolect.documents.trees import Tree, escaped, name_of, qualified

_STYLE = "style"  # the name of a span whose code is the start of a run, with its properties
_WRAPPERS = ("hyperlink", "smartTag", "customXml", "ins", "moveTo", "dir", "bdo", "sdt")
# Word splits a run wherever one of these changes, also within a word.
_PROOFING = ("lang", "noProof")
_REDONE_BY_WORD = ("proofErr", "lastRenderedPageBreak")
_CHARACTERS = {"noBreakHyphen": "\u2011", "softHyphen": ""}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("tab", "ptab"), "break"),
    **dict.fromkeys(("br", "cr"), "wrap"),
    **dict.fromkeys(("fldSimple", "oMath", "sym", "sdt", "t", "ruby"), "single"),
}
_RANGE = "range of "  # starts the name of a bookmark's or a comment's span
_RANGE_END = re.compile("(bookmark|commentRange)(?:(?P<start>Start)|End)")
_ON = (None, "1", "true", "on")
# The styles that Word, LibreOffice and Pandoc give to code, and the usual names of a writer's own.
_CODE_STYLE = re.compile(
    r"(?:Source|Inline|HTML)?Code(?:Block|Char)?|VerbatimChar|(?:Source|Preformatted)Text"
    r"|HTML(?:Preformatted|Keyboard|Sample|Typewriter|Variable)",
    re.IGNORECASE,
)
_FIELDS_OF_PROSE = re.compile(r"\s*(?:HYPERLINK|TOC)\b", re.IGNORECASE)


class _Text(NamedTuple):
    text: str
    style: str  # equal for runs that look alike
    is_nested: bool  # in a link or the like, whose style is not that of the paragraph


@dataclass
class _Field:
    """A field that is being read. Its instruction is one code, and its result too unless prose."""

    raw: str
    instruction: str = ""
    depth: int = 1


@dataclass
class Runs:
    tree: Tree
    paragraph: Element
    kept: Callable[[Element], str]  # an element as it is written, but for the paragraphs in it
    _starts: dict[str, str] = field(default_factory=dict)  # a run's start, for each style
    _field: _Field | None = None
    _usual: str = ""

    def __post_init__(self) -> None:
        self._is_code_block = _is_code(self.paragraph, "{*}pPr/{*}pStyle")

    def pieces(self) -> list[Piece]:
        """Text in any style but the paragraph's usual one is a span."""
        items = list(self._children(self.paragraph, is_nested=False))
        items += [Code("break", self._field.raw)] if self._field else []
        texts = [item for item in items if isinstance(item, _Text)]
        sizes = Counter[str]()
        for text in [each for each in texts if not each.is_nested] or texts:
            sizes[text.style] += len(text.text)
        usual = max(sizes, key=sizes.__getitem__, default="")
        self._usual = self._starts.get(usual, "")
        pieces: list[Piece] = []
        style = usual
        for item in [*_with_ranges_settled(items), Code("break", "")]:
            new = usual if isinstance(item, Code) else style if item.text == " " else item.style
            if new != style:
                pieces += [Code("close", "", _STYLE)] * (style != usual)
                pieces += [Code("open", self._starts.get(new, ""), _STYLE)] * (new != usual)
            pieces.append(item if isinstance(item, Code) else item.text)
            style = new
        return merged(pieces[:-1])

    def written(self, pieces: list[Piece]) -> str:
        starts, parts = [self._usual], []
        text, run = qualified(self.paragraph, "t"), qualified(self.paragraph, "r")
        for piece in pieces:
            if isinstance(piece, str):
                content = f'<{text} xml:space="preserve">{escaped(piece)}</{text}>'
                parts.append(f"{starts[-1]}{content}</{run}>")
            elif piece.name != _STYLE:
                parts.append(piece.raw)
            elif piece.kind == "open":
                starts.append(piece.raw)
            else:
                starts.pop()
        return "".join(parts)

    def _children(self, parent: Element, is_nested: bool) -> Iterator[_Text | Code]:
        for child in parent:
            name = name_of(child)
            if name == "pPr" or name in _REDONE_BY_WORD:
                continue
            if name == "r" and child.prefix == self.paragraph.prefix:
                yield from self._run(child, is_nested)
            elif self._field:
                self._field.raw += self.kept(child)
            elif name in _WRAPPERS and (inner := _content_of(child)) is not None:
                yield from self._wrapper(child, inner)
            elif end := _RANGE_END.fullmatch(name):
                kind: Kind = "open" if end["start"] else "close"
                yield Code(kind, self.kept(child), f"{_RANGE}{end[1]} {_value(child, 'id')}")
            else:
                yield Code(_KINDS.get(name, "mark"), self.kept(child))

    def _wrapper(self, wrapper: Element, inner: Element) -> Iterator[_Text | Code]:
        text, outside, inside = self.tree.text, *map(self.tree.extents.get, (wrapper, inner))
        assert outside
        assert inside
        properties = [each for each in inner if name_of(each).endswith("Pr")]
        start = self.tree.extents[properties[-1]].end if properties else inside.content_start
        yield Code("open", text[outside.start : start], name_of(wrapper))
        yield from self._children([each for each in inner if each not in properties], True)
        if self._field:  # it goes on beyond the wrapper
            yield Code("break", self._field.raw)
            self._field = None
        yield Code("close", text[inside.content_end : outside.end], name_of(wrapper))

    def _run(self, run: Element, is_nested: bool) -> Iterator[_Text | Code]:
        tree, properties = self.tree, run.find("{*}rPr")
        start = tree.start_tag(run) + ("" if properties is None else tree.raw(properties))
        looks = [] if properties is None else [e for e in properties if _shows(e)]
        style = "".join(map(tree.raw, looks))
        is_hidden = any(name_of(each) == "vanish" and _value(each) in _ON for each in looks)
        is_prose = not (is_hidden or self._is_code_block or _is_code(run, "{*}rPr/{*}rStyle"))
        self._starts.setdefault(style, start)
        for child in run:
            name = name_of(child)
            if name == "rPr" or name in _REDONE_BY_WORD:
                continue
            if not self._field and is_prose and (name == "t" or name in _CHARACTERS):
                yield _Text(_CHARACTERS.get(name, child.text or ""), style, is_nested)
                continue
            raw = start + self.kept(child) + tree.end_tag(run)
            if self._field or name == "fldChar":
                yield from self._in_field(child, raw)
            else:
                yield Code("mark" if is_hidden else _KINDS.get(name, "mark"), raw)

    def _in_field(self, element: Element, raw: str) -> Iterator[Code]:
        step = _value(element, "fldCharType") if name_of(element) == "fldChar" else None
        if not (field := self._field):
            if step == "begin":
                self._field = _Field(raw)
            else:
                yield Code("close" if step == "end" else "break", raw, "field")
            return
        field.raw += raw
        field.instruction += (element.text or "") if name_of(element) == "instrText" else ""
        field.depth += (step == "begin") - (step == "end")
        if not field.depth:
            self._field = None
            yield Code("single", field.raw)
        elif (step, field.depth) == ("separate", 1) and _FIELDS_OF_PROSE.match(field.instruction):
            self._field = None
            yield Code("open", field.raw, "field")


def _value(element: Element, name: str = "val") -> str | None:
    return element.get(element.tag.removesuffix(name_of(element)) + name)


def _is_code(element: Element, path: str) -> bool:
    style = element.find(path)
    return style is not None and bool(_CODE_STYLE.fullmatch(_value(style) or ""))


def _shows(setting: Element) -> bool:
    is_hint = name_of(setting) == "rFonts" and all(n.endswith("hint") for n in setting.attrib)
    return name_of(setting) not in _PROOFING and not is_hint


def _content_of(wrapper: Element) -> Element | None:
    """What holds the runs. A control that shows data, or a choice from a list, holds no prose."""
    if name_of(wrapper) != "sdt":
        return wrapper if len(wrapper) else None
    settings = {name_of(each) for each in wrapper.iterfind("{*}sdtPr/*")}
    is_data = settings & {"dataBinding", "dropDownList", "comboBox", "date", "checkbox", "citation"}
    content = wrapper.find("{*}sdtContent")
    return None if is_data or content is None or not len(content) else content


def _with_ranges_settled(items: list[_Text | Code]) -> list[_Text | Code]:
    """A bookmark or comment on whole words is a span. Any other comes to cover the paragraph.

    Their ends may stand anywhere, also within a word or another span.
    """
    before: list[Code] = []
    after: list[Code] = []
    inside: list[_Text | Code] = []
    opened: tuple[int, Code] | None = None  # the start of a range that may yet be a span
    for at, item in enumerate(items):
        if isinstance(item, _Text) or not item.name.startswith(_RANGE):
            inside.append(item)
            opened = opened if isinstance(item, _Text) or item.kind in ("single", "mark") else None
        elif item.kind == "open":
            before.append(item)
            opened = None if _is_in_word(inside, items[at : at + 9]) else (len(inside), item)
        elif opened and opened[1].name == item.name and not _is_in_word(inside, items[at : at + 9]):
            inside[opened[0] :] = [before.pop(), *inside[opened[0] :], item]
            opened = None
        else:
            after.append(item)
    return [*map(_as_mark, before), *inside, *map(_as_mark, after)]


def _as_mark(code: Code) -> Code:
    return code._replace(kind="mark")


def _is_in_word(before: list[_Text | Code], after: list[_Text | Code]) -> bool:
    last = before[-1].text[-1:] if before and isinstance(before[-1], _Text) else ""
    return (
        last.isalpha() and next((e.text[:1] for e in after if isinstance(e, _Text)), "").isalpha()
    )
