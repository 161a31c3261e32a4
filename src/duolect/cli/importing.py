"""The commands that bring a published model in, and cut it down."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import duolect
from duolect.cli import options
from duolect.cli.output import show_json, show_notes

Out = Annotated[Path, Option(metavar="DIR", help="The model folder to write.")]
Languages = Annotated[
    str | None, Option(metavar="LANGS", help="Keep only these, as in de or de,fr. [default: all]")
]


def import_model(
    name: Annotated[
        Path,
        Argument(metavar="NAME_OR_DIR", help="Such as Helsinki-NLP/opus-mt-de-en, or a folder."),
    ],
    out: Out,
    source: Languages = None,
    target: Languages = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Turn a published Marian, M2M100 or NLLB model into a model folder."""
    show_notes(quiet)
    if quiet:
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    path = duolect.import_model(name, out=out, source=source, target=target, overwrite=overwrite)
    if as_json:
        show_json(duolect.info(path))


import_model.__name__ = "import"  # the command's name, which Python keeps for itself


def trim(
    model: options.Model,
    out: Out,
    data: options.Data = None,
    source: Languages = None,
    target: Languages = None,
    pair: options.Pair = None,
    mono: Annotated[
        list[str] | None, Option(metavar="LANG=FILE", help="Text in one of the languages.")
    ] = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Make a model smaller and faster, by keeping only the vocabulary of some languages."""
    show_notes(quiet)
    trimmed = duolect.trim(
        model,
        options.corpora(data, pair),
        out=out,
        source=source,
        target=target,
        mono=mono or [],
        encoding=encoding,
        overwrite=overwrite,
    )
    if as_json:
        show_json(trimmed)


COMMANDS: tuple[options.Command, ...] = (import_model, trim)
