import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect.corpus.pair import Pair
from duolect.cotraining.dictionary import AlignedWords, Dictionary
from duolect.cotraining.schedule import Schedule, is_better_round
from duolect.cotraining.synthesis import fault_of, weights_of
from duolect.models.direction import Direction
from duolect.models.manifest import Validation
from duolect.training.progress import HistoryEntry, Progress

WAY = Direction("de", "en")


@given(st.lists(st.tuples(st.floats(-8, 0), st.integers(1, 200)), min_size=1, max_size=5))
def test_weights_match_their_definitions(candidates):
    means, lengths = map(np.array, zip(*candidates, strict=True))
    totals = [mean * length for mean, length in candidates]
    shifted = [math.exp(total - max(totals)) for total in totals]
    expected = {
        "uniform": [1 / len(totals)] * len(totals),
        "probability": [math.exp(total) for total in totals],
        "normalised": [math.exp(mean) / len(totals) for mean in means],
        "posterior": [each / sum(shifted) for each in shifted],
    }
    for weighting, weights in expected.items():
        assert weights_of(means, lengths, weighting) == pytest.approx(weights)


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("Ein Hund läuft über die Wiese.", None),
        ("", "empty"),
        ("a dog runs over the meadow", "copied"),
        ("Ein Hund.", "ratio"),
        ("Ein Hund und und und und und.", "looping"),
    ],
)
def test_faulty_synthetic_pairs_are_named(source, fault):
    assert fault_of(Pair(source, "A dog runs over the meadow.", WAY), ratio=1) == fault


def test_a_gloss_uses_the_users_entries_and_keeps_unknown_words(pairs):
    given = [*pairs[:300], Pair("Zeppelin", "airship", WAY, is_term=True)]
    dictionary = Dictionary.learn(given, AlignedWords.of(given))
    assert dictionary.gloss("Hund, Zeppelin, Oslo.") == "Dog, airship, Oslo."
    assert dictionary.reversed().gloss("airship") == "Zeppelin"
    chances = [entry.probability for entry in dictionary.entries() if entry.source == "Hund"]
    assert sum(chances) == pytest.approx(1)


def progress_of(*rounds, best):
    history = [
        HistoryEntry(
            step=step, epochs=0, seconds=0, train_loss=0, target_tokens_per_second=0, valid=valid
        )
        for step, valid in enumerate(rounds)
    ]
    return Progress(history=history, best=history[best])


def both(forward, backward):
    parts = {"a": Validation(loss=2, bleu=forward), "b": Validation(loss=2, bleu=backward)}
    return Validation(loss=2, bleu=(forward + backward) / 2, by_corpus=parts)


def test_no_round_is_kept_that_is_worse_than_round_0_in_either_direction():
    progress = progress_of(both(20, 20), best=0)
    assert is_better_round(both(22, 20), progress)
    assert not is_better_round(both(30, 19), progress)


def test_the_rounds_end_when_validation_stalls():
    schedule, flat = Schedule(5, 0.2, 0.3, 100), [both(20, 20)] * 4
    assert [schedule.has_stalled(progress_of(*flat, best=n)) for n in (1, 2)] == [True, False]
    assert [schedule.goal(n) for n in (0, 5)] == pytest.approx([0.2, 1])
