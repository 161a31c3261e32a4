"""What every command that trains has in common: identity, resume, preparation, plan and fit.

PyTorch is imported inside the methods: bad input is refused sooner, and the time counts.
"""

import logging
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

from duolect.allocator import keep_few_kernels
from duolect.corpus.mixing import Ingredient
from duolect.corpus.pair import Pair
from duolect.corpus.preparation import Preparation, Prepared, Texts
from duolect.errors import InputError
from duolect.files import PathLike, content_digest
from duolect.models.direction import Direction
from duolect.models.folder import ModelFolder
from duolect.models.manifest import InputFile, Manifest, RunIdentity, TrainingRecord, Validation
from duolect.text.codec import Codec
from duolect.text.normalisation import Normalisation, NormalisationSettings
from duolect.training.observer import Observer
from duolect.training.settings import VECTOR_FILES
from duolect.training.team import Team
from duolect.translation.loading import Model
from duolect.translation.translator import Translator
from duolect.workflows.config import (
    COMMAND_SECTIONS,
    Choices,
    Config,
    config_of,
    gather_choices,
    paper_differences,
)
from duolect.workflows.hub import model_path
from duolect.workflows.next_command import NamedData
from duolect.workflows.run_folder import RunFolder, RunPlan
from duolect.workflows.start import Start

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Training:
    """The keywords that `train`, `cotrain`, `distill` and `train_chat` all take."""

    out: PathLike
    preset: str | None = None
    recipe: str = "fast"
    minutes: float | None = None
    steps: int | None = None
    epochs: float | None = None
    from_model: PathLike | None = None
    config: PathLike | None = None
    settings: Mapping[str, Any] | None = None
    seed: int | None = None
    device: str = "auto"
    threads: int | None = None
    encoding: str | None = None
    overwrite: bool = False
    observers: Sequence[Observer] = ()
    started: float = field(default_factory=lambda: time.monotonic(), init=False)

    def choices(self, **more: Any) -> Choices:
        """The user's settings, with those that a command has options of its own for."""
        own = {name: getattr(self, name) for name in ("minutes", "steps", "epochs", "seed")}
        file = Path(self.config) if self.config else None
        return gather_choices(
            self.preset, file, self.settings or {}, own | more, recipe=self.recipe
        )

    @cached_property
    def start(self) -> Start | None:
        if not self.from_model:
            return None
        self.require_new_folder(path := model_path(self.from_model))
        return Start(path)

    def start_to_replay_for(self) -> Start:
        if not self.start:
            raise InputError("--replay keeps a model from forgetting. Name that model with --from.")
        return self.start

    def require_new_folder(self, model: Path) -> None:
        """A run that replaced a model that it reads could not tell, later, that it had finished."""
        if model.resolve() == Path(self.out).resolve():
            raise InputError(f"This run reads the model in {self.out}. Name another --out.")


class Trained:
    """A model, with the story of the call that made it."""

    manifest: Manifest
    resumed_from_step: int = 0

    @property
    def record(self) -> TrainingRecord:
        assert self.manifest.training
        return self.manifest.training


class TrainedModel(Model, Trained):
    pass


