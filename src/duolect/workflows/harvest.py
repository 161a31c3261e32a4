"""What a run of joint EM leaves: the model, a larger corpus, a dictionary and a report."""

import itertools
import logging
import math
from collections import Counter
from collections.abc import Iterator
from statistics import fmean

from duolect.corpus.pair import Pair
from duolect.corpus.spool import read_pairs
from duolect.corpus.writing import inert, table_file, tmx_file
from duolect.cotraining.report import EmPage
from duolect.cotraining.settings import EmSettings
from duolect.evaluation.likelihood import mean_loss
from duolect.evaluation.overlap import save_fingerprints
from duolect.files import write_atomically
from duolect.models.direction import Direction
from duolect.models.manifest import Round, TrainingRecord, Validation
from duolect.workflows.comparing import Comparison
from duolect.workflows.reporting import fingerprints_path
from duolect.workflows.rounds import Rounds
from duolect.workflows.teaching import REAL_PAIRS, Workshop

log = logging.getLogger(__name__)

_FINEST = EmSettings(generation="greedy", weighting="normalised")
_LEAST_SECONDS = 2.0  # for the expanded corpus, even if the budget is spent


class Harvest:
    def __init__(self, rounds: Rounds) -> None:
        self._rounds, self._fitting, self._run = rounds, rounds.fitting, rounds.fitting.run
        self._networks = {ways: trainer.best() for ways, trainer in rounds.trainers.items()}

    def gather(self, comparison: Comparison | None) -> None:
        """The model is saved last, since it marks the run as finished."""
        made = self._last_e_step()
        self._rounds.job.team.lead(lambda: self._write(made, comparison))

    def _last_e_step(self) -> Workshop:
        rounds, expectation = self._rounds, self._rounds.expectation
        count = expectation.sentences if self._fitting.plan.config.em.rounds != 0 else 0
        if count and not self._fitting.plan.config.training.minutes:
            count = min(count, rounds.schedule.sentences * rounds.schedule.rounds)
        make = expectation.back_translator(self._networks, _FINEST, rounds.finished)
        seconds = max(_LEAST_SECONDS, 0.7 * rounds.seconds_left())
        return expectation.run(self._run.work / "last", make, count, rounds.finished, seconds)[0]

    def _write(self, made: Workshop, comparison: Comparison | None) -> None:
        fitting, folder = self._fitting, self._run.path
        count = self._write_corpus(made)
        self._write_dictionary()
        record = self._record()
        write_atomically(folder / "report.html", self._page(record).html())
        path = fingerprints_path(self._run.model.path, record.identity, fitting.prepared.codec)
        save_fingerprints(fitting.prepared.store, path)
        fitting.save(self._networks, record, comparison)
        log.info(
            f"{folder} holds report.html, dictionary.tsv, and {count:,} pairs in expanded.tsv."
        )

    def _expanded(self, made: Workshop) -> Iterator[Pair]:
        forward = self._rounds.job.directions[0]
        synthetic = self._rounds.expectation.fit_to_learn(made.pairs(), Counter())
        for pair in itertools.chain(read_pairs(self._run.work / REAL_PAIRS), synthetic):
            given = "word list" if pair.is_term else "real"
            origin = f"machine {pair.direction.source}" if pair.synthetic else given
            yield (pair if pair.direction == forward else pair.reversed())._replace(corpus=origin)

    def _write_corpus(self, made: Workshop) -> int:
        folder, forward = self._run.path, self._rounds.job.directions[0]
        with table_file(folder / "expanded.tsv", overwrite=True, inputs=[]) as write:
            write([(*forward, "weight", "origin")])
            write(
                (inert(pair.source), inert(pair.target), f"{pair.weight:.3g}", pair.corpus)
                for pair in self._expanded(made)
            )
        with tmx_file(folder / "expanded.tmx", forward.source, overwrite=True, inputs=[]) as add:
            return add(self._expanded(made))

    def _write_dictionary(self) -> None:
        folder, forward = self._run.path, self._rounds.job.directions[0]
        expectation = self._rounds.expectation
        with table_file(folder / "dictionary.tsv", overwrite=True, inputs=[]) as write:
            write([(*forward, "probability", "reverse probability", "links")])
            write(
                (source, target, f"{ahead:.3g}", f"{back:.3g}", str(links))
                for source, target, ahead, back, links in expectation.dictionary.entries()
            )
        with table_file(folder / "alignments.tsv", overwrite=True, inputs=[]) as write:
            write([(*forward, "links")])
            write(list(map(inert, row)) for row in expectation.aligned.rows())

    def _record(self) -> TrainingRecord:
        progresses = [trainer.progress for trainer in self._rounds.trainers.values()]
        record = self._fitting.record(progresses[0])
        kept = self._by_direction([each.best.valid for each in progresses if each.best])
        valid = Validation(
            loss=fmean(each.loss for each in kept.values()),
            bleu=fmean(each.bleu or 0 for each in kept.values()),
            by_corpus=kept,
        )
        seconds = max(trainer.budget.seconds() for trainer in self._rounds.trainers.values())
        whole = {"steps": sum(each.step for each in progresses), "seconds": seconds}
        return record.model_copy(update={**whole, "valid": valid, "rounds": tuple(self._history())})

    def _by_direction(self, of_networks: list[Validation]) -> dict[str, Validation]:
        return {
            str(way): (valid.by_corpus or {}).get(str(way), valid)
            for ways, valid in zip(self._networks, of_networks, strict=True)
            for way in ways
        }

    def _history(self) -> Iterator[Round]:
        rounds = self._rounds
        judges = [
            route
            for directions, network in self._networks.items()
            for route in rounds.expectation.routes(network, directions)
        ]
        histories = (trainer.progress.history for trainer in rounds.trainers.values())
        for number, entries in enumerate(zip(*histories, strict=True)):
            found = self._by_direction([entry.valid for entry in entries])
            losses = (mean_loss(each, self._generated(number, each.direction)) for each in judges)
            yield Round(
                round=number,
                bleu={way: valid.bleu or 0 for way, valid in found.items()},
                perplexity=dict(zip(found, map(math.exp, losses), strict=True)),
                **rounds.tally(number),
            )

    def _generated(self, number: int, way: Direction) -> list[Pair]:
        both = zip(self._rounds.followed(way), self._rounds.outputs(number, way), strict=True)
        return [pair._replace(target=output) for pair, output in both]

    def _page(self, record: TrainingRecord) -> EmPage:
        rounds, config = self._rounds, self._fitting.plan.config
        kept = {
            str(way): trainer.progress.history.index(trainer.progress.best)
            for ways, trainer in rounds.trainers.items()
            for way in ways
            if trainer.progress.best
        }
        samples = [
            (pair, versions)
            for way in rounds.job.directions
            for pair, *versions in itertools.islice(
                zip(
                    rounds.followed(way),
                    *(rounds.outputs(n, way) for n in range(rounds.finished)),
                    strict=True,
                ),
                (config.report.samples + 1) // 2,
            )
        ]
        return EmPage(
            self._run.model.path.resolve().name,
            f"{config.em.method} · {config.model}",
            record,
            kept,
            samples,
        )
