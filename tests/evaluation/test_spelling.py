import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect.evaluation.spelling import Speller

WORDS = st.lists(st.text("abcé", min_size=1, max_size=6), max_size=20)


@given(WORDS, st.binary(min_size=3, max_size=3))
def test_the_chances_of_the_next_byte_sum_to_one(words, context):
    speller = Speller(words)
    for before in (context, b"  a", b"   "):
        assert sum(speller.chance(before + bytes([n])) for n in range(256)) == pytest.approx(1)


def test_a_word_like_the_known_ones_is_cheaper():
    speller = Speller(["walking", "talking", "talked", "stalk"])
    assert speller.cost("walked") < speller.cost("dekwla") < Speller([]).cost("dekwla") * 1.5
    assert Speller([]).cost("ab") == pytest.approx(3 * math.log(256))
