"""A model that converses."""

import copy
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from duolect.corpus.spool import in_blocks
from duolect.dialogue.answering import Answering, Finding, Situation
from duolect.dialogue.knowledge.base import Knowledge, Sources
from duolect.dialogue.memory.lexicon import statements_in
from duolect.dialogue.memory.store import Memory, MemoryFile
from duolect.dialogue.prompts import VALUE, Prompt, prompt_for
from duolect.dialogue.script import GRAPH, MEMORY, Answer, Exchange, Fact, Turn
from duolect.dialogue.speaker import ReplyOptions, Speaker
from duolect.dialogue.wording import key_of
from duolect.errors import InputError
from duolect.files import PathLike
from duolect.models.folder import ModelFolder
from duolect.settings import checked
from duolect.text.normalisation import is_text
from duolect.translation.loading import Model

MAX_CHARACTERS = 100_000  # of a turn
_BLOCK_TURNS = 500  # searched together
_TURNS_NAMED = 12  # a name in one of the last turns is not invented
_COST_OF_REPEATING = 0.5  # on the score of a reply that was said before, or that stutters
_STUTTER = re.compile(r"\b([^\W\d]+)(?= \1\b)")

# Texts by turns, of which the user's is the last; or {"role": ..., "content": ...} for each.
Turns = Sequence[str | Mapping[str, str]]


@dataclass(frozen=True)
class Reply:
    text: str
    score: float
    alternatives: tuple[Answer, ...] = ()  # the next best, in order
    facts: tuple[Fact, ...] = ()  # that it rests on


class Chatbot(Model):
    """Methods take the fields of `ReplyOptions` as keywords."""

    def __init__(
        self,
        path: Path,
        device: str = "auto",
        threads: int | None = None,
        knowledge: Sources = (),
        encoding: str | None = None,
    ) -> None:
        self.knowledge = Knowledge(knowledge, encoding)
        super().__init__(path, device, threads, engine="torch")
        assert self.manifest.chat
        self.speaker = Speaker(self.route(), self.manifest.chat)
        self._answering = self._answering_with_reasoners()

    def __repr__(self) -> str:
        return f"<duolect chatbot {str(self.path)!r}>"

    def _answering_with_reasoners(self) -> Answering:
        from duolect.dialogue.knowledge.reasoner import GraphReasoner
        from duolect.dialogue.memory.reasoner import MemoryReasoner
        from duolect.dialogue.reasoning import is_newer

        folder, chat = ModelFolder(self.path), self.speaker.chat
        saved = {kind: folder.read(file) for kind, file in chat.reasoners.items()}
        if saved.keys() - {MEMORY, GRAPH} or any(map(is_newer, saved.values())):
            raise InputError(f"{self.path} holds a reasoner of a newer duolect. Upgrade duolect.")
        memory = MemoryReasoner.restored(saved[MEMORY]) if MEMORY in saved else None
        reasoner = GraphReasoner.restored(saved[GRAPH]) if GRAPH in saved else None
        return Answering(memory, reasoner, self.knowledge, chat.talks)

    def knowing(self, knowledge: Sources, encoding: str | None = None) -> "Chatbot":
        """The same bot, with this knowledge in place of its own."""
        bot = copy.copy(self)
        bot.knowledge = Knowledge(knowledge, encoding)
        bot._answering = replace(self._answering, knowledge=bot.knowledge)
        return bot

    def conversation(
        self,
        earlier: Turns = (),
        *,
        memory: PathLike | Memory | None = None,
        knowledge: Sources = (),
        **options: Any,
    ) -> "Conversation":
        """Begin one, perhaps after `earlier` turns, of which the bot's is the last.

        With a `memory` file, what the user says outlasts the conversation.
        """
        bot = self.knowing(knowledge) if knowledge else self
        store = memory if memory is None or isinstance(memory, Memory) else MemoryFile(memory)
        turns = self._turns(earlier, ends_with_user=False)
        return Conversation(bot, turns, store, checked(ReplyOptions, options))

    def replies(self, conversations: Iterable[Turns], **options: Any) -> list[Reply]:
        """The next turn of each conversation, searched for together. Nothing is kept."""
        asked, situations = checked(ReplyOptions, options), []
        for conversation in [conversations] if isinstance(conversations, str) else conversations:
            turns = self._turns([conversation] if isinstance(conversation, str) else conversation)
            if not turns or turns[-1].is_reply:
                raise InputError("A conversation must end with a turn of the user's.")
            situations.append(situation_of(Exchange(turns[:-1], turns[-1].text, "")))
        return self.respond(situations, asked)

    def normalised(self, text: str) -> str:
        if not is_text(text):
            raise InputError(f"Only valid text can be answered, not {text!r:.60}.")
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"A turn may have {MAX_CHARACTERS:,} characters. Say it in parts.")
        return self.speaker.route.normalise_sources([text])[0].strip()

    def _turns(self, given: Turns, *, ends_with_user: bool = True) -> list[Turn]:
        turns = []
        for to_go, each in zip(range(len(given), 0, -1), given, strict=True):
            if not isinstance(each, Mapping):
                turns.append(Turn(self.normalised(each), to_go % 2 != ends_with_user))
            elif (role := each.get("role")) in ("user", "assistant"):
                turns.append(Turn(self.normalised(each.get("content", "")), role == "assistant"))
        return turns

    def respond(self, situations: Iterable[Situation], options: ReplyOptions) -> list[Reply]:
        blocks = in_blocks(situations, _BLOCK_TURNS)
        return [reply for block in blocks for reply in self._respond(block, options)]

    def _respond(self, situations: list[Situation], options: ReplyOptions) -> Iterator[Reply]:
        findings = [
            self._answering.finding(each, options.nbest) if each.text else Finding([Answer("")])
            for each in situations
        ]
        prompts = [self._prompt(*both, options) for both in zip(situations, findings, strict=True)]
        spoken = iter(self.speaker.candidates([each for each in prompts if each], options))
        for situation, finding, prompt in zip(situations, findings, prompts, strict=True):
            answers = finding.answers if finding else []
            if prompt:
                answers = self._worded(situation, next(spoken), answers)
            best, *others = (each._replace(text=" ".join(each.text.split())) for each in answers)
            yield Reply(best.text, best.score, tuple(others[: options.nbest - 1]), best.facts)

    def _prompt(
        self, situation: Situation, finding: Finding | None, options: ReplyOptions
    ) -> Prompt | None:
        """None if the network has nothing to add."""
        if finding and not finding.needs_phrasing:
            return None
        relation = finding.answers[0].facts[-1].relation if finding else ""
        trained = self.speaker.chat.context
        turns = trained if options.context is None else min(options.context, trained)
        return prompt_for(situation.text, situation.earlier, turns, relation)

    def _worded(
        self, situation: Situation, candidates: list[Answer], found: list[Answer]
    ) -> list[Answer]:
        """The candidates that state the fact if there is one, and that invent no other."""
        texts = [situation.text, *(turn.text for turn in situation.earlier)]
        fitting = [each for each in candidates if each.text.count(VALUE) == bool(found)]
        if graph := self.knowledge.graph_with(situation.facts):
            named = graph.nodes_in(texts[:1] + texts[1:][-_TURNS_NAMED:])
            fitting = [each for each in fitting if graph.nodes_in([each.text]) <= named] or (
                [] if found else fitting
            )
        if found:
            value, _, facts = found[0]
            return [Answer(e.text.replace(VALUE, value), e.score, facts) for e in fitting] or found
        said = set(map(key_of, texts))
        fresh = (
            Answer(text.replace(VALUE, "..."), score - _COST_OF_REPEATING * _repeats(text, said))
            for text, score, _ in fitting or candidates
        )
        return sorted(fresh, key=lambda answer: -answer.score)


