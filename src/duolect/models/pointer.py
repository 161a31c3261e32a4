"""A Transformer that can also repeat a token of its source, as in Merity et al. (2017).

A reply takes up the names and subjects of its conversation. From a small corpus, a plain network
learns that for each word apart, and so only for common ones.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from duolect.models.attention import segment_mask
from duolect.models.batch import Batch, Tokens
from duolect.models.seq2seq import Cache, Memory
from duolect.models.settings import TransformerSettings
from duolect.models.transformer import Transformer

_LEAN = 6.0  # of the vocabulary's score: at first it has nine tenths against a source of 45 tokens


class PointingTransformer(Transformer):
    """One softmax shares each prediction among the source's places and the vocabulary.

    Its memory is a Transformer's, then the source's ids and states.
    """

    def __init__(self, settings: TransformerSettings, size: int) -> None:
        super().__init__(settings, None, size)
        self.pointer = nn.Linear(settings.width, settings.width, bias=False)
        self.sentinel = nn.Parameter(torch.zeros(settings.width))
        nn.init.zeros_(self.pointer.weight)

    def _memory(self, source: Tokens, states: Tensor) -> Memory:
        return *super()._memory(source, states), source.ids, states

    def decode(
        self,
        target: Tokens,
        memory: Memory,
        cache: Cache | None = None,
        attention: list[Tensor] | None = None,
    ) -> Tensor:
        return super().decode(target, memory[:-2], cache, attention)

    def _shares(self, hidden: Tensor, target: Tokens, memory: Memory) -> Tensor:
        """Logarithms (sentences, queries, source width + 1). The last is the vocabulary's."""
        segments, *_, states = memory
        hidden = hidden.reshape(len(states), -1, hidden.shape[-1])  # a beam becomes queries
        scores = (self.pointer(hidden) @ states.mT).float() * hidden.shape[-1] ** -0.5
        mask = segment_mask(target.segments.reshape(len(states), -1), segments)[:, 0]
        own = (hidden * self.sentinel).sum(-1, keepdim=True) + _LEAN
        return torch.cat([scores + mask, own], -1).log_softmax(-1)

    def log_probs(self, target: Tokens, memory: Memory, cache: Cache | None = None) -> Tensor:
        hidden = self.decode(target, memory, cache)
        shares = self._shares(hidden, target, memory).exp()
        places, own = shares[..., :-1], shares[..., -1:]
        logits = functional.linear(hidden, *self.output_layer()).float()
        chances = logits.softmax(-1).view(*own.shape[:2], -1) * own
        chances.scatter_add_(-1, memory[-2][:, None].expand_as(places), places)
        return chances.clamp(min=torch.finfo(chances.dtype).tiny).log().view_as(logits)

    def with_copying(self, gold: Tensor, hidden: Tensor, batch: Batch, memory: Memory) -> Tensor:
        is_copy = batch.gold[..., None] == batch.source.ids[:, None]
        ways = torch.cat([torch.where(is_copy, 0.0, -torch.inf), gold[..., None]], -1)
        return (self._shares(hidden, batch.target, memory) + ways).logsumexp(-1)
