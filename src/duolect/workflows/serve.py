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
from duolect.workflows.load import is_chatbot, opened, opened_chatbot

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
    given = [models] if isinstance(models, str | os.PathLike | Translator) else list(models)
    if not given:
        raise InputError("Name at least one model to serve.")
    if knowledge and not any(map(is_chatbot, given)):
        raise InputError("--knowledge is for chatbots, and none is served. Leave it out.")

    def opener(model: Servable) -> Translator:
        if is_chatbot(model):
            return opened_chatbot(model, device, threads, knowledge)
        return opened(model, device, threads, engine=engine)

    aids = (Path(path) if path else None for path in (glossary, tm))
    server = Server(Library(_watched(given, opener), *aids), chosen)
    if key is None and not _is_loopback(chosen.host):
        log.warning("Anyone who can reach this machine can use the models. Add --api-key.")
    if not background:
        line = json.dumps({"url": server.url}) if as_json else f"Serving at {server.url}"
        server.run_until_signal(lambda: print(line, flush=True))
    return server


def _watched(
    models: Sequence[Servable], opener: Callable[[Servable], Translator]
) -> dict[str, Watched[Translator]]:
    """By the names that clients see, which tell nothing of the folders around a model."""
    watched: dict[str, Watched[Translator]] = {}
    for model in models:
        path = None if isinstance(model, Translator) else model_path(model).absolute()
        name = (path or getattr(model, "path", Path("model"))).name
        while name in watched:
            name += f"-{len(watched) + 1}"
        watched[name] = Watched(path, functools.partial(opener, path or model))
    return watched


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
