"""The record of one translated segment."""

from typing import NamedTuple

from duolect.translation.markup import DOUBTFUL


class Segment(NamedTuple):
    """Its texts are plain, with `{1}` for something that is not text."""

    place: str  # such as "line 12"
    source: str
    text: str
    confidence: float  # from 0 to 1
    is_approved: bool = False  # whether it comes from a translation memory

    @property
    def is_doubtful(self) -> bool:
        return self.confidence < DOUBTFUL
