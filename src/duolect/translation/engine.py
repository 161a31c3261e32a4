"""What runs a network for a `Translator`: ids in, ids out."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from duolect.corpus.copying import mark_ids
from duolect.decoding.request import Hypothesis, Query, Sampling
from duolect.models.example import Example
from duolect.models.settings import SearchSettings
from duolect.text.vocabulary import Vocabulary


class Engine(Protocol):
    """Each method takes one batch."""

    batch_tokens: int  # the size of batch at which it is fastest, counted over all hypotheses
    has_attention: bool

    def search(
        self, queries: Sequence[Query], settings: SearchSettings, sampling: Sampling | None = None
    ) -> list[list[Hypothesis]]:
        """The hypotheses for each query, best first."""

    def log_probs(self, examples: Sequence[Example]) -> list[list[float]]:
        """The log-probability of each target token."""

    def attention(self, examples: Sequence[Example]) -> list[np.ndarray]:
        """Weights (target tokens, source tokens)."""


def unwritten_ids(target: Vocabulary, has_attention: bool, copies: bool = False) -> list[int]:
    """What a search never chooses. An unknown word is of use if attention can say what it is."""
    useful = {target.unknown_id} if target.is_closed and has_attention else set()
    useful.update(mark_ids(target) if copies else ())
    return [token for token in target.silent_ids if token not in useful]


def digit_ids(vocabulary: Vocabulary) -> list[int]:
    """What `no_repeat` lets come again, since forbidding a digit would change a number."""
    tokens = vocabulary.spell(range(len(vocabulary)))
    return [number for number, token in enumerate(tokens) if token.strip().isdigit()]


def batches_by_length(
    lengths: Sequence[int], tokens: int, sentences: int | None = None
) -> Iterator[list[int]]:
    """Indices of like length, each batch within `tokens` once padded, and within `sentences`."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) == sentences or (len(batch) + 1) * lengths[index] > tokens):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
