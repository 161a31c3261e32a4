"""Localisation files: XLIFF 1.2, with the dialects of Trados and memoQ, and XLIFF 2."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from duolect.corpus.formats.declared import as_declared
from duolect.corpus.formats.markup import XML_LANG, Element, elements, local_name, plain_text
from duolect.corpus.formats.sides import Labelled
from duolect.corpus.formats.source import Reading, Row, Source

UNFINISHED_STATES = ("new", "needs-translation")
_CONFIRMED_STATES = ("translated", "signed-off", "final")
NEEDS_REVIEW = "duolect:needs-review"  # XLIFF 2 leaves it to each tool to say this
_GUESSES = ("fuzzy-match", "mt-suggestion", "tm-suggestion", "leveraged-mt", NEEDS_REVIEW)


class Segment(NamedTuple):
    """Its elements last only until the next unit is read."""

    source: Element
    target: Element | None
    languages: tuple[str, str]  # "" where the file names none
    translatable: bool
    fuzzy: bool


def read(source: Source, reading: Reading) -> Iterator[Row]:
    entries = _entries(source, reading)
    if (first := next(entries, None)) is None:
        return iter(())
    entries = itertools.chain([first], entries)
    if all(first[0]):  # each <file> of XLIFF 1.2 has languages of its own
        return Labelled(source, reading).rows(entries)
    return as_declared((row for _, row in entries), first[0], source, reading)


def _entries(source: Source, reading: Reading) -> Iterator[tuple[tuple[str, str], Row]]:
    for segment in segments(source):
        original, translation = (plain_text(side, source, reading) for side in segment[:2])
        if not segment.translatable:
            reading.dropped["not to be translated"] += 1
        elif original.strip() and not translation.strip():
            reading.dropped["untranslated"] += 1
        elif segment.fuzzy:
            reading.dropped["untranslated" if original == translation else "fuzzy"] += 1
        elif segment.target is None:
            reading.dropped["empty"] += 1
        else:
            yield segment.languages, (original, translation, 1.0)


def segments(source: Source) -> Iterator[Segment]:
    for unit in elements(source, "trans-unit", "unit"):
        translatable = inherited(unit, "translate") != "no"
        is_old = local_name(unit) == "trans-unit"
        for holder in [unit] if is_old else unit.iterchildren("{*}segment"):
            original, translation = holder.find("{*}source"), holder.find("{*}target")
            languages = languages_of(holder)
            for sides in _sentences(holder, translation) or [(original, translation)]:
                yield Segment(*sides, languages, translatable, _is_fuzzy(translation))


def languages_of(holder: Element) -> tuple[str, str]:
    """Of a <trans-unit> or a <segment>."""
    is_old = local_name(holder) == "trans-unit"
    names = ("source-language", "target-language") if is_old else ("srcLang", "trgLang")
    return (
        inherited(holder, names[0]) or _lang(holder.find("{*}source")),
        inherited(holder, names[1]) or _lang(holder.find("{*}target")),
    )


def _sentences(unit: Element, translation: Element | None) -> list[tuple[Element, Element | None]]:
    """The sentences that a tool marked in a paragraph, if it marked the translation too."""
    marks = ".//{*}mrk[@mtype='seg']"
    found = [] if translation is None else translation.findall(marks)
    if not (by_id := {mark.get("mid"): mark for mark in found}):
        return []
    return [(mark, by_id.get(mark.get("mid"))) for mark in unit.findall("{*}seg-source/" + marks)]


def _is_fuzzy(translation: Element | None) -> bool:
    if translation is None or translation.get("state") in _CONFIRMED_STATES:
        return False
    state = translation.get("state")
    origin = translation.get("state-qualifier") or _new_origin(translation.getparent())
    return state in UNFINISHED_STATES or origin in _GUESSES


def _new_origin(segment: Element) -> str | None:
    return segment.get("subState") if segment.get("state", "initial") == "initial" else None


def inherited(element: Element, attribute: str) -> str:
    values = (each.get(attribute) for each in (element, *element.iterancestors()))
    return next(filter(None, values), "")


def _lang(element: Element | None) -> str:
    return "" if element is None else element.get(XML_LANG, "")
