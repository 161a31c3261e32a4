"""Taking a request in: its body within limits, a seat in the queue, and a client that stays."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from duolect.server.metrics import Metrics
from duolect.server.refusals import Refusal, busy
from duolect.server.settings import MEGABYTE, ServerSettings

SHORT = 16_000  # bytes; longer requests share an eighth of the queue, and a budget of memory
_FORM_OVERHEAD = 10_000  # bytes around an uploaded file
_DRAINING_SECONDS = 10


class Intake:
    """Middleware. The routes behind it are cancelled when their client hangs up."""

    def __init__(self, app: ASGIApp, settings: ServerSettings, metrics: Metrics) -> None:
        self._app, self._settings, self._metrics = app, settings, metrics
        self._free_seats = settings.queue
        self._free_long_seats = max(settings.queue // 8, 1)
        self._free_bytes = 3 * max(settings.max_file_bytes, settings.max_text_bytes, MEGABYTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        body = await self._body(Request(scope, receive))
        size, replayed = len(body), _replaying(body, receive)
        del body  # the route makes its own copy
        try:
            if scope["method"] != "POST":  # it does no work, so it needs no seat
                return await self._app(scope, replayed, send)
            with self._seat(is_long=size + len(scope["query_string"]) > SHORT):
                async with _while_connected(receive):
                    return await self._app(scope, replayed, send)
        finally:
            self._free_bytes += size

    async def _body(self, request: Request) -> bytes:
        """The caller gives its bytes back to the budget."""
        stream, body = request.stream(), bytearray()
        try:
            self._check_size(int(request.headers.get("content-length", 0)), request)
            async with asyncio.timeout(self._settings.upload_seconds):
                async for chunk in stream:
                    body += chunk
                    self._free_bytes -= len(chunk)
                    self._check_size(len(body), request)
                    if self._free_bytes < 0 and len(body) > SHORT:
                        raise busy()
        except BaseException as error:
            is_coming = bool(body) or "expect" not in request.headers
            self._free_bytes += len(body)
            body.clear()
            if isinstance(error, TimeoutError):
                raise Refusal(408, "The request took too long to arrive.") from None
            if isinstance(error, Refusal) and is_coming:
                await _drain(stream)
            raise
        return bytes(body)

    def _check_size(self, size: int, request: Request) -> None:
        if request.scope["path"] == "/translate_file":
            if size > self._settings.max_file_bytes + _FORM_OVERHEAD:
                most = f"{self._settings.max_file_megabytes:g} MB"
                raise Refusal(413, f"The file is over the limit of {most}. Send it in parts.")
        elif size > self._settings.max_text_bytes:
            most = f"{self._settings.max_text_bytes:,} bytes"
            raise Refusal(413, f"The request is over the limit of {most}. Send it in parts.")

    @contextlib.contextmanager
    def _seat(self, *, is_long: bool) -> Iterator[None]:
        if not self._free_seats or self._free_long_seats < is_long:
            raise busy()
        self._free_seats -= 1
        self._free_long_seats -= is_long
        try:
            with self._metrics.queued.track_inprogress():
                yield
        finally:
            self._free_seats += 1
            self._free_long_seats += is_long


async def _drain(stream: AsyncIterator[bytes]) -> None:
    """Most clients send all before they read. Cut off, they would see an error but no status."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_DRAINING_SECONDS):
            async for _ in stream:
                pass


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replayed() -> Message:
        return unread.pop() if unread else await receive()

    return replayed


@contextlib.asynccontextmanager
async def _while_connected(receive: Receive) -> AsyncIterator[None]:
    async def watch() -> None:
        await receive()  # after the body, the only message left is that the client has gone
        patience.reschedule(0)

    try:
        async with asyncio.timeout(None) as patience:
            watcher = asyncio.create_task(watch())
            try:
                yield
            finally:
                watcher.cancel()
    except TimeoutError:
        if patience.expired():
            raise ClientDisconnect from None
        raise
