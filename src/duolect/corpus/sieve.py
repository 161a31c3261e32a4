"""Which sentences of a monolingual text are fit to use, and whether the file is at all."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from duolect.corpus.measures import Measures
from duolect.corpus.monolingual import MonolingualFile
from duolect.corpus.overlap import SentenceSet
from duolect.corpus.pair import Pair
from duolect.corpus.spool import in_blocks
from duolect.corpus.strangers import Language
from duolect.errors import InputError
from duolect.text.normalisation import Normalisation
from duolect.text.splitting import split_sentences
from duolect.text.vocabulary import Vocabulary

_BLOCK_SENTENCES = 500  # the clock is read between two
_LETTERS_IN_A_TOKEN = 16  # at the very most
_ENOUGH_PAIRS, _ENOUGH_WORDS = 200, 200  # to tell a third language by
_FAMILIAR = 0.45  # other subjects stay above 0.5, and other languages below 0.4


@dataclass(frozen=True)
class Sieve:
    language: str
    normalisation: Normalisation
    vocabulary: Vocabulary
    longest: int  # tokens
    held_out: SentenceSet
    known: Language | None  # to drop sentences in the pairs' other language

    def blocks(self, sentences: Iterable[str], dropped: Counter[str]) -> Iterator[list[str]]:
        for block in in_blocks(sentences, _BLOCK_SENTENCES):
            texts = Measures(self.normalisation.apply(block, self.language))
            is_kept = np.ones(len(block), bool)
            for reason, holds in self._faults(texts).items():
                dropped += Counter({reason: np.count_nonzero(is_kept & holds).item()})
                is_kept &= ~holds
            if kept := list(itertools.compress(texts.texts, is_kept)):
                yield kept

    def _faults(self, texts: Measures) -> dict[str, np.ndarray]:
        cut = [text[: _LETTERS_IN_A_TOKEN * self.longest] for text in texts.texts]
        tokens = np.array([*map(len, self.vocabulary.encode_all(cut, self.language))])
        return {
            "too long": (tokens > self.longest) | (texts.characters > [*map(len, cut)]),
            "overlap": self.held_out.holds_either(texts, texts),
            "damaged": texts.hold("\ufffd") | (texts.characters == 0),
            **({"wrong language": self.known.is_other(texts)} if self.known else {}),
        }


def with_parts(pairs: Sequence[Pair]) -> list[Pair]:
    """Plain text is cut into sentences, so each sentence of a held-out pair is held out too."""
    parts = [
        Pair(sentence, sentence, pair.direction)
        for pair in pairs
        for language, text in zip(pair.direction, (pair.source, pair.target), strict=True)
        for sentence in split_sentences(text, language)
    ]
    return [*pairs, *parts]


def language_among(texts: Mapping[str, Sequence[str]], name: str) -> Language:
    return Language.learn(texts[name], [t for own in texts if own != name for t in texts[own]])


def require_language(
    file: MonolingualFile, sample: Sequence[str], paired: Mapping[str, Sequence[str]]
) -> None:
    """Hold a sample of the file against the two sides of the pairs."""
    name, texts = file.language, Measures(sample)
    known = language_among(paired, name)
    others = [other for other in paired if other != name]
    is_told = len(paired[name]) >= _ENOUGH_PAIRS and len(texts.stems) >= _ENOUGH_WORDS
    familiarity = known.familiarity(texts)
    is_strange = is_told and familiarity < _FAMILIAR
    if is_strange or known.is_other(texts).mean() > 0.5:
        rivals = {other: language_among(paired, other).familiarity(texts) for other in others}
        likeliest = max(rivals, key=rivals.__getitem__)
        advice = (
            f"It reads like {likeliest}: are the files swapped? Name it as {likeliest}={file.path}."
            if rivals[likeliest] > max(familiarity, _FAMILIAR)
            else "It seems to be in a third language. If not, add --set keep=wrong-language."
        )
        raise InputError(f"{file.path} is not like the {name} of the pairs. {advice}")
