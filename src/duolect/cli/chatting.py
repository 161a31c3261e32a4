"""The commands of a chatbot."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import duolect
from duolect.cli import options
from duolect.cli.output import show_notes
from duolect.cli.trains import Valid, trains
from duolect.errors import InputError

if TYPE_CHECKING:
    from duolect.workflows.job import Trained

Knowledge = Annotated[
    list[Path] | None, Option(metavar="FILE", help="For a chatbot: triples, a table or plain text.")
]


@trains
def train_chat(
    data: Annotated[
        list[Path], Argument(metavar="DATA...", help="A file or a folder of conversations.")
    ],
    *,
    valid: Valid = None,
    test: Annotated[
        list[Path] | None, Option(metavar="DATA", help="Leave out these conversations.")
    ] = None,
    weight: options.Weights = None,
    context: Annotated[int | None, Option(help="Earlier turns to read. [default: 2]")] = None,
    knowledge: Knowledge = None,
    replay: Annotated[
        list[Path] | None, Option(metavar="DATA", help="With --from: conversations not to forget.")
    ] = None,
    **training: Any,
) -> "Trained":
    """Train a chatbot. The same command again resumes it."""
    return duolect.train_chat(
        data,
        valid=valid,
        test=test,
        weights=weight,
        context=context,
        knowledge=knowledge,
        replay=replay,
        **training,
    )


def chat(
    model: options.Model,
    file: Annotated[
        Path | None,
        Argument(metavar="[FILE]", help="Answer each line anew. [default: one conversation]"),
    ] = None,
    knowledge: Knowledge = None,
    wiki: Annotated[
        str | None, Option(metavar="URL", help="Also send questions to this MediaWiki api.php.")
    ] = None,
    memory: Annotated[
        Path | None, Option(metavar="FILE", help="Keep what you say here, across runs.")
    ] = None,
    list_memory: Annotated[bool, Option("--list-memory", help="Print it, and stop.")] = False,
    erase_memory: Annotated[bool, Option("--erase-memory", help="Empty it, and stop.")] = False,
    context: Annotated[
        int | None, Option(help="Earlier turns to read. [default: as in training]")
    ] = None,
    nbest: Annotated[int, Option(help="Replies for each line, with their scores.")] = 1,
    beam: Annotated[int | None, Option(help="Search with a beam. [default: sample]")] = None,
    specificity: Annotated[
        float | None, Option(help="From 0 to 1: how much to avoid replies that fit any prompt.")
    ] = None,
    temperature: Annotated[float | None, Option(help="Higher is bolder.")] = None,
    seed: Annotated[int, Option(help="Of the sampling.")] = 1,
    device: options.Device = "auto",
    threads: options.Threads = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
) -> None:
    """Talk to a chatbot, one output line for each input line."""
    show_notes(quiet)
    if list_memory or erase_memory:
        return _manage(memory, list_memory, erase_memory)
    from duolect.dialogue.knowledge.wiki import MediaWiki

    return duolect.chat(
        model,
        file,
        knowledge=[*(knowledge or []), *([MediaWiki(wiki)] if wiki else [])],
        memory=memory,
        context=context,
        nbest=nbest,
        beam=beam,
        specificity=specificity,
        temperature=temperature,
        seed=seed,
        as_json=as_json,
        encoding=encoding,
        device=device,
        threads=threads,
    )


def _manage(memory: Path | None, lists: bool, erases: bool) -> None:
    from duolect.dialogue.memory.store import MemoryFile

    if not (memory and memory.is_file()):
        raise InputError("Name the file that holds the memory, with --memory FILE.")
    store = MemoryFile(memory)
    for statement in store.statements() if lists else ():
        print(statement)
    if erases:
        store.erase()


COMMANDS: tuple[options.Command, ...] = (train_chat, chat)
