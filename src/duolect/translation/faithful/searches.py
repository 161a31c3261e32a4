"""The searches for one block of texts."""

from collections.abc import Iterable, Iterator, Sequence

from duolect.decoding.request import Hypothesis
from duolect.translation.route import Candidate, Route, Sentence


class Searches:
    """No sentence is searched twice. And since a small batch of a wide network costs nearly as
    much as a full one, sentences that will be needed later join the next search.
    """

    def __init__(self, route: Route, count: int, later: Iterable[Sentence] = ()) -> None:
        self._route, self._count, self._later = route, count, list(later)
        self._found: dict[Sentence, list[Hypothesis]] = {}

    def candidates(self, sentences: Sequence[Sentence], most: int) -> Iterator[list[Candidate]]:
        new = [
            each for each in dict.fromkeys([*self._later, *sentences]) if each not in self._found
        ]
        self._found.update(zip(new, self._route.hypotheses(new, self._count), strict=True))
        self._later = []
        return (self._route.best_texts(each, self._found[each], most) for each in sentences)
