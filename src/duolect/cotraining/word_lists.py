"""Word lists that start joint EM off: the user's dictionary, and one guessed from plain text."""

import itertools
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from duolect.corpus.mixing import Ingredient
from duolect.corpus.monolingual import MonolingualFile
from duolect.corpus.pair import Pair
from duolect.cotraining.dictionary import usual_case, words_of
from duolect.cotraining.induction import induced_words
from duolect.models.direction import Direction
from duolect.text.splitting import has_letters

_SENTENCES = 100_000  # of each file
_SHARED_STRINGS = 5_000


@dataclass(frozen=True)
class SeenWords:
    files: Sequence[MonolingualFile]

    def _sentences(self, language: str) -> Iterator[list[str]]:
        for file in (file for file in self.files if file.language == language):
            for sentence in itertools.islice(file.sentences(), _SENTENCES):
                yield list(map(sys.intern, words_of(sentence)))

    @cached_property
    def _counts(self) -> dict[str, Counter[str]]:
        languages = {file.language for file in self.files}
        return {name: _counted(self._sentences(name)) for name in languages}

    def guessed(self, direction: Direction, dictionaries: Sequence[Ingredient]) -> Ingredient:
        def read(_: Counter[str]) -> Iterator[Pair]:
            entries = (pair for each in dictionaries for pair in each.read(Counter()))
            return self._guesses(direction, entries)

        return Ingredient("the words that both texts use alike", direction, read)

    def _guesses(self, direction: Direction, entries: Iterable[Pair]) -> Iterator[Pair]:
        """Common words by their company, and each string that both texts have as itself."""
        texts = [list(self._sentences(language)) for language in direction]
        sources, targets = ([[sys.intern(w.lower()) for w in own] for own in t] for t in texts)
        given = ((pair.source.lower(), pair.target.lower()) for pair in entries)
        found = induced_words(sources, targets, given)
        shared = _counted(texts[0]) & _counted(texts[1])
        found += [(word, word) for word, _ in shared.most_common(_SHARED_STRINGS)]
        source_case, target_case = map(usual_case, texts)
        for source, target in dict.fromkeys(found):
            if has_letters(source) and has_letters(target):
                yield Pair(source_case[source], target_case[target], direction, is_term=True)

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


def _counted(sentences: Iterable[list[str]]) -> Counter[str]:
    return Counter(word.lower() for words in sentences for word in words)
