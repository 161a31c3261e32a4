"""Byte-pair encoding that goes on from where a vocabulary stopped."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

Cut = tuple[str, ...]  # the pieces of a word
Join = tuple[str, str]


def frequent_joins(words: Mapping[Cut, int], least: int) -> Iterator[Join]:
    """Join the commonest neighbours, again and again, while they meet at least `least` times."""
    cuts, weights = list(words), list(words.values())
    counts, places = Counter[Join](), defaultdict[Join, set[int]](set)

    def tally(number: int, sign: int) -> list[Join]:
        joins = list(pairwise(cuts[number]))
        for join in joins:
            counts[join] += sign * weights[number]
            places[join].add(number)
        return joins

    for number in range(len(cuts)):
        tally(number, 1)
    queue = sorted((-count, join) for join, count in counts.items())
    while queue and -queue[0][0] >= least:
        negative, best = heapq.heappop(queue)
        if counts[best] != -negative:  # a later entry has its true count
            continue
        changed = set()
        for number in places.pop(best):
            changed.update(tally(number, -1))
            cuts[number] = _joined(cuts[number], best)
            changed.update(tally(number, 1))
        for join in changed:
            if counts[join] >= least:
                heapq.heappush(queue, (-counts[join], join))
        yield best


def _joined(cut: Cut, join: Join) -> Cut:
    pieces: list[str] = []
    for piece in cut:
        if pieces and (pieces[-1], piece) == join:
            pieces[-1] += piece
        else:
            pieces.append(piece)
    return tuple(pieces)
