"""Translation memories: TMX 1.1 to 1.4."""

from collections.abc import Iterator

from duolect.corpus.formats.markup import XML_LANG, Element, elements, plain_text
from duolect.corpus.formats.sides import Labelled
from duolect.corpus.formats.source import Reading, Row, Source, weight_in

WEIGHT = "x-duolect-weight"  # the type of a <prop>; other tools mean other things by a weight
_DATES = ("creationdate", "changedate")


def read(source: Source, reading: Reading) -> Iterator[Row]:
    return (row for row, _ in read_dated(source, reading))


def read_dated(source: Source, reading: Reading) -> Iterator[tuple[Row, str]]:
    """Each row with the time of its last change, as in 20240131T120000Z, or with ""."""
    labelled = Labelled(source, reading)
    for unit in elements(source, "tu"):
        variants = list(unit.iterchildren("{*}tuv"))
        languages = tuple([each.get(XML_LANG) or each.get("lang", "") for each in variants])
        if positions := labelled.positions(languages):
            first, second = (
                plain_text(next(variants[at].iterchildren("{*}seg"), None), source, reading)
                for at in positions
            )
            dated = (unit, *(variants[at] for at in positions))
            changed = max(each.get(name, "") for each in dated for name in _DATES)
            if weight := _weight(unit, source):
                yield (first, second, weight), changed
            else:
                reading.dropped["zero weight"] += 1
        else:
            reading.dropped["untranslated"] += 1
    labelled.finish()


def _weight(unit: Element, source: Source) -> float:
    for prop in unit.iterchildren("{*}prop"):
        if prop.get("type") == WEIGHT:
            return weight_in(prop.text or "", source, "line", prop.sourceline)
    return 1.0
