import math

import pytest

from duolect.training.budget import Budget, average_share, rate_scale
from duolect.training.progress import Progress
from duolect.training.settings import TrainingSettings


@pytest.fixture
def clock(monkeypatch):
    now = [100.0]
    monkeypatch.setattr("duolect.training.budget.time.monotonic", lambda: now[0])
    return now


def run_to_the_end(clock, progress, pause_at=None):
    budget = Budget(TrainingSettings(minutes=1), examples=10, started=100)
    budget.resume(progress)
    budget.reserve = 2
    while progress.done < 1:
        progress.done = budget.done_after(progress, step_seconds=0.5)
        progress.step += 1
        clock[0] += 10 if progress.step == pause_at else 0.5
    return clock[0] - 100


def test_minutes_cover_preparation_pauses_and_the_reserve(clock):
    clock[0] += 7
    assert run_to_the_end(clock, Progress(), pause_at=20) == 58


def test_a_resumed_run_gets_only_the_time_that_is_left(clock):
    assert run_to_the_end(clock, Progress(seconds=40, done=0.6)) == 18


def test_slow_preparation_still_leaves_time_to_train(clock):
    clock[0] += 70
    assert run_to_the_end(clock, Progress()) == 70 + 15 - 2


def test_the_rate_rises_holds_and_falls_to_zero():
    settings = TrainingSettings(warm_up=0.1, cool_down=0.5)
    rates = [rate_scale(done, settings) for done in (0, 0.05, 0.1, 0.5, 0.75, 1)]
    assert rates == pytest.approx([0, 0.5, 1, 1, 0.5, 0])


def test_the_halving_schedule_halves_five_times_in_the_cool_down():
    settings = TrainingSettings(warm_up=0, cool_down=0.5, schedule="halving")
    rates = [rate_scale(done, settings) for done in (0.1, 0.49, 0.55, 0.65, 0.99)]
    assert rates == [1, 1, 1 / 2, 1 / 4, 1 / 32]


def test_the_average_has_forgotten_the_first_weights_by_an_early_validation():
    shares = [average_share(n / 1000, (n + 1) / 1000, TrainingSettings()) for n in range(1000)]
    assert math.prod(1 - share for share in shares[50:100]) < 0.05
    assert shares[-1] == pytest.approx(0.001 / 0.05)
