"""Turn your own text into a translator or a chatbot.

Names are imported on first use, so that a light job never waits for PyTorch.
"""

import importlib
from typing import TYPE_CHECKING, Any

from duolect.errors import InputError, TrainingError

if TYPE_CHECKING:
    from duolect.workflows.chat import chat
    from duolect.workflows.clean import clean
    from duolect.workflows.cotrain import cotrain
    from duolect.workflows.demo import demo
    from duolect.workflows.distill import distill
    from duolect.workflows.evaluate import evaluate
    from duolect.workflows.export import export
    from duolect.workflows.fetch import fetch
    from duolect.workflows.import_model import import_model
    from duolect.workflows.info import info
    from duolect.workflows.load import load
    from duolect.workflows.rescore import rescore
    from duolect.workflows.score import score
    from duolect.workflows.serve import serve
    from duolect.workflows.train import train
    from duolect.workflows.train_chat import train_chat
    from duolect.workflows.translate import translate
    from duolect.workflows.trim import trim

__all__ = [
    "InputError",
    "TrainingError",
    "chat",
    "clean",
    "cotrain",
    "demo",
    "distill",
    "evaluate",
    "export",
    "fetch",
    "import_model",
    "info",
    "load",
    "rescore",
    "score",
    "serve",
    "train",
    "train_chat",
    "translate",
    "trim",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("duolect")
    if name not in __all__:
        raise AttributeError(f"module 'duolect' has no attribute {name!r}")
    return getattr(importlib.import_module(f"duolect.workflows.{name}"), name)


def __dir__() -> list[str]:
    return __all__
