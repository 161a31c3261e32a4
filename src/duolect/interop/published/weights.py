"""A checkpoint's tensors under the names that the Transformer gives them."""

import logging
import pickle
import re
from pathlib import Path

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor

from duolect.errors import InputError
from duolect.interop.published.checkpoint import DOWNLOAD_AGAIN, Checkpoint
from duolect.interop.published.config import Config
from duolect.models.settings import TransformerSettings
from duolect.models.sinusoids import sinusoid_table
from duolect.models.transformer import Transformer

log = logging.getLogger(__name__)

_FILES = ("model.safetensors", "pytorch_model.bin")
_PARTS = {
    "attention.norm": "self_attn_layer_norm",
    "cross.norm": "encoder_attn_layer_norm",
    "feed_forward.norm": "final_layer_norm",
    "feed_forward.up": "fc1",
    "feed_forward.down": "fc2",
    **{
        f"{ours}.{matrix}": f"{theirs}.{short}_proj"
        for ours, theirs in {"attention": "self_attn", "cross": "encoder_attn"}.items()
        for matrix, short in {"query": "q", "key": "k", "value": "v", "output": "out"}.items()
    },
}
_SHARED, _OUTPUT = "shared.weight", "lm_head.weight"
_SOURCE, _TARGET = "encoder.embed_tokens.weight", "decoder.embed_tokens.weight"
_POSITIONS = ("encoder.embed_positions.weight", "decoder.embed_positions.weight")
_ROUNDING = 0.01  # of a position vector that was saved in bfloat16
_SAMPLE, _ALIKE = 1_000_000, 0.1  # values of two tables, and their cosine


class Weights:
    """Copies of a tied table may be in the file or not, so what is tied is told by the values."""

    def __init__(self, checkpoint: Checkpoint, config: Config) -> None:
        self._checkpoint, self._config = checkpoint, config
        self._tensors = _read(checkpoint)
        for_all = [_SHARED, _TARGET, _SOURCE] if config.share_encoder_decoder_embeddings else []
        as_output = [_OUTPUT] if config.tie_word_embeddings else []
        self.target = self._first(_TARGET, *for_all, *as_output)
        self.source = self._first(_SOURCE, *for_all, *(as_output if for_all else []))
        self._output = self._first(_OUTPUT, *([_TARGET, *for_all] if as_output else []))
        # Older conversions of Marian models left the output layer as it was initialised, and
        # counted on the tie to replace it.
        if as_output and _are_unrelated(self._output, self.target):
            self._output = self.target
        for name in (_SHARED, _SOURCE, _TARGET, _OUTPUT):
            self._tensors.pop(name, None)
        self.settings = config.network(tied_output=self._output.equal(self.target))

    def _first(self, *names: str) -> Tensor:
        for name in names:
            if name in self._tensors:
                return self._tensors[name]
        raise InputError(f"The weights of {self._checkpoint} lack {names[0]}. {DOWNLOAD_AGAIN}")

    def converted(self, *, is_joint: bool) -> dict[str, Tensor]:
        """The state of a Transformer, in float32. This uses the checkpoint's tensors up."""
        self._check_positions(self.settings)
        with torch.device("meta"):
            sizes = None if is_joint else len(self.source), len(self.target)
            expected = Transformer(self.settings, *sizes).state_dict()
        bias = self._tensors.pop("final_logits_bias", torch.zeros(len(self.target)))
        tables = {
            "embedding.weight": self.target,
            "source_embedding.weight": self.source,
            "output.weight": self._output,
            "output_bias": bias.flatten(),
        }
        state = {}
        for name, like in expected.items():
            theirs = name if name in tables else _published_name(name)
            tensor = tables[name] if name in tables else self._first(theirs)
            self._tensors.pop(theirs, None)
            state[name] = self._checked(theirs, tensor, like.shape)
        if unused := [name for name, tensor in self._tensors.items() if tensor.numel() > 1]:
            self._report_unused(unused)
        return state

    def _checked(self, name: str, tensor: Tensor, shape: torch.Size) -> Tensor:
        if tensor.shape != shape:
            problem = f"has the shape {list(tensor.shape)}, but config.json implies {list(shape)}"
        elif not tensor.is_floating_point() or tensor.element_size() < 2:
            problem = f"is quantised to {tensor.dtype}"
        elif not tensor.isfinite().all():
            problem = "holds values that are not numbers"
        else:
            return tensor.to(torch.float32, memory_format=torch.contiguous_format, copy=True)
        raise InputError(f"{self._checkpoint}: {name} {problem}. Import the model as published.")

    def _check_positions(self, settings: TransformerSettings) -> None:
        """Transformers would use a Marian model's stored table. M2M100's it always computes."""
        for name in _POSITIONS:
            stored = self._tensors.pop(name, None)
            self._tensors.pop(f"{name}s", None)
            if stored is None or not self._config.is_marian:
                continue
            usual = torch.from_numpy(sinusoid_table(len(stored), settings.width, "marian"))
            if stored.shape != usual.shape or not stored.float().allclose(usual, atol=_ROUNDING):
                raise InputError(
                    f"{self._checkpoint} has learnt positions in {name}. Only models with the "
                    "usual fixed ones can be imported."
                )

    def _report_unused(self, names: list[str]) -> None:
        if layer := next((name for name in names if ".layers." in name), None):
            raise InputError(
                f"{self._checkpoint} holds {layer}, which its config.json has no place for. "
                "Merge any adapters into the model, and check that the two files belong together."
            )
        log.warning("Left out, as Transformers does: %s.", ", ".join(names))


def _are_unrelated(first: Tensor, second: Tensor) -> bool:
    """Two tables that were once one stay alike, even if they were then trained apart."""
    one, other = (each.flatten()[:_SAMPLE].float() for each in (first, second))
    return first.shape == second.shape and bool(torch.cosine_similarity(one, other, dim=0) < _ALIKE)


def _published_name(name: str) -> str:
    if layer := re.fullmatch(r"(\w+)\.(\d+)\.(.+)\.(\w+)", name):
        stack, number, part, kind = layer.groups()
        return f"{stack}.layers.{number}.{_PARTS[part]}.{kind}"
    return name.replace("_norm.", ".layer_norm.")


def _read(checkpoint: Checkpoint) -> dict[str, Tensor]:
    first = checkpoint.require(*(name + end for name in _FILES for end in ("", ".index.json")))
    paths = [first]
    if first.suffix == ".json":
        shards = checkpoint.json(first.name).get("weight_map")
        names = sorted(set(map(str, shards.values()))) if isinstance(shards, dict) else []
        if not names or not all(re.fullmatch(r"\w[\w.-]*", name) for name in names):
            raise InputError(f"{first} does not list files of its own folder. {DOWNLOAD_AGAIN}")
        paths = [checkpoint.require(name) for name in names]
    found = (each for path in paths for each in _read_file(path).items())
    return {name.removeprefix("model."): tensor for name, tensor in found}


def _read_file(path: Path) -> dict[str, Tensor]:
    try:
        if path.suffix == ".safetensors":
            return safetensors.torch.load_file(path)
        content = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise InputError(
            f"{path} is damaged, or holds more than weights. It was not opened, since that could "
            "run code. Use the model's safetensors file."
        ) from None
    except (SafetensorError, RuntimeError, EOFError, OSError, ValueError, LookupError):
        raise InputError(f"{path} is cut short or damaged. {DOWNLOAD_AGAIN}") from None
    if not isinstance(content, dict) or not all(map(torch.is_tensor, content.values())):
        raise InputError(f"{path} is no plain table of weights. Save it with `save_pretrained`.")
    return content
