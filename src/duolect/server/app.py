"""The routes and the middleware, put together."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import resources

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware

from duolect.server.access import OwnSite, ProtocolCors
from duolect.server.completions import Completions
from duolect.server.intake import Intake
from duolect.server.libretranslate import LibreTranslate
from duolect.server.metrics import Metrics
from duolect.server.outcomes import Outcomes
from duolect.server.refusals import Refusal
from duolect.server.reloading import Library
from duolect.server.settings import ServerSettings
from duolect.server.worker import Worker

# Spelt out, because on Windows `mimetypes` trusts the registry, which can be wrong about scripts.
_MEDIA_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
_PAGE_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
# Where OpenTelemetry is set up, FastAPI would export query strings, with their keys and texts.
_NO_TELEMETRY = dict.fromkeys(["tracing", "metrics", "logs", "auto_configure"], False)


def build_app(library: Library, settings: ServerSettings) -> FastAPI:
    metrics = Metrics()
    worker = Worker(metrics)

    async def watch() -> None:
        while True:
            await asyncio.sleep(settings.reload_seconds)
            await asyncio.to_thread(library.refresh, metrics)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(worker.work()), asyncio.create_task(watch())]
        yield
        for task in tasks:
            task.cancel()

    return FastAPI(
        routes=[
            *LibreTranslate(library, worker, settings).router.routes,
            *Completions(library, worker, settings).router.routes,
            *_monitoring(metrics).routes,
            *_page().routes,
        ],
        middleware=[  # the outermost first
            Middleware(ProtocolCors),
            Middleware(Outcomes, metrics),
            Middleware(Intake, settings, metrics),
            Middleware(OwnSite, settings),
        ],
        exception_handlers={HTTPException: _as_refusal},
        lifespan=lifespan,
        openapi_url=None,  # FastAPI's own pages load scripts from outside
        telemetry=_NO_TELEMETRY,  # type: ignore[arg-type]
    )


async def _as_refusal(request: Request, error: HTTPException) -> Response:
    response = Refusal(error.status_code, error.detail).response(request.scope["path"])
    response.headers.update(error.headers or {})
    return response


def _monitoring(metrics: Metrics) -> APIRouter:
    router = APIRouter()

    @router.api_route("/health", methods=["GET", "HEAD"])
    async def health() -> Response:
        return JSONResponse({"status": "ok"})

    @router.get("/metrics")
    async def figures() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router


def _page() -> APIRouter:
    router = APIRouter()
    folder = resources.files(__package__) / "page"
    files = {file.name: file.read_bytes() for file in folder.iterdir()}

    @router.get("/page/{name}")
    async def part(name: str) -> Response:
        media_type = _MEDIA_TYPES.get(name.rpartition(".")[2])
        if name not in files or media_type is None:
            raise HTTPException(404)
        return Response(files[name], 200, {"Content-Security-Policy": _PAGE_POLICY}, media_type)

    @router.get("/")
    async def page() -> Response:
        return await part("index.html")

    return router
