from collections import Counter
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from duolect.text.merging import frequent_joins


def plain_joins(words, least):
    words = [(list(cut), count) for cut, count in words.items()]
    while True:
        counts = Counter(join for cut, n in words for join in list(pairwise(cut)) * n)
        best = min(counts, key=lambda join: (-counts[join], join), default=None)
        if counts[best] < least:
            return
        yield best
        for cut, _ in words:
            for place in range(len(cut)):
                if tuple(cut[place : place + 2]) == best:
                    cut[place : place + 2] = ["".join(best)]


@given(st.dictionaries(st.text("abc", max_size=9).map(tuple), st.integers(1, 5)), st.integers(1, 4))
def test_joins_are_those_of_counting_afresh_each_time(words, least):
    assert list(frequent_joins(words, least)) == list(plain_joins(words, least))
