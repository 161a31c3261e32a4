"""What every reader is given: its files, and the record of one pass over them."""

import logging
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath

from duolect import files
from duolect.errors import InputError
from duolect.models.direction import Direction

log = logging.getLogger(__name__)

MAX_WHOLE_CHARACTERS = 500_000_000  # for formats that cannot be streamed
_START_CHARACTERS = 200_000

Row = tuple[str, str, float]  # source, target, weight


@dataclass
class Source:
    """A file to read, whose encoding is worked out once."""

    path: Path | files.Member
    named_encoding: str | None = None

    def __str__(self) -> str:
        return str(self.path)

    @property
    def suffix(self) -> str:
        return PurePath(unpacked_name(self.path.name)).suffix.lower()

    @cached_property
    def magic(self) -> bytes:
        """The first bytes, by which binary formats are known."""
        with files.open_bytes(self.path) as stream:
            return stream.read(512)

    @cached_property
    def encoding(self) -> str:
        return self.named_encoding or files.detect_encoding(self.path)

    @cached_property
    def start(self) -> str:
        """The first text, by which text formats are known."""
        return next(self.blocks(), "")[:_START_CHARACTERS]

    @cached_property
    def first_lines(self) -> list[str]:
        """The first lines that are not blank."""
        return [
            line for line in re.split("[\r\n]+", self.start, maxsplit=201)[:200] if line.strip()
        ]

    def lines(self) -> Iterator[str]:
        return files.read_lines(self.path, self.encoding)

    def blocks(self) -> Iterator[str]:
        blocks = files.read_text_blocks(self.path, self.encoding)
        yield next(blocks, "").removeprefix("\ufeff")
        yield from blocks

    def whole_text(self) -> str:
        blocks, size = [], 0
        for block in self.blocks():
            blocks.append(block)
            if (size := size + len(block)) > MAX_WHOLE_CHARACTERS:
                raise InputError(
                    f"{self} is longer than {MAX_WHOLE_CHARACTERS:,} characters, and its format "
                    "must be read whole. Split it, or save it as TSV or JSON lines."
                )
        return "".join(blocks)


@dataclass
class Reading:
    """One pass over a corpus. A reader yields each entry as a `Row`, or counts it in `dropped`."""

    direction: Direction
    dropped: Counter[str] = field(default_factory=Counter)
    handled: Counter[str] = field(default_factory=Counter)  # reported in one note at the end
    header: Sequence[str] = ()  # of a table, once it is found
    said: set[str] = field(default_factory=set)  # outlives the pass, so that no note is repeated

    def note(self, message: str, level: int = logging.INFO) -> None:
        if message not in self.said:
            self.said.add(message)
            log.log(level, "%s", message)


def unpacked_name(name: str) -> str:
    path = PurePath(name)
    return path.stem if path.suffix.lower() in files.COMPRESSED_SUFFIXES else name


def weight_in(text: str, file: object, unit: str, number: int) -> float:
    try:
        weight = float(text.replace(",", ".").strip() or 1)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise InputError(
            f"{file}, {unit} {number}: the weight is {text[:40]!r}. "
            "Write a number from 0 up, such as 0.5 or 2."
        )
    return weight


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
