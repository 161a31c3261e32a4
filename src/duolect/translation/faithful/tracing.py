"""Which words of a translation come from a range of its source, and how sure the network is.

Two signs agree on this better than either alone. A word comes from a range if it attends to it,
and if it becomes improbable once the range is erased. The second needs no attention.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duolect.models.example import Example
from duolect.text.units import Place
from duolect.translation.faithful.drafts import Draft
from duolect.translation.faithful.tasks import Demand
from duolect.translation.route import MAX_TOKENS, Route

_BY_ATTENTION = 0.6  # its share in the evidence
_BY_PLACE = 0.2  # the share of standing at the same place, for a network without attention
_CLEAR = 0.4  # evidence
_PARTICULAR = 0.9  # loss
_SURE = 0.25  # probability


class Trace(NamedTuple):
    confidence: np.ndarray  # (units,)
    evidence: dict[Place, np.ndarray]  # for a range of the task's text: (units,), from 0 to 1
    loss: dict[Place, np.ndarray]  # the share of each unit's probability that rests on the range
    origin: np.ndarray  # (units,): the place in the prompt's text that each unit comes from

    def sure_of(self, demands: list[Demand]) -> list[Demand]:
        """Those for which the network wrote probable words that it would not write for others."""

        def is_sure(place: Place) -> bool:
            evidence = self.evidence[place]
            own = evidence >= max(_CLEAR, 0.75 * evidence.max(initial=0))
            is_probable = own.any() and self.confidence[own].min() > _SURE
            return bool(is_probable and self.loss[place][own].max() > _PARTICULAR)

        return [each for each in demands if is_sure(each[:2])]


def trace(
    route: Route, asked: Sequence[tuple[Draft, Sequence[Place]]], *, scrambles: bool = False
) -> list[Trace]:
    """For each draft, the evidence for each of its ranges.

    A range that is scrambled, and not erased, shows which words are a guess at any unknown word.
    """
    examples = [_examples(route, *each, scrambles) for each in asked]
    log_probs = iter(route.log_probs([each for own in examples for each in own]))
    numbers = [n for n, own in enumerate(examples) if own[1:] and route.engine.has_attention]
    attention = dict(zip(numbers, route.attention([examples[n][0] for n in numbers]), strict=True))
    return [
        _traced(route, *asked[number], [next(log_probs)[:-1] for _ in own], attention.get(number))
        for number, own in enumerate(examples)
    ]


def _examples(
    route: Route, draft: Draft, ranges: Sequence[Place], scrambles: bool
) -> list[Example]:
    """The draft with its whole source, and then without each range."""
    if draft.is_guess:
        return []
    text, (target,) = draft.prompt.text, route.encode_targets([draft.text])
    sources = [text]
    for start, end in itertools.starmap(draft.prompt.place_of, ranges):
        other = text[start:end][::-1].capitalize() if scrambles else ""
        sources.append(" ".join((text[:start] + other + text[end:]).split()))
    examples = [Example(ids, target) for ids in route.encode(sources)]
    return examples if examples[0].length <= MAX_TOKENS else []


def _traced(
    route: Route,
    draft: Draft,
    ranges: Sequence[Place],
    log_probs: list[list[float]],  # (1 + ranges, tokens), or none for a guess or a text too long
    attention: np.ndarray | None,  # (tokens, source tokens)
) -> Trace:
    prompt = draft.prompt
    middles = np.array(draft.places, float).reshape(-1, 2).mean(axis=1)
    origin = middles * len(prompt.text) / max(1, len(draft.text))  # for want of better
    places = [prompt.place_of(*each) for each in ranges]
    near = [((start <= origin) & (origin < end)).astype(float) for start, end in places]
    if not log_probs:
        by_place = dict(zip(ranges, near, strict=True))
        return Trace(np.full(len(origin), draft.confidence), by_place, by_place, origin)
    spelling = _overlaps(draft.places, _token_places(route.target_tokens(draft.text), draft.text))
    by_unit = np.array(log_probs).reshape(len(log_probs), -1) @ spelling.T  # (1 + ranges, units)
    loss = 1 - np.exp((by_unit[1:] - by_unit[0]).clip(max=0))
    if attention is not None and attention.size:
        tokens = _token_places(route.source_tokens(prompt.text), prompt.text)
        weights = spelling @ attention + 1e-9  # (units, source tokens)
        # Some tokens draw attention from everywhere, and that says little.
        weights /= weights.sum(axis=0) ** 0.5
        weights /= weights.sum(axis=1, keepdims=True)
        origin = np.array(tokens).mean(axis=1)[weights.argmax(axis=1)]
        evidence = (1 - _BY_ATTENTION) * loss + _BY_ATTENTION * _overlaps(
            places, tokens
        ) @ weights.T
    else:
        evidence = (1 - _BY_PLACE) * loss + _BY_PLACE * np.array(near).reshape(loss.shape)
    by_range = (dict(zip(ranges, each, strict=True)) for each in (evidence, loss))
    return Trace(np.exp(by_unit[0]), next(by_range), next(by_range), origin)


def _token_places(tokens: list[str], text: str) -> list[Place]:
    """A token that is a space, or a part of a character, counts with what follows it."""
    places, done = [], 0
    for token in map(str.strip, tokens):
        while text[done : done + 1].isspace():
            done += 1
        # A published vocabulary may have changed some characters, and with that the lengths.
        start = max(done, text.find(token, done, done + len(token) + 2))
        places.append((start, start + max(1, len(token))))
        done = start + len(token)
    return places


def _overlaps(rows: Sequence[Place], columns: Sequence[Place]) -> np.ndarray:
    first, second = (np.array(each, int).reshape(-1, 2) for each in (rows, columns))
    return ((first[:, :1] < second[:, 1]) & (second[:, 0] < first[:, 1:])).astype(float)


def best_run(gains: np.ndarray, anchor: int, is_free: np.ndarray) -> range:
    """The run of free units around `anchor` whose gains have the greatest sum."""
    reaches = []
    for side in (slice(anchor - 1, None, -1) if anchor else slice(0), slice(anchor + 1, None)):
        sums = np.where(is_free[side], gains[side], -np.inf).cumsum()
        reaches.append(int(np.append(0, sums).argmax()))
    return range(anchor - reaches[0], anchor + reaches[1] + 1)
