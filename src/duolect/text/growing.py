"""Adding to a vocabulary what new text needs. Every old id keeps its meaning."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import regex

from duolect.text.merging import Cut, frequent_joins
from duolect.text.pieces import Pieces
from duolect.text.spelling import SPACE_MARK, SpeltVocabulary
from duolect.text.splitter import Splitter
from duolect.text.subwords import LEAST_COUNT, Subwords
from duolect.text.vocabulary import Vocabulary
from duolect.text.words import Words

Texts = Mapping[str, Sequence[str]]  # by language

_SAMPLE_TEXTS = 30_000  # of each language, for joining pieces
_MOST_JOINS = 4_000
_MOST_WORDS = 30_000
_LEAST_JOINS = 10  # a new piece that is met less often is learnt worse than its parts
_LEAST_SHARE = 1 / 20_000  # of all words, so that a large text does not add a piece for everything
_LETTERS = regex.compile(rf"{SPACE_MARK}?[\p{{L}}\p{{M}}\u200c\u200d]*")


class NewToken(NamedTuple):
    name: str
    parents: list[int]  # the ids that spelt it before; these may be earlier new ones
    is_novel: bool  # whether they say little about it: there are none, or only bytes or unknowns


def grown(
    sides: Sequence[tuple[Vocabulary, Texts]], controls: Sequence[str], most: int | None
) -> tuple[list[Vocabulary], dict[int, NewToken]]:
    """Grow vocabularies that have one table of ids, each for its own texts.

    Each gains at most `most` pieces, and the `controls` that it lacks.
    """
    old = sides[0][0]
    controls = [name for name in controls if name not in old.controls]
    new: list[Vocabulary]
    if isinstance(old, Words):
        words = old.unknown_words(sides[0][1])[: _MOST_WORDS if most is None else most]
        new = [old.extended(words, controls)]
        ids = new[0].word_ids()
        added = {ids[word]: NewToken(word, [old.unknown_id], True) for word in words}
    else:
        new, added = _grown_subwords(sides, controls, most)
    return new, added | {new[0].control_id(name): NewToken(name, [], True) for name in controls}


def _grown_subwords(
    sides: Sequence[tuple[Vocabulary, Texts]], controls: list[str], most: int | None
) -> tuple[list[Vocabulary], dict[int, NewToken]]:
    parts: dict[str, Cut] = {}
    edited = []
    for vocabulary, texts in sides:
        assert isinstance(vocabulary, SpeltVocabulary)
        splitter = Splitter(vocabulary.splitter)
        parts |= _add_pieces(splitter, vocabulary, texts, most)
        edited.append((vocabulary, splitter))
    known = set(edited[0][0].pieces)
    parts = {piece: own for piece, own in parts.items() if piece not in known}
    new = [_extended(*side, list(parts), controls) for side in edited]
    ids = {piece: token for token, piece in enumerate(new[0].pieces)}

    def token_for(piece: str) -> NewToken:
        spelling = parts[piece] or [f"<0x{byte:02X}>" for byte in piece.encode()]
        return NewToken(piece, [ids[part] for part in spelling if part in ids], not parts[piece])

    return [*new], {ids[piece]: token_for(piece) for piece in parts}


def _extended(
    old: SpeltVocabulary, splitter: Splitter, pieces: list[str], controls: list[str]
) -> SpeltVocabulary:
    if not isinstance(old, Pieces):
        splitter.add_controls(controls)
        return Subwords(splitter.to_bytes())
    numbered = {name: token for token, name in enumerate(controls, len(old) + len(pieces))}
    return Pieces.of(
        old.table,
        pieces=[*old.pieces, *pieces, *[""] * len(controls)],
        controls={**old.controls, **numbered},
        splitter=splitter.to_bytes(),
    )


def _add_pieces(
    splitter: Splitter, vocabulary: SpeltVocabulary, texts: Texts, most: int | None
) -> dict[str, Cut]:
    """Edit `splitter`. Gives the pieces that need an id, each with the smallest that spell it."""
    everything = list(chain.from_iterable(texts.values()))
    # Bytes can spell a rare character. Without them, even one that comes once needs an id.
    least = 1 if vocabulary.is_closed else LEAST_COUNT
    characters = _new_characters(splitter, everything, least)[:most]
    splitter.add(dict.fromkeys(characters, ()))
    parts: dict[str, Cut] = dict.fromkeys(characters, ())
    if vocabulary.is_closed and most != 0:  # a published table may lack some of its own pieces
        used = set(chain.from_iterable(splitter.split(everything))).intersection(splitter.pieces)
        parts |= dict.fromkeys(sorted(used.difference(vocabulary.pieces)), ())
    sample = chain.from_iterable(own[:: len(own) // _SAMPLE_TEXTS + 1] for own in texts.values())
    room = _MOST_JOINS if most is None else most - len(characters)
    joins = _new_joins(splitter, sample, set(characters), room)
    splitter.add(joins)
    for piece, (left, right) in joins.items():
        parts[piece] = (parts.get(left) or (left,)) + (parts.get(right) or (right,))
    return parts


def _new_characters(splitter: Splitter, texts: list[str], least: int) -> list[str]:
    known, counts = set(splitter.pieces), Counter("".join(splitter.normalise(texts)))
    return [
        character
        for character, count in counts.most_common()
        if count >= least and character not in known and unicodedata.category(character) != "Cc"
    ]


def _new_joins(
    splitter: Splitter, texts: Iterable[str], new_characters: set[str], most: int
) -> dict[str, Cut]:
    """Joins within the words that split badly: those of a new script, or in many short pieces."""
    known = set(splitter.pieces)
    words = Counter(chain.from_iterable(map(_words, splitter.split(texts))))
    badly_split = {
        cut: count
        for cut, count in words.items()
        if known.issuperset(cut)
        and (not new_characters.isdisjoint(cut) or len(cut) >= max(3, len("".join(cut)) / 3))
    }
    joins: dict[str, Cut] = {}
    for join in frequent_joins(badly_split, max(_LEAST_JOINS, int(words.total() * _LEAST_SHARE))):
        if len(joins) == most:
            break
        if (piece := "".join(join)) not in known:
            joins.setdefault(piece, join)
    return joins


def _words(pieces: list[str]) -> Iterator[Cut]:
    """The runs of letters. Digits and punctuation are never joined."""
    word: list[str] = []
    for piece in [*pieces, SPACE_MARK]:
        is_letters = _LETTERS.fullmatch(piece)
        if word and (not is_letters or piece.startswith(SPACE_MARK)):
            yield tuple(word)
            word = []
        if is_letters:
            word.append(piece)
