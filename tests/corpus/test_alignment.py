import math
import random
from collections import Counter

import pytest

from duolect.corpus import alignment
from duolect.corpus.alignment import NO_WORD, Aligner, agreed_links


def swapped_corpus(count, seed=0):
    """Word w translates as w + 100, and the first two words change places."""
    draw = random.Random(seed)
    sources = [draw.sample(range(40), draw.randint(3, 9)) for _ in range(count)]
    return sources, [[word + 100 for word in (b, a, *rest)] for a, b, *rest in sources]


def plain_counts(sources, targets):
    """The first expectation step, one cell at a time."""
    counts = Counter()
    for source, target in zip(sources, targets, strict=True):
        for j, word in enumerate(target):
            near = [
                math.exp(-4 * abs((i + 0.5) / len(source) - (j + 0.5) / len(target)))
                for i in range(len(source))
            ]
            counts[NO_WORD, word] += 0.08
            for origin, share in zip(source, near, strict=True):
                counts[origin, word] += 0.92 * share / sum(near)
    return counts


def test_a_step_matches_the_plain_sums(monkeypatch):
    monkeypatch.setattr(alignment, "_ITERATIONS", 1)
    monkeypatch.setattr(alignment, "_CONCENTRATION", 0)
    monkeypatch.setattr(alignment, "_discounted", lambda counts: counts)
    sources, targets = swapped_corpus(30)
    targets = [target[: 2 + number % 5] for number, target in enumerate(targets)]
    learnt, counts = Aligner.learn(sources, targets), plain_counts(sources, targets)
    assert len(learnt.keys) == len(counts)
    for key, chance in zip(learnt.keys.tolist(), learnt.chances, strict=True):
        origin, word = (key >> 32) - 1, key & 0xFFFFFFFF
        total = sum(count for (own, _), count in counts.items() if own == origin)
        assert chance == pytest.approx(counts[origin, word] / total, rel=1e-4)


@pytest.mark.parametrize("most_cells", [10**6, 5_000])
def test_links_follow_the_words_off_the_diagonal(monkeypatch, most_cells):
    monkeypatch.setattr(alignment, "_MOST_CELLS", most_cells)
    sources, targets = swapped_corpus(400)
    for source, links in zip(sources, agreed_links(sources, targets), strict=True):
        assert links == [(0, 1), (1, 0), *((i, i) for i in range(2, len(source)))]


def test_a_side_without_words_has_no_links():
    sources, targets = swapped_corpus(50)
    links = list(agreed_links([[], [1], *sources], [[101], [], *targets]))
    assert links[:2] == [[], []]
    assert all(links[2:])
