"""Which exchanges teach the memory, which the graph reasoner, and which the network."""

import logging
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from duolect.corpus.spool import in_blocks
from duolect.dialogue.knowledge.graph import Graph
from duolect.dialogue.knowledge.learning import learn_graph
from duolect.dialogue.knowledge.lessons import Lesson, Lessons
from duolect.dialogue.memory.learning import learn_memory
from duolect.dialogue.memory.lexicon import story_of
from duolect.dialogue.reading import DialogueCorpus
from duolect.dialogue.reasoning import Effort
from duolect.dialogue.script import GRAPH, MEMORY, Exchange
from duolect.dialogue.wording import is_question

log = logging.getLogger(__name__)

_SAMPLE = 20_000  # exchanges of each corpus
_LEAST = 10  # exchanges that can teach anything
_STOCK_REMARKS = 3  # such as "OK." and "I see."
_MOST_HELD_OUT = 1_000


class Syllabus:
    """Call `teach`, and then ask what is left for the network."""

    def __init__(
        self, corpora: Sequence[DialogueCorpus], others: Sequence[DialogueCorpus], graph: Graph
    ) -> None:
        """No conversation of `others` is learnt from."""
        self.barred = {each.group for other in others for each in other.exchanges(Counter())}
        self.reasoners: dict[str, bytes] = {}
        self.talks = True  # whether there is any conversation besides what reasoners answer
        self._has_graph, self._lessons = len(graph) > 0, Lessons(graph)
        self._samples = {each.path: self._sample(each) for each in corpora}
        self._corpora = corpora
        self._kinds: dict[Path, str] = {}  # of the corpora that are wholly for one reasoner
        self._has_bare_answers = False

    def _sample(self, corpus: DialogueCorpus) -> list[Exchange]:
        """Whole groups, since a question that is asked again has several right answers."""
        kept: list[Exchange] = []
        for block in in_blocks(corpus.exchanges(Counter()), _SAMPLE):
            kept += (each for each in block if each.group not in self.barred)
            kept = sorted(kept, key=lambda each: each.group)[:_SAMPLE]
        return kept

    def teach(self, effort: Effort) -> None:
        told = {path: own for path, own in self._samples.items() if _are_stories(own)}
        others = [each for path, own in self._samples.items() if path not in told for each in own]
        has_facts = self._has_graph or any(each.facts for each in others)
        if told:
            self._teach_memory([each for own in told.values() for each in own], effort, has_facts)
            self._kinds |= dict.fromkeys(told, MEMORY)
        if has_facts and others:
            self._teach_graph(others, effort)
        if self._has_bare_answers:
            for path, own in self._samples.items():
                if path not in told and sum(map(self._lessons.is_bare, own)) >= 0.8 * len(own):
                    self._kinds[path] = GRAPH
        free = (
            not self.is_for_a_reasoner(each, corpus)
            for corpus in self._corpora
            for each in self._samples[corpus.path]
        )
        self.talks = not self.reasoners or sum(free) >= 2 * _LEAST
        self._samples.clear()

    def _teach_memory(self, exchanges: list[Exchange], effort: Effort, shares_time: bool) -> None:
        effort = _share_of(effort, 2 / 3) if shares_time else effort
        parts = _split([each for each in exchanges if story_of(each)])
        stories, held_out = (list(filter(None, map(story_of, part))) for part in parts)
        log.info(f"Training the memory on {len(stories):,} questions.")
        reasoner, accuracy = learn_memory(stories, held_out, effort)
        self._keep(MEMORY, reasoner.to_bytes(), accuracy, len(held_out))

    def _teach_graph(self, exchanges: list[Exchange], effort: Effort) -> None:
        learnt, tested = _split(exchanges)
        held_out = _within(self._lessons.of(tested), _share_of(effort, 0.1))
        lessons = _within(self._lessons.of(learnt), _share_of(effort, 0.5))
        # A name that the graph cannot reach is a gap in the graph, and no sign of small talk.
        lessons = [each for each in lessons if each.explanations or not each.is_bare]
        if (explained := sum(bool(lesson.explanations) for lesson in lessons)) < _LEAST // 2:
            log.warning(
                "Too few replies follow from the knowledge to learn from. The bot will find facts "
                "only by the names of their relations."
            )
            return
        log.info(f"Training the graph reasoner on {explained:,} questions that facts can answer.")
        reasoner, accuracy = learn_graph(lessons, held_out, effort)
        self._has_bare_answers = reasoner.description.has_bare_answers
        self._keep(GRAPH, reasoner.to_bytes(), accuracy, len(held_out))

    def _keep(self, kind: str, saved: bytes, accuracy: float, questions: int) -> None:
        log.info(f"The {kind} gets {accuracy:.1%} of {questions:,} held-out questions right.")
        self.reasoners[kind] = saved

    def is_for_a_reasoner(self, exchange: Exchange, corpus: DialogueCorpus) -> bool:
        """The network must not learn such an answer, or it would give it without the fact."""
        kind = self._kinds.get(corpus.path)
        if kind == MEMORY:
            return story_of(exchange) is not None
        return kind == GRAPH or (self._has_bare_answers and self._lessons.is_bare(exchange))

    def phrasing(self, exchange: Exchange) -> tuple[str, str]:
        """The relation that the network is told to state, if any, and the reply to learn."""
        if GRAPH not in self.reasoners or self._has_bare_answers:
            return "", exchange.reply
        return self._lessons.phrasing(exchange)


def _share_of(effort: Effort, share: float) -> Effort:
    """With that share of the time that is left."""
    return replace(effort, deadline=(1 - share) * time.monotonic() + share * effort.deadline)


def _within(lessons: Iterable[Lesson], effort: Effort) -> list[Lesson]:
    """In a large graph, the search for paths could take all the time there is."""
    kept: list[Lesson] = []
    for lesson in lessons:
        if len(kept) >= 10 * _LEAST and time.monotonic() > effort.deadline:
            break
        kept.append(lesson)
    return kept


def _are_stories(exchanges: Sequence[Exchange]) -> bool:
    """Whether most questions follow statements, to which the bot said nothing of its own."""
    questions, remarks = list[Exchange](), Counter[str]()
    for each in exchanges[:2_000]:
        if is_question(each.prompt):
            questions.append(each)
        else:
            remarks[each.reply] += 1
    stock = sum(count for _, count in remarks.most_common(_STOCK_REMARKS))
    stories = sum(story_of(each) is not None for each in questions)
    is_terse = remarks.total() - stock <= 0.1 * len(questions)
    return is_terse and stories >= max(_LEAST, 0.6 * len(questions))


def _split(exchanges: list[Exchange]) -> tuple[list[Exchange], list[Exchange]]:
    """To learn from and to hold out, by group. A few are all learnt from, and stand for both."""
    ordered = sorted(exchanges, key=lambda each: each.group)
    first_kept = ordered[min(len(ordered) // 10, _MOST_HELD_OUT)].group
    held_out = [each for each in ordered if each.group < first_kept]
    return (ordered[len(held_out) :], held_out) if len(held_out) >= _LEAST else (ordered, ordered)
