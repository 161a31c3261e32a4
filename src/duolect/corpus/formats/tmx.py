"""Translation memories: TMX 1.1 to 1.4."""

from collections.abc import Iterator

from duolect.corpus.formats.markup import XML_LANG, Element, elements, plain_text
from duolect.corpus.formats.sides import Labelled
from duolect.corpus.formats.source import Reading, Row, Source, weight_in

WEIGHT = "x-duolect-weight"  # the type of a <prop>; other tools mean other things by a weight


def read(source: Source, reading: Reading) -> Iterator[Row]:
    labelled = Labelled(source, reading)
    for unit in elements(source, "tu"):
        variants = list(unit.iterchildren("{*}tuv"))
        languages = tuple([each.get(XML_LANG) or each.get("lang", "") for each in variants])
        if positions := labelled.positions(languages):
            first, second = (
                plain_text(next(variants[at].iterchildren("{*}seg"), None), source, reading)
                for at in positions
            )
            if weight := _weight(unit, source):
                yield first, second, weight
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
