"""What a training run leaves in its run folder for people to read."""

import hashlib
import itertools
import json
import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from duolect.corpus.pair import Pair
from duolect.corpus.preparation import Prepared
from duolect.evaluation.diagnosis import diagnose
from duolect.evaluation.overlap import save_fingerprints
from duolect.evaluation.report.pictures import png
from duolect.evaluation.report.training import TrainingPage, curves
from duolect.evaluation.validation import quick_translations
from duolect.files import write_atomically
from duolect.models.manifest import RunIdentity
from duolect.text.codec import Codec
from duolect.training.observer import Observer
from duolect.training.progress import HistoryEntry, Progress
from duolect.translation.translator import Translator
from duolect.workflows.next_command import NamedData, next_command
from duolect.workflows.run_folder import RunFolder, RunPlan, run_path

log = logging.getLogger(__name__)

_PICTURE_SECONDS = 60  # between two drawings of the PNG files, at least
_SAMPLE_CHARACTERS = 100  # a longer sample costs more to translate than it shows


@dataclass
class Reporting(Observer):
    """It only reads the network, so the weights are the same with it and without."""

    run: RunFolder
    plan: RunPlan
    prepared: Prepared
    translator: Callable[[], Translator]  # with the weights as they are now
    save_model: Callable[[Path], None]  # those weights, as a model folder
    data: NamedData = field(default_factory=dict)  # for the command to try next

    _epoch: int = field(default=0, init=False)
    _drawn_at: float = field(default=0.0, init=False)

    def began(self, progress: Progress) -> None:
        with _not_fatal("The fingerprints of the training pairs"):
            if not self._fingerprints.exists():
                save_fingerprints(self.prepared.store, self._fingerprints)
        with _not_fatal("The report"):
            if not progress.step:
                self._clear_away_earlier_run()
            # An attempt may have logged steps that its last checkpoint does not hold.
            shutil.rmtree(self.run.path / "tensorboard", ignore_errors=True)
        self._log_to_tensorboard(progress.history)
        self._epoch = progress.examples // self.prepared.store.epoch_size
        if self._epoch and not self._epoch_folder.exists():
            self._keep_epoch()
        if progress.history:
            self._refresh(progress)
        log.info("Each validation refreshes %s.", self.run.path / "report.html")

    def stepped(self, progress: Progress, seconds_left: float) -> None:
        before, self._epoch = self._epoch, progress.examples // self.prepared.store.epoch_size
        if self._epoch > before:
            self._keep_epoch()

    def validated(self, progress: Progress) -> None:
        self._log_to_tensorboard(progress.history[-1:])
        self._refresh(progress)

    @cached_property
    def _fingerprints(self) -> Path:
        return fingerprints_path(self.run.model.path, self.plan.identity, self.prepared.codec)

    def _clear_away_earlier_run(self) -> None:
        for name in ("report.html", "loss.png", "bleu.png", "throughput.png"):
            (self.run.path / name).unlink(missing_ok=True)
        if (kept := self._epoch_folder.parent).exists():
            names = (kept.with_name(f"{kept.name}-old-{number}") for number in itertools.count(1))
            moved = kept.rename(next(path for path in names if not path.exists()))
            log.info("The epochs that an earlier run kept are now in %s.", moved)

    @property
    def _epoch_folder(self) -> Path:
        return self.run.path / "checkpoints" / f"epoch-{self._epoch}"

    def _keep_epoch(self) -> None:
        if self.plan.config.report.keep_epochs:
            self.save_model(self._epoch_folder)

    def _log_to_tensorboard(self, entries: Sequence[HistoryEntry]) -> None:
        if self.plan.config.report.tensorboard and entries:
            with _not_fatal("The TensorBoard log"):
                _write_events(self.run.path / "tensorboard", entries)

    def _refresh(self, progress: Progress) -> None:
        is_finished = progress.done >= 1
        with _not_fatal("The report"):
            write_atomically(self.run.path / "report.html", self._page(progress).html())
            if is_finished:  # until now, the model that this run replaces needed its own
                for path in set(self.run.path.glob("pairs-*.hashes")) - {self._fingerprints}:
                    path.unlink()
        if is_finished or progress.seconds - self._drawn_at > _PICTURE_SECONDS:
            self._drawn_at = progress.seconds
            with _not_fatal("The PNG files"):
                for name, chart in curves(progress.history).items():
                    write_atomically(self.run.path / f"{name}.png", png(chart))

    def _page(self, progress: Progress) -> TrainingPage:
        config, model, translator = self.plan.config, self.run.model.path, self.translator()
        pairs = self.prepared.pairs
        diagnosis = diagnose(progress.history, pairs, config.training, config.model.dropout)
        return TrainingPage(
            name=model.resolve().name,
            description=f"{' and '.join(map(str, translator.directions))} · {config.model}",
            progress=progress,
            pairs=pairs,
            dropped=self.plan.dropped,
            samples=self._samples,
            translations=self._translations(translator, progress),
            diagnosis=diagnosis,
            command=next_command(model, self.plan.identity, diagnosis, self.data),
        )

    @cached_property
    def _samples(self) -> list[Pair]:
        short_first = sorted(
            self.prepared.valid, key=lambda pair: max(len(pair.source), _SAMPLE_CHARACTERS)
        )
        return short_first[: self.plan.config.report.samples]

    def _translations(self, translator: Translator, progress: Progress) -> dict[int, list[str]]:
        """Those of the samples at each validation. They are saved, for a resumed run to show."""
        path = self.run.work / "samples.json"
        by_step = dict(json.loads(path.read_bytes())) if path.exists() else {}
        if self._samples and progress.step == progress.history[-1].step:
            by_step[progress.step] = quick_translations(translator, self._samples)
            write_atomically(path, json.dumps(list(by_step.items())))
        return by_step


def fingerprints_path(model: Path, identity: RunIdentity, codec: Codec) -> Path:
    """Named for the run and its vocabularies, so that no other model's file can be mistaken."""
    run = json.dumps(identity.model_dump(mode="json"), sort_keys=True).encode()
    digest = hashlib.sha256(run + codec.source.to_bytes() + codec.target.to_bytes())
    return run_path(model) / f"pairs-{digest.hexdigest()[:12]}.hashes"


def _write_events(folder: Path, entries: Sequence[HistoryEntry]) -> None:
    from tensorboardX import SummaryWriter

    # Files are named by the second, so two of them need more to tell them apart.
    with SummaryWriter(str(folder), filename_suffix=f".{entries[-1].step:09}") as writer:
        for entry in entries:
            scalars = {f"valid/{name}": value for name, value in entry.valid.measures().items()}
            scalars["train/loss"] = entry.train_loss
            scalars["train/target_tokens_per_second"] = entry.target_tokens_per_second
            for name, value in scalars.items():
                writer.add_scalar(name, value, entry.step)


@contextmanager
def _not_fatal(what: str) -> Iterator[None]:
    """Hours of training must not be lost to a page."""
    try:
        yield
    except Exception as error:
        log.warning("%s could not be written: %r. Training goes on.", what, error)
