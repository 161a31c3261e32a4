"""The settings of a training run, and the places that they come from.

Settings travel as a flat mapping with dotted names, such as `{"model.width": 128}`.
"""

import tomllib
from collections.abc import Iterator, Mapping
from importlib import resources
from pathlib import Path
from typing import Any

from pydantic import Field

from duolect.corpus.settings import CorpusSettings
from duolect.cotraining.settings import EmSettings
from duolect.dialogue.settings import ChatSettings
from duolect.errors import InputError
from duolect.evaluation.settings import ReportSettings
from duolect.files import read_lines
from duolect.models.settings import (
    ARCHITECTURES,
    NetworkSettings,
    SearchSettings,
    TransformerSettings,
)
from duolect.settings import Settings, checked, unknown_name
from duolect.text.normalisation import NormalisationSettings
from duolect.text.settings import VocabularySettings
from duolect.training.settings import BUDGETS, TrainingSettings

Choices = dict[str, Any]

# The sections that one command alone has.
COMMAND_SECTIONS = {"chat": "train-chat", "em": "cotrain"}

# What came after all of the papers.
_PLAIN = {
    "label_smoothing": 0,
    "source_noise": 0,
    "averaging": 0,
    "warm_up": 0,
    "weight_decay": 0,
    "seed_embeddings": False,
    "keep_best": False,
    "teach_copying": False,
    "guard": False,
}


class Config(Settings):
    em: EmSettings = Field(default_factory=EmSettings)
    corpus: CorpusSettings = Field(default_factory=CorpusSettings)
    normalisation: NormalisationSettings = Field(default_factory=NormalisationSettings)
    vocabulary: VocabularySettings = Field(default_factory=VocabularySettings)
    model: NetworkSettings = Field(default_factory=TransformerSettings)
    training: TrainingSettings = Field(default_factory=TrainingSettings)
    search: SearchSettings = Field(default_factory=SearchSettings)
    report: ReportSettings = Field(default_factory=ReportSettings)
    chat: ChatSettings = Field(default_factory=ChatSettings)


def config_of(choices: Choices) -> Config:
    """The defaults, with `choices` laid over them."""
    sections: dict[str, dict[str, Any]] = {}
    for name, value in choices.items():
        section, key = name.split(".")
        sections.setdefault(section, {})[key] = value
    model = sections.get("model", {})
    if (architecture := model.get("architecture", "transformer")) not in ARCHITECTURES:
        raise unknown_name("architecture", architecture, ARCHITECTURES)
    kind = ARCHITECTURES[architecture]
    if (heads := str(model.get("heads"))).isdecimal():
        model = {"width": 8 * max(1, int(heads)), **model}  # until a plan chooses the width
    if foreign := sorted(model.keys() - kind.model_fields.keys()):
        raise InputError(f"A {architecture} model has no model.{foreign[0]}. Leave it out.")
    if kind is TransformerSettings and "batch_sentences" in sections.get("training", {}):
        raise InputError("A transformer packs sentences into rows. Set training.batch_tokens.")
    return checked(Config, {**sections, "model": checked(kind, model, "model.")})


def gather_choices(
    preset: str | None, file: Path | None, *later: Mapping[str, Any], recipe: str = "fast"
) -> Choices:
    """What the user chose, checked. Each source overrides the ones before it."""
    choices: Choices = {}
    for source in (*_preset_layers(preset, recipe), _toml(file) if file else {}, *later):
        given = {_full_name(name): value for name, value in _flattened(source)}
        if any(f"training.{budget}" in given for budget in BUDGETS):
            choices = {k: v for k, v in choices.items() if k.split(".")[1] not in BUDGETS}
        choices |= given
    values = dict(_flattened(config_of(choices).model_dump(mode="json")))
    return {name: values[name] for name in sorted(choices)}


def preset_names() -> list[str]:
    files = resources.files("duolect").joinpath("presets").iterdir()
    return sorted(file.name.removesuffix(".toml") for file in files)


def paper_differences(preset: str | None) -> tuple[str, ...]:
    """What still differs from the paper when a preset is trained by its recipe."""
    return tuple(_preset(preset or "")["paper"]["differences"])


def _preset_layers(name: str | None, recipe: str) -> list[dict[str, Any]]:
    preset = _preset(name) if name else {}
    paper = preset.pop("paper", None)
    if recipe == "fast":
        return [preset]
    if recipe != "paper":
        raise unknown_name("recipe", recipe, ["fast", "paper"])
    if paper is None:
        known = ", ".join(name for name in preset_names() if "paper" in _preset(name))
        raise InputError(f"--recipe paper needs one of these presets: {known}.")
    del paper["differences"]
    return [preset, _PLAIN, paper]


def _preset(name: str) -> dict[str, Any]:
    if name not in preset_names():
        raise unknown_name("preset", name, preset_names())
    return tomllib.loads(
        resources.files("duolect").joinpath("presets", f"{name}.toml").read_text("utf-8")
    )


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(read_lines(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, value


def _full_name(name: str) -> str:
    """A setting's section may be left out, since no two sections share a name."""
    names = {key: f"{section}.{key}" for section, own in Config() for key in type(own).model_fields}
    names |= {key: f"model.{key}" for kind in ARCHITECTURES.values() for key in kind.model_fields}
    if name in names.values():
        return name
    if name not in names:
        raise unknown_name("setting", name, names.values() if "." in name else names)
    return names[name]
