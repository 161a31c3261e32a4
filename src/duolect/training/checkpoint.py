"""A checkpoint is one file, so it is always whole: tensors, with the progress as metadata."""

from pathlib import Path

import safetensors.torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from duolect.errors import InputError
from duolect.files import write_atomically
from duolect.training.progress import Progress


def save_checkpoint(path: Path, tensors: dict[str, Tensor], progress: Progress) -> None:
    metadata = {"progress": progress.model_dump_json()}
    write_atomically(path, safetensors.torch.save(tensors, metadata))


def load_checkpoint(path: Path, tensors: dict[str, Tensor]) -> Progress:
    """Fill `tensors` in place, since captured graphs hold their addresses."""
    try:
        with safe_open(path, "pt") as saved:
            for name, tensor in tensors.items():
                tensor.copy_(saved.get_tensor(name))
            return Progress.model_validate_json(saved.metadata()["progress"])
    except SafetensorError as error:
        raise InputError(f"{path} is damaged ({error}). Delete it to start again.") from None
