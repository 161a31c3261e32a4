"""Putting a passage together again, with each pair of tags around the words that belong to it."""

import bisect
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from duolect.text.splitting import space_between
from duolect.translation.faithful.passage import Passage, Styled
from duolect.translation.faithful.pieces import Piece
from duolect.translation.faithful.tracing import best_run
from duolect.translation.markup import Tag

_ENOUGH = 0.55  # evidence for a word to stand between two tags
_CERTAIN = 1_000.0


class Block(NamedTuple):
    """A range of a passage's text, and what it has become."""

    start: int
    end: int
    pieces: list[Piece]


def assemble(
    passage: Passage, translated: Sequence[Block]
) -> Iterator[tuple[str | Tag, float | None]]:
    """The parts of the translation in order, each word with its confidence."""
    blocks = list(_all_blocks(passage, translated))
    pieces = [piece for block in blocks for piece in block.pieces]
    tags = _Tags(passage, blocks)
    tags.place(passage.styled, range(len(pieces)))
    for number, piece in enumerate(pieces):
        yield from ((part, None) for part in (piece.gap, *tags.before[number]))
        yield from ((part, piece.confidence) for part in piece.content)
        yield from ((part, None) for part in reversed(tags.after[number]))


def _all_blocks(passage: Passage, translated: Sequence[Block]) -> Iterator[Block]:
    """Between the translated blocks, the text stays. A last, empty piece ends it."""
    text, done, last = passage.text, 0, ""
    borders = sorted({place for each in passage.all_styled() for place in (each.start, each.end)})
    for block in [*translated, Block(len(text), len(text), [Piece("", ())])]:
        inner = borders[bisect.bisect(borders, done) : bisect.bisect_left(borders, block.start)]
        gap = ""
        for start, end in itertools.pairwise([done, *inner, block.start]):
            core = text[start:end].strip(" ")
            first = start + text[start:end].index(core) if core else end
            gap += text[start:first]
            if core:
                yield Block(
                    first, first + len(core), [Piece(gap, passage.parts(first, first + len(core)))]
                )
                gap, last = text[first + len(core) : end], ""
        if block.pieces:
            first_piece, *others = block.pieces
            if last and first_piece.content:
                gap = space_between(last, first_piece.text)
            yield block._replace(pieces=[replace(first_piece, gap=gap), *others])
            last = block.pieces[-1].text
        done = block.end


class _Tags:
    """The tags before and after each piece, from the outermost in."""

    def __init__(self, passage: Passage, blocks: list[Block]) -> None:
        self.before = defaultdict[int, list[str | Tag]](list)
        self.after = defaultdict[int, list[str | Tag]](list)
        self._text, self._blocks = passage.text, blocks
        self._ends = [block.end for block in blocks]
        self._firsts = [0, *itertools.accumulate(len(block.pieces) for block in blocks)]

    def place(self, siblings: list[Styled], room: range) -> None:
        """Each first takes its surest piece, so that none is crowded out, and then spreads."""
        is_free = np.ones(len(room), bool)
        gains = [self._gains(each, room) for each in siblings]
        order = sorted(range(len(siblings)), key=lambda n: -gains[n][1].max(initial=-np.inf))
        anchors: dict[int, int] = {}
        for number in order:
            first, own = gains[number]
            if (free := is_free[first : first + len(own)]).any():
                anchors[number] = int(np.where(free, own, -np.inf).argmax())
                free[anchors[number]] = False
        for number, styled in enumerate(siblings):
            if number not in anchors:
                self._place_empty(styled, room, gains[number][0])
        for number, anchor in anchors.items():
            first, own = gains[number]
            run = best_run(own, anchor, free := is_free[first : first + len(own)])
            free[run.start : run.stop] = False
            taken = room[first:][run.start : run.stop]
            self.before[taken[0]].append(siblings[number].opening)
            self.after[taken[-1]].append(siblings[number].closing)
            self.place(siblings[number].children, taken)

    def _place_empty(self, styled: Styled, room: range, first: int) -> None:
        tags = self.before[room[min(first, len(room) - 1)]]
        tags.append(styled.opening)
        for child in styled.children:
            self._place_empty(child, room, first)
        tags.append(styled.closing)

    def _gains(self, styled: Styled, room: range) -> tuple[int, np.ndarray]:
        """For the pieces of the blocks that it touches: the first one's place in `room`, and what
        speaks for having each between its tags.
        """
        first = min(bisect.bisect(self._ends, styled.start), len(self._blocks) - 1)
        gains: list[float] = []
        for block in itertools.islice(self._blocks, first, None):
            if block.start >= styled.end or not self._text[styled.start : styled.end].strip():
                break
            gains += self._gains_in(
                block, max(styled.start, block.start), min(styled.end, block.end)
            )
        start = self._firsts[first] - room.start
        return max(start, 0), np.array(gains[max(-start, 0) : max(len(room) - start, 0)], float)

    def _gains_in(self, block: Block, start: int, end: int) -> list[float]:
        if (start, end) == block[:2]:
            return [_CERTAIN] * len(block.pieces)
        place, inside = (start - block.start, end - block.start), self._text[start:end].strip()

        def gain(piece: Piece) -> float:
            if piece.demand:
                return 2 if piece.evidence.get(place) else -2
            if piece.is_word:
                return piece.evidence.get(place, 0) - _ENOUGH
            if piece is block.pieces[-1]:
                return 0.02 if end == block.end else -0.02
            return 0.01 if piece.text in (inside[:1], inside[-1:]) else -0.01

        gains = list(map(gain, block.pieces))
        # A mark is no anchor while there is a word.
        words = [n for n, piece in enumerate(block.pieces) if piece.demand or piece.is_word]
        if words:
            best = max(words, key=gains.__getitem__)
            gains[best] = max(gains[best], 0.1 + gains[best] / 100)
        return gains
