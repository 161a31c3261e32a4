"""The encoder-decoder Transformer.

By default it is pre-norm, with rotary positions and one tied table. Settings make it Marian's or
M2M100's.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from duolect.models.attention import (
    CrossAttention,
    KeyValueCache,
    SelfAttention,
    StepCache,
    rotations,
    segment_mask,
)
from duolect.models.batch import Tokens
from duolect.models.dropout import Dropout
from duolect.models.seq2seq import Cache, Memory, Network, new_table
from duolect.models.settings import TransformerSettings
from duolect.models.sinusoids import waves
from duolect.models.sublayer import Sublayer

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu_,
    "gelu": functional.gelu,
    "swish": functional.silu,
}


class FeedForward(Sublayer):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__(settings)
        self.up = nn.Linear(settings.width, settings.feed_forward, settings.biases)
        self.down = nn.Linear(settings.feed_forward, settings.width, settings.biases)
        self._activation = _ACTIVATIONS[settings.activation]
        nn.init.zeros_(self.down.weight)

    def forward(self, states: Tensor) -> Tensor:
        inner = self._activation(self.up(self.input_from(states)))
        return self.added_to(states, self.down(inner))


class EncoderLayer(nn.Module):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        self.attention = SelfAttention(settings)
        self.feed_forward = FeedForward(settings)

    def forward(self, states: Tensor, turns: Tensor | None, mask: Tensor) -> Tensor:
        return self.feed_forward(self.attention(states, turns, mask))


class DecoderLayer(nn.Module):
    def __init__(self, settings: TransformerSettings, number: int) -> None:
        super().__init__()
        self.number = number
        self.attention = SelfAttention(settings)
        self.cross = CrossAttention(settings)
        self.feed_forward = FeedForward(settings)

    def forward(
        self,
        states: Tensor,
        turns: Tensor | None,
        mask: Tensor | None,
        source: tuple[Tensor, Tensor, Tensor],  # keys, values, mask
        cache: StepCache | None,
        attention: list[Tensor] | None,
    ) -> Tensor:
        states = self.attention(states, turns, mask, cache, self.number)
        return self.feed_forward(self.cross(states, *source, attention))


class Transformer(Network):
    """Its memory is the source's segments, then the keys and values of each decoder layer."""

    def __init__(self, settings: TransformerSettings, source_size: int | None, size: int) -> None:
        super().__init__()
        self.settings = settings
        self.embedding = new_table(size, settings.width)
        self.source_embedding = new_table(source_size, settings.width) if source_size else None
        self.output = None if settings.tied_output else new_table(size, settings.width)
        self.output_bias = nn.Parameter(torch.zeros(size))
        self.dropout = Dropout(settings.dropout)
        self.encoder = nn.ModuleList(EncoderLayer(settings) for _ in range(settings.encoder_layers))
        closing_norm = nn.LayerNorm if settings.norm == "pre" else nn.Identity
        self.encoder_norm = closing_norm(settings.width)
        self.decoder = nn.ModuleList(
            DecoderLayer(settings.of_decoder, number) for number in range(settings.decoder_layers)
        )
        self.decoder_norm = closing_norm(settings.width)
        if settings.positions != "rotary":
            fixed = torch.from_numpy(waves(settings.width, settings.positions)).float()
            self.register_buffer("waves", fixed, persistent=False)

    def _embed(self, table: Tensor, tokens: Tokens, heads: int) -> tuple[Tensor, Tensor | None]:
        """The first states, and the rotations for attention if positions are rotary."""
        width, positions = self.settings.width, self.settings.positions
        states = functional.embedding(tokens.ids, table)
        if self.settings.scale_embeddings:
            states = states * width**0.5
        if positions == "rotary":
            return self.dropout(states), rotations(tokens.positions, width // heads)
        rates, phases = self.get_buffer("waves")
        return self.dropout(states + (tokens.positions[..., None] * rates + phases).sin()), None

    def encode(self, source: Tokens) -> Memory:
        states, turns = self._embed(self.tables()[0], source, self.settings.heads)
        mask = segment_mask(source.segments, source.segments)
        for layer in self.encoder:
            states = layer(states, turns, mask)
        return self._memory(source, self.encoder_norm(states))

    def _memory(self, source: Tokens, states: Tensor) -> Memory:
        crosses = (module for module in self.decoder.modules() if type(module) is CrossAttention)
        return source.segments, *(t for cross in crosses for t in cross.keys_and_values(states))

    def new_cache(self, memory: Memory, beam: int, length: int) -> KeyValueCache:
        sentences, heads, _, head_width = memory[1].shape
        shape = sentences * beam, heads, length, head_width
        return KeyValueCache(len(self.decoder), shape, like=memory[1])

    def decode(
        self,
        target: Tokens,
        memory: Memory,
        cache: Cache | None = None,
        attention: list[Tensor] | None = None,
    ) -> Tensor:
        assert cache is None or isinstance(cache, StepCache)
        states, turns = self._embed(self.embedding.weight, target, heads=memory[1].shape[1])
        mask = (
            cache.mask() if cache else segment_mask(target.segments, target.segments, causal=True)
        )
        source_mask = segment_mask(target.segments.reshape(memory[0].shape[0], -1), memory[0])
        for layer, keys, values in zip(self.decoder, memory[1::2], memory[2::2], strict=True):
            shown = attention if layer.number == self.settings.alignment_layer else None
            states = layer(states, turns, mask, (keys, values, source_mask), cache, shown)
        if cache:
            cache.advance()
        return self.decoder_norm(states)

    def output_layer(self) -> tuple[Tensor, Tensor]:
        return (self.output or self.embedding).weight, self.output_bias
