"""The training loop: steps until the budget is spent, with validation, checkpoints and recovery."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor

from duolect.corpus.store import TokenStore
from duolect.device import is_out_of_memory
from duolect.errors import TrainingError
from duolect.models.batch import Batch
from duolect.models.manifest import Validation
from duolect.models.seq2seq import Network
from duolect.training.adapting import merged, restrict
from duolect.training.batching import BatchStream, Draft, arranger_for
from duolect.training.budget import Budget, average_share, rate_scale
from duolect.training.checkpoint import load_checkpoint, save_checkpoint
from duolect.training.interrupts import deferred_interrupt
from duolect.training.learner import Learner
from duolect.training.loss import Loss
from duolect.training.noise import SourceNoise
from duolect.training.observer import Observer
from duolect.training.pretrained import PretrainedRows
from duolect.training.progress import Cursor, HistoryEntry, Progress, improves
from duolect.training.seeding import count_target_tokens, seed_from_counts
from duolect.training.settings import TrainingSettings
from duolect.training.team import ALONE, Team

log = logging.getLogger(__name__)

_CHECKPOINTS = 10  # in a run, at least
_CHECKPOINT_SECONDS = 300  # between two, at most
_LOSS_CHECK_STEPS = 10  # reading the loss makes a GPU wait
_RECOVERIES = 3
_EXIT_SECONDS = 1.5  # to save the model, and for Python to start and stop
_CPU_PART_TOKENS = 1024  # larger parts fall out of the cache, and the kernel kills what swells


class Trainer:
    """Trains `network` on `store`, going on from `checkpoint` if that file exists.

    Call `run`, or else `begin`, `run_leg` for each set of examples, and `best`.
    """

    def __init__(
        self,
        network: Network,
        store: TokenStore,
        settings: TrainingSettings,
        *,
        start_id: int,
        checkpoint: Path,
        validate: Callable[[Network], Validation],
        replaces_best: Callable[[Validation, Progress], bool] = improves,
        pretrained: Sequence[PretrainedRows] = (),
        noise: SourceNoise | None = None,
        observers: Sequence[Observer] = (),
        started: float | None = None,
        team: Team = ALONE,
    ) -> None:
        self._settings, self._checkpoint, self._team = settings, checkpoint, team
        self._store, self._start_id, self._noise = store, start_id, noise
        self._validate, self._replaces_best = validate, replaces_best
        self._observers = observers if team.leads else ()
        self.budget = Budget(settings, store.epoch_size, started or time.monotonic())
        is_resumed = team.lead(checkpoint.exists)
        counts = count_target_tokens(store, len(network.output_layer()[1]))
        if settings.seed_embeddings and not is_resumed:
            seed_from_counts(network, store, counts)
        for rows in pretrained:
            rows.write()
        restrict(network, settings)
        loss = Loss(counts.to(network.device), settings.label_smoothing, settings.softmax_samples)
        frozen = pretrained if settings.freeze_vectors else ()
        self._learner = Learner(network, loss, settings, frozen, team)
        self._best = {name: t.to("cpu", copy=True) for name, t in network.state_dict().items()}
        self.progress = Progress(parts=_least_parts(network, store, settings))
        if is_resumed:
            self._restore()
        self.budget.resume(self.progress)
        self._last_step_seconds = 1e-3

    def run(self) -> Network:
        """Spend the rest of the budget, and return the network with its best weights."""
        self.begin()
        self.run_leg(0, self._store)
        return self.best()

    def begin(self) -> None:
        self._save()
        for observer in self._observers:
            observer.began(self.progress)

    def run_leg(self, leg: int, store: TokenStore, goal: float = 1, portion: float = 1) -> None:
        """Train on `store` until the share `goal` of the schedule, and validate there.

        Under a budget in minutes, it takes this `portion` of the time that is left.
        """
        if self.progress.leg != leg:
            self.progress.leg, self.progress.cursor = leg, Cursor()
            self._save()
        arranger = arranger_for(self._learner.network, store, self._settings)
        self._stream = BatchStream(
            store, arranger, self._start_id, self._settings.seed, self._noise
        )
        self._drafts = self._stream.starting_at(self.progress.cursor)
        self.budget.aim(goal, portion)
        with deferred_interrupt() as interrupted:
            while self.progress.done < goal:
                before = self.progress.done
                self._step()
                stop, is_due = self._team.lead(lambda: (interrupted.is_set(), self._save_is_due()))
                self._after_step(before, must_save=stop or is_due)
                if stop:
                    raise KeyboardInterrupt

    def best(self) -> Network:
        """It ends the training."""
        self._learner.average.load_state_dict(self._best)
        return self.average

    @property
    def average(self) -> Network:
        """The running average of the weights, which is what is validated and kept."""
        return merged(self._learner.average)

    def _step(self) -> None:
        progress, settings, began = self.progress, self._settings, time.monotonic()
        drafts = [self._next_draft() for _ in range(settings.accumulation)]
        progress.step += 1
        done = self._team.lead(lambda: self.budget.done_after(progress, self._last_step_seconds))
        own = range(self._team.rank, len(drafts), self._team.size)
        self._accumulate({number: drafts[number].build() for number in own})
        self._learner.update(
            rate_scale((progress.done + done) / 2, settings) / 2**progress.recoveries,
            average_share(progress.done, done, settings),
        )
        progress.done, progress.seconds = done, self.budget.seconds()
        self._last_step_seconds = time.monotonic() - began
        progress.step_seconds += self._last_step_seconds

    def _next_draft(self) -> Draft:
        draft, self.progress.cursor = next(self._drafts)
        self.progress.examples += len(draft.layout.numbers)
        self.progress.target_tokens += draft.target_tokens
        return draft

    def _accumulate(self, batches: dict[int, Batch]) -> None:
        progress = self.progress
        while True:
            parts = {
                hash((self._settings.seed, progress.step, number, place)): part  # its seed
                for number, batch in batches.items()
                for place, part in enumerate(batch.split(progress.parts))
            }
            try:
                return self._learner.accumulate([*parts.values()], progress.done, [*parts])
            except RuntimeError as error:
                if not is_out_of_memory(error):
                    raise
            # One process cannot start a step again while the others wait in the middle of it.
            if self._team.size > 1 or all(len(part.gold) == 1 for part in parts.values()):
                raise TrainingError(
                    "A batch does not fit in memory. Choose a smaller --preset, or lower "
                    "training.batch_tokens or corpus.max_tokens with --set."
                )
            progress.parts *= 2
            log.info("A batch does not fit in memory: splitting it in %d.", progress.parts)

    def _save_is_due(self) -> bool:
        return self.progress.seconds - self._saved_at > _CHECKPOINT_SECONDS

    def _after_step(self, before: float, *, must_save: bool) -> None:
        progress = self.progress
        validating = progress.done >= self.budget.goal
        validating = validating or _crosses(before, progress.done, self._settings.validations)
        saving = must_save or validating or _crosses(before, progress.done, _CHECKPOINTS)
        if saving or progress.step % _LOSS_CHECK_STEPS == 0:
            loss, weight = self._learner.take_totals()
            if not math.isfinite(loss) or (saving and not self._learner.is_finite()):
                return self._recover()
            progress.loss_total += loss
            progress.loss_weight += weight
        began = time.monotonic()
        if validating and not self._validation_passes():
            return self._recover()
        if saving:
            self._save()
        if validating:
            for observer in self._observers:
                observer.validated(progress)
            self.budget.reserve = 1.2 * (time.monotonic() - began) + _EXIT_SECONDS
        for observer in self._observers:
            observer.stepped(progress, self.budget.seconds_left(progress))
        return None

    def _validation_passes(self) -> bool:
        progress, valid = self.progress, self._team.lead(lambda: self._validate(self.average))
        if not math.isfinite(valid.loss):
            return False
        entry = HistoryEntry(
            step=progress.step,
            epochs=progress.examples / self._store.epoch_size,
            seconds=self.budget.seconds(),
            train_loss=progress.train_loss,
            target_tokens_per_second=progress.target_tokens_per_second,
            valid=valid,
        )
        progress.history.append(entry)
        progress.loss_total = progress.loss_weight = 0.0
        has_rival = progress.best and self._settings.keep_best
        if not has_rival or self._replaces_best(valid, progress):
            progress.best = entry
            for name, tensor in self._learner.average.state_dict().items():
                self._best[name].copy_(tensor)
        return True

    def _recover(self) -> None:
        failed = self.progress
        if failed.recoveries == _RECOVERIES:
            raise TrainingError(
                f"The loss is not a number at step {failed.step}, even with the learning rate "
                f"halved {_RECOVERIES} times. Lower training.muon_rate and training.adam_rate "
                "with --set, and add --overwrite."
            )
        self._restore()
        self._drafts = self._stream.starting_at(self.progress.cursor)
        self.progress.recoveries = failed.recoveries + 1
        self._save()
        log.warning(
            "The loss is not a number at step %d. Going back to step %d, at half the rate.",
            failed.step,
            self.progress.step,
        )

    def _tensors(self) -> dict[str, Tensor]:
        best = {f"best.{name}": tensor for name, tensor in self._best.items()}
        return {**self._learner.tensors(), **best}

    def _save(self) -> None:
        self._saved_at = self.progress.seconds = self.budget.seconds()
        self._team.lead(lambda: save_checkpoint(self._checkpoint, self._tensors(), self.progress))

    def _restore(self) -> None:
        self.progress = load_checkpoint(self._checkpoint, self._tensors())
        self._team.gathered(None)  # the leader must not replace the file before all have read it


def _least_parts(network: Network, store: TokenStore, settings: TrainingSettings) -> int:
    if network.device.type != "cpu":
        return 1
    # A recurrent network works on one time step at once, so it needs more rows to be fast.
    part = _CPU_PART_TOKENS * torch.get_num_threads() * (1 if network.packs_rows else 4)
    return max(1, arranger_for(network, store, settings).batch_tokens // part)


def _crosses(before: float, after: float, marks: int) -> bool:
    """Whether one of `marks` evenly spaced points lies in (before, after]."""
    return math.floor(before * marks + 1e-9) < math.floor(after * marks + 1e-9)
