"""Keeping the catalogue up with the model folders, without a moment in which it is not whole."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from duolect.errors import InputError
from duolect.models.direction import Direction
from duolect.models.folder import CARD
from duolect.server.catalogue import Catalogue
from duolect.server.chains import Chain
from duolect.server.metrics import Metrics
from duolect.translation.glossary import Glossary
from duolect.translation.memory import TranslationMemory
from duolect.translation.translator import Translator

log = logging.getLogger(__name__)

Content = TypeVar("Content")
Aid = TypeVar("Aid", Glossary, TranslationMemory)


class Watched(Generic[Content]):
    """What a folder or a file held when it was last whole."""

    def __init__(self, path: Path | None, read: Callable[[], Content]) -> None:
        self.path, self._read = path, read
        self._read_at = self._seen_at = _stamp(path)
        self.content = read()

    def has_changed(self) -> bool:
        """Only once it has held still since the last look, since a copy may be under way."""
        earlier, self._seen_at = self._seen_at, _stamp(self.path)
        return self._read_at != self._seen_at == earlier

    def read_again(self) -> None:
        self._read_at = self._seen_at  # after a failure, wait for the next change
        self.content = self._read()


class Library:
    """The models by their names, with the glossary and the memory that they share."""

    def __init__(
        self, models: Mapping[str, Watched[Translator]], glossary: Path | None, tm: Path | None
    ) -> None:
        self._models = models
        self.catalogue = self._catalogue()
        self._glossary = self._watched(Glossary, glossary)
        self._tm = self._watched(TranslationMemory, tm)

    def _catalogue(self) -> Catalogue:
        return Catalogue({name: model.content for name, model in self._models.items()})

    def _watched(self, kind: type[Aid], path: Path | None) -> Watched[Aid | None]:
        if path is None:
            return Watched(None, lambda: None)
        if not self.catalogue.translators:
            raise InputError(f"{path} is for translators, and none is served. Leave it out.")
        return Watched(path, lambda: kind.read(path, self.catalogue.directions))

    def chain(self, catalogue: Catalogue, direction: Direction) -> Chain:
        return Chain(catalogue.hops(*direction), self._glossary.content, self._tm.content)

    def refresh(self, metrics: Metrics) -> None:
        """This blocks while a model loads, so it belongs in a thread."""
        watched: list[Watched[Any]] = [*self._models.values(), self._glossary, self._tm]
        for each in filter(Watched.has_changed, watched):
            try:
                each.read_again()
                self.catalogue = self._catalogue()
            except Exception as error:
                cause = error if isinstance(error, InputError) else f"{each.path}: {error!r}."
                log.warning("%s The earlier version is still served.", cause)
                metrics.reloads.labels("failed").inc()
            else:
                log.info("Now serving the new %s.", each.path)
                metrics.reloads.labels("done").inc()


def _stamp(path: Path | None) -> object:
    """It changes when a file does, or when a link is pointed elsewhere."""
    if path is None:
        return None
    try:
        files = sorted(path.iterdir()) if path.is_dir() else [path]
        states = (file.stat() for file in files if file.name != CARD and file.is_file())
        return [(each.st_ino, each.st_size, each.st_mtime_ns) for each in states]
    except OSError:
        return None
