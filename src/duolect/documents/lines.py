"""Sentences that run over several lines: which lines to join, and where to cut them again."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from duolect.documents.pieces import Piece, kind_of, merged, text_of
from duolect.text.splitting import UNSPACED

MOST_LINES_JOINED = 6
_SENTENCE_END = regex.compile(r"[\p{Sentence_Terminal}…:：][\p{Pe}\p{Quotation_Mark}\s]*$")
_GOES_ON = regex.compile(r"[,،，、]$")
# Not inside a placeholder or a number, nor before a stop that French sets off with a space.
_SPACE = r"\{[^{}]{0,100}\}(*SKIP)(*FAIL)|\d \d(*SKIP)(*FAIL)|(?<=[^ «]) +(?=[^ ?!:;»])"
_BEFORE_CHARACTER = rf"(?<={UNSPACED.pattern})(?<!\p{{Ps}})(?={UNSPACED.pattern})(?=\p{{L}})"
_CUTS = {False: regex.compile(_SPACE), True: regex.compile(f"{_SPACE}|{_BEFORE_CHARACTER}")}
_NEAR = 8  # cuts that are tried on each side of the even one


class _Cut(NamedTuple):
    offset: int  # in all the text
    piece: int
    start: int  # in that piece
    end: int
    is_pause: bool


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-10:]))


def sentences(parts: Sequence[list[Piece]]) -> Iterator[list[int]]:
    """The positions of the segments among the gaps of `parts`, those of one sentence together.

    Only a sentence that plainly goes on, and soon ends, is joined: a list must stay a list.
    """
    run: list[int] = []
    for at in range(1, len(parts), 2):
        run.append(at)
        if at + 2 < len(parts) and _goes_on(*parts[at : at + 3]):
            continue
        is_whole = len(run) <= MOST_LINES_JOINED and ends_sentence(text_of(parts[at]))
        yield from [run] if is_whole else ([each] for each in run)
        run = []


def _goes_on(line: list[Piece], gap: list[Piece], following: list[Piece]) -> bool:
    kinds, between = list(map(kind_of, gap)), text_of(gap).replace(" ", "")
    is_wrap = (kinds.count("wrap"), between) in ((1, ""), (0, "\n")) and "break" not in kinds
    if not is_wrap or len(line) > 1 or len(following) > 1 or ends_sentence(text_of(line)):
        return False
    return text_of(following)[0].islower() or bool(_GOES_ON.search(text_of(line)[-1]))


def cut(pieces: list[Piece], sizes: Sequence[int], unspaced: bool = True) -> list[list[Piece]]:
    """Lines in proportion to `sizes`; fewer, if the words run out.

    With `unspaced`, Chinese and Japanese are cut between characters.
    """
    if len(sizes) == 1:
        return [pieces]
    cuts = list(_cuts(pieces, unspaced))
    length, total = len(text_of(pieces)), sum(sizes) or 1
    count = min(len(sizes) - 1, len(cuts))
    bonus = 0.3 * length / len(sizes)  # for a cut after punctuation
    lines, first = [], 0
    start = _Cut(0, 0, 0, 0, False)
    for number, size in enumerate(itertools.accumulate(sizes[:count])):
        goal, last = length * size / total, len(cuts) - (count - number - 1)
        even = bisect.bisect(cuts, goal, first, last, key=lambda each: each.offset)
        near = range(max(first, even - _NEAR), min(last, even + _NEAR))
        _, best = min((abs(cuts[at].offset - goal) - bonus * cuts[at].is_pause, at) for at in near)
        lines.append(_between(pieces, start, cuts[best]))
        start, first = cuts[best], best + 1
    return [*lines, _between(pieces, start, None)]


def _cuts(pieces: list[Piece], unspaced: bool) -> Iterator[_Cut]:
    offset = 0
    for at, piece in enumerate(pieces):
        if isinstance(piece, str):
            for found in _CUTS[unspaced].finditer(piece):
                is_pause = piece[found.start() - 1] in ",;:.!?，、；：。！？"
                yield _Cut(offset + found.start(), at, found.start(), found.end(), is_pause)
            offset += len(piece)


def _between(pieces: list[Piece], start: _Cut, end: _Cut | None) -> list[Piece]:
    line = pieces[start.piece : end.piece + 1 if end else None]
    if end:
        line[-1] = text_of(line[-1:])[: end.start]
    if start.end:
        line[0] = text_of(line[:1])[start.end :]
    return merged(line)
