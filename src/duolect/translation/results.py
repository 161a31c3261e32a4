"""What a `Translator` gives for a text."""

from dataclasses import dataclass
from typing import NamedTuple

from duolect.translation.route import Candidate


class Word(NamedTuple):
    start: int  # in the text of its translation
    end: int
    confidence: float  # from 0 to 1


@dataclass(frozen=True)
class Translation:
    text: str
    score: float  # the mean log-probability of its tokens; 0 for a line that came back as it is
    alternatives: tuple[Candidate, ...] = ()  # the next best, in order
    confidence: float = 1.0  # from 0 to 1: that of its most doubtful sentence
    is_approved: bool = False  # whether it comes from a translation memory
    words: tuple[Word, ...] = ()  # if the option `words` asks for them