@dataclass(kw_only=True)
class Job:
    """Call `run`. A command changes a stage by overriding it."""

    section: ClassVar[str] = ""  # of the settings, which only this command has

    options: Training
    choices: Choices  # the user's
    mix: Sequence[Ingredient]
    valid: Sequence[Ingredient] = ()
    test: Sequence[Ingredient] = ()
    both_ways: bool = False
    defaults: Choices = field(default_factory=dict)  # the command's, which the user's override
    request: Mapping[str, Any] = field(default_factory=dict)  # what else tells runs apart
    inputs: Sequence[tuple[str, Path]] = ()  # further files, each with its role
    named: NamedData = field(default_factory=dict)
    team: Team = field(default_factory=Team.of_this_process, init=False)
    device: str = field(init=False)  # of this process

    def __post_init__(self) -> None:
        if foreign := [name for name in self.choices if name.split(".")[0] in self.unused]:
            command = COMMAND_SECTIONS[foreign[0].split(".")[0]]
            raise InputError(f"{foreign[0]} is a setting of `duolect {command}`. Leave it out.")
        if start := self.options.start:
            self.named = {**self.named, "--from": self.options.from_model}
            self.mix, self.valid, self.test = (
                [replace(corpus, direction=start.renamed(corpus.direction)) for corpus in corpora]
                for corpora in (self.mix, self.valid, self.test)
            )
            self.defaults = start.defaults(self.choices, self.directions) | self.defaults
            if start.manifest.chat and self.section != "chat":
                raise InputError(
                    f"{start.folder.path} is a chatbot. Tune it with `duolect train-chat`."
                )
        elif self.asked.training.freeze or self.asked.training.adapter_rank:
            raise InputError(
                "Frozen layers and adapters need a trained model. Name it with --from."
            )

    @property
    def unused(self) -> set[str]:
        """The sections of the settings that belong to other commands."""
        return COMMAND_SECTIONS.keys() - {self.section}

    @property
    def directions(self) -> list[Direction]:
        ways = [corpus.direction for corpus in self.mix]
        return list(dict.fromkeys(ways + [way.reversed() for way in ways if self.both_ways]))

    @property
    def asked(self) -> Config:
        return config_of(self.defaults | self.choices)

    @property
    def normalisation(self) -> NormalisationSettings:
        asked, start = self.asked, self.options.start
        return start.normalisation(asked, self.directions) if start else asked.normalisation

    def trained_model(self) -> TrainedModel:
        resumed_from_step = self.run()
        model = TrainedModel(Path(self.options.out), self.device, self.options.threads)
        model.resumed_from_step = resumed_from_step
        return model

    def run(self) -> int:
        """Leave a finished model in `out`. Returns the step from which this attempt went on."""
        team = self.team
        if self.asked.model.architecture == "recurrent":
            keep_few_kernels()
        with ExitStack() as stack:
            self.device = stack.enter_context(team.joined(self.options.device))
            run = RunFolder(Path(self.options.out), team.lead(self._identity))
            team.lead(lambda: stack.enter_context(run.locked()))
            if plan := team.lead(partial(self._plan_unless_finished, run)):
                step = self.fit(run, plan, Prepared.open(run.work))
            else:
                log.info(
                    "%s is already trained, on this data and with these settings.", run.model.path
                )
                record = run.model.read_manifest().training
                step = record.steps if record else 0
            team.lead(run.finish)
        return step

    def _identity(self) -> RunIdentity:
        request = {**self.request, **self.choices}
        if self.options.encoding:
            request["encoding"] = self.options.encoding
        if any(corpus.weight != 1 for corpus in self.mix):
            request["weights"] = [corpus.weight for corpus in self.mix if not corpus.is_replay]
        if len({corpus.direction for corpus in self.mix}) > 1:
            request["corpora"] = [str(corpus.direction) for corpus in (*self.mix, *self.valid)]
        roles = [("replay" if corpus.is_replay else "training", corpus) for corpus in self.mix]
        roles += [("validation", corpus) for corpus in self.valid]
        roles += [("test", corpus) for corpus in self.test]
        files = [(role, path) for role, corpus in roles for path in corpus.files]
        # A file counts by its content, and its path must not reach the model folder.
        files += [(name, Path(request.pop(name))) for name in VECTOR_FILES if name in request]
        files += [("start", start.manifest_path)] if (start := self.options.start) else []
        inputs = tuple(
            InputFile(role=role, name=path.name, sha256=content_digest(path))
            for role, path in (*files, *self.inputs)
        )
        return RunIdentity(request=request, inputs=inputs)

    def _plan_unless_finished(self, run: RunFolder) -> RunPlan | None:
        options, dropped = self.options, Counter[str]()
        if run.is_finished(overwrite=options.overwrite):
            run.model.tidy(run.model.read_manifest())
            return None
        if saved := run.saved_plan(overwrite=options.overwrite):
            return saved
        with run.preparing():
            config = self.plan(self.prepare(run.work, dropped))
        differences = paper_differences(options.preset) if options.recipe == "paper" else ()
        plan = RunPlan(
            identity=run.identity, config=config, dropped=dropped, differences=differences
        )
        run.begin(plan)
        return plan

    def prepare(self, work: Path, dropped: Counter[str]) -> Prepared:
        """Runs once for a run. What it writes into `work` is there for every attempt."""
        return self.preparation(work, dropped).run(self.valid, self.test)

    def preparation(self, work: Path, dropped: Counter[str]) -> Preparation:
        return Preparation(
            folder=work,
            mix=self.mix,
            settings=self.asked.corpus,
            normalisation=self.normalisation,
            make_codec=partial(self.codec, work),
            dropped=dropped,
            both_ways=self.both_ways,
        )

    def codec(self, work: Path, texts: Texts, how: Normalisation) -> Codec:
        """For a sample of the training text, which `how` has normalised."""
        if start := self.options.start:
            return start.grown(texts, self.directions, work)
        return Codec.learn(texts, self.directions, self.asked.vocabulary)

    def plan(self, prepared: Prepared, **facts: Any) -> Config:
        """`facts` are further fields of the planner's `Situation`."""
        from duolect.device import set_up
        from duolect.workflows.planning import plan

        device, start = set_up(self.device, self.options.threads), self.options.start
        facts |= {"processes": self.team.size, "is_tuning": start is not None}
        facts["is_replaying"] = any(corpus.is_replay for corpus in self.mix)
        config = plan(self.defaults | self.choices, prepared, device, **facts)
        return start.widened(config, self.choices, self.directions) if start else config

    def fit(self, run: RunFolder, plan: RunPlan, prepared: Prepared) -> int:
        """Every process runs this, in every attempt."""
        from duolect.workflows.fitting import Fitting

        return Fitting(self, run, plan, prepared).fit()

    def validate(self, translator: Translator, pairs: Sequence[Pair]) -> Validation:
        from duolect.evaluation.validation import validate

        return validate(translator, pairs).validation

    def completed(self, run: RunFolder, folder: ModelFolder, manifest: Manifest) -> Manifest:
        """The last word on what is saved. It may add files to `folder`."""
        return manifest


def languages_of(directions: Sequence[Direction]) -> dict[str, str | list[str]]:
    """What a run's request says of its sources and targets: one name, or several."""
    sides = (list(dict.fromkeys(side)) for side in zip(*directions, strict=True))
    return {
        name: own if own[1:] else own[0] for name, own in zip(Direction._fields, sides, strict=True)
    }
