"""The model folder: plain data, checked when read, replaced in one step when written.

Data files carry their digest in their name, and `model.json` is written last. So a reader finds
either the old model or the new one, whole, at every moment.
"""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from duolect.errors import InputError
from duolect.files import write_atomically
from duolect.models.card import model_card
from duolect.models.direction import Direction
from duolect.models.manifest import (
    FORMAT_VERSION,
    Manifest,
    StoredFile,
    StoredNetwork,
    StoredVocabulary,
)
from duolect.models.settings import NetworkSettings, SearchSettings
from duolect.text.codec import Codec
from duolect.text.normalisation import Normalisation
from duolect.text.vocabulary import Vocabulary

MANIFEST = "model.json"
CARD = "README.md"
_DATA_FILE = re.compile(r"\.?(weights|vocabulary|shortlist)-[0-9a-f]{12}\.\w+(\.partial)?")
_RESTORE = "Copy the model again, or train it anew with --overwrite."


class NetworkParts(NamedTuple):
    """A `StoredNetwork` with the content of its files."""

    settings: NetworkSettings
    codec: Codec
    weights: bytes
    directions: Sequence[Direction]
    search: SearchSettings
    normalisation: Normalisation


class ModelFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def holds_model(self) -> bool:
        return (self.path / MANIFEST).is_file()

    def foreign_files(self) -> list[str]:
        """What the folder holds besides the leftovers of a save that was cut short."""
        names = sorted(path.name for path in self.path.iterdir()) if self.path.is_dir() else []
        return [name for name in names if not name.startswith(".") and not _is_data_file(name)]

    def require_free(self, *, overwrite: bool) -> None:
        """Only another model is ever replaced, and only if that is allowed."""
        if self.holds_model():
            if not overwrite:
                raise InputError(f"{self.path} holds a model. Add --overwrite, or change --out.")
        elif self.path.is_file() or self.foreign_files():
            raise InputError(
                f"{self.path} holds something that is not a model. "
                "Name a new or empty folder with --out."
            )

    @contextmanager
    def removed_on_failure(self) -> Iterator[None]:
        """A folder that did not exist before is left whole or not at all."""
        is_new = not self.path.exists()
        try:
            yield
        except BaseException:
            if is_new:
                shutil.rmtree(self.path, ignore_errors=True)
            raise

    def read_manifest(self) -> Manifest:
        path = self.path / MANIFEST
        if not self.holds_model():
            raise InputError(self._why_no_model())
        try:
            content = json.loads(path.read_bytes())
            version = int(content["format_version"])
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{path} is cut short or is no model's manifest. {_RESTORE}") from None
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, newer than the {FORMAT_VERSION} that this "
                "duolect reads. Upgrade duolect."
            )
        if content.pop("checksum", None) != _checksum(content):
            raise InputError(f"{path} was edited after it was written. {_RESTORE}")
        try:
            return Manifest.model_validate(content)
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"]))
            raise InputError(f"{path}: this duolect cannot read {place}. Upgrade it.") from None

    def _why_no_model(self) -> str:
        if Path(f"{self.path}.run").is_dir():
            return f"{self.path} holds no model yet. Run its training command again to finish it."
        if (self.path / "config.json").is_file():
            return f"{self.path} is a model of another tool. Convert it with `duolect import`."
        problem = f"has no {MANIFEST}" if self.path.is_dir() else "is not a folder"
        return f"{self.path} {problem}. Name a folder that `duolect train` wrote."

    def read(self, file: StoredFile) -> bytes:
        path = self.path / file.name
        if not path.is_file():
            raise InputError(f"{path} is missing. {_RESTORE}")
        content = path.read_bytes()
        if len(content) < file.size:
            raise InputError(
                f"{path} is cut short: {len(content)} of {file.size} bytes. {_RESTORE}"
            )
        if hashlib.sha256(content).hexdigest() != file.sha256:
            raise InputError(f"{path} was edited or damaged after it was written. {_RESTORE}")
        return content

    def verified_manifest(self) -> Manifest:
        """The manifest, once every file that it lists has proved whole."""
        manifest = self.read_manifest()
        for file in manifest.files:
            self.read(file)
        return manifest

    def read_codec(self, network: StoredNetwork) -> Codec:
        source, target = network.source_vocabulary, network.target_vocabulary
        tagged = network.tagged or len({direction.target for direction in network.directions}) > 1
        saved = self.read(source.file), self.read(target.file)
        return Codec.restore(target.kind, *saved, tagged=tagged)

    def read_parts(self, network: StoredNetwork) -> NetworkParts:
        codec, weights = self.read_codec(network), self.read(network.weights)
        return NetworkParts(
            network.settings,
            codec,
            weights,
            network.directions,
            network.search,
            network.normalisation,
        )

    def add_network(self, parts: NetworkParts) -> StoredNetwork:
        return StoredNetwork(
            settings=parts.settings,
            directions=tuple(parts.directions),
            search=parts.search,
            parameters=_count_values(parts.weights),
            weights=self.add_weights(parts.weights),
            source_vocabulary=self.add_vocabulary(parts.codec.source),
            target_vocabulary=self.add_vocabulary(parts.codec.target),
            normalisation=parts.normalisation,
            tagged=parts.codec.tagged,
        )

    def add_weights(self, weights: bytes) -> StoredFile:
        return self._add("weights", "safetensors", weights)

    def add_shortlist(self, shortlist: bytes) -> StoredFile:
        return self._add("shortlist", "json", shortlist)

    def add_vocabulary(self, vocabulary: Vocabulary) -> StoredVocabulary:
        file = self._add("vocabulary", "model", vocabulary.to_bytes())
        return StoredVocabulary(kind=vocabulary.kind, file=file)

    def _add(self, stem: str, suffix: str, content: bytes) -> StoredFile:
        digest = hashlib.sha256(content).hexdigest()
        file = StoredFile(name=f"{stem}-{digest[:12]}.{suffix}", size=len(content), sha256=digest)
        self.path.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path / file.name, content)
        return file

    def commit(self, manifest: Manifest) -> None:
        """Make the files that were added the model."""
        content = manifest.model_dump(mode="json")
        content["checksum"] = _checksum(content)
        write_atomically(self.path / MANIFEST, json.dumps(content, indent=2) + "\n")
        write_atomically(self.path / CARD, model_card(manifest))
        self.tidy(manifest)

    def tidy(self, manifest: Manifest) -> None:
        """Finish a save: the card, then the removal of the replaced model's files."""
        listed = {file.name for file in manifest.files}
        stale = [p for p in self.path.iterdir() if _is_data_file(p.name) and p.name not in listed]
        if stale or not (self.path / CARD).exists():  # otherwise the card may be the user's own
            write_atomically(self.path / CARD, model_card(manifest))
        for path in stale:
            path.unlink()


def _is_data_file(name: str) -> bool:
    return _DATA_FILE.fullmatch(name) is not None


def _count_values(weights: bytes) -> int:
    """Safetensors: eight bytes that give the header's length, the header, then float32 values."""
    return (len(weights) - 8 - int.from_bytes(weights[:8], "little")) // 4


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
