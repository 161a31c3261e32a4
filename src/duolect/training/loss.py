"""Weighted, label-smoothed cross-entropy, over the whole vocabulary or a sample of it."""

import torch
from torch import Tensor
from torch.nn import functional

from duolect.models.batch import Batch
from duolect.models.seq2seq import Network


class Loss:
    """Smoothing is spread over the tokens that occur in targets, since no other can be right.

    A sampled softmax compares each gold token with `samples` others that the batch shares.
    Each stands for 1 / (its chance of being drawn) tokens, so the sum over the vocabulary is
    estimated without bias.
    """

    def __init__(self, target_counts: Tensor, smoothing: float, samples: int) -> None:
        self._smoothing = smoothing
        self._occurs = (target_counts > 0).float()
        self._priority = (target_counts + 0.01).sqrt()
        self._samples = samples if 1 < samples < len(target_counts) // 2 else 0

    def __call__(self, network: Network, batch: Batch) -> tuple[Tensor, Tensor]:
        """What to minimise, and the same without smoothing. Both are weighted sums over tokens."""
        memory = network.encode(batch.source)
        states = network.decode(batch.target, memory)
        hidden, gold, weights = states.flatten(0, 1), batch.gold.flatten(), batch.weights.flatten()
        matrix, bias = network.output_layer()
        if self._samples:
            drawn, stands_for = self._draw(gold)
            rows, biases = _take(matrix, bias, torch.cat([drawn, gold]))
            matrix, gold_rows = rows.split([len(drawn), len(gold)])
            bias, gold_bias = biases.split([len(drawn), len(gold)])
            gold_logits = (hidden * gold_rows).sum(-1) + gold_bias
            logits = functional.linear(hidden, matrix, bias + stands_for.log()).float()
            # The gold token counts once: in its own column if it was drawn, or in the spare one.
            gold = self._columns(drawn)[gold]
            logits.scatter_(1, gold[:, None], gold_logits[:, None].float())
            spread = self._occurs[drawn] * stands_for
        else:
            logits = functional.linear(hidden, matrix, bias).float()
            gold_rows, gold_bias = _take(matrix, bias, gold)
            gold_logits = (hidden * gold_rows).sum(-1) + gold_bias
            spread = self._occurs
        written = -functional.cross_entropy(logits, gold, reduction="none").view_as(batch.gold)
        plain = -(network.with_copying(written, states, batch, memory) * batch.weights).sum()
        if not self._smoothing:
            return plain, plain.detach()
        spread = spread / spread.sum()
        mean_logits = (hidden * (spread[None] @ matrix)).sum(-1) + (spread * bias).sum()
        margin = ((gold_logits - mean_logits) * weights).sum()
        return plain + self._smoothing * margin, plain.detach()

    def _draw(self, gold: Tensor) -> tuple[Tensor, Tensor]:
        """Distinct tokens by priority sampling, and how many each stands for.

        The last only sets the threshold. It stands for none, which leaves a spare column.
        The batch's gold tokens are the likeliest rivals of each other, so they go first,
        into at most two thirds of the places.
        """
        is_gold = torch.zeros_like(self._priority).index_fill_(0, gold, 1)
        goes_first = is_gold * (is_gold.cumsum(0) <= self._samples * 2 // 3)
        priority = self._priority + 1e12 * goes_first
        keys, drawn = (priority / (1 - torch.rand_like(priority))).topk(self._samples)
        stands_for = (keys[-1] / priority[drawn[:-1]]).clamp(min=1)
        return drawn, functional.pad(stands_for, (0, 1))

    def _columns(self, drawn: Tensor) -> Tensor:
        """For each token of the vocabulary: its place in `drawn`, or else the last place."""
        columns = drawn.new_full(self._occurs.shape, len(drawn) - 1)
        return columns.scatter_(0, drawn, torch.arange(len(drawn), device=drawn.device))


def _take(matrix: Tensor, bias: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
    # Unlike indexing, an embedding sums its gradients in a fixed order on any number of threads.
    return functional.embedding(tokens, matrix), functional.embedding(tokens, bias[:, None])[:, 0]
