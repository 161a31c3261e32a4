"""What the memory and the graph reasoner share: how they are trained, and how they are stored.

They are classifiers of a few hundred thousand weights, which learn in seconds on a CPU.
"""

import copy
import json
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import safetensors.torch
import torch
from torch import Tensor, nn

from duolect.settings import Settings
from duolect.training.optimisers import AdamW, Muon, Optimiser

_MUON_RATE, _ADAM_RATE = 0.01, 0.005
_WARM_UP_STEPS = 30
_COOL_DOWN = 0.4  # of a round
_SOLVED, _NEARLY_SOLVED = 0.998, 0.98  # accuracy
_DESCRIPTION = "description"  # the name of a tensor that holds JSON
_VERSION = 1  # of that JSON, of the weights' names and shapes, and of what they mean


class Stored(Settings):
    """All that a reasoner holds besides its weights."""

    version: int = _VERSION


S = TypeVar("S", bound=Stored)


@dataclass(frozen=True)
class Effort:
    scale: float = 1.0  # of the steps
    seed: int = 1
    deadline: float = math.inf  # by `time.monotonic`


def fit(
    network: nn.Module,
    loss_at: Callable[[int], Tensor],  # of a batch for this step
    accuracy: Callable[[], float],  # on held-out questions
    rounds: Sequence[int],  # the steps of each
    effort: Effort,
) -> float:
    """Train in rounds that each end settled, until the task is solved. The best round is kept."""
    optimisers, step = _optimisers(network), 0
    best, best_weights = -1.0, network.state_dict()
    for number, steps in enumerate(rounds):
        network.train()
        for done in _progress(math.ceil(steps * effort.scale), effort.deadline):
            step += 1
            network.zero_grad(set_to_none=False)
            loss_at(step).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            scale = torch.tensor(min(step / _WARM_UP_STEPS, 1, (1 - done) / _COOL_DOWN))
            with torch.no_grad():
                for optimiser in optimisers:
                    optimiser.step(scale)
        network.eval()
        with torch.no_grad():
            found = accuracy()
        has_stalled = found <= best and (number > 1 or best >= _NEARLY_SOLVED)
        if found >= best:
            best, best_weights = found, copy.deepcopy(network.state_dict())
        if best >= _SOLVED or has_stalled or time.monotonic() >= effort.deadline:
            break
    network.load_state_dict(best_weights)
    return best


def _progress(steps: int, deadline: float) -> Iterator[float]:
    """The share of a round that is done, by its steps or by the time that was left for it."""
    began = time.monotonic()
    for step in range(steps):
        done = max(step / steps, (time.monotonic() - began) / max(deadline - began, 1e-3))
        if step and done >= 1:
            return
        yield min(done, 1)


def _optimisers(network: nn.Module) -> list[Optimiser]:
    """Muon leaves the plateaus of multi-hop tasks many times sooner than Adam does."""
    by_shape: dict[torch.Size, list[Tensor]] = {}
    others: list[Tensor] = []
    for name, weight in network.named_parameters():
        weight.grad = torch.zeros_like(weight)
        is_hidden = ".weight" in name and min(weight.shape) > 8 and not name.startswith("table")
        (by_shape.setdefault(weight.shape, []) if is_hidden else others).append(weight)
    muons = (Muon(group, _MUON_RATE, 0.03, torch.float32) for group in by_shape.values())
    return [*muons, AdamW(others, _ADAM_RATE, 0.1)]


def packed(description: Stored, network: nn.Module) -> bytes:
    text = bytearray(description.model_dump_json().encode())
    tensors = {**network.state_dict(), _DESCRIPTION: torch.frombuffer(text, dtype=torch.uint8)}
    return safetensors.torch.save(tensors)


def is_newer(saved: bytes) -> bool:
    description = json.loads(safetensors.torch.load(saved)[_DESCRIPTION].numpy().tobytes())
    return description.get("version", 1) > _VERSION


def unpacked(saved: bytes, kind: type[S]) -> tuple[S, dict[str, Tensor]]:
    tensors = safetensors.torch.load(saved)
    return kind.model_validate_json(tensors.pop(_DESCRIPTION).numpy().tobytes()), tensors


def padded(rows: Sequence[Sequence[int]]) -> Tensor:
    width = max(1, *map(len, rows))
    return torch.tensor([[*row, *[0] * (width - len(row))] for row in rows])
