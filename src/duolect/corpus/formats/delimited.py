"""TSV and CSV, with whichever separator and quoting they were saved."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from duolect.corpus.formats.source import Reading, Row, Source
from duolect.corpus.formats.table import NumberedRows, Table
from duolect.errors import InputError
from duolect.files import read_line_blocks

_FAST_ALIGN = " ||| "
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
# A whole cell in quotes. The end of a block may cut the last one short.
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"((?:[^"]++|"")*+)(?:"(?![^\t\n])|\Z)')


def read(source: Source, reading: Reading) -> Iterator[Row]:
    if not source.first_lines and not any(line.strip() for line in source.lines()):
        return iter(())
    remedy = "Put a tab between each sentence and its translation, or name two files with --pair."
    return Table(cell_rows(source, remedy), source, reading).rows()


def cell_rows(source: Source, remedy: str) -> NumberedRows:
    """`remedy` is for a file of one column."""
    if not (separator := _separator(source)):
        raise InputError(f"{source} seems to hold one column. {remedy}")
    if separator == _FAST_ALIGN or (separator == "\t" and not _is_quoted_tsv(source)):
        return enumerate(map(str.split, source.lines(), itertools.repeat(separator)), 1)
    return _quoted_rows(source, separator)


def _separator(source: Source) -> str | None:
    lines = source.first_lines
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])):
        return hint[1]
    for separator in ("\t", _FAST_ALIGN):
        found = sum(separator in line.strip() for line in lines)
        if 3 * found >= len(lines) or (found and source.suffix == ".tsv"):
            return separator
    share, is_tight, separator = max(_fit(lines, separator) for separator in ";|,")
    # Plain prose has commas too, so a file that is not called a table must plainly be one.
    if share > 0.3 if source.suffix in (".csv", ".tsv") else share > 0.7 and is_tight:
        return separator
    return None


def _fit(lines: list[str], separator: str) -> tuple[float, bool, str]:
    """The share of rows that `separator` cuts alike, and whether it is written with no space."""
    widths = Counter[int]()
    with suppress(csv.Error):
        widths.update(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    alike = max((count for width, count in widths.items() if width > 1), default=0)
    is_tight = 2 * sum(bool(re.search(rf"[{separator}]\S", line)) for line in lines) > len(lines)
    return alike / max(1, widths.total()), is_tight, separator


def _is_quoted_tsv(source: Source) -> bool:
    """Whether quotes in this file were put there by a spreadsheet, or are part of the text."""
    for lines in read_line_blocks(source.path, source.encoding):
        text = "\n".join(lines)
        if '"' not in text:
            continue
        filled = [line for line in lines if line.strip()]
        if all('"\t"' in line for line in filled if "\t" in line):  # the header is quoted too
            return True
        outside, cells = _QUOTED_CELL.sub("", text), _QUOTED_CELL.findall(text)
        if '"' in outside:  # a spreadsheet leaves no quote bare
            return False
        if 2 * text.count('"\t') >= len(filled) and not re.search(r"[^\W\d_]", outside):
            return True  # all text is quoted, though numbers and empty cells are not
        is_rectangle = len({line.count("\t") for line in filled}) == 1
        if any('""' in c or (not is_rectangle and re.search("[\t\n]", c)) for c in cells):
            return True
        # Excel also quotes every cell that holds a comma, and it ends lines with CRLF.
        if "\r\n" in source.start and "," not in outside and all("," in cell for cell in cells):
            return True
    return False


def _quoted_rows(source: Source, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = (line + "\n" for line in source.lines())
    # R and some databases write \" where spreadsheets write "".
    has_doubled = re.search(r'(?<![\\\t,;|\n])""', source.start)
    escape = "\\" if re.search(r'\\"\w', source.start) and not has_doubled else None
    reader = csv.reader(
        lines, delimiter=separator, strict=True, skipinitialspace=True, escapechar=escape
    )
    number = 1
    try:
        for cells in reader:
            if number > 1 or not _EXCEL_HINT.fullmatch(separator.join(cells)):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source}, line {number}: a quoted cell is not closed as it should be ({error}). "
            'Put quotes around the whole cell, and write "" for a quote inside it.'
        ) from None
