import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect.decoding.request import Hypothesis, Query
from duolect.models.settings import SearchSettings
from duolect.translation.guard import guarded_search


class Engine:
    """Gives `first`, or `retried` when repeats are forbidden."""

    def __init__(self, first, retried, score):
        self.outputs, self.score = (first, retried), score

    def search(self, queries, settings, sampling):
        return [[Hypothesis(self.outputs[bool(settings.no_repeat)], self.score)] for _ in queries]


class Vocabulary:
    """Each id is a word, but for a few."""

    def spell(self, ids):
        return [{100: "0", 101: ".", 102: "I"}.get(token, " word") for token in ids]

    def starts_word(self, token):
        return not token.isalnum()


def guarded(source, first, retried=(99,), score=-1.0):
    engine = Engine(first, list(retried), score)
    return guarded_search(engine, [Query(source)], SearchSettings(), None, Vocabulary())[0][0].ids


def test_a_loop_is_searched_again():
    assert guarded([5, 6, 7], [4, *[8, 9] * 3]) == [99]


def test_output_that_runs_to_its_limit_is_searched_again():
    assert guarded([5], list(range(10, 21))) == [99]


def test_ordinary_output_and_a_doubled_word_are_left_alone():
    assert guarded([5, 6, 7], [4, 8, 8, 9, 4]) == [4, 8, 8, 9, 4]


@pytest.mark.parametrize("token", [100, 101, 102])
def test_digits_marks_and_letters_may_repeat_but_not_without_end(token):
    assert guarded([5, 6, 7], [4, *[token] * 9]) == [4, *[token] * 9]
    assert guarded(list(range(5, 30)), [token] * 40) == [99]


def test_repetition_that_is_in_the_source_is_kept_in_proportion():
    assert guarded([4, *[5, 6] * 5], [8, 9] * 5) == [8, 9] * 5
    assert guarded([4, *[5, 6] * 5], [8, 9] * 15) == [8, 9] * 6


@given(st.lists(st.integers(200, 60_000), min_size=1, max_size=4), st.integers(3, 30))
def test_no_endless_phrase_gets_out_even_if_the_retry_loops(phrase, times):
    assert len(guarded([1, 2, 3], phrase * times, phrase * times)) <= 2 * len(phrase)


def test_a_loop_that_is_only_a_guess_is_cut_without_a_second_search():
    assert guarded([5, 6, 7], [4, *[8, 9] * 9], score=-7.0) == [4, 8, 9, 8, 9]
