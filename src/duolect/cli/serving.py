"""The command that serves models."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import duolect
from duolect.cli import options
from duolect.cli.chatting import Knowledge
from duolect.cli.output import show_notes


def serve(
    models: Annotated[
        list[Path], Argument(metavar="MODEL...", help="Translators and chatbots, in any mix.")
    ],
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(help="0 takes any free one.")] = 5000,
    api_key: Annotated[
        str | None, Option(metavar="KEY", help="Clients must send it. [default: $DUOLECT_API_KEY]")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A domain name that leads to this server.")
    ] = None,
    glossary: options.Glossary = None,
    tm: options.TranslationMemory = None,
    knowledge: Knowledge = None,
    queue: Annotated[int, Option(help="Requests that may wait; more are told to retry.")] = 256,
    max_characters: Annotated[int, Option(help="In the text of one request.")] = 1_000_000,
    max_file_megabytes: Annotated[float, Option(help="Of an uploaded file.")] = 25,
    engine: options.Engine = "auto",
    device: options.Device = "auto",
    threads: options.Threads = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Serve a web page, and the APIs of LibreTranslate and OpenAI."""
    show_notes(quiet)
    duolect.serve(
        models,
        host=host,
        port=port,
        api_key=api_key,
        allowed_hosts=allow_host or [],
        glossary=glossary,
        tm=tm,
        knowledge=knowledge or [],
        queue=queue,
        max_characters=max_characters,
        max_file_megabytes=max_file_megabytes,
        engine=engine,
        device=device,
        threads=threads,
        as_json=as_json,
    )


COMMANDS: tuple[options.Command, ...] = (serve,)
