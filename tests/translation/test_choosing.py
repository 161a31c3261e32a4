import sys

import ctranslate2
import pytest
from engines import codec_of, saved_network

from duolect import InputError
from duolect.models.networks import build_network, weights_of
from duolect.models.settings import RecurrentSettings, TransformerSettings
from duolect.translation.choosing import EngineChoice


def saved(settings):
    return settings, weights_of(build_network(settings, codec_of("own")))


def chosen(name, *networks, device="cpu"):
    return str(EngineChoice(name, device).engine(codec_of("own"), *networks))


def test_auto_quantises_only_a_network_that_is_wide_enough_to_gain():
    wide = saved(TransformerSettings(width=128, encoder_layers=1, decoder_layers=1))
    assert chosen("auto", wide) == chosen("ctranslate2", wide) == "CTranslate2 int8 on cpu"
    assert chosen("ctranslate2-float32", wide) == "CTranslate2 float32 on cpu"
    assert chosen("auto", saved_network("own")) == "CTranslate2 float32 on cpu"


@pytest.mark.parametrize("reason", ["recurrent", "pointer", "ensemble", "does not load"])
def test_what_ctranslate2_cannot_run_falls_to_pytorch_unless_it_was_named(reason, monkeypatch):
    networks = [saved_network("own")] * (1 + (reason == "ensemble"))
    if reason == "recurrent":
        networks = [saved(RecurrentSettings(width=8))]
    if reason == "pointer":
        networks = [saved(TransformerSettings(width=8, pointer=True))]
    if reason == "does not load":
        monkeypatch.setitem(sys.modules, "duolect.translation.ctranslate.opening", None)
    assert chosen("auto", *networks) == "PyTorch float32 on cpu"
    with pytest.raises(InputError, match=f"CTranslate2 .*{reason}.*--engine torch"):
        chosen("ctranslate2", *networks)


@pytest.mark.skipif(ctranslate2.get_cuda_device_count() > 0, reason="needs a machine with no GPU")
def test_a_gpu_that_ctranslate2_sees_and_cannot_use_is_left_to_pytorch(monkeypatch):
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    assert chosen("auto", saved_network("own"), device="auto").startswith("PyTorch")
    with pytest.raises(InputError, match="cannot run this on cuda"):
        chosen("ctranslate2", saved_network("own"), device="auto")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "onnx"}, "no engine 'onnx'.*ctranslate2"),
        ({"threads": 0}, "--threads"),
        ({"device": "cuda:99"}, "no device 'cuda:99'.*cpu"),
        ({"name": "ctranslate2", "device": "tpu"}, "no device 'tpu'"),
    ],
)
def test_bad_choices_are_named(options, message):
    with pytest.raises(InputError, match=message):
        EngineChoice(**options).engine(codec_of("own"), saved_network("own"))
