"""Several networks as one: the mean of their probabilities."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from duolect.models.batch import Batch, Tokens
from duolect.models.seq2seq import Cache, Memory, Network, Seq2Seq


class _Caches(NamedTuple):
    each: list[Cache]

    def select(self, hypotheses: Tensor) -> None:
        for cache in self.each:
            cache.select(hypotheses)


class Ensemble(Seq2Seq):
    """Its memory is that of its members, one after the other."""

    def __init__(self, members: Sequence[Network]) -> None:
        super().__init__()
        self._registered = nn.ModuleList(members)
        self._members = list(members)
        self._memory_sizes: list[int] = []
        self.has_attention = any(member.has_attention for member in members)

    def encode(self, source: Tokens) -> Memory:
        memories = [member.encode(source) for member in self._members]
        self._memory_sizes = [len(memory) for memory in memories]  # the same on every call
        return tuple(itertools.chain.from_iterable(memories))

    def _with_memories(self, memory: Memory) -> Iterator[tuple[Network, Memory]]:
        tensors = iter(memory)
        for member, size in zip(self._members, self._memory_sizes, strict=True):
            yield member, tuple(itertools.islice(tensors, size))

    def new_cache(self, memory: Memory, beam: int, length: int) -> _Caches:
        pairs = self._with_memories(memory)
        return _Caches([member.new_cache(own, beam, length) for member, own in pairs])

    def log_probs(self, target: Tokens, memory: Memory, cache: Cache | None = None) -> Tensor:
        caches = cache.each if isinstance(cache, _Caches) else [None] * len(self._members)
        members = zip(self._with_memories(memory), caches, strict=True)
        each = [member.log_probs(target, own, kept) for (member, own), kept in members]
        return torch.stack(each).logsumexp(0) - math.log(len(each))

    def mean_attention(self, batch: Batch) -> Tensor:
        each = [member.mean_attention(batch) for member in self._members if member.has_attention]
        return torch.stack(each).mean(0)
