"""Multi-head attention over packed rows, with rotary positions and a cache.

Keys, values and queries are (rows, heads, time, head width).
"""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn import functional

from duolect.models.settings import ROTARY_BASE, TransformerSettings
from duolect.models.sublayer import Sublayer


def rotations(positions: Tensor, head_width: int) -> Tensor:
    """Unit complex numbers (rows, 1, time, head width / 2) that encode each position."""
    exponents = torch.arange(0, head_width, 2, device=positions.device) / -head_width
    angles = positions[:, None, :, None] * ROTARY_BASE**exponents
    if torch.compiler.is_exporting():  # ONNX has no complex numbers, so it gets their two parts
        return torch.stack([angles.cos(), angles.sin()], -1)
    return torch.complex(angles.cos(), angles.sin())


def _rotate(vectors: Tensor, turns: Tensor | None) -> Tensor:
    if turns is None:
        return vectors
    if torch.compiler.is_exporting():
        (x, y), (cos, sin) = vectors.unflatten(-1, (-1, 2)).unbind(-1), turns.unbind(-1)
        return torch.stack([x * cos - y * sin, x * sin + y * cos], -1).flatten(-2)
    pairs = torch.view_as_complex(vectors.float().unflatten(-1, (-1, 2)))
    return torch.view_as_real(pairs * turns).flatten(-2).to(vectors.dtype)


def segment_mask(queries: Tensor, keys: Tensor, *, causal: bool = False) -> Tensor:
    """An additive mask (rows, 1, queries, keys) that keeps each sentence of a row to itself."""
    # Padding may look anywhere, because a query with nothing to look at gives NaN.
    allowed = (queries[:, :, None] == keys[:, None]) | (queries == 0)[:, :, None]
    return torch.where(allowed.tril() if causal else allowed, 0.0, -torch.inf)[:, None]


class StepCache(ABC):
    """The keys and values of every decoder layer, from the steps so far."""

    @abstractmethod
    def extend(self, layer: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        """Store one step of a layer, and return all of its steps so far."""

    def mask(self) -> Tensor | None:
        """What to add to the attention scores, if `extend` also returns unwritten places."""
        return None

    @abstractmethod
    def advance(self) -> None:
        """Every layer has stored this step."""


class KeyValueCache(StepCache):
    """Allocated once and written by position."""

    def __init__(self, layers: int, shape: tuple[int, int, int, int], like: Tensor) -> None:
        self._buffers = [(like.new_empty(shape), like.new_empty(shape)) for _ in range(layers)]
        self.length = 0

    def extend(self, layer: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        rows, end = len(keys), self.length + 1
        all_keys, all_values = (buffer[:rows, :, :end] for buffer in self._buffers[layer])
        all_keys[:, :, -1:], all_values[:, :, -1:] = keys, values
        return all_keys, all_values

    def advance(self) -> None:
        self.length += 1

    def select(self, hypotheses: Tensor) -> None:
        for layer in self._buffers:
            for buffer in layer:
                filled = buffer[:, :, : self.length]
                filled[: len(hypotheses)] = filled.index_select(0, hypotheses)


class Attention(Sublayer):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__(settings)
        self.heads = settings.heads
        self.query, self.key, self.value, self.output = (
            nn.Linear(settings.width, settings.width, settings.biases) for _ in range(4)
        )
        nn.init.zeros_(self.output.weight)  # each layer starts as the identity

    def keys_and_values(self, states: Tensor) -> tuple[Tensor, Tensor]:
        return self._by_head(self.key(states)), self._by_head(self.value(states))

    def _by_head(self, states: Tensor) -> Tensor:
        return states.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def _mix(self, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
        mixed = functional.scaled_dot_product_attention(queries, keys, values, mask)
        return self.output(mixed.transpose(1, 2).flatten(2))


class SelfAttention(Attention):
    def forward(
        self,
        states: Tensor,  # (rows, time, width)
        turns: Tensor | None,
        mask: Tensor | None,
        cache: StepCache | None = None,
        layer: int = 0,
    ) -> Tensor:
        inputs = self.input_from(states)
        keys, values = self.keys_and_values(inputs)
        queries, keys = _rotate(self._by_head(self.query(inputs)), turns), _rotate(keys, turns)
        if cache is not None:
            keys, values = cache.extend(layer, keys, values)
        return self.added_to(states, self._mix(queries, keys, values, mask))


class CrossAttention(Attention):
    def forward(
        self,
        states: Tensor,
        keys: Tensor,
        values: Tensor,
        mask: Tensor,
        attention: list[Tensor] | None,
    ) -> Tensor:
        # In a search, a sentence's hypotheses become its queries, so its keys are never copied.
        by_sentence = self.input_from(states).reshape(keys.shape[0], -1, states.shape[-1])
        queries = self._by_head(self.query(by_sentence))
        if attention is not None:
            scores = queries @ keys.mT * keys.shape[-1] ** -0.5 + mask
            attention.append(scores.softmax(-1).mean(dim=1))
        return self.added_to(states, self._mix(queries, keys, values, mask).view(states.shape))
