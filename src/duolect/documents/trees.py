"""XML with the place of each node in its text, so that what is not edited stays as written."""

import html
import re
from typing import NamedTuple

from lxml import etree

from duolect.corpus.formats.markup import Element, local_name, whole_tree
from duolect.documents.edits import Edit
from duolect.errors import InputError

MAX_DEPTH = 200
_TOKEN = re.compile(
    r"""<!\[CDATA\[.*?\]\]>|(?P<aside><!--.*?-->|<\?.*?\?>)"""
    r"""|(?P<tag><(?:[^>"']++|"[^"]*+"|'[^']*+')*+>)""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s=<]++)\s*=\s*("[^"]*"|'[^']*')""")


class Extent(NamedTuple):
    start: int
    content_start: int
    content_end: int
    end: int


class Tree:
    def __init__(self, text: str, name: str) -> None:
        self.text = text
        self.root, start = whole_tree(text, name)
        self.extents: dict[Element, Extent] = {}
        nodes = (node for node in self.root.iter() if node.tag is not etree.Entity)
        opened: list[tuple[Element, re.Match[str]]] = []
        for token in filter(lambda token: token.lastgroup, _TOKEN.finditer(text, start)):
            if token[0].startswith("</"):
                node, first = opened.pop()
                self.extents[node] = Extent(*first.span(), *token.span())
            elif token[0].startswith("<!") and not token["aside"]:
                raise InputError(f"{name}: its DOCTYPE cannot be followed. Remove it.")
            elif token["aside"] or token[0].endswith("/>"):
                self.extents[next(nodes)] = Extent(token.start(), *[token.end()] * 3)
            else:
                opened.append((next(nodes), token))
            if len(opened) > MAX_DEPTH:
                raise InputError(
                    f"{name}, line {opened[-1][0].sourceline}: elements are nested more than "
                    f"{MAX_DEPTH} deep. Remove that part."
                )
            if not opened:
                break

    def raw(self, node: Element) -> str:
        if node.tag is etree.Entity:
            return node.text
        return self.text[self.extents[node].start : self.extents[node].end]

    def content(self, element: Element) -> str:
        return self.text[self.extents[element].content_start : self.extents[element].content_end]

    def start_tag(self, element: Element) -> str:
        """As the start of an element with content, also if this one is empty."""
        tag = self.text[self.extents[element].start : self.extents[element].content_start]
        return tag.removesuffix(">").removesuffix("/") + ">"

    def end_tag(self, element: Element) -> str:
        extent = self.extents[element]
        return self.text[extent.content_end : extent.end] or f"</{qualified(element)}>"

    def replacing(self, element: Element, text: str) -> Edit:
        return Edit(self.extents[element].start, self.extents[element].end, text)

    def setting(self, element: Element, attributes: dict[str, str | None]) -> Edit:
        start, end = self.extents[element][:2]
        return Edit(start, end, with_attributes(self.text[start:end], attributes))


def name_of(node: Element) -> str:
    """The local name, which a comment, an instruction or an entity lacks."""
    return local_name(node) if isinstance(node.tag, str) else ""


def qualified(element: Element, name: str | None = None) -> str:
    """The name of `element`, or another in its namespace, as the file writes it."""
    return ":".join(filter(None, (element.prefix, name or local_name(element))))


def escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("\r", "&#13;")


def with_attributes(tag: str, attributes: dict[str, str | None]) -> str:
    """A start tag with these values. `None` removes an attribute."""
    new = {
        name: "" if value is None else f'{name}="{html.escape(value)}"'
        for name, value in attributes.items()
    }
    tag = _ATTRIBUTE.sub(lambda found: new.pop(found[1], found[0]), tag)
    end = "/>" if tag.endswith("/>") else ">"
    return " ".join(filter(None, [tag.removesuffix(end).rstrip(), *new.values()])) + end
