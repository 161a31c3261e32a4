"""Translating tasks: search, check, search again with marks, and mend what is still missing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from duolect.text.splitting import has_letters
from duolect.translation.faithful.drafts import Draft, Prompt
from duolect.translation.faithful.familiarity import Familiarity
from duolect.translation.faithful.mending import mend
from duolect.translation.faithful.pieces import Piece, untranslated
from duolect.translation.faithful.searches import Searches
from duolect.translation.faithful.tasks import Demand, Task, is_label
from duolect.translation.faithful.tracing import Trace, trace
from duolect.translation.route import Candidate, Route, Sentence

_REPAIRED = 0.75  # of the confidence is left by each repair
_MISSHAPEN = 0.5  # and so much where a translation is cut short, or says its source twice


class Rendering(NamedTuple):
    pieces: list[Piece]
    score: float
    confidence: float

    @classmethod
    def without_network(cls, task: Task) -> "Rendering":
        """Words in a script that the network does not know are no translation at all."""
        hidden = (task.text[each.start : each.end] for each in task.demands if each.kind == "word")
        return cls(untranslated(task), 0.0, 0.0 if any(map(has_letters, hidden)) else 1.0)


@dataclass(frozen=True)
class Renderer:
    route: Route
    familiarity: Familiarity
    searches: Searches
    count: int  # of translations for each task
    words: bool  # whether each piece needs its confidence
    spelt_numbers: bool

    def render(self, tasks: Sequence[Task]) -> list[list[Rendering]]:
        """For each task, its translations with the best first."""
        drafts = self._search(tasks)
        self._search_again(drafts, _as_sentences(drafts, self.route))
        known = self._known([own[0] for own in drafts])
        drafts = [_without_names(*both) for both in zip(drafts, known, strict=True)]
        if self.route.copies:
            self._search_again(drafts, _with_marks(drafts, known))
        traces = iter(self._traces([draft for own in drafts for draft in own]))
        return [[self._rendering(draft, next(traces)) for draft in own] for own in drafts]

    def _search(self, tasks: Sequence[Task]) -> list[list[Draft]]:
        """Of the outputs in a beam, those with fewer faults come first."""
        route = self.route
        prompts = [Prompt.of(task, route, self.familiarity) for task in tasks]
        asked = [each for each in prompts if not each.task.approved]
        sentences = [
            Sentence(each.text, tuple(ids), each.task.prefix)
            for each, ids in zip(asked, route.encode([each.text for each in asked]), strict=True)
        ]
        found = self.searches.candidates(sentences, max(self.count, route.search.beam))
        results = []
        for prompt in prompts:
            texts = [Candidate(text, 0.0) for text in prompt.task.approved] or next(found)
            drafts = [Draft(prompt, *each, route, self.spelt_numbers) for each in texts]
            if not prompt.task.approved and (self.count > 1 or drafts[0].faults):
                drafts.sort(key=lambda draft: draft.faults)
            results.append(drafts[: self.count])
        return results

    def _known(self, drafts: list[Draft]) -> list[list[Demand]]:
        """The missing names and terms for which the network is sure of a word of its own."""
        kinds = ("name", "term") if self.route.copies else ("name",)
        missing = [
            [each for each in draft.missing if each.kind in kinds and not each.is_hidden]
            for draft in drafts
        ]
        asked = [
            (d, [each[:2] for each in own]) for d, own in zip(drafts, missing, strict=True) if own
        ]
        traces = iter(trace(self.route, asked, scrambles=True))
        return [own and next(traces).sure_of(own) for own in missing]

    def _search_again(self, drafts: list[list[Draft]], changed: dict[int, Task]) -> None:
        changed = {n: task for n, task in changed.items() if not drafts[n][0].is_guess}
        for number, again in zip(changed, self._search([*changed.values()]), strict=True):
            if again[0].faults <= max(drafts[number][0].faults, len(drafts[number][0].missing)):
                drafts[number] = again

    def _traces(self, drafts: list[Draft]) -> list[Trace | None]:
        ranges = [[*d.prompt.task.ranges, *(each[:2] for each in d.missing)] for d in drafts]
        numbers = [number for number, own in enumerate(ranges) if own or self.words]
        found = trace(self.route, [(drafts[number], ranges[number]) for number in numbers])
        return list(map(dict(zip(numbers, found, strict=True)).get, range(len(drafts))))

    def _rendering(self, draft: Draft, traced: Trace | None) -> Rendering:
        if not (pieces := mend(draft, traced)):
            return Rendering(untranslated(draft.prompt.task), draft.score, 0.0)
        names = sum(each.kind == "name" and each.is_hidden for each in draft.prompt.task.demands)
        confidence = draft.confidence * _MISSHAPEN**draft.is_misshapen
        return Rendering(
            pieces, draft.score, confidence * _REPAIRED ** (len(draft.missing) + names)
        )


def _as_sentences(drafts: list[list[Draft]], route: Route) -> dict[int, Task]:
    """A network that gives a label a full stop knows only sentences, and rambles without one."""
    changed = {}
    for number, (best, *_) in enumerate(drafts):
        task, stop = best.prompt.task, re.search(r" ?[.。]$", best.text)
        if stop and is_label(task.text, task.is_open) and not task.approved:
            task = task._replace(stop=stop[0].replace("。", "."))
            if len(route.encode([best.prompt.text + task.stop])[0]) <= route.search.longest_source:
                changed[number] = task
    return changed


def _with_marks(drafts: list[list[Draft]], known: list[list[Demand]]) -> dict[int, Task]:
    """What the network could not write is hidden behind a mark, which it will copy.

    A term that it knows stays in sight: its meaning shapes the sentence around it.
    """
    changed = {}
    for number, (best, *_) in enumerate(drafts):
        if lost := [each for each in best.missing if not (each.is_hidden or each in known[number])]:
            changed[number] = best.prompt.task.hiding(lost)
    return changed


def _without_names(drafts: list[Draft], known: list[Demand]) -> list[Draft]:
    """A rare word that the network knew was no name, and is not demanded."""
    if not (names := [each for each in known if each.kind == "name"]):
        return drafts
    prompt = drafts[0].prompt
    task = prompt.task._replace(demands=tuple(d for d in prompt.task.demands if d not in names))
    return [replace(each, prompt=replace(prompt, task=task)) for each in drafts]
