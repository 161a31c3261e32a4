"""The `duolect` command: arguments, progress and exit codes. The work is in `workflows`."""

import gc
import io
import sys
from typing import Annotated, NoReturn

import typer

import duolect
from duolect.cli import (
    chatting,
    cleaning,
    exporting,
    fetching,
    importing,
    scoring,
    serving,
    training,
    translating,
)
from duolect.errors import InputError, TrainingError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,  # plain help shows at once
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (
    training,
    translating,
    chatting,
    serving,
    scoring,
    cleaning,
    fetching,
    importing,
    exporting,
):
    for command in group.COMMANDS:
        app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"duolect {duolect.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Turn your own text into a translator or a chatbot."""


def main() -> None:
    gc.set_threshold(100_000)  # the default makes full passes over objects that all stay alive
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows is not UTF-8 by default
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="duolect")
    except InputError as error:
        _fail(str(error), 2)
    except TrainingError as error:
        _fail(str(error), 1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _fail(f"{place}{error.strerror or error}. Mend that, then run the command again.", 1)


def _fail(message: str, status: int) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)
