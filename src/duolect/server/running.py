"""The running server: a socket, uvicorn in a thread of its own, and a clean stop."""

import asyncio
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self

import uvicorn

from duolect.errors import InputError
from duolect.server.app import build_app
from duolect.server.reloading import Library
from duolect.server.settings import ServerSettings
from duolect.server.threads import keep_requests_out_of_logs

_MAX_HEAD_BYTES = 250_000  # some clients put the whole text in the query string
_KEEP_ALIVE_SECONDS = 75  # longer than clients keep theirs, so that they are the ones to close
_POLL_SECONDS = 0.05


class Server:
    """It runs until `stop`, or the end of a `with` block."""

    def __init__(self, library: Library, settings: ServerSettings) -> None:
        keep_requests_out_of_logs()
        config = uvicorn.Config(
            build_app(library, settings),
            http="h11",
            ws="none",
            lifespan="on",
            log_config=None,
            log_level="error",
            access_log=False,  # it would hold query strings, with their keys and texts
            server_header=False,
            h11_max_incomplete_event_size=_MAX_HEAD_BYTES,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=settings.shutdown_seconds,
        )
        listener = _listen(settings.host, settings.port)
        self.url = _url(*listener.getsockname()[:2])
        self._uvicorn = uvicorn.Server(config)
        # In a thread, it also runs where the caller has an event loop, as a notebook does.
        self._thread = threading.Thread(
            target=asyncio.run, args=[self._serve(listener)], daemon=True
        )
        self._thread.start()
        while not self._uvicorn.started:
            self._thread.join(_POLL_SECONDS)
            if not self._thread.is_alive():
                listener.close()
                raise RuntimeError("The server could not start.")

    async def _serve(self, listener: socket.socket) -> None:
        await self._uvicorn.serve([listener])
        if self._uvicorn.force_exit:  # uvicorn then skips this, and the app ends in a traceback
            await self._uvicorn.lifespan.shutdown()

    def stop(self) -> None:
        """Take no new requests, and wait for the running ones."""
        self._uvicorn.should_exit = True
        self._wait()

    def run_until_signal(self, announce: Callable[[], None]) -> None:
        """Ctrl-C or SIGTERM stops it, and a second one gives up the running requests."""
        with _on_signals(self._interrupt):
            announce()
            self._wait()

    def _interrupt(self, *_: object) -> None:
        self._uvicorn.force_exit, self._uvicorn.should_exit = self._uvicorn.should_exit, True

    def _wait(self) -> None:
        while self._thread.is_alive():  # on Windows, a plain wait would hold Ctrl-C back
            self._thread.join(10 * _POLL_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<duolect server at {self.url}>"


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        bound = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
    # Unless the socket names its protocol, asyncio leaves Nagle's 40 ms of delay on.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())


def _url(address: str, port: int) -> str:
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


@contextmanager
def _on_signals(handler: Callable[..., None]) -> Iterator[None]:
    earlier = {}
    with suppress(ValueError):  # only the main thread gets signals
        earlier = {kind: signal.signal(kind, handler) for kind in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for kind, restored in earlier.items():
            signal.signal(kind, restored)
