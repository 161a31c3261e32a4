"""How probable a model finds given translations."""

from collections.abc import Iterable, Sequence

from duolect.corpus.encoding import encode_pairs
from duolect.corpus.pair import Pair, sides_of
from duolect.translation.route import MAX_TOKENS, Route


def as_read_by(route: Route, pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs, normalised as the route's network was trained to see them."""
    sources, targets = sides_of(pairs)
    sides = zip(route.normalise_sources(sources), route.normalise_targets(targets), strict=True)
    return [Pair(*texts, route.direction) for texts in sides]


def token_log_probs(route: Route, pairs: Sequence[Pair]) -> list[list[float]]:
    """Of the tokens of each target, its end included."""
    examples = [
        example._replace(source=example.source[:MAX_TOKENS], target=example.target[:MAX_TOKENS])
        for example in encode_pairs(pairs, route.codec)
    ]
    given = len(route.codec.target_prefix(route.direction))
    return [each[given:] for each in route.log_probs(examples)]


def loss_of(log_probs: Iterable[Sequence[float]]) -> float:
    """Nats for each token. The perplexity is e to this power."""
    tokens = [token for sentence in log_probs for token in sentence]
    return -sum(tokens) / len(tokens)


def mean_loss(route: Route, pairs: Sequence[Pair]) -> float:
    return loss_of(token_log_probs(route, pairs))
