"""Running a Transformer with CTranslate2. Nothing here imports PyTorch."""

import os
import sys
from typing import NamedTuple

# Elsewhere than on Linux, the library and PyTorch may each bring a copy of Intel's OpenMP, and the
# second to load would end the process. There the library gets no OpenMP threads, so both can stay.
HAS_OWN_OPENMP = sys.platform == "linux"
if not HAS_OWN_OPENMP:
    os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")

WIDE = 512  # from this width on, even one sentence is much work


class Place(NamedTuple):
    """Where a model runs, under the names of the library's own arguments."""

    device: str
    device_index: int = 0
    inter_threads: int = 1  # batches side by side
    intra_threads: int = 1  # threads on each batch
