"""Every way in which a graph leads from the entities of a question to its answers."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from duolect.dialogue.knowledge.graph import Graph, Mention, Step, distinct
from duolect.dialogue.knowledge.questions import MOST_HOPS, Path

_MOST_NODES = 20_000  # at the end of a path; one that passes so large a hub says little
_WAYS_TRIED = (24, 8, 4)  # from each mention, where one, two or three of them play a part
_MOST_EXPLANATIONS = 24
_RIVAL_SHARE = 0.25  # of the best worth; a looser explanation is easier to learn, and would win
_COST_OF_A_HOP = 0.7  # of two paths that fit as well, the shorter is the likelier


class Explanation(NamedTuple):
    worth: float  # its fit, less a cost for its length
    fit: float  # 1 if it gives all answers and nothing else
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
        self._next = functools.lru_cache(maxsize=3_000)(self._steps_from)

    def explanations(self, mentions: Sequence[Mention], answers: set[int]) -> list[Explanation]:
        """The best first."""
        is_answer, is_nearby = np.zeros((2, len(self.graph.names)), bool)
        is_answer[wanted := np.array(list(answers))] = True
        is_nearby[self.graph.edges(wanted).ends] = True
        ways = [self._ways(each.nodes, is_answer, is_nearby, len(answers)) for each in mentions]
        starts = {node for mention in mentions for node in mention.nodes} - answers
        found = []
        for used in _choices(ways):
            ends = functools.reduce(frozenset.intersection, (way.ends for way in used.values()))
            if right := ends & answers:
                fit = fit_of(len(right), len(ends) - len(ends & starts), len(answers))
                worth = fit * _COST_OF_A_HOP ** sum(len(way.path) - 1 for way in used.values())
                paths = tuple(used[at].path if at in used else () for at in range(len(mentions)))
                found.append(Explanation(worth, fit, paths, min(right)))
        found = sorted(found, reverse=True)[:_MOST_EXPLANATIONS]
        return [each for each in found if each.worth >= _RIVAL_SHARE * found[0].worth]

    def _ways(
        self, start: tuple[int, ...], is_answer: np.ndarray, is_nearby: np.ndarray, answers: int
    ) -> list[_Way]:
        """Those that reach an answer, the worthiest first."""
        found = []
        for path, ends in self._walks(start, is_nearby):
            if right := int(np.count_nonzero(is_answer[ends])):
                worth = fit_of(right, len(ends), answers) * _COST_OF_A_HOP ** len(path)
                found.append((worth, path, ends))
        # A single step to many nodes fits badly alone, but may be half of a conjunction.
        found.sort(key=lambda each: (len(each[1]) == 1, each[0]), reverse=True)
        return [_Way(path, frozenset(ends.tolist())) for _, path, ends in found[: _WAYS_TRIED[0]]]

    def _walks(
        self, start: tuple[int, ...], is_nearby: np.ndarray
    ) -> Iterator[tuple[Path, np.ndarray]]:
        """Paths with their ends. The last hop is taken only from beside an answer."""
        walks: list[tuple[Path, np.ndarray]] = [((), np.array(start, np.int64))]
        for hop in range(1, MOST_HOPS + 1):
            walks = [
                ((*path, step), ends)
                for path, nodes in walks
                if hop < MOST_HOPS or np.count_nonzero(is_nearby[nodes])
                for step, ends in self._next(nodes.tobytes())
            ]
            yield from walks

    def _steps_from(self, nodes: bytes) -> list[tuple[Step, np.ndarray]]:
        _, links, ends = self.graph.edges(np.frombuffer(nodes, np.int64))
        size = len(self.graph.names)
        steps, ends = np.divmod(distinct(self._step_of_link[links] * size + ends), size)
        taken = distinct(steps)
        bounds = itertools.pairwise([*steps.searchsorted(taken).tolist(), len(steps)])
        return [
            (self._steps[step], ends[first:last].copy())  # a view would keep the hubs alive
            for step, (first, last) in zip(taken.tolist(), bounds, strict=True)
            if last - first <= _MOST_NODES
        ]


def _choices(ways: Sequence[Sequence[_Way]]) -> Iterator[dict[int, _Way]]:
    """A way for each mention that plays a part, by the mention's place."""
    for count, tried in enumerate(_WAYS_TRIED, 1):
        for places in itertools.combinations(range(len(ways)), count):
            for choice in itertools.product(*(ways[place][:tried] for place in places)):
                yield dict(zip(places, choice, strict=True))


def fit_of(right: int, given: int, wanted: int) -> float:
    """Precision times recall."""
    return right / given * right / wanted
