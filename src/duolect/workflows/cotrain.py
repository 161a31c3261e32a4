"""`duolect cotrain`: two directions teach each other from monolingual text."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from duolect.corpus.mixing import Ingredient, direction_of, distinctly_named, mix_of
from duolect.corpus.monolingual import Monolingual, MonolingualFile, monolingual_files
from duolect.corpus.preparation import Prepared, Texts, by_language
from duolect.corpus.reading import Data
from duolect.cotraining.settings import METHODS
from duolect.cotraining.word_lists import SeenWords
from duolect.errors import InputError
from duolect.workflows.config import Choices, Config
from duolect.workflows.job import TrainedModel, Training, languages_of
from duolect.workflows.run_folder import RunFolder, RunPlan
from duolect.workflows.teaching import TeachingJob

log = logging.getLogger(__name__)

_PAIRS_THAT_NEED_GLOSSES = 20_000  # with more, round 0 is better spent on them alone
_FIRST_STEPS = 600  # in round 0
_TRAINING_SHARE = 0.75  # of the time; the rest goes to E-steps


def cotrain(
    data: Data | Sequence[Data] | None = None,
    *,
    source: str,
    target: str,
    mono: Monolingual,
    rounds: int | None = None,
    dictionary: Data | Sequence[Data] | None = None,
    valid: Data | Sequence[Data] | None = None,
    test: Data | Sequence[Data] | None = None,
    weights: Sequence[float] | None = None,
    **training: Any,
) -> TrainedModel:
    """Train both directions on the pairs in `data` and the plain text in `mono`.

    `mono` maps a language to its files. The other arguments are those of `train`. The result's
    `record.rounds` tells what each round brought.
    """
    options = Training(**training)
    choices, direction = options.choices(rounds=rounds), direction_of(source, target)

    def corpora(named: Data | Sequence[Data] | None, **more: Any) -> list[Ingredient]:
        return mix_of(named, source, target, options.encoding, **more) if named else []

    files = monolingual_files(mono, direction, options.encoding)
    method = choices.get("em.method", "joint" if data else "unsupervised")
    pairs, checks, words = corpora(data, weights=weights), corpora(valid), SeenWords(files)
    if method == "unsupervised":  # pairs only measure it
        pairs, checks = [words.shared_strings(direction)], checks or pairs
    _require_inputs(method, files, pairs, checks)
    job = _CotrainJob(
        options=options,
        choices=choices,
        defaults={
            f"em.{name}": value for name, value in {"method": method, **METHODS[method]}.items()
        },
        mix=distinctly_named([*pairs, *map(words.useful_part, corpora(dictionary))]),
        valid=checks,
        test=corpora(test),
        mono=files,
        both_ways=True,
        request={"command": "cotrain", **languages_of([direction])},
    )
    return job.trained_model()


def _require_inputs(
    method: str, files: list[MonolingualFile], pairs: list[Ingredient], valid: list[Ingredient]
) -> None:
    if not files:
        raise InputError("Name plain text with --mono LANG=FILE. Without any, use `duolect train`.")
    if not pairs:
        raise InputError(f"The method {method} needs pairs. Give DATA, or --pair with two files.")
    if method == "unsupervised" and (len({file.language for file in files}) < 2 or not valid):
        raise InputError(
            "Training without pairs needs --mono text in both languages, and a few pairs to "
            "measure it by. Name those with --valid."
        )


@dataclass(kw_only=True)
class _CotrainJob(TeachingJob):
    section = "em"

    def language_samples(self, texts: Texts) -> Texts:
        if self.asked.em.method != "unsupervised":
            return texts
        return by_language([pair for corpus in self.valid for pair in corpus.read(Counter())])

    def plan(self, prepared: Prepared, **facts: Any) -> Config:
        settings, start = self.asked.em, self.options.start
        is_weak = not (start and {*self.directions} <= {*start.manifest.directions})
        self.defaults = {
            "em.glosses": is_weak and prepared.pairs < _PAIRS_THAT_NEED_GLOSSES,
            "training.keep_best": True,
            **self.defaults,
        }
        self.choices = self.choices | {"training.validations": 1}  # and one for each round
        networks = 1 if settings.shared else 2
        if settings.rounds != 0:
            facts |= {"more_examples": self.mono_lines(prepared.store.folder)}
        share = (_TRAINING_SHARE if settings.rounds != 0 else 1) / networks
        config = super().plan(prepared, training_share=share, by_steps=_by_steps, **facts)
        if config.training.minutes:
            return config
        return _in_steps(config, prepared, facts.get("more_examples", 0), networks)

    def fit(self, run: RunFolder, plan: RunPlan, prepared: Prepared) -> int:
        from duolect.workflows.fitting import Fitting
        from duolect.workflows.harvest import Harvest
        from duolect.workflows.rounds import Rounds

        fitting = Fitting(self, run, plan, prepared, trains_on_more=True)
        comparison, rounds = fitting.comparison(), Rounds(self, fitting)
        resumed_from_step = rounds.begin()
        fitting.describe(next(iter(rounds.trainers.values())).average, resumed_from_step)
        rounds.run()
        Harvest(rounds).gather(comparison)
        return resumed_from_step


def _by_steps(steps: float) -> Choices:
    """The first translations must be good enough to learn from, and validation comes often."""
    return {
        "em.first_share": round(min(max(_FIRST_STEPS / steps, 0.12), 0.5), 3),
        "corpus.valid_pairs": int(min(max(steps / 10, 200), 1_000)),
    }


def _in_steps(config: Config, prepared: Prepared, mono_lines: int, networks: int) -> Config:
    """The steps of each network. An epoch is a pass over the pairs and the monolingual text."""
    training, settings = config.training, config.em
    tokens = (len(prepared.store) + mono_lines) * prepared.store.target_lengths.mean()
    per_step = training.batch_tokens * training.accumulation
    steps = (training.steps or math.ceil((training.epochs or 0) * tokens / per_step)) // networks
    later_rounds = 1 if settings.rounds is None else settings.rounds
    if steps < (least := math.ceil((later_rounds + 1) / (1 - settings.first_share))):
        raise InputError(f"These rounds need at least {least * networks} steps. Raise the budget.")
    return config.model_copy(
        update={"training": training.model_copy(update={"steps": steps, "epochs": None})}
    )
