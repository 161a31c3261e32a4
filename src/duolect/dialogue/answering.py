"""Answers that rest on facts: from what the user said, from a graph, or from a lookup."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from duolect.dialogue.knowledge.base import Knowledge
from duolect.dialogue.knowledge.graph import Graph
from duolect.dialogue.knowledge.matching import answers_by_name
from duolect.dialogue.knowledge.questions import Question, readings
from duolect.dialogue.quoting import Passages
from duolect.dialogue.script import REMEMBERED, Answer, Fact, Turn
from duolect.dialogue.wording import (
    is_chinese,
    is_question,
    is_specific,
    key_of,
    sentences_of,
    speaks_of_bot,
    speaks_of_user,
)

if TYPE_CHECKING:
    from duolect.dialogue.knowledge.reasoner import GraphReasoner
    from duolect.dialogue.memory.reasoner import MemoryReasoner

# The bot's only fixed words, in English and in Chinese.
_NOTED = ("OK.", "好的。")
_NO_FACT = ("I have no fact that answers that.", "我没有这方面的资料。")
_QUOTE = ('You said: "{}"', "你说过：“{}”")


class Situation(NamedTuple):
    """All that a reply may depend on."""

    text: str
    earlier: Sequence[Turn]
    remembered: Callable[[], Sequence[str]]  # statements, with those of `text`
    facts: tuple[Fact, ...] = ()  # a table of its own, which takes the place of the graph


class Finding(NamedTuple):
    answers: list[Answer]
    needs_phrasing: bool = False  # whether the network has learnt to put such a value in words


@dataclass(frozen=True)
class Answering:
    memory: "MemoryReasoner | None"
    reasoner: "GraphReasoner | None"
    knowledge: Knowledge
    talks: bool  # whether the network can take a turn that needs no fact

    def finding(self, situation: Situation, most: int) -> Finding | None:
        """None if the turn is the network's."""
        text = situation.text
        last = (sentences_of(text) or [""])[-1]
        asks = is_question(last)
        is_story = self.memory is not None and self.memory.lexicon.knows_question(key_of(last))
        if self.memory and is_story:
            if found := self.memory.answers(last, situation.remembered()):
                return Finding(found[:most])
        elif self.memory and not asks and self.memory.lexicon.knows_statement(key_of(last)):
            return Finding([Answer(_NOTED[is_chinese(text)])])
        from_graph = self._from_graph(situation, most)
        if from_graph and from_graph.answers:
            return from_graph
        if asks and (found := self._quoted(last, situation, is_story)):
            return Finding(found[:most])
        if is_story or self._needs_a_fact(last, was_sought=from_graph is not None):
            return Finding([Answer(_NO_FACT[is_chinese(text)])])
        return None if self.talks else Finding([Answer(_NOTED[is_chinese(text)])])

    @property
    def _phrases(self) -> bool:
        return self.reasoner is not None and not self.reasoner.description.has_bare_answers

    def _from_graph(self, situation: Situation, most: int) -> Finding | None:
        """One without answers, if a fact is asked for that the graph lacks."""
        graph = self.knowledge.graph_with(situation.facts)
        earlier = [turn.text for turn in situation.earlier]
        if not graph and not self.reasoner:
            return None
        finding = None
        for question in readings(situation.text, earlier, graph, needs_pronoun=not self._phrases):
            finding = self._answer(question, graph, is_question(situation.text), most) or finding
            if self._phrases or (finding and finding.answers):
                break
        return finding

    def _answer(self, question: Question, graph: Graph, asks: bool, most: int) -> Finding | None:
        learnt = self.reasoner.answers(question, graph, most) if self.reasoner else None
        # A word that training never saw may name a relation that was added since.
        is_settled = learnt and self.reasoner and not self.reasoner.new_places(question)
        may_match = asks and not is_settled and not (learnt and self._phrases)
        if may_match and (named := answers_by_name(question, graph, most)):
            return Finding(named)
        return None if learnt is None else Finding(learnt, self._phrases)

    def _quoted(self, question: str, situation: Situation, is_story: bool) -> list[Answer]:
        if speaks_of_bot(question) and not speaks_of_user(question):
            return []
        if (speaks_of_user(question) or is_specific(question)) and not is_story:
            said = Passages(Fact(REMEMBERED, "", text) for text in situation.remembered())
            if found := said.search(question):
                return [
                    Answer(_QUOTE[is_chinese(f.value)].format(f.value), 0.0, (f,)) for f in found
                ]
        for lookup in self.knowledge.lookups:
            if found := list(map(Fact._make, itertools.islice(lookup.search(question), 100))):
                return [Answer(str(fact.value), 0.0, (fact,)) for fact in found]
        return []

    def _needs_a_fact(self, sentence: str, *, was_sought: bool) -> bool:
        """With knowledge at hand, a question about the world is not left to the network."""
        if not self.talks:
            return was_sought or is_question(sentence)
        if not is_question(sentence):
            return False
        if self._phrases or not (self.knowledge or was_sought):
            return was_sought
        is_personal = speaks_of_bot(sentence) or speaks_of_user(sentence)
        return not is_personal and (was_sought or is_specific(sentence))
