"""`duolect import`: a published model as an ordinary model folder."""

import logging
from collections.abc import Sequence
from pathlib import Path

from duolect.errors import InputError
from duolect.files import PathLike
from duolect.interop.published.checkpoint import Checkpoint
from duolect.interop.published.conversion import convert
from duolect.interop.published.hub import HUB_NAME, HubCheckpoint
from duolect.interop.published.languages import UNNAMED
from duolect.interop.published.shortlisting import add_with_shortlist
from duolect.models.direction import described
from duolect.models.folder import ModelFolder
from duolect.models.manifest import Manifest
from duolect.text.languages import listed_names

log = logging.getLogger(__name__)


def import_model(
    name: PathLike,
    *,
    out: PathLike,
    source: str | Sequence[str] | None = None,
    target: str | Sequence[str] | None = None,
    overwrite: bool = False,
) -> Path:
    """Convert a Marian, M2M100 or NLLB model, given by its name on the hub or by its folder.

    `source` and `target` keep only some of its directions, or name those of a model that does
    not state them. Returns `out`, which `duolect.load` opens.
    """
    folder = ModelFolder(Path(out))
    folder.require_free(overwrite=overwrite)
    parts, origin = convert(_checkpoint(Path(name)), listed_names(source), listed_names(target))
    with folder.removed_on_failure():
        manifest = Manifest(networks={"main": add_with_shortlist(folder, parts)}, origin=origin)
        folder.commit(manifest)
    _describe(manifest)
    return folder.path


def _checkpoint(path: Path) -> Checkpoint:
    if ModelFolder(path).holds_model():
        raise InputError(f"{path} is already a duolect model. Use it as it is.")
    if path.is_dir():
        return Checkpoint(path)
    if path.exists() or not HUB_NAME.fullmatch(path.as_posix()):
        raise InputError(
            f"{path} is neither a folder nor a name on the hub, such as "
            "Helsinki-NLP/opus-mt-de-en. Name the folder that holds the model's config.json."
        )
    log.info("Fetching %s from the Hugging Face Hub.", path.as_posix())
    return HubCheckpoint(path.as_posix())


def _describe(manifest: Manifest) -> None:
    origin, (network,) = manifest.origin, manifest.networks.values()
    assert origin
    log.info(
        f"Imported {origin.name} ({origin.family}): {described(manifest.directions)}; "
        f"{network.parameters:,} parameters. Licence: {origin.licence or 'not stated'}."
    )
    if "nc" in (origin.licence or "").lower().split("-"):
        log.warning(f"The licence of {origin.name}, {origin.licence}, forbids commercial use.")
    if not set(UNNAMED).isdisjoint(manifest.languages):
        log.warning(
            "The model does not state its languages. To name them, import it again with "
            "--source, --target and --overwrite."
        )
