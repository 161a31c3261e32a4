"""The only door from text to text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, overload

from duolect.corpus.spool import in_blocks
from duolect.errors import InputError
from duolect.models.direction import Direction
from duolect.settings import checked
from duolect.text.normalisation import is_text
from duolect.translation.analysis import Alignment, PairScore, align, score_pairs
from duolect.translation.bilingual import Bilingual, Table
from duolect.translation.faithful.familiarity import Familiarity
from duolect.translation.faithful.pipeline import FaithfulRoute
from duolect.translation.glossary import Glossary
from duolect.translation.markup import Marked, MarkedTranslation, Tag
from duolect.translation.memory import TranslationMemory
from duolect.translation.options import TranslationOptions
from duolect.translation.raw import translate_raw
from duolect.translation.results import Translation, Word
from duolect.translation.route import Route
from duolect.translation.routing import Routes, choose_route

__all__ = ["Translation", "Translator", "Word"]

_BLOCK_LINES = 5_000  # sorted by length and searched together


class Translator:
    """Methods take the fields of `TranslationOptions` as keywords."""

    def __init__(self, routes: Iterable[Route | Routes]) -> None:
        self._routes = list(map(Routes.of, routes))
        self._familiarities: dict[tuple[int, str], Familiarity] = {}
        self._files: dict[tuple[type, Direction], tuple[object, Bilingual[Any]]] = {}

    @property
    def directions(self) -> list[Direction]:
        return [way for group in self._routes for way in group.directions()]

    @overload
    def translate(self, text: str, **options: Any) -> str: ...
    @overload
    def translate(self, text: Iterable[str], **options: Any) -> list[str]: ...
    def translate(self, text: str | Iterable[str], **options: Any) -> str | list[str]:
        """A string gives a string, and a list gives a list."""
        if isinstance(text, str):
            return self.translate([text], **options)[0]
        return [translation.text for translation in self.translations(text, **options)]

    def translations(self, texts: Iterable[str], **options: Any) -> Iterator[Translation]:
        """Stream a translation, with its score and alternatives, for each text."""
        asked = checked(TranslationOptions, options)
        route = asked.applied_to(self.route(asked.target, asked.source))
        blocks = map(_valid, in_blocks([texts] if isinstance(texts, str) else texts, _BLOCK_LINES))
        if asked.raw:
            return (each for block in blocks for each in translate_raw(block, route, asked))
        faithful = self._faithful(route, asked, is_document=False)
        return (each for block in blocks for each in faithful.translations(block))

    def translate_marked(
        self, segments: Iterable[Marked], **options: Any
    ) -> Iterator[MarkedTranslation]:
        """Stream a translation of each segment of a document, with its tags."""
        asked = checked(TranslationOptions, options | {"nbest": 1})
        if asked.raw:
            raise InputError("--raw takes plain lines, not a document. Leave --raw out.")
        route = asked.applied_to(self.route(asked.target, asked.source))
        faithful = self._faithful(route, asked, is_document=True)

        def translated(block: list[Marked]) -> Iterator[MarkedTranslation]:
            _valid([part for segment in block for part in segment if not isinstance(part, Tag)])
            for best, *_ in faithful.outcomes(block):
                yield MarkedTranslation(best.parts(), best.confidence, best.is_approved)

        return (each for block in in_blocks(segments, _BLOCK_LINES) for each in translated(block))

    def _faithful(
        self, route: Route, asked: TranslationOptions, *, is_document: bool
    ) -> FaithfulRoute:
        vocabulary, direction = route.codec.source, route.direction
        if (key := (id(vocabulary), direction.source)) not in self._familiarities:
            self._familiarities[key] = Familiarity(vocabulary, direction.source)
        terms = self._table(Glossary, asked.glossary, direction)
        memory = self._table(TranslationMemory, asked.tm, direction)
        familiarity = self._familiarities[key]
        return FaithfulRoute(route, asked, familiarity, terms, memory, is_document=is_document)

    def _table(
        self,
        kind: type[Bilingual[Table]],
        given: Bilingual[Table] | Path | Mapping[str, str | None] | None,
        direction: Direction,
    ) -> Table | None:
        """A file is read once, and again when it has changed."""
        if not isinstance(given, Path):
            entries = kind(given) if isinstance(given, Mapping) else given
            return entries.table(direction) if entries else None
        status = given.stat() if given.is_file() else None
        version = status and (given.resolve(), status.st_mtime_ns, status.st_size)
        known = self._files.get((kind, direction))
        if not known or known[0] != version:
            known = self._files[kind, direction] = version, kind.read(given, [direction])
        return known[1].table(direction)

    def score_pairs(
        self,
        sources: Sequence[str],
        translations: Sequence[str],
        target: str | None = None,
        source: str | None = None,
    ) -> list[PairScore]:
        """How probable each given translation is, as a whole and token by token."""
        return score_pairs(self.route(target, source), sources, translations)

    def align(
        self,
        sources: Sequence[str],
        translations: Sequence[str],
        target: str | None = None,
        source: str | None = None,
    ) -> list[Alignment]:
        """Which source words the words of each given translation attend to."""
        return align(self.route(target, source), sources, translations)

    def route(self, target: str | None = None, source: str | None = None) -> Route:
        """The direction between two languages. Those that leave no choice may be left out."""
        return choose_route(self._routes, target, source)


def _valid(texts: list[str]) -> list[str]:
    for text in texts:
        if not is_text(text):
            raise InputError(f"Only valid text can be translated, not {text!r:.60}.")
    return texts
