"""Conversations as JSON: `messages`, KdConv, KVRET in both its forms, and Ubuntu logs."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any

from duolect.corpus.formats.records import json_values
from duolect.corpus.formats.source import Source
from duolect.dialogue.formats.tables import ANSWER_NAMES, QUESTION_NAMES
from duolect.dialogue.script import Dialogue, Fact, Turn, between_equals, question_and_answer
from duolect.dialogue.wording import key_of

_TURN_LISTS = ("messages", "turns", "dialogue", "dialog", "conversations", "conversation")
_TEXTS = ("content", "message", "utterance", "text", "value")
_SPEAKERS = ("role", "speaker", "turn", "from")
_USERS = frozenset({"user", "human", "driver", "customer"})
_BOTS = frozenset({"assistant", "bot", "gpt", "model", "agent"})
_INSTRUCTIONS = frozenset({"system", "developer", "tool", "function"})


def read(source: Source, dropped: Counter[str]) -> Iterator[Dialogue]:
    for _, value in json_values(source):
        for record in _records_in(value):
            try:
                dialogue = _dialogue(record)
            except (AttributeError, LookupError, TypeError):  # a value of another shape
                dialogue = Dialogue([])
            if any(dialogue.exchanges()):
                yield dialogue
            else:
                dropped["malformed row"] += 1


def _records_in(value: Any) -> list[Any]:
    if isinstance(value, dict) and isinstance(value.get("data"), list):
        return value["data"]
    if not isinstance(value, list) or not value:
        return [value]
    first = value[0]
    is_turn = isinstance(first, str) or (isinstance(first, dict) and bool(first.keys() & _SPEAKERS))
    return [value] if is_turn else value


def _dialogue(record: Any) -> Dialogue:
    if isinstance(record, list):
        return Dialogue(_turns(record))
    record = {name.lower(): value for name, value in record.items()}
    if (messages := _first(record, _TURN_LISTS)) is not None:
        facts = tuple(dict.fromkeys(_own_facts(record, messages)))
        return Dialogue(_turns(messages), facts, str(record.get("data_split", "")))
    if (answer := _first(record, ANSWER_NAMES)) is not None:
        first, *others = [answer] if isinstance(answer, str) else answer
        return question_and_answer(_first(record, QUESTION_NAMES), first, map(str.strip, others))
    return between_equals(filter(str.strip, record["text"].split("\n")))


def _first(record: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next((record[name] for name in names if name in record), None)


def _turns(messages: list[Any]) -> list[Turn]:
    if not isinstance(messages, list):
        raise TypeError
    spoken = [(_speaker(message), _text(message)) for message in messages]
    # Where nobody else answers, as in ConvLab's files, "system" is the bot.
    speakers = {speaker for speaker, _ in spoken}
    bots = _BOTS if speakers & _BOTS or (spoken[:1] and spoken[0][0] == "system") else {"system"}
    if not speakers & (_USERS | bots):
        return list(between_equals(text for _, text in spoken).turns)
    turns: list[Turn] = []
    said = (
        each for each in spoken if each[1] and (each[0] in bots or each[0] not in _INSTRUCTIONS)
    )
    for is_reply, own in itertools.groupby(said, lambda each: each[0] not in _USERS):
        texts = [text for _, text in own]
        turns += [Turn(" ".join(texts), True)] if is_reply else [Turn(t, False) for t in texts]
    return turns


def _speaker(message: Any) -> str:
    return "" if isinstance(message, str) else key_of(str(_first(message, _SPEAKERS) or ""))


def _text(message: Any) -> str:
    content = message if isinstance(message, str) else _first(message.get("data", message), _TEXTS)
    if isinstance(content, list):  # parts, of which some may be pictures
        content = " ".join(part.get("text", "") for part in content)
    return (content or "").strip()


def _own_facts(record: dict[str, Any], messages: list[Any]) -> Iterator[Fact]:
    """The rows of KVRET's table. The facts that KdConv marks as used are not read."""
    rows = list(record.get("scenario", {}).get("kb", {}).get("items") or [])
    for message in messages:
        found = message.get("db_results", {}) if isinstance(message, dict) else {}
        rows += itertools.chain.from_iterable(found.values())
    for row in filter(None, rows):
        key = next(name for name in ("poi", "location", "event", *row) if name in row)
        cells = ((name, value) for name, value in row.items() if name != key and value != "-")
        yield from (Fact(row[key].strip(), name, value.strip()) for name, value in cells)
