"""Teaching a network to copy: a word and its translation both give way to one mark.

In translation, such a mark stands for a placeholder, a link or a term of a glossary.
"""

import itertools
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from duolect.corpus.alignment import Aligner
from duolect.corpus.spool import in_blocks
from duolect.corpus.store import TokenStore
from duolect.models.example import Example
from duolect.text.codec import Codec
from duolect.text.vocabulary import Vocabulary

MARK_COUNT = 4  # a network soon learns a few; a sentence that needs more uses them again
_EVERY = 12  # one example in so many is offered as a lesson
_BLOCK = 6_000  # examples; words are aligned by what the first block shows
_LEAST_EXAMPLES = 1_000  # fewer do not show which word translates which
_FUNCTION_WORDS = 0.5  # the share of a text that its commonest words make up
_MARKS_IN_A_LESSON = (1, 1, 1, 2, 2, 3, 4)
_WORDS_BEFORE = (0, 0, 0, 1, 1, 2)  # a placeholder often stands for "the red ball", not for "ball"
_BESIDE = 0.2  # the share of marks that follow a word and replace none, as in "the file %s"

_Word = list[int]


class _Phrase(NamedTuple):
    """The places of some words and of their translation, which are empty for an added mark."""

    source: range
    target: range


def mark_ids(vocabulary: Vocabulary) -> list[int]:
    """None at all in a published model's vocabulary."""
    names = (f"<keep:{number}>" for number in range(MARK_COUNT))
    return [vocabulary.controls[name] for name in names if name in vocabulary.controls]


def with_copy_lessons(examples: Iterable[Example], codec: Codec) -> Iterator[Example]:
    """All examples, and a few of them once more, with marks. The result is always the same."""
    blocks = in_blocks(examples, _BLOCK)
    first = next(blocks, [])
    can_learn = len(first) >= _LEAST_EXAMPLES and mark_ids(codec.source)
    teacher = _Teacher(first, codec) if can_learn else None
    for block in itertools.chain([first], blocks):
        yield from block
        yield from teacher.lessons(block) if teacher else ()


def count_copy_lessons(store: TokenStore, codec: Codec) -> int:
    """How many of the store's examples are lessons, and not pairs of the corpus."""
    marks, end = mark_ids(codec.target), codec.target.end_id
    return sum(
        len(np.unique((ids == end).cumsum()[np.isin(ids, marks)])) for ids in store.target_blocks()
    )


class _Side:
    """Ids as words."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._tokens = [vocabulary.spell([token])[0] for token in range(len(vocabulary))]
        self._is_control = {*vocabulary.silent_ids, vocabulary.end_id} - {vocabulary.unknown_id}
        self._starts = [*map(vocabulary.starts_word, self._tokens)]
        self._marks, self._space = mark_ids(vocabulary), vocabulary.encode("")

    def words(self, ids: Sequence[int]) -> list[_Word]:
        words: list[_Word] = []
        for token in ids:
            if not words or self._starts[token] or token in self._is_control:
                words.append([])
            words[-1].append(token)
        return words

    def stems(self, words: list[_Word]) -> list[int]:
        """One number for each word: its first token that is more than a space."""
        return [word[len(word) > 1 and word[:1] == self._space] for word in words]

    def is_content(self, word: _Word) -> bool:
        text = "".join(self._tokens[token] for token in word)
        return word[0] not in self._is_control and text.strip()[:1].isalnum()

    def marked(self, words: list[_Word], places: Iterable[range], marks: list[int]) -> list[int]:
        marked = list(words)
        for place, mark in zip(places, marks, strict=False):
            first = place.start if place else place.start - 1
            space = self._space if self._tokens[words[first][0]][:1] == " " else []
            marked[place.start : place.stop] = [[] for _ in place]
            marked[first] = [*marked[first], *space, self._marks[mark]]
        return list(itertools.chain.from_iterable(marked))


class _Teacher:
    def __init__(self, sample: list[Example], codec: Codec) -> None:
        self._source, self._target = _Side(codec.source), _Side(codec.target)
        self._random = random.Random(0)
        sources = [self._source.stems(self._source.words(each.source)) for each in sample]
        targets = [self._target.stems(self._target.words(each.target)) for each in sample]
        self._forward = Aligner.learn(sources, targets)
        self._backward = Aligner.learn(targets, sources)
        self._counts = Counter(itertools.chain.from_iterable(sources))
        self._common = _commonest(self._counts)

    def lessons(self, block: list[Example]) -> Iterator[Example]:
        if not (chosen := self._random.sample(block, len(block) // _EVERY)):
            return
        sources = [self._source.words(each.source) for each in chosen]
        targets = [self._target.words(each.target) for each in chosen]
        stems = [*map(self._source.stems, sources)], [*map(self._target.stems, targets)]
        aligned = self._forward.align(*stems), self._backward.align(*stems[::-1])
        for each, source, target, ahead, back in zip(
            chosen, sources, targets, *aligned, strict=True
        ):
            links = {i: j for j, i in enumerate(ahead) if i >= 0 and back[i] == j}
            if phrases := self._phrases(source, target, links):
                marks = self._random.sample(range(MARK_COUNT), len(phrases))
                yield Example(
                    self._source.marked(source, (each.source for each in phrases), marks),
                    self._target.marked(target, (each.target for each in phrases), marks),
                    each.weight,
                )

    def _phrases(
        self, source: list[_Word], target: list[_Word], links: dict[int, int]
    ) -> list[_Phrase]:
        """A few phrases that do not touch. A word beside an unlinked one may be half a compound."""
        linked, stems = {-1, *links.values()}, self._source.stems(source)

        def is_content(i: int) -> bool:
            return self._source.is_content(source[i]) and self._target.is_content(target[links[i]])

        heads = [
            i
            for i, j in links.items()
            if stems[i] not in self._common and is_content(i) and {j - 1, j + 1} <= linked
        ]
        # The rarer a word, the more it is like what a mark will stand for.
        heads.sort(key=lambda i: (1 + self._counts[stems[i]]) * self._random.random() ** 2)
        phrases, taken = list[_Phrase](), set[int]()
        for head in heads[: self._random.choice(_MARKS_IN_A_LESSON)]:
            phrase = self._ending_in(head, links, is_content)
            if taken.isdisjoint(range(min(phrase.source.start, head) - 1, head + 2)):
                taken.update(range(min(phrase.source.start, head), head + 1))
                phrases.append(phrase)
        return phrases

    def _ending_in(
        self, head: int, links: dict[int, int], is_content: Callable[[int], bool]
    ) -> _Phrase:
        ends = head + 1, links[head] + 1
        if self._random.random() < _BESIDE:
            return _Phrase(*(range(end, end) for end in ends))
        first, least = head, head - self._random.choice(_WORDS_BEFORE)
        while first > least and links.get(first - 1) == links[first] - 1 and is_content(first - 1):
            first -= 1
        return _Phrase(range(first, ends[0]), range(links[first], ends[1]))


def _commonest(counts: Counter[int]) -> set[int]:
    words, totals = zip(*counts.most_common(), strict=True)
    return set(words[: np.cumsum(totals).searchsorted(_FUNCTION_WORDS * counts.total())])
