"""Where a run stands. With the tensors of a checkpoint, it is all that a resume needs."""

from typing import NamedTuple

from pydantic import BaseModel

from duolect.models.manifest import Validation


class Cursor(NamedTuple):
    """The place of a batch in the endless stream of them."""

    epoch: int = 0
    pool: int = 0
    batch: int = 0


class HistoryEntry(BaseModel):
    step: int
    epochs: float
    seconds: float
    train_loss: float
    target_tokens_per_second: float
    valid: Validation


class Progress(BaseModel):
    step: int = 0
    done: float = 0.0  # the share of the budget that is spent
    leg: int = 0  # of a run that changes its examples along the way
    cursor: Cursor = Cursor()  # of the next batch
    examples: int = 0
    target_tokens: int = 0
    seconds: float = 0.0  # of the whole command, over all its attempts
    step_seconds: float = 0.0  # of those, the ones spent in training steps
    loss_total: float = 0.0  # since the last validation
    loss_weight: float = 0.0
    recoveries: int = 0  # from a loss that was not a number; each halves the learning rate
    parts: int = 1  # into which a batch is split to fit in memory
    history: list[HistoryEntry] = []
    best: HistoryEntry | None = None

    @property
    def train_loss(self) -> float:
        return self.loss_total / self.loss_weight if self.loss_weight else 0.0

    @property
    def target_tokens_per_second(self) -> float:
        return self.target_tokens / self.step_seconds if self.step_seconds else 0.0


def improves(new: Validation, progress: Progress) -> bool:
    """Loss rises before BLEU stops rising, and BLEU is noisy, so either one can speak for `new`."""
    assert progress.best
    best = progress.best.valid
    return new.loss <= best.loss or (new.bleu or 0) > (best.bleu or 0)
