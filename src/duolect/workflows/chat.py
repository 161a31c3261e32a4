"""`duolect chat`: a conversation at the terminal, or replies to the lines of a file."""

import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from duolect.dialogue.chatbot import Chatbot, Conversation, Reply
from duolect.dialogue.knowledge.base import Sources
from duolect.dialogue.memory.store import Memory, MemoryFile
from duolect.dialogue.script import GRAPH, Answer
from duolect.files import PathLike, read_line_blocks, read_lines
from duolect.workflows.load import opened_chatbot

log = logging.getLogger(__name__)

_HELP = "/reset begins anew, /memory lists what is remembered, /forget erases it, /quit ends."


def chat(
    model: PathLike | Chatbot,
    file: PathLike | None = None,
    *,
    knowledge: Sources = (),
    memory: PathLike | None = None,
    as_json: bool = False,
    encoding: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    **options: Any,
) -> None:
    """Print a line for each line of input. `options` are those of `Chatbot.conversation`.

    Each line of `file` begins a new conversation. On standard input, the lines are turns of one.
    """
    bot = opened_chatbot(model, device, threads, knowledge, encoding)
    if GRAPH in bot.speaker.chat.reasoners and not bot.knowledge:
        log.warning("This bot learnt to use a graph, but holds no facts. Add --knowledge FILE.")
    store = MemoryFile(memory) if memory else None
    conversation = bot.conversation(memory=store, **options)  # refuses bad options at once
    if file and str(file) != "-":
        replies = _to_each_line(bot, Path(file), encoding, store, options)
    else:
        replies = _to_turns(conversation, encoding)
    for reply in replies:
        print(_record(reply) if as_json else _line(reply, options.get("nbest", 1) > 1), flush=True)
        for fact in () if as_json else reply.facts:
            log.info("  [%s]", fact)


def _to_each_line(
    bot: Chatbot, file: Path, encoding: str | None, store: Memory | None, options: dict[str, Any]
) -> Iterator[Reply]:
    if store:  # each line may be remembered by the next
        lines = read_lines(file, encoding)
        return (bot.conversation(memory=store, **options).respond(line) for line in lines)
    blocks = read_line_blocks(file, encoding)
    return (reply for lines in blocks for reply in bot.replies(lines, **options))


def _to_turns(conversation: Conversation, encoding: str | None) -> Iterator[Reply]:
    commands: dict[str, Callable[[], str | None]] = {
        "/reset": conversation.reset,
        "/forget": conversation.forget,
        "/memory": lambda: "\t".join(conversation.memory.statements()),
        "/help": lambda: _HELP,
    }
    piped = (line for lines in read_line_blocks(None, encoding) for line in lines)
    for line in _typed() if sys.stdin.isatty() else piped:
        if line.strip() == "/quit":
            return
        command = commands.get(line.strip())
        yield Reply(command() or "", 0.0) if command else conversation.respond(line)


def _typed() -> Iterator[str]:
    with suppress(ImportError):  # it gives `input` its history, which Windows has anyway
        import readline  # noqa: F401
    log.info(_HELP)
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            yield input("> " if sys.stdout.isatty() else "")
    print(file=sys.stderr)  # or the shell's prompt would follow this one


def _line(reply: Reply, with_scores: bool) -> str:
    if not with_scores:
        return reply.text
    ranked = [Answer(reply.text, reply.score), *reply.alternatives]
    return "\t".join(f"{each.text}\t{each.score:.3f}" for each in ranked)


def _record(reply: Reply) -> str:
    others = [{"text": each.text, "score": each.score} for each in reply.alternatives]
    facts = [fact._asdict() for fact in reply.facts]
    return json.dumps(
        {"text": reply.text, "score": reply.score, "alternatives": others, "facts": facts}
    )
