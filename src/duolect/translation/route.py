"""One direction of a model: sentences in, ranked translations out."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from duolect.corpus.copying import MARK_COUNT, mark_ids
from duolect.corpus.spool import in_blocks
from duolect.decoding.request import Hypothesis, Query, Sampling
from duolect.models.direction import Direction
from duolect.models.example import Example
from duolect.models.settings import SearchSettings
from duolect.text.codec import Codec
from duolect.text.normalisation import Normalisation, unescape
from duolect.text.vocabulary import Vocabulary
from duolect.text.words import Words
from duolect.translation.engine import Engine, batches_by_length
from duolect.translation.guard import guarded_search
from duolect.translation.shortlist import Shortlist

MAX_TOKENS = 2048  # in one pass of a network, whose attention grows with the square of this
_SCORING_SHARE = 8  # scoring holds the logits of every position at once, so its batches are smaller

# In a text, these characters of private use stand for the control tokens that a network copies.
MARKS = "".join(chr(0x10FFF0 + number) for number in range(MARK_COUNT))
_MARK = re.compile(f"[{MARKS}]")

Item = TypeVar("Item")
Result = TypeVar("Result")


class Sentence(NamedTuple):
    text: str
    ids: tuple[int, ...]
    prefix: str = ""  # what its translation must start with


class Candidate(NamedTuple):
    text: str
    score: float  # the mean log-probability of its tokens, under the default length penalty


@dataclass(frozen=True)
class Route:
    direction: Direction
    codec: Codec
    engine: Engine
    search: SearchSettings
    normalisation: Normalisation = field(default_factory=lambda: Normalisation(normalise=False))
    sampling: Sampling | None = None
    batch: int | None = None  # the most sentences in a batch
    shortlist: Shortlist | None = None

    def normalise_sources(self, texts: Sequence[str]) -> list[str]:
        return self.normalisation.apply(texts, self.direction.source)

    def normalise_targets(self, texts: Sequence[str]) -> list[str]:
        return self.normalisation.apply(texts, self.direction.target)

    def normalise_references(self, texts: Sequence[str]) -> list[str]:
        """Untouched, so that scores stay standard, unless training undid entities on this side."""
        is_unescaped = self.direction.target in self.normalisation.unescaped
        return list(map(unescape, texts)) if is_unescaped else list(texts)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = self.codec.encode_sources(texts, self.direction)
        first = len(self.codec.source_prefix(self.direction))
        return self._with_marks(encoded, texts, first, self.codec.source, self.direction.source)

    def encode_targets(self, texts: Sequence[str]) -> list[list[int]]:
        encoded = self.codec.encode_targets(texts, self.direction)
        return self._with_marks(encoded, texts, len(self._start), self.codec.target, self._language)

    def source_tokens(self, text: str) -> list[str]:
        """The part of `text` that each of its ids stands for."""
        return self._tokens(self.codec.source.tokens(text, self.direction.source))

    def target_tokens(self, text: str) -> list[str]:
        return self._tokens(self.codec.target.tokens(text, self._language))

    def _tokens(self, tokens: list[str]) -> list[str]:
        return _marked(tokens, tokens, MARKS) if self.copies else tokens

    @property
    def copies(self) -> bool:
        """Whether the network copies `MARKS` from a source into its translation."""
        return self.search.copies and bool(mark_ids(self.codec.target))

    @property
    def _language(self) -> str:
        return self.direction.target

    @cached_property
    def _start(self) -> list[int]:
        """The ids that every output starts with. They stand for no text."""
        return self.codec.target_prefix(self.direction)

    def _with_marks(
        self, encoded: list[list[int]], texts: Sequence[str], first: int, by: Vocabulary, name: str
    ) -> list[list[int]]:
        """No text encodes to a control id, so the ids that spell a mark give way to it here."""
        for ids, text in zip(encoded, texts, strict=True) if self.copies else ():
            if _MARK.search(text):
                ids[first:-1] = _marked(ids[first:-1], by.tokens(text, name), mark_ids(by))
        return encoded

    def candidates(self, sentences: Sequence[Sentence], count: int) -> list[list[Candidate]]:
        """Up to `count` different translations of each sentence, best first."""
        found = self.hypotheses(sentences, count)
        return [self.best_texts(*both, count) for both in zip(sentences, found, strict=True)]

    def hypotheses(self, sentences: Sequence[Sentence], count: int) -> list[list[Hypothesis]]:
        """For each sentence its whole beam, or `count` samples, best first."""
        found: dict[int, list[Hypothesis]] = {}
        # Only the translation of a sentence with marks may have any.
        has_marks = [self.search.copies and bool(_MARK.search(each.text)) for each in sentences]
        for copies in set(has_marks):
            numbers = [number for number, has in enumerate(has_marks) if has == copies]
            search = self.search.model_copy(update={"copies": copies})
            own = self._hypotheses([sentences[number] for number in numbers], count, search)
            found.update(zip(numbers, own, strict=True))
        return [found[number] for number in range(len(sentences))]

    def _hypotheses(
        self, sentences: Sequence[Sentence], count: int, search: SearchSettings
    ) -> list[list[Hypothesis]]:
        draws = count if self.sampling else 1
        queries = [
            Query(sentence.ids, self._prefix_ids(sentence), draw)
            for sentence in sentences
            for draw in range(draws)
        ]
        lengths = [len(query.source) * search.beam for query in queries]
        run = partial(self._search, search)
        found = self._in_batches(run, queries, lengths, self.engine.batch_tokens)
        if draws > 1:
            samples = (chain.from_iterable(own) for own in in_blocks(found, draws))
            found = [sorted(own, key=lambda sample: -sample.score) for own in samples]
        return found

    def _prefix_ids(self, sentence: Sentence) -> list[int]:
        if not sentence.prefix:
            return self._start
        return self._start + self.codec.target.encode(sentence.prefix, self._language)

    def _search(self, search: SearchSettings, queries: Sequence[Query]) -> list[list[Hypothesis]]:
        if not search.guard:
            return self.engine.search(queries, search, self.sampling)
        return guarded_search(self.engine, queries, search, self.sampling, self.codec.target)

    def best_texts(
        self, sentence: Sentence, found: list[Hypothesis], count: int
    ) -> list[Candidate]:
        scores: dict[str, float] = {}  # two runs of tokens can spell the same text
        for ids, score in found:
            tokens = self._spell(sentence, ids[len(self._start) :])
            text = self.codec.target.join(tokens, self._language)
            scores.setdefault(text.replace("\r", " ").replace("\n", " ").strip(), score)
            if len(scores) == count:
                break
        return list(map(Candidate._make, scores.items()))

    def confidence(self, score: float, source: str) -> float:
        """The geometric mean of the tokens' probabilities, taken to be as many as the source's."""
        if (penalty := self.search.length_penalty) != 1:
            score *= len(self.encode([source])[0]) ** (penalty - 1)
        return math.exp(min(score, 0))

    def _spell(self, sentence: Sentence, ids: list[int]) -> list[str]:
        """The tokens of `ids`. An unknown word becomes the source word that it attends to."""
        source, target = self.codec.source, self.codec.target
        tokens = target.spell(ids)
        if self.search.copies and _MARK.search(sentence.text):
            marks = dict(zip(mark_ids(target), MARKS, strict=False))
            tokens = [marks.get(token, spelt) for token, spelt in zip(ids, tokens, strict=True)]
        if isinstance(target, Words) and target.unknown_id in ids and self.engine.has_attention:
            words = source.tokens(sentence.text, self.direction.source)
            (attention,) = self.attention([Example(list(sentence.ids), [*ids, target.end_id])])
            for place, token in enumerate(ids):
                if token == target.unknown_id:
                    tokens[place] = words[attention[place].argmax()] if words else ""
        given = target.tokens(sentence.prefix, self._language) if sentence.prefix else []
        return given + tokens[len(given) :]

    def log_probs(self, examples: Sequence[Example]) -> list[list[float]]:
        """The log-probability of each target token of each example, without a language tag."""
        return [each[len(self._start) :] for each in self._forced(self.engine.log_probs, examples)]

    def attention(self, examples: Sequence[Example]) -> list[np.ndarray]:
        """For each example, weights (target tokens, source tokens), without tags and ends."""
        top, left = len(self._start), len(self.codec.source_prefix(self.direction))
        return [each[top:-1, left:-1] for each in self._forced(self.engine.attention, examples)]

    def _forced(
        self, run: Callable[[Sequence[Example]], list[Result]], examples: Sequence[Example]
    ) -> list[Result]:
        lengths = [example.length for example in examples]
        return self._in_batches(run, examples, lengths, self.engine.batch_tokens // _SCORING_SHARE)

    def _in_batches(
        self,
        run: Callable[[Sequence[Item]], list[Result]],
        items: Sequence[Item],
        lengths: list[int],
        tokens: int,
    ) -> list[Result]:
        """Run items of like length together, and give the results in the items' order."""
        results: dict[int, Result] = {}
        for indices in batches_by_length(lengths, tokens, self.batch):
            results.update(zip(indices, run([items[index] for index in indices]), strict=True))
        return [results[index] for index in range(len(items))]


def _marked(ids: Sequence[Item], tokens: list[str], marks: Sequence[Item]) -> list[Item]:
    """A mark that is spelt in bytes stands at the last of them, after tokens that are empty."""
    kept, waiting = [], []
    for token, spelt in zip(ids, tokens, strict=True):
        waiting.append(token)
        if spelt:
            mark = _MARK.search(spelt)
            kept += [marks[MARKS.index(mark[0])]] if mark else waiting
            waiting = []
    return kept + waiting
