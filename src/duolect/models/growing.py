"""Making a trained network ready for new text and new languages."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from duolect.models.direction import Direction
from duolect.models.manifest import StoredNetwork
from duolect.models.rows import with_rows_changed
from duolect.text.codec import Codec
from duolect.text.growing import NewToken, Texts, grown
from duolect.text.languages import related_names
from duolect.text.vocabulary import control_names, language_control, language_label, tag_language

_NOVEL_SPREAD = 0.5  # of a novel row around its start, against the spread of the old rows


class Grown(NamedTuple):
    codec: Codec
    weights: bytes
    added: list[str]  # the new pieces or words, without control tokens


def grow(
    stored: StoredNetwork,
    codec: Codec,
    weights: bytes,
    texts: Texts,
    directions: Sequence[Direction],  # all that the result should have
    *,
    most_pieces: int | None = None,  # for each side; None adds what the texts need
) -> Grown:
    """Old ids keep their meaning, and the same arguments give the same result.

    A new piece starts as the mean of those that spelt it. Its logit is then the mean of theirs, so
    it displaces no old choice before it is trained.
    """
    read, written = (sorted({*side}) for side in zip(*directions, strict=True))
    tagged = codec.tagged or len(written) > 1
    if codec.source.labels_languages:
        tags = [language_label(name) for name in sorted({*read, *written})]
    else:
        tags = [language_control(name) for name in written if tagged]
    controls = [*control_names([]), *tags]

    def own(languages: Iterable[str]) -> Texts:
        return {name: texts[name] for name in languages if name in texts}

    sides = [(codec.source, own(read)), (codec.target, own(written))]
    if codec.is_shared:
        as_one = [(codec.source, own([*read, *written]))]
        both, new_source = grown(
            as_one if codec.source is codec.target else sides, controls, most_pieces
        )
        source, target, new_target = both[0], both[-1], new_source
    else:
        ((source,), new_source), ((target,), new_target) = (
            grown([side], controls, most_pieces) for side in sides
        )
    names = (token.name for token in (*new_source.values(), *new_target.values()))
    added = list(dict.fromkeys(name for name in names if name not in controls))
    for old, new, tokens in (
        (codec.source, source, new_source),
        (codec.target, target, new_target),
    ):
        tokens |= _tag_starts(tags, _trained_tags(stored, codec, old.controls), new.controls)
    changes = (partial(_with_new_rows, tokens) for tokens in (new_source, new_target))
    return Grown(Codec(source, target, tagged), with_rows_changed(weights, *changes), added)


def _trained_tags(
    stored: StoredNetwork, codec: Codec, controls: Mapping[str, int]
) -> dict[str, int]:
    """By language. A vocabulary that was learnt here also reserves tags that it never used."""
    tags = {language: token for name, token in controls.items() if (language := tag_language(name))}
    if codec.source.kind == "pieces":
        return tags
    used = {way.target for way in stored.directions if codec.tagged}
    return {language: token for language, token in tags.items() if language in used}


def _tag_starts(
    wanted: Iterable[str], trained: Mapping[str, int], ids: Mapping[str, int]
) -> dict[int, NewToken]:
    """An untrained tag starts from those of the most closely related languages."""
    starts = {}
    for name in wanted:
        if trained and (language := tag_language(name)) not in trained:
            parents = [trained[other] for other in related_names(language, list(trained))]
            starts[ids[name]] = NewToken(name, parents, is_novel=False)
    return starts


def _with_new_rows(tokens: Mapping[int, NewToken], old: np.ndarray) -> np.ndarray:
    """A table (tokens, width) or a bias (tokens), with a row for each of `tokens`."""
    rows = np.resize(old, (max(len(old), max(tokens, default=0) + 1), *old.shape[1:]))
    random, mean, spread = np.random.default_rng(0), old.mean(0), old.std(0) * _NOVEL_SPREAD
    # The bias of a byte or an unknown word says nothing of how common a novel token is.
    middle = np.median(old) if old.ndim == 1 else None
    for token, (_, parents, is_novel) in sorted(tokens.items()):
        rows[token] = rows[parents].mean(0) if parents else mean
        if is_novel:
            rows[token] = random.normal(rows[token], spread) if middle is None else middle
    return rows
