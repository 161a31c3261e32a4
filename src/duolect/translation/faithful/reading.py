"""Finding the sentences of a passage, and what each demands of its translation."""

import bisect
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from duolect.text.numbers import figure_places, number_places
from duolect.text.splitting import NOTE, has_letters, split_sentences, split_to_fit
from duolect.text.syntax import OBJECT
from duolect.text.units import Place, unit_places
from duolect.translation.faithful.familiarity import Familiarity
from duolect.translation.faithful.passage import Passage
from duolect.translation.faithful.run_ons import split_run_ons
from duolect.translation.faithful.tasks import Demand, Kind, Task
from duolect.translation.glossary import Match, Terms
from duolect.translation.route import Route

_MOST_CHARACTERS = 32  # in a token, so that a longer text need not be encoded to be too long
_LONGEST_READ = 40  # characters; a longer number or code is hidden at once
# UTF-16, A380, x86, iPhone
_CODE = re.compile(
    r"(?<![A-Za-z\d])(?:[A-Z]{2,}+-\d[A-Za-z\d]*|[A-Za-z]++\d[A-Za-z\d]*|[a-z]++[A-Z][a-z][A-Za-z]*)"
    r"(?:\.\d+)*"
)
# $1 is a price in prose, but in the strings of a program it is a placeholder.
_SIGN = regex.compile(r"\$[1-9](?![.,]?\d)|[\p{Sc}\p{Sm}\p{So}%#@*\[\]]")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_NOTES = regex.compile(rf"(?<=[\p{{STerm}}…][\p{{Pe}}\p{{QMark}}]*)(?:{NOTE})+\Z")
# In a document, "Note: " and the dots of "Open..." are layout rather than grammar.
_LEAD_IN = regex.compile(r"[^\s:]+(?: [^\s:]+){0,2} ?: (?=\p{Lu})")
_ELLIPSIS = re.compile(r"(?<=[\w\ufffc]) ?(?:\.\.\.|…)\Z")
_SHOUTED_WORD = regex.compile(r"(?<![\w.])\p{Lu}++(?!-?\d|\w|\.\w)")
_LEAST_SHOUTED = 6  # letters; fewer are an acronym
_STOP = regex.compile(r"[\p{STerm}:;…]")


