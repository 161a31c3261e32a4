"""The engine that runs a Transformer with CTranslate2."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from duolect.decoding.request import GUESSING, Hypothesis, Query, Sampling, by_score
from duolect.models.example import Example
from duolect.models.settings import SearchSettings
from duolect.text.codec import Codec
from duolect.translation.ctranslate.repeats import (
    Run,
    bars_a_digit,
    repeats_any,
    search_without_repeats,
)
from duolect.translation.ctranslate.workers import Promise, Workers, gathered
from duolect.translation.engine import digit_ids, unwritten_ids
from duolect.translation.shortlist import Shortlist

_IMPOSSIBLE = -1e9  # the library fills a beam that has too few choices with scores below this


class _Output(NamedTuple):
    ids: list[int]  # with the end, if it got there
    total: float  # their log-probability

    @property
    def mean(self) -> float:
        return self.total / len(self.ids)


def _outputs(result: Any) -> list[_Output]:
    both = zip(result.hypotheses, result.scores, strict=True)
    return [_Output(list(map(int, tokens)), total) for tokens, total in both]


@dataclass(eq=False)
class CTranslate2Engine:
    workers: Workers
    codec: Codec
    shortlist: Shortlist | None = None
    samples_by_batch: bool = False
    longest_output: int = 1 << 30
    is_wide: bool = False  # then a further pass over a poor output is too dear

    batch_tokens = 2_000_000  # the workers share it out in far smaller batches
    has_attention = True

    def __str__(self) -> str:
        return f"CTranslate2 {self.workers}"

    def search(
        self, queries: Sequence[Query], settings: SearchSettings, sampling: Sampling | None = None
    ) -> list[list[Hypothesis]]:
        limits = [self._limit(query, settings) for query in queries]
        found = self._search(queries, limits, settings, sampling)
        # The library's rule against repeats could change a number that repeats a digit.
        size = settings.no_repeat
        for number, query in enumerate(queries if size else ()):
            if repeats_any(query.source, self._source_digits) and any(
                bars_a_digit(each.ids, size, self._digits) for each in found[number]
            ):
                found[number] = self._search_sparing_digits(query, settings, sampling)
        return found

    def log_probs(self, examples: Sequence[Example]) -> list[list[float]]:
        def score(numbers: list[int]) -> list[Promise]:
            return self.workers.score([examples[number] for number in numbers])

        # Scoring holds the logits of every position at once, so its batches are smaller.
        batches = self.workers.batches([4 * example.length for example in examples])
        return [result.log_probs for result in gathered(score, batches)]

    def attention(self, examples: Sequence[Example]) -> list[np.ndarray]:
        def force(numbers: list[int]) -> list[Promise]:
            queries = [Query(examples[n].source, examples[n].target[:-1]) for n in numbers]
            limit = max(len(examples[number].target) for number in numbers)
            return self.workers.search(queries, limit, beam_size=1, return_attention=True)

        results = gathered(force, self.workers.batches([example.length for example in examples]))
        return [
            np.array(result.attention[0][: len(example.target)], np.float32)
            for result, example in zip(results, examples, strict=True)
        ]

    def _search(
        self,
        queries: Sequence[Query],
        limits: list[int],
        settings: SearchSettings,
        sampling: Sampling | None,
        forbidden: Collection[Run] = (),
    ) -> list[list[Hypothesis]]:
        if sampling:
            sampling = sampling._replace(top_k=sampling.top_k * (sampling.top_k < self._size))
            settings = settings.model_copy(update={"shortlist": False})  # it draws from all
        options = self._options(queries, settings, forbidden)

        def submit(numbers: list[int]) -> list[Promise]:
            chosen = [queries[number] for number in numbers]
            limit = max(limits[number] for number in numbers)
            if sampling:
                return self.workers.sample(chosen, limit, sampling, **options)
            return self.workers.search(chosen, limit, **options)

        lengths = [len(query.source) * settings.beam for query in queries]
        batches = self.workers.batches(lengths)
        if sampling and not self.samples_by_batch:
            batches = [[number] for number in range(len(queries))]
        found = list(map(_outputs, gathered(submit, batches)))
        # A batch has one limit. What ran past its own can be cut there, but a beam would have
        # kept others by then, so it is searched again.
        overlong = [
            number
            for number, own in enumerate(found if settings.beam > 1 else ())
            if max(len(each.ids) for each in own) > limits[number] and not self._is_guess(own[0])
        ]
        again = self._by_limit(overlong, limits, lengths)
        for number, result in zip(overlong, gathered(submit, again), strict=True):
            found[number] = _outputs(result)
        return self._ranked(queries, found, limits, settings)

    def _by_limit(self, numbers: list[int], limits: list[int], sizes: list[int]) -> list[list[int]]:
        """Batches whose members have the same limit."""
        alike = groupby(sorted(numbers, key=limits.__getitem__), limits.__getitem__)
        return [
            [own[place] for place in batch]
            for own in (list(group) for _, group in alike)
            for batch in self.workers.batches([sizes[number] for number in own])
        ]

    def _options(
        self, queries: Sequence[Query], settings: SearchSettings, forbidden: Collection[Run]
    ) -> dict[str, Any]:
        # With a list, a prefix and forbidden runs, the library can index past the list's end.
        listed = self.shortlist if settings.shortlist else None
        is_listed = listed is not None and all(
            listed.covers(query.source[0]) and not query.prefix for query in queries
        )
        unwritten = [[token] for token in self._unwritten[settings.copies, is_listed]]
        return {
            "beam_size": settings.beam,
            "num_hypotheses": settings.beam,
            # With a penalty, the library stops once `beam` hypotheses have ended, even if a far
            # better one goes on. With none it waits for the leader; `_ranked` applies the penalty.
            "length_penalty": 0,
            "min_decoding_length": 1 + self._labels,
            "no_repeat_ngram_size": settings.no_repeat,
            "suppress_sequences": self.workers.named([*unwritten, *forbidden]),
            "use_vmap": is_listed,
            "return_scores": True,
        }

    def _ranked(
        self,
        queries: Sequence[Query],
        found: list[list[_Output]],
        limits: list[int],
        settings: SearchSettings,
    ) -> list[list[Hypothesis]]:
        """An output that is cut at its limit gives up its last token for the end."""
        end, labels = self.codec.target.end_id, self._labels
        totals = [dict[tuple[int, ...], float]() for _ in queries]
        unscored: dict[tuple[int, tuple[int, ...]], Example] = {}  # by the query's number and ids
        for number, (query, limit) in enumerate(zip(queries, limits, strict=True)):
            for output in found[number]:
                ids = tuple(output.ids[:limit][:-1])
                is_cut = len(output.ids) > limit or output.ids[-1] != end
                if output.total < _IMPOSSIBLE:
                    continue
                # The library scores no forced token, and so no end after a cut. An estimate will
                # do for an output that the guard is about to replace.
                is_estimated = self._is_guess(output) or (self.is_wide and settings.guard)
                if len(query.prefix) > labels or (is_cut and not is_estimated):
                    unscored[number, ids] = Example(list(query.source), [*ids, end])
                elif is_cut:
                    totals[number].setdefault(ids, output.mean * len(ids) - math.log(self._size))
                else:
                    totals[number][ids] = output.total
        for (number, ids), own in zip(unscored, self.log_probs([*unscored.values()]), strict=True):
            totals[number].setdefault(ids, sum(own[labels:]))
        return [by_score(own.items(), settings.length_penalty, labels) for own in totals]

    def _search_sparing_digits(
        self, query: Query, settings: SearchSettings, sampling: Sampling | None
    ) -> list[Hypothesis]:
        free = settings.model_copy(update={"no_repeat": 0})
        limits = [self._limit(query, settings)]

        def search(prefix: Sequence[int], forbidden: Collection[Run]) -> list[Hypothesis]:
            asked = [query._replace(prefix=prefix)]
            return self._search(asked, limits, free, sampling, forbidden)[0]

        return search_without_repeats(search, query.prefix, settings.no_repeat, self._digits)

    def _is_guess(self, output: _Output) -> bool:
        return self.is_wide and output.mean < GUESSING

    def _limit(self, query: Query, settings: SearchSettings) -> int:
        return min(query.length_limit(settings), self.longest_output)

    @property
    def _size(self) -> int:
        return len(self.codec.target)

    @property
    def _labels(self) -> int:
        """How many tokens of each prefix only name the language, and count in no score."""
        return int(self.codec.target.labels_languages)

    @cached_property
    def _unwritten(self) -> dict[tuple[bool, bool], list[int]]:
        """By whether marks are copied, and whether the shortlist has left the rest out already."""
        listed = self.shortlist.ids if self.shortlist else set()
        return {
            (copies, is_listed): [
                token
                for token in unwritten_ids(self.codec.target, True, copies)
                if token in listed or not is_listed
            ]
            for copies in (False, True)
            for is_listed in (False, True)
        }

    @cached_property
    def _digits(self) -> set[int]:
        return set(digit_ids(self.codec.target))

    @cached_property
    def _source_digits(self) -> set[int]:
        return self._digits if self.codec.is_shared else set(digit_ids(self.codec.source))
