"""Term bases: TBX 2 and 3."""

import re
from collections.abc import Iterator

from duolect.corpus.formats.markup import XML_LANG, Element, elements, plain_text
from duolect.corpus.formats.sides import Labelled
from duolect.corpus.formats.source import Reading, Row, Source

_STATUS = frozenset({"administrativestatus", "normativeauthorization", "usagestatus", "status"})
_PREFERRED = re.compile("preferred|standardi[sz]ed|approved")
_BARRED = re.compile("deprecated|superseded|forbidden|obsolete|rejected|not ?recommended")


def read(source: Source, reading: Reading) -> Iterator[Row]:
    """Each synonym in the source language, with the target language's best term."""
    labelled = Labelled(source, reading)
    for entry in elements(source, "termEntry", "conceptEntry"):
        terms: dict[str, list[Element]] = {}
        for section in entry.iterchildren("{*}langSet", "{*}langSec"):
            language = section.get(XML_LANG) or section.get("lang", "")
            terms.setdefault(language, []).extend(section.iter("{*}term"))
        positions = labelled.positions(tuple(terms))
        synonyms, rivals = ([*terms.values()][at] for at in positions) if positions else ([], [])
        allowed = [term for term in rivals if not _BARRED.search(_status(term))]
        if not (synonyms and allowed):
            reading.dropped["untranslated"] += 1
            continue
        best = max(allowed, key=lambda term: bool(_PREFERRED.search(_status(term))))
        for term in synonyms:
            yield plain_text(term, source, reading), plain_text(best, source, reading), 1.0
    labelled.finish()


def _status(term: Element) -> str:
    notes = term.getparent().iter("{*}termNote", "{*}admin", "{*}administrativeStatus")
    return " ".join(
        (note.text or "").lower() for note in notes if note.get("type", "status").lower() in _STATUS
    )
