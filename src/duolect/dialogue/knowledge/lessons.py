"""What an exchange teaches about a graph. No path is given: each is inferred from the answer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from duolect.dialogue.knowledge.discovery import Explanation, Explorer
from duolect.dialogue.knowledge.graph import Graph
from duolect.dialogue.knowledge.questions import Question, readings
from duolect.dialogue.prompts import VALUE
from duolect.dialogue.script import Exchange, Fact
from duolect.dialogue.wording import word_spans

_LEAST_WORTH = 0.1  # for a sentence, in which a name may stand by chance


class Lesson(NamedTuple):
    question: Question
    explanations: list[Explanation]  # none if the exchange uses no fact
    graph: Graph
    answers: set[int]
    is_bare: bool  # whether the reply is a name, or a list of them, and nothing more


class Lessons:
    def __init__(self, graph: Graph) -> None:
        self._shared = Explorer(graph)

    def explorer(self, exchange: Exchange) -> Explorer:
        return _explorer_of(exchange.facts) if exchange.facts else self._shared

    def is_bare(self, exchange: Exchange) -> bool:
        return bool(self.explorer(exchange).graph.listed(exchange.reply))

    def of(self, exchanges: Iterable[Exchange]) -> Iterator[Lesson]:
        """A question that is asked again has several right answers."""
        repeats = defaultdict[object, list[Exchange]](list)
        for exchange in exchanges:
            repeats[exchange.situation].append(exchange)
        for first, *others in repeats.values():
            more = [text for each in (first, *others) for text in (each.reply, *each.also_right)]
            yield self._lesson(first._replace(also_right=tuple(more)))

    def _lesson(self, exchange: Exchange) -> Lesson:
        explorer, earlier = self.explorer(exchange), [turn.text for turn in exchange.earlier]
        graph, is_bare = explorer.graph, self.is_bare(exchange)
        if is_bare:
            texts = {exchange.reply, *exchange.also_right}
            answers = {node for text in texts for node in graph.listed(text)}
        else:
            answers = graph.nodes_in([exchange.reply])
            answers -= graph.nodes_in([*earlier[-1:], exchange.prompt]) if answers else set()
        question = next(readings(exchange.prompt, earlier, graph, needs_pronoun=False))
        found = explorer.explanations(question.mentions, answers) if answers else []
        if not is_bare:
            found = [each for each in found if each.worth * len(answers) >= _LEAST_WORTH]
        return Lesson(question, found, graph, answers, is_bare)

    def phrasing(self, exchange: Exchange) -> tuple[str, str]:
        """The relation that a reply states, and the reply with a mark in place of the value."""
        lesson, reply = self._lesson(exchange), exchange.reply
        for *_, paths, answer in lesson.explanations[:1]:
            for start, stop, nodes in sorted(lesson.graph.mentions(reply)):
                if answer in nodes:
                    spans, relation = word_spans(reply), next(filter(None, paths))[-1][0].relation
                    return relation, reply[: spans[start][0]] + VALUE + reply[spans[stop - 1][1] :]
        return "", reply


@lru_cache(maxsize=16)
def _explorer_of(facts: tuple[Fact, ...]) -> Explorer:
    return Explorer(Graph(facts))
