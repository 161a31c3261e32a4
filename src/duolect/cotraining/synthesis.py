"""The E-step: hidden sources for real sentences, with their weights."""

import math
import random
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from duolect.corpus.pair import Pair, sentence_key
from duolect.cotraining.dictionary import words_of
from duolect.cotraining.settings import EmSettings
from duolect.decoding.request import Sampling
from duolect.models.direction import Direction
from duolect.translation.route import Route, Sentence

_TOP_K = 10  # a sample from the whole vocabulary is slower, and its rare words are mostly wrong
_LEAST_BEAM = 4
_LOOP = re.compile(r"(\D{2,30}?)\1{3}")  # a phrase four times on end
_SLACK_LETTERS = 5
_MOST_RATIO = 2.0  # by which a length may differ from what is usual
_NOISED = "noised"
_DROPPED_WORDS, _SHUFFLE_DISTANCE = 0.1, 3  # the noise of Lample et al. 2018


def generator(route: Route, settings: EmSettings, seed: int) -> Route:
    """`route`, set to search as the E-step should."""
    beam = max(_LEAST_BEAM, settings.candidates) if settings.generation == "beam" else 1
    changes = {"beam": beam, "guard": False, "length_penalty": 1.0}
    sampling = Sampling(top_k=_TOP_K, seed=seed) if settings.generation == "sampling" else None
    return replace(route, search=route.search.model_copy(update=changes), sampling=sampling)


def hidden_sources(route: Route, sentences: Sequence[str], settings: EmSettings) -> list[Pair]:
    """Pairs for the other direction, whose targets are `sentences`."""
    asked = list(map(Sentence, sentences, map(tuple, route.encode(sentences))))
    pairs, way = [], route.direction.reversed()
    for sentence, found in zip(
        sentences, route.candidates(asked, settings.candidates), strict=True
    ):
        texts, means = zip(*found, strict=True)
        lengths = [len(ids) for ids in route.codec.encode_targets(texts, route.direction)]
        weights = weights_of(np.array(means), np.array(lengths), settings.weighting).tolist()
        pairs += [Pair(t, sentence, way, w, True) for t, w in zip(texts, weights, strict=True)]
    return pairs


def weights_of(means: np.ndarray, lengths: np.ndarray, weighting: str) -> np.ndarray:
    """Of one sentence's candidates, from the mean log-probability of their tokens."""
    totals = means * lengths
    if weighting == "probability":
        return np.exp(totals)
    if weighting == "posterior":
        return np.exp(totals - np.logaddexp.reduce(totals))
    return (np.exp(means) if weighting == "normalised" else np.ones(len(means))) / len(means)


def fault_of(pair: Pair, ratio: float) -> str | None:
    """Why a synthetic pair is not to be learnt from. A real target is `ratio` times its source."""
    if not pair.source:
        return "empty"
    if pair.corpus == _NOISED:
        return None
    if sentence_key(pair.source) == sentence_key(pair.target):
        return "copied"
    expected, found = len(pair.source) * ratio + _SLACK_LETTERS, len(pair.target) + _SLACK_LETTERS
    if abs(math.log(found / expected)) > math.log(_MOST_RATIO):
        return "ratio"
    return "looping" if _LOOP.search(pair.source) and not _LOOP.search(pair.target) else None


def passed_as_real(pair: Pair) -> Pair:
    """With no real pairs, nothing else teaches the network to translate a source with no tag."""
    return pair._replace(synthetic=pair.corpus == _NOISED)


def noised(sentence: str, direction: Direction, draw: random.Random) -> Pair:
    """A pair that rebuilds `sentence` from some of its words, a little out of order."""
    kept = [word for word in words_of(sentence) if draw.random() > _DROPPED_WORDS]
    places = [number + draw.uniform(0, _SHUFFLE_DISTANCE) for number in range(len(kept))]
    words = (word for _, word in sorted(zip(places, kept, strict=True)))
    return Pair(" ".join(words), sentence, direction, synthetic=True, corpus=_NOISED)
