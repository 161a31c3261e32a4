"""Choosing the reader of a dialogue file by its content."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from duolect.corpus.formats import markup
from duolect.corpus.formats.records import is_json
from duolect.corpus.formats.source import Source
from duolect.dialogue.formats import lines, linked, records, subtitles, tables
from duolect.dialogue.script import Dialogue
from duolect.errors import InputError

Reader = Callable[[Source, Counter[str]], Iterator[Dialogue]]

_SIBLINGS = 50  # files that are looked at for the other half of a corpus
_CSV_HEADER = re.compile(
    rf"(?i)(?:.*[,;])?\W*(?:{'|'.join(tables.QUESTION_NAMES)})\"?[,;]\S.{{0,80}}"
)


class Recognised(NamedTuple):
    read: Callable[[Counter[str]], Iterator[Dialogue]]  # which counts what it leaves out
    files: tuple[Path, ...]
    is_plain: bool = False  # any text passes for alternating lines


def recognised(path: Path, encoding: str | None) -> Recognised | None:
    """None for a file that holds no conversations, such as Cornell's list of films."""
    source = Source(path, encoding)
    if not tables.is_workbook(source) and linked.is_linked(source):
        return _with_its_other_half(source, path)
    if read := _reader_of(source):
        return Recognised(partial(read, source), (path,), read is lines.read_alternating)
    return None


def _reader_of(source: Source) -> Reader | None:
    if tables.is_workbook(source):
        return tables.read
    if not (first := source.first_lines):
        return None
    if is_json(source):
        return records.read
    if root := markup.root_name(source) if source.start.lstrip().startswith("<") else None:
        if re.search(r"<s[ >]", source.start):
            return subtitles.read
        if f"</{root}>" in source.start.lower() or source.start.startswith("<?xml"):
            raise InputError(f"{source} is markup, but not OpenSubtitles XML. Save it as text.")
    return _reader_of_lines(source, first)


def _reader_of_lines(source: Source, first: list[str]) -> Reader:
    if _share(first, lambda line: lines.END_OF_TURN in line) > 0.5:
        return lines.read_daily
    if _share(first, lines.LOGGED.fullmatch) > 0.5:
        return lines.read_log
    if _count_from_one(first) and "\t" in source.start:
        return lines.read_stories
    is_table = source.suffix in (".csv", ".tsv") or _CSV_HEADER.fullmatch(first[0])
    if is_table or _share(first, lambda line: "\t" in line.strip()) > 0.5:
        return tables.read
    if _share([line for line in first if line.strip("=- ")], lines.SPOKEN.fullmatch) > 0.8:
        return lines.read_transcript
    return lines.read_alternating


def _count_from_one(first: Sequence[str]) -> bool:
    """As the lines of stories do, and questions that merely begin with a number do not."""
    numbers = [int(found[1][:9]) for line in first if (found := lines.NUMBERED.fullmatch(line))]
    in_order = sum(number in (1, last + 1) for last, number in itertools.pairwise([0, *numbers]))
    return in_order > 0.9 * len(first)


def _share(sample: Sequence[str], test: Callable[[str], object]) -> float:
    return sum(map(bool, map(test, sample))) / max(1, len(sample))


def _with_its_other_half(source: Source, path: Path) -> Recognised | None:
    has_lines = linked.holds_lines(source)
    if not has_lines and not linked.holds_conversations(source):
        return None
    name = "conversations" if has_lines else "lines"
    fits = linked.holds_conversations if has_lines else linked.holds_lines
    expected = re.sub("lines|conversations", name, path.name)
    siblings = [each for each in path.parent.iterdir() if each.is_file()]
    siblings.sort(key=lambda each: (each.name != expected, name not in each.name, each.name))
    for sibling in siblings[:_SIBLINGS]:
        other = Source(sibling, source.named_encoding)
        if linked.SEPARATOR.encode() in other.magic.replace(b"\0", b"") and fits(other):
            halves = (other, source) if has_lines else (source, other)
            return Recognised(partial(linked.read, *halves), tuple(sorted((path, sibling))))
    raise InputError(f"{source} is half of a corpus. Put its file of {name} in the same folder.")
