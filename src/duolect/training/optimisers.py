"""The optimisers, with all state in named tensors that exist from the start.

That is what lets a step be captured in a graph, and a checkpoint be one safetensors file.
"""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor

from duolect.models.seq2seq import Network
from duolect.training.settings import TrainingSettings

_MOMENTUM = 0.9
# Two quintic steps that lift small singular values steeply and leave none above about 1.2.
_NEWTON_SCHULZ = ((3.9505, -6.3029, 2.6377), (3.7418, -5.5913, 2.3037))


class Optimiser(Protocol):
    state: list[Tensor]

    def step(self, scale: Tensor) -> None:
        """Apply the gradients, at `scale` times the peak learning rate."""


def orthogonalise(matrices: Tensor) -> Tensor:
    """Move the singular values of each matrix (count, rows, columns) towards 1."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for number, (linear, cubic, quintic) in enumerate(_NEWTON_SCHULZ):
        gram = x @ x.mT
        if number == 0:
            # Scaling by the Gram matrix's row sums bounds the singular values by 1 far more
            # tightly than the norm does, so two steps do where five are usual.
            scale = (gram.abs().sum(-1, keepdim=True) + 1e-12).rsqrt()
            x, gram = x * scale, gram * scale * scale.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        x = torch.baddbmm(x, polynomial, x, beta=linear)
    return x.mT if tall else x


class Muon:
    """Orthogonalised Nesterov momentum, for matrices of one shape, all in one batched run."""

    def __init__(
        self, matrices: Sequence[Tensor], rate: float, decay: float, dtype: torch.dtype
    ) -> None:
        self._matrices, self._rate, self._decay, self._dtype = list(matrices), rate, decay, dtype
        self.state = [matrices[0].new_zeros(len(matrices), *matrices[0].shape)]

    def step(self, scale: Tensor) -> None:
        gradients = torch.stack(gradients_of(self._matrices))
        momentum = self.state[0].lerp_(gradients, 1 - _MOMENTUM)
        updates = orthogonalise(gradients.lerp_(momentum, _MOMENTUM).to(self._dtype)).float()
        rate, (rows, columns) = scale * self._rate, self._matrices[0].shape
        updates.mul_(rate * max(1, rows / columns) ** 0.5)
        if self._decay:
            torch._foreach_mul_(self._matrices, 1 - rate * self._decay)
        torch._foreach_sub_(self._matrices, updates.contiguous().unbind())


class AdamW:
    """PyTorch's fused kernel, without `torch.optim`, whose import takes over a second."""

    def __init__(self, weights: Sequence[Tensor], rate: float, decay: float) -> None:
        self._weights, self._rate, self._decay = list(weights), rate, decay
        self._means = [torch.zeros_like(weight) for weight in weights]
        self._squares = [torch.zeros_like(weight) for weight in weights]
        self._steps = weights[0].new_zeros(())
        self.state = [self._steps, *self._means, *self._squares]

    def step(self, scale: Tensor) -> None:
        self._steps += 1
        torch._fused_adamw_(
            self._weights,
            gradients_of(self._weights),
            self._means,
            self._squares,
            [],
            [self._steps] * len(self._weights),
            lr=scale * self._rate,
            beta1=0.9,
            beta2=0.98,
            weight_decay=self._decay,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )


class Classic:
    """The rules of the early papers: plain SGD, AdaGrad (Duchi et al.) and Adadelta (Zeiler)."""

    def __init__(self, weights: Sequence[Tensor], rule: str, rate: float) -> None:
        self._weights, self._rule, self._rate = list(weights), rule, rate
        self.state = [weight.new_zeros(2, *weight.shape) for weight in weights]

    def step(self, scale: Tensor) -> None:
        parts = zip(self._weights, gradients_of(self._weights), self.state, strict=True)
        for weight, gradient, (squares, moves) in parts:
            if self._rule == "adadelta":
                squares.lerp_(gradient.square(), 0.05)
                move = gradient * ((moves + 1e-6) / (squares + 1e-6)).sqrt()
                moves.lerp_(move.square(), 0.05)
            elif self._rule == "adagrad":
                move = self._rate * gradient / (squares.add_(gradient.square()).sqrt() + 1e-10)
            else:
                move = self._rate * gradient
            weight.sub_(move * scale)


def gradients_of(weights: Sequence[Tensor]) -> list[Tensor]:
    return [weight.grad for weight in weights if weight.grad is not None]


def trainable(network: Network) -> list[Tensor]:
    return [weight for weight in network.parameters() if weight.requires_grad]


def build_optimisers(network: Network, settings: TrainingSettings) -> list[Optimiser]:
    """Muon for the hidden matrices. AdamW for the tables, which are read by row, and vectors."""
    if settings.optimiser not in ("muon", "adam"):
        return [Classic(trainable(network), settings.optimiser, settings.sgd_rate)]
    tables = {network.output_layer()[0], *network.tables()}
    by_shape: dict[torch.Size, list[Tensor]] = {}
    matrices: list[Tensor] = []
    vectors: list[Tensor] = []
    for weight in trainable(network):
        if weight.ndim == 2 and settings.optimiser == "muon" and weight not in tables:
            by_shape.setdefault(weight.shape, []).append(weight)
        else:
            (matrices if weight.ndim > 1 else vectors).append(weight)
    dtype, decay = getattr(torch, settings.precision), settings.weight_decay
    return [
        *(Muon(group, settings.muon_rate, decay, dtype) for group in by_shape.values()),
        *(
            AdamW(group, settings.adam_rate, group_decay)
            for group, group_decay in ((matrices, decay), (vectors, 0.0))
            if group
        ),
    ]
