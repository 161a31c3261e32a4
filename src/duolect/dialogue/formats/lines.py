"""Formats with a turn or a conversation on each line."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from duolect.corpus.formats.source import Source
from duolect.dialogue.script import Dialogue, Turn, between_equals, question_and_answer
from duolect.dialogue.wording import detokenised

END_OF_TURN = "__eou__"
NUMBERED = re.compile(r"\s*(\d+)[^\S\t](\S.*)")
LOGGED = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.Z+-]+\t([^\t]*)\t[^\t]*\t(.*)")
SPOKEN = re.compile(r"(?:> ?)?([^\W\d][\w.'’ -]{0,39})(?::\s+|：\s*)(.*)")
_BREAK = re.compile(r"\s*(?:={3,}|-{3,})?\s*")
_NEW_CASE = re.compile(r"\b(?:hear|have) (?:the )?argument", re.IGNORECASE)
_ASKERS = frozenset({"q", "question", "user", "human", "customer", "问"})
_LONGEST_MARKED = 100  # lines; between marks this far apart lie pairs, not one conversation


def read_daily(source: Source, dropped: Counter[str]) -> Iterator[Dialogue]:
    """DailyDialog: a conversation on each line."""
    for line in filter(str.strip, source.lines()):
        texts = line.strip().removesuffix(END_OF_TURN).split(END_OF_TURN)
        if len(texts) < 2:
            dropped["malformed row"] += 1
        yield between_equals(map(detokenised, texts))


def read_stories(source: Source, dropped: Counter[str]) -> Iterator[Dialogue]:
    """bAbI: numbered statements and questions. The numbers of supporting facts are not read."""
    turns: list[Turn] = []
    for found in _matches(NUMBERED, source.lines(), dropped):
        if found[1] == "1" and turns:
            yield Dialogue(turns)
            turns = []
        text, answer, *_ = map(str.strip, [*found[2].split("\t"), ""])
        turns += [Turn(text, False), *([Turn(answer, True)] if answer else [])]
    yield Dialogue(turns)


def read_log(source: Source, dropped: Counter[str]) -> Iterator[Dialogue]:
    """The Ubuntu corpus: time, sender, recipient and text, one conversation in a file."""
    yield between_equals(text for _, text in _turns(_matches(LOGGED, source.lines(), dropped)))


def read_transcript(source: Source, dropped: Counter[str]) -> Iterator[Dialogue]:
    """`SPEAKER: text`, as in the Supreme Court transcripts."""
    for block in _blocks(source):
        turns: list[Turn] = []
        is_court = block[0].startswith(">")
        for speaker, text in _turns(_matches(SPOKEN, block, dropped)):
            if turns and is_court and _NEW_CASE.search(text, 0, 100):  # nothing else marks one
                yield Dialogue(turns)
                turns = []
            turns.append(Turn(text, bool(turns) and speaker.lower() not in _ASKERS))
        yield Dialogue(turns)


def read_alternating(source: Source, dropped: Counter[str]) -> Iterator[Dialogue]:
    """Conversations parted by blank lines or `===`. With no such marks, each two lines are one."""
    sizes = [len(block) for block in _blocks(source)]
    is_marked = len(sizes) > 1 and sum(sizes) <= _LONGEST_MARKED * len(sizes)
    for block in _blocks(source):
        if is_marked:
            dropped.update(["line with no reply"] * (len(block) == 1))
            yield between_equals(block)
        else:
            dropped.update(["line with no reply"] * (len(block) % 2))
            yield from map(question_and_answer, block[::2], block[1::2])


def _blocks(source: Source) -> Iterator[list[str]]:
    """The lines between marks. In a file that is double-spaced, one blank line is no mark."""
    start = source.start.replace("\r\n", "\n").strip()
    is_double_spaced = not re.search(r"\S[^\S\n]*\n[^\S\n]*\S", start)
    block: list[str] = []
    for is_break, run in itertools.groupby(source.lines(), lambda x: bool(_BREAK.fullmatch(x))):
        lines = list(run)
        if not is_break:
            block += lines
        elif block and not (is_double_spaced and len(lines) == 1):
            yield block
            block = []
    if block:
        yield block


def _matches(
    pattern: re.Pattern[str], lines: Iterable[str], dropped: Counter[str]
) -> Iterator[re.Match[str]]:
    for line in filter(str.strip, lines):
        if found := pattern.fullmatch(line):
            yield found
        else:
            dropped["malformed row"] += 1


def _turns(lines: Iterable[re.Match[str]]) -> Iterator[tuple[str, str]]:
    """Speakers and texts. What one speaker says in a row is one turn."""
    for speaker, own in itertools.groupby(lines, lambda line: line[1]):
        yield speaker, " ".join(line[2].strip() for line in own).strip()
