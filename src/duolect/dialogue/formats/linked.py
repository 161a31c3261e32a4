"""Cornell Movie-Dialogs and Egret: one file of lines, and one that strings their ids together."""

import re
from collections import Counter
from collections.abc import Iterator

from duolect.corpus.formats.source import Source
from duolect.dialogue.script import Dialogue, between_equals

SEPARATOR = "+++$+++"
_FIELDS_OF_A_LINE = (5, 3)  # in Cornell, and in Egret
_ID = re.compile(r"L?\d+")
_IDS = re.compile(r"\[[L\d\s,'\"]+\]")
_EMPHASIS = re.compile(r"</?[biu]>", re.IGNORECASE)


def is_linked(source: Source) -> bool:
    return _mostly([SEPARATOR in line for line in source.first_lines])


def holds_conversations(source: Source) -> bool:
    return _mostly([bool(_ids_in(line)) for line in source.first_lines])


def holds_lines(source: Source) -> bool:
    rows = [line.split(SEPARATOR) for line in source.first_lines]
    is_line = [
        len(row) in _FIELDS_OF_A_LINE and bool(_ID.fullmatch(row[0].strip())) for row in rows
    ]
    return _mostly(is_line) and not holds_conversations(source)


def read(conversations: Source, lines: Source, dropped: Counter[str]) -> Iterator[Dialogue]:
    texts = dict(_texts(lines, dropped))
    for line in filter(str.strip, conversations.lines()):
        if not (ids := _ids_in(line)):
            dropped["malformed row"] += 1
            continue
        dropped.update("dangling line id" for each in ids if each not in texts)
        dropped.update("empty line" for each in ids if texts.get(each) == "")
        yield between_equals(texts.get(each, "") for each in ids)


def _texts(lines: Source, dropped: Counter[str]) -> Iterator[tuple[str, str]]:
    ((separators, _),) = Counter(line.count(SEPARATOR) for line in lines.first_lines).most_common(1)
    for line in filter(str.strip, lines.lines()):
        fields = line.split(SEPARATOR, separators)
        if len(fields) > separators:
            yield fields[0].strip(), _EMPHASIS.sub("", fields[-1]).strip()
        else:
            dropped["malformed row"] += 1


def _ids_in(line: str) -> list[str]:
    _, separator, last = line.rpartition(SEPARATOR)
    return _ID.findall(last) if separator and _IDS.fullmatch(last.strip()) else []


def _mostly(findings: list[bool]) -> bool:
    return 2 * sum(findings) > len(findings)
