"""Helpers that several test files share."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from duolect.models.ensemble import Ensemble
from duolect.models.example import Example
from duolect.models.pointer import PointingTransformer
from duolect.models.recurrent import Recurrent
from duolect.models.settings import RecurrentSettings, TransformerSettings
from duolect.models.transformer import Transformer

COMMAND = [sys.executable, "-m", "duolect"]
START, END = 2, 3


def run(*arguments, stdin=b"", **options):
    """Run the command as a user would. Its output comes back as text."""
    stdin = stdin.encode() if isinstance(stdin, str) else stdin
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=300, **options)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def real_data(name):
    if "DUOLECT_DATA" not in os.environ:
        pytest.skip("DUOLECT_DATA is not set")
    return Path(os.environ["DUOLECT_DATA"]) / name


def write_sides(prefix, pairs):
    """Write aligned `prefix.de` and `prefix.en`, and return the prefix."""
    for side, language in enumerate(("de", "en")):
        text = "".join(f"{pair[side]}\n" for pair in pairs)
        Path(f"{prefix}.{language}").write_bytes(text.encode())
    return prefix


def weights_in(model):
    (path,) = Path(model).glob("*.safetensors")
    return path.read_bytes()


def randomised(network, seed=0):
    """Layers start as the identity, which would hide most faults."""
    generator = torch.Generator().manual_seed(seed)
    with torch.no_grad():
        for weight in network.parameters():
            weight.copy_(torch.randn(weight.shape, generator=generator) * 0.4)
    return network.eval()


def random_transformer(vocabulary=20, seed=0):
    settings = TransformerSettings(
        width=16, feed_forward=24, heads=2, encoder_layers=2, decoder_layers=2, dropout=0
    )
    return randomised(Transformer(settings, None, vocabulary), seed)


RECURRENT = {
    "deep": {"reverse_source": True},
    "deep-gru": {"cell": "gru", "decoder_layers": 1},
    "bahdanau": {"bidirectional": True, "attention": "additive"},
    "bahdanau-gru": {"bidirectional": True, "attention": "additive", "cell": "gru"},
    "luong": {"attention": "luong"},
    "luong-fed": {"attention": "luong", "input_feeding": True, "bidirectional": True},
}
ARCHITECTURES = ["transformer", "pointer", *RECURRENT, "ensemble"]


def random_network(name, vocabulary=20, seed=0):
    if name == "transformer":
        return random_transformer(vocabulary, seed)
    if name == "pointer":
        settings = random_transformer().settings.model_copy(update={"pointer": True})
        return randomised(PointingTransformer(settings, vocabulary), seed)
    if name == "ensemble":
        return Ensemble([random_network(n, vocabulary, seed) for n in ("transformer", "bahdanau")])
    settings = RecurrentSettings(width=8, dropout=0, **RECURRENT[name])
    return randomised(Recurrent(settings, vocabulary, vocabulary), seed)


def random_examples(count, vocabulary=20, longest=9, seed=0):
    rng = random.Random(seed)

    def sentence():
        return [*rng.choices(range(END + 1, vocabulary), k=rng.randint(1, longest - 1)), END]

    return [Example(sentence(), sentence(), rng.choice([0.5, 1, 2])) for _ in range(count)]
