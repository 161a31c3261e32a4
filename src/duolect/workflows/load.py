"""`duolect.load`: from a model's name to an object to use."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from duolect.errors import InputError
from duolect.files import PathLike
from duolect.models.folder import ModelFolder
from duolect.translation.loading import Model
from duolect.translation.translator import Translator
from duolect.workflows.hub import model_path

if TYPE_CHECKING:
    from duolect.dialogue.chatbot import Chatbot
    from duolect.dialogue.knowledge.base import Sources


def load(
    model: PathLike,
    *,
    ensemble: Sequence[PathLike] = (),
    knowledge: "Sources" = (),
    engine: str = "auto",
    device: str = "auto",
    threads: int | None = None,
) -> Model:
    """Open a model folder, as a translator or as a `Chatbot`.

    The translators in `ensemble` search together with it. A chatbot looks facts up in `knowledge`.
    """
    if knowledge or is_chatbot(model):
        if ensemble or engine not in ("auto", "torch"):
            raise InputError("A chatbot runs alone, on PyTorch. Leave out --with and --engine.")
        return opened_chatbot(model, device, threads, knowledge)
    return Model(model_path(model), device, threads, list(map(model_path, ensemble)), engine)


def is_chatbot(model: PathLike | Translator) -> bool:
    if isinstance(model, Translator):
        return isinstance(model, Model) and model.manifest.chat is not None
    return ModelFolder(model_path(model)).read_manifest().chat is not None


def opened(
    model: PathLike | Translator,
    device: str,
    threads: int | None,
    ensemble: Sequence[PathLike] = (),
    engine: str = "auto",
) -> Translator:
    if is_chatbot(model):
        raise InputError(f"{model} is a chatbot, not a translator. Use `duolect chat`.")
    if not isinstance(model, Translator):
        return load(model, ensemble=ensemble, engine=engine, device=device, threads=threads)
    if ensemble:
        raise InputError("This model is already open. Give the ensemble to duolect.load.")
    return model


def opened_chatbot(
    model: PathLike | Translator,
    device: str,
    threads: int | None,
    knowledge: "Sources" = (),
    encoding: str | None = None,
) -> "Chatbot":
    from duolect.dialogue.chatbot import Chatbot

    if isinstance(model, Chatbot):
        return model.knowing(knowledge, encoding) if knowledge else model
    if isinstance(model, Translator) or not is_chatbot(model):
        raise InputError(
            f"{model} is a translator, so it cannot chat or use --knowledge. "
            "Train a chatbot with `duolect train-chat`."
        )
    return Chatbot(model_path(model), device, threads, knowledge, encoding)
