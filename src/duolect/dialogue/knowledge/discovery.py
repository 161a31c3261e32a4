"""Every way in which a graph leads from the entities of a question to its answers."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from duolect.dialogue.knowledge.graph import Graph, Mention, distinct
from duolect.dialogue.knowledge.questions import MOST_HOPS, Path

_MOST_NODES = 20_000  # at the end of a path; one that passes so large a hub says little
_WAYS_FROM_A_MENTION = 8
_MOST_EXPLANATIONS = 12
_RIVAL_SHARE = 0.25  # of the best fit; a looser explanation is easier to learn, and would win
_COST_OF_A_HOP = 0.7  # of two paths that fit as well, the shorter is the likelier


class Explanation(NamedTuple):
    fit: float  # 1 if it gives all answers and nothing else, less a cost for its length
    paths: tuple[Path, ...]  # one for each mention; empty for one that plays no part
    answer: int  # one of those that it gives


class _Way(NamedTuple):
    path: Path
    ends: frozenset[int]


class Explorer:
    def __init__(self, graph: Graph) -> None:
        self.graph, self._steps = graph, graph.steps()
        numbers = {link: number for number, step in enumerate(self._steps) for link in step}
        self._step_of_link = np.array([numbers[link] for link in graph.links], np.int64)
        self._next = lru_cache(maxsize=20_000)(self._steps_from)

    def explanations(self, mentions: Sequence[Mention], answers: set[int]) -> list[Explanation]:
        """The best first."""
        nearby = frozenset(self.graph.edges(np.array(sorted(answers))).ends.tolist())
        ways = [[None, *self._ways(each.nodes, answers, nearby)] for each in mentions]
        starts = {node for mention in mentions for node in mention.nodes} - answers
        found = []
        for choice in itertools.product(*ways):
            if not (used := [way for way in choice if way]):
                continue
            ends = frozenset.intersection(*(way.ends for way in used))
            if right := ends & answers:
                fit = fit_of(len(right), len(ends) - len(ends & starts), len(answers))
                fit *= _COST_OF_A_HOP ** sum(len(way.path) - 1 for way in used)
                paths = tuple(way.path if way else () for way in choice)
                found.append(Explanation(fit, paths, min(right)))
        found = sorted(found, reverse=True)[:_MOST_EXPLANATIONS]
        return [each for each in found if each.fit >= _RIVAL_SHARE * found[0].fit]

    def _ways(
        self, start: tuple[int, ...], answers: set[int], nearby: frozenset[int]
    ) -> list[_Way]:
        def worth(way: _Way) -> tuple[bool, float]:
            # A single step to many nodes fits badly alone, but may be half of a conjunction.
            fit = fit_of(len(way.ends & answers), len(way.ends), len(answers))
            return len(way.path) == 1, fit * _COST_OF_A_HOP ** len(way.path)

        found = (way for way in self._walks(start, nearby) if not way.ends.isdisjoint(answers))
        return sorted(found, key=worth, reverse=True)[:_WAYS_FROM_A_MENTION]

    def _walks(self, start: tuple[int, ...], nearby: frozenset[int]) -> Iterator[_Way]:
        """The last hop is taken only from beside an answer."""
        ways = [_Way((), frozenset(start))]
        for hop in range(1, MOST_HOPS + 1):
            going = (way for way in ways if hop < MOST_HOPS or not way.ends.isdisjoint(nearby))
            ways = [
                _Way((*way.path, self._steps[step]), ends)
                for way in going
                for step, ends in self._next(way.ends)
            ]
            yield from ways

    def _steps_from(self, nodes: frozenset[int]) -> list[tuple[int, frozenset[int]]]:
        _, links, ends = self.graph.edges(np.fromiter(nodes, np.int64))
        size = len(self.graph.names)
        steps, ends = np.divmod(distinct(self._step_of_link[links] * size + ends), size)
        is_narrow = np.bincount(steps)[steps] <= _MOST_NODES
        by_step = defaultdict[int, list[int]](list)
        for step, end in zip(steps[is_narrow].tolist(), ends[is_narrow].tolist(), strict=True):
            by_step[step].append(end)
        return [(step, frozenset(own)) for step, own in by_step.items()]


def fit_of(right: int, given: int, wanted: int) -> float:
    """Precision times recall."""
    return right / given * right / wanted
