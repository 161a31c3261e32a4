"""What the commands that train have in common: their options, progress and summary."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from duolect.cli import options
from duolect.cli.output import show_json, show_notes, show_table

if TYPE_CHECKING:
    from duolect.workflows.job import Trained

Valid = Annotated[
    list[Path] | None, Option(metavar="DATA", help="Validation pairs. [default: held out]")
]


def _shared(
    *,
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    preset: Annotated[
        str | None,
        Option(
            help="tiny, small, base, big, deep-lstm, attention-lstm or chat-lstm. "
            "[default: a Transformer sized for the job]"
        ),
    ] = None,
    recipe: Annotated[str, Option(help="fast, or paper for an LSTM preset.")] = "fast",
    minutes: Annotated[float | None, Option(help="A budget for the whole command.")] = None,
    steps: Annotated[int | None, Option(help="A budget in updates.")] = None,
    epochs: Annotated[float | None, Option(help="A budget in passes over the corpus.")] = None,
    from_model: Annotated[
        Path | None, Option("--from", metavar="MODEL", help="Start from this model.")
    ] = None,
    simplified: options.Simplified = False,
    config: options.ConfigFile = None,
    assignments: options.Assignments = None,
    seed: Annotated[int | None, Option(help="Of the random numbers. [default: 1]")] = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Only its signature is used."""


def trains(command: Callable[..., "Trained"]) -> options.Command:
    """Give `command` the shared options. It gets them in `**training`, as Python callers do."""

    @functools.wraps(command)
    def run(
        assignments: list[str] | None, simplified: bool, as_json: bool, quiet: bool, **given: Any
    ) -> None:
        from duolect.cli.progress import training_progress
        from duolect.training.team import Team

        leads = Team.of_this_process().leads
        show_notes(quiet or not leads)
        with training_progress(quiet or not leads) as observers:
            settings = options.settings_of(assignments, simplified)
            model = command(**given, settings=settings, observers=observers)
        if leads:
            _show(model, given["out"], as_json)

    *own, _ = inspect.signature(command).parameters.values()
    signature = inspect.Signature([*own, *inspect.signature(_shared).parameters.values()])
    run.__signature__ = signature  # type: ignore[attr-defined]
    run.__annotations__ = {name: each.annotation for name, each in signature.parameters.items()}
    return run


def _show(model: "Trained", out: Path, as_json: bool) -> None:
    record = model.record
    if as_json:
        summary = record.model_dump(exclude={"identity"})
        return show_json({**summary, "resumed_from_step": model.resumed_from_step})
    rows = {
        "Model": out,
        "Trained": f"{record.steps:,} steps in {record.seconds:.0f} seconds",
        "Before": record.before,
        "Validation": record.valid,
        "Kept": record.kept_start and "the starting weights, which were better",
    }
    return show_table({name: value for name, value in rows.items() if value})
