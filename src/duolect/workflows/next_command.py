"""The training command that acts on a diagnosis."""

import itertools
import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from duolect.corpus.reading import Data
from duolect.evaluation.diagnosis import Diagnosis
from duolect.models.manifest import RunIdentity
from duolect.training.settings import BUDGETS, VECTOR_FILES

# The data as the user named it: by its role in the run, or by its option, such as "--replay".
# "command" is what stands before the data, if that is not `train`.
NamedData = Mapping[str, Data | Sequence[Data] | None]

_OPTIONS = {
    "source",
    "target",
    "encoding",
    "teacher_beam",
    *(f"training.{name}" for name in (*BUDGETS, "seed")),
}


def next_command(model: Path, identity: RunIdentity, diagnosis: Diagnosis, data: NamedData) -> str:
    """The run's own command with the advised changes, and a new folder for the model.

    A word in capitals stands for data that has no name here.
    """
    words = list(_data_words(identity, data))
    vectors = {file.role: file.name for file in identity.inputs if file.role in VECTOR_FILES}
    request = identity.request | vectors | diagnosis.changes
    if diagnosis.needs_data:
        words.insert(0, "MORE_DATA")
        request["weights"] = [1, *request["weights"]] if "weights" in request else []
    for name, value in request.items():
        words += _option(name, value)
    names = (Path(f"{model}-{number}") for number in itertools.count(2))
    words += ["--out", str(next(path for path in names if not path.exists()))]
    words = ["duolect", *map(str, _listed(data.get("command", "train"))), *words]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _data_words(identity: RunIdentity, data: NamedData) -> Iterator[str]:
    for corpus in _listed(data.get("training") or "DATA"):
        yield from ["--pair", *map(str, corpus)] if isinstance(corpus, tuple) else [str(corpus)]
    roles = {file.role for file in identity.inputs}
    for role, option in (("validation", "--valid"), ("test", "--test")):
        for corpus in _listed(data.get(role)) if role in roles else []:
            is_nameable = corpus and not isinstance(corpus, tuple)
            yield from (option, str(corpus) if is_nameable else f"{role.upper()}_DATA")
    for option, values in data.items():
        for value in _listed(values) if values and option.startswith("--") else []:
            yield from (option, str(value))


def _listed(data: Data | Sequence[Data] | None) -> list[Any]:
    return data if isinstance(data, list) else [data]


def _option(name: str, value: Any) -> Iterator[str]:
    if name in _OPTIONS:
        for each in _listed(value):
            yield from (
                f"--{name.removeprefix('training.').replace('_', '-')}",
                str(each).removesuffix(".0"),
            )
    elif "." in name:
        yield from ("--set", f"{name}={','.join(map(str, _listed(value)))}")
    elif name == "weights":
        yield from (f"--weight={weight:g}" for weight in value)
    elif value is True:
        yield f"--{name.replace('_', '-')}"
