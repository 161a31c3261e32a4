"""The bare network: each line goes in as it is."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from duolect.errors import InputError
from duolect.translation.options import TranslationOptions
from duolect.translation.results import Translation
from duolect.translation.route import MAX_TOKENS, Candidate, Route, Sentence


def translate_raw(
    texts: Sequence[str], route: Route, options: TranslationOptions
) -> Iterator[Translation]:
    lines = list(
        dict.fromkeys(line.strip() and line for text in texts for line in text.split("\n"))
    )
    lines = list(filter(None, lines))
    encoded = route.encode(lines)
    if (longest := max(map(len, encoded), default=0)) > MAX_TOKENS:
        raise InputError(
            f"A line has {longest} tokens, and --raw takes {MAX_TOKENS}. Leave --raw out."
        )
    prefix = options.prefix.strip()
    sentences = [
        Sentence(line, tuple(ids), prefix) for line, ids in zip(lines, encoded, strict=True)
    ]
    found = dict(zip(lines, route.candidates(sentences, options.nbest), strict=True))
    for text in texts:
        best, *others = found.get(text) or _by_rank(
            [found.get(line) or [Candidate(line, 0.0)] for line in text.split("\n")]
        )
        yield Translation(*best, tuple(others), route.confidence(best.score, text))


def _by_rank(ranked: Sequence[list[Candidate]]) -> Iterator[Candidate]:
    for rank in range(max(map(len, ranked))):
        texts, scores = zip(*(own[min(rank, len(own) - 1)] for own in ranked), strict=True)
        yield Candidate("\n".join(texts), fmean([*filter(None, scores)] or [0.0]))
