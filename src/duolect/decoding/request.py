"""What is asked of a search, and what it finds. Every engine shares these."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from duolect.models.settings import SearchSettings

# A mean log-probability. Below it a network only guesses, as an untrained one does, and no second
# search would find better. A small trained one stays above -3 even on text of another kind.
GUESSING = -4.0


class Query(NamedTuple):
    source: Sequence[int]
    prefix: Sequence[int] = ()  # what the output must start with
    draw: int = 0  # tells several samples of one source apart

    def length_limit(self, settings: SearchSettings) -> int:
        """The most tokens in its output, the prefix and the end included."""
        return settings.length_limit(len(self.source)) + len(self.prefix)


class Sampling(NamedTuple):
    temperature: float = 1.0
    top_k: int = 0  # 0 is all
    top_p: float = 1.0
    seed: int = 1


class Hypothesis(NamedTuple):
    ids: list[int]  # without the end id
    score: float  # the log-probability, end included, over length ** length_penalty


def by_score(
    totals: Iterable[tuple[Sequence[int], float]], penalty: float, labels: int
) -> list[Hypothesis]:
    """Ids with their log-probability, best first. The first `labels` ids count in no length."""
    scored = (
        Hypothesis(list(ids), total / (len(ids) + 1 - labels) ** penalty) for ids, total in totals
    )
    return sorted(scored, key=lambda each: -each.score)
