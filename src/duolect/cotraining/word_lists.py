"""Word lists that start joint EM off: the user's dictionary, and strings that two texts share."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from duolect.corpus.mixing import Ingredient
from duolect.corpus.monolingual import MonolingualFile
from duolect.corpus.pair import Pair
from duolect.cotraining.dictionary import words_of
from duolect.models.direction import Direction

_SENTENCES = 100_000  # of each file
_SHARED_STRINGS = 5_000


@dataclass(frozen=True)
class SeenWords:
    files: Sequence[MonolingualFile]

    @cached_property
    def _counts(self) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = {}
        for file in self.files:
            for sentence in itertools.islice(file.sentences(), _SENTENCES):
                counts.setdefault(file.language, Counter()).update(words_of(sentence.lower()))
        return counts

    def shared_strings(self, direction: Direction) -> Ingredient:
        """Names, numbers and loan words, each as its own translation."""

        def read(_: Counter[str]) -> Iterator[Pair]:
            shared = self._counts[direction.source] & self._counts[direction.target]
            words = (word for word, _ in shared.most_common(_SHARED_STRINGS) if word.isalnum())
            return (Pair(word, word, direction, is_term=True) for word in words)

        return Ingredient("the strings that both texts share", direction, read)

    def useful_part(self, dictionary: Ingredient) -> Ingredient:
        """A whole dictionary would crowd out the sentences, so only entries in use are kept."""

        def read(dropped: Counter[str]) -> Iterator[Pair]:
            for pair in dictionary.read(dropped):
                sides = zip(dictionary.direction, pair, strict=False)
                if any(self._holds(language, str(text)) for language, text in sides):
                    yield pair._replace(is_term=True)
                else:
                    dropped["unused entry"] += 1

        return replace(dictionary, read=read)

    def _holds(self, language: str, text: str) -> bool:
        return all(word in self._counts.get(language, ()) for word in words_of(text.lower()))
