"""How the budget is shared out over the rounds, and when they end."""

import math
from dataclasses import dataclass
from typing import Self

from duolect.cotraining.settings import EmSettings
from duolect.models.manifest import Validation
from duolect.training.progress import Progress, improves

_LEAST_ROUNDS, _MOST_ROUNDS = 3, 20  # unless the user says how many
_LEAST_STEPS = 300  # in such a round
_REAL_PASSES = 10  # that the real pairs get before synthetic ones take the larger part
_MOST_REAL_SHARE = 0.6
_LEAST_PATIENCE = 2


@dataclass(frozen=True)
class Schedule:
    rounds: int
    first_share: float
    real_share: float
    sentences: int  # of monolingual text that a round has time to learn from

    @classmethod
    def after_round_zero(
        cls, settings: EmSettings, steps: int, seen: int, real: int, mono: int
    ) -> Self:
        """Round 0 saw `seen` examples in `steps`, which tells what the rest of the budget holds.

        By default the text is translated anew for each pass over it.
        """
        later = (1 - settings.first_share) / settings.first_share
        real_share = max(
            settings.real_share, min(_REAL_PASSES * real / (seen * later), _MOST_REAL_SHARE)
        )
        sentences = seen * later * (1 - real_share) / settings.candidates
        rounds = settings.rounds
        if rounds is None:
            rounds = min(max(round(sentences / mono), _LEAST_ROUNDS), _MOST_ROUNDS)
            rounds = max(1, min(rounds, int(steps * later / _LEAST_STEPS)))
        return cls(rounds, settings.first_share, real_share, math.ceil(sentences / max(1, rounds)))

    def goal(self, number: int) -> float:
        """The share of the learning-rate schedule that is spent when that round ends."""
        return 1 - (1 - self.first_share) * (1 - number / self.rounds)

    def has_stalled(self, progress: Progress) -> bool:
        assert progress.best
        since_best = sum(entry.step > progress.best.step for entry in progress.history)
        return since_best >= max(_LEAST_PATIENCE, self.rounds // 3)


def is_better_round(new: Validation, progress: Progress) -> bool:
    """No direction may pay for the other's gain by falling below round 0."""
    first = progress.history[0].valid
    now, then = ([*(each.by_corpus or {"": each}).values()] for each in (new, first))
    has_fallen = any((a.bleu or 0) < (b.bleu or 0) for a, b in zip(now, then, strict=True))
    return improves(new, progress) and not has_fallen
