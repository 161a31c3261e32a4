"""What the network reads for a turn. Training and chatting both ask here."""

from collections.abc import Sequence
from typing import NamedTuple

from duolect.dialogue.script import Turn
from duolect.dialogue.wording import detokenised, word_spans
from duolect.models.direction import Direction

DIRECTION = Direction("prompt", "reply")  # no real languages, so that none is assumed
VALUE = "▣"  # stands for the value of a fact, so that the network cannot get it wrong
_PROMPT_WORDS, _EARLIER_WORDS = 80, 25
_CHARACTERS_IN_A_WORD = 12  # at the most, on average


class Prompt(NamedTuple):
    text: str
    context: tuple[str, ...] = ()


def prompt_for(text: str, earlier: Sequence[Turn], turns: int, relation: str = "") -> Prompt:
    """`relation` is that of the fact which the reply should state."""
    context = [_end_of(turn.text, _EARLIER_WORDS) for turn in earlier[-turns:] if turns]
    fact = [f"{relation} {VALUE}"] if relation else []
    return Prompt(_end_of(text, _PROMPT_WORDS), (*context, *fact))


def _end_of(text: str, words: int) -> str:
    """The end of a long turn is what a reply answers."""
    text = text.replace(VALUE, "")[-words * _CHARACTERS_IN_A_WORD :]
    spans = word_spans(text) if len(text) > words else []
    return detokenised(text[spans[-words][0] :] if len(spans) > words else text)
