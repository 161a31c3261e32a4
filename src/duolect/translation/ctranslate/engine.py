"""The engine that runs a Transformer with CTranslate2."""

import math
import threading
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import ctranslate2
import numpy as np

from duolect.decoding.request import Hypothesis, Query, Sampling
from duolect.models.example import Example
from duolect.models.settings import SearchSettings
from duolect.text.codec import Codec
from duolect.translation.ctranslate.conversion import numerals
from duolect.translation.engine import batches_by_length, digit_ids, unwritten_ids

_CPU_TOKENS, _GPU_TOKENS = 2_000, 60_000  # in the batch of one worker, over all hypotheses
_LEAST_TOKENS = 100  # below this, another worker saves less than it costs
_SEEDING = threading.Lock()  # the library has one seed for the whole process


class CTranslate2Engine:
    """It cuts a batch into smaller ones, which the library's workers take side by side.

    The library knows each token by the numeral of its id.
    """

    batch_tokens = 2_000_000
    has_attention = True

    def __init__(
        self, translator: ctranslate2.Translator, codec: Codec, *, samples_by_batch: bool = False
    ) -> None:
        self._translator, self._target = translator, codec.target
        self._samples_by_batch = samples_by_batch
        self._tokens = _CPU_TOKENS if translator.device == "cpu" else _GPU_TOKENS
        self._numerals = numerals(max(len(codec.source), len(codec.target)))
        self._unwritten = self._named([token] for token in unwritten_ids(codec.target, True))

    def __str__(self) -> str:
        precision = self._translator.compute_type.partition("_")[0]
        return f"CTranslate2 {precision} on {self._translator.device}"

    def search(
        self, queries: Sequence[Query], settings: SearchSettings, sampling: Sampling | None = None
    ) -> list[list[Hypothesis]]:
        if not settings.no_repeat:
            return self._search(queries, settings, sampling)
        # The library's own rule forbids repeated digits too, which would change a number.
        plain = [query for query in queries if not self._repeats_a_digit(query)]
        found = iter(self._search(plain, settings, sampling))
        return [
            self._search_sparing_digits(query, settings, sampling)
            if self._repeats_a_digit(query)
            else next(found)
            for query in queries
        ]

    def log_probs(self, examples: Sequence[Example]) -> list[list[float]]:
        def score(numbers: list[int]) -> list[Any]:
            sources = self._named(examples[n].source for n in numbers)
            targets = self._named(examples[n].target[:-1] for n in numbers)  # it adds the end
            return self._translator.score_batch(
                sources, targets, max_input_length=0, asynchronous=True
            )

        batches = self._batches([2 * example.length for example in examples])
        return [result.log_probs for result in _gathered(score, batches)]

    def attention(self, examples: Sequence[Example]) -> list[np.ndarray]:
        def force(numbers: list[int]) -> list[Any]:
            queries = [Query(examples[n].source, examples[n].target[:-1]) for n in numbers]
            limit = max(len(examples[n].target) for n in numbers)
            return self._submit(queries, limit, beam_size=1, return_attention=True)

        results = _gathered(force, self._batches([example.length for example in examples]))
        return [
            np.array(result.attention[0][: len(example.target)], np.float32)
            for result, example in zip(results, examples, strict=True)
        ]

    def _search(
        self,
        queries: Sequence[Query],
        settings: SearchSettings,
        sampling: Sampling | None,
        forbidden: Iterable[Sequence[int]] = (),
        limit: int | None = None,  # in place of each query's own
    ) -> list[list[Hypothesis]]:
        limits = [limit or query.length_limit(settings) for query in queries]
        options = {
            "beam_size": settings.beam,
            "num_hypotheses": settings.beam,
            # With a penalty it stops once `beam` hypotheses have ended, even if a far better one
            # is still going. With none it waits for the leader, and the penalty is applied here.
            "length_penalty": 0,
            "return_scores": True,
            "no_repeat_ngram_size": settings.no_repeat,
            "suppress_sequences": self._unwritten + self._named(forbidden),
        }

        def submit(numbers: list[int]) -> list[Any]:
            chosen, limit = [queries[n] for n in numbers], max(limits[n] for n in numbers)
            if sampling:
                return self._sample(chosen, limit, sampling, options)
            return self._submit(chosen, limit, **options)

        batches = self._batches([len(query.source) * settings.beam for query in queries])
        if sampling and not self._samples_by_batch:
            batches = [[number] for number in range(len(queries))]
        results = _gathered(submit, batches)
        found = [result.hypotheses for result in results]
        # A batch has one limit. What ran past its own is searched again, among its equals.
        overlong = defaultdict[int, list[int]](list)
        for number, limit in enumerate(limits):
            if max(map(len, found[number])) > limit:
                overlong[limit].append(number)
        for numbers in overlong.values():
            for number, again in zip(numbers, submit(numbers), strict=True):
                results[number] = again.result()
                found[number] = results[number].hypotheses
        return self._ranked(queries, found, [result.scores for result in results], settings)

    def _ranked(
        self,
        queries: Sequence[Query],
        found: list[list[list[str]]],
        totals: list[list[float]],
        settings: SearchSettings,
    ) -> list[list[Hypothesis]]:
        """Each hypothesis ends with the end id, which takes the last place of one that was cut."""
        end, penalty = self._target.end_id, settings.length_penalty
        ranked, unscored = list[list[Hypothesis]](), list[tuple[int, list[int]]]()
        for number, (query, hypotheses, own) in enumerate(zip(queries, found, totals, strict=True)):
            ranked.append([])
            for tokens, total in zip(hypotheses, own, strict=True):
                *ids, last = map(int, tokens)
                if total < -1e30:  # it fills a beam that had too few choices
                    continue
                if query.prefix or last != end:  # the library scores no forced token
                    unscored.append((number, ids))
                else:
                    ranked[-1].append(Hypothesis(ids, total / len(tokens) ** penalty))
        examples = [Example(list(queries[number].source), [*ids, end]) for number, ids in unscored]
        for (number, ids), log_probs in zip(unscored, self.log_probs(examples), strict=True):
            if all(ids != other.ids for other in ranked[number]):
                ranked[number].append(Hypothesis(ids, sum(log_probs) / len(log_probs) ** penalty))
        for hypotheses in ranked:
            hypotheses.sort(key=lambda hypothesis: -hypothesis.score)
        return ranked

    def _submit(self, queries: Sequence[Query], limit: int, **options: Any) -> list[Any]:
        """Hand one batch to the next free worker. Gives a promise for each query."""
        prefixes = self._named(query.prefix for query in queries)
        return self._translator.translate_batch(
            self._named(query.source for query in queries),
            prefixes if any(prefixes) else None,
            max_input_length=0,
            max_decoding_length=limit,
            return_end_token=True,
            asynchronous=True,
            **options,
        )

    def _sample(
        self, queries: Sequence[Query], limit: int, sampling: Sampling, options: dict[str, Any]
    ) -> list[Any]:
        """The draws depend on the seed and on these queries alone."""
        key = sampling.seed, [(query.draw, *query.source) for query in queries]
        with _SEEDING:
            ctranslate2.set_random_seed(zlib.crc32(repr(key).encode()) >> 1)
            promises = self._submit(
                queries,
                limit,
                sampling_temperature=sampling.temperature,
                sampling_topk=min(sampling.top_k, len(self._target)),
                sampling_topp=sampling.top_p,
                **options,
            )
            promises[0].result()
        return promises

    @cached_property
    def _digits(self) -> set[int]:
        return set(digit_ids(self._target))

    def _repeats_a_digit(self, query: Query) -> bool:
        counts = Counter(token for token in (*query.source, *query.prefix) if token in self._digits)
        return counts.total() > len(counts)

    def _search_sparing_digits(
        self, query: Query, settings: SearchSettings, sampling: Sampling | None
    ) -> list[Hypothesis]:
        """Search freely, keep what precedes the first repeat, forbid its runs, and search on."""
        size, given, limit = settings.no_repeat, len(query.prefix), query.length_limit(settings)
        free = settings.model_copy(update={"no_repeat": 0})

        def runs(ids: Sequence[int]) -> dict[tuple[int, ...], int]:
            """Each run that may not come again, with the place where it first ends."""
            ends = (end for end in reversed(range(size - 1, len(ids))) if self._is_bound(ids[end]))
            return {tuple(ids[end - size + 1 : end + 1]): end for end in ends}

        def first_repeat(ids: list[int]) -> int | None:
            seen, ends = runs(ids), range(max(given, size), len(ids))
            return next(
                (n for n in ends if seen.get(tuple(ids[n - size + 1 : n + 1]), n) < n), None
            )

        while True:
            (found,) = self._search([query], free, sampling, runs(query.prefix), limit)
            if not found or (place := first_repeat(found[0].ids)) is None:
                return [each for each in found if first_repeat(each.ids) is None]
            query = query._replace(prefix=found[0].ids[:place])

    def _is_bound(self, token: int) -> bool:
        return token not in self._digits

    def _batches(self, lengths: Sequence[int]) -> list[list[int]]:
        """The longest come first, so that the workers finish together."""
        share = math.ceil(sum(lengths) / self._translator.num_translators)
        tokens = self._tokens if self._translator.num_translators == 1 else share
        return [*batches_by_length(lengths, min(self._tokens, max(tokens, _LEAST_TOKENS)))][::-1]

    def _named(self, rows: Iterable[Iterable[int]]) -> list[list[str]]:
        name = self._numerals.__getitem__
        return [list(map(name, row)) for row in rows]


def _gathered(submit: Callable[[list[int]], list[Any]], batches: list[list[int]]) -> list[Any]:
    """Submit every batch of numbers, then wait. Gives the results in the order of the numbers."""
    promises: dict[int, Any] = {}
    for numbers in batches:
        promises.update(zip(numbers, submit(numbers), strict=True))
    return [promises[number].result() for number in range(len(promises))]
