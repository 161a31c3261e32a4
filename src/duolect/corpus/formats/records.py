"""JSON, JSON lines and Parquet: records whose keys are the header of a table."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from duolect.corpus.formats.source import Reading, Row, Source, line_at
from duolect.corpus.formats.table import Table
from duolect.errors import InputError
from duolect.files import open_bytes
from duolect.text.languages import is_language
from duolect.text.normalisation import without_halves

MAX_DEPTH = 100
_SAMPLE_RECORDS = 1_000
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)

_Records = Iterable[tuple[int, Any]]


def is_json(source: Source) -> bool:
    return source.suffix in (".json", ".jsonl", ".ndjson") or bool(
        re.match(r'\s*(?:\[\s*)?(?:\{\s*"[^"\n]*"\s*:|\[\s*\[\s*")', source.start)
    )


def read_json(source: Source, reading: Reading) -> Iterator[Row]:
    if _has_a_value_on_each_line(source):
        return _rows(json_values(source), source, reading, "line")
    values = [value for _, value in json_values(source)]
    found = _records_in(values[0], source) if len(values) == 1 else values
    return _rows(enumerate(found, 1), source, reading, "record")


def json_values(source: Source) -> Iterator[tuple[int, Any]]:
    """The outermost values, each with its line if it has one to itself. Numbers stay text."""
    texts = source.lines() if _has_a_value_on_each_line(source) else [source.whole_text()]
    return ((n, value) for n, text in enumerate(texts, 1) for value in _values(text, source, n))


def _has_a_value_on_each_line(source: Source) -> bool:
    lines = source.first_lines
    return len(lines) > 1 and bool(re.fullmatch(r"\s*(\{.*\}|\[.*\])\s*", lines[0]))


def read_parquet(source: Source, reading: Reading) -> Iterator[Row]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise InputError(
            f'{source} is a Parquet file. To read it, run: pip install "duolect[parquet]"'
        ) from None
    with open_bytes(source.path) as stream:
        try:
            batches = parquet.ParquetFile(stream).iter_batches(batch_size=4096)
            records = (record for batch in batches for record in batch.to_pylist())
            yield from _rows(enumerate(records, 1), source, reading, "row")
        except (ArrowException, UnicodeDecodeError) as error:
            raise InputError(
                f"{source} cannot be read as Parquet ({error}). Check that the file is whole."
            ) from None


def _values(text: str, source: Source, first_line: int) -> Iterator[Any]:
    """The JSON values that follow one another in `text`."""
    at = 0
    while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, at = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{source}, line {first_line + error.lineno - 1}, column {error.colno}: this is "
                f"not valid JSON ({error.msg.removesuffix(' at')}). Mend it there."
            ) from None
        except RecursionError:
            raise _too_deep(f"{source}, line {first_line + line_at(text, at) - 1}") from None
        yield value


def _too_deep(place: object) -> InputError:
    return InputError(f"{place}: records are nested more than {MAX_DEPTH} deep. Flatten them.")


def _records_in(document: Any, source: Source, depth: int = 0) -> list[Any]:
    """The records of a whole document, in any of the shapes that programs give one."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    if depth > MAX_DEPTH:
        raise _too_deep(source)
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if {"columns", "data"} <= lists.keys():
        return [lists["columns"], *lists["data"]]
    nested = [key for key, value in lists.items() if value and isinstance(value[0], dict | list)]
    if len(nested) > 1:
        raise InputError(
            f"{source} holds several lists of records: {', '.join(nested)}. "
            "Save the one that you want as a file of its own."
        )
    if nested:
        return lists[nested[0]]
    if len(lists) > 1:
        return _from_columns(lists, source)
    inner = [value for value in document.values() if isinstance(value, dict)]
    if len(inner) == 1 and "translation" not in document:
        return _records_in(inner[0], source, depth + 1)
    return _from_mapping(document, inner)


def _from_columns(columns: dict[str, list[Any]], source: Source) -> list[Any]:
    if len(set(map(len, columns.values()))) > 1:
        sizes = ", ".join(f"{key} has {len(column)}" for key, column in columns.items())
        raise InputError(f"{source}: its lists differ in length ({sizes}). Make them match.")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _from_mapping(document: dict[str, Any], inner: list[dict[str, Any]]) -> list[Any]:
    """Records under their ids, texts under their language and id, or one record alone."""
    if len(inner) < max(2, len(document)):
        return [document]
    if sum(map(is_language, itertools.islice(document, 20))) > sum(
        map(is_language, itertools.islice(inner[0], 20))
    ):
        ids = dict.fromkeys(key for column in inner for key in column)
        return [{name: column.get(key) for name, column in document.items()} for key in ids]
    return inner


def _rows(records: _Records, source: Source, reading: Reading, unit: str) -> Iterator[Row]:
    records = iter(records)
    head = list(itertools.islice(records, _SAMPLE_RECORDS))
    keyed = bool(head) and isinstance(head[0][1], dict)

    def fields(number: int, record: Any) -> dict[str, str]:
        if not isinstance(record, dict if keyed else list):
            raise InputError(
                f"{source}, {unit} {number}: this is no record like the others. "
                'Write each as {"de": "...", "en": "..."}, with your own languages.'
            )
        try:
            return _flat(record if isinstance(record, dict) else dict(enumerate(record)))
        except RecursionError:
            raise _too_deep(f"{source}, {unit} {number}") from None

    header = list(dict.fromkeys(key for each in head for key in fields(*each)))
    flat = ((each[0], fields(*each)) for each in itertools.chain(head, records))
    rows = ((number, [found.get(key, "") for key in header]) for number, found in flat)
    table = itertools.chain([(0, header)] if keyed else [], rows)
    return Table(table, source, reading, unit=unit, keyed=keyed).rows()


def _flat(record: dict[Any, Any], prefix: str = "", depth: int = 0) -> dict[str, str]:
    """`{"translation": {"de": ...}}` gives the key `de`, and other nesting gives `outer.inner`."""
    if depth > MAX_DEPTH:
        raise RecursionError
    flat = {}
    for key, value in record.items():
        if isinstance(value, str):
            flat[f"{prefix}{key}"] = without_halves(value)
        elif isinstance(value, dict):
            flat |= _flat(value, prefix if key == "translation" else f"{prefix}{key}.", depth + 1)
        elif not isinstance(value, list):
            is_blank = value is None or value != value  # pandas writes NaN for a gap
            flat[f"{prefix}{key}"] = "" if is_blank else str(value)
    return flat
