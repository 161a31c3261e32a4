"""Keeping what clients send out of the log, whichever module would note it."""

import logging
from concurrent.futures import ThreadPoolExecutor

_THREAD = "duolect-requests"


def request_thread() -> ThreadPoolExecutor:
    """A thread for work on what clients sent. What it logs is dropped."""
    return ThreadPoolExecutor(1, _THREAD)


def keep_requests_out_of_logs() -> None:
    for name in list(logging.root.manager.loggerDict):
        if name.startswith("duolect."):
            logging.getLogger(name).addFilter(_is_about_the_server)
        elif name.startswith("python_multipart"):  # it quotes bytes of a broken upload
            logging.getLogger(name).disabled = True


def _is_about_the_server(record: logging.LogRecord) -> bool:
    return not (record.threadName or "").startswith(_THREAD)
