"""How much of a budget is spent, and the learning rate at that point."""

import math
import time

from duolect.training.progress import Progress
from duolect.training.settings import TrainingSettings

_HALVINGS = 5
_SPANS_AT_FIRST = 5
_LEAST_TRAINING_SHARE = 0.25  # of a budget in minutes, even if preparation used it all


class Budget:
    def __init__(self, settings: TrainingSettings, examples: int, started: float) -> None:
        """`started` is the `time.monotonic()` at which the command began."""
        self._settings, self._examples, self._origin = settings, examples, started
        self._limit = 60 * (settings.minutes or 0)
        self.reserve = 0.0  # seconds to leave for the last validation and the save
        self.goal = 1.0  # the share at which the present leg ends
        self._deadline = math.inf  # of that leg

    def aim(self, goal: float, portion: float) -> None:
        """Reach the share `goal` in this portion of the time that is left."""
        now = self.seconds()
        self.goal, self._deadline = goal, now + portion * (self._limit - now)

    def resume(self, progress: Progress) -> None:
        """Count the time of earlier attempts as spent."""
        self._origin -= progress.seconds
        least = _LEAST_TRAINING_SHARE * (1 - progress.done) * self._limit
        self._limit = max(self._limit, self.seconds() + least)

    def seconds(self) -> float:
        return time.monotonic() - self._origin

    def done_after(self, progress: Progress, step_seconds: float) -> float:
        """The share that is spent once the step that `progress` already counts has run."""
        if self._settings.steps:
            return progress.step / self._settings.steps
        if self._settings.epochs:
            return min(1, progress.examples / (self._settings.epochs * self._examples))
        # What is left of the schedule is spread over the time that is left, so that pauses
        # and changes of speed bend it instead of cutting its end off.
        left = min(self._limit, self._deadline) - self.reserve - self.seconds()
        if left <= step_seconds:
            return self.goal
        return self.goal - (self.goal - progress.done) * (1 - step_seconds / left)

    def seconds_left(self, progress: Progress) -> float:
        if self._settings.minutes:
            return max(0, self._limit - self.seconds())
        return progress.step_seconds * (1 - progress.done) / progress.done + self.reserve


def rate_scale(done: float, settings: TrainingSettings) -> float:
    """The learning rate over its peak: up in a line, level, then down to zero, or by halves."""
    rising = done / settings.warm_up if settings.warm_up else 1
    falling = (1 - done) / settings.cool_down if settings.cool_down else 1
    if settings.schedule == "halving" and falling < 1:
        falling = 0.5 ** math.ceil(_HALVINGS * (1 - falling))
    return min(rising, 1, falling)


def average_share(before: float, done: float, settings: TrainingSettings) -> float:
    """Of a step's weights in the running average, whose span starts short to forget the start."""
    span = min(settings.averaging, done / _SPANS_AT_FIRST)
    return min(1, (done - before) / span) if span else 1
