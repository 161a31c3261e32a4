"""Ordering pairs by what trained models make of them, in both directions."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from duolect.corpus.pair import Pair
from duolect.corpus.spool import in_blocks, read_pairs, write_pairs
from duolect.errors import InputError
from duolect.evaluation.likelihood import as_read_by, token_log_probs
from duolect.models.direction import Direction
from duolect.text.languages import same_language
from duolect.translation.route import Route
from duolect.translation.translator import Translator

log = logging.getLogger(__name__)

_PAIRS_IN_MEMORY = 500_000


class Ranker:
    """Dual conditional cross-entropy (Junczys-Dowmunt 2018), as a log: 0 is best.

    A good pair is probable in both directions, and about equally so.
    """

    def __init__(self, models: Sequence[Translator], direction: Direction) -> None:
        self._forward = _route_for(models, direction)
        self._backward = _route_for(models, direction.reversed())
        if not (self._forward or self._backward):
            known = " and ".join(str(way) for model in models for way in model.directions)
            raise InputError(f"The model translates {known}, and the corpus is {direction}.")
        if not (self._forward and self._backward):
            log.warning(
                "Ranking by one direction only. For both, train with --both-ways, "
                "or give --model twice."
            )

    def scores(self, pairs: Sequence[Pair]) -> np.ndarray:
        ways = (self._forward, pairs), (self._backward, [pair.reversed() for pair in pairs])
        found = np.array([_mean_log_probs(route, own) for route, own in ways if route])
        return found.mean(axis=0) - np.ptp(found, axis=0)

    def ranked(self, pairs: Iterable[Pair], spool: Path) -> tuple[np.ndarray, Iterator[Pair]]:
        """The scores and the pairs, both from best to worst."""
        write_pairs(spool, pairs)
        scores = np.concatenate([[], *map(self.scores, in_blocks(read_pairs(spool)))])
        order = np.argsort(-scores, kind="stable")
        return scores[order], _in_order(spool, order)


def _route_for(models: Sequence[Translator], direction: Direction) -> Route | None:
    for model in models:
        for way in model.directions:
            if all(map(same_language, way, direction)):
                return model.route(way.target, way.source)
    return None


def _mean_log_probs(route: Route, pairs: Sequence[Pair]) -> list[float]:
    return list(map(fmean, token_log_probs(route, as_read_by(route, pairs))))


def _in_order(spool: Path, order: np.ndarray) -> Iterator[Pair]:
    for first in range(0, len(order), _PAIRS_IN_MEMORY):
        wanted = dict.fromkeys(order[first : first + _PAIRS_IN_MEMORY].tolist())
        found = {number: pair for number, pair in enumerate(read_pairs(spool)) if number in wanted}
        yield from map(found.__getitem__, wanted)
