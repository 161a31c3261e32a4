"""Telling the served languages apart by asking the models, so it works for a private code too.

Two things speak for a language. Its model's vocabulary spells the text in few tokens. And where a
vocabulary holds several languages, the decoder expects the tokens of the one that it is asked to
write, and all but rules out those that it has only ever read.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from duolect.models.direction import Direction
from duolect.models.example import Example
from duolect.server.codes import public_code
from duolect.server.worker import Worker
from duolect.text.splitting import has_letters
from duolect.text.vocabulary import Vocabulary
from duolect.translation.route import Route
from duolect.translation.translator import Translator

_SAMPLE = 160  # characters
_UNKNOWN_LETTER = 3.0  # the cost, in nats, of each letter of a word that a vocabulary lacks
# A token counts for a written language by how far its log-probability is above chance plus one.
_NEUTRAL, _MOST_AGAINST, _MOST_FOR = 1.0, -8.0, 3.0
_TEMPERATURE = 3.0  # tokens are not independent witnesses


class Guess(NamedTuple):
    language: str
    confidence: float  # from 0 to 100


class _Evidence(NamedTuple):
    cost: float  # of spelling the text, in nats
    is_readable: bool  # whether the vocabulary knows most of its letters
    leaning: float  # of the decoder; 0 if it was not asked


@dataclass(frozen=True)
class _Witness:
    """A task: what one model makes of the idea that a text is in one of its languages."""

    translator: Translator
    direction: Direction
    is_written: bool  # whether the language is the direction's target
    most_for: float  # a written language must not outshout one that the decoder cannot speak for

    @property
    def language(self) -> str:
        return self.direction[self.is_written]

    def __call__(self, texts: Sequence[str]) -> list[_Evidence]:
        route = self.translator.route(self.direction.target, self.direction.source)
        texts = route.normalisation.apply(texts, self.language)
        vocabulary = route.codec.target if self.is_written else route.codec.source
        is_asked = self.is_written and route.codec.is_shared
        leanings = self._leanings(route, texts) if is_asked else [0.0] * len(texts)
        return [
            _Evidence(*_spelling(vocabulary, text, self.language), leaning)
            for text, leaning in zip(texts, leanings, strict=True)
        ]

    def _leanings(self, route: Route, texts: Sequence[str]) -> Iterator[float]:
        """With no source the decoder is lost, and with the text as its source it copies too
        readily. The mean of the two is surer than either.
        """
        targets = route.codec.encode_targets(texts, route.direction)
        sources = route.encode([*texts, *[""] * len(texts)])
        found = route.log_probs(list(map(Example, sources, targets * 2)))
        neutral = _NEUTRAL - math.log(len(route.codec.target))
        written = route.shortlist.written_after(sources[0][0]) if route.shortlist else []
        for ids, *both in zip(targets, found[: len(texts)], found[len(texts) :], strict=True):
            tokens = np.mean(both, axis=0)[:-1]
            if written:  # a small decoder may follow the text, whichever language it is asked for
                tokens[~np.isin(ids[:-1], written)] = -np.inf
            yield float((tokens - neutral).clip(_MOST_AGAINST, self.most_for).sum())


def _spelling(vocabulary: Vocabulary, text: str, language: str) -> tuple[float, bool]:
    ids, tokens = vocabulary.encode(text, language), vocabulary.tokens(text, language)
    letters = [sum(map(str.isalpha, token)) for token in tokens]
    lacking = sum(n for n, id in zip(letters, ids, strict=False) if id == vocabulary.unknown_id)
    # A character that is spelt in bytes follows a token that stands for no text.
    in_bytes = sum(n for n, before in zip(letters[1:], tokens, strict=False) if not before)
    cost = len(ids) * math.log(len(vocabulary)) + _UNKNOWN_LETTER * lacking
    return cost, 2 * (lacking + in_bytes) < sum(letters)


def _witnesses(translator: Translator) -> list[_Witness]:
    directions = translator.directions
    written = {way.target: way for way in directions}
    only_read = {way.source: way for way in directions if way.source not in written}
    most_for = _MOST_FOR if only_read else math.inf
    return [
        _Witness(translator, way, ways is written, most_for)
        for ways in (only_read, written)
        for way in ways.values()
    ]


async def detect(
    texts: Sequence[str], translators: Sequence[Translator], worker: Worker
) -> list[Guess]:
    """The languages that the texts may be in, best first. None if no model can read them."""
    sample, scores = _sample(texts), dict[str, float]()
    for translator in translators if sample else ():
        found = {
            public_code(witness.language): (await worker.run(witness, [sample], len))[0]
            for witness in _witnesses(translator)
        }
        strongest = max(evidence.leaning for evidence in found.values())
        for code, (cost, is_readable, leaning) in found.items():
            if is_readable:
                scores[code] = max(scores.get(code, -math.inf), leaning - strongest - cost)
    ranked = sorted(scores, key=lambda code: -scores[code])
    odds = [math.exp((scores[code] - scores[ranked[0]]) / _TEMPERATURE) for code in ranked]
    shares = (round(100 * each / sum(odds), 1) for each in odds)
    return [Guess(code, share) for code, share in zip(ranked, shares, strict=True) if share]


def _sample(texts: Sequence[str]) -> str:
    """Words from the longest lines, which are the likeliest to be prose."""
    lines = (line for text in texts for line in text.split("\n"))
    longest = " ".join(sorted(lines, key=len, reverse=True)[:_SAMPLE])[: 20 * _SAMPLE]
    words = (word for word in longest.split() if has_letters(word) and not {*word} & {*"/@{=_"})
    return " ".join(words)[:_SAMPLE]
