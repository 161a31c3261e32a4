"""One training step, and the tensors that it changes."""

import copy
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from duolect.device import Replayed, autocast
from duolect.models.batch import Batch
from duolect.models.seq2seq import Network
from duolect.training.loss import Loss
from duolect.training.optimisers import build_optimisers, gradients_of, trainable
from duolect.training.pretrained import PretrainedRows
from duolect.training.settings import TrainingSettings
from duolect.training.team import ALONE, Team


class _Objective(nn.Module):
    """The whole forward pass as one module, which is what DistributedDataParallel wraps."""

    def __init__(self, network: Network, loss: Loss) -> None:
        super().__init__()
        self.network, self.loss = network, loss

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        return self.loss(self.network, batch)


class Learner:
    """A network, its optimisers and the running average of its weights.

    A step has two halves, `accumulate` and `update`. Neither reads a value back from the
    device, so each can be captured.
    """

    def __init__(
        self,
        network: Network,
        loss: Loss,
        settings: TrainingSettings,
        frozen: Sequence[PretrainedRows] = (),
        team: Team = ALONE,
    ) -> None:
        self.average = copy.deepcopy(network).eval().requires_grad_(False)
        self.network = network.train()
        self._settings, self._frozen, self._team = settings, frozen, team
        self._weights = trainable(network)
        for weight in self._weights:
            weight.grad = torch.zeros_like(weight)  # a captured graph needs a fixed address
        self._optimisers = build_optimisers(network, settings)
        self._step_totals = torch.zeros(2, device=network.device)  # loss, weight
        self._totals = torch.zeros(2, device=network.device)
        self._own_share = torch.zeros((), device=network.device)
        self._objective: nn.Module = _Objective(network, loss)
        self._accumulate: Callable[..., None] = Replayed(self._add_gradients, network.device)
        if team.size > 1:
            # Looking for unused weights also keeps the buckets fixed, and so a resume exact.
            self._objective = DistributedDataParallel(self._objective, find_unused_parameters=True)
            self._accumulate = self._add_gradients  # its hooks cannot be captured
        self._update = Replayed(self._apply_gradients, network.device)

    def accumulate(
        self, batches: Sequence[Batch], done: float = 0.0, seeds: Sequence[int] = ()
    ) -> None:
        """Compute the gradient of these batches together, whatever was computed before.

        With `seeds`, a batch draws the same random numbers whichever process takes it, and when.
        """
        torch._foreach_zero_([*gradients_of(self._weights), self._step_totals])
        self._own_share.fill_(done * self._settings.scheduled_sampling)
        for number, batch in enumerate(batches):
            if seeds:
                _seed(self.network.device, seeds[number])
            with self._sharing(is_last=number == len(batches) - 1):
                self._accumulate(*batch.tensors())

    def _sharing(self, *, is_last: bool) -> AbstractContextManager[None]:
        """The processes exchange their gradients once in a step."""
        if isinstance(self._objective, DistributedDataParallel) and not is_last:
            return self._objective.no_sync()
        return nullcontext()

    def update(self, rate_scale: float, average_share: float) -> None:
        self._update(torch.tensor([rate_scale, average_share]))

    def _add_gradients(self, *tensors: Tensor) -> None:
        batch = Batch.from_tensors(tensors).to(self.network.device)
        with autocast(self.network.device, self._settings.precision):
            if self._settings.scheduled_sampling:
                batch = with_own_predictions(self.network, batch, self._own_share)
            objective, plain = self._objective(batch)
        # A fixed divisor, so that a token counts by its weight alone, however batches are cut.
        size = self._settings.batch_sentences or self._settings.batch_tokens
        (objective / (size * self._settings.accumulation / self._team.size)).backward()
        self._step_totals += torch.stack([plain, batch.weights.sum()])

    @torch.no_grad()
    def _apply_gradients(self, rates: Tensor) -> None:
        if self._settings.clip_norm:
            torch.nn.utils.clip_grad_norm_(self._weights, self._settings.clip_norm)
        for optimiser in self._optimisers:
            optimiser.step(rates[0])
        for rows in self._frozen:
            rows.write()
        for mean, weight in zip(self.average.parameters(), self.network.parameters(), strict=True):
            if weight.requires_grad:
                mean.lerp_(weight, rates[1])
        self._totals += self._step_totals

    def take_totals(self) -> tuple[float, float]:
        """The summed loss and token weight of the steps since the last call."""
        loss, weight = map(sum, zip(*self._team.gathered(self._totals.tolist()), strict=True))
        self._totals.zero_()
        return loss, weight

    def is_finite(self) -> bool:
        return all(bool(tensor.isfinite().all()) for tensor in self.tensors().values())

    def tensors(self) -> dict[str, Tensor]:
        """Everything that a checkpoint must hold. Writing into these restores it."""
        states = (tensor for optimiser in self._optimisers for tensor in optimiser.state)
        return {
            **self.network.state_dict(prefix="network."),
            **self.average.state_dict(prefix="average."),
            **{f"optimiser.{number}": tensor for number, tensor in enumerate(states)},
        }


def _seed(device: torch.device, seed: int) -> None:
    # `torch.manual_seed` would visit every kind of device, and record a traceback for each.
    module = torch.default_generator if device.type == "cpu" else torch.get_device_module(device)
    module.manual_seed(seed)


@torch.no_grad()
def with_own_predictions(network: Network, batch: Batch, share: Tensor) -> Batch:
    """Scheduled sampling in two passes: `share` of the inputs become the first pass's guesses."""
    log_probs = network.log_probs(batch.target, network.encode(batch.source))
    guesses = log_probs.argmax(-1).roll(1, dims=1)
    swap = (torch.rand(guesses.shape, device=share.device) < share) & (batch.target.positions > 0)
    return batch._replace(target=batch.target._replace(ids=guesses.where(swap, batch.target.ids)))
