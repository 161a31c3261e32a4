"""Following the relations that a question names. It needs no training, so any relation works."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from duolect.dialogue.knowledge.graph import Graph, Link, Mention, distinct
from duolect.dialogue.knowledge.questions import MOST_HOPS, Path, Question, Search
from duolect.dialogue.script import Answer
from duolect.dialogue.wording import terms_of, words_of

_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")


def answers_by_name(question: Question, graph: Graph, most: int) -> list[Answer]:
    """Two of the question's terms must be accounted for, for each one that is not."""
    found = []
    for mention in question.mentions:
        terms = _outwards(question, mention)
        for left, path in _paths(graph, np.array(mention.nodes), terms, question, mention):
            if 3 * len(left) <= len(terms) and not _holds_name(left, question, mention):
                found.append((len(left), len(path), mention, path))
    if not found:
        return []
    *_, mention, path = min(found, key=lambda each: each[:2])
    return Search([(mention, path)], graph).answers(most)


def _outwards(question: Question, mention: Mention) -> list[str]:
    """In the order of the hops, as in "the age of the son of Ada's brother"."""
    words = question.words
    ordered = [*words[mention.stop :], *words[: mention.start][::-1]]
    return [term for word in ordered for term in terms_of(word)]


def _holds_name(terms: list[str], question: Question, mention: Mention) -> bool:
    """An answer that ignores a second entity answers another question."""
    others = (
        question.words[each.start : each.stop] for each in question.mentions if each != mention
    )
    return any(set(terms).issuperset(terms_of(" ".join(words))) for words in others)


def _paths(
    graph: Graph,
    nodes: np.ndarray,
    terms: list[str],
    question: Question,
    mention: Mention,
    path: Path = (),
) -> Iterator[tuple[list[str], Path]]:
    """Each with the terms that it leaves over, the likeliest first."""
    if len(path) == MOST_HOPS or not terms:
        return
    links = [graph.links[number] for number in distinct(graph.edges(nodes).links).tolist()]
    named = [link for link in links if _terms(link.relation).intersection(terms)]
    # "The father of Ada" is not the one whose father she is.
    if path or _is_owner(question, mention):
        named = [link for link in named if link.backwards == (words_of(link.relation)[-1] == "of")]
    for link in sorted(named, key=lambda link: _distance(link, terms)):
        left = list(terms)
        for term in _terms(link.relation).intersection(terms):
            left.remove(term)  # once, as there may be a father's father
        longer = (*path, (link,))
        yield left, longer
        yield from _paths(graph, graph.follow(nodes, (link,)), left, question, mention, longer)


def _is_owner(question: Question, mention: Mention) -> bool:
    before, after = question.words[: mention.start][-2:], question.words[mention.stop :][:1]
    return before[-1:] == ["of"] or before == ["of", "the"] or after in (["s"], ["的"])


def _distance(link: Link, terms: list[str]) -> tuple[int, bool, int]:
    own = _terms(link.relation)
    first = next(place for place, term in enumerate(terms) if term in own)
    return first, link.backwards, len(own.difference(terms))


@cache
def _terms(relation: str) -> frozenset[str]:
    return frozenset(terms_of(_CAMEL_CASE.sub(" ", relation)))
