"""Triples as sorted arrays: finding names in a text, and following relations from them."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from duolect.dialogue.script import Fact
from duolect.dialogue.wording import FUNCTION_WORDS, key_of, spellings_of, word_spans, words_of

_LONGEST_NAME = 40  # words, or characters of Chinese
_PARTS_OF_A_NAME = 4  # in a list, where a name may hold commas of its own
_SET_APART = re.compile(r'\[[^][]+\]|"[^"]+"|“[^“”]+”|《[^《》]+》')


class Link(NamedTuple):
    """A relation, followed from subject to value or backwards."""

    relation: str
    backwards: bool = False

    def reversed(self) -> "Link":
        return Link(self.relation, not self.backwards)


Step = tuple[Link, ...]  # links that mean the same, such as a relation and its inverse, backwards


class Mention(NamedTuple):
    start: int  # among the words of its text
    stop: int
    nodes: tuple[int, ...]  # several, if names differ only in case or punctuation


class Edges(NamedTuple):
    owners: np.ndarray  # the place, among the nodes asked for, of the one that each leaves
    links: np.ndarray
    ends: np.ndarray


class Graph:
    def __init__(self, triples: Iterable[Sequence[str]]) -> None:
        nodes, relations = (defaultdict[str, int](count().__next__) for _ in range(2))
        numbered = ((nodes[head], relations[link], nodes[tail]) for head, link, tail in triples)
        heads, kinds, tails = np.fromiter(chain.from_iterable(numbered), np.int64).reshape(-1, 3).T
        self.names = list(nodes)
        self.links = [Link(name, backwards) for name in relations for backwards in (False, True)]
        self._numbers = {link: number for number, link in enumerate(self.links)}
        # Each triple stands twice, once from each end, in the order of node and then link.
        width = len(self.links)
        starts = np.concatenate([heads * width + 2 * kinds, tails * width + 2 * kinds + 1])
        order = starts.argsort()
        self._starts, self._ends = starts[order], np.concatenate([tails, heads])[order]
        self.degrees = np.bincount(self._ends, minlength=len(self.names))
        self._is_subject = np.bincount(heads, minlength=len(self.names)) > 0
        self._by_key: dict[str, tuple[int, ...]] = {}
        for node, key in enumerate(map(key_of, self.names)):
            self._by_key[key] = (*self._by_key.get(key, ()), node)
        self.mentions = lru_cache(maxsize=1_000)(self._mentions)  # earlier turns are read again

    def __len__(self) -> int:
        return len(self._ends) // 2

    def named(self, text: str) -> tuple[int, ...]:
        """The nodes whose name is the whole of `text`; the one so spelt, if there is one."""
        nodes = self._by_key.get(key_of(text), ())
        return tuple(node for node in nodes if self.names[node] == text) or nodes

    def listed(self, text: str) -> set[int]:
        """The nodes of a text that is a name, or a list of names with bars or commas."""
        mark = "|" if "|" in text else ","
        if (whole := self.named(text)) or mark not in text:
            return set(whole)
        parts, found = text.split(mark), set[int]()
        while parts:
            for size in range(min(_PARTS_OF_A_NAME, len(parts)), 0, -1):
                if nodes := self.named(mark.join(parts[:size]).strip()):
                    break
            else:
                return set()
            found.update(nodes)
            del parts[:size]
        return found

    def _mentions(self, text: str) -> list[Mention]:
        """The names in `text`, the surest first: those in brackets or quotes, then the longest.

        Where two overlap, the surer one counts.
        """
        words, spelt, set_apart = words_of(text), spellings_of(text), _spans_set_apart(text)
        found = [
            Mention(start, stop, self._as_spelt(nodes, text))
            for start in range(len(words))
            for stop in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1)
            if (nodes := self._by_key.get(" ".join(words[start:stop])))
            # A film may be called "Her", but only a capital or a mark shows that it is meant.
            if not FUNCTION_WORDS.issuperset(words[start:stop])
            or (start and spelt[start][0].isupper())
            or (start, stop) in set_apart
        ]
        chosen, taken = [], set[int]()
        for mention in sorted(found, key=lambda m: (m[:2] not in set_apart, m.start - m.stop)):
            if taken.isdisjoint(span := range(mention.start, mention.stop)):
                taken.update(span)
                chosen.append(mention)
        return chosen

    def _as_spelt(self, nodes: tuple[int, ...], text: str) -> tuple[int, ...]:
        """ "C++" and not "C", if the text says so. Lower case may be mere haste."""
        if not (exact := [self.names[node] for node in nodes if self.names[node] in text]):
            return nodes
        name = max(exact, key=len)
        return tuple(node for node in nodes if name in (self.names[node], self.names[node].lower()))

    def nodes_in(self, texts: Iterable[str]) -> set[int]:
        return {node for text in texts for each in self.mentions(text) for node in each.nodes}

    def is_subject(self, nodes: Sequence[int]) -> bool:
        return bool(self._is_subject[list(nodes)].any())

    def edges(self, nodes: np.ndarray) -> Edges:
        width = len(self.links)
        owners, places = self._between(nodes * width, (nodes + 1) * width)
        return Edges(owners, self._starts[places] % width, self._ends[places])

    def follow(self, nodes: np.ndarray, step: Step) -> np.ndarray:
        """The different nodes that one step leads to, in order."""
        links = np.array([self._numbers[link] for link in step if link in self._numbers], np.int64)
        starts = (nodes[:, None] * len(self.links) + links).ravel()
        return distinct(self._ends[self._between(starts, starts + 1)[1]])

    def _between(self, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each range of starts, its number and the places of its edges."""
        first = self._starts.searchsorted(low)
        sizes = self._starts.searchsorted(high) - first
        owners = np.arange(len(low)).repeat(sizes)
        return owners, np.arange(len(owners)) + (first + sizes - sizes.cumsum())[owners]

    def walk(
        self, nodes: Sequence[int], path: Iterable[Step], *, returns: bool = True
    ) -> list[np.ndarray]:
        """The nodes at the start and after each step. It may be kept from coming back."""
        layers = [np.array(nodes, np.int64)]
        for step in path:
            ends = self.follow(layers[-1], step)
            layers.append(ends if returns else ends[~np.isin(ends, nodes)])
        return layers

    def trace(self, layers: list[np.ndarray], path: Sequence[Step], end: int) -> list[Fact]:
        """The facts along one way of a walk, to `end`."""
        facts = []
        for layer, step in zip(layers[-2::-1], reversed(path), strict=True):
            ways = ((link, self.follow(np.array([end]), (link.reversed(),))) for link in step)
            link, start = next(
                (link, int(node)) for link, nodes in ways for node in nodes[np.isin(nodes, layer)]
            )
            subject, value = (end, start) if link.backwards else (start, end)
            facts.append(Fact(self.names[subject], link.relation, self.names[value]))
            end = start
        return facts[::-1]

    def steps(self) -> list[Step]:
        """One for each link. A relation and another that is its inverse share theirs."""
        width, size = len(self.links), len(self.names)
        pairs, links = self._starts // width * size + self._ends, self._starts % width
        order = links.argsort(stable=True)
        groups = np.split(pairs[order], links[order].searchsorted(np.arange(1, width)))
        alike = defaultdict[bytes, list[Link]](list)
        for link, own in zip(self.links, groups, strict=False):
            alike[distinct(own).tobytes()].append(link)
        return [step for same in alike.values() for step in _inverses_joined(same)]


def _spans_set_apart(text: str) -> set[tuple[int, int]]:
    starts = [start for start, _ in word_spans(text)]
    marked = (found.span() for found in _SET_APART.finditer(text))
    return {(bisect(starts, start), bisect(starts, stop - 1)) for start, stop in marked}


def _inverses_joined(same: list[Link]) -> list[Step]:
    """Links that join the same nodes. Two that run the same way may do so by chance."""
    if len(same) == 2 and same[0].backwards != same[1].backwards:
        return [tuple(sorted(same, key=lambda link: link.backwards))]
    return [(link,) for link in same]


def distinct(values: np.ndarray) -> np.ndarray:
    """`np.unique`, at a fraction of its cost on short arrays and on long ones."""
    values = np.sort(values)
    return values[np.concatenate([[True], values[1:] != values[:-1]])[: len(values)]]
