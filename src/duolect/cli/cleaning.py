"""The command that cleans corpora."""

from pathlib import Path
from typing import Annotated

from typer import Option

import duolect
from duolect.cli import options, training
from duolect.cli.output import show_json, show_notes, show_table


def clean(
    data: options.Data = None,
    *,
    source: training.Source,
    target: training.Target,
    out: Annotated[Path, Option("--out", "-o", metavar="OUT.tsv", help="For the pairs kept.")],
    pair: options.Pair = None,
    dropped: Annotated[
        Path | None, Option(metavar="FILE.tsv", help="For the other pairs, each with its reason.")
    ] = None,
    exclude: Annotated[
        list[Path] | None,
        Option("--valid", "--test", metavar="DATA", help="Leave out the sentences of this set."),
    ] = None,
    weight: options.Weights = None,
    split: Annotated[
        tuple[int, int],
        Option(metavar="VALID TEST", help="Pairs for OUT.valid.tsv and for OUT.test.tsv."),
    ] = (0, 0),
    seed: Annotated[int, Option(help="Of the split.")] = 1,
    model: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="Rank the pairs by this model, or by one for each direction."),
    ] = None,
    best: Annotated[float, Option(metavar="SHARE", help="Of the ranked pairs, to keep.")] = 1.0,
    simplified: options.Simplified = False,
    config: options.ConfigFile = None,
    assignments: options.Assignments = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Mend, filter, mix and split corpora. Training does the first three by itself."""
    show_notes(quiet)
    result = duolect.clean(
        options.corpora(data, pair),
        source=source,
        target=target,
        out=out,
        dropped=dropped,
        exclude=exclude,
        weights=weight,
        split=split,
        seed=seed,
        model=[*(model or [])],
        best=best,
        config=config,
        settings=options.settings_of(assignments, simplified),
        encoding=encoding,
        device=device,
        threads=threads,
        overwrite=overwrite,
    )
    if as_json:
        return show_json(result)
    counts = {"Read": result.read}
    counts |= {f"Dropped: {reason}": count for reason, count in result.dropped.items()}
    counts |= {f"Kept in {path}": count for path, count in result.files.items()}
    return show_table({name: f"{count:>10,}" for name, count in counts.items()})


COMMANDS: tuple[options.Command, ...] = (clean,)
