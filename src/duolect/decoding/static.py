"""A decoding step whose tensors never move or change shape, so that CUDA can replay it.

A small batch on a GPU waits on kernel launches, and a replay makes them all at once.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor

from duolect.decoding.stepper import NetworkStepper, Stepper
from duolect.device import Replayed
from duolect.models.attention import StepCache
from duolect.models.batch import Tokens
from duolect.models.seq2seq import Memory, Seq2Seq
from duolect.models.transformer import Transformer

# A larger batch keeps the GPU busy anyway, and gains more from shrinking as its sentences end.
_MOST_VALUES = 1 << 25  # in the cache and the log-probabilities of one stepper
_MOST_KEPT = 16


class Shape(NamedTuple):
    sentences: int
    beam: int
    source_length: int
    length: int

    @classmethod
    def holding(cls, source: Tokens, beam: int, length: int) -> "Shape":
        """Sizes are powers of two, so that a few shapes serve all batches."""
        sentences, source_length = source.ids.shape
        sizes = sentences, max(source_length, 16), max(length, 64)
        sentences, source_length, length = (1 << (size - 1).bit_length() for size in sizes)
        return cls(sentences, beam, source_length, length)


class Steppers:
    """Lends a stepper for each search: a static one where that pays, kept for its next batch."""

    def __init__(self, network: Seq2Seq, *, captures: bool) -> None:
        self._network, self._captures = network, captures
        self._kept: dict[Shape, StaticStepper] = {}  # the one that was used last comes last
        self._lock = threading.Lock()

    @contextmanager
    def lend(self, source: Tokens, beam: int, length: int) -> Iterator[Stepper]:
        network, shape = self._network, Shape.holding(source, beam, length)
        if not (self._captures and type(network) is Transformer and _is_small(network, shape)):
            yield NetworkStepper(network, source, beam, length)
            return
        with self._lock:
            stepper = self._kept.pop(shape, None) or StaticStepper(network, shape)
            self._kept = dict([*self._kept.items(), (shape, stepper)][-_MOST_KEPT:])
            stepper.start(source)
            yield stepper


def _is_small(network: Transformer, shape: Shape) -> bool:
    settings = network.settings
    cached = 2 * settings.decoder_layers * shape.length * settings.width
    return shape.sentences * shape.beam * (cached + len(network.output_bias)) <= _MOST_VALUES


class StaticCache(StepCache):
    """Attention always sees every place, and a mask hides those that are not yet written."""

    def __init__(self, layers: int, shape: tuple[int, int, int, int], like: Tensor) -> None:
        self._buffer = like.new_zeros((layers, 2, *shape))  # keys and values
        self._places = torch.arange(shape[2], device=like.device)
        self.position = self._places.new_zeros(1)

    def extend(self, layer: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        all_keys, all_values = self._buffer[layer, 0], self._buffer[layer, 1]
        all_keys.index_copy_(2, self.position, keys)
        all_values.index_copy_(2, self.position, values)
        return all_keys, all_values

    def mask(self) -> Tensor:
        return torch.where(self._places <= self.position, 0.0, -torch.inf).view(1, 1, 1, -1)

    def advance(self) -> None:
        self.position.add_(1)

    def select(self, hypotheses: Tensor) -> None:
        self._buffer.copy_(self._buffer.index_select(2, hypotheses))

    def clear(self) -> None:
        self._buffer.zero_()
        self.position.zero_()


class StaticStepper:
    """A sentence keeps its rows to the end. Those that have left are computed and ignored."""

    def __init__(self, network: Transformer, shape: Shape) -> None:
        self.device, self._beam = network.device, shape.beam
        settings, rows = network.settings.of_decoder, shape.sentences * shape.beam
        heads, head_width = settings.heads, settings.width // settings.heads
        like = network.output_bias.detach()
        crossed = shape.sentences, heads, shape.source_length, head_width
        self._network = network
        self._tokens = torch.zeros((rows, 1), dtype=torch.long, device=self.device)
        self._parents = torch.arange(rows, device=self.device)
        self._memory: Memory = (
            self._tokens.new_zeros((shape.sentences, shape.source_length)),
            *(like.new_zeros(crossed) for _ in range(2 * settings.decoder_layers)),
        )
        cached = rows, heads, shape.length, head_width
        self._cache = StaticCache(settings.decoder_layers, cached, like)
        self._log_probs = like.new_zeros((rows, len(like)))
        self._live = self._parents.clone()  # the row of each hypothesis that the search still has
        self._replayed = Replayed(self._step, self.device)

    def start(self, source: Tokens) -> None:
        sentences, width = source.ids.shape
        segments, *crossed = self._network.encode(source.to(self.device))
        self._memory[0].zero_()[:, 0] = 1  # spare rows too need something to attend to
        self._memory[0][:sentences, :width] = segments
        for slot, tensor in zip(self._memory[1:], crossed, strict=True):
            slot[:sentences, :, :width] = tensor
        self._cache.clear()
        self._live = torch.arange(sentences * self._beam, device=self.device)

    def step(self, tokens: Tensor) -> Tensor:
        self._tokens[self._live, 0] = tokens
        self._replayed()
        return self._log_probs[self._live]

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        parents = self._live[hypotheses]
        if sentences is not None:
            self._live = self._live.view(-1, self._beam)[sentences].flatten()
        self._parents[self._live] = parents

    def _step(self) -> None:
        if self._beam > 1:
            self._cache.select(self._parents)
        target = Tokens(self._tokens, torch.ones_like(self._tokens), self._cache.position[None])
        self._log_probs.copy_(self._network.log_probs(target, self._memory, self._cache)[:, 0])
