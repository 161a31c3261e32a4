"""What the vocabularies of SentencePiece's kind share: an id spells a run of bytes."""

import codecs
import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, cached_property

import regex

from duolect.text.splitting import UNSPACED
from duolect.text.vocabulary import Vocabulary

SPACE_MARK = "\u2581"  # SentencePiece's own sign for a space
_BYTE = re.compile("<0x([0-9A-F]{2})>")
_WORD_START = regex.compile(rf"[\s\p{{P}}\p{{S}}]|{UNSPACED.pattern}")


def is_byte(piece: str) -> bool:
    return len(piece) == 6 and _BYTE.fullmatch(piece) is not None


def is_merged(piece: str) -> bool:
    """Whether it has several characters."""
    return len(piece) > 1 and not is_byte(piece)


def bytes_of(piece: str) -> bytes:
    return bytes.fromhex(piece[3:5]) if is_byte(piece) else piece.replace(SPACE_MARK, " ").encode()


def spelt(runs: Sequence[bytes]) -> list[str]:
    """A character that is spelt in bytes appears at the last of them."""
    return list(map(codecs.getincrementaldecoder("utf-8")("ignore").decode, runs))


class SpeltVocabulary(Vocabulary):
    @property
    @abstractmethod
    def pieces(self) -> Sequence[str]:
        """The piece of each id as SentencePiece writes it, or "" if it stands for no text."""

    @property
    @abstractmethod
    def splitter(self) -> bytes:
        """The SentencePiece model that cuts text into pieces."""

    def spell(self, ids: Sequence[int]) -> list[str]:
        tokens = list(map(self._text_of, ids))
        if "\ufffd" not in tokens:
            return tokens
        return spelt([bytes_of(self.pieces[token]) for token in ids])

    @cached_property
    def _text_of(self) -> Callable[[int], str]:
        """The text of an id, or U+FFFD if it is a part of a character."""
        return cache(lambda token: bytes_of(self.pieces[token]).decode(errors="replace"))

    def join(self, tokens: Sequence[str], language: str = "") -> str:
        return "".join(tokens).removeprefix(" ")

    def starts_word(self, token: str) -> bool:
        return bool(_WORD_START.match(token))

    def word_ids(self) -> dict[str, int]:
        starts = ((piece, n) for n, piece in enumerate(self.pieces) if piece[:1] == SPACE_MARK)
        return {piece[1:]: token for piece, token in starts if piece.strip(SPACE_MARK)}

    @cached_property
    def silent_ids(self) -> list[int]:
        blank = (token for token, piece in enumerate(self.pieces) if not piece)
        return [token for token in blank if token != self.end_id]
