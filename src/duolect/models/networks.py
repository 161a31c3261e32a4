"""Building a network from its settings, and its weights as bytes."""

import safetensors.torch

from duolect.errors import InputError
from duolect.models.pointer import PointingTransformer
from duolect.models.recurrent import Recurrent
from duolect.models.seq2seq import Network
from duolect.models.settings import NetworkSettings, RecurrentSettings
from duolect.models.transformer import Transformer
from duolect.text.codec import Codec


def build_network(settings: NetworkSettings, codec: Codec) -> Network:
    sizes = None if codec.is_shared else len(codec.source), len(codec.target)
    if isinstance(settings, RecurrentSettings):
        return Recurrent(settings, *sizes)
    if not settings.pointer:
        return Transformer(settings, *sizes)
    if not codec.is_shared:
        raise InputError("model.pointer needs one vocabulary for both sides. Leave it out.")
    return PointingTransformer(settings, len(codec.target))


def weights_of(network: Network) -> bytes:
    return safetensors.torch.save(network.state_dict())


def load_network(settings: NetworkSettings, codec: Codec, weights: bytes) -> Network:
    network = build_network(settings, codec)
    network.load_state_dict(safetensors.torch.load(weights))
    return network.eval()


def count_parameters(network: Network) -> int:
    return sum(parameter.numel() for parameter in network.parameters())
