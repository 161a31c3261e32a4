"""The files of a published model, in a folder."""

import json
from pathlib import Path
from typing import Any

from duolect.errors import InputError
from duolect.files import read_text_blocks

DOWNLOAD_AGAIN = "Download the whole model again."
_LFS_POINTER = b"version https://git-lfs"


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.name = folder.resolve().name  # with no path, since a model card shows it
        self.revision: str | None = None

    def __str__(self) -> str:
        return str(self.folder)

    def _locate(self, name: str) -> Path | None:
        return path if (path := self.folder / name).is_file() else None

    def find(self, name: str) -> Path | None:
        if (path := self._locate(name)) is None:
            return None
        with path.open("rb") as stream:
            if stream.read(len(_LFS_POINTER)) == _LFS_POINTER:
                raise InputError(f"{path} only points to its content. Run `git lfs pull` there.")
        return path

    def require(self, *names: str) -> Path:
        """The first of these files that there is."""
        for name in names:
            if path := self.find(name):
                return path
        raise self._lacking(" or ".join(names))

    def _lacking(self, names: str) -> InputError:
        return InputError(
            f"{self} has no {names}. A model needs its config.json, its weights and the files of "
            "its tokenizer, all in one folder."
        )

    def json(self, name: str, *, optional: bool = False) -> dict[str, Any]:
        if (path := self.find(name) if optional else self.require(name)) is None:
            return {}
        try:
            content = json.loads("".join(read_text_blocks(path, "utf-8")))
        except (ValueError, RecursionError):
            content = None
        if not isinstance(content, dict):
            raise InputError(f"{path} is cut short or is no JSON object. {DOWNLOAD_AGAIN}")
        return content

    def card(self) -> dict[str, Any]:
        """What the head of its README says, such as `license` and `language`."""
        from huggingface_hub import metadata_load
        from yaml import YAMLError

        path = self.find("README.md")
        try:
            return (path and metadata_load(path)) or {}
        except (ValueError, YAMLError):
            return {}
