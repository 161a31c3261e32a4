"""Catalogues of gettext."""

import gettext
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

import polib

from duolect.corpus.formats.declared import as_declared
from duolect.corpus.formats.source import Reading, Row, Source, line_at
from duolect.errors import InputError

# polib would end a line at each of these, and would take the last letter of a cut line for a quote.
_NO_LINE_END = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")
_UNCLOSED = re.compile(r'^[ \t]*(?:msg\S+[ \t]+)?"(?:[^"\\\r\n]|\\.)*+\\?\r?$', re.MULTILINE)


def read(source: Source, reading: Reading) -> Iterator[Row]:
    catalogue = parse(source.whole_text(), source)
    return as_declared(_rows(catalogue, reading), languages_of(catalogue), source, reading)


def parse(text: str, source: object) -> polib.POFile:
    text = _NO_LINE_END.sub(" ", text)
    if unclosed := _UNCLOSED.search(text):
        line = str(line_at(text, unclosed.start()))
    else:
        try:
            return polib.pofile(text + "\n", encoding="utf-8")
        except OSError as error:
            line = "".join(re.findall(r"\(line (\d+)\)", str(error))[:1])
    raise InputError(f"{source}, line {line}: this is not valid PO. Check its quotes and keywords.")


def languages_of(catalogue: polib.POFile) -> tuple[str, str]:
    header = catalogue.metadata
    return header.get("X-Source-Language", "").strip(), header.get("Language", "").strip()


def _rows(catalogue: polib.POFile, reading: Reading) -> Iterator[Row]:
    singular = _singular_form(catalogue)
    for entry in catalogue:
        translation = entry.msgstr_plural.get(singular, "") if entry.msgid_plural else entry.msgstr
        if entry.obsolete:
            reading.handled["obsolete entries passed over"] += 1
        elif not translation.strip():
            reading.dropped["untranslated"] += 1
        elif entry.fuzzy:
            reading.dropped["fuzzy"] += 1
        else:
            reading.handled["plural entries read in the singular"] += bool(entry.msgid_plural)
            yield entry.msgid, translation, 1.0


def _singular_form(catalogue: polib.POFile) -> int:
    """The form that goes with the number one. In Arabic, for one, it is not the first."""
    forms = plural_forms(catalogue.metadata.get("Plural-Forms", ""), [1])
    return forms[0] if forms else 0


def plural_forms(header: str, numbers: Iterable[int]) -> list[int] | None:
    """The form of each number, if the header holds a sound rule."""
    if rule := re.search(r"\bplural\s*=([^;]+)", header):
        with suppress(ValueError, ArithmeticError):
            return list(map(gettext.c2py(rule[1]), numbers))
    return None
