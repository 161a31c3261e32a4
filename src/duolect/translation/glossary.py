"""A glossary: terms that must be translated as given, or not at all."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from duolect.text.languages import is_language, language_code
from duolect.text.units import folded, folded_units, unit_places
from duolect.translation.bilingual import Bilingual, Entries

if TYPE_CHECKING:
    from duolect.corpus.formats.source import Reading, Source

log = logging.getLogger(__name__)

_CAPITAL_NOUNS = ("de", "lb")  # languages in which "Essen" and "essen" are two words
_CONFLICTS_SHOWN = 10
_HEADER = re.compile(r"(?:terms?|begriff) (?:translations?|target|übersetzung)", re.IGNORECASE)
_ALTERNATIVES = re.compile(r" : |\s*[|;；]\s+|\|| \[[^\]]*\]")  # and a note after the term


class Match(NamedTuple):
    start: int
    end: int
    translation: str


class Terms:
    """The terms of one direction."""

    def __init__(self, entries: Entries, place: str) -> None:
        self._by_units: dict[tuple[str, ...], dict[str, str]] = {}
        self._lengths: dict[str, set[int]] = {}  # in units, of the terms that start with each unit
        conflicts: dict[str, str] = {}
        for both in entries:
            term, translation = (unicodedata.normalize("NFC", " ".join(t.split())) for t in both)
            if not (units := folded_units(term)):
                continue
            self._lengths.setdefault(units[0], set()).add(len(units))
            translation = translation or term
            first = self._by_units.setdefault(units, {}).setdefault(term, translation)
            if first != translation:
                conflicts.setdefault(term, f'"{term}" is "{first}" and also "{translation}"')
        if conflicts:
            shown = "; ".join(list(conflicts.values())[:_CONFLICTS_SHOWN])
            log.warning(
                f"{place}: entries conflict (terms: {len(conflicts):,}): {shown}. "
                "The first of each is used. Remove the ones that you do not want."
            )

    def find(self, text: str, language: str) -> Iterator[Match]:
        """Whole words from the left, and the longest term first."""
        places = unit_places(text)
        units, free = [folded(text[start:end]) for start, end in places], 0
        for first, unit in enumerate(units):
            for count in sorted(self._lengths.get(unit, ()) if first >= free else (), reverse=True):
                forms = self._by_units.get(tuple(units[first : first + count]))
                if not forms or first + count > len(units):
                    continue
                start, end = places[first][0], places[first + count - 1][1]
                if translation := _translation(text[start:end], forms, language, text.islower()):
                    yield Match(start, end, translation)
                    free = first + count
                    break


def _translation(found: str, forms: dict[str, str], language: str, is_uncased: bool) -> str | None:
    """A capital in a term counts if it tells a name, an acronym or a noun from another word."""
    if found in forms:
        return forms[found]
    for term, translation in forms.items():
        has_same_capitals = all(
            b.isupper() for a, b in zip(term, found, strict=False) if a.isupper()
        )
        is_name = term == translation or not all(w[1:] == w[1:].lower() for w in term.split())
        may_be_lower = is_uncased or language_code(language) not in _CAPITAL_NOUNS
        if has_same_capitals or (may_be_lower and not is_name):
            return found if term == translation else translation
    return None


class Glossary(Bilingual[Terms]):
    """From CSV, TSV or TBX. A term without a translation is kept as it is."""

    def _entries(self, source: "Source", reading: "Reading") -> Iterable[tuple[str, str]]:
        from duolect.corpus.formats import recognition

        rows = [(row[0].strip(), row[1].strip()) for row in recognition.read([source], reading)]
        # Among several languages, an empty cell is a translation that is still to come.
        names = (
            name.strip() for name in reading.header if name.strip().lower() not in ("id", "no")
        )
        has_gaps = sum(is_language(name) and len(language_code(name)) == 2 for name in names) > 2
        for number, (term, translation) in enumerate(rows):
            if (number or not _HEADER.fullmatch(f"{term} {translation}")) and (
                translation or not has_gaps
            ):
                has_choice = not _ALTERNATIVES.search(term)
                yield term, _ALTERNATIVES.split(translation)[0] if has_choice else translation

    def _table(self, entries: Entries, place: str) -> Terms:
        return Terms(entries, place)
