"""Editing a SentencePiece model. Only importing, trimming and growing need this, or protobuf."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any, Self

from sentencepiece import SentencePieceProcessor, sentencepiece_model_pb2

_SCHEMA: Any = sentencepiece_model_pb2
_TYPES = _SCHEMA.ModelProto.SentencePiece
_LEAD = 0.01  # by which a unigram piece outscores its parts: too little to move any other cut


class Splitter:
    def __init__(self, saved: bytes) -> None:
        self._model = _SCHEMA.ModelProto.FromString(saved)

    @classmethod
    def from_merges(cls, pieces: Iterable[str], character_map: bytes) -> Self:
        """A BPE model that prefers the earlier of `pieces`."""
        splitter = cls(b"")
        model = splitter._model
        model.trainer_spec.model_type = model.trainer_spec.BPE
        model.normalizer_spec.precompiled_charsmap = character_map
        model.normalizer_spec.remove_extra_whitespaces = bool(character_map)
        model.pieces.add(piece="<unk>", type=_TYPES.UNKNOWN)
        for rank, piece in enumerate(pieces):
            model.pieces.add(piece=piece, score=-rank)
        return splitter

    @property
    def pieces(self) -> list[str]:
        """By its own ids, with the special ones."""
        return [entry.piece for entry in self._model.pieces]

    def normalise(self, texts: Iterable[str]) -> list[str]:
        """Texts as it sees them, with its mark for each space."""
        return list(map(self._processor().normalize, (f" {text}" for text in texts)))

    def split(self, texts: Iterable[str]) -> list[list[str]]:
        return self._processor().encode([f" {text}" for text in texts], out_type=str, num_threads=1)

    def _processor(self) -> SentencePieceProcessor:
        return SentencePieceProcessor(model_proto=self.to_bytes())

    def add(self, pieces: Mapping[str, Sequence[str]]) -> None:
        """Add pieces, each with the two that it joins, or with none if it is a character.

        Each is used where its parts would have stood side by side, and nowhere else.
        """
        scores = {entry.piece: entry.score for entry in self._model.pieces}
        lowest, spec = min(scores.values()), self._model.trainer_spec
        for rank, (piece, parts) in enumerate(pieces.items(), 1):
            if spec.model_type == spec.BPE:
                scores[piece] = lowest - rank
            else:
                scores[piece] = sum(scores[part] for part in parts) + _LEAD if parts else lowest
            self._model.pieces.add(piece=piece, score=scores[piece])

    def add_whole(self, pieces: Iterable[str]) -> None:
        """Add pieces that are never cut, wherever they stand."""
        for piece in pieces:
            self._model.pieces.add(piece=piece, type=_TYPES.USER_DEFINED)

    def add_controls(self, names: Iterable[str]) -> None:
        for name in names:
            self._model.pieces.add(piece=name, type=_TYPES.CONTROL)

    def remove(self, pieces: Container[str]) -> None:
        kept = [entry for entry in self._model.pieces if entry.piece not in pieces]
        self._model.ClearField("pieces")
        self._model.pieces.extend(kept)

    def to_bytes(self) -> bytes:
        return self._model.SerializeToString(deterministic=True)
