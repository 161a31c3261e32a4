"""A recorded conversation, and the exchanges that it teaches."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from duolect.dialogue.wording import key_of

MEMORY, GRAPH = "memory", "graph"  # the kinds of reasoner, by their names in a manifest
REMEMBERED = "You said"  # the subject of a fact that the user told


class Fact(NamedTuple):
    """A triple. A sentence is a fact with no relation, whose subject says where it is from."""

    subject: str
    relation: str
    value: str

    def __str__(self) -> str:
        if self.relation:
            return f"{self.subject} | {self.relation} | {self.value}"
        return f"{self.subject}: {self.value}"


class Answer(NamedTuple):
    text: str
    score: float = 0.0  # a log-probability; 0 for what was quoted or matched by name
    facts: tuple[Fact, ...] = ()  # that it rests on


class Turn(NamedTuple):
    text: str  # empty where a turn is lost, so that its neighbours do not become an exchange
    is_reply: bool  # whether the bot should learn to say it
    also_right: tuple[str, ...] = ()  # other answers to the same question


class Exchange(NamedTuple):
    earlier: Sequence[Turn]
    prompt: str
    reply: str
    also_right: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    group: str = ""  # equal for the exchanges that a split keeps together

    @property
    def situation(self) -> object:
        """Equal for a question that is asked again, with the same said before it."""
        return key_of(self.prompt), tuple(turn.text for turn in self.earlier), self.facts


class Dialogue(NamedTuple):
    turns: Sequence[Turn]
    facts: tuple[Fact, ...] = ()  # that hold in this conversation alone
    part: str = ""  # the split that its file puts it in

    def exchanges(self, group: str = "") -> Iterator[Exchange]:
        first = 0
        for place, (text, is_reply, also_right) in enumerate(self.turns):
            if not text:
                first = place + 1
            elif is_reply and place > first:
                earlier, prompt = self.turns[first : place - 1], self.turns[place - 1].text
                yield Exchange(earlier, prompt, text, also_right, self.facts, group)


def between_equals(texts: Iterable[str]) -> Dialogue:
    """A conversation in which the bot may learn from either speaker."""
    return Dialogue([Turn(text.strip(), place > 0) for place, text in enumerate(texts)])


def question_and_answer(question: str, answer: str, also_right: Iterable[str] = ()) -> Dialogue:
    return Dialogue([Turn(question.strip(), False), Turn(answer.strip(), True, tuple(also_right))])
