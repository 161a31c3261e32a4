"""The commands that measure."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import duolect
from duolect.cli import options
from duolect.cli.chatting import Knowledge
from duolect.cli.output import show_json, show_notes, show_table
from duolect.errors import InputError

if TYPE_CHECKING:
    from duolect.evaluation.scores import Scores

Against = Annotated[
    list[Path] | None, Option(metavar="HYP", help="Another system's output, to test against.")
]
Ter = Annotated[bool, Option("--ter", help="Give TER too, which takes much longer.")]
Sentences = Annotated[bool, Option("--sentences", help="Print the BLEU of each line instead.")]
Lowercase = Annotated[bool, Option("--lowercase", help="Ignore case.")]
NoPunctuation = Annotated[bool, Option("--no-punctuation", help="Ignore punctuation.")]
Tokenizer = Annotated[
    str | None,
    Option(help="Of BLEU: 13a, intl, zh, ja-mecab, ko-mecab, char or none. [default: by language]"),
]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Write a page of analysis.")]


def evaluate(
    model: options.Model,
    data: options.Data = None,
    pair: options.Pair = None,
    target: options.Target = None,
    source: Annotated[
        str | None, Option(metavar="LANG", help="The language to read, if the model has several.")
    ] = None,
    knowledge: Knowledge = None,
    ref: Annotated[list[Path] | None, Option(metavar="FILE", help="More references.")] = None,
    against: Against = None,
    ter: Ter = False,
    sentences: Sentences = False,
    lowercase: Lowercase = False,
    no_punctuation: NoPunctuation = False,
    tokenizer: Tokenizer = None,
    report: Report = None,
    out: Annotated[
        Path | None,
        Option("-o", "--out", help="Write source, reference and output: .tsv, .csv or .jsonl."),
    ] = None,
    beam: options.Beam = None,
    ensemble: options.Ensemble = None,
    glossary: options.Glossary = None,
    tm: options.TranslationMemory = None,
    engine: options.Engine = "auto",
    device: options.Device = "auto",
    threads: options.Threads = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Translate or answer a test set, and score the result."""
    show_notes(quiet)
    result = duolect.evaluate(
        model,
        options.corpora(data, pair),
        target=target,
        source=source,
        knowledge=knowledge or [],
        references=ref or [],
        against=against or [],
        ter=ter,
        sentences=sentences,
        lowercase=lowercase,
        punctuation=not no_punctuation,
        tokenizer=tokenizer,
        report=report,
        out=out,
        beam=beam,
        ensemble=ensemble or [],
        glossary=glossary,
        tm=tm,
        engine=engine,
        device=device,
        threads=threads,
        encoding=encoding,
        overwrite=overwrite,
    )
    _show(result, as_json)


def score(
    hypotheses: Annotated[
        Path, Argument(metavar="HYP", help="A file of translations, or - for stdin.")
    ],
    more: Annotated[list[Path] | None, Argument(metavar="", hidden=True)] = None,
    *,
    ref: Annotated[list[Path], Option(metavar="FILE...", help="One or more reference files.")],
    target: Annotated[
        str | None, Option(metavar="LANG", help="Their language. [default: by their script]")
    ] = None,
    against: Against = None,
    sources: Annotated[
        Path | None, Option(metavar="FILE", help="What was translated, to show in the report.")
    ] = None,
    ter: Ter = False,
    sentences: Sentences = False,
    lowercase: Lowercase = False,
    no_punctuation: NoPunctuation = False,
    tokenizer: Tokenizer = None,
    report: Report = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Score translations against their references."""
    show_notes(quiet)
    files = _with_followers({"--ref": ref, "--against": against or []}, more or [])
    result = duolect.score(
        hypotheses,
        files["--ref"],
        target=target,
        against=files["--against"],
        sources=sources,
        ter=ter,
        sentences=sentences,
        lowercase=lowercase,
        punctuation=not no_punctuation,
        tokenizer=tokenizer,
        report=report,
        encoding=encoding,
        overwrite=overwrite,
    )
    _show(result, as_json)


def _with_followers(files: dict[str, list[Path]], followers: list[Path]) -> dict[str, list[Path]]:
    """Allow `--ref A B`. The parser gives B as an argument, and forgets what it came after."""
    option, owners = "", {}
    for word in sys.argv:
        option = word.partition("=")[0] if word.startswith("-") else option
        owners[Path(word)] = option
    for path in followers:
        if owners.get(path) not in files:
            raise InputError(f"Say what {path} is: put --ref or --against before it.")
        files[owners[path]].append(path)
    return files


def _show(result: "Scores", as_json: bool) -> None:
    if as_json:
        show_json(result)
    elif result.sentence_bleu:
        print("\n".join(f"{bleu:.2f}" for bleu in result.sentence_bleu))
    else:
        show_table(result.rows())


COMMANDS: tuple[options.Command, ...] = (evaluate, score)
