"""The vocabulary of a published model, whose ids are not those of its SentencePiece model."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import sentencepiece
from pydantic import ConfigDict

from duolect.settings import Settings
from duolect.text.spelling import SpeltVocabulary, bytes_of, spelt
from duolect.text.vocabulary import Vocabulary


class PieceTable(Settings):
    """What a `Pieces` saves, as JSON."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    pieces: list[str]  # by id; "" for one that stands for no text
    controls: dict[str, int]
    pad_id: int
    unknown_id: int
    start_id: int
    end_id: int
    is_joint: bool  # whether source and target have one table, though each may split its own way
    splitter: bytes


class Pieces(SpeltVocabulary):
    """It normalises text as the model's makers did, and a character may be unknown to it."""

    kind = "pieces"
    is_closed = True

    def __init__(self, saved: bytes) -> None:
        self._saved = saved
        self.table = table = PieceTable.model_validate_json(saved)
        self.pad_id, self.unknown_id = table.pad_id, table.unknown_id
        self.start_id, self.end_id = table.start_id, table.end_id

    @classmethod
    def of(cls, table: PieceTable, **changes: Any) -> Self:
        return cls(table.model_copy(update=changes).model_dump_json().encode())

    @property
    def pieces(self) -> list[str]:
        return self.table.pieces

    @property
    def splitter(self) -> bytes:
        return self.table.splitter

    @property
    def controls(self) -> Mapping[str, int]:
        return self.table.controls

    @cached_property
    def _processor(self) -> sentencepiece.SentencePieceProcessor:
        return sentencepiece.SentencePieceProcessor(model_proto=self.splitter)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {piece: token for token, piece in enumerate(self.pieces) if piece}

    def split(self, texts: Sequence[str]) -> list[list[str]]:
        """The pieces of each text. A run of unknown characters is one piece."""
        # One at a time, because a list makes SentencePiece start a thread.
        return [self._processor.encode(text, out_type=str) for text in texts]

    def encode_all(self, texts: Sequence[str], language: str = "") -> list[list[int]]:
        find, unknown = self._ids.get, self.unknown_id
        return [[find(piece, unknown) for piece in pieces] for pieces in self.split(texts)]

    def tokens(self, text: str, language: str = "") -> list[str]:
        return spelt([bytes_of(piece) for piece in self.split([text])[0]])

    def shares_ids_with(self, other: Vocabulary) -> bool:
        return self.table.is_joint

    def to_bytes(self) -> bytes:
        return self._saved

    def __len__(self) -> int:
        return len(self.pieces)
