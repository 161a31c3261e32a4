"""The guard against output that loops. It checks and retries, so it serves every engine."""

import itertools
import re
from collections.abc import Sequence

from duolect.decoding.request import GUESSING, Hypothesis, Query, Sampling
from duolect.models.settings import SearchSettings
from duolect.text.splitting import has_letters
from duolect.text.vocabulary import Vocabulary
from duolect.translation.engine import Engine

# Each id is read as one character, so that a regular expression can find a phrase that repeats.
_REPEATED = re.compile(r"(.+?)\1+", re.DOTALL)
_RETRY_NO_REPEAT = 3  # tokens
_WITHIN_A_WORD = 24  # repeats of digits, marks and letters, as in 1000000, ... and III


def guarded_search(
    engine: Engine,
    queries: Sequence[Query],
    settings: SearchSettings,
    sampling: Sampling | None,
    vocabulary: Vocabulary,
) -> list[list[Hypothesis]]:
    """Search. Where the best output loops, search again with repeats forbidden.

    If the source repeats itself too, forbidding would lose that, so loops are only cut short.
    So they are where the network only guesses.
    """
    results = engine.search(queries, settings, sampling)

    def allowed(number: int) -> int:
        return 1 + max(map(_most_repeats, (queries[number].source, queries[number].prefix)))

    def cut(number: int, found: Hypothesis) -> Hypothesis:
        if not _may_loop(found.ids):
            return found
        return found._replace(ids=_cut_loops(found.ids, allowed(number), vocabulary))

    def has_failed(number: int) -> bool:
        best, limit = results[number][0], queries[number].length_limit(settings)
        if best.score * (len(best.ids) + 1) ** (settings.length_penalty - 1) < GUESSING:
            return False
        return (len(best.ids) + 1 >= limit or cut(number, best) != best) and allowed(number) <= 3

    if failed := list(filter(has_failed, range(len(queries)))):
        strict = settings.model_copy(update={"no_repeat": _RETRY_NO_REPEAT})
        retried = engine.search([queries[number] for number in failed], strict, sampling)
        for number, hypotheses in zip(failed, retried, strict=True):
            results[number] = hypotheses or results[number]
    return [[cut(number, each) for each in found] for number, found in enumerate(results)]


def _may_loop(ids: list[int]) -> bool:
    """A phrase that stands three times has a pair of neighbours that stands twice."""
    return len(set(ids)) + 1 < len(ids) and len(set(itertools.pairwise(ids))) + 1 < len(ids)


def _most_repeats(ids: Sequence[int]) -> int:
    found = _REPEATED.finditer("".join(map(chr, ids)))
    return max((len(match[0]) // len(match[1]) for match in found), default=1)


def _cut_loops(ids: list[int], most: int, vocabulary: Vocabulary) -> list[int]:
    """No phrase may follow itself until it stands more than `most` times."""

    def shortened(loop: re.Match[str]) -> str:
        tokens = vocabulary.spell(list(map(ord, loop[1])))
        is_phrase = has_letters("".join(tokens)) and any(map(vocabulary.starts_word, tokens))
        return loop[0][: len(loop[1]) * (most if is_phrase else max(most, _WITHIN_A_WORD))]

    cut = re.sub(rf"(?s)(.+?)\1{{{most},}}", shortened, "".join(map(chr, ids)))
    # A loop within a longer loop hides it until the next round.
    return ids if len(cut) == len(ids) else _cut_loops(list(map(ord, cut)), most, vocabulary)
