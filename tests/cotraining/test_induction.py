import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect.cotraining.induction import induced_words

WORDS = range(60)


def text(seed, spelt):
    """Each word has its own few followers, the same in every text."""
    draw, sentences = random.Random(seed), []
    for _ in range(1_500):
        words = [draw.choice(WORDS)]
        for _ in range(8):
            words.append(draw.choice(random.Random(words[-1]).sample(WORDS, 4)))
        sentences.append(list(map(spelt, words)))
    return sentences


def latin(word):
    return chr(0x100 + word)


def chinese(word):
    return chr(0x4E00 + word)


@pytest.mark.parametrize("shared", [True, False])
def test_a_few_shared_or_given_words_unlock_a_cipher(shared):
    def spelt(word):
        return latin(word) if shared and word < 10 else chinese(word)

    key = [(latin(word), spelt(word)) for word in WORDS]
    found = induced_words(text(1, latin), text(2, spelt), [] if shared else key[:10])
    assert len({*found} & {*key}) > 0.9 * len(found) > 50


def test_nothing_is_guessed_from_texts_with_nothing_in_common():
    assert induced_words(text(1, latin), text(2, chinese)) == []


@given(*[st.lists(st.lists(st.sampled_from("abcd")), max_size=6)] * 2)
def test_any_texts_give_distinct_pairs_of_their_own_words(sources, targets):
    found = induced_words(sources, targets)
    assert len({*found}) == len(found)
    assert {source for source, _ in found} <= {word for own in sources for word in own}
    assert {target for _, target in found} <= {word for own in targets for word in own}
