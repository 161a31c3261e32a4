"""From what the user calls a model to its folder."""

from pathlib import Path

from duolect.files import PathLike


def model_path(model: PathLike) -> Path:
    return Path(model)
