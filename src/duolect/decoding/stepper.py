"""A network as the search sees it: a start and a step."""

from typing import Protocol

import torch
from torch import Tensor

from duolect.models.batch import Tokens
from duolect.models.seq2seq import Seq2Seq


class Stepper(Protocol):
    """The state of one search. The hypotheses of a sentence stand together in its rows."""

    device: torch.device

    def step(self, tokens: Tensor) -> Tensor:
        """Feed each hypothesis a token. Gives log-probabilities (hypotheses, vocabulary)."""

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        """Go on with these hypotheses. `sentences` names those that stay, if any have left."""


class NetworkStepper:
    def __init__(self, network: Seq2Seq, source: Tokens, beam: int, length: int) -> None:
        self.device = network.device
        self._network = network
        self._memory = network.encode(source.to(self.device))
        self._cache = network.new_cache(self._memory, beam, length)
        self._position = 0

    def step(self, tokens: Tensor) -> Tensor:
        ids = tokens[:, None]
        target = Tokens(ids, torch.ones_like(ids), ids.new_full((1, 1), self._position))
        self._position += 1
        return self._network.log_probs(target, self._memory, self._cache)[:, 0]

    def select(self, hypotheses: Tensor, sentences: Tensor | None) -> None:
        self._cache.select(hypotheses)
        if sentences is not None:
            self._memory = tuple(tensor.index_select(0, sentences) for tensor in self._memory)
