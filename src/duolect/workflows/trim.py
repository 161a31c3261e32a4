"""`duolect trim`: a smaller model that keeps only what some languages need."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from duolect.corpus.monolingual import Monolingual, monolingual_files
from duolect.corpus.pair import sides_of
from duolect.corpus.reading import Data, find_corpora
from duolect.corpus.sampling import sample_of
from duolect.errors import InputError
from duolect.files import PathLike
from duolect.interop.published.shortlisting import add_with_shortlist
from duolect.models.direction import Direction, among, described
from duolect.models.folder import ModelFolder
from duolect.models.manifest import Manifest
from duolect.models.trimming import trim_network
from duolect.text.languages import listed_names
from duolect.workflows.hub import model_path

log = logging.getLogger(__name__)

_SAMPLE_TEXTS = 100_000  # from each file


@dataclass(frozen=True)
class Trimmed:
    path: Path
    directions: list[str]
    parameters: int
    parameters_before: int


def trim(
    model: PathLike,
    data: Data | Sequence[Data] = (),
    *,
    out: PathLike,
    source: str | Sequence[str] | None = None,
    target: str | Sequence[str] | None = None,
    mono: Monolingual = (),
    encoding: str | None = None,
    overwrite: bool = False,
) -> Trimmed:
    """Keep the directions from `source` into `target`, and the pieces that they need.

    With no text, every piece in the languages' scripts stays. Pairs in `data`, and files of one
    language in `mono`, narrow that to the pieces that such text is likely to use.
    """
    new = ModelFolder(Path(out))
    new.require_free(overwrite=overwrite)
    old = ModelFolder(model_path(model))
    before = old.read_manifest()
    if before.chat:
        raise InputError(f"{model} is a chatbot, whose vocabulary is already that of its text.")
    directions = among(before.directions, listed_names(source), listed_names(target))
    texts, networks = _texts(data, mono, directions, encoding), {}
    with new.removed_on_failure():
        for name, stored in before.networks.items():
            if kept := sorted(set(directions).intersection(stored.directions)):
                parts = trim_network(old.read_parts(stored), texts, kept)
                networks[name] = add_with_shortlist(new, parts)
        origin = before.origin and before.origin.changed("trimmed")
        after = Manifest(networks=networks, training=before.training, origin=origin)
        new.commit(after)
    result = Trimmed(new.path, list(map(str, directions)), after.parameters, before.parameters)
    log.info(
        f"Kept {described(directions)}: {result.parameters:,} of {before.parameters:,} parameters."
    )
    return result


def _texts(
    data: Data | Sequence[Data],
    mono: Monolingual,
    directions: list[Direction],
    encoding: str | None,
) -> dict[str, list[str]]:
    texts = defaultdict[str, list[str]](list)
    languages = sorted({language for way in directions for language in way})
    if data and len(languages) != 2:
        raise InputError(
            f"DATA holds two languages, but {described(directions)} would be kept. Choose two with "
            "--source and --target, or give each language's text with --mono LANG=FILE."
        )
    for corpus in find_corpora(data, directions[0], encoding) if data else ():
        sides = sides_of(sample_of(corpus.pairs(Counter()), _SAMPLE_TEXTS))
        for language, side in zip(corpus.direction, sides, strict=True):
            texts[language] += side
    for file in monolingual_files(mono, languages, encoding):
        texts[file.language] += sample_of(file.sentences(), _SAMPLE_TEXTS)
    return texts
