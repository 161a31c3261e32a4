"""Sources that differ a little each time, so that a few pairs are not learnt by heart."""

import random

from duolect.models.example import Example
from duolect.text.spelling import SpeltVocabulary, is_merged
from duolect.text.vocabulary import SYNTHETIC, Vocabulary

_SPLITS_FOR_A_MASK = 1.5


class SourceNoise:
    """Some pieces are spelt as two, and some are hidden behind the unknown token.

    A synthetic source is noisy already, so none of it is hidden.
    """

    def __init__(self, vocabulary: Vocabulary, rate: float) -> None:
        self._rate, self._unknown = rate, vocabulary.unknown_id
        self._marks = {*vocabulary.silent_ids, vocabulary.end_id}
        self._synthetic = vocabulary.controls.get(SYNTHETIC)
        self._halves = _halves(vocabulary) if isinstance(vocabulary, SpeltVocabulary) else {}

    def __call__(self, example: Example, draw: random.Random) -> Example:
        masking = 0 if self._synthetic in example.source else self._rate
        splitting, source = masking + _SPLITS_FOR_A_MASK * self._rate, list[int]()
        for token in example.source:
            chance = 1 if token in self._marks else draw.random()
            if chance < masking:
                source.append(self._unknown)
            elif chance < splitting and token in self._halves:
                source += draw.choice(self._halves[token])
            else:
                source.append(token)
        return example._replace(source=source)


def _halves(vocabulary: SpeltVocabulary) -> dict[int, list[tuple[int, int]]]:
    """For each piece, the pairs of pieces that spell it too."""
    ids = {piece: token for token, piece in enumerate(vocabulary.pieces)}
    halves: dict[int, list[tuple[int, int]]] = {}
    for piece in filter(is_merged, ids):
        for cut in range(1, len(piece)):
            if piece[:cut] in ids and piece[cut:] in ids:
                halves.setdefault(ids[piece], []).append((ids[piece[:cut]], ids[piece[cut:]]))
    return halves
