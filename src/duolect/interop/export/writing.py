"""The files of one exported network."""

import json
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from duolect.interop.export.tokens import splitter_files, token_names
from duolect.models.direction import described
from duolect.models.manifest import Origin, StoredNetwork
from duolect.models.settings import TransformerSettings
from duolect.text.codec import Codec
from duolect.translation.ctranslate.conversion import model_file, token_files
from duolect.translation.engine import unwritten_ids

_NEVER = -1e4  # a logit that float16 can hold too


@dataclass(frozen=True)
class Exported:
    stored: StoredNetwork
    settings: TransformerSettings
    codec: Codec
    weights: bytes
    origin: Origin | None
    format: str
    precision: str

    def write(self, folder: Path) -> None:
        names = token_names(self.codec.source), token_names(self.codec.target)
        files = splitter_files(self.codec)
        if self.format == "onnx":
            self._write_graphs(folder)
            sides = zip(("source", "target"), names, strict=True)
            files |= {f"{side}_vocabulary.json": json.dumps(own).encode() for side, own in sides}
        else:
            files["model.bin"] = model_file(self.settings, self._arrays(), self.precision)
            files |= token_files(*names, self.codec.target, adds_end=True)
        files["translate.py"] = _resource("example.py")
        files["README.md"] = self._readme().encode()
        files["export.json"] = json.dumps(self._description(*names), indent=1).encode()
        for name, content in files.items():
            (folder / name).write_bytes(content)

    def _arrays(self) -> dict[str, np.ndarray]:
        """Another program does not know which ids stand for no text, so their bias forbids them."""
        arrays = safetensors.numpy.load(self.weights)
        arrays["output_bias"] = arrays["output_bias"].copy()
        arrays["output_bias"][unwritten_ids(self.codec.target, True)] = _NEVER
        return arrays

    def _write_graphs(self, folder: Path) -> None:
        from duolect.interop.export.onnx_graphs import write_graphs
        from duolect.models.networks import load_network
        from duolect.models.transformer import Transformer

        network = load_network(self.settings, self.codec, safetensors.numpy.save(self._arrays()))
        assert isinstance(network, Transformer)
        write_graphs(network, folder)

    def _description(self, source_names: list[str], names: list[str]) -> dict[str, Any]:
        codec, search, directions = self.codec, self.stored.search, self.stored.directions
        is_labelled = codec.source.labels_languages

        def tags(way: tuple[str, str]) -> list[str]:
            return [source_names[token] for token in codec.source_prefix(way)]

        sources = {way.source: way for way in directions}
        targets = {way.target: way for way in directions}
        return {
            "format": self.format,
            "precision": self.precision,
            "original_weights_sha256": self.stored.weights.sha256,
            "origin": self.origin and self.origin.model_dump(),
            "start": names[codec.target.start_id],
            "end": names[codec.target.end_id],
            "unknown": names[codec.target.unknown_id],
            "beam": search.beam,
            "length_penalty": search.length_penalty,
            "max_length_ratio": search.max_length_ratio,
            "max_length_margin": search.length_limit(0) - 1,
            "labels_sources": is_labelled,
            "sources": {
                language: {"source_prefix": tags(way) if is_labelled else []}
                for language, way in sources.items()
            },
            "targets": {
                language: {
                    "source_prefix": [] if is_labelled else tags(way),
                    "target_prefix": [names[token] for token in codec.target_prefix(way)],
                }
                for language, way in targets.items()
            },
        }

    def _readme(self) -> str:
        credit = ""
        if origin := self.origin:
            licence = origin.licence or "that of the original"
            credit = f"\nThe weights come from {origin.name}. Their licence is {licence}.\n"
        template = _resource("README.md").decode()
        return template.format(
            directions=described(self.stored.directions),
            settings=self.settings,
            precision=self.precision,
            credit=credit,
            usage=_resource(f"{self.format}.md").decode(),
        )


def _resource(name: str) -> bytes:
    return (resources.files(__package__) / name).read_bytes()
