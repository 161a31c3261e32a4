"""A passage's translations, joined from those of its sentences."""

import itertools
import re
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import NamedTuple

from duolect.translation.faithful.passage import Passage
from duolect.translation.faithful.placing import Block, assemble
from duolect.translation.faithful.rendering import Rendering
from duolect.translation.faithful.tasks import Task
from duolect.translation.markup import Marked, Tag
from duolect.translation.results import Translation, Word
from duolect.translation.route import Candidate


class Outcome(NamedTuple):
    pieces: list[tuple[str | Tag, float | None]]  # each word with its confidence
    score: float
    confidence: float
    is_approved: bool

    def parts(self) -> Marked:
        parts, filled = list[str | Tag](), (part for part, _ in self.pieces if part)
        for is_tag, run in itertools.groupby(filled, lambda part: isinstance(part, Tag)):
            own = list(run)
            parts += own if is_tag else ["".join(map(str, own))]
        return tuple(parts)

    def words(self) -> Iterator[Word]:
        start = 0
        for part, confidence in self.pieces:
            if confidence is not None and re.search(r"\w", str(part)):
                yield Word(start, start + len(part), confidence)
            start += len(part)


class Plan(NamedTuple):
    passage: Passage
    tasks: dict[int, Task]  # by their start in the passage's text

    def outcomes(self, found: Mapping[Task, list[Rendering]]) -> list[Outcome]:
        """The best translations of all its sentences together, then the second best, and so on."""
        ranked = [found[task] for task in self.tasks.values()]
        ranks = range(max(map(len, ranked), default=1))
        return [self._outcome([own[min(rank, len(own) - 1)] for own in ranked]) for rank in ranks]

    def _outcome(self, chosen: list[Rendering]) -> Outcome:
        blocks = [
            Block(start, start + len(task.text), rendering.pieces)
            for (start, task), rendering in zip(self.tasks.items(), chosen, strict=True)
        ]
        # Where a tag had to be placed, the result is no longer what was approved.
        approved = [bool(t.approved) and not (t.ranges or t.demands) for t in self.tasks.values()]
        return Outcome(
            list(assemble(self.passage, blocks)),
            fmean([each.score for each in chosen if each.score] or [0.0]),
            min((each.confidence for each in chosen), default=1.0),
            bool(approved) and all(approved),
        )


def as_translation(outcomes: list[Outcome], has_words: bool) -> Translation:
    scores: dict[str, float] = {}
    for each in outcomes:
        scores.setdefault("".join(map(str, each.parts())), each.score)
    best, (first, *others) = outcomes[0], map(Candidate._make, scores.items())
    words = tuple(best.words()) if has_words else ()
    return Translation(*first, tuple(others), best.confidence, best.is_approved, words)
