"""The shortlist of a Marian model, whose two languages share one table of pieces.

Its targets were cut by the target's own SentencePiece model, which knows about half of them.
"""

from duolect.decoding.request import Query
from duolect.models.example import Example
from duolect.models.folder import ModelFolder, NetworkParts
from duolect.models.manifest import StoredNetwork
from duolect.models.settings import SearchSettings
from duolect.text.pieces import Pieces
from duolect.text.spelling import SPACE_MARK, is_merged
from duolect.text.splitter import Splitter
from duolect.translation.choosing import EngineChoice
from duolect.translation.shortlist import LARGEST_SHARE, Shortlist

_TRIAL_LINES, _TRIAL_WORDS = 16, 4
_COMMON_WORDS = 4_000
_MEANT = -2.5  # a log-probability from which a token is a choice, and no guess


def add_with_shortlist(folder: ModelFolder, parts: NetworkParts) -> StoredNetwork:
    """A network of another kind is added without one."""
    shortlist, stored = _shortlist_of(parts), folder.add_network(parts)
    return shortlist.add_to(folder, stored) if shortlist else stored


def _shortlist_of(parts: NetworkParts) -> Shortlist | None:
    source, target = parts.codec.source, parts.codec.target
    if not (isinstance(source, Pieces) and isinstance(target, Pieces)) or target.labels_languages:
        return None
    own = set(Splitter(target.splitter).pieces)
    spelt = ((token, piece) for token, piece in enumerate(target.pieces) if piece)
    ids = {token for token, piece in spelt if piece in own or not is_merged(piece)}
    ids |= {target.pad_id, target.unknown_id, target.start_id, target.end_id}
    ids.update(target.controls.values())
    if len(ids) > LARGEST_SHARE * len(target) or _writes_others(parts, _trial(source), ids):
        return None
    return Shortlist({"": sorted(ids)})


def _writes_others(parts: NetworkParts, lines: list[str], listed: set[int]) -> bool:
    """A network does that if it was fine-tuned on targets that the source's model had cut."""
    codec = parts.codec
    engine = EngineChoice("torch", "cpu").engine(codec, (parts.settings, parts.weights))
    sources = codec.encode_sources(lines, parts.directions[0])
    found = engine.search(list(map(Query, sources)), SearchSettings(beam=1, max_length_ratio=1))
    examples = [
        Example(source, [*best.ids, codec.target.end_id])
        for source, (best,) in zip(sources, found, strict=True)
        if not listed.issuperset(best.ids)
    ]
    scored = engine.log_probs(examples) if examples else []
    return any(
        log_prob > _MEANT and token not in listed and token not in example.source
        for example, own in zip(examples, scored, strict=True)
        for token, log_prob in zip(example.target, own, strict=True)
    )


def _trial(source: Pieces) -> list[str]:
    """Lines of common words, since no text in the language is at hand."""
    pieces = Splitter(source.splitter).pieces  # the commonest first
    words = [each[1:] for each in pieces if each[0] == SPACE_MARK and each[1:].isalpha()]
    words = words[:_COMMON_WORDS]
    chosen = words[:: max(1, len(words) // (_TRIAL_LINES * _TRIAL_WORDS))]
    return [" ".join(chosen[line::_TRIAL_LINES]) for line in range(_TRIAL_LINES)]
