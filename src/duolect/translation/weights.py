"""A network's weights, which are read only if an engine needs them."""

from contextlib import suppress
from typing import NamedTuple

from duolect.models.folder import ModelFolder
from duolect.models.manifest import StoredFile


class StoredWeights(NamedTuple):
    folder: ModelFolder
    file: StoredFile

    def fingerprint(self) -> tuple[object, ...]:
        """Their digest, and what changes when the file is touched, so that it is checked again."""
        with suppress(OSError):  # reading the file then names the fault
            status = (self.folder.path / self.file.name).stat()
            return self.file.sha256, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return ()


Weights = bytes | StoredWeights  # in the safetensors format


def read_weights(weights: Weights) -> bytes:
    return weights if isinstance(weights, bytes) else weights.folder.read(weights.file)
