"""Training a part of a network: frozen layers, and low-rank adapters (Hu et al. 2021)."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from duolect.errors import InputError
from duolect.models.seq2seq import Network
from duolect.training.settings import TrainingSettings


class _LowRank(nn.Module):
    """Adds a product of two thin matrices to a weight. It starts at zero."""

    def __init__(self, weight: Tensor, rank: int) -> None:
        super().__init__()
        rows, columns = weight.shape
        self.down = nn.Parameter(torch.randn(rank, columns).to(weight) * columns**-0.5)
        self.up = nn.Parameter(weight.new_zeros(rows, rank))

    def forward(self, weight: Tensor) -> Tensor:
        return weight + self.up @ self.down


def restrict(network: Network, settings: TrainingSettings) -> None:
    """Leave trainable only what `settings` ask for."""
    for part in settings.freeze:
        for weight in _weights_of(network, part):
            weight.requires_grad_(False)
    if settings.adapter_rank:
        layers = [each for each in network.modules() if isinstance(each, nn.Linear)]
        for layer in (each for each in layers if each.weight.requires_grad):
            adapter = _LowRank(layer.weight.requires_grad_(False), settings.adapter_rank)
            parametrize.register_parametrization(layer, "weight", adapter)
    if not any(weight.requires_grad for weight in network.parameters()):
        raise InputError("training.freeze leaves nothing to train. Name fewer parts.")


def _weights_of(network: Network, part: str) -> Sequence[Tensor]:
    if part == "embeddings":
        return [*network.tables(), network.output_layer()[0]]
    named = dict(network.named_parameters())
    if found := [weight for name, weight in named.items() if name.startswith(f"{part}.")]:
        return found
    raise InputError(
        f"This model has no part {part!r} to freeze. Name embeddings, encoder, decoder, or a "
        "layer such as encoder.0."
    )


def merged(network: Network) -> Network:
    """The same function as an ordinary network, with each adapter added into its weight."""
    if not any(map(parametrize.is_parametrized, network.modules())):
        return network
    plain = copy.deepcopy(network)
    for name, layer in list(plain.named_modules()):
        if isinstance(layer, nn.Linear) and parametrize.is_parametrized(layer):
            # Copies share the class that `remove_parametrizations` would take apart.
            fresh = nn.Linear(layer.in_features, layer.out_features, device="meta")
            fresh.weight, fresh.bias = nn.Parameter(layer.weight.detach(), False), layer.bias
            plain.set_submodule(name, fresh)
    return plain
