"""The command that writes a model for other programs."""

from pathlib import Path
from typing import Annotated

from typer import Option

import duolect
from duolect.cli import options
from duolect.cli.output import show_json, show_notes


def export(
    model: options.Model,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write.")],
    format: Annotated[str, Option(help="ctranslate2 or onnx.")] = "ctranslate2",
    precision: Annotated[str, Option(help="float32, or int8 for CTranslate2.")] = "float32",
    check_with: Annotated[
        Path | None,
        Option(metavar="FILE", help="Source sentences to check with. [default: generated ones]"),
    ] = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Write a model for CTranslate2 or ONNX, and check it against the original."""
    show_notes(quiet)
    exported = duolect.export(
        model,
        out=out,
        format=format,
        precision=precision,
        check_with=check_with,
        encoding=encoding,
        overwrite=overwrite,
    )
    if as_json:
        show_json(exported)
    else:
        print(*exported.folders, sep="\n")


COMMANDS: tuple[options.Command, ...] = (export,)
