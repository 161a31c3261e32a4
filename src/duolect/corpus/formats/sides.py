"""Which side of an entry is the source, where a file names its languages."""

import functools
from collections.abc import Iterable, Iterator

from duolect.corpus.formats.source import Reading, Row
from duolect.errors import InputError
from duolect.models.direction import Direction
from duolect.text.languages import closest_names

_LISTED = 30


class LackingError(InputError):
    """A file is sound, but holds other languages than those that were asked for."""


def choose(language: str, names: Iterable[str], place: object) -> str | None:
    """The one of `names` that stands for `language`."""
    found = closest_names(language, dict.fromkeys(names))
    if len(found) > 1:
        raise InputError(
            f"{place} has both {found[0]} and {found[1]}, and {language} could mean either. "
            "Name the one that you want."
        )
    return found[0] if found else None


def lacking(place: object, direction: Direction, names: Iterable[str]) -> InputError:
    present = [name for name in dict.fromkeys(names) if name]
    listed = ", ".join(present[:_LISTED]) + (", ..." if len(present) > _LISTED else "")
    return LackingError(
        f"{place} does not pair {direction.source} with {direction.target}. It has: "
        f"{listed or 'no languages'}. Name two of these as --source and --target."
    )


class Labelled:
    """Reads entries that label each text with its language, and refuses a file with no pair."""

    def __init__(self, place: object, reading: Reading) -> None:
        self._place, self._reading = place, reading
        self._seen: dict[str, None] = {}
        self._taken: dict[tuple[str, str], None] = {}
        self.positions = functools.lru_cache(maxsize=4096)(self._positions)

    def _positions(self, languages: tuple[str, ...]) -> tuple[int, int] | None:
        """Where the source and the target are among `languages`."""
        self._seen |= dict.fromkeys(languages)
        source, target = (choose(each, languages, self._place) for each in self._reading.direction)
        if source is None or target is None or source == target:
            return None
        self._taken[source.lower(), target.lower()] = None
        return languages.index(source), languages.index(target)

    def rows(self, entries: Iterable[tuple[tuple[str, ...], Row]]) -> Iterator[Row]:
        """Turn each row, which comes with its two languages, the way that was asked for."""
        for languages, row in entries:
            if positions := self.positions(languages):
                yield (row[1], row[0], row[2]) if positions[0] else row
            else:
                self._reading.dropped["other language"] += 1
        self.finish()

    def finish(self) -> None:
        if self._seen and not self._taken:
            raise lacking(self._place, self._reading.direction, self._seen)
        if len(self._taken) > 1:
            merged = "; ".join(" to ".join(pair) for pair in self._taken)
            self._reading.note(f"{self._place}: these are read as one corpus: {merged}.")
