"""Who may ask: the API key, and what a page on another site can reach."""

import hmac
import ipaddress
import socket
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from duolect.server.refusals import OPENAI_PREFIX, Refusal
from duolect.server.settings import ServerSettings

# LibreTranslate opens its routes to pages on every site. Chat and metrics are not among them.
_OPEN_TO_SITES = ("/translate", "/detect", "/languages", "/frontend/", "/download_file/")
_UNREGISTRABLE = (".localhost", ".local", ".internal")


def check_key(settings: ServerSettings, request: Request, parameters: Mapping[str, Any]) -> None:
    if settings.api_key is None:
        return
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    bearer = (
        token.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
    )  # as it was sent
    given = str(parameters.get("api_key") or "").encode() or bearer
    is_openai = request.scope["path"].startswith(OPENAI_PREFIX)
    if not given:
        advice = "Send it as api_key, or as a bearer token."
        raise Refusal(401 if is_openai else 400, f"This server needs an API key. {advice}")
    if not hmac.compare_digest(given, settings.api_key.get_secret_value().encode()):
        raise Refusal(401 if is_openai else 403, "The API key is wrong.")


class ProtocolCors:
    """Middleware that applies LibreTranslate's CORS rule to LibreTranslate's routes."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._open_app = CORSMiddleware(
            app, ["*"], ["GET", "POST"], allow_headers=["Authorization", "Content-Type"]
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope.get("path", "").startswith(_OPEN_TO_SITES)
        await (self._open_app if is_open else self._app)(scope, receive, send)


class OwnSite:
    """Middleware that keeps pages on other sites from all else.

    Such a page can post a form without asking first, so its origin is checked. It can also point
    its own domain name at this machine and so pass for ours, so the host's name is checked too.
    """

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app = app
        self._allowed = set(map(_host_name, settings.allowed_hosts))
        self._names = {*self._allowed, settings.host.lower(), socket.gethostname().lower()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            if not _is_ours(_host_name(headers.get("host", "")), self._names):
                advice = "Use its address, or start it with --allow-host NAME."
                raise Refusal(403, f"This server does not go by that name. {advice}")
            if not scope["path"].startswith(_OPEN_TO_SITES) and self._is_foreign(headers):
                raise Refusal(403, "A page on another site cannot use this route.")
        await self._app(scope, receive, send)

    def _is_foreign(self, headers: Headers) -> bool:
        if (origin := headers.get("origin")) is None:
            return False
        if site := headers.get("sec-fetch-site"):  # sent to loopback, and over HTTPS
            return site != "same-origin"
        is_same = origin.partition("://")[2] == headers.get("host")
        return not is_same and _host_name(origin) not in self._allowed


def _host_name(address: str) -> str:
    """Without scheme, port or final dot. What cannot be read comes back as it is."""
    try:
        return (urlsplit(address if "//" in address else f"//{address}").hostname or "").rstrip(".")
    except ValueError:
        return address


def _is_ours(name: str, names: Collection[str]) -> bool:
    """A stranger can own no bare address, and no name that is outside the public DNS."""
    if name in names or "." not in name or name.endswith(_UNREGISTRABLE):
        return True
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
