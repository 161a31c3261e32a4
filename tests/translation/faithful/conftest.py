"""Translators whose networks do something simple, so that what must come out is known."""

import random

import numpy as np
import pytest

from duolect.corpus.copying import mark_ids
from duolect.corpus.generated import generate_pairs
from duolect.decoding.request import Hypothesis
from duolect.models.direction import Direction
from duolect.models.settings import SearchSettings
from duolect.text.codec import Codec
from duolect.text.normalisation import Normalisation
from duolect.text.settings import VocabularySettings
from duolect.translation.route import MARKS, Route
from duolect.translation.translator import Translator

WAY = Direction("de", "en")


class Scripted:
    """Writes `rule(source)`. Each token attends to its like, and is improbable without it."""

    batch_tokens = 10_000

    def __init__(self, rule, has_attention):
        self.rule, self.has_attention, self.read, self.route = rule, has_attention, [], None
        self.batches, self.score = [], -0.1

    def search(self, queries, settings, sampling=None):
        texts = [self._text(query.source[:-1]) for query in queries]
        self.read += texts
        self.batches += [texts]
        written = self.route.encode_targets([self.rule(text) for text in texts])
        return [[Hypothesis(ids[:-1], self.score)] for ids in written]

    def _text(self, ids):
        source = self.route.codec.source
        marks = dict(zip(mark_ids(source), MARKS, strict=True))
        return source.join([*map(marks.get, ids, source.spell(ids))])

    def log_probs(self, examples):
        return [[-0.1 if t in each.source else -5.0 for t in each.target] for each in examples]

    def attention(self, examples):
        return [np.equal.outer(each.target, each.source) + 1e-3 for each in examples]


@pytest.fixture(scope="session")
def scripted():
    """`scripted(rule)` gives a translator. Its vocabulary knows ASCII and the demo's words."""
    texts = [text for pair in generate_pairs(400) for text in pair[:2]]
    characters = [chr(code) for code in range(33, 127)]
    texts += ["".join(random.Random(n).sample(characters, 94)) for n in range(3)]
    codec = Codec.learn({"de": texts, "en": []}, [WAY], VocabularySettings())

    def make(rule=lambda text: text, copies=True, has_attention=True):
        engine = Scripted(rule, has_attention)
        search = SearchSettings(beam=1, longest_source=60, copies=copies, guard=False)
        engine.route = Route(WAY, codec, engine, search, Normalisation())
        translator = Translator([engine.route])
        translator.read = engine.read
        return translator

    return make
