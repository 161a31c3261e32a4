"""Models in a row, each reading what the one before it wrote. Mostly there is only one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from duolect.documents.pieces import text_of
from duolect.models.direction import Direction
from duolect.text.syntax import find_syntax
from duolect.translation.glossary import Glossary, Terms
from duolect.translation.markup import Marked, MarkedTranslation
from duolect.translation.memory import Approved, TranslationMemory
from duolect.translation.results import Translation
from duolect.translation.translator import Translator

_PLACEHOLDER = re.compile(r"\{pinned_\d+\}")


class Hop(NamedTuple):
    translator: Translator
    direction: Direction  # in the model's own names for the languages


@dataclass(frozen=True)
class Chain:
    hops: tuple[Hop, ...]  # none leads from a language to itself
    glossary: Glossary | None = None
    tm: TranslationMemory | None = None

    def translations(self, texts: Sequence[str], **options: Any) -> list[Translation]:
        """`options` go to the last model, so alternatives and doubts are that one's."""
        pins = self._pins(len(texts))
        found = [Translation(own.hide(text), 0.0) for own, text in zip(pins, texts, strict=True)]
        for hop in self.hops:
            given = self._options(hop) | (options if hop is self.hops[-1] else {})
            found = list(hop.translator.translations([each.text for each in found], **given))
        return [own.revealed(each) for own, each in zip(pins, found, strict=True)]

    def translate_marked(self, segments: Sequence[Marked]) -> list[MarkedTranslation]:
        pins = self._pins(len(segments))
        found = [
            MarkedTranslation(own.hide_in(segment), 1.0, is_approved=bool(self.hops))
            for own, segment in zip(pins, segments, strict=True)
        ]
        for hop in self.hops:
            results = hop.translator.translate_marked(
                [f.parts for f in found], **self._options(hop)
            )
            found = [
                MarkedTranslation(
                    after.parts,
                    min(before.confidence, after.confidence),
                    before.is_approved and after.is_approved,
                )
                for before, after in zip(found, results, strict=True)
            ]
        return [
            MarkedTranslation(own.reveal_in(parts), confidence, is_approved or own.is_approved)
            for own, (parts, confidence, is_approved) in zip(pins, found, strict=True)
        ]

    def _options(self, hop: Hop) -> dict[str, Any]:
        return {**hop.direction._asdict(), "glossary": self.glossary, "tm": self.tm}

    def _pins(self, count: int) -> list["_Pins"]:
        if len(self.hops) < 2:
            return [_Pins()] * count
        ends = end_to_end(self.hops)
        terms = self.glossary.table(ends) if self.glossary else None
        approved = self.tm.table(ends) if self.tm else None
        return [_Pins(terms, approved, ends.source) for _ in range(count)]


def end_to_end(hops: Sequence[Hop]) -> Direction:
    return Direction(hops[0].direction.source, hops[-1].direction.target)


class _Pins:
    """Terms and approved lines for the two ends of a pivot, which neither model would apply.

    They cross it as placeholders, and every model keeps those.
    """

    def __init__(
        self, terms: Terms | None = None, approved: Approved | None = None, language: str = ""
    ) -> None:
        self._terms, self._approved, self._language = terms, approved, language
        self._pinned: dict[str, str] = {}
        self.is_approved = False  # whether the memory has the segment as a whole

    def hide(self, text: str) -> str:
        if not (self._terms or self._approved):
            return text
        if self._approved and (found := self._approved.find(text)):
            return text.replace(text.strip(), self._pin(found[0]), 1)
        if "\n" in text:
            return "\n".join(map(self.hide, text.split("\n")))
        return "".join(self._without_terms(text))

    def hide_in(self, segment: Marked) -> Marked:
        if len(segment) > 1:  # a part of a segment is no exact match
            self._approved = None
        self.is_approved = bool(self._approved and self._approved.find(text_of(segment)))
        return tuple(self.hide(part) if isinstance(part, str) else part for part in segment)

    def _without_terms(self, text: str) -> Iterator[str]:
        matches = list(self._terms.find(text, self._language)) if self._terms else []
        kept, done = list(find_syntax(text)) if matches else [], 0
        for start, end, translation in matches:
            if not any(each.start < end and start < each.end for each in kept):  # as in a link
                yield text[done:start] + self._pin(translation)
                done = end
        yield text[done:]

    def _pin(self, translation: str) -> str:
        placeholder = f"{{pinned_{len(self._pinned)}}}"
        self._pinned[placeholder] = translation
        return placeholder

    def reveal(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._pinned.get(found[0], found[0]), text)

    def reveal_in(self, segment: Marked) -> Marked:
        return tuple(self.reveal(part) if isinstance(part, str) else part for part in segment)

    def revealed(self, translation: Translation) -> Translation:
        if not self._pinned:
            return translation
        text = translation.text

        def moved(place: int) -> int:
            return len(self.reveal(text[:place]))

        others = (each._replace(text=self.reveal(each.text)) for each in translation.alternatives)
        words = (w._replace(start=moved(w.start), end=moved(w.end)) for w in translation.words)
        return replace(
            translation, text=self.reveal(text), alternatives=tuple(others), words=tuple(words)
        )
