"""The text of one Markdown block, to pieces and back."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from duolect.documents import pages
from duolect.documents.entities import escaper
from duolect.documents.job import Job
from duolect.documents.lines import cut
from duolect.documents.pieces import Code, Kind, Piece, merged, text_of, written

MAX_DEPTH = 100  # a list takes two levels
_Rule = Callable[[StateInline, bool], bool]

# What GitHub, Pandoc, MkDocs, Hugo, Jekyll and their like add. Each group names a kind of code.
_EXTENSION = re.compile(
    r"(?P<break>\A\[[ xX]\] |\A\[!\w+\][+-]?\n?|\n?^:::.*\n?|\n^: "
    r"|\n?\{\{[<%].{0,500}?\}\}\n?|\n?\{%.{0,500}?%\}\n?"
    r"|\n?\{[:#.][^{}\n]*\}|\n?\$\$[^$]+\$\$\n?|\A\[TOC\])"
    r"|(?P<mark>\[\^[^\]\s]{1,100}\](?![(\[]))"
    r"|(?P<single>\[\[[^\[\]\n]+\]\](?![(\[])|\{\{.{0,500}?\}\}|\[@[^\[\]]+\](?![(\[])"
    # Converters escape plain brackets in the same way, so these must hold a sign of mathematics.
    r"|\\[(\[](?:[a-zA-Z]|(?=[^\\\n]{0,200}?(?:[=^+]|\\[a-zA-Z]|_[\d{])).{1,500}?)\\[)\]]"
    r"|(?<![\w$])\$[^\s$](?:[^$\n`]*[^\s$])?\$(?![\w$])|(?<!\w):[a-z][\w+-]*:(?!\w))",
    re.MULTILINE,
)
# An admonition or a tab of MkDocs, or a footnote. What belongs to it is indented, but is no code.
_CONTAINER = re.compile(r"(?:!!!|\?\?\?\+?|===) .*|\[\^[^\]\s]+\]:[ \t]*")
_CONTAINER_INDENT = 4
_EMPHASIS = ("em", "strong", "s")
_TITLE = re.compile(r"""(?<=\s)(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')(?=\s*\)\Z)""")
_SIGN = re.compile(
    r"https?://[^\s<>\[\]`*]+|([\\`*\[\]<~${]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|!\Z)"
)
_STARTS_BLOCK = re.compile(
    r"\d{1,9}(?=[.)](?:\s|$))"
    r"|(?=[#>]|[-+*](?:\s|$)|[-=_*|: ]+$|~~~|```|<|\[.*\]:|:::|!!!|\?\?\?|===)"
)


@functools.cache
def parser() -> MarkdownIt:
    """Its tokens also say how they were written."""
    markdown = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH})
    markdown.enable(["table", "strikethrough"])
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]  # nothing is rendered
    interrupted = ["paragraph", "reference", "blockquote"]
    markdown.block.ruler.before("reference", "container", _container, {"alt": interrupted})
    rules = markdown.inline.ruler
    rules.before("text", "extension", _extension)
    rules.at("backticks", _recorded(rules_inline.backtick, "code_inline"))
    rules.at("autolink", _recorded(rules_inline.autolink, "link_close"))
    rules.at("link", _recorded(rules_inline.link, "link_close"))
    rules.at("image", _recorded(rules_inline.image, "image"))
    rules.at("escape", _recorded(rules_inline.escape, "hardbreak"))
    return markdown


