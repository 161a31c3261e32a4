"""One sentence to translate, with what its translation must have."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from duolect.text.syntax import OBJECT
from duolect.text.units import Place, needs_a_space
from duolect.translation.markup import Marked

_BRACKETS = {"()", "[]", '""', "''", "“”", "„“", "‘’", "«»", "»«"}

Kind = Literal[
    "word",  # a placeholder, a link, a word in an unknown script
    "ordered",  # the same, but such must keep their order
    "term",
    "number",  # which may be written in another way
    "code",  # such as UTF-16, or a sign
    "name",  # or only a rare word, which the network may know after all
]


_LONGEST_LABEL, _LONGEST_HEADING = 24, 80  # characters


def is_label(text: str, is_open: bool = False) -> bool:
    """Whether it is short and has no mark at its end, as a heading or a menu's entry."""
    is_short = len(text) <= (_LONGEST_HEADING if is_open else _LONGEST_LABEL)
    return is_short and (text[-1] == OBJECT or needs_a_space(text[-1]))


class Demand(NamedTuple):
    """A range of a sentence, and what must stand for it in the translation."""

    start: int
    end: int
    content: Marked
    kind: Kind
    is_hidden: bool = False  # whether the network reads a stand-in for it


class Task(NamedTuple):
    text: str
    demands: tuple[Demand, ...] = ()  # in order, and with no overlap
    ranges: tuple[Place, ...] = ()  # of the tags that cover a part of it
    prefix: str = ""
    approved: tuple[str, ...] = ()  # its translations, if a memory has them
    is_open: bool = False  # whether its translation may not gain a full stop
    stop: str = ""  # a full stop that the network reads after it
    is_shouted: bool = False  # whether it was all in capitals, as its translation will be

    @property
    def prose(self) -> str:
        """What is left for a network to translate."""
        settled = [each for each in self.demands if each.kind != "name" or each.is_hidden]
        starts, ends = [0, *(each.end for each in settled)], [each.start for each in settled]
        return " ".join(map(self.text.__getitem__, map(slice, starts, [*ends, None]))).strip()

    def hiding(self, wanted: Sequence[Demand]) -> "Task":
        """Demands that touch share one stand-in, and so do the brackets around them."""
        borders = {place for each in self.ranges for place in each}
        groups: list[list[Demand]] = []
        for each in self.demands:
            gap = range(groups[-1][-1].end, each.start + 1) if groups else None
            between = self.text[gap.start : each.start] if gap else " "
            if re.search(r"[\w\s，。、]", between) or not borders.isdisjoint(gap or ()):
                groups.append([])
            groups[-1].append(each._replace(is_hidden=each.is_hidden or each in wanted))
        demands: list[Demand] = []
        for group in groups:
            is_hidden = any(each.is_hidden for each in group)
            demands += [self._bracketed(self._merged(group), borders)] if is_hidden else group
        return self._replace(demands=tuple(demands))

    def _merged(self, group: list[Demand]) -> Demand:
        merged = group[0]._replace(is_hidden=True)
        for each in group[1:]:
            content = (*merged.content, self.text[merged.end : each.start], *each.content)
            kind: Kind = "ordered" if "ordered" in (merged.kind, each.kind) else "word"
            merged = Demand(merged.start, each.end, content, kind, True)
        return merged

    def _bracketed(self, demand: Demand, borders: set[int]) -> Demand:
        start, end = demand.start - 1, demand.end + 1
        before, after = self.text[start : demand.start], self.text[demand.end : end]
        is_free = not any(
            each.end == demand.start or each.start == demand.end for each in self.demands
        )
        if before + after in _BRACKETS and is_free and borders.isdisjoint(demand[:2]):
            return demand._replace(start=start, end=end, content=(before, *demand.content, after))
        return demand
