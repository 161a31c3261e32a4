"""A Transformer's weights as the files of a CTranslate2 model."""

import json
from collections.abc import Mapping, Sequence

import numpy as np
import safetensors.numpy

from duolect.models.settings import TransformerSettings
from duolect.text.codec import Codec
from duolect.translation.ctranslate.model_file import Variables, quantised, serialised

ROTARY_BASE = 100.0


def converted(
    settings: TransformerSettings,
    codec: Codec,
    weights: bytes,
    precision: str,
    names: tuple[Sequence[str], Sequence[str]] | None = None,
) -> dict[str, bytes]:
    """Each file by its name. A token is known by its id, unless `names` has one for each side."""
    source, target = names or (numerals(len(codec.source)), numerals(len(codec.target)))
    sides = {"shared": target} if source == target else {"source": source, "target": target}
    start, end = target[codec.target.start_id], target[codec.target.end_id]
    config = {
        "add_source_bos": False,
        "add_source_eos": False,
        "bos_token": start,
        "decoder_start_token": start,
        "eos_token": end,
        "unk_token": target[codec.target.unknown_id],
    }
    variables = _Layout(settings, safetensors.numpy.load(weights)).variables
    return {
        "config.json": json.dumps(config, indent=2).encode(),
        **{f"{side}_vocabulary.json": json.dumps(own).encode() for side, own in sides.items()},
        "model.bin": serialised(quantised(variables) if precision == "int8" else variables),
    }


def numerals(count: int) -> list[str]:
    return list(map(str, range(count)))


class _Layout:
    """Our weights under CTranslate2's names."""

    def __init__(self, settings: TransformerSettings, weights: Mapping[str, np.ndarray]) -> None:
        self._settings, self._weights = settings, weights
        self.variables: Variables = {}
        table = weights["embedding.weight"]
        self._set("encoder/embeddings_0", weight=weights.get("source_embedding.weight", table))
        self._set("decoder/embeddings", weight=table)
        self._set("decoder/projection", weight=table, bias=weights["output_bias"])
        # No heads means all of them.
        self._set("decoder", alignment_layer=np.int16(-1), alignment_heads=np.int16(0))
        self._stack("encoder", settings.encoder_layers)
        self._stack("decoder", settings.decoder_layers)

    def _set(self, scope: str, **values: np.ndarray | np.generic) -> None:
        self.variables |= {f"{scope}/{name}": np.asarray(value) for name, value in values.items()}

    def _stack(self, side: str, layers: int) -> None:
        self._set(
            side,
            num_heads=np.int16(self._settings.heads),
            pre_norm=np.int8(True),
            activation=np.int8(0),
            scale_embeddings=np.int8(True),
        )
        self._norm(side, f"{side}_norm")
        for number in range(layers):
            scope, layer = f"{side}/layer_{number}", f"{side}.{number}"
            self._block(
                f"{scope}/self_attention", f"{layer}.attention", "query key value", "output"
            )
            self._set(
                f"{scope}/self_attention",
                rotary_dim=np.int32(0),  # the whole head
                rotary_interleave=np.int8(True),
                rotary_base=np.float32(ROTARY_BASE),
            )
            if side == "decoder":
                self._block(f"{scope}/attention", f"{layer}.cross", "query", "key value", "output")
            self._block(f"{scope}/ffn", f"{layer}.feed_forward", "up", "down")

    def _block(self, scope: str, module: str, *linears: str) -> None:
        """A norm and linear maps. Those that are named together are fused into one."""
        self._norm(scope, f"{module}.norm")
        for number, fused in enumerate(linears):
            for part in ("weight", "bias"):
                names = [f"{module}.{linear}.{part}" for linear in fused.split()]
                if names[0] in self._weights:
                    joined = np.concatenate([self._weights[name] for name in names])
                    self._set(f"{scope}/linear_{number}", **{part: joined})

    def _norm(self, scope: str, module: str) -> None:
        gamma, beta = self._weights[f"{module}.weight"], self._weights[f"{module}.bias"]
        self._set(f"{scope}/layer_norm", gamma=gamma, beta=beta)
