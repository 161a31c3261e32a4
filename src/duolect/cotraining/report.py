"""The page that shows what each round of joint EM brought."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from duolect.corpus.pair import Pair
from duolect.evaluation.report.charts import Chart, line_chart
from duolect.evaluation.report.differences import shortened
from duolect.evaluation.report.pages import render
from duolect.evaluation.report.training import versions_of
from duolect.models.manifest import TrainingRecord


@dataclass(frozen=True)
class EmPage:
    name: str
    description: str
    record: TrainingRecord
    kept: Mapping[str, int]  # the round, by direction
    samples: Sequence[tuple[Pair, Sequence[str]]]  # each with its translation in every round

    def html(self) -> str:
        return render(
            "rounds.html",
            **vars(self),
            elapsed=timedelta(seconds=round(self.record.seconds)),
            charts=[
                self._chart("Validation BLEU", "bleu"),
                self._chart("Perplexity of the translations", "perplexity"),
            ],
            versions=[versions_of(enumerate(texts), pair.target) for pair, texts in self.samples],
            shortened=shortened,
        )

    def _chart(self, title: str, figure: str) -> Chart:
        rounds = self.record.rounds
        series = {way: [(r.round, getattr(r, figure)[way]) for r in rounds] for way in self.kept}
        return line_chart(title, "Round", series, from_zero=False)
