"""The engine that runs a Transformer with CTranslate2."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from duolect.decoding.request import Hypothesis, Query, Sampling
from duolect.models.example import Example
from duolect.models.settings import SearchSettings
from duolect.text.codec import Codec
from duolect.translation.ctranslate.repeats import Run, repeats_any, search_without_repeats
from duolect.translation.ctranslate.workers import Promise, Workers, gathered
from duolect.translation.engine import digit_ids, unwritten_ids
from duolect.translation.shortlist import Shortlist

_IMPOSSIBLE = -1e9  # the library fills a beam that has too few choices with scores below this


@dataclass(eq=False)
class CTranslate2Engine:
    workers: Workers
    codec: Codec
    shortlist: Shortlist | None = None
    samples_by_batch: bool = False
    longest_output: int = 1 << 30

    batch_tokens = 2_000_000  # the workers share it out in far smaller batches
    has_attention = True

    def __str__(self) -> str:
        return f"CTranslate2 {self.workers}"

    def search(
        self, queries: Sequence[Query], settings: SearchSettings, sampling: Sampling | None = None
    ) -> list[list[Hypothesis]]:
        # The library's rule against repeats could change a number that repeats a digit.
        apart = {
            number: self._search_sparing_digits(query, settings, sampling)
            for number, query in enumerate(queries if settings.no_repeat else ())
            if repeats_any(query.source, self._source_digits)
        }
        others = [query for number, query in enumerate(queries) if number not in apart]
        limits = [query.length_limit(settings) for query in others]
        found = iter(self._search(others, limits, settings, sampling))
        return [apart[n] if n in apart else next(found) for n in range(len(queries))]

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
        limits: Sequence[int],
        settings: SearchSettings,
        sampling: Sampling | None,
        forbidden: Collection[Run] = (),
    ) -> list[list[Hypothesis]]:
        options = self._options(queries, settings, forbidden)
        if sampling:
            sampling = sampling._replace(top_k=sampling.top_k * (sampling.top_k < self._size))
            options["use_vmap"] = False  # the draws are from the whole distribution

        def submit(numbers: list[int]) -> list[Promise]:
            chosen = [queries[number] for number in numbers]
            limit = min(max(limits[number] for number in numbers), self.longest_output)
            if sampling:
                return self.workers.sample(chosen, limit, sampling, **options)
            return self.workers.search(chosen, limit, **options)

        batches = self.workers.batches([len(query.source) * settings.beam for query in queries])
        if sampling and not self.samples_by_batch:
            batches = [[number] for number in range(len(queries))]
        found = [(result.hypotheses, result.scores) for result in gathered(submit, batches)]
        # A batch has one limit. What ran past its own is searched again, alone.
        overlong = [n for n, limit in enumerate(limits) if max(map(len, found[n][0])) > limit]
        alone = [[number] for number in overlong]
        for number, result in zip(overlong, gathered(submit, alone), strict=True):
            found[number] = result.hypotheses, result.scores
        return self._ranked(queries, found, settings.length_penalty)

    def _options(
        self, queries: Sequence[Query], settings: SearchSettings, forbidden: Collection[Run]
    ) -> dict[str, Any]:
        unwritten = [[token] for token in self._unwritten[settings.copies]]
        # With a list, a prefix and forbidden runs, the library can index past the list's end.
        is_listed = self.shortlist and all(
            self.shortlist.covers(query.source[0]) and not query.prefix for query in queries
        )
        return {
            "beam_size": settings.beam,
            "num_hypotheses": settings.beam,
            # With a penalty, the library stops once `beam` hypotheses have ended, even if a far
            # better one goes on. With none it waits for the leader; `_ranked` applies the penalty.
            "length_penalty": 0,
            "min_decoding_length": 1 + self._labels,
            "no_repeat_ngram_size": settings.no_repeat,
            "suppress_sequences": self.workers.named([*unwritten, *forbidden]),
            "use_vmap": bool(settings.shortlist and is_listed),
            "return_scores": True,
        }

    def _ranked(
        self,
        queries: Sequence[Query],
        found: list[tuple[list[list[str]], list[float]]],  # for each: hypotheses, and their totals
        penalty: float,
    ) -> list[list[Hypothesis]]:
        """A hypothesis that was cut at its limit gives up its last token for the end."""
        end, labels = self.codec.target.end_id, self._labels
        ranked = [list[Hypothesis]() for _ in queries]
        unscored: dict[tuple[int, ...], Example] = {}  # by the query's number and the ids
        for number, (query, (hypotheses, totals)) in enumerate(zip(queries, found, strict=True)):
            for tokens, total in zip(hypotheses, totals, strict=True):
                *ids, last = map(int, tokens)
                if total < _IMPOSSIBLE:
                    continue
                if last == end and len(query.prefix) <= labels:
                    ranked[number].append(
                        Hypothesis(ids, total / (len(tokens) - labels) ** penalty)
                    )
                else:  # the library scores no forced token
                    unscored[number, *ids] = Example(list(query.source), [*ids, end])
        for (number, *ids), own in zip(unscored, self.log_probs([*unscored.values()]), strict=True):
            if all(ids != other.ids for other in ranked[number]):
                score = sum(own[labels:]) / (len(own) - labels) ** penalty
                ranked[number].append(Hypothesis(ids, score))
        for own_hypotheses in ranked:
            own_hypotheses.sort(key=lambda hypothesis: -hypothesis.score)
        return ranked

    def _search_sparing_digits(
        self, query: Query, settings: SearchSettings, sampling: Sampling | None
    ) -> list[Hypothesis]:
        free, limit = settings.model_copy(update={"no_repeat": 0}), query.length_limit(settings)

        def search(prefix: Sequence[int], forbidden: Collection[Run]) -> list[Hypothesis]:
            return self._search(
                [query._replace(prefix=prefix)], [limit], free, sampling, forbidden
            )[0]

        return search_without_repeats(search, query.prefix, settings.no_repeat, self._digits)

    @property
    def _size(self) -> int:
        return len(self.codec.target)

    @property
    def _labels(self) -> int:
        """How many tokens of each prefix only name the language, and count in no score."""
        return int(self.codec.target.labels_languages)

    @cached_property
    def _unwritten(self) -> dict[bool, list[int]]:
        return {copies: unwritten_ids(self.codec.target, True, copies) for copies in (False, True)}

    @cached_property
    def _digits(self) -> set[int]:
        return set(digit_ids(self.codec.target))

    @cached_property
    def _source_digits(self) -> set[int]:
        return self._digits if self.codec.is_shared else set(digit_ids(self.codec.source))
