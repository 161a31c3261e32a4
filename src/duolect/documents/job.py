"""What every format is given: a way to translate its prose, and the record of one pass."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from duolect.corpus.formats.cues import joined
from duolect.documents.lines import cut, sentences
from duolect.documents.pieces import (
    CONTROLS,
    Code,
    Piece,
    as_marked,
    merged,
    parted,
    text_of,
    tidied,
)
from duolect.documents.segment import Segment
from duolect.errors import InputError
from duolect.models.direction import Direction
from duolect.text.languages import same_language
from duolect.text.splitting import has_letters
from duolect.translation.markup import Marked, MarkedTranslation, Tag

_CONTROLS = re.compile(f"[{CONTROLS}]+")


@dataclass
class Job:
    """One pass over a document. The first gathers its segments, and the second has translations.

    So a format is one function that rewrites a document, and all its text is searched together.
    """

    name: str
    direction: Direction | None  # None where no language is to be checked or written
    max_bytes: int
    found: Mapping[Marked, MarkedTranslation] = field(default_factory=dict)
    asked: dict[Marked, None] = field(default_factory=dict)
    segments: list[Segment] = field(default_factory=list)
    place: str = ""  # of the text in hand

    def translated(self, pieces: Iterable[Piece], *, flowing: bool = False) -> list[Piece]:
        """`pieces` with their prose translated. In `flowing` text, a line end is just a space."""
        if not has_letters(text_of(pieces := merged(pieces))):
            return pieces
        parts = parted(pieces, flowing)
        for run in sentences(parts):
            places = [gap.place for gap in parts[run[0] - 1] if isinstance(gap, Code) and gap.place]
            self.place = places[-1] if places else self.place
            lines = [tidied(parts[at], flowing) for at in run]
            segment: list[Piece] = [joined(map(text_of, lines))] if run[1:] else lines[0]
            if (translation := self._segment(segment)) != segment:
                lines = cut(translation, [len(text_of(line)) for line in lines])
                for number, at in enumerate(run):
                    parts[at] = lines[number] if number < len(lines) else []
        return merged(piece for part in parts for piece in part)

    def _segment(self, segment: list[Piece]) -> list[Piece]:
        marked, codes = as_marked(segment)
        self.asked[marked] = None
        if not self.found:
            return segment
        parts, confidence, is_approved = self.found[marked]
        tags = Counter(part for part in parts if isinstance(part, Tag))
        if tags != Counter(list(codes)) or not _CONTROLS.sub("", text_of(parts)).strip():
            parts, confidence, is_approved = marked, 0.0, False
        shown = _shown(marked), _shown(parts)
        self.segments.append(Segment(self.place, *shown, confidence, is_approved))
        groups = ([_CONTROLS.sub(" ", p)] if isinstance(p, str) else codes[p] for p in parts)
        return tidied(piece for group in groups for piece in group)

    def withdraw(self, first: int) -> None:
        """Record that the segments from `first` on were left as they are, and need a person."""
        self.segments[first:] = [
            Segment(each.place, each.source, each.source, 0.0) for each in self.segments[first:]
        ]

    def is_approved(self, first: int) -> bool:
        """Whether the segments from `first` on all come from a translation memory."""
        return {each.is_approved for each in self.segments[first:]} == {True}

    def has_changed(self, first: int = 0) -> bool:
        return any(each.source != each.text for each in self.segments[first:])

    @property
    def new_language(self) -> str | None:
        """The tag that the document should now give as its language, if any prose has changed."""
        if self.direction and self.has_changed():
            return self.direction.target.replace("_", "-")
        return None

    def is_source_language(self, name: str) -> bool:
        return self.direction is not None and same_language(name, self.direction.source)

    def check_languages(self, source: str, target: str) -> None:
        """Refuse a file that declares other languages. One that it does not declare is `""`."""
        if self.direction is None:
            return
        pairs = zip((source, target), self.direction, strict=True)
        if any(declared and not same_language(declared, known) for declared, known in pairs):
            declared = f"from {source} " * bool(source) + f"into {target} " * bool(target)
            raise InputError(
                f"{self.name} is to be translated {declared.strip()}, but the model translates "
                f"from {self.direction.source} into {self.direction.target}. Use another model, "
                "or mend the languages that the file declares."
            )


def _shown(parts: Marked) -> str:
    return "".join(
        part if isinstance(part, str) else f"{{{part.number}}}" * (part.kind == "single")
        for part in parts
    )
