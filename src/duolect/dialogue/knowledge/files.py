"""Facts from files: triples, tables and plain text, each known by its content."""

import itertools
import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from duolect.corpus.formats.records import is_json, json_values
from duolect.corpus.formats.source import Source
from duolect.dialogue.formats.tables import Rows, is_workbook, tables_in
from duolect.dialogue.knowledge import ntriples
from duolect.dialogue.script import Fact
from duolect.dialogue.wording import key_of
from duolect.errors import InputError
from duolect.text.normalisation import without_halves

log = logging.getLogger(__name__)

Triples = Iterator[Sequence[str]]

_SAMPLE_ROWS = 5_000
_RELATION_NAMES = ("relation", "predicate", "property", "attribute", "relationship", "rel")
_ROLE_NAMES = ("subject", "head", "source"), _RELATION_NAMES, ("object", "tail", "target", "value")
_SUBJECT_NAMES = ("name", "title", "entity", "subject")
_ROW_NUMBERS = ("id", "no", "index", "")
_BLANKS = frozenset({"", "-", "N/A", "n/a", "#N/A", "NULL", "null"})


def read_facts(path: Path, encoding: str | None, paragraphs: list[Fact]) -> Triples:
    """Yields triples. Plain text goes into `paragraphs`."""
    source, faults = Source(path, encoding), Counter[str]()
    if is_workbook(source):
        triples = _from_tables(tables_in(source), source, faults)
    elif is_json(source):
        triples = _from_json_file(source, faults)
    elif ntriples.is_ntriples(source):
        triples = ntriples.read(source, faults)
    elif _has_bare_bars(source):
        rows = (line.split("|") for line in source.lines() if line.strip("| "))
        triples = _from_tables([rows], source, faults)
    elif _is_delimited(source):
        triples = _from_tables(tables_in(source), source, faults)
    elif _has_three_words(source):
        triples = _from_tables([filter(None, map(str.split, source.lines()))], source, faults)
    else:
        paragraphs += (Fact(path.name, "", text) for text in _paragraphs(source))
        return
    if (first := next(triples, None)) is None and (is_workbook(source) or source.start.strip()):
        raise InputError(
            f"{path} holds no facts. Write subject, relation and value on each line with tabs "
            "between them, or a table with a header."
        )
    yield from itertools.chain([first] if first else [], triples)
    if faults:
        log.warning(f"{path}: left out {faults.total():,} malformed rows.")


def _has_bare_bars(source: Source) -> bool:
    """As in `a|r|b` and `a | r | b`. No spreadsheet wrote it, so a quote is part of a name."""
    lines = source.first_lines
    rows = [line for line in lines if re.fullmatch(r"[^|\t]+(?:\|[^|\t]+){2}", line)]
    return 2 * len(rows) > len(lines) and source.suffix != ".csv" and '"|"' not in source.start


def _has_three_words(source: Source) -> bool:
    """As in `Lima capital_of Peru`. A sentence of three words ends with a stop."""
    lines = source.first_lines
    rows = [line for line in lines if re.fullmatch(r"\s*\w\S* +\S+ +\S*[^\s.!?。！？]\s*", line)]
    return len(rows) > 0.8 * len(lines)


def _is_delimited(source: Source) -> bool:
    lines = source.first_lines
    if source.suffix in (".csv", ".tsv"):
        return bool(lines)
    for separator in ("\t", "|", ";", ","):
        rows = [line for line in lines if re.search(rf"\S *[{separator}](?:\S|\t)", line)]
        widths = Counter(line.count(separator) for line in rows)
        is_prose = separator in ";," and any(line.rstrip()[-1] in ".!?。！？" for line in rows)
        if not is_prose and 2 * max(widths.values(), default=0) > len(lines):
            return True
    return False


def _paragraphs(source: Source) -> Iterator[str]:
    """A line that does not end a sentence goes on in the next, unless it is a heading."""
    paragraph = ""
    for line in map(str.strip, itertools.chain(source.lines(), [""])):
        goes_on = line[:1].islower() or (
            line[:1].isalnum() and len(paragraph) > 60 and paragraph[-1] not in ".!?。！？"
        )
        if paragraph and not goes_on:
            yield paragraph
            paragraph = ""
        if not line.startswith("#"):
            paragraph = f"{paragraph} {line.removeprefix('- ').removeprefix('* ')}".strip()


def _from_tables(tables: Iterable[Rows], source: Source, faults: Counter[str]) -> Triples:
    for rows in tables:
        head = list(itertools.islice(rows, _SAMPLE_ROWS))
        if not head:
            continue
        widths = Counter(len(_filled(cells)) for cells in head)
        width = max(widths, key=lambda each: (widths[each], each))
        # A title may stand above the header.
        head = head[next((n for n, cells in enumerate(head) if _filled(cells)[1:]), 0) :]
        if columns := _columns_of_roles(head[0]):
            filled = ([*cells, *[""] * len(head[0])] for cells in itertools.chain(head[1:], rows))
            yield from _triples(([cells[at] for at in columns] for cells in filled), faults)
        elif _are_triples(head, width, source):
            has_header = key_of(head[0][1]) in _RELATION_NAMES
            body = itertools.chain(head[has_header:], rows)
            yield from _triples((cells[:3] for cells in body) if width > 3 else body, faults)
        else:
            log.info("Reading %s as a table, whose first row names the relations.", source)
            yield from _cells(head[0], itertools.chain(head[1:], rows), faults)


