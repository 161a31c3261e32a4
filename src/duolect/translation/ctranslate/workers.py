"""The library's threads, which each take one small batch at a time."""

import math
import os
import threading
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import ctranslate2

from duolect.decoding.request import Query, Sampling
from duolect.models.example import Example
from duolect.translation.ctranslate.conversion import numerals
from duolect.translation.engine import batches_by_length

Promise = Any  # of the library's result for one sentence, which `result()` waits for

_CPU_TOKENS, _GPU_TOKENS = 2_000, 60_000  # in one batch, counted over all hypotheses
_LEAST_TOKENS = 100  # for fewer, another worker costs more than it saves
_SEEDING = threading.Lock()  # the library has one seed for the whole process


class Workers:
    """Nothing is cut short here, though by default the library cuts both input and output."""

    def __init__(self, start: Callable[[], ctranslate2.Translator], vocabulary_size: int) -> None:
        self._start, self._by_process = start, dict[int, ctranslate2.Translator]()
        self._tokens = _CPU_TOKENS if self._translator.device == "cpu" else _GPU_TOKENS
        self._numerals = numerals(vocabulary_size)

    @property
    def _translator(self) -> ctranslate2.Translator:
        """Threads do not survive a fork, so a child would wait for its parent's for ever."""
        if (process := os.getpid()) not in self._by_process:
            self._by_process[process] = self._start()
        return self._by_process[process]

    def __str__(self) -> str:
        return f"{self._translator.compute_type.partition('_')[0]} on {self._translator.device}"

    def batches(self, lengths: Sequence[int]) -> list[list[int]]:
        """Numbers, with work for every worker. The longest come first, so all end together."""
        tokens = self._tokens
        if (workers := self._translator.num_translators) > 1:
            tokens = min(tokens, max(_LEAST_TOKENS, math.ceil(sum(lengths) / workers)))
        return list(batches_by_length(lengths, tokens))[::-1]

    def score(self, examples: Sequence[Example]) -> list[Promise]:
        sources = self.named(example.source for example in examples)
        targets = self.named(example.target[:-1] for example in examples)  # it adds the end
        return self._translator.score_batch(sources, targets, max_input_length=0, asynchronous=True)

    def search(self, queries: Sequence[Query], limit: int, **options: Any) -> list[Promise]:
        prefixes = self.named(query.prefix for query in queries)
        return self._translator.translate_batch(
            self.named(query.source for query in queries),
            prefixes if any(prefixes) else None,
            max_input_length=0,
            max_decoding_length=limit,
            return_end_token=True,
            asynchronous=True,
            **options,
        )

    def sample(
        self, queries: Sequence[Query], limit: int, sampling: Sampling, **options: Any
    ) -> list[Promise]:
        """The draws depend on the seed and on these queries alone."""
        key = sampling.seed, [(query.draw, *query.source) for query in queries]
        with _SEEDING:
            ctranslate2.set_random_seed(zlib.crc32(repr(key).encode()) >> 1)
            promises = self.search(
                queries,
                limit,
                sampling_temperature=sampling.temperature,
                sampling_topk=sampling.top_k,
                sampling_topp=sampling.top_p,
                **options,
            )
            promises[0].result()
        return promises

    def named(self, rows: Iterable[Iterable[int]]) -> list[list[str]]:
        name = self._numerals.__getitem__
        return [list(map(name, row)) for row in rows]


def gathered(submit: Callable[[list[int]], list[Promise]], batches: list[list[int]]) -> list[Any]:
    """Submit every batch of numbers, then wait. Gives the results in the order of the numbers."""
    promises: dict[int, Promise] = {}
    for numbers in batches:
        promises.update(zip(numbers, submit(numbers), strict=True))
    return [promises[number].result() for number in sorted(promises)]
