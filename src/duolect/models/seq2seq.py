"""What the trainer and the search ask of a network."""

from abc import ABC, abstractmethod
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn import functional

from duolect.models.batch import Batch, Tokens

# What the encoder found. It belongs to the sentence: each tensor has one row for each.
Memory = tuple[Tensor, ...]


class Cache(Protocol):
    """What the decoder keeps between steps. It belongs to the hypothesis and follows the beam."""

    def select(self, hypotheses: Tensor) -> None:
        """Keep these rows, in this order. There are never more than at the start."""


class Seq2Seq(nn.Module, ABC):
    """An encoder and a decoder: all that a search needs."""

    has_attention = True

    @abstractmethod
    def encode(self, source: Tokens) -> Memory: ...

    @abstractmethod
    def new_cache(self, memory: Memory, beam: int, length: int) -> Cache:
        """Room for `length` steps of `beam` hypotheses for each sentence."""

    @abstractmethod
    def log_probs(self, target: Tokens, memory: Memory, cache: Cache | None = None) -> Tensor:
        """Of the token after each of the decoder's inputs (rows, width, vocabulary).

        With a cache, `target` is the next token of each hypothesis, and those of one sentence
        stand together. So it has `beam` rows for each row of the memory.
        """

    @abstractmethod
    def mean_attention(self, batch: Batch) -> Tensor:
        """Where each gold token looks (rows, width, source width), as the mean of all heads."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def gold_log_probs(self, batch: Batch) -> Tensor:
        """The log-probability of each gold token (rows, width), and 0 on padding."""
        log_probs = self.log_probs(batch.target, self.encode(batch.source))
        found = log_probs.gather(-1, batch.gold[..., None]).squeeze(-1)
        return found.where(batch.target.segments > 0, 0.0)


class Network(Seq2Seq):
    """A `Seq2Seq` that can be trained."""

    packs_rows = True  # whether a row may hold several sentences
    embedding: nn.Embedding
    source_embedding: nn.Embedding | None  # only if the source has a vocabulary of its own

    @abstractmethod
    def decode(
        self,
        target: Tokens,
        memory: Memory,
        cache: Cache | None = None,
        attention: list[Tensor] | None = None,
    ) -> Tensor:
        """The hidden states (rows, width, hidden) behind `log_probs`.

        The layer that aligns words adds its weights (rows, width, source width) to `attention`.
        """

    @abstractmethod
    def output_layer(self) -> tuple[Tensor, Tensor]:
        """The matrix (vocabulary, hidden) and the bias that turn hidden states into logits."""

    def tables(self) -> tuple[Tensor, Tensor]:
        """The embeddings of the source and of the target, which may be one tensor."""
        return (self.source_embedding or self.embedding).weight, self.embedding.weight

    def log_probs(self, target: Tokens, memory: Memory, cache: Cache | None = None) -> Tensor:
        hidden = self.decode(target, memory, cache)
        return functional.linear(hidden, *self.output_layer()).float().log_softmax(-1)

    def with_copying(self, gold: Tensor, hidden: Tensor, batch: Batch, memory: Memory) -> Tensor:
        """The log-probabilities (rows, width) of gold tokens, from those of the output layer."""
        return gold

    def mean_attention(self, batch: Batch) -> Tensor:
        found: list[Tensor] = []
        self.decode(batch.target, self.encode(batch.source), attention=found)
        return found[0]


def new_table(size: int, width: int) -> nn.Embedding:
    """Embeddings of about unit length."""
    return nn.Embedding(size, width, _weight=torch.randn(size, width) * width**-0.5)
