"""Where the arithmetic runs: device, precision, threads and graph capture."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor

from duolect.allocator import keep_freed_memory
from duolect.errors import InputError
from duolect.threads import check_threads


def set_up(name: str = "auto", threads: int | None = None) -> torch.device:
    """Find the named device, or the best one for `auto`, and tune the process for it."""
    check_threads(threads)
    if threads:
        torch.set_num_threads(threads)
    keep_freed_memory()
    available = _available()
    if name == "auto":
        return torch.device(available[0])
    if name not in available:
        raise InputError(f"There is no device {name!r} here. Use one of: {', '.join(available)}.")
    device = torch.device(name)
    if device.type == "cuda" and device.index is not None:
        torch.cuda.set_device(device)
    return device


def _available() -> list[str]:
    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    cuda = ["cuda", *cards] if torch.cuda.is_available() else []
    return [*cuda, *(["mps"] if torch.backends.mps.is_available() else []), "cpu"]


def has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 runs in hardware. Where it is emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def autocast(device: torch.device, precision: str) -> AbstractContextManager[Any]:
    if precision == "float32":
        return nullcontext()
    # The cache of cast weights would go stale inside a captured graph.
    return torch.autocast(device.type, torch.bfloat16, cache_enabled=False)


def is_out_of_memory(error: RuntimeError) -> bool:
    # Only CUDA has an exception class for it; the CPU and MPS say it in words.
    return any(sign in str(error) for sign in ("out of memory", "can't allocate", "enough memory"))


class Replayed:
    """Runs a function on a device. On CUDA it is captured once for each shape, then replayed.

    The function must act only on tensors that outlive it, read nothing back to the host, and
    have no shape that depends on data.
    """

    _EAGER_CALLS = 3  # lets the libraries make their one-off allocations before the capture

    def __init__(self, function: Callable[..., None], device: torch.device) -> None:
        self._function = function
        self._device = device
        self._calls: dict[tuple[torch.Size, ...], int] = {}
        self._graphs: dict[tuple[torch.Size, ...], tuple[torch.cuda.CUDAGraph, list[Tensor]]] = {}

    def __call__(self, *inputs: Tensor) -> None:
        shapes = tuple(tensor.shape for tensor in inputs)
        if shapes in self._graphs:
            graph, slots = self._graphs[shapes]
            for slot, tensor in zip(slots, inputs, strict=True):
                slot.copy_(tensor, non_blocking=True)
            graph.replay()
            return
        slots = [tensor.to(self._device) for tensor in inputs]
        if self._device.type != "cuda":
            self._function(*slots)
        elif self._calls.get(shapes, 0) < self._EAGER_CALLS:
            self._calls[shapes] = self._calls.get(shapes, 0) + 1
            self._warm_up(slots)
        else:
            self._graphs[shapes] = self._capture(slots), slots
            self._graphs[shapes][0].replay()  # capturing records the work without doing it

    def _warm_up(self, slots: Sequence[Tensor]) -> None:
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            self._function(*slots)
        torch.cuda.current_stream().wait_stream(stream)

    def _capture(self, slots: Sequence[Tensor]) -> torch.cuda.CUDAGraph:
        graph = torch.cuda.CUDAGraph()
        # No graph keeps a result, so all of them can share one pool of scratch memory.
        pool = next((other.pool() for other, _ in self._graphs.values()), None)
        with torch.cuda.graph(graph, pool=pool):
            self._function(*slots)
        return graph
