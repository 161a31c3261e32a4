"""Excel workbooks."""

import logging
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

from duolect.corpus.formats.source import Reading, Row, Source
from duolect.corpus.formats.table import Table
from duolect.errors import InputError
from duolect.files import open_bytes

MAX_UNPACKED_BYTES = 2 * 10**9  # the strings of a workbook are all held in memory
_DOCTYPE = re.compile(rb"<\0?!\0?D\0?O\0?C\0?T")  # in UTF-8 or UTF-16
# How openpyxl fails on a damaged part. Errors of XML are kinds of SyntaxError.
_DAMAGE = (SyntaxError, LookupError, TypeError, ValueError)


def read(source: Source, reading: Reading) -> Iterator[Row]:
    with worksheets(source) as sheets:
        for table in _tables(sheets, source, reading):
            yield from table.rows()


@contextmanager
def worksheets(source: Source) -> Iterator[list[Any]]:
    from openpyxl import load_workbook

    with open_bytes(source.path) as stream:
        _check(stream, source)
        try:
            with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
                book = load_workbook(stream, read_only=True, data_only=True)
            with closing(book):
                yield book.worksheets
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(
                f"{source} is not a whole XLSX workbook ({error}). Save it again as XLSX or CSV."
            ) from None


def _check(stream: IO[bytes], source: Source) -> None:
    with zipfile.ZipFile(stream) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{source} unpacks to more than {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV."
            )
        for name in archive.namelist():
            with archive.open(name) as part:
                if name.endswith((".xml", ".rels")) and _DOCTYPE.search(part.read(1 << 16)):
                    raise InputError(
                        f"{source}: {name} declares XML entities, as no spreadsheet does. "
                        "Save it again as XLSX or CSV."
                    )


def _tables(sheets: list[Any], source: Source, reading: Reading) -> list[Table]:
    """Every visible sheet whose header fits. Without any, every one that has two columns."""
    tables, faults = dict[str, Table](), dict[str, InputError]()
    for sheet in sheets:
        if sheet.sheet_state == "visible":
            try:
                table = Table(
                    sheet_rows(sheet),
                    source,
                    reading,
                    part=f"sheet {sheet.title}",
                    unit="row",
                    grid=True,
                )
            except InputError as fault:
                faults[sheet.title] = fault
            else:
                tables |= {sheet.title: table} if table.layout else {}
    chosen = {name: t for name, t in tables.items() if t.layout and t.layout.header} or tables
    if faults and not chosen:
        raise next(iter(faults.values()))
    if others := [name for name in (*tables, *faults) if name not in chosen]:
        message = f"{source}: passing over {', '.join(others)}, with no header for both languages."
        reading.note(message, logging.WARNING)
    return list(chosen.values())


def sheet_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the sheet short
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if cell is None else str(cell) for cell in row]
        yield number, [unescape(cell) for cell in cells]
