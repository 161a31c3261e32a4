"""Choosing what the user left open, from the corpus, the device and the budget.

A budget in steps or epochs is planned without any timing, so that it gives the same run each time.
"""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch

from duolect.corpus.copying import count_copy_lessons
from duolect.corpus.preparation import Prepared
from duolect.device import has_bfloat16
from duolect.models.settings import NetworkSettings, TransformerSettings
from duolect.text.splitting import has_letters
from duolect.training.settings import BUDGETS, TrainingSettings
from duolect.training.speed import tokens_per_second
from duolect.workflows.config import Choices, Config, config_of

log = logging.getLogger(__name__)


class _Shape(NamedTuple):
    width: int
    feed_forward: int
    encoder_layers: int
    decoder_layers: int

    def for_replies(self) -> "_Shape":
        """A reply rests mostly on its own words so far, and earlier turns make its source long."""
        layers = self.encoder_layers + self.decoder_layers
        return self._replace(encoder_layers=layers // 3, decoder_layers=layers - layers // 2)


# A shallow decoder also searches faster.
_SHAPES = [
    _Shape(64, 128, 2, 1),
    _Shape(96, 192, 2, 1),
    _Shape(128, 256, 3, 1),
    _Shape(160, 384, 3, 2),
    _Shape(192, 512, 4, 2),
    _Shape(256, 768, 5, 2),
    _Shape(384, 1536, 6, 2),
    _Shape(512, 2048, 6, 3),
]
_WEIGHTS_FOR_A_TOKEN = 5.0  # of the corpus, beyond which a larger shape only memorises
_VALIDATION_COST = 2.5  # of a pair, in pairs trained on
# By exposure: the epochs, which count for more when the model is large for its corpus.
_DROPOUT = ((4, 0.0), (12, 0.1), (40, 0.2), (math.inf, 0.3))
_FEW_PAIRS, _EXAMPLES_FOR_NOISE = 10_000, 30  # in the budget, for each pair
_PAIRS_TO_CHOOSE_BY = 30  # with fewer, the best validation is luck
_USEFUL_EPOCHS = 30
_GENTLER = 3  # by this factor, tuning is shorter and its learning rate lower
# At the usual rates, replay trains the old task anew, and less well than its first run did.
_REPLAYING = {"training.muon_rate": 0.25, "training.adam_rate": 0.55, "training.weight_decay": 0}
_SOFTMAX_SAMPLES = 768
_LONGEST_DEFAULT_MINUTES = 30


@dataclass(frozen=True)
class Situation:
    """The facts that a plan rests on."""

    examples: int  # in the corpus
    target_tokens: int
    source_ratio: float  # source tokens for each target token
    vocabulary: int
    device: str  # its type
    speed: float = 0.0  # tokens a second of the yardstick; timed only for a budget in minutes
    pairs: float = math.inf  # real ones
    processes: int = 1
    is_tuning: bool = False  # whether the network has been trained before
    is_replaying: bool = False
    is_open_ended: bool = False  # whether a source leaves its target open, as a prompt does
    training_share: float = 1.0  # of the time; the rest goes to making examples
    by_steps: Callable[[float], Choices] = lambda _: {}  # a command's own choices for such a run

    @property
    def least_batch(self) -> int:
        return 1024 if self.device == "cpu" else 4096  # a GPU is idle with a small one

    @property
    def memorising(self) -> int:
        """By this factor, replies are learnt by heart sooner than translations."""
        return 2 if self.is_open_ended else 1

    @property
    def softmax_samples(self) -> int:
        return _SOFTMAX_SAMPLES if self.device == "cpu" else 0

    @property
    def yardstick(self) -> TransformerSettings:
        return TransformerSettings(**_SHAPES[1 if self.device == "cpu" else 5]._asdict(), dropout=0)

    def tokens_per_second(self, model: NetworkSettings) -> float:
        speed = self.speed * self.processes * self.training_share
        return speed * self._cost(self.yardstick, 1) / self._cost(model, self.source_ratio)

    def _cost(self, model: NetworkSettings, source_ratio: float) -> float:
        encoder, decoder = model.matrix_weights
        products = source_ratio * encoder + decoder
        products += (self.softmax_samples or self.vocabulary) * model.width
        return products / min(model.width, 384) ** 0.4  # wide products use the processor better


def plan(
    choices: Choices,
    prepared: Prepared,
    device: torch.device,
    more_examples: int = 0,
    lengths: tuple[np.ndarray, np.ndarray] | None = None,
    **facts: Any,
) -> Config:
    """`more_examples` are yet to be made, with these `lengths` if the store's are not typical.

    `facts` are further fields of `Situation`.
    """
    sources, targets = lengths or (prepared.store.source_lengths, prepared.store.target_lengths)
    examples = prepared.store.epoch_size + more_examples
    situation = Situation(
        **facts,
        pairs=prepared.pairs,
        examples=examples,
        target_tokens=round(examples * targets.mean()),
        source_ratio=float(sources.sum() / targets.sum()),
        vocabulary=len(prepared.codec.target),
        device=device.type,
    )
    precisions = _precisions(choices, device)
    if "training.steps" in choices or "training.epochs" in choices:
        precision = precisions[0]
    else:
        speed, precision = max((_time(situation, each, device), each) for each in precisions)
        situation = replace(situation, speed=speed)
    measured = {
        "training.precision": precision,
        "training.accumulation": situation.processes,
        "training.keep_best": len(prepared.valid) >= _PAIRS_TO_CHOOSE_BY,
        "search.translate_symbols": _translates_symbols(prepared),
        "search.copies": count_copy_lessons(prepared.store, prepared.codec) > 0,
        **_search_limits(sources, targets),
    }
    return plan_for(situation, measured | choices)


def _precisions(choices: Choices, device: torch.device) -> list[str]:
    """Those worth trying, the likeliest first."""
    if "training.precision" in choices:
        return [choices["training.precision"]]
    if not has_bfloat16(device) or choices.get("model.architecture") == "recurrent":
        return ["float32"]
    return ["bfloat16", "float32"] if device.type == "cpu" else ["bfloat16"]


def _time(situation: Situation, precision: str, device: torch.device) -> float:
    sizes = {"batch_tokens": situation.least_batch, "softmax_samples": situation.softmax_samples}
    settings = TrainingSettings.model_validate({"precision": precision, **sizes})
    return tokens_per_second(situation.yardstick, situation.vocabulary, settings, device)


def plan_for(situation: Situation, choices: Choices) -> Config:
    if not any(f"training.{budget}" in choices for budget in BUDGETS):
        choices = {"training.minutes": _default_minutes(situation, choices), **choices}
        log.info(
            "No budget was given, so this run takes --minutes %g.", choices["training.minutes"]
        )
    choices = _shape(situation, choices) | choices
    config = config_of(choices)
    tokens = _tokens_in_budget(situation, config)
    choices = {"training.batch_tokens": _batch_tokens(situation, config, tokens), **choices}
    config = config_of(choices)
    own = situation.by_steps(_steps_in_budget(situation, config))
    return config_of(_recipe(situation, config) | _validation(situation, config) | own | choices)


def _steps_in_budget(situation: Situation, config: Config) -> float:
    per_step = config.training.batch_tokens * config.training.accumulation
    return max(1.0, _tokens_in_budget(situation, config) / per_step)


def _tokens_in_budget(situation: Situation, config: Config) -> float:
    training = config.training
    if training.steps:
        by_sentences = training.batch_sentences * situation.target_tokens / situation.examples
        return training.steps * (by_sentences or training.batch_tokens) * training.accumulation
    if training.epochs:
        return training.epochs * situation.target_tokens
    return 60 * (training.minutes or 0) * situation.tokens_per_second(config.model)


def _shapes(situation: Situation, choices: Choices) -> list[Choices]:
    """The shapes that the corpus can fill, smallest first, as the user's choices leave them."""
    if choices.get("model.architecture") == "recurrent":
        return [choices]
    usual = [shape.for_replies() if situation.is_open_ended else shape for shape in _SHAPES]
    if width := choices.get("model.width"):
        nearest = min(usual, key=lambda shape: abs(shape.width - width))
        return [_settings_of(nearest, width) | choices]
    step = 2 * choices.get("model.heads", 1)
    shapes = [_settings_of(s, math.ceil(s.width / step) * step) | choices for s in usual]
    most = _WEIGHTS_FOR_A_TOKEN * situation.target_tokens / situation.memorising**2
    return shapes[:1] + [s for s in shapes[1:] if sum(config_of(s).model.matrix_weights) <= most]


def _settings_of(shape: _Shape, width: int) -> Choices:
    return {
        "model.width": width,
        "model.feed_forward": shape.feed_forward * width // shape.width,
        "model.heads": 8 if width > 256 and width % 16 == 0 else 4,
        "model.encoder_layers": shape.encoder_layers,
        "model.decoder_layers": shape.decoder_layers,
    }


def _shape(situation: Situation, choices: Choices) -> Choices:
    """The largest shape that the budget can train well."""
    best, *larger = _shapes(situation, choices)
    for shape in larger:
        config = config_of(shape)
        weights = sum(config.model.matrix_weights)
        needed = weights * min(3.4 * (weights / 250_000) ** 0.4, 20)  # tokens, to repay its cost
        if _tokens_in_budget(situation, config) >= needed:
            best = shape
    return best


def _default_minutes(situation: Situation, choices: Choices) -> int:
    largest = config_of(_shapes(situation, choices)[-1]).model
    epochs = _USEFUL_EPOCHS / (_GENTLER if situation.is_tuning else 1)
    seconds = epochs * situation.target_tokens / situation.tokens_per_second(largest)
    return min(math.ceil(seconds / 60), _LONGEST_DEFAULT_MINUTES)


def _batch_tokens(situation: Situation, config: Config, tokens: float) -> int:
    """Longer runs gain from larger batches, and so does a network that should move little."""
    least = situation.least_batch * (2 if situation.is_replaying else 1)
    if config.training.steps:
        return least
    wanted = 2 ** round(math.log2(max(0.6 * tokens**0.5 / situation.processes, least)))
    return int(max(256, min(wanted, 16 * least, situation.target_tokens // 8)))


def _recipe(situation: Situation, config: Config) -> Choices:
    """The more often a run sees each pair, the more it must be kept from memorising."""
    training, tokens = config.training, _tokens_in_budget(situation, config)
    epochs = tokens / situation.target_tokens
    room = (sum(config.model.matrix_weights) / situation.target_tokens) ** 0.5
    exposure = epochs * min(max(room, 0.7), 1.7)
    steps = _steps_in_budget(situation, config)
    calm = min(1.0, (1500 / steps) ** 0.5) * min(1.0, (128 / config.model.width) ** 0.5)
    calm /= _GENTLER if situation.is_tuning else 1
    samples = situation.softmax_samples * (3 if training.batch_tokens <= 1024 else 4) // 3
    is_muon = training.optimiser == "muon"
    is_scarce = situation.pairs < _FEW_PAIRS and not situation.is_tuning
    is_noised = is_scarce and epochs * situation.examples / situation.pairs > _EXAMPLES_FOR_NOISE
    exposure *= situation.memorising / (2 if is_noised else 1)
    decay = 0.03 * situation.memorising**2
    chosen = {
        "training.source_noise": 0.1 if is_noised else 0.0,
        "model.dropout": next(rate for most, rate in _DROPOUT if exposure < most),
        "training.weight_decay": 0.0 if epochs < 3 and steps < 2000 else decay,
        "training.muon_rate": round(0.04 * calm, 4),
        "training.adam_rate": round((0.01 if is_muon else 0.004) * calm, 5),
        "training.warm_up": 0.03 if is_muon else 0.1,
        "training.softmax_samples": samples,
    }
    if situation.is_replaying:
        chosen |= {name: round(chosen[name] * factor, 5) for name, factor in _REPLAYING.items()}
        chosen["model.dropout"] = min(chosen["model.dropout"], 0.1)  # most examples are fresh
    return chosen


def _validation(situation: Situation, config: Config) -> Choices:
    """Validate less often, and then on fewer pairs, to stay within a twentieth of the budget."""
    pairs = _tokens_in_budget(situation, config) / situation.target_tokens * situation.examples
    affordable, most = pairs / 20 / _VALIDATION_COST, config.corpus.valid_pairs
    times = max(2, min(10, int(affordable / most)))
    return {
        "training.validations": times,
        "corpus.valid_pairs": max(200, min(most, int(affordable / times))),
    }


def _search_limits(sources: np.ndarray, targets: np.ndarray) -> Choices:
    ratio = float(np.quantile(targets / sources, 0.99))
    return {
        "search.max_length_ratio": round(min(max(1.5, 1.25 * ratio), 100), 2),
        "search.longest_source": max(8, math.ceil(np.quantile(sources, 0.999))),
    }


def _translates_symbols(prepared: Prepared) -> bool:
    """Whether sources without letters are a real part of the task, as in spelling out numbers."""
    sources = [prepared.codec.source.spell(each.source[:-1]) for each in prepared.store.sample(500)]
    return sum(not has_letters("".join(tokens)) for tokens in sources) > len(sources) / 20
