"""A table of source, references and output, for a spreadsheet or for a program."""

import csv
import io
import json
from collections.abc import Sequence

from duolect.corpus.writing import inert
from duolect.evaluation.scoring import Scoring


def side_by_side(sources: Sequence[str], scoring: Scoring, suffix: str) -> str:
    """JSON lines for .jsonl, commas for .csv, and otherwise tabs."""
    columns: dict[str, Sequence[str | float]] = {"source": sources}
    for kind, texts in (("reference", scoring.references), ("output", scoring.systems)):
        for number, text in enumerate(texts, 1):
            columns[kind if number == 1 else f"{kind}_{number}"] = text.lines
    columns["bleu"] = scoring.sentence_bleu[0].tolist()
    rows = list(zip(*columns.values(), strict=True))
    if suffix.lower() == ".jsonl":
        return "".join(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
    is_csv = suffix.lower() == ".csv"
    table = io.StringIO()
    table.write("\ufeff" if is_csv else "")  # or Excel takes the file for a legacy encoding
    writer = csv.writer(table, delimiter="," if is_csv else "\t", lineterminator="\n")
    writer.writerows(map(_cell, row) for row in [tuple(columns), *rows])
    return table.getvalue()


def _cell(value: str | float) -> str:
    if not isinstance(value, str):
        return f"{value:.2f}"
    return inert(value.replace("\r", " ").replace("\t", " "))
