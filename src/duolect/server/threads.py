"""Threads for the work on what clients send. Nothing that is logged in them gets out."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_THREAD = "duolect-requests"

Result = TypeVar("Result")


class RequestThread:
    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(1, _THREAD)

    async def run(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._executor, _contained, work)


def _contained(work: Callable[[], Result]) -> Result:
    """A future cannot carry StopIteration, and a Rust library's panic is no `Exception`."""
    try:
        return work()
    except BaseException as error:
        if isinstance(error, Exception) and not isinstance(error, StopIteration):
            raise
        raise RuntimeError().with_traceback(error.__traceback__) from None


def keep_requests_out_of_logs() -> None:
    for name in list(logging.root.manager.loggerDict):
        if name.startswith("duolect."):
            logging.getLogger(name).addFilter(_is_about_the_server)
        elif name.startswith("python_multipart"):  # it quotes bytes of a broken upload
            logging.getLogger(name).disabled = True


def _is_about_the_server(record: logging.LogRecord) -> bool:
    return not (record.threadName or "").startswith(_THREAD)
