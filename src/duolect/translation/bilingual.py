"""What a glossary and a translation memory share: a file that serves some language pairs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Self, TypeVar

from duolect.errors import InputError
from duolect.files import PathLike
from duolect.models.direction import Direction
from duolect.text.languages import same_language

if TYPE_CHECKING:  # the readers are slow to import
    from duolect.corpus.formats.source import Reading, Source

Entries = list[tuple[str, str]]
Table = TypeVar("Table")

_UNHEARD_OF = Direction("qtx", "qty")
_MOST_READ_AT_ONCE = 50  # directions; a model of many languages reads each when it is first used


class Bilingual(ABC, Generic[Table]):
    """Made from a mapping, it serves every direction. Read from a file, those of the file."""

    def __init__(self, entries: Mapping[str, str | None] | None = None) -> None:
        self._source: Source | None = None
        self._by_direction: dict[Direction, Table | None] = {}
        self._only: Direction | None = None  # if it was read for one alone
        for both in (given := dict(entries or {})).items():
            if not isinstance(both[0], str) or not isinstance(both[1], str | None):
                raise InputError(f"An entry must pair two texts, and {both!r:.60} does not.")
        self._given = self._table(
            [(key, value or "") for key, value in given.items()], "The entries"
        )

    @classmethod
    def read(
        cls, path: PathLike, directions: Sequence[Direction], encoding: str | None = None
    ) -> Self:
        """Read a file for a model, or for several. It must serve one of their `directions`."""
        from duolect.corpus.formats.sides import LackingError
        from duolect.corpus.formats.source import Source

        if not Path(path).is_file():
            raise InputError(f"{path} is not a file. Check the path.")
        self = cls()
        self._source = source = Source(Path(path), encoding)
        if len(directions) > 1 and not self._names_languages(source):
            directions = [_only_direction(source, directions)]
        if len(directions) <= _MOST_READ_AT_ONCE:
            self._by_direction = dict.fromkeys(directions)
            lacking = []
            for direction in directions:
                try:
                    self._by_direction[direction] = self._read_table(source, direction)
                except LackingError as error:
                    lacking.append(str(error).rpartition(" Name two")[0])
            if lacking and len(lacking) == len(directions):
                raise InputError(f"{lacking[0]} Give a file in the model's languages.")
            self._only = directions[0] if len(directions) == 1 else None
        return self

    def table(self, direction: Direction) -> Table | None:
        """None if it has nothing for that direction."""
        if self._source is None:
            return self._given
        if direction not in self._by_direction:
            from duolect.corpus.formats.sides import LackingError

            table = None
            if not self._only or all(map(same_language, direction, self._only)):
                with suppress(LackingError):
                    table = self._read_table(self._source, direction)
            self._by_direction[direction] = table
        return self._by_direction[direction]

    def _read_table(self, source: "Source", direction: Direction) -> Table:
        from duolect.corpus.formats.source import Reading

        entries = [(a.strip(), b.strip()) for a, b in self._entries(source, Reading(direction))]
        return self._table(entries, str(source))

    def _names_languages(self, source: "Source") -> bool:
        """A file that names none is read as any two languages, even two that nobody has."""
        from duolect.corpus.formats.source import Reading

        class Unreported(Reading):
            def note(self, message: str, level: int = 0) -> None:
                pass

        with suppress(InputError):  # any other fault comes up again when it is read
            return not list(self._entries(source, Unreported(_UNHEARD_OF)))
        return True

    @abstractmethod
    def _entries(self, source: "Source", reading: "Reading") -> Iterable[tuple[str, str]]:
        """The texts and their translations. Of two for one text, the first counts."""

    @abstractmethod
    def _table(self, entries: Entries, place: str) -> Table: ...


def _only_direction(source: "Source", directions: Sequence[Direction]) -> Direction:
    from duolect.corpus.formats.order import order_named

    few = directions[:_MOST_READ_AT_ONCE]
    if named := [way for way in few if order_named(source.path.name, way) == way]:
        return named[0]
    if len(set(directions)) > 1:
        raise InputError(
            f"{source} does not name its languages, and there are {len(set(directions))} "
            "directions that it could be for. Put the language above each column."
        )
    return directions[0]
