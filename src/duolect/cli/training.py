"""The commands that train translators."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import duolect
from duolect.cli import options
from duolect.cli.output import show_json, show_notes, show_table
from duolect.cli.trains import Valid, trains

if TYPE_CHECKING:
    from duolect.workflows.job import Trained

Source = Annotated[str, Option(metavar="LANG", help="The language to translate from.")]
Target = Annotated[str, Option(metavar="LANG", help="The language to translate into.")]
Replay = Annotated[
    list[Path] | None,
    Option(metavar="DATA", help="With --from: general pairs, or LANG=FILE, not to forget."),
]


@trains
def train(
    data: options.Data = None,
    *,
    source: Annotated[list[str], Option(metavar="LANG", help="To translate from; one or more.")],
    target: Annotated[list[str], Option(metavar="LANG", help="To translate into; one or more.")],
    pair: options.Pair = None,
    valid: Valid = None,
    test: options.Test = None,
    weight: options.Weights = None,
    both_ways: Annotated[bool, Option("--both-ways", help="One model, both directions.")] = False,
    replay: Replay = None,
    **training: Any,
) -> "Trained":
    """Train a translator. The same command again resumes it."""
    return duolect.train(
        options.corpora(data, pair),
        source=source,
        target=target,
        valid=valid,
        test=test,
        weights=weight,
        both_ways=both_ways,
        replay=replay,
        **training,
    )


@trains
def cotrain(
    data: options.Data = None,
    *,
    source: Source,
    target: Target,
    mono: Annotated[list[str], Option(metavar="LANG=FILE", help="Plain text in one language.")],
    rounds: Annotated[int | None, Option(help="After round 0. [default: by the budget]")] = None,
    dictionary: Annotated[
        list[Path] | None, Option(metavar="DATA", help="Words and their translations.")
    ] = None,
    pair: options.Pair = None,
    valid: Valid = None,
    test: options.Test = None,
    weight: options.Weights = None,
    replay: Replay = None,
    **training: Any,
) -> "Trained":
    """Train both directions, which teach each other from plain text."""
    given = data or []
    following = [  # --mono A B
        path
        for path in given
        if "=" in str(path) and not (path.exists() or str(path).startswith(f"{source}-{target}="))
    ]
    return duolect.cotrain(
        options.corpora([path for path in given if path not in following], pair),
        source=source,
        target=target,
        mono=[*mono, *map(str, following)],
        rounds=rounds,
        dictionary=dictionary,
        valid=valid,
        test=test,
        weights=weight,
        replay=replay,
        **training,
    )


@trains
def distill(
    model: options.Model,
    data: options.Data = None,
    *,
    source: options.Source = None,
    target: options.Target = None,
    mono: Annotated[
        list[str] | None, Option(metavar="LANG=FILE", help="More text for the teacher.")
    ] = None,
    teacher_beam: Annotated[int | None, Option(help="[default: the teacher's own]")] = None,
    pair: options.Pair = None,
    valid: Valid = None,
    test: options.Test = None,
    replay: Replay = None,
    **training: Any,
) -> "Trained":
    """Train a small, fast student on a model's translations."""
    return duolect.distill(
        model,
        options.corpora(data, pair),
        source=source,
        target=target,
        mono=mono or [],
        teacher_beam=teacher_beam,
        valid=valid,
        test=test,
        replay=replay,
        **training,
    )


def demo(
    out: Annotated[Path | None, Option(metavar="DIR", help="Keep the model here.")] = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Train, translate and score on a generated corpus."""
    from duolect.cli.progress import training_progress

    show_notes(quiet)
    with training_progress(quiet) as observers:
        result = duolect.demo(
            out, device=device, threads=threads, overwrite=overwrite, observers=observers
        )
    if as_json:
        return show_json(result)
    for source, translation in result.samples:
        print(f"{source}\n  -> {translation}")
    print()
    return show_table(result.scores.rows())


COMMANDS: tuple[options.Command, ...] = (train, cotrain, distill, demo)
