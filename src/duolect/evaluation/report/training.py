"""The page that follows a training run."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from duolect.corpus.pair import Pair
from duolect.evaluation.diagnosis import Diagnosis
from duolect.evaluation.report.charts import Chart, line_chart
from duolect.evaluation.report.differences import Span, marked, shortened
from duolect.evaluation.report.pages import render
from duolect.training.progress import HistoryEntry, Progress

_SHOWN_VERSIONS = 6  # of each sample


@dataclass(frozen=True)
class TrainingPage:
    name: str
    description: str
    progress: Progress
    pairs: int
    dropped: Mapping[str, int]
    samples: Sequence[Pair]
    translations: Mapping[int, Sequence[str]]  # of the samples, by step
    diagnosis: Diagnosis
    command: str

    def html(self) -> str:
        return render(
            "training.html",
            **vars(self),
            elapsed=timedelta(seconds=round(self.progress.seconds)),
            charts=curves(self.progress.history).values(),
            versions=[self._versions(number) for number in range(len(self.samples))],
            shortened=shortened,
        )

    def _versions(self, number: int) -> list[tuple[int, list[Span]]]:
        texts = ((step, own[number]) for step, own in sorted(self.translations.items()))
        return versions_of(texts, self.samples[number].target)


def versions_of(texts: Iterable[tuple[int, str]], reference: str) -> list[tuple[int, list[Span]]]:
    """The times at which a translation changed: the first, and the latest few."""
    changes = [next(run) for _, run in itertools.groupby(texts, lambda entry: entry[1])]
    del changes[1 : 1 - _SHOWN_VERSIONS]
    return [(time, marked(text, reference)) for time, text in changes]


def curves(history: Sequence[HistoryEntry]) -> dict[str, Chart]:
    """The charts of a run, by the stem of their file."""
    losses = {
        "Validation": [(entry.step, entry.valid.loss) for entry in history],
        "Training": [(entry.step, entry.train_loss) for entry in history],
    }
    charts = {"loss": line_chart("Loss", "Step", losses, from_zero=False)}
    if bleus := [(each.step, each.valid.bleu) for each in history if each.valid.bleu is not None]:
        charts["bleu"] = line_chart("Validation BLEU", "Step", {"BLEU": bleus})
    speeds = {"Mean so far": [(entry.step, entry.target_tokens_per_second) for entry in history]}
    return charts | {"throughput": line_chart("Target tokens per second", "Step", speeds)}
