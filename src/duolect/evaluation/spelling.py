"""What it costs to spell the words that a vocabulary lacks.

A network of whole words pays one token for any unknown word, where one of subwords pays for every
letter. Their likelihoods compare only once the first has paid for the letters too.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from duolect.text.vocabulary import Vocabulary

_CONTEXT = 3  # bytes
_PRIOR = 8  # counts that a context lends to the next shorter one
_EDGE = b" "  # no word holds a space


class Speller:
    """An interpolated n-gram model of the bytes of words."""

    def __init__(self, words: Iterable[str]) -> None:
        runs = [run[cut:] for word in words for run in _runs(word) for cut in range(len(run))]
        self._runs, self._contexts = Counter(runs), Counter(run[:-1] for run in runs)

    def cost(self, word: str) -> float:
        """In nats, with the word's end."""
        return -sum(math.log(self.chance(run)) for run in _runs(word))

    def chance(self, run: bytes) -> float:
        """Of its last byte, after the others."""
        shorter = self.chance(run[1:]) if run[1:] else 1 / 256
        return (self._runs[run] + _PRIOR * shorter) / (self._contexts[run[:-1]] + _PRIOR)


def _runs(word: str) -> Iterator[bytes]:
    padded = _EDGE * _CONTEXT + word.encode() + _EDGE
    return (padded[start : start + _CONTEXT + 1] for start in range(len(padded) - _CONTEXT))


def spelling_cost(vocabulary: Vocabulary, texts: Sequence[str], language: str) -> float:
    """The nats of the unknown words in `texts`, if they are spelt like the known ones."""
    if not vocabulary.is_closed:
        return 0.0
    speller = Speller(vocabulary.word_ids())
    return sum(
        speller.cost(word)
        for text, ids in zip(texts, vocabulary.encode_all(texts, language), strict=True)
        for word, token in zip(vocabulary.tokens(text, language), ids, strict=True)
        if token == vocabulary.unknown_id
    )
