"""Measures of replies that translation has no use for. Each is in percent."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from duolect.dialogue.knowledge.graph import Graph
from duolect.dialogue.script import Exchange
from duolect.dialogue.wording import key_of, words_of


def accuracy(
    replies: Sequence[str], exchanges: Sequence[Exchange], graphs: Iterable[Graph] = ()
) -> float:
    """Case and marks do not count.

    A question has several right answers if it is asked again, or if its answer is a list of names
    from its graph. `graphs` has one for each exchange.
    """
    right = defaultdict[object, set[str]](set)
    for exchange in exchanges:
        right[exchange.situation].update(map(_form, (exchange.reply, *exchange.also_right)))
    for exchange, graph in zip(exchanges, graphs, strict=False):
        listed = graph.listed(exchange.reply)
        right[exchange.situation].update(_form(graph.names[node]) for node in listed)
    pairs = zip(replies, exchanges, strict=True)
    return 100 * sum(_form(reply) in right[each.situation] for reply, each in pairs) / len(replies)


def distinct_share(replies: Sequence[str], size: int) -> float:
    """Of all runs of `size` words, how many differ (Li et al. 2016)."""
    runs = [
        tuple(words[start : start + size])
        for words in map(words_of, replies)
        for start in range(len(words) - size + 1)
    ]
    return 100 * len(set(runs)) / max(1, len(runs))


def commonest_share(replies: Sequence[str]) -> float:
    return 100 * max(Counter(map(_form, replies)).values()) / len(replies)


def entity_f1(replies: Sequence[str], references: Sequence[str], graphs: Iterable[Graph]) -> float:
    """Over the names of each turn's graph, counted across all replies."""
    shared = total = 0
    for reply, reference, graph in zip(replies, references, graphs, strict=False):
        given, wanted = graph.nodes_in([reply]), graph.nodes_in([reference])
        shared, total = shared + len(given & wanted), total + len(given) + len(wanted)
    return 200 * shared / max(1, total)


def _form(text: str) -> str:
    return key_of(text) or text
