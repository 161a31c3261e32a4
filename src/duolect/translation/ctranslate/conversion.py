"""A Transformer's weights as the files of a CTranslate2 model."""

import json
from collections.abc import Mapping, Sequence

import numpy as np

from duolect.models.settings import ROTARY_BASE, TransformerSettings
from duolect.models.sinusoids import sinusoid_table
from duolect.text.vocabulary import Vocabulary
from duolect.translation.ctranslate.model_file import Variables, quantised, serialised

# The library reads sinusoids from a table. Published models learnt a fifth of this at most.
SINUSOID_POSITIONS = 5_120
_ACTIVATIONS = {"relu": 0, "swish": 2, "gelu": 3}


def model_file(
    settings: TransformerSettings, weights: Mapping[str, np.ndarray], precision: str
) -> bytes:
    variables = _Layout(settings, weights).variables
    return serialised(quantised(variables) if precision == "int8" else variables)


def token_files(
    source: Sequence[str], target: Sequence[str], written: Vocabulary, *, adds_end: bool = False
) -> dict[str, bytes]:
    """The files beside `model.bin`, given a distinct name for each id of each side."""
    sides = {"shared": target} if source == target else {"source": source, "target": target}
    config = {
        "add_source_bos": False,
        "add_source_eos": adds_end,
        "bos_token": target[written.start_id],
        "decoder_start_token": target[written.start_id],
        "eos_token": target[written.end_id],
        "unk_token": target[written.unknown_id],
    }
    contents = {"config": config} | {f"{side}_vocabulary": own for side, own in sides.items()}
    return {f"{name}.json": json.dumps(content).encode() for name, content in contents.items()}


def numerals(count: int) -> list[str]:
    return list(map(str, range(count)))


class _Layout:
    """Our weights under CTranslate2's names."""

    def __init__(self, settings: TransformerSettings, weights: Mapping[str, np.ndarray]) -> None:
        self._weights = weights
        self.variables: Variables = {}
        table = weights["embedding.weight"]
        self._set("encoder/embeddings_0", weight=weights.get("source_embedding.weight", table))
        self._set("decoder/embeddings", weight=table)
        output = weights.get("output.weight", table)
        self._set("decoder/projection", weight=output, bias=weights["output_bias"])
        self._set(
            "decoder",
            alignment_layer=np.int16(settings.alignment_layer),
            alignment_heads=np.int16(0),  # the mean of all
        )
        self._stack("encoder", settings, settings.encoder_layers)
        self._stack("decoder", settings.of_decoder, settings.decoder_layers)
        self._positions(settings)

    def _set(self, scope: str, **values: np.ndarray | np.generic) -> None:
        self.variables |= {f"{scope}/{name}": np.asarray(value) for name, value in values.items()}

    def _stack(self, side: str, settings: TransformerSettings, layers: int) -> None:
        self._set(
            side,
            num_heads=np.int16(settings.heads),
            pre_norm=np.int8(settings.norm == "pre"),
            activation=np.int8(_ACTIVATIONS[settings.activation]),
            scale_embeddings=np.int8(settings.scale_embeddings),
        )
        if settings.norm == "pre":
            self._norm(side, f"{side}_norm")
        for number in range(layers):
            scope, ours = f"{side}/layer_{number}", f"{side}.{number}"
            self._block(f"{scope}/self_attention", f"{ours}.attention", "query key value", "output")
            if side == "decoder":
                self._block(f"{scope}/attention", f"{ours}.cross", "query", "key value", "output")
            self._block(f"{scope}/ffn", f"{ours}.feed_forward", "up", "down")

    def _positions(self, settings: TransformerSettings) -> None:
        stacks = {"encoder": settings.encoder_layers, "decoder": settings.decoder_layers}
        if settings.positions != "rotary":
            table = sinusoid_table(SINUSOID_POSITIONS, settings.width, settings.positions)
            self.variables |= {f"{side}/position_encodings/encodings": table for side in stacks}
            return
        for side, layers in stacks.items():
            for number in range(layers):
                self._set(
                    f"{side}/layer_{number}/self_attention",
                    rotary_dim=np.int32(0),  # the whole head
                    rotary_interleave=np.int8(True),
                    rotary_base=np.float32(ROTARY_BASE),
                )

    def _block(self, scope: str, module: str, *linears: str) -> None:
        """A norm and linear maps. Those that are named together are fused into one."""
        self._norm(scope, f"{module}.norm")
        for number, fused in enumerate(linears):
            for part in ("weight", "bias"):
                names = (f"{module}.{linear}.{part}" for linear in fused.split())
                if found := [self._weights[name] for name in names if name in self._weights]:
                    joined = np.concatenate(found) if len(found) > 1 else found[0]
                    self._set(f"{scope}/linear_{number}", **{part: joined})

    def _norm(self, scope: str, module: str) -> None:
        gamma, beta = self._weights[f"{module}.weight"], self._weights[f"{module}.bias"]
        self._set(f"{scope}/layer_norm", gamma=gamma, beta=beta)
