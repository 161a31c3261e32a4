"""The commands that use a model."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import duolect
from duolect.cli import options
from duolect.cli.output import show_json, show_notes, show_table

_Source = Annotated[
    str | None, Option(metavar="LANG", help="The language to read, if the model has several.")
]


def translate(
    model: options.Model,
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="[default: standard input]")
    ] = None,
    out: Annotated[Path | None, Option("-o", "--out", help="[default: standard output]")] = None,
    source: _Source = None,
    target: options.Target = None,
    format: Annotated[
        str | None, Option(help="lines, or a suffix such as md. [default: by FILE's suffix]")
    ] = None,
    doubtful: Annotated[
        Path | None, Option(metavar="FILE.tsv", help="List the doubtful segments here.")
    ] = None,
    beam: options.Beam = None,
    nbest: Annotated[int, Option(help="Translations for each line, parted by tabs.")] = 1,
    length_penalty: Annotated[float | None, Option(help="Higher favours longer output.")] = None,
    ensemble: options.Ensemble = None,
    prefix: Annotated[str, Option(help="What each translation must start with.")] = "",
    temperature: Annotated[float | None, Option(help="Sample; higher is bolder.")] = None,
    top_k: Annotated[int | None, Option(help="Sample from this many tokens.")] = None,
    top_p: Annotated[float | None, Option(help="Sample from this much probability.")] = None,
    seed: Annotated[int, Option(help="Of the sampling.")] = 1,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Of each token, as JSON.")
    ] = False,
    alignments: Annotated[bool, Option("--alignments", help="Of the words, as JSON.")] = False,
    batch: Annotated[int | None, Option(help="The most sentences in a batch.")] = None,
    raw: Annotated[bool, Option("--raw", help="The bare network: lines go in unchanged.")] = False,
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
    """Translate text line by line, or a document.

    Subtitles, Markdown, HTML, PO, XLIFF, JSON and DOCX keep their form: only the prose changes.
    """
    show_notes(quiet)
    duolect.translate(
        model,
        file,
        out,
        format=format,
        doubtful=doubtful,
        as_json=as_json,
        encoding=encoding,
        overwrite=overwrite,
        glossary=glossary,
        tm=tm,
        engine=engine,
        device=device,
        threads=threads,
        source=source,
        target=target,
        beam=beam,
        nbest=nbest,
        length_penalty=length_penalty,
        ensemble=ensemble or [],
        prefix=prefix,
        temperature=temperature,
        top_k=top_k,
        top_p=top_p,
        seed=seed,
        probabilities=probabilities,
        alignments=alignments,
        batch=batch,
        raw=raw,
    )


def rescore(
    model: options.Model,
    data: options.Data = None,
    pair: options.Pair = None,
    source: _Source = None,
    target: options.Target = None,
    ensemble: options.Ensemble = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Give each pair its mean log-probability under a model."""
    show_notes(quiet)
    for given, scored in duolect.rescore(
        model,
        options.corpora(data, pair),
        source=source,
        target=target,
        ensemble=ensemble or [],
        encoding=encoding,
        device=device,
        threads=threads,
    ):
        if as_json:
            texts = {"source": given.source, "target": given.target}
            show_json(
                {**texts, "score": scored.score, "tokens": [t._asdict() for t in scored.tokens]}
            )
        else:
            cells = (" ".join(text.split()) for text in (given.source, given.target))
            print(f"{scored.score:.4f}", *cells, sep="\t")


def info(model: options.Model, as_json: options.Json = False) -> None:
    """Describe a model, and check that its files are whole."""
    found = duolect.info(model)
    if as_json:
        return show_json(found)
    return show_table(found.rows())


COMMANDS: tuple[options.Command, ...] = (translate, rescore, info)