def _filled(cells: Sequence[str]) -> list[str]:
    """Without the empty cells at its end."""
    return list(itertools.dropwhile(lambda cell: not cell.strip(), cells[::-1]))[::-1]


def _columns_of_roles(header: Sequence[str]) -> list[int]:
    """Of subject, relation and value, if the header names all three."""
    names = list(map(key_of, header))
    found = [[names.index(name) for name in role if name in names] for role in _ROLE_NAMES]
    return [own[0] for own in found] if all(found) else []


def _are_triples(head: list[Sequence[str]], width: int, source: Source) -> bool:
    """A header's middle cell never comes again below it. A relation does, if the file is long."""
    if width < 3:
        return False
    (subject, relation, *_), body = head[0], [cells for cells in head[1:] if len(cells) > 2]
    body = [cells for cells in body if cells != head[0]]  # a header may stand on every page
    has_relations = key_of(relation) in _RELATION_NAMES or any(c[1] == relation for c in body)
    repeats_subjects = len({subject, *(cells[0] for cells in body)}) <= len(body)
    if max(width, len(_filled(head[0]))) > 3:  # perhaps with a source or a weight after each
        return has_relations and repeats_subjects
    if has_relations:
        return True
    if key_of(subject) in (*_SUBJECT_NAMES, *_ROW_NUMBERS):
        return False
    if not body or repeats_subjects:
        return True
    # With each subject once, the clue is that relations are seldom numbers or names.
    is_tabular = source.suffix in (".csv", ".xlsx") or len(body) > 20
    if is_tabular or all(cells[1][:1].isdigit() or cells[1].istitle() for cells in body):
        return False
    log.info("Reading %s as triples. If it is a table, call its first column name.", source)
    return True


def _triples(rows: Iterable[Sequence[str]], faults: Counter[str]) -> Triples:
    for cells in rows:
        if len(cells) == 3 or len(cells := _filled(cells)) == 3:
            triple = cells[0].strip(), cells[1].strip(), cells[2].strip()
            if all(triple):
                yield triple
                continue
        faults["malformed row"] += not cells[0].startswith("#")


def _cells(header: Sequence[str], rows: Iterable[Sequence[str]], faults: Counter[str]) -> Triples:
    names = list(map(key_of, header))
    named = (names.index(name) for name in _SUBJECT_NAMES if name in names)
    key = next(named, int(names[0] in _ROW_NUMBERS and len(names) > 2))
    for cells in rows:
        if len(_filled(cells)) > len(header) or len(cells) <= key or not cells[key].strip():
            faults["malformed row"] += 1
        elif cells != header:
            for column, (name, cell) in enumerate(zip(header, cells, strict=False)):
                if column != key and name.strip() and cell.strip() not in _BLANKS:
                    yield cells[key].strip(), name.strip(), cell.strip()


def _from_json_file(source: Source, faults: Counter[str]) -> Triples:
    try:
        for _, value in json_values(source):
            yield from (tuple(map(without_halves, each)) for each in _from_json(value, faults))
    except RecursionError:
        raise InputError(f"{source}: records are nested too deep. Flatten them.") from None


def _from_json(value: Any, faults: Counter[str], subject: str = "") -> Triples:
    """Lists of three, as in KdConv; records; or the records under their names."""
    if isinstance(value, list) and value and all(isinstance(each, str) for each in value):
        yield from _triples([value], faults)
    elif isinstance(value, list):
        for each in value:
            yield from _from_json(each, faults, subject)
    elif not isinstance(value, dict):
        faults["malformed row"] += 1
    elif _is_record(value, subject):
        yield from _from_record({"name": subject, **value} if subject else value, faults)
    else:
        for name, each in value.items():
            yield from _from_json(each, faults, name if isinstance(each, dict) else "")


def _is_record(value: dict[str, Any], subject: str) -> bool:
    """As against records or triples under their names, perhaps beside a title or a version."""
    lists = (each for each in value.values() if isinstance(each, list))
    holds_rows = any(isinstance(item, list | dict) for each in lists for item in each)
    is_named = not {*map(key_of, value)}.isdisjoint(("name", "entity", "subject"))
    has_text = any(isinstance(each, str) for each in value.values())
    has_values = not all(isinstance(each, dict) for each in value.values())
    return (is_named and has_text) or (not holds_rows and (has_values if subject else has_text))


def _from_record(record: dict[str, Any], faults: Counter[str]) -> Triples:
    cells = [cell for name, value in record.items() for cell in _flattened(name, value)]
    names, texts = [name for name, _ in cells], [text for _, text in cells]
    if len(cells) == 3 and key_of(names[1]) in _RELATION_NAMES:
        yield from _triples([texts], faults)
    elif cells:
        yield from _cells(names, [texts], faults)


def _flattened(name: str, value: Any) -> Iterator[tuple[str, str]]:
    """A list gives several values of one relation. An inner field is named as in "home town"."""
    if isinstance(value, dict):
        for inner, each in value.items():
            yield from _flattened(f"{name} {inner}", each)
    elif isinstance(value, list):
        for each in value:
            yield from _flattened(name, each)
    else:  # numbers are text already
        yield name, value if isinstance(value, str) else "" if value is None else json.dumps(value)
