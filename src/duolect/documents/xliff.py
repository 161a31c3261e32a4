"""XLIFF 1.2, with the dialect of Trados, and XLIFF 2. Missing targets are added, for review."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from duolect.corpus.formats.markup import Element, is_line_break
from duolect.corpus.formats.xliff import NEEDS_REVIEW, UNFINISHED_STATES, inherited, languages_of
from duolect.documents.edits import Edit, edited
from duolect.documents.job import Job
from duolect.documents.pieces import Code, Kind, Piece, text_of
from duolect.documents.strings import translated_string
from duolect.documents.trees import Tree, escaped, name_of, qualified, with_attributes
from duolect.errors import InputError

_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_SENTENCES = ".//{*}mrk[@mtype='seg']"
_PAIRS = {"bx": "ex", "bpt": "ept", "sc": "ec", "sm": "em"}  # codes for the two ends of a span


def rewrite(text: str, job: Job) -> Iterator[Edit]:
    tree = Tree(text, job.name)
    if name_of(tree.root) != "xliff":
        raise InputError(
            f"{job.name}, line {tree.root.sourceline}: this starts with <{name_of(tree.root)}>, "
            "not with <xliff>. Export it as XLIFF."
        )
    unnamed: dict[Element, str] = {}  # the elements that are to name the target language
    for holder in tree.root.iter("{*}trans-unit", "{*}segment"):
        job.check_languages(*languages_of(holder))
        is_old = name_of(holder) == "trans-unit"
        if edits := list(_Holder(tree, holder, is_old, job).edits()):
            yield from edits
            named = next(holder.iterancestors("{*}file"), tree.root) if is_old else tree.root
            unnamed[named] = "target-language" if is_old else "trgLang"
    for element, attribute in unnamed.items():
        if job.direction and not element.get(attribute):
            yield tree.setting(element, {attribute: job.direction.target.replace("_", "-")})


@dataclass
class _Holder:
    """A <trans-unit> of XLIFF 1.2, or a <segment> of XLIFF 2."""

    tree: Tree
    element: Element
    is_old: bool
    job: Job

    def edits(self) -> Iterator[Edit]:
        holder, first = self.element, len(self.job.segments)
        source = next(holder.iterchildren("{*}seg-source"), holder.find("{*}source"))
        target = holder.find("{*}target")
        if source is None or not len(source) + len(source.text or ""):
            return
        if inherited(holder, "translate") == "no":
            return
        filled: dict[str, bool] = {}  # for each marked sentence, whether it is approved
        content: str | None
        if target is None or self._awaits(target, source):
            content = self._content(source, filled)
        else:
            content = self._completed(target, source, filled)
        if content is not None:
            yield from self._marked(source, target, content, self.job.is_approved(first))
            yield from self._trados_states(filled)

    def _awaits(self, target: Element, source: Element) -> bool:
        """Whether `target` is empty, or a copy of the source that says it is no translation."""
        old, new = (text_of(self._pieces(each)).split() for each in (source, target))
        if not new:
            return bool(old) or not (len(target) or target.text)
        if self.is_old:
            whole = self.element.find("{*}target")
            return old == new and whole.get("state") in UNFINISHED_STATES
        return (
            old == new
            and self.element.get("state") == "initial"
            and not self.element.get("subState")
        )

    def _content(self, source: Element, filled: dict[str, bool]) -> str:
        if not (sentences := source.findall(_SENTENCES)):
            return self._translated(source)
        return self._with_sentences(source, [(each, each) for each in sentences], filled)

    def _completed(self, target: Element, source: Element, filled: dict[str, bool]) -> str | None:
        """The content of a target in which only some of the marked sentences are translated."""
        originals = {each.get("mid"): each for each in source.findall(_SENTENCES)}
        pairs = [
            (each, original)
            for each in target.findall(_SENTENCES)
            if (original := originals.get(each.get("mid"))) is not None
            and self._awaits(each, original)
        ]
        content = self._with_sentences(target, pairs, filled)
        return content if filled else None

    def _with_sentences(
        self, around: Element, pairs: list[tuple[Element, Element]], filled: dict[str, bool]
    ) -> str:
        tree, edits = self.tree, []
        for mark, original in pairs:
            first, state = len(self.job.segments), self._trados_state(mark.get("mid", ""))
            is_nested = mark.getparent().get("mtype") == "seg"
            if not is_nested and (state is None or state.get("locked") != "true"):
                new = tree.start_tag(mark) + self._translated(original) + tree.end_tag(mark)
                edits.append(tree.replacing(mark, new))
                filled[mark.get("mid", "")] = self.job.is_approved(first)
        return edited(tree.text, edits, *tree.extents[around][1:3])

    def _translated(self, source: Element) -> str:
        self.job.place = f"line {source.sourceline}"
        pieces = list(self._pieces(source))
        if inherited(source, _XML_SPACE) != "preserve":  # then indented lines are only layout
            pieces = [re.sub(r"\n[ \t]+", " ", p) if isinstance(p, str) else p for p in pieces]
        return translated_string(pieces, self.job, escape=escaped)

    def _pieces(self, element: Element) -> Iterator[Piece]:
        tree = self.tree
        ends = {(name_of(each), _reference(each)) for each in element if name_of(each)}
        kept_until = None  # the end of a stretch that is marked as not to be translated
        yield element.text or ""
        for child in element:
            name = name_of(child)
            if name == "sm" and child.get("translate") == "no":
                kept_until = "em", _reference(child)
            elif name and (name, _reference(child)) == kept_until:
                kept_until = None
            if kept_until or not _holds_prose(child):
                kind, pair = _kind(child, ends)
                yield Code(kind, tree.raw(child), pair)
            else:
                is_fixed = child.get("canReorder") in ("no", "firstNo")
                yield Code("break" if is_fixed else "open", tree.start_tag(child), name)
                yield from self._pieces(child)
                yield Code("break" if is_fixed else "close", tree.end_tag(child), name)
            tail = child.tail or ""
            yield Code("single", escaped(tail)) if kept_until and tail else tail

    def _marked(
        self, source: Element, target: Element | None, content: str, is_approved: bool
    ) -> Iterator[Edit]:
        tree, name = self.tree, qualified(source, "target")
        if target is not None:
            start, end = tree.start_tag(target), tree.end_tag(target)
        else:
            start = with_attributes(f"<{name}>", {"xml:space": source.get(_XML_SPACE)})
            end = f"</{name}>"
        if self.is_old:
            state = "translated" if is_approved else "needs-review-translation"
            origin = "leveraged-tm" if is_approved else "mt-suggestion"
            start = with_attributes(start, {"state": state, "state-qualifier": origin})
            if self.element.get("approved") == "yes" and not is_approved:
                yield tree.setting(self.element, {"approved": "no"})
        else:
            state, detail = ("translated", None) if is_approved else ("initial", NEEDS_REVIEW)
            yield tree.setting(self.element, {"state": state, "subState": detail})
        if target is not None:
            yield tree.replacing(target, start + content + end)
        else:
            extent = tree.extents[source]
            before = tree.text[tree.text.rindex(">", 0, extent.start) + 1 : extent.start]
            indent = before if before.isspace() else ""
            yield Edit(extent.end, extent.end, indent + start + content + end)

    def _trados_state(self, sentence: str) -> Element | None:
        name = sentence.replace("_x0020_", " ")  # of a sentence that was split
        states = self.element.iterfind("{*}seg-defs/{*}seg")
        return next((state for state in states if state.get("id") == name), None)

    def _trados_states(self, filled: dict[str, bool]) -> Iterator[Edit]:
        for sentence, is_approved in filled.items():
            if (state := self._trados_state(sentence)) is not None:
                level, origin = ("Translated", "tm") if is_approved else ("Draft", "mt")
                yield self.tree.setting(state, {"conf": level, "origin": origin, "percent": None})


def _holds_prose(inline: Element) -> bool:
    if name_of(inline) not in ("g", "pc", "mrk") or not (len(inline) or inline.text):
        return False
    is_protected = inline.get("mtype") in ("protected", "x-sdl-deleted")
    return not is_protected and inline.get("translate") != "no"


def _reference(code: Element) -> str:
    return code.get("startRef") or code.get("rid") or code.get("id") or ""


def _kind(code: Element, present: set[tuple[str, str]]) -> tuple[Kind, str]:
    """The kind of a code, and the name that it shares with its other end if that is `present`."""
    if not (name := name_of(code)):
        return "single", ""
    if code.get("canReorder") in ("no", "firstNo"):
        return "break", ""
    reference = _reference(code)
    for start, end in _PAIRS.items():
        if name in (start, end):
            is_whole = {(start, reference), (end, reference)} <= present
            kind: Kind = "mark" if not is_whole else "open" if name == start else "close"
            return kind, f"{start} {reference}"
    if name in ("x", "ph") and is_line_break(code):
        return "wrap", ""
    return "mark" if name in ("it", "mrk") and not code.text else "single", ""
