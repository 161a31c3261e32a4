"""Answering from a graph by the paths that questions have taught.

The model knows relations and no entities, so any graph with those relations serves.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

import torch

from duolect.dialogue.knowledge.graph import Graph, Mention, Step
from duolect.dialogue.knowledge.network import FIRST_HEAD, PathReader, Paths
from duolect.dialogue.knowledge.questions import MOST_HOPS, Path, Program, Question, Search
from duolect.dialogue.reasoning import Stored, packed, padded, unpacked
from duolect.dialogue.script import Answer
from duolect.dialogue.wording import FUNCTION_WORDS

UNKNOWN, ENTITY = 1, 2  # ids
_PLAUSIBLE = math.log(0.05)  # beside the best path; a less likely one answers another question
_STEPS_TRIED, _PATHS_TRIED = 3, 5


class Description(Stored):
    words: tuple[str, ...]
    steps: tuple[Step, ...]
    plain_questions: tuple[str, ...]  # the patterns of those that hold only function words
    has_bare_answers: bool  # or else the answers were sentences around a value
    width: int = 64


class GraphReasoner:
    def __init__(self, description: Description) -> None:
        self.description = description
        self.network = PathReader(
            1 + ENTITY + len(self._ids), len(description.steps), description.width
        )

    @classmethod
    def restored(cls, saved: bytes) -> Self:
        description, weights = unpacked(saved, Description)
        reasoner = cls(description)
        reasoner.network.load_state_dict(weights)
        return reasoner

    def to_bytes(self) -> bytes:
        return packed(self.description, self.network)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.description.words, 1 + ENTITY)}

    def masked(self, words: Sequence[str], mention: Mention) -> list[int]:
        ids = [self._ids.get(word, UNKNOWN) for word in words]
        return [*ids[: mention.start], ENTITY, *ids[mention.stop :]]

    def new_places(self, question: Question) -> list[int]:
        """Of the words with a meaning of their own that no question in training had."""
        free = ((place, question.words[place]) for place in question.free_places)
        return [place for place, w in free if w not in self._ids and w not in FUNCTION_WORDS]

    def answers(self, question: Question, graph: Graph, most: int) -> list[Answer] | None:
        """None if `question` asks for no fact, and empty if the graph lacks that fact."""
        if (programs := self.programs(question)) is None:
            return None
        found = first_with_an_end(programs, graph)
        return found.answers(most) if found else []

    @torch.inference_mode()
    def programs(self, question: Question) -> list[tuple[float, Program]] | None:
        """What it may mean, with log-probabilities, best first. The graph has no say in that."""
        if not (mentions := [*question.mentions, *self._strangers(question)]):
            return None
        paths = self.network(padded([self.masked(question.words, each) for each in mentions]))
        used = [row for row, unused in enumerate(paths.lengths[:, 0].exp()) if unused < 0.5]
        if not used:
            return None
        if not all(mentions[row].nodes for row in used) or not self._understands(question):
            return []
        starts, programs = [mentions[row] for row in used], list[tuple[float, Program]]()
        for option in itertools.product(*(self._likely(paths, row) for row in used)):
            scores, own = zip(*option, strict=True)
            programs.append((sum(scores), list(zip(starts, own, strict=True))))
        return sorted(programs, reverse=True)

    def _strangers(self, question: Question) -> Iterator[Mention]:
        """Runs of new words. One that stands where an entity should is one that the graph lacks."""
        places = self.new_places(question) if self.description.has_bare_answers else []
        for _, own in itertools.groupby(enumerate(places), lambda each: each[1] - each[0]):
            span = [place for _, place in own]
            yield Mention(span[0], span[-1] + 1, ())

    def _understands(self, question: Question) -> bool:
        """A classifier finds a path for any question, also for one about something else."""
        if not self.description.has_bare_answers:
            return True
        content = sum(question.words[place] not in FUNCTION_WORDS for place in question.free_places)
        if not content:
            return pattern_of(question) in self.description.plain_questions
        return 3 * len(self.new_places(question)) <= content

    def _likely(self, paths: Paths, row: int) -> list[tuple[float, Path]]:
        steps, found = self.description.steps, []
        scores, numbers = paths.steps[row].topk(min(_STEPS_TRIED, len(steps)))
        heads = [
            list(zip(*own, strict=True))
            for own in zip(scores.tolist(), numbers.tolist(), strict=True)
        ]
        for length in range(1, MOST_HOPS + 1):
            for hops in itertools.product(*heads[FIRST_HEAD[length] : FIRST_HEAD[length + 1]]):
                score = float(paths.lengths[row, length]) + sum(score for score, _ in hops)
                found.append((score, tuple(steps[number] for _, number in hops)))
        found.sort(reverse=True)
        return [each for each in found[:_PATHS_TRIED] if each[0] >= found[0][0] + _PLAUSIBLE]


def pattern_of(question: Question) -> str:
    return " ".join(question.words[place] for place in question.free_places)


def first_with_an_end(programs: Sequence[tuple[float, Program]], graph: Graph) -> Search | None:
    searches = (Search(program, graph, score) for score, program in programs)
    return next((search for search in searches if len(search.ends)), None)
