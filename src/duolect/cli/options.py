"""Arguments that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from duolect.errors import InputError

Command = Callable[..., None]

Model = Annotated[
    Path, Argument(metavar="MODEL", help="A model folder, or a name on the Hugging Face Hub.")
]
Data = Annotated[
    list[Path] | None,
    Argument(metavar="DATA...", help="A file with both languages, or the prefix of two files."),
]
Pair = Annotated[
    tuple[Path, Path] | None, Option(metavar="SRC TGT", help="Any two aligned files, as DATA.")
]
Target = Annotated[
    str | None, Option(metavar="LANG", help="The language to write, if the model has several.")
]
Source = Annotated[
    str | None, Option(metavar="LANG", help="The language to read, if the model has several.")
]
Beam = Annotated[int | None, Option(help="Hypotheses to keep; 1 is greedy. [default: the model's]")]
Ensemble = Annotated[
    list[Path] | None, Option("--with", metavar="MODEL", help="Search together with this model.")
]
Engine = Annotated[
    str,
    Option(
        help="auto, torch or ctranslate2. Add -float32 or -int8 to fix the last one's precision."
    ),
]
Glossary = Annotated[
    Path | None, Option(metavar="FILE", help="Terms to translate as given: CSV, TSV or TBX.")
]
TranslationMemory = Annotated[
    Path | None, Option("--tm", metavar="FILE", help="Approved translations of whole segments.")
]
Test = Annotated[
    list[Path] | None, Option(metavar="DATA", help="Leave out the sentences of this test set.")
]
Weights = Annotated[
    list[float] | None, Option(metavar="W", help="One for each corpus, in order. [default: 1]")
]
Simplified = Annotated[
    bool, Option("--simplified", help="Turn Traditional Chinese into Simplified.")
]
ConfigFile = Annotated[Path | None, Option(metavar="FILE.toml", help="Settings.")]
Assignments = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="One setting.")]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Threads = Annotated[int | None, Option(help="CPU threads. [default: one for each core]")]
Encoding = Annotated[str | None, Option(help="Of the input files. [default: detected]")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace what is in the output's place.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Quiet = Annotated[bool, Option("--quiet", help="Show no progress and no notes.")]


def corpora(data: Data, pair: Pair) -> list[Path | tuple[Path, Path]]:
    return [*(data or []), *([pair] if pair else [])]


def settings_of(assignments: Assignments, simplified: bool) -> dict[str, str]:
    return dict(map(_assignment, [*(assignments or []), *["simplified=true"] * simplified]))


def _assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign:
        raise InputError(f"--set {text} has no value. Write it as in --set model.dropout=0.1.")
    return name.strip(), value.strip()
