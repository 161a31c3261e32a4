"""Marking the words in which a translation differs from its reference."""

from difflib import SequenceMatcher
from typing import NamedTuple

import regex

from duolect.text.splitting import UNSPACED_WORDS

_SHOWN_CHARACTERS = 1_000  # of each text, which bounds the size of a page
# A word, or one character where words are not spaced; each with the spaces around it.
_WORD = regex.compile(rf"\s*(?:[^\W{UNSPACED_WORDS}]+|\X)\s*")


class Span(NamedTuple):
    text: str
    differs: bool


def shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…"


def marked(text: str, other: str) -> list[Span]:
    """`text` in spans, of which those that `other` does not have in that place are marked."""
    words, others = (_WORD.findall(shortened(each)) for each in (text, other))
    ours, theirs = ([word.strip() for word in each] for each in (words, others))
    spans = []
    for change, start, end, _, _ in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        whole = "".join(words[start:end])
        core = whole.rstrip() if change != "equal" else ""
        spans += [Span(core, True), Span(whole[len(core) :], False)]
    return [span for span in spans if span.text]