def _repeats(reply: str, said: set[str]) -> int:
    """A pointer does not know what it has copied already, so it may say a word twice on end."""
    return (key_of(reply) in said) + len(_STUTTER.findall(reply))


def situation_of(exchange: Exchange) -> Situation:
    """The user's statements in it are all that is remembered."""
    said = [*(turn.text for turn in exchange.earlier if not turn.is_reply), exchange.prompt]
    return Situation(
        exchange.prompt, exchange.earlier, partial(statements_in, said), exchange.facts
    )


class Conversation:
    def __init__(
        self, bot: Chatbot, earlier: list[Turn], memory: Memory | None, options: ReplyOptions
    ) -> None:
        self._bot, self._options, self._is_kept = bot, options, memory is not None
        self.turns, self.memory = earlier, memory or Memory()
        said = statements_in(turn.text for turn in earlier if not turn.is_reply)
        # A file that has them already must not take them for news, later than all else.
        known = set(self.memory.statements()) if said else set()
        self.memory.add(each for each in said if each not in known)

    def reply(self, text: str) -> str:
        return self.respond(text).text

    def respond(self, text: str) -> Reply:
        """The reply with its score, its alternatives and the facts that it used."""
        text = self._bot.normalised(text)
        self.memory.add(statements_in([text]))
        situation = Situation(text, self.turns, self.memory.statements)
        (reply,) = self._bot.respond([situation], self._options)
        if text:
            self.turns += [Turn(text, False), Turn(reply.text, True)]
        return reply

    def reset(self) -> None:
        """Begin anew. A memory that was given is kept."""
        self.turns = []
        if not self._is_kept:
            self.memory.erase()

    def forget(self) -> None:
        """Begin anew, with an empty memory."""
        self.turns = []
        self.memory.erase()
