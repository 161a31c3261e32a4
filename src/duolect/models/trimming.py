"""Cutting a network's tables down to the languages that it will be used for."""

from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter

from duolect.errors import InputError
from duolect.models.direction import Direction
from duolect.models.folder import NetworkParts
from duolect.models.rows import with_rows_changed
from duolect.text.codec import Codec
from duolect.text.spelling import SpeltVocabulary
from duolect.text.trimming import kept_ids, needed_pieces, trimmed
from duolect.text.vocabulary import tag_language


def trim_network(
    old: NetworkParts,
    texts: Mapping[str, Sequence[str]],  # by language
    directions: Sequence[Direction],
) -> NetworkParts:
    codec = old.codec
    source, target = codec.source, codec.target
    if not isinstance(source, SpeltVocabulary) or not isinstance(target, SpeltVocabulary):
        raise InputError(
            "A vocabulary of whole words cannot be trimmed, since a dropped word would be lost. "
            "Train with a smaller vocabulary.size."
        )

    def needed(vocabulary: SpeltVocabulary, names: Iterable[str]) -> set[str]:
        return set().union(
            *(
                needed_pieces(vocabulary, n, old.normalisation.apply(texts.get(n, ()), n))
                for n in names
            )
        )

    read, written = ({*side} for side in zip(*directions, strict=True))
    unused = {name for name in source.controls if tag_language(name) not in {"", *read, *written}}
    if source is target:
        for_source = for_target = needed(source, read | written)
    else:
        for_source, for_target = needed(source, read), needed(target, written)
    if codec.is_shared:
        for_source = for_target = for_source | for_target
    rows = kept_ids(source, for_source, unused), kept_ids(target, for_target, unused)
    new_source = trimmed(source, rows[0])
    new_target = new_source if source is target else trimmed(target, rows[1])
    return old._replace(
        codec=Codec(new_source, new_target, codec.tagged),
        weights=with_rows_changed(old.weights, itemgetter(rows[0]), itemgetter(rows[1])),
        directions=directions,
    )
