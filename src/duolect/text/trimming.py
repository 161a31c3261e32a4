"""Dropping the pieces that some languages do not need.

Characters and bytes always stay, so whatever could be read and written before still can be. What
a dropped piece spelt is then spelt with shorter ones.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain

import regex

from duolect.errors import InputError
from duolect.text.languages import usual_script
from duolect.text.pieces import Pieces
from duolect.text.spelling import SPACE_MARK, SpeltVocabulary, is_merged
from duolect.text.splitter import Splitter
from duolect.text.subwords import Subwords

_RUN_LENGTHS = (6, 4, 3, 2)  # characters, from the strictest test to the mildest
_MOST_MISSED = 1 / 1_000  # of the tokens of new text
_HELD_OUT = 5  # one text in this many
_MIXED_SCRIPTS = {"Hans": "Han", "Hant": "Han", "Jpan": "Han Hira Kana", "Kore": "Hang Han"}
_SPECIAL_IDS = ("pad_id", "unknown_id", "start_id", "end_id")


def needed_pieces(vocabulary: SpeltVocabulary, language: str, texts: Sequence[str]) -> set[str]:
    """The pieces of several characters that text in `language` is likely to be cut into.

    A piece stays if each of its runs of a few characters occurs in `texts`. Runs are as long as
    they can be while a held-out part of the texts keeps nearly all its pieces, so a small sample
    drops less. With too little text, every piece in the language's script stays.
    """
    pieces, splitter = list(filter(is_merged, vocabulary.pieces)), Splitter(vocabulary.splitter)
    texts = list(dict.fromkeys(texts))
    rest = [text for number, text in enumerate(texts) if number % _HELD_OUT]
    held_out = list(chain.from_iterable(splitter.split(texts[::_HELD_OUT])))
    if len(held_out) * _MOST_MISSED >= 1:
        possible = {run for piece in pieces for run in _all_runs(piece)}
        seen = _runs_in(splitter.normalise(rest), possible)
        for length in _RUN_LENGTHS:
            kept = {piece for piece in pieces if seen.issuperset(_runs(piece, length))}
            lost = set(pieces).difference(kept)
            if sum(piece in lost for piece in held_out) + 1 <= len(held_out) * _MOST_MISSED:
                seen |= _runs_in(splitter.normalise(texts[::_HELD_OUT]), possible)
                return {piece for piece in pieces if seen.issuperset(_runs(piece, length))}
    return _in_script(pieces, language, "".join(splitter.normalise(texts)))


def _runs(text: str, length: int) -> Iterator[str]:
    """Each run of `length` characters, or the text if it is shorter."""
    return (text[start : start + length] for start in range(max(1, len(text) - length + 1)))


def _all_runs(text: str) -> Iterator[str]:
    return chain.from_iterable(_runs(text, n) for n in range(2, _RUN_LENGTHS[0] + 1))


def _runs_in(texts: list[str], possible: set[str]) -> set[str]:
    words = {SPACE_MARK + word for text in texts for word in text.split(SPACE_MARK)}
    return possible.intersection(chain.from_iterable(map(_all_runs, words)))


def _in_script(pieces: list[str], language: str, text: str) -> set[str]:
    """Pieces in the language's usual script, or in the characters that `text` has."""
    script = usual_script(language)
    if not script and not text:
        raise InputError(
            f"The script of {language!r} is not known. Give text in it, as DATA or with --mono."
        )
    scripts = [*_MIXED_SCRIPTS.get(script or "", script or "").split(), "Common", "Inherited"]
    classes = "".join(rf"\p{{Script={name}}}" for name in scripts)
    allowed = regex.compile(f"[{classes}{regex.escape(''.join(set(text)))}]+")
    return set(filter(allowed.fullmatch, pieces))


def kept_ids(
    vocabulary: SpeltVocabulary, pieces: Collection[str], dropped_tags: Collection[str]
) -> list[int]:
    """Of the ids that stand for no text, those go that nothing can ever use."""
    marks = {token for name, token in vocabulary.controls.items() if name not in dropped_tags}
    marks.update(getattr(vocabulary, name) for name in _SPECIAL_IDS)
    return [
        token
        for token, piece in enumerate(vocabulary.pieces)
        if token in marks or piece in pieces or (piece and not is_merged(piece))
    ]


def trimmed(vocabulary: SpeltVocabulary, kept: Sequence[int]) -> SpeltVocabulary:
    """The vocabulary whose ids are the places in `kept`."""
    splitter = Splitter(vocabulary.splitter)
    new_ids: Mapping[int, int] = {old: new for new, old in enumerate(kept)}
    names = vocabulary.pieces if isinstance(vocabulary, Pieces) else splitter.pieces
    splitter.remove({name for token, name in enumerate(names) if token not in new_ids})
    if not isinstance(vocabulary, Pieces):
        return Subwords(splitter.to_bytes())
    return Pieces.of(
        vocabulary.table,
        pieces=[names[token] for token in kept],
        controls={name: new_ids[n] for name, n in vocabulary.controls.items() if n in new_ids},
        splitter=splitter.to_bytes(),
        **{name: new_ids[getattr(vocabulary, name)] for name in _SPECIAL_IDS},
    )
