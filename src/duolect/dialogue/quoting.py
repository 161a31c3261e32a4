"""Finding the sentence that answers a question, in a text or among what the user said."""

import itertools
from collections import defaultdict
from collections.abc import Iterable

from duolect.dialogue.script import Fact
from duolect.dialogue.wording import PRONOUNS, names_in, sentences_of, terms_of, words_of


class Passages:
    """An index of sentences. A question is only ever a set of terms, so it has no syntax."""

    def __init__(self, paragraphs: Iterable[Fact] = ()) -> None:
        self._sentences: list[Fact] = []
        self._places = defaultdict[str, set[int]](set)
        for paragraph in paragraphs:
            self._add(paragraph)

    def __len__(self) -> int:
        return len(self._sentences)

    def _add(self, paragraph: Fact) -> None:
        topic: set[str] = set()
        for sentence in sentences_of(paragraph.value):
            # "It opened in 1889" is about what the sentence before it named.
            if PRONOUNS.isdisjoint(words_of(sentence[:20])[:1]):
                topic = names_in(f"a {sentence}")  # its first word may be a name too
            for term in {*terms_of(sentence), *topic}:
                self._places[term].add(len(self._sentences))
            self._sentences.append(paragraph._replace(value=sentence))

    def search(self, question: str) -> list[Fact]:
        """Those that hold all its names and most of its terms; among equals, the latest first."""
        terms, names = terms_of(question), names_in(question)
        places = {term: self._places.get(term, set()) for term in terms}
        spare = len(terms) // (3 if names else 4)  # with no capitals, a missing term may be a name
        rarest = sorted(places.values(), key=len)[: spare + 1]
        pairs = set(itertools.pairwise(words_of(question)))
        found = []
        for place in set[int]().union(*rarest):
            missing = {term for term in terms if place not in places[term]}
            if len(missing) <= spare and missing.isdisjoint(names):
                shared = pairs.intersection(
                    itertools.pairwise(words_of(self._sentences[place].value))
                )
                found.append((-len(missing), len(shared), place))
        return [self._sentences[place] for *_, place in sorted(found, reverse=True)]
