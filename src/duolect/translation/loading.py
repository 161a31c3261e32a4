"""From a model folder to a `Translator`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from duolect.errors import InputError
from duolect.models.direction import Block, compacted, described
from duolect.models.folder import ModelFolder
from duolect.models.manifest import Manifest, StoredNetwork
from duolect.translation.choosing import EngineChoice
from duolect.translation.route import Route
from duolect.translation.routing import Routes
from duolect.translation.shortlist import Shortlist
from duolect.translation.translator import Translator
from duolect.translation.weights import StoredWeights

_Member = tuple[ModelFolder, StoredNetwork]


class Model(Translator):
    """A translator that lives in a folder."""

    def __init__(
        self,
        path: Path,
        device: str = "auto",
        threads: int | None = None,
        ensemble: Sequence[Path] = (),
        engine: str = "auto",
    ) -> None:
        folder, routes = ModelFolder(path), list[Route | Routes]()
        choice = EngineChoice(engine, device, threads)
        self.path = path
        self.manifest: Manifest = folder.read_manifest()
        for stored in self.manifest.networks.values():
            others = [_partner(ModelFolder(other), stored) for other in ensemble]
            routes += _routes([(folder, stored), *others], choice)
        super().__init__(routes)

    def __repr__(self) -> str:
        return f"<duolect model {str(self.path)!r}: {described(self.manifest.directions)}>"


def _partner(folder: ModelFolder, first: StoredNetwork) -> _Member:
    shared = {"directions", "source_vocabulary", "target_vocabulary"}
    for stored in folder.read_manifest().networks.values():
        if stored.model_dump(include=shared) == first.model_dump(include=shared):
            return folder, stored
    raise InputError(
        f"{folder.path} has other languages or another vocabulary, so it cannot join this "
        "ensemble. Train the members on the same data with the same vocabulary settings."
    )


def _routes(members: list[_Member], choice: EngineChoice) -> Iterator[Route | Routes]:
    folder, first = members[0]
    codec = folder.read_codec(first)
    saved = [(stored.settings, StoredWeights(own, stored.weights)) for own, stored in members]
    shortlist = Shortlist.read(folder, first)
    engine = choice.engine(codec, *saved, shortlist=shortlist)
    for entry in compacted(first.directions):
        way = entry.directions()[0] if isinstance(entry, Block) else entry
        route = Route(way, codec, engine, first.search, first.normalisation, shortlist=shortlist)
        yield Routes(route, *entry) if isinstance(entry, Block) else route
