"""The rounds of joint EM. Each step leaves its result on disk, so a run resumes inside either."""

import json
import logging
import math
import shutil
import time
from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from duolect.corpus.pair import Pair
from duolect.corpus.preparation import listed
from duolect.corpus.store import TokenStore
from duolect.cotraining.lessons import write_lessons
from duolect.cotraining.schedule import Schedule, is_better_round
from duolect.cotraining.synthesis import passed_as_real
from duolect.evaluation.validation import validate
from duolect.files import write_atomically
from duolect.models.direction import Direction
from duolect.models.manifest import Validation
from duolect.models.seq2seq import Network
from duolect.training.trainer import Trainer
from duolect.translation.translator import Translator
from duolect.workflows.expectation import Expectation, Maker
from duolect.workflows.fitting import Fitting
from duolect.workflows.teaching import TeachingJob, Workshop

log = logging.getLogger(__name__)

_GLOSSED_SENTENCES = 60_000
_FOLLOWED_SENTENCES = 200  # of validation, whose translations are kept from each round
_E_STEP_SHARE = 0.2  # of the time, as a guess until one has been timed
_MOST_E_STEP_SHARE = 0.6


class Rounds:
    """One learning-rate schedule spans all rounds, and each is a leg of the same trainers."""

    def __init__(self, job: TeachingJob, fitting: Fitting) -> None:
        self.job, self.fitting, self.expectation = job, fitting, Expectation(job, fitting)
        self.trainers: dict[tuple[Direction, ...], Trainer] = {}
        self._config, self._settings = fitting.plan.config, fitting.plan.config.em
        ways = tuple(job.directions)
        self._groups = [ways] if self._settings.shared else [(way,) for way in ways]
        self._valid = [pair._replace(corpus=str(pair.direction)) for pair in fitting.valid]
        self._e_step_seconds = 0.0

    def begin(self) -> int:
        """Returns the steps that earlier attempts took."""
        count = _GLOSSED_SENTENCES if self._settings.glosses else 0
        self._e_step(0, self.expectation.glosser, count, 2 * min(self._settings.real_share, 0.25))
        for place, directions in enumerate(self._groups):
            self.trainers[directions] = self.fitting.trainer(
                self.fitting.new_network(),
                store=self._store(0, place),
                checkpoint=self.fitting.run.work / f"checkpoint{place or ''}.safetensors",
                validate=partial(self._validate, directions),
                replaces_best=is_better_round,
                observers=[*([] if place else [self.fitting.run]), *self.job.options.observers],
            )
            self.trainers[directions].begin()
        return sum(trainer.progress.step for trainer in self.trainers.values())

    def run(self) -> None:
        if self._settings.rounds == 0:
            return self._m_step(0, 1, 1)
        self._m_step(0, self._settings.first_share, 1 - _E_STEP_SHARE)
        schedule = self.schedule
        for number in range(self.finished, schedule.rounds + 1):
            if self.finished == number == max(self._histories) and self._has_stalled():
                return log.info("Validation has stopped improving, so the rounds end here.")
            later, began = schedule.rounds - number, time.monotonic()
            maker, most = partial(self._back_translator, number), _MOST_E_STEP_SHARE / (1 + later)
            self._e_step(number, maker, schedule.sentences, schedule.real_share, most)
            self._e_step_seconds = max(time.monotonic() - began, self._e_step_seconds / 2)
            # The expanded corpus and the report cost about one more E-step.
            to_come = (later + 1) * self._e_step_seconds / self.seconds_left()
            self._m_step(number, schedule.goal(number), 1 - min(to_come, _MOST_E_STEP_SHARE))
            self.job.team.gathered(None)
            self.job.team.lead(partial(shutil.rmtree, self._folder(number) / "data", True))
        return None

    def _has_stalled(self) -> bool:
        return all(self.schedule.has_stalled(each.progress) for each in self.trainers.values())

    @property
    def _histories(self) -> list[int]:
        return [len(trainer.progress.history) for trainer in self.trainers.values()]

    @property
    def finished(self) -> int:
        """The number of rounds that every network is through."""
        return min(self._histories)

    @cached_property
    def schedule(self) -> Schedule:
        firsts = [trainer.progress.history[0] for trainer in self.trainers.values()]
        seen = sum(first.epochs * len(self._store(0, place)) for place, first in enumerate(firsts))
        sizes = round(seen), len(self.fitting.prepared.store), self.expectation.sentences
        return Schedule.after_round_zero(self._settings, firsts[0].step, *sizes)

    def seconds_left(self) -> float:
        if not self._config.training.minutes or not self.trainers:
            return math.inf
        return max(1e-3, min(t.budget.seconds_left(t.progress) for t in self.trainers.values()))

    def _back_translator(self, number: int) -> Maker:
        networks = {directions: each.average for directions, each in self.trainers.items()}
        return self.expectation.back_translator(networks, self._settings, number)

    def _e_step(
        self,
        number: int,
        maker: Callable[[], Maker],
        count: int,
        real_share: float,
        most_time: float = 1,
    ) -> None:
        folder, team = self._folder(number), self.job.team
        if not team.lead((folder / "tally.json").exists):
            seconds = most_time * self.seconds_left()
            made = self.expectation.run(folder / "data", maker(), count, number, seconds)
            team.lead(partial(self._write_stores, number, *made, real_share))

    def _write_stores(
        self, number: int, made: Workshop, dropped: Counter[str], real_share: float
    ) -> None:
        kept = 0
        for place, directions in enumerate(self._groups):
            own = (pair for pair in made.pairs() if pair.direction in directions)
            if self._settings.method == "unsupervised":
                own = (passed_as_real(pair) for pair in own)
            kept += write_lessons(
                self._store_folder(number, place),
                self.fitting.prepared,
                self._config.corpus,
                directions,
                self.expectation.fit_to_learn(own, dropped),
                real_share,
                number,
            )
        tally = {"synthetic_pairs": kept, "dropped": dropped}
        write_atomically(self._folder(number) / "tally.json", json.dumps(tally))
        log.info(f"Round {number}: {kept:,} synthetic pairs. Left out: {listed(dropped)}.")

    def _m_step(self, number: int, goal: float, training_share: float) -> None:
        """Steps get `training_share` of the time that is left, over this round and the later."""
        for place, trainer in enumerate(self.trainers.values()):
            if len(trainer.progress.history) == number:
                undone = sum(1 - each.progress.done for each in self.trainers.values())
                portion = training_share * (goal - trainer.progress.done) / undone
                trainer.run_leg(number, self._store(number, place), goal, portion)

    def _validate(self, directions: tuple[Direction, ...], network: Network) -> Validation:
        translator = Translator(self.expectation.routes(network, directions))
        number = len(self.trainers[directions].progress.history)
        trial = validate(translator, [pair for pair in self._valid if pair.direction in directions])
        for way in directions:
            outputs = list(map(trial.outputs.get, self.followed(way)))
            write_atomically(self._outputs_path(number, way), json.dumps(outputs))
        return trial.validation

    def followed(self, way: Direction) -> list[Pair]:
        return [pair for pair in self._valid if pair.direction == way][:_FOLLOWED_SENTENCES]

    def outputs(self, number: int, way: Direction) -> list[str]:
        """What the followed sentences were translated into after that round."""
        return json.loads(self._outputs_path(number, way).read_bytes())

    def tally(self, number: int) -> dict[str, Any]:
        return json.loads((self._folder(number) / "tally.json").read_bytes())

    def _outputs_path(self, number: int, way: Direction) -> Path:
        return self._folder(number) / f"outputs-{self.job.directions.index(way)}.json"

    def _store(self, number: int, place: int) -> TokenStore:
        return TokenStore(self._store_folder(number, place))

    def _store_folder(self, number: int, place: int) -> Path:
        return self._folder(number) / "data" / f"store-{place}"

    def _folder(self, number: int) -> Path:
        return self.fitting.run.work / f"round-{number}"
