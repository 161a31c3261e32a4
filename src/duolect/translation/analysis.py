"""What a model makes of a given pair: each token's probability, and the words' alignment."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from duolect.errors import InputError
from duolect.models.example import Example
from duolect.text.vocabulary import Vocabulary
from duolect.translation.route import MAX_TOKENS, Route


class Token(NamedTuple):
    text: str  # empty for the end of the sentence
    probability: float


@dataclass(frozen=True)
class PairScore:
    score: float  # the mean log-probability of the tokens
    tokens: list[Token]


@dataclass(frozen=True)
class Alignment:
    source_words: list[str]
    target_words: list[str]
    attention: list[list[float]]  # (target words, source words); each row sums to 1

    @property
    def links(self) -> list[tuple[int, int]]:
        """For each target word: the source word that it attends to most, and its own number."""
        return [(row.index(max(row)), number) for number, row in enumerate(self.attention) if row]


def score_pairs(route: Route, sources: Sequence[str], targets: Sequence[str]) -> list[PairScore]:
    results = []
    sources, targets = _normalised(route, sources, targets)
    found = route.log_probs(_examples(route, sources, targets))
    for text, log_probs in zip(targets, found, strict=True):
        tokens = [*route.codec.target.tokens(text, route.direction.target), ""]
        results.append(PairScore(fmean(log_probs), [*map(Token, tokens, map(math.exp, log_probs))]))
    return results


def align(route: Route, sources: Sequence[str], targets: Sequence[str]) -> list[Alignment]:
    if not route.engine.has_attention:
        raise InputError("This model has no attention, so it cannot align words.")
    results, codec = [], route.codec
    sources, targets = _normalised(route, sources, targets)
    found = route.attention(_examples(route, sources, targets))
    for source, target, attention in zip(sources, targets, found, strict=True):
        source_words, by_source = _words(codec.source, source, route.direction.source)
        target_words, by_target = _words(codec.target, target, route.direction.target)
        weights = by_target @ attention @ by_source.T + 1e-9
        rows = (weights / weights.sum(axis=1, keepdims=True)).tolist()
        results.append(Alignment(source_words, target_words, rows))
    return results


def _normalised(
    route: Route, sources: Sequence[str], targets: Sequence[str]
) -> tuple[list[str], list[str]]:
    if isinstance(sources, str) or isinstance(targets, str):
        raise InputError("Give a list of sources and a list of translations, not one string.")
    if len(sources) != len(targets):
        raise InputError(f"There are {len(sources)} sources, but {len(targets)} translations.")
    return route.normalise_sources(sources), route.normalise_targets(targets)


def _examples(route: Route, sources: Sequence[str], targets: Sequence[str]) -> list[Example]:
    encoded = route.encode_targets(targets)
    examples = list(map(Example, route.encode(sources), encoded))
    if any(example.length > MAX_TOKENS for example in examples):
        raise InputError(f"A text has more than {MAX_TOKENS} tokens. Give a sentence at a time.")
    return examples


def _words(vocabulary: Vocabulary, text: str, language: str) -> tuple[list[str], np.ndarray]:
    """The words of `text`, and a matrix (words, tokens) that says which tokens spell each."""
    tokens, words, owners = vocabulary.tokens(text, language), list[str](), []
    for token in tokens:
        if not words or (words[-1] and vocabulary.starts_word(token)):
            words.append("")
        words[-1] += token.strip()
        owners.append(len(words) - 1)
    kept = [number for number, word in enumerate(words) if word]  # white space is no word
    return [words[number] for number in kept], np.equal.outer(kept, owners).astype(float)
