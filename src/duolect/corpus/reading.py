"""Reading pairs from whatever a `DATA` argument stands for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from duolect.corpus.formats import recognition
from duolect.corpus.formats.source import Reading, Source
from duolect.corpus.locating import Data, File, locate
from duolect.corpus.pair import Pair
from duolect.errors import InputError
from duolect.files import Member
from duolect.models.direction import Direction

__all__ = ["Corpus", "Data", "entries_of", "find_corpora"]


@dataclass(frozen=True)
class Corpus:
    """The files of one corpus, and how to read them."""

    parts: tuple[File, ...]  # one with both languages, or the source's and the target's
    direction: Direction
    encoding: str | None = None

    @property
    def files(self) -> tuple[Path, ...]:
        """What is read from disk: an archive stands for the parts in it."""
        return tuple(dict.fromkeys(p.archive if isinstance(p, Member) else p for p in self.parts))

    def pairs(self, dropped: Counter[str]) -> Iterator[Pair]:
        """Stream the pairs. Entries that are left out are counted in `dropped`, by reason."""
        direction = self.direction
        reading = Reading(direction, dropped, said=self._said)
        for source, target, weight in recognition.read(self._sources, reading):
            source, target = source.strip(), target.strip()
            if not source or not target:
                dropped["empty"] += 1
            elif "\n" in source or "\n" in target:
                yield Pair(_one_line(source), _one_line(target), direction, weight)
            else:
                yield Pair(source, target, direction, weight)
        if handled := [f"{what}: {count:,}" for what, count in reading.handled.items() if count]:
            reading.note(f"{self.parts[0]}: {'; '.join(handled)}.")

    @cached_property
    def _sources(self) -> list[Source]:
        return [Source(part, self.encoding) for part in self.parts]

    @cached_property
    def _said(self) -> set[str]:
        return set()


def _one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, text.split("\n"))))


def find_corpora(
    data: Data | Sequence[Data], direction: Direction, encoding: str | None = None
) -> list[Corpus]:
    """Resolve one `Data`, or a list of them, to files that exist."""
    return [Corpus(locate(entry, direction), direction, encoding) for entry in entries_of(data)]


def entries_of(data: Data | Sequence[Data]) -> list[Data]:
    entries: list[Any] = data if isinstance(data, list) else [data]
    if not entries:
        raise InputError("No corpus was named. Give DATA, or --pair with two files.")
    return entries
