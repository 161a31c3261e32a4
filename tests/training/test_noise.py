import random

from duolect.models.example import Example
from duolect.text.settings import VocabularySettings
from duolect.text.subwords import Subwords
from duolect.training.noise import SourceNoise


def test_pieces_are_split_without_changing_the_text_and_only_real_ones_are_hidden(pairs):
    texts = [pair.source for pair in pairs[:300]]
    pieces = Subwords.learn({"de": texts}, ["de"], VocabularySettings())
    noise, draw, text = SourceNoise(pieces, 0.1), random.Random(0), " ".join(texts)
    tag, ids = pieces.control_id("<synthetic>"), [*pieces.encode(text), pieces.end_id]
    split = noise(Example([tag, *ids], [5]), draw).source
    assert (split[0], split[-1], pieces.decode(split)) == (tag, pieces.end_id, text)
    assert 1.05 < len(split) / len(ids) < 1.16
    hidden = noise(Example(ids, [5]), draw).source.count(pieces.unknown_id)
    assert 0.08 < hidden / len(ids) < 0.12
