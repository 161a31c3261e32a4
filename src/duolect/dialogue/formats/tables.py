"""A question and its answer on each row."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from duolect.corpus.formats import delimited, workbook
from duolect.corpus.formats.source import Source
from duolect.dialogue.script import Dialogue, question_and_answer
from duolect.dialogue.wording import key_of
from duolect.errors import InputError

QUESTION_NAMES = ("question", "questions", "prompt", "instruction", "input", "query", "user", "q")
ANSWER_NAMES = ("answer", "answers", "reply", "response", "completion", "output", "bot", "a")
_TITLE_ROWS = 10  # the most that may stand above a header
_SAMPLE_ROWS = 200

Rows = Iterator[Sequence[str]]


def is_workbook(source: Source) -> bool:
    return source.magic.startswith(b"PK") and source.suffix in (".xlsx", ".xlsm")


def tables_in(source: Source) -> Iterator[Rows]:
    """The rows that are not blank, of a delimited file or of each visible sheet."""
    if not is_workbook(source):
        yield _filled(delimited.cell_rows(source, "Part the cells with tabs or commas."))
        return
    with workbook.worksheets(source) as sheets:
        visible = (sheet for sheet in sheets if sheet.sheet_state == "visible")
        yield from (_filled(workbook.sheet_rows(sheet)) for sheet in visible)


def _filled(rows: Iterable[tuple[int, Sequence[str]]]) -> Rows:
    return (cells for _, cells in rows if any(map(str.strip, cells)))


def read(source: Source, dropped: Counter[str]) -> Iterator[Dialogue]:
    for rows in tables_in(source):
        head = list(itertools.islice(rows, _SAMPLE_ROWS))
        start, question, answer = _layout(head)
        if not start and _are_triples(head):
            raise InputError(f"{source} holds triples, not dialogue. Name it with --knowledge.")
        for cells in itertools.chain(head[start:], rows):
            if (
                len(cells) > max(question, answer)
                and cells[question].strip()
                and cells[answer].strip()
            ):
                yield question_and_answer(cells[question], *_answers(cells, answer))
            else:
                dropped["malformed row"] += 1


def _layout(head: list[Sequence[str]]) -> tuple[int, int, int]:
    """The first row after the header, if there is one, and the two columns."""
    for number, cells in enumerate(head[:_TITLE_ROWS]):
        names = list(map(key_of, cells))
        questions, answers = (
            [names.index(name) for name in known if name in names]
            for known in (QUESTION_NAMES, ("assistant", *ANSWER_NAMES))
        )
        if questions and answers:
            return number + 1, questions[0], answers[0]
    return 0, 0, 1


def _are_triples(head: list[Sequence[str]]) -> bool:
    if any(len(cells) != 3 or "?" in cells[0] for cells in head):
        return False
    return 4 * len({cells[1] for cells in head}) < len(head) > sum(" " in c[0] for c in head) * 2


def _answers(cells: Sequence[str], column: int) -> tuple[str, list[str]]:
    """The answer, and all that are right, if they are listed with a slash after each.

    WorldCup2014 and its kin have that list in a fourth column, or in brackets after the answer.
    """
    cell = cells[column].strip()
    ways = [(cell, each.strip()) for each in cells[3:4]]
    if cell.endswith("/)"):  # a name may hold brackets of its own
        ways += [(cell[:at], cell[at + 1 : -1]) for at, mark in enumerate(cell) if mark == "("]
    for answer, listed in ways:
        if listed.endswith("/") and f"/{answer}/" in f"/{listed}":
            return answer, listed.split("/")[:-1]
    return cell, []
