"""XML, streamed. No entity is expanded, and nothing outside the file is opened."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from duolect.corpus.formats.source import Reading, Source
from duolect.errors import InputError

Element = Any  # lxml has no annotations

MAX_INLINE_DEPTH = 100
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_DECLARATION = re.compile(r"\A(\s*)<\?xml\s[^>]*>")
_PROLOGUE = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?([\w.-]+)",
    re.DOTALL | re.IGNORECASE,
)
# Inline elements of TMX and XLIFF that hold the original's formatting, or stand for it.
# All others, such as `hi`, `g`, `pc` and `mrk`, wrap text that is part of the sentence.
_CODES = frozenset({"bpt", "ept", "it", "ph", "ut", "x", "bx", "ex", "sc", "ec"})
_BREAK = re.compile(r"<br\b|<w:(?:br|tab)\b|\\(?:line|tab|par)\b|^(?:\s+|lb|xlf:lb)$")
_SAFE_PARSING = {
    "encoding": "utf-8",
    "resolve_entities": False,
    "no_network": True,
    "load_dtd": False,  # beware: collect_ids=False would load it all the same
    "huge_tree": True,  # Trados embeds the whole original document as one text
}


def root_name(source: Source) -> str | None:
    found = _PROLOGUE.match(source.start)
    return found[1].lower() if found else None


def elements(source: Source, *names: str) -> Iterator[Element]:
    """Each element of these names, in any namespace. It is forgotten once the next is asked for."""
    tags = [f"{{*}}{name}" for name in names]
    parser = etree.XMLPullParser(tag=tags, remove_comments=True, remove_pis=True, **_SAFE_PARSING)
    blocks = source.blocks()
    # The text is decoded already, so the declaration can only mislead.
    first = _DECLARATION.sub(r"\1", next(blocks))
    try:
        for block in itertools.chain([first], blocks):
            parser.feed(block.encode())
            _check(parser)
            for _, element in parser.read_events():
                yield element
                _forget(element)
        parser.close()
    except etree.XMLSyntaxError as error:
        raise _ill_formed(source, error) from None


def whole_tree(text: str, name: str) -> tuple[Element, int]:
    """The root, with comments and instructions kept, and where its start tag is in `text`."""
    try:
        content = _DECLARATION.sub(r"\1", text).encode()
        root = etree.fromstring(content, etree.XMLParser(**_SAFE_PARSING))
    except etree.XMLSyntaxError as error:
        raise _ill_formed(name, error) from None
    found = _PROLOGUE.match(text)
    return root, text.rindex("<", 0, found.end()) if found else 0


def _ill_formed(source: object, error: Any) -> InputError:
    cause = re.sub(r", line \d+, column \d+$", "", error.msg).strip()
    return InputError(
        f"{source}, line {error.lineno}: this is not well-formed XML ({cause}). "
        "Mend that line, or export the file again."
    )


def _check(parser: Any) -> None:
    """With entities left alone, lxml takes an undefined one in silence, and parses no further."""
    for fault in parser.feed_error_log.filter_from_fatals():
        raise etree.XMLSyntaxError(fault.message, fault.type, fault.line, fault.column)


def _forget(element: Element) -> None:
    element.clear()
    for each in (element, *element.iterancestors()):
        while each.getprevious() is not None and each.getparent() is not None:
            del each.getparent()[0]


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def plain_text(element: Element | None, source: Source, reading: Reading, depth: int = 0) -> str:
    """The words of a segment, without its inline codes."""
    if element is None:
        return ""
    if not len(element):
        return element.text or ""
    if depth > MAX_INLINE_DEPTH:
        raise InputError(
            f"{source}, line {element.sourceline}: inline elements are nested more than "
            f"{MAX_INLINE_DEPTH} deep. Remove that entry."
        )
    parts = [element.text or ""]
    for child in element:
        if child.tag is etree.Entity:
            reading.handled["entities left as written"] += 1
            parts.append(child.text)
        elif (stand_in := _stand_in(child)) is not None:
            reading.handled["inline codes removed"] += 1
            parts.append(stand_in)
        else:
            reading.handled["inline codes removed"] += local_name(child) != "mrk"
            parts.append(plain_text(child, source, reading, depth + 1))
        parts.append(child.tail or "")
    return re.sub("  +", " ", "".join(parts))


def _stand_in(inline: Element) -> str | None:
    """What takes the place of an inline element whose content is no part of the sentence."""
    name = local_name(inline)
    if name == "cp" or inline.get("mtype") == "x-sdl-deleted":  # a control; a tracked deletion
        return ""
    if name not in _CODES:
        return None
    return " " if is_line_break(inline) else ""


def is_line_break(code: Element) -> bool:
    hints = [code.text, *map(code.get, ("ctype", "type", "subType", "equiv-text", "equiv"))]
    return any(hint and _BREAK.search(hint) for hint in hints)
