"""How many threads a job uses. Both engines ask, and one of them must not import PyTorch."""

import os

from duolect.errors import InputError

_MAX_THREADS = 1024


def check_threads(threads: int | None) -> None:
    if threads is not None and not 1 <= threads <= _MAX_THREADS:
        raise InputError(f"--threads must be from 1 to {_MAX_THREADS}, not {threads}.")


def usable_cores() -> int:
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return min(int(asked), _MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
