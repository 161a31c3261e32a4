"""A SentencePiece vocabulary that loses nothing: `decode(encode(text)) == text`."""

import io
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Self

import sentencepiece

from duolect.text.settings import VocabularySettings
from duolect.text.spelling import SPACE_MARK, SpeltVocabulary, is_merged
from duolect.text.vocabulary import control_names

log = logging.getLogger(__name__)

_BYTES = 256
_KNOWN_WORDS = 200_000
LEAST_COUNT = 3  # of a piece in the corpus; a name on both sides of one pair has two


class Subwords(SpeltVocabulary):
    kind = "subwords"

    def __init__(self, saved: bytes) -> None:
        self._saved = saved
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=saved)
        self._known: dict[str, tuple[int, ...]] = {}
        self._mark_ids = [self._processor.piece_to_id(f"<0x{b:02X}>") for b in SPACE_MARK.encode()]

    @classmethod
    def learn(
        cls,
        by_language: Mapping[str, Sequence[str]],
        languages: Sequence[str],
        settings: VocabularySettings,
    ) -> Self:
        controls = control_names(languages)
        texts = [text for own in by_language.values() for text in own]
        characters = Counter("".join(texts))
        size = settings.size or _fitting_size(characters)
        room = size - _BYTES - len(controls) - 4
        texts = _within_alphabet(texts, characters, room * 2 // 3)
        vocabulary = cls._train(texts, controls, size)
        if spare := vocabulary._merges_from_first_rare("\n".join(texts)):
            vocabulary = cls._train(texts, controls, len(vocabulary) - spare)
        if settings.size and len(vocabulary) < size:
            log.warning("The corpus fills only %d of %d vocabulary pieces.", len(vocabulary), size)
        return vocabulary

    @classmethod
    def _train(cls, texts: list[str], controls: list[str], size: int) -> Self:
        saved = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=saved,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=1.0,
            byte_fallback=True,
            split_digits=True,
            normalization_rule_name="identity",
            remove_extra_whitespaces=False,
            add_dummy_prefix=False,  # added by hand, so that a text can be encoded in parts
            max_sentence_length=1 << 16,
            control_symbols=controls,
            pad_id=cls.pad_id,
            unk_id=cls.unknown_id,
            bos_id=cls.start_id,
            eos_id=cls.end_id,
            num_threads=1,  # the result depends on this number
            minloglevel=2,
        )
        return cls(saved.getvalue())

    def _merges_from_first_rare(self, text: str) -> int:
        """How many merges to undo, so that no piece is a string that the corpus hardly has.

        Such a piece cannot be learnt, and it would put a name or a secret into a shared model.
        """
        merged = [piece.replace(SPACE_MARK, " ") for piece in self.pieces if is_merged(piece)]

        def is_rare(piece: str) -> bool:
            return text.count(piece) < LEAST_COUNT

        if not any(map(is_rare, merged[-30:])):  # merges come in the order of their frequency
            return 0
        return len(merged) - next(n for n, piece in enumerate(merged) if is_rare(piece))

    def encode_all(self, texts: Sequence[str], language: str = "") -> list[list[int]]:
        # No piece crosses a space, so each distinct word is encoded once: twice as fast.
        if len(self._known) > _KNOWN_WORDS:
            self._known = {}
        known, sentences = self._known, [text.split(" ") for text in texts]
        new = list(set(chain.from_iterable(sentences)).difference(known))
        # Given a list, even an empty one, SentencePiece starts a thread, which costs far more.
        encoded = (self._processor.encode(" " + word) for word in new)
        for word, ids in zip(new, encoded, strict=True):
            known[word] = tuple(self._encode_with_marks(" " + word) if SPACE_MARK in word else ids)
        return [list(chain.from_iterable(map(known.__getitem__, words))) for words in sentences]

    def _encode_with_marks(self, text: str) -> list[int]:
        """A literal U+2581 would come back as a space, so it is spelt in bytes."""
        first, *others = self._processor.encode(text.split(SPACE_MARK))
        return first + [token for part in others for token in self._mark_ids + part]

    def tokens(self, text: str, language: str = "") -> list[str]:
        return self.spell(self.encode(text))

    @cached_property
    def pieces(self) -> list[str]:
        pieces = self._processor.id_to_piece(list(range(len(self))))
        for token in (self.unknown_id, *self.controls.values()):
            pieces[token] = ""
        return pieces

    @property
    def splitter(self) -> bytes:
        return self._saved

    @cached_property
    def controls(self) -> dict[str, int]:
        tokens = filter(self._processor.is_control, range(len(self)))
        return {self._processor.id_to_piece(token): token for token in tokens}

    def to_bytes(self) -> bytes:
        return self._saved

    def __len__(self) -> int:
        return self._processor.get_piece_size()


def _fitting_size(characters: Counter[str]) -> int:
    """Distinct words grow with about the square root of a text's length (Heaps' law)."""
    alphabet = sum(count > 1 for count in characters.values())
    merges = min(4 * characters.total() ** 0.5, 7_500)
    return round((384 + alphabet + merges) / 64) * 64


def _within_alphabet(texts: Sequence[str], characters: Counter[str], most: int) -> list[str]:
    """Blank out the rarest characters, which are then spelt in bytes and take no piece."""
    rare = {
        ord(character): " "
        for rank, (character, _) in enumerate(characters.most_common())
        if rank >= most or character in "\0\u2585"  # SentencePiece skips lines with these
    }
    return [" " + (text.translate(rare) if rare else text) for text in texts]
