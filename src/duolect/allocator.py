"""The C library's allocator, which PyTorch and CTranslate2 both use."""

import ctypes
import os
import platform

# Parameter numbers of glibc's mallopt, from malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def keep_freed_memory() -> None:
    """Stop glibc from handing each freed tensor back to the kernel, to fault it in again."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL("libc.so.6").mallopt
        mallopt(_M_MMAP_THRESHOLD, 1 << 28)
        mallopt(_M_TRIM_THRESHOLD, 1 << 29)


def keep_few_kernels() -> None:
    """oneDNN keeps an LSTM kernel for each shape of batch, and a thousand of them pin gigabytes.

    It reads this when it makes its first kernel.
    """
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16")
