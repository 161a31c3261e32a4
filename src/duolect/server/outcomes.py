"""How a request ends: each failure becomes a status, and each status is counted."""

import asyncio
import logging
import time
import traceback

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from duolect.errors import InputError
from duolect.server.metrics import Metrics
from duolect.server.refusals import Refusal

log = logging.getLogger(__name__)

_HUNG_UP = 499  # as nginx counts it
_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]


class Outcomes:
    """Middleware. No exception gets past it, since uvicorn would log the message."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, status = time.perf_counter(), None

        async def noting(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            await self._app(scope, receive, noting)
        except ClientDisconnect:
            status = status or _HUNG_UP
        except (Exception, asyncio.CancelledError) as error:
            # An error kept in this frame would make a cycle, and hold the body until a collection.
            response = _refusal_for(error).response(scope["path"])
            if status is None:
                await response(scope, receive, noting)
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.requests.labels(route, status).inc()
        return self._metrics.seconds.labels(route).observe(time.perf_counter() - start)


def _refusal_for(error: BaseException) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, InputError):
        return Refusal(400, str(error))
    if isinstance(error, asyncio.CancelledError):
        return Refusal(503, "The server is shutting down. Send the request again later.")
    # The message may quote the request, so only the kind of error and its place are logged.
    place = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    log.error("A request failed with %s:\n%s", type(error).__name__, place)
    return Refusal(500, "The server failed on this request. Its log says where.")
