"""`duolect serve`: models over HTTP, and a page to use them in."""

import functools
import ipaddress
import json
import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from duolect.errors import InputError
from duolect.files import PathLike
from duolect.server.reloading import Library, Watched
from duolect.server.running import Server
from duolect.server.settings import ServerSettings
from duolect.settings import checked
from duolect.translation.translator import Translator
from duolect.workflows.hub import model_path
from duolect.workflows.load import load

log = logging.getLogger(__name__)

KEY_VARIABLE = "DUOLECT_API_KEY"

Servable = PathLike | Translator


def serve(
    models: Servable | Sequence[Servable],
    *,
    api_key: str | None = None,
    glossary: PathLike | None = None,
    tm: PathLike | None = None,
    knowledge: Sequence[PathLike] = (),
    engine: str = "auto",
    device: str = "auto",
    threads: int | None = None,
    background: bool = False,
    as_json: bool = False,
    **settings: Any,
) -> Server:
    """Print the address, and serve until Ctrl-C. With `background`, give the server at once.

    `settings` are the fields of `ServerSettings`, such as `host` and `port`. A model that is
    named by its folder is opened anew when that changes.
    """
    key = os.environ.get(KEY_VARIABLE) if api_key is None else api_key
    chosen = checked(ServerSettings, {**settings, "api_key": key})
    given = list(models) if isinstance(models, list | tuple) else [models]
    if not given:
        raise InputError("Name at least one model to serve.")
    opener = functools.partial(load, engine=engine, device=device, threads=threads)
    server = Server(Library(_watched(given, opener)), chosen)
    if key is None and not _is_loopback(chosen.host):
        log.warning("Anyone who can reach this machine can use the models. Add --api-key.")
    if not background:
        line = json.dumps({"url": server.url}) if as_json else f"Serving at {server.url}"
        server.run_until_signal(lambda: print(line, flush=True))
    return server


def _watched(models: Sequence[Any], opener: Callable[[Path], Any]) -> dict[str, Watched[Any]]:
    """By the names that clients see, which tell nothing of the folders around a model."""
    watched: dict[str, Watched[Any]] = {}
    for model in models:
        if isinstance(model, str | os.PathLike):
            path = model_path(model)
            name, each = Path(model).absolute().name, Watched(path, functools.partial(opener, path))
        else:
            name, each = Path(getattr(model, "path", "model")).name, Watched.fixed(model)
        watched[f"{name}-{len(watched) + 1}" if name in watched else name] = each
    return watched


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
