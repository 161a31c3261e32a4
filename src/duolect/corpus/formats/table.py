"""Pairs from rows of cells, whichever format they came in."""

import itertools
import logging
from collections.abc import Iterable, Iterator

from duolect.corpus.formats.columns import Cells, Layout, find_layout
from duolect.corpus.formats.order import in_order
from duolect.corpus.formats.sides import Labelled
from duolect.corpus.formats.source import Reading, Row, Source, weight_in
from duolect.errors import InputError
from duolect.text.languages import same_language

NumberedRows = Iterable[tuple[int, Cells]]

_SAMPLE_ROWS = 200
_FORMULA_ERRORS = frozenset({"#N/A", "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#ERROR!"})
_RAGGED_SHARE = 0.02  # a few such rows are slips; more mean that the file is not what it seems


class Table:
    """Finds its layout when it is made, and can then be read once."""

    def __init__(
        self,
        rows: NumberedRows,
        source: Source,
        reading: Reading,
        *,
        part: str = "",  # such as the sheet
        unit: str = "line",  # what the numbers of the rows count
        keyed: bool = False,  # whether the first row is sure to be a header
        grid: bool = False,  # whether cells have fixed places, so that no row can be ragged
    ) -> None:
        self.place = f"{source}, {part}" if part else str(source)
        self._source, self._reading, self._unit, self._grid = source, reading, unit, grid
        rows = iter(rows)
        filled = (row for row in rows if "".join(row[1]).strip())
        head = list(itertools.islice(filled, _SAMPLE_ROWS))
        cells = [row for _, row in head]
        self.layout = find_layout(cells, reading.direction, self.place, keyed) if head else None
        self._body = itertools.chain(head[self.layout.start if self.layout else 0 :], rows)

    def rows(self) -> Iterator[Row]:
        if (layout := self.layout) is None:
            return iter(())
        reading = self._reading
        reading.header = layout.header or ()
        reading.handled["rows above the table passed over"] += layout.start - bool(layout.header)
        entries = self._entries(layout)
        if columns := layout.languages:
            return Labelled(self.place, reading).rows(
                ((cells[columns[0]].strip(), cells[columns[1]].strip()), row)
                for cells, row in entries
            )
        rows = (row for _, row in entries)
        if layout.is_named:
            return rows
        orders = (reading.direction, reading.direction.reversed())
        english = [each for each in orders if layout.english_first and same_language(each[0], "en")]
        return in_order(rows, self._source, reading, next(iter(english), None))

    def _entries(self, layout: Layout) -> Iterator[tuple[Cells, Row]]:
        (first, second), width, header = layout.texts, layout.width, layout.header
        weight_at, weight = layout.weight, 1.0
        number = ragged = first_ragged = 0
        for number, cells in self._body:
            if len(cells) != width:
                if len(cells) == 1 and cells[0].startswith("#"):
                    continue
                if not self._grid and _is_ragged(cells, width):
                    ragged, first_ragged = ragged + 1, first_ragged or number
                    continue
                cells = [*cells, *[""] * width][:width]
            source, target = cells[first], cells[second]
            if cells == header or not (source.strip() or "".join(cells).strip()):
                continue  # files that were joined together repeat their header
            if source in _FORMULA_ERRORS or target in _FORMULA_ERRORS:
                self._reading.dropped["spreadsheet error"] += 1
                continue
            if weight_at is not None and not (weight := self._weight(cells[weight_at], number)):
                self._reading.dropped["zero weight"] += 1
                continue
            yield cells, (source, target, weight)
        if ragged:
            self._report_ragged(ragged, first_ragged, number, width)

    def _weight(self, cell: str, number: int) -> float:
        return weight_in(cell, self.place, self._unit, number)

    def _report_ragged(self, count: int, first: int, total: int, width: int) -> None:
        message = (
            f"{self.place}, {self._unit} {first}: a column is missing, or there are more than "
            f"{width} (rows like this: {count:,}). Put one separator between a sentence and its "
            "translation, and quotes around a cell that holds the separator."
        )
        if count > _RAGGED_SHARE * total:
            raise InputError(message)
        self._reading.dropped["wrong number of columns"] += count
        self._reading.note(message, logging.WARNING)


def _is_ragged(cells: Cells, width: int) -> bool:
    return bool("".join(cells if len(cells) == 1 else cells[width:]).strip())
