"""Everything that a bot may look up."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from duolect.corpus.spool import rare_collections
from duolect.dialogue.knowledge.files import read_facts
from duolect.dialogue.knowledge.graph import Graph
from duolect.dialogue.quoting import Passages
from duolect.dialogue.reading import data_files
from duolect.dialogue.script import Fact
from duolect.errors import InputError
from duolect.files import PathLike


@runtime_checkable
class Lookup(Protocol):
    """A source of facts of your own. It is asked when the files hold no answer."""

    def search(self, question: str) -> Iterable[Fact]:
        """The facts that answer `question`, best first, or none. The first value is the reply."""


Sources = PathLike | Lookup | Sequence[PathLike | Lookup]


class Knowledge:
    """The files are read once, into memory."""

    def __init__(self, sources: Sources = (), encoding: str | None = None) -> None:
        is_several = isinstance(sources, Sequence) and not isinstance(sources, str)
        listed: Sequence[Any] = sources if is_several else [sources]  # type: ignore[assignment]
        paths = [Path(each) for each in listed if isinstance(each, str | os.PathLike)]
        lookups = [each for each in listed if isinstance(each, Lookup)]
        if len(paths) + len(lookups) < len(listed):
            raise InputError("Knowledge is a file, a folder, or an object with a search method.")
        self.files, paragraphs = files_in(paths), list[Fact]()

        def triples() -> Iterator[Sequence[str]]:
            for path in self.files:
                yield from read_facts(path, encoding, paragraphs)

        with rare_collections():
            self.graph = Graph(triples())
            passages = Passages(paragraphs)
        self.lookups: list[Lookup] = [*([passages] if passages else []), *lookups]

    def __bool__(self) -> bool:
        return bool(self.graph or self.lookups)

    def graph_with(self, own: tuple[Fact, ...]) -> Graph:
        """A conversation's own table takes the place of the shared graph."""
        return _graph_of(own) if own else self.graph


_graph_of = lru_cache(maxsize=16)(Graph)


def files_in(paths: Iterable[Path]) -> list[Path]:
    return [file for path in paths for file in (data_files(path) if path.is_dir() else [path])]
