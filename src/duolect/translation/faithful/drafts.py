"""What a network is given for a task, and which of the task's demands its output meets."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from duolect.decoding.request import GUESSING
from duolect.text.numbers import Numerals, numbers_in, spellings
from duolect.text.splitting import UNSPACED, has_letters
from duolect.text.units import Place, folded, folded_units, needs_a_space, unit_places
from duolect.text.words import Words
from duolect.translation.faithful.familiarity import Familiarity
from duolect.translation.faithful.tasks import Demand, Task
from duolect.translation.route import MARKS, Route

_LETTERS = "XQHF"  # for a model that never learnt the marks; in few languages is one a word
_MOST_PADDED = 5  # words in a source
_SHORTEST_SHARE = 1 / 3  # of its source, that a translation is likely to have
_MINUS = re.compile(r"[-−–] ?\d|\b(?:minus|moins|menos|meno|минус|negative)\b|[负負]|零下", re.I)


@dataclass(frozen=True)
class Prompt:
    """A task's text as the network reads it: legible, and with stand-ins."""

    task: Task
    text: str
    stand_ins: dict[Demand, str]
    places: list[int]  # in `text`, for each place in the task's

    @classmethod
    def of(cls, task: Task, route: Route, familiarity: Familiarity) -> "Prompt":
        read = familiarity.characters(task.text)
        hidden = [each for each in task.demands if each.is_hidden]
        choice = _stand_ins(task, route) if hidden else ""
        stand_ins = dict(zip(hidden, itertools.cycle(choice)))
        for (start, end, *_), stand_in in stand_ins.items():
            before, after = (
                " " * needs_a_space(each)
                for each in (task.text[start - 1 : start], task.text[end : end + 1])
            )
            read[start:end] = [before + stand_in + after] + [""] * (end - start - 1)
        return cls(
            task, "".join(read) + task.stop, stand_ins, [0, *itertools.accumulate(map(len, read))]
        )

    def place_of(self, start: int, end: int) -> Place:
        return self.places[start], self.places[end]


def _stand_ins(task: Task, route: Route) -> str:
    """To a vocabulary of words, a mark that it never learnt is an unknown word, which is copied."""
    if route.copies or isinstance(route.codec.source, Words):
        return MARKS
    used = set(folded_units(f"{task.text} {task.prefix}"))
    return "".join(letter for letter in _LETTERS if letter.lower() not in used) or MARKS


