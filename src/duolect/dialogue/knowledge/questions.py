"""A question with its entities linked, and the carrying out of paths from them."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from duolect.dialogue.knowledge.graph import Graph, Mention, Step
from duolect.dialogue.script import Answer, Fact
from duolect.dialogue.wording import PRONOUNS, words_of

MOST_HOPS = 3
MOST_MENTIONS = 6  # of which one is left for a topic from earlier turns
_MOST_WORDS = 100
_TURNS_BACK = 12  # how far a question may reach for its topic

Path = tuple[Step, ...]
Program = Sequence[tuple[Mention, Path]]  # an answer lies at the end of all its paths


class Question(NamedTuple):
    words: list[str]
    mentions: list[Mention]

    @property
    def free_places(self) -> list[int]:
        """Of the words that are no part of a name."""
        named = {place for start, stop, _ in self.mentions for place in range(start, stop)}
        return [place for place in range(len(self.words)) if place not in named]


def readings(
    text: str, earlier: Sequence[str], graph: Graph, *, needs_pronoun: bool
) -> Iterator[Question]:
    """The likeliest first. One that names no subject may be about one of the last two named."""
    words = words_of(text)[:_MOST_WORDS]
    mentions = [each for each in graph.mentions(text) if each.stop <= len(words)]
    mentions = sorted(mentions[: MOST_MENTIONS - 1])
    question = Question(words, mentions)
    pronouns = [place for place in question.free_places if words[place] in PRONOUNS]
    if any(graph.is_subject(each.nodes) for each in mentions) or (needs_pronoun and not pronouns):
        topics = []
    else:
        latest = earlier[: -_TURNS_BACK - 1 : -1]
        named = (each for turn in latest for each in sorted(graph.mentions(turn)))
        topics = list(dict.fromkeys(e.nodes for e in named if graph.is_subject(e.nodes)))[:2]
    place = (pronouns[0], pronouns[0] + 1) if pronouns else (0, 0)
    yield from (Question(words, [Mention(*place, nodes), *mentions]) for nodes in topics)
    if not topics:
        yield question


class Search:
    """A program, carried out."""

    def __init__(
        self, program: Program, graph: Graph, score: float = 0.0, *, returns: bool = True
    ) -> None:
        self._program, self._graph, self._score = program, graph, score
        self._walks = [(graph.walk(m.nodes, path, returns=returns), path) for m, path in program]
        self.ends = functools.reduce(np.intersect1d, (layers[-1] for layers, _ in self._walks))

    def answers(self, most: int) -> list[Answer]:
        """The best known first, but last those that only a way back through the start leads to.

        Who plays in Ada's club? She does, but is the last to name, and so is her home town.
        """
        onward = Search(self._program, self._graph, self._score, returns=False)
        found = onward._best(onward.ends, most)
        return found + self._best(np.setdiff1d(self.ends, onward.ends), most - len(found))

    def _best(self, ends: np.ndarray, most: int) -> list[Answer]:
        best = ends[(-self._graph.degrees[ends]).argsort(stable=True)[:most]].tolist()
        return [Answer(self._graph.names[end], self._score, self._facts(end)) for end in best]

    def _facts(self, end: int) -> tuple[Fact, ...]:
        return tuple(fact for walk in self._walks for fact in self._graph.trace(*walk, end))
