"""Translating a block of texts so that nothing in them is lost."""

import bisect
import itertools
from collections.abc import Iterator, Sequence

from duolect.text.splitting import SENTENCE_END
from duolect.text.units import Place
from duolect.translation.faithful.drafts import is_misshapen
from duolect.translation.faithful.familiarity import Familiarity
from duolect.translation.faithful.outcomes import Outcome, Plan, as_translation
from duolect.translation.faithful.passage import LIST_MARKERS, Passage, take_apart
from duolect.translation.faithful.reading import Reader
from duolect.translation.faithful.rendering import Renderer, Rendering
from duolect.translation.faithful.run_ons import RUN_ON
from duolect.translation.faithful.searches import Searches
from duolect.translation.faithful.tasks import Demand, Task, is_label
from duolect.translation.glossary import Terms
from duolect.translation.markup import Marked, Tag
from duolect.translation.memory import Approved
from duolect.translation.options import TranslationOptions
from duolect.translation.results import Translation
from duolect.translation.route import Route, Sentence


class FaithfulRoute:
    """A route, with all that one call asks of it."""

    def __init__(
        self,
        route: Route,
        options: TranslationOptions,
        familiarity: Familiarity,
        terms: Terms | None,
        memory: Approved | None,
        *,
        is_document: bool = False,  # then digits stay digits, and signs are kept
    ) -> None:
        self._route, self._options, self._memory = route, options, memory
        self._familiarity = familiarity
        # A model that learnt to rewrite figures must be free to.
        checks = options.guard is not False and not route.search.translate_symbols
        self._reader = Reader(route, familiarity, terms, checks, is_document)
        self._prefix = (
            route.normalise_targets([options.prefix])[0].strip() if options.prefix else ""
        )

    def translations(self, texts: Sequence[str]) -> list[Translation]:
        """A text that comes again is translated once."""
        distinct, count = list(dict.fromkeys(texts)), self._options.nbest
        plain = {} if self._options.words else self._plain_sentences(distinct)
        searches = Searches(self._route, count, later=plain.values())
        found = self._with_care([text for text in distinct if text not in plain], searches)
        candidates = searches.candidates(list(plain.values()), count)
        for text, (best, *others) in zip(plain, candidates, strict=True):
            if best.text and not is_misshapen(text, best.text):
                confidence = self._route.confidence(best.score, text)
                found[text] = Translation(*best, tuple(others), confidence)
        found |= self._with_care([text for text in plain if text not in found], searches)
        return [found[text] for text in texts]

    def _with_care(self, texts: list[str], searches: Searches) -> dict[str, Translation]:
        both = zip(texts, self.outcomes([(text,) for text in texts], searches), strict=True)
        return {text: as_translation(outcomes, self._options.words) for text, outcomes in both}

    def _plain_sentences(self, texts: list[str]) -> dict[str, Sentence]:
        """Most texts are one short sentence with nothing to protect, and take a short cut."""
        route, reader = self._route, self._reader
        texts = [
            text
            for text in itertools.compress(texts, self._familiarity.are_plain(texts))
            if _is_one_bare_sentence(text)
        ]
        if self._memory:
            texts = [text for text in texts if not self._memory.find(text)]
        normalised = route.normalise_sources(texts)
        return {
            text: Sentence(read, tuple(ids), self._prefix)
            for text, read, ids in zip(texts, normalised, route.encode(normalised), strict=True)
            if len(ids) <= route.search.longest_source
            and not (reader.terms and reader.matches(read))
        }

    def outcomes(
        self, segments: Sequence[Marked], searches: Searches | None = None
    ) -> Iterator[list[Outcome]]:
        """For each segment its translations, the best first."""
        remembered = [self._remembered(segment) for segment in segments]
        plans = [
            self._plan(each) for each, own in zip(segments, remembered, strict=True) if not own
        ]
        tasks = dict.fromkeys(task for plan in plans for task in plan.tasks.values())
        asked = list(filter(self._needs_rendering, tasks))
        found = dict(zip(asked, self._renderer(searches).render(asked), strict=True))
        found |= {task: [Rendering.without_network(task)] for task in tasks if task not in found}
        made = (plan.outcomes(found) for plan in plans)
        return (own or next(made) for own in remembered)

    def _renderer(self, searches: Searches | None) -> Renderer:
        route, count, words = self._route, self._options.nbest, self._options.words
        searches, spells = searches or Searches(route, count), not self._reader.is_document
        return Renderer(route, self._familiarity, searches, count, words, spells)

    def _remembered(self, segment: Marked) -> list[Outcome]:
        """A text without tags that the memory has as a whole comes back to the letter."""
        if not self._memory or any(isinstance(part, Tag) for part in segment):
            return []
        text = "".join(map(str, segment))
        before, after = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
        found = self._memory.find(text)[: self._options.nbest]
        return [Outcome([(before + each + after, None)], 0.0, 1.0, True) for each in found]

    def _plan(self, segment: Marked) -> Plan:
        reader = self._reader
        passage = take_apart(segment, self._normalised, reader.is_prose, reader.matches)
        tasks, styled = dict[int, Task](), _Ranges(passage)
        for line in passage.lines():
            prefix = self._prefix
            for start, task in self._tasks(passage, *line):
                ranges = styled.within(start, start + len(task.text))
                task = task._replace(ranges=ranges, prefix=prefix)
                tasks[start] = task if task.approved else task.hiding([])
                prefix = "" if self._needs_rendering(task) else prefix
        return Plan(passage, tasks)

    def _needs_rendering(self, task: Task) -> bool:
        return bool(task.approved) or self._reader.is_prose(task.prose)

    def _normalised(self, text: str) -> str:
        return self._route.normalise_sources([text])[0]

    def _tasks(self, passage: Passage, start: int, end: int) -> Iterator[tuple[int, Task]]:
        """The memory is asked for the whole line, and then for each sentence."""
        line = passage.trimmed(start, end)
        whole = self._approved(passage, *line)
        for place in [line] if whole else self._reader.sentences(passage, start, end):
            if task := whole or self._approved(passage, *place):
                yield place[0], task
            elif place[0] < place[1]:
                yield from self._reader.tasks(passage, *place)

    def _approved(self, passage: Passage, start: int, end: int) -> Task | None:
        """A memory's entries have no tags, so these are all that the translation still needs."""
        if not self._memory:
            return None
        parts = passage.parts(start, end)
        found = self._memory.find("".join(part for part in parts if isinstance(part, str)))
        demands = tuple(
            Demand(place - start, place - start + 1, held.content, "word", is_hidden=True)
            for place in range(start, end if found else start)
            if (held := passage.held.get(place)) and held.has_tag
        )
        # Text that is held together with its tags would stand in the translation twice.
        if not found or any(each.content[1:] for each in demands):
            return None
        return Task(passage.text[start:end], demands, approved=(*found,))


def _is_one_bare_sentence(text: str) -> bool:
    if not text[0].isalpha() or text.isupper() or is_label(text):
        return False
    return not (SENTENCE_END.search(text) or RUN_ON.search(text) or LIST_MARKERS.match(text))


class _Ranges:
    """The ranges of a passage's tags."""

    def __init__(self, passage: Passage) -> None:
        ranges = [(each.start, each.end) for each in passage.all_styled()]
        self._borders = sorted((place, each) for each in ranges for place in each)

    def within(self, start: int, end: int) -> tuple[Place, ...]:
        """The parts of a sentence that they cover, leaving out those that cover all of it."""
        first, last = (bisect.bisect_left(self._borders, (at,)) for at in (start + 1, end))
        cut = (
            (max(a, start) - start, min(b, end) - start) for _, (a, b) in self._borders[first:last]
        )
        return tuple(dict.fromkeys(cut))