@dataclass(frozen=True)
class Reader:
    route: Route
    familiarity: Familiarity
    terms: Terms | None
    checks: bool  # whether numbers and names are demanded
    is_document: bool  # then signs such as € and % are too

    def is_prose(self, text: str) -> bool:
        return has_letters(text) or (self.route.search.translate_symbols and text not in ("", "-"))

    def matches(self, text: str) -> list[Match]:
        return list(self.terms.find(text, self.route.direction.source)) if self.terms else []

    def sentences(self, passage: Passage, start: int, end: int) -> Iterator[Place]:
        """Those of one line. No cut falls within a term."""
        line = list(text := passage.text[start:end])
        for first, last, _ in self.matches(text):
            line[first:last] = re.sub(r"\W", "x", text[first:last])
        language = self.route.direction.source
        spaced = split_sentences("".join(line), language)
        for sentence in (each for own in spaced for each in split_run_ons(own, language)):
            yield passage.trimmed(start, start + len(sentence))
            start += len(sentence)

    def tasks(self, passage: Passage, start: int, end: int) -> Iterator[tuple[int, Task]]:
        """One sentence, in parts if it is longer than those that the model trained on."""
        whole, (start, end) = end, self._core(passage.text, start, end)
        text = self._unshouted(written := passage.text[start:end])
        demands = self._demands(passage, start, text)
        starts = [each.start for each in demands]
        for cut in itertools.pairwise(self._cuts(text, demands)):
            first, last = (at - start for at in passage.trimmed(start + cut[0], start + cut[1]))
            own = demands[bisect.bisect_left(starts, first) : bisect.bisect_left(starts, last)]
            moved = [d._replace(start=d.start - first, end=d.end - first) for d in own]
            is_open = self.is_document or start + cut[1] < whole
            if first < last:
                task = Task(text[first:last], tuple(moved), is_open=is_open)
                yield start + first, task._replace(is_shouted=text != written)

    def _core(self, text: str, start: int, end: int) -> Place:
        """A sentence without what stands around it, and stays as it is."""
        if _ASIDE.fullmatch(text, start, end):
            start, end = start + 1, end - 1
        for pattern in (_NOTES, _ELLIPSIS) if self.is_document else (_NOTES,):
            end = found.start() if (found := pattern.search(text, start, end)) else end
        while end > start and self._is_strange_stop(text[end - 1]):
            end -= 1
        return start, end

    def _unshouted(self, text: str) -> str:
        """In a sentence that is all in capitals, each word gets the case that is best known."""
        if not text.isupper() or sum(map(str.isupper, text)) < _LEAST_SHOUTED:
            return text
        terms = {at for first, last, _ in self.matches(text) for at in range(first, last)}

        def usual(word: regex.Match[str]) -> str:
            if word.start() in terms:
                return word[0]
            return self.familiarity.usual_case(word[0], is_first=not word.start())

        return _SHOUTED_WORD.sub(usual, text)

    def _is_strange_stop(self, character: str) -> bool:
        return bool(_STOP.match(character) and self.familiarity.strange_characters(character))

    def _cuts(self, text: str, demands: list[Demand]) -> list[int]:
        """A cut that falls within a demand moves to its end."""
        places = [0, *itertools.accumulate(map(len, split_to_fit(text, self._fits)))]
        if self.is_document and (lead_in := _LEAD_IN.match(text)):
            places.append(lead_in.end())
        ends = {at: each.end for each in demands for at in range(each.start + 1, each.end)}
        return sorted({ends.get(place, place) for place in places})

    def _fits(self, text: str) -> bool:
        longest = self.route.search.longest_source
        if len(text) > _MOST_CHARACTERS * longest:
            return False
        read = self.familiarity.legible(text).replace(OBJECT, "x")
        return len(self.route.encode([read])[0]) <= longest

    def _demands(self, passage: Passage, start: int, text: str) -> list[Demand]:
        """Where two overlap, the one that is found first counts."""
        demands, taken = list[Demand](), bytearray(len(text))
        for each in itertools.chain(self._needed(passage, start, text), self._checked(text)):
            if not any(taken[each.start : each.end]):
                taken[each.start : each.end] = b"\1" * (each.end - each.start)
                demands.append(each)
        return sorted(demands, key=lambda each: each.start)

    def _needed(self, passage: Passage, start: int, text: str) -> Iterator[Demand]:
        for found in re.finditer(OBJECT, text):
            content, kind = passage.held[start + found.start()]
            yield Demand(*found.span(), content, "word" if kind == "word" else "ordered", True)
        strange = self.familiarity.strange_characters(text)
        for first, last, translation in (matches := self.matches(text)):
            is_unread = not strange.isdisjoint(text[first:last])
            yield Demand(first, last, (translation,), "term", is_unread)
        terms = {place for first, last, _ in matches for place in range(first, last)}
        for first, last in _strange_runs(text, strange, terms) if strange else ():
            run = text[first:last]
            yield Demand(first, last, (run,), "word" if has_letters(run) else "ordered", True)

    def _checked(self, text: str) -> Iterator[Demand]:
        found: dict[Kind, list[Place]] = {}
        if self.checks:
            found["code"] = [code.span() for code in _CODE.finditer(text)]
            found["code"] += [sign.span() for sign in _SIGN.finditer(text) if self.is_document]
            # Where a sign or a code has taken a part of a figure, its other numbers still count.
            found["number"] = figure_places(text) + number_places(text)
            found["name"] = self.familiarity.name_places(text)
        for kind, places in found.items():
            for first, last in places:
                yield Demand(first, last, (text[first:last],), kind, last - first > _LONGEST_READ)


def _strange_runs(text: str, strange: set[str], taken: set[int]) -> list[Place]:
    """The units with a strange character. Words that follow each other are one run."""
    runs: list[Place] = []
    for start, end in unit_places(text):
        if strange.isdisjoint(text[start:end]) or start in taken or text[start] == OBJECT:
            continue
        is_next = (
            runs and text[runs[-1][1] : start] in ("", " ") and text[runs[-1][1] - 1].isalpha()
        )
        runs.append((runs.pop()[0] if is_next and text[start].isalpha() else start, end))
    return runs
