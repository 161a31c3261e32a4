"""Running a Transformer with CTranslate2. Nothing here imports PyTorch."""

from typing import NamedTuple


class Place(NamedTuple):
    """Where a model runs, under the names of the library's own arguments."""

    device: str
    device_index: int
    inter_threads: int  # batches side by side, which beats several threads on one batch