@dataclass
class Draft:
    """One output of the network."""

    prompt: Prompt
    text: str
    score: float
    route: Route
    spelt_numbers: bool  # whether "two" will do for "2"

    @cached_property
    def confidence(self) -> float:
        return self.route.confidence(self.score, self.prompt.text)

    @property
    def is_guess(self) -> bool:
        """Then the network can neither do better, nor say where a word came from."""
        return self.confidence < math.exp(GUESSING)

    @cached_property
    def places(self) -> list[Place]:
        return unit_places(self.text)

    @cached_property
    def units(self) -> list[str]:
        return [self.text[start:end] for start, end in self.places]

    @property
    def missing(self) -> list[Demand]:
        demands = enumerate(self.prompt.task.demands)
        return [each for number, each in demands if number not in self.met]

    @property
    def faults(self) -> int:
        """A name that is missing may have been rightly translated."""
        ordered = [
            self.met[number][0]
            for number, each in enumerate(self.prompt.task.demands)
            if each.kind == "ordered" and number in self.met
        ]
        lost = sum(each.kind != "name" for each in self.missing)
        added = len({*self.spare, *self._invented})
        return lost + added + self.is_misshapen + (ordered != sorted(ordered))

    @cached_property
    def is_misshapen(self) -> bool:
        return not self.prompt.task.approved and is_misshapen(self.prompt.text, self.text)

    @cached_property
    def spare(self) -> list[int]:
        """The units that are stand-ins for nothing, or garbled echoes of a number."""
        stand_ins = {*map(folded, self.prompt.stand_ins.values()), *MARKS}
        spare = [n for n in self._unused if folded(self.units[n]) in stand_ins]
        if any(each.kind == "number" and not each.is_hidden for each in self.missing):
            return spare  # a garbled number shows where the right one belongs

        def is_echo(unit: str) -> bool:
            return any(unit in each or (len(each) > 1 and each in unit) for each in self._figures)

        return spare + [n for n in self._invented if is_echo(self.units[n])]

    @cached_property
    def _unused(self) -> list[int]:
        taken = {unit for units in self.met.values() for unit in units}
        return [number for number in range(len(self.units)) if number not in taken]

    @cached_property
    def _figures(self) -> list[str]:
        return [str(d.content[0]) for d in self.prompt.task.demands if d.kind == "number"]

    @cached_property
    def _invented(self) -> list[int]:
        """The numbers that stand for none of the source's, if that has any."""
        numbers = (n for n in self._unused if self._figures and self.units[n][0].isdigit())
        return [n for n in numbers if not self._is_spelt_in_source(self.units[n])]

    def _is_spelt_in_source(self, number: str) -> bool:
        text = self.prompt.task.prose
        if number in text:  # as a month is
            return True
        letters = "".join(folded_units(text))
        return any(
            "".join(units) in letters for units in spellings(number, self.route.direction.source)
        )

    @cached_property
    def met(self) -> dict[int, list[int]]:
        """The units that meet each demand, by its number. No unit meets two."""
        demands, met = self.prompt.task.demands, dict[int, list[int]]()
        free: list[str | None] = list(map(folded, self.units)) if demands else []
        # The longest go first, so that "York" does not take from "New York".
        for number in sorted(range(len(demands)), key=lambda n: -self._length(n)):
            if found := self._meeting(number, free):
                met[number] = found
                for unit in found:
                    free[unit] = None
        return met

    def _length(self, number: int) -> int:
        demand = self.prompt.task.demands[number]
        return 0 if demand.is_hidden or demand.kind == "number" else len(str(demand.content[0]))

    def _meeting(self, number: int, free: list[str | None]) -> list[int]:
        demand = self.prompt.task.demands[number]
        if demand.is_hidden:
            stand_in = self.prompt.stand_ins[demand]
            return [n for n, unit in enumerate(self.units) if unit == stand_in and free[n]][:1]
        wanted = str(demand.content[0])
        if demand.kind != "number":
            return _run(folded_units(wanted), free)
        found, free = list[int](), list(free)
        for each in numbers_in(wanted):
            if not (own := next(filter(None, self._numbers(each, free)), None)):
                return []
            found += own
            for unit in own:
                free[unit] = None
        return found if wanted[0] not in "-−" or _MINUS.search(self.text) else []

    def _numbers(self, number: str, free: list[str | None]) -> Iterator[list[int]]:
        value = self._numerals.value
        yield [n for n, unit in enumerate(free) if unit and value(unit) == value(number)][:1]
        if self.spelt_numbers:
            kept = [n for n, unit in enumerate(free) if unit != "-"]
            for units in spellings(number, self.route.direction.target):
                yield [kept[n] for n in _run(units, [free[n] for n in kept])]

    @cached_property
    def _numerals(self) -> Numerals:
        return Numerals(self.prompt.task.text, self.text)


def is_misshapen(source: str, translation: str) -> bool:
    return _is_cut_short(source, translation) or _is_padded(source, translation)


def _is_cut_short(source: str, translation: str) -> bool:
    """Some languages need few words and some few characters, but none needs so few of both."""
    if _SHORTEST_SHARE * len(source) <= len(translation) or UNSPACED.search(translation):
        return False
    old, new = (sum(map(has_letters, text.split())) for text in (source, translation))
    return old > _MOST_PADDED and new < _SHORTEST_SHARE * old


def _is_padded(source: str, translation: str) -> bool:
    """A network that knows only longer sentences says a short one twice: "A dog in a dog"."""
    if source.count(" ") >= _MOST_PADDED:
        return False
    old, new = ([*filter(has_letters, folded_units(text))] for text in (source, translation))
    is_longer = len(new) >= 2 * len(old) > 0 and len(set(old)) == len(old)
    return is_longer and len(new[-1]) >= 3 and new[-1] in new[:-2]


def _run(wanted: Sequence[str], units: list[str | None]) -> list[int]:
    for first, unit in enumerate(units):
        if unit == wanted[0] and units[first : first + len(wanted)] == list(wanted):
            return list(range(first, first + len(wanted)))
    return []
