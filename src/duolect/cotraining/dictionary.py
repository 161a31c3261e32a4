"""A bilingual dictionary, learnt from pairs by aligning their words."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import regex

from duolect.corpus.alignment import agreed_links
from duolect.corpus.pair import Pair, sides_of
from duolect.text.splitting import UNSPACED, has_letters
from duolect.text.words import segments

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}\u200c\u200d]+|\S")
_STRAY_SPACE = regex.compile(
    rf" (?=[\p{{Po}}\p{{Pe}}]|{UNSPACED.pattern})|(?<={UNSPACED.pattern}) "
)
_TERM_COUNT = 10  # an entry of a word list counts as this many links

Links = list[tuple[int, int]]


class Entry(NamedTuple):
    source: str
    target: str
    probability: float  # of the target, given the source
    reverse_probability: float
    links: int


def words_of(text: str) -> list[str]:
    return _WORD.findall(" ".join(segments(text)) if UNSPACED.search(text) else text)


@dataclass(frozen=True)
class AlignedWords:
    sources: list[list[str]]
    targets: list[list[str]]
    links: list[Links]

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> Self:
        sources, targets = ([*map(words_of, side)] for side in sides_of(pairs))
        numbers = defaultdict[str, int](itertools.count().__next__)
        sides = ([[numbers[w.lower()] for w in own] for own in side] for side in (sources, targets))
        return cls(sources, targets, list(agreed_links(*sides)))

    def rows(self) -> Iterator[tuple[str, str, str]]:
        """The words of each pair, and their links as "0-1 2-0", counted from 0."""
        for source, target, links in zip(self.sources, self.targets, self.links, strict=True):
            yield " ".join(source), " ".join(target), " ".join(f"{i}-{j}" for i, j in links)


@dataclass(frozen=True)
class Dictionary:
    counts: Counter[tuple[str, str]]  # of links, with each word in its commonest case

    @classmethod
    def learn(cls, pairs: Sequence[Pair], aligned: AlignedWords) -> Self:
        spelt = usual_case(aligned.sources), usual_case(aligned.targets)
        counts = Counter[tuple[str, str]]()
        sentences = zip(pairs, aligned.sources, aligned.targets, aligned.links, strict=True)
        for pair, source, target, links in sentences:
            is_entry = pair.is_term and len(source) == len(target) == 1
            for i, j in [(0, 0)] * _TERM_COUNT if is_entry else links:
                if has_letters(source[i]) == has_letters(target[j]):  # a comma is no "because"
                    counts[spelt[0][source[i].lower()], spelt[1][target[j].lower()]] += 1
        return cls(counts)

    def reversed(self) -> "Dictionary":
        return Dictionary(Counter({(b, a): count for (a, b), count in self.counts.items()}))

    def entries(self) -> Iterator[Entry]:
        """Words alone, the most often linked first."""
        of_source, of_target = Counter[str](), Counter[str]()
        for (source, target), count in self.counts.items():
            of_source[source] += count
            of_target[target] += count
        for (source, target), n in self.counts.most_common():
            if has_letters(source):
                yield Entry(source, target, n / of_source[source], n / of_target[target], n)

    @cached_property
    def _likeliest(self) -> dict[str, str]:
        return {source.lower(): target for (source, target), _ in self.counts.most_common()[::-1]}

    def gloss(self, text: str) -> str:
        """A translation word by word. An unknown word stays, as a name or a cognate may."""
        words = (self._likeliest.get(word.lower(), word) for word in words_of(text))
        glossed = _STRAY_SPACE.sub("", " ".join(words))
        return glossed[:1].upper() + glossed[1:] if text[:1].isupper() else glossed


def usual_case(sentences: Sequence[Sequence[str]]) -> dict[str, str]:
    """The first word of a sentence says little about its case, so it counts last."""
    inner = Counter(word for words in sentences for word in words[1:]).most_common()
    first = {word.lower(): word for words in sentences for word in words[:1]}
    return first | {word.lower(): word for word, _ in inner[::-1]}
