"""The model that a run starts from, with `--from`."""

import logging
from collections.abc import Sequence
from pathlib import Path

from duolect.corpus.encoding import encode_pairs
from duolect.corpus.pair import Pair
from duolect.corpus.preparation import Texts
from duolect.errors import InputError
from duolect.evaluation.overlap import find_overlap
from duolect.files import write_atomically
from duolect.models.direction import Direction
from duolect.models.folder import MANIFEST, ModelFolder
from duolect.models.manifest import Manifest, StoredNetwork
from duolect.text.codec import Codec
from duolect.text.languages import closest_names
from duolect.text.normalisation import Normalisation
from duolect.workflows.config import Choices, Config
from duolect.workflows.reporting import fingerprints_path

log = logging.getLogger(__name__)

START_WEIGHTS = "start.safetensors"  # in the work folder
_PUBLISHED_RATE = 1e-4  # Adam's, as is usual for tuning a network that Adam trained


class Start:
    def __init__(self, path: Path) -> None:
        self.folder, self.manifest_path = ModelFolder(path), path / MANIFEST
        self.manifest = self.folder.read_manifest()

    def name_of(self, language: str) -> str:
        """The model's own name for a language, if it knows that."""
        if len(names := closest_names(language, self.manifest.languages)) > 1:
            raise InputError(
                f"{self.folder.path} has several kinds of {language}: {', '.join(names)}. "
                "Name one of them."
            )
        return names[0] if names else language

    def renamed(self, direction: Direction) -> Direction:
        names = Direction(*map(self.name_of, direction))
        return names if len({*names}) == len({*direction}) else direction

    def network(self, directions: Sequence[Direction]) -> StoredNetwork:
        """The one that has any of `directions`, or else the first."""
        networks = list(self.manifest.networks.values())
        own = [each for each in networks if not {*directions}.isdisjoint(each.directions)]
        if len(own) > 1:
            raise InputError(
                f"{self.folder.path} has a network for each direction, and a run starts from one. "
                "Tune one direction at a time, with `duolect train --from`."
            )
        return (own or networks)[0]

    def defaults(self, choices: Choices, directions: Sequence[Direction]) -> Choices:
        """Its shape and its search, and a schedule that keeps what it knows."""
        stored = self.network(directions)
        shape = {f"model.{name}": value for name, value in stored.settings if name != "dropout"}
        shape["vocabulary.kind"] = (
            "words" if stored.target_vocabulary.kind == "words" else "subwords"
        )
        for name, value in choices.items():
            is_fixed = name in shape or name.startswith("vocabulary.")
            if is_fixed and value != shape.get(name):
                raise InputError(
                    f"A run from {self.folder.path} keeps that model's shape and vocabulary, so "
                    f"{name} cannot be {value}. Leave out the --preset or the setting."
                )
        kept: Choices = {
            "search.beam": stored.search.beam,
            "search.length_penalty": stored.search.length_penalty,
        }
        kept |= {"training.seed_embeddings": False, "training.warm_up": 0.1}
        if self.manifest.origin:
            rate = _PUBLISHED_RATE * (5 if choices.get("training.adapter_rank") else 1)
            kept |= {"training.optimiser": "adam", "training.adam_rate": rate, "model.dropout": 0.1}
        return shape | kept

    def normalisation(self, asked: Config, directions: Sequence[Direction]) -> Normalisation:
        """Text must reach it as before, but for what the user changed."""
        return self.network(directions).normalisation.model_copy(
            update=asked.normalisation.model_dump(exclude_unset=True)
        )

    def grown(self, texts: Texts, directions: Sequence[Direction], work: Path) -> Codec:
        """Its codec with what `texts` need. The weights to go with it are left in `work`."""
        from duolect.models.growing import grow

        stored = self.network(directions)
        saved = self.folder.read_codec(stored), self.folder.read(stored.weights)
        codec, weights, added = grow(stored, *saved, texts, directions)
        log.info(f"Starting from {self.folder.path}, with {len(added):,} new vocabulary entries.")
        write_atomically(work / START_WEIGHTS, weights)
        return codec

    def widened(self, config: Config, choices: Choices, directions: Sequence[Direction]) -> Config:
        """It can still take and write sentences as long as before, and copy if it could."""
        old = self.network(directions).search
        limits = {
            name: max(getattr(old, name), getattr(config.search, name))
            for name in ("longest_source", "max_length_ratio", "copies")
            if f"search.{name}" not in choices
        }
        return config.model_copy(update={"search": config.search.model_copy(update=limits)})

    def unseen(self, pairs: Sequence[Pair], stored: StoredNetwork) -> list[Pair]:
        """Those that it was not trained on, as far as its run folder can tell."""
        codec, record = self.folder.read_codec(stored), self.manifest.training
        path = record and fingerprints_path(self.folder.path, record.identity, codec)
        if not (pairs and path and path.is_file()):
            return list(pairs)
        is_seen = find_overlap(encode_pairs(pairs, codec), path)[1]
        return [pair for pair, seen in zip(pairs, is_seen, strict=True) if not seen]

    def copied_to(self, folder: ModelFolder, directions: Sequence[Direction]) -> Manifest:
        """Put its files into `folder`. The result makes that the same model, for `directions`."""
        networks = {}
        for name, stored in self.manifest.networks.items():
            if own := tuple(way for way in directions if way in stored.directions):
                tagged = self.folder.read_codec(stored).tagged
                networks[name] = stored.model_copy(update={"directions": own, "tagged": tagged})
        manifest = self.manifest.model_copy(update={"networks": networks})
        folder.path.mkdir(parents=True, exist_ok=True)
        for file in manifest.files:
            write_atomically(folder.path / file.name, self.folder.read(file))
        return manifest
