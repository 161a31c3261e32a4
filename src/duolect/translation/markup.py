"""Prose with inline tags, as documents hold it."""

from typing import Literal, NamedTuple

DOUBTFUL = 0.5  # a segment or a word with less confidence is worth a look


class Tag(NamedTuple):
    """The start or the end of a styled span, or something that stands alone, as a picture does."""

    kind: Literal["open", "close", "single"]
    number: int  # unique in its segment, except that a span's two ends share one


Marked = tuple[str | Tag, ...]  # its spans nest properly


class MarkedTranslation(NamedTuple):
    parts: Marked  # with each tag of the source once, properly nested
    confidence: float  # from 0 to 1
    is_approved: bool = False  # whether it comes from a translation memory