def _container(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Its first line is read from the end of its head, as markdown-it does with a list's item."""
    head = _CONTAINER.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    if not head or state.is_code_block(line):
        return False
    if not silent:
        outer = state.bMarks[line], state.tShift[line], state.sCount[line], state.blkIndent
        state.blkIndent = state.sCount[line] = state.sCount[line] + _CONTAINER_INDENT
        state.bMarks[line], state.tShift[line] = head.end(), 0
        state.push("container_open", "", 1).map = [line, line + 1]
        state.md.block.tokenize(state, line, end)
        state.push("container_close", "", -1)
        state.bMarks[line], state.tShift[line], state.sCount[line], state.blkIndent = outer
    return True


def _extension(state: StateInline, silent: bool) -> bool:
    # Brackets must be counted one by one while the end of a link's text is being sought.
    if silent or not (found := _EXTENSION.match(state.src, state.pos, state.posMax)):
        return False
    if found[0].startswith("\n") and state.pending.endswith("  "):
        return False
    token = state.push("extension", "", 0)
    token.content, token.info, state.pos = found[0], found.lastgroup or "", found.end()
    return True


def _recorded(rule: _Rule, made: str) -> _Rule:
    def recording(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        matched = rule(state, silent)
        if matched and len(state.tokens) > count and (token := state.tokens[-1]).type == made:
            token.meta["raw"] = raw = state.src[start : state.pos]
            if raw.startswith(("[", "![")):
                bracket = start + raw.index("[")
                end = state.md.helpers.parseLinkLabel(state, bracket)
                token.meta["label"] = state.src[bracket + 1 : end]
                token.meta["tail"] = state.src[end : state.pos]
            elif raw.startswith("<"):  # an address, which is its own text
                text = state.tokens[-2]
                text.type, text.info, text.content = "extension", "single", raw[1:-1]
        return matched

    return recording


class Inline:
    def __init__(self, job: Job, environment: dict[str, Any], document: str) -> None:
        self._job, self._environment = job, environment
        self._spelt, self._in_html = escaper(document, special=""), escaper(document)

    def translated(self, content: str, block: Token | None = None) -> str:
        """`block` opens the paragraph, heading or cell. The label of a picture has none."""
        first = len(self._job.segments)
        old = self._pieces(content)
        new = self._job.translated(old, flowing=True)
        if new == old and not self._job.has_changed(first):
            return content
        stretches = zip(_stretches(old), _stretches(new), strict=True)
        new = merged(piece for both in stretches for piece in _rewrapped(*both))
        # The plainest spelling that is read back as it was meant.
        for escape, pieces in (
            (self._spelt if block else _escaped, new),
            (_escaped, new),
            (_escaped, list(map(_with_stars, new))),
            (_escaped, list(map(_with_html, new))),
        ):
            text = self._written(pieces, escape, block)
            if _outline(self._untranslated(text)) == _outline(pieces):
                return text
        self._job.withdraw(first)
        return content

    def _written(
        self, pieces: list[Piece], escape: Callable[[str], str], block: Token | None
    ) -> str:
        is_one_line = block is None or block.tag in ("th", "td") or block.markup.startswith("#")
        parts: list[str] = []
        for piece in pieces:
            if isinstance(piece, Code):
                parts.append(piece.raw)
                continue
            lines = escape(piece).split("\n")
            at_start = not is_one_line and (not parts or parts[-1].endswith("\n"))
            parts.append(
                "\n".join(_as_prose(x) if n or at_start else x for n, x in enumerate(lines))
            )
        text = "".join(parts)
        if block and block.markup.startswith("#"):
            return re.sub(r"(?<!\S)(?=#+$)", r"\\", text)  # these would close the heading
        return text

    def _untranslated(self, content: str) -> list[Piece]:
        job = Job(self._job.name, None, self._job.max_bytes)
        return Inline(job, self._environment, "")._pieces(content)

    def _pieces(self, content: str) -> list[Piece]:
        tokens = parser().inline.parse(content, parser(), self._environment, [])
        elements = pages.Elements(self._job, self._in_html)
        return merged(piece for token in tokens for piece in self._of(token, elements))

    def _of(self, token: Token, elements: pages.Elements) -> Iterator[Piece]:
        if token.type in ("text", "text_special", "softbreak"):
            text = "\n" if token.type == "softbreak" else token.content
            yield Code("single", token.markup or text) if elements.is_kept and text else text
        elif token.type == "html_inline":
            # At the start of a line, a comment would open a block of HTML.
            is_comment = token.content.startswith("<!")
            yield from (
                [Code("break", token.content)] if is_comment else elements.codes(token.content)
            )
        else:
            yield self._code(token)

    def _code(self, token: Token) -> Code:
        meta = token.meta
        side: Kind = "open" if token.nesting > 0 else "close"
        if token.type == "extension":
            return Code(token.info, token.content)  # type: ignore[arg-type]
        if token.type == "hardbreak":
            return Code("wrap", "\\\n" if meta else "  \n")
        if token.type == "image":
            return Code("mark", f"![{self.translated(meta['label'])}{self._tail(token)}", "img")
        if token.tag in _EMPHASIS:
            return Code(side, token.markup, token.tag)
        if token.type == "code_inline":
            return Code("single", meta["raw"].replace("\n", " "))
        if token.markup == "autolink":
            return Code(side, ">" if meta else "<", "link")
        return Code(side, self._tail(token) if meta else "[", "link")

    def _tail(self, link: Token) -> str:
        """What follows the text of a link or picture, with its title translated."""
        tail: str = link.meta["tail"]
        if tail in ("]", "][]"):  # the text was also the name of the reference
            return f"][{link.meta['label']}]".replace("\n", " ")
        if title := _TITLE.search(tail):
            old = unescapeAll(title[0][1:-1])
            if (new := written(self._job.translated([old], flowing=True))) != old:
                quoted = re.sub(r'(["\\]|&(?=#?\w+;))', r"\\\1", new)
                return f'{tail[: title.start()]}"{quoted}"{tail[title.end() :]}'
        return tail


def _stretches(pieces: list[Piece]) -> list[list[Piece]]:
    """What stands between the line ends that cannot move."""
    found: list[list[Piece]] = [[]]
    for piece in pieces:
        found[-1].append(piece)
        if isinstance(piece, Code) and piece.kind in ("break", "wrap") and "\n" in piece.raw:
            found.append([])
    return found


def _rewrapped(old: list[Piece], new: list[Piece]) -> list[Piece]:
    """`new` on as many lines as `old`."""
    if new == old:
        return old
    unwrapped = [each.replace("\n", " ") if isinstance(each, str) else each for each in new]
    lines = cut(unwrapped, list(map(len, text_of(old).split("\n"))), unspaced=False)
    return [piece for line in lines for piece in ("\n", *line)][1:]


def _escaped(text: str) -> str:
    return _SIGN.sub(lambda found: f"\\{found[1]}" if found[1] else found[0], text)


def _as_prose(line: str) -> str:
    start = _STARTS_BLOCK.match(line)
    return f"{start[0]}\\{line[start.end() :]}" if start else line


def _with_stars(piece: Piece) -> Piece:
    """Underscores do not emphasise within a word."""
    if isinstance(piece, Code) and piece.raw in ("_", "__"):
        return piece._replace(raw="*" * len(piece.raw))
    return piece


def _with_html(piece: Piece) -> Piece:
    """Nor do stars, between a letter and a punctuation mark."""
    if isinstance(piece, str) or piece.name not in _EMPHASIS or piece.raw.startswith("<"):
        return piece
    return piece._replace(raw=f"<{'/' * (piece.kind == 'close')}{piece.name}>")


def _outline(pieces: list[Piece]) -> list[str]:
    """The words and the kinds of code, but not their names: ***these*** may nest either way."""
    return "".join(each if isinstance(each, str) else f"\0{each.kind}" for each in pieces).split()
