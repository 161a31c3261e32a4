"""Dropping the pieces that some languages do not need.

Characters and bytes always stay, so whatever could be read and written before still can be. What
a dropped piece spelt is then spelt with shorter ones.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain

import regex

from duolect.errors import InputError
from duolect.text.languages import usual_script
from duolect.text.pieces import Pieces
from duolect.text.spelling import SPACE_MARK, SpeltVocabulary, is_merged
from duolect.text.splitter import Splitter
from duolect.text.subwords import Subwords

_RUN_LENGTHS = (6, 4, 3, 2)  # characters, from the strictest test to the mildest
_MOST_MISSED = 1 / 300  # of the tokens of new text
_COMMON_SHARE = 0.1  # of a script's pieces: the commonest serve any subject, so they always stay
_HELD_OUT = 5  # one text in this many
_MIXED_SCRIPTS = {"Hans": "Han", "Hant": "Han", "Jpan": "Han Hira Kana", "Kore": "Hang Han"}
_SPECIAL_IDS = ("pad_id", "unknown_id", "start_id", "end_id")


def needed_pieces(vocabulary: SpeltVocabulary, language: str, texts: Sequence[str]) -> set[str]:
    """The pieces of several characters that text in `language` is likely to be cut into.

    With too little text, these are all pieces in its script.
    """
    splitter = Splitter(vocabulary.splitter)
    texts = list(dict.fromkeys(texts))
    normalised = [text.lower() for text in splitter.normalise(texts)]
    in_script = _in_script(splitter.pieces, language, "".join(normalised))
    common = set(in_script[: int(len(in_script) * _COMMON_SHARE)])  # they are in that order
    held_out = Counter(chain.from_iterable(splitter.split(texts[::_HELD_OUT])))
    if held_out.total() * _MOST_MISSED < 1:
        return set(in_script)
    possible = set(chain.from_iterable(_all_runs(piece.lower()) for piece in in_script))
    seen = _runs_in([text for n, text in enumerate(normalised) if n % _HELD_OUT], possible)
    at_risk = {piece: held_out[piece] for piece in in_script if piece in held_out}
    # A piece stays if each of its runs of a few characters occurs in the texts. Runs are as long
    # as they can be while a held-out part keeps nearly all its pieces: less text drops less.
    for length in _RUN_LENGTHS:
        kept = common | _made_of(seen, at_risk, length)
        missed = 1 + sum(count for piece, count in at_risk.items() if piece not in kept)
        if missed <= held_out.total() * _MOST_MISSED:
            seen |= _runs_in(normalised[::_HELD_OUT], possible)
            return common | _made_of(seen, in_script, length)
    return set(in_script)


def _made_of(runs: set[str], pieces: Iterable[str], length: int) -> set[str]:
    return {piece for piece in pieces if runs.issuperset(_runs(piece.lower(), length))}


def _runs(text: str, length: int) -> Iterator[str]:
    """Each run of `length` characters, or the text if it is shorter."""
    return (text[start : start + length] for start in range(max(1, len(text) - length + 1)))


def _all_runs(text: str) -> Iterator[str]:
    return chain.from_iterable(_runs(text, n) for n in range(2, _RUN_LENGTHS[0] + 1))


def _runs_in(texts: list[str], possible: set[str]) -> set[str]:
    words = set("".join(texts).split(SPACE_MARK))
    return possible.intersection(chain.from_iterable(_all_runs(SPACE_MARK + w) for w in words))


def _in_script(pieces: list[str], language: str, text: str) -> list[str]:
    """Pieces in the language's usual script, or in the characters that `text` has."""
    script = usual_script(language)
    if not script and not text:
        raise InputError(
            f"The script of {language!r} is not known. Give text in it, as DATA or with --mono."
        )
    scripts = [*_MIXED_SCRIPTS.get(script or "", script or "").split(), "Common", "Inherited"]
    classes = "".join(rf"\p{{Script={name}}}" for name in scripts)
    allowed = regex.compile(f"[{classes}{regex.escape(''.join(set(text)))}]+")
    return [piece for piece in pieces if is_merged(piece) and allowed.fullmatch(piece.lower())]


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
