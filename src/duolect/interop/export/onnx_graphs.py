"""A Transformer as two ONNX graphs: the encoder, and one step of the decoder with its cache.

The memory and the cache are each one tensor (sentences, 2 * layers, heads, time, head width), in
which each layer's keys come before its values. So a beam search reorders them along axis 0.
"""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import torch
from torch import Tensor, nn

from duolect.models.attention import StepCache
from duolect.models.batch import Tokens
from duolect.models.transformer import Transformer

_OPSET = 18


class _Encoder(nn.Module):
    def __init__(self, network: Transformer) -> None:
        super().__init__()
        self.network = network

    def forward(self, source: Tensor, mask: Tensor) -> Tensor:
        positions = torch.arange(source.shape[1])[None]
        return torch.stack(self.network.encode(Tokens(source, mask, positions))[1:], dim=1)


class _GrowingCache(StepCache):
    def __init__(self, stacked: Tensor) -> None:
        self.parts = list(stacked.unbind(1))

    def extend(self, layer: int, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        for number, step in enumerate((keys, values), 2 * layer):
            self.parts[number] = torch.cat([self.parts[number], step], dim=2)
        return self.parts[2 * layer], self.parts[2 * layer + 1]

    def advance(self) -> None:
        """The length of the parts is the position."""

    def select(self, hypotheses: Tensor) -> None:
        self.parts = [part[hypotheses] for part in self.parts]


class _Step(_Encoder):
    def forward(  # type: ignore[override]
        self, token: Tensor, mask: Tensor, memory: Tensor, cache: Tensor
    ) -> tuple[Tensor, Tensor]:
        ids, grown = token[:, None], _GrowingCache(cache)
        target = Tokens(ids, torch.ones_like(ids), ids.new_full((1, 1), cache.shape[3]))
        log_probs = self.network.log_probs(target, (mask, *memory.unbind(1)), grown)
        return log_probs[:, 0], torch.stack(grown.parts, dim=1)


def write_graphs(network: Transformer, folder: Path) -> None:
    sentences, length, steps = map(torch.export.Dim, ("sentences", "source_length", "steps"))
    # Any sizes do, if they differ and none is 1, which the exporter would take for a constant.
    source, mask = (torch.ones((3, 7), dtype=torch.long) for _ in range(2))
    with torch.no_grad():
        memory = _Encoder(network)(source, mask)
    by_token = {0: sentences, 1: length}
    encoder_inputs = {"source": (source, by_token), "mask": (mask, by_token)}
    _write(_Encoder(network), encoder_inputs, ["memory"], folder / "encoder.onnx")
    step_inputs = {
        "token": (source[:, 0].clone(), {0: sentences}),
        "mask": (mask, by_token),
        "memory": (memory, {0: sentences, 3: length}),
        "cache": (memory[:, :, :, :5].clone(), {0: sentences, 3: steps}),
    }
    _write(_Step(network), step_inputs, ["log_probs", "new_cache"], folder / "decoder.onnx")


def _write(
    module: nn.Module,
    inputs: Mapping[str, tuple[Tensor, Mapping[int, object]]],  # an example, and its free axes
    outputs: list[str],
    path: Path,
) -> None:
    with _quiet():
        program = torch.onnx.export(
            module.eval(),
            tuple(example for example, _ in inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes={name: axes for name, (_, axes) in inputs.items()},
            opset_version=_OPSET,
            verbose=False,
        )
    assert program
    # The exporter notes a stack trace on each node, with the paths of this machine in it.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    program.model.graph.metadata_props.clear()
    program.save(path)


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns about its own insides, and the check that follows is what counts."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
