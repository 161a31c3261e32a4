"""A translation as a row of pieces, which can be replaced and have tags put between them."""

import itertools
from dataclasses import dataclass, field

from duolect.text.units import Place, unit_places
from duolect.translation.faithful.tasks import Demand, Task
from duolect.translation.markup import Marked


@dataclass
class Piece:
    """A word or a mark of a translation, or what met a demand."""

    gap: str  # the white space before it
    content: Marked
    confidence: float = 1.0
    evidence: dict[Place, float] = field(default_factory=dict)  # that it comes from a range
    demand: Demand | None = None
    origin: float = 0.0  # the place in the prompt that it comes from

    @property
    def text(self) -> str:
        """With a letter for each tag."""
        return "".join(part if isinstance(part, str) else "x" for part in self.content)

    @property
    def is_word(self) -> bool:
        return self.text[0].isalnum()


def untranslated(task: Task) -> list[Piece]:
    """For a sentence that has nothing for a network to do."""
    demands = {each.start: each for each in task.demands}
    within = {place for each in task.demands for place in range(each.start + 1, each.end)}
    edges = (place for each in (*unit_places(task.text), *task.ranges) for place in each)
    cuts = {*edges, *demands, *(each.end for each in task.demands)} - within
    pieces, gap = [], ""
    for start, end in itertools.pairwise(sorted(cuts)):
        text, demand = task.text[start:end], demands.get(start)
        if text.isspace():
            gap += text
            continue
        evidence = {each: float(each[0] <= start < each[1]) for each in task.ranges}
        pieces.append(Piece(gap, demand.content if demand else (text,), 1.0, evidence, demand))
        gap = ""
    return pieces
