"""`duolect.load`: from a model's name to an object to use."""

from collections.abc import Sequence

from duolect.errors import InputError
from duolect.files import PathLike
from duolect.translation.loading import Model
from duolect.translation.translator import Translator
from duolect.workflows.hub import model_path


def load(
    model: PathLike,
    *,
    ensemble: Sequence[PathLike] = (),
    engine: str = "auto",
    device: str = "auto",
    threads: int | None = None,
) -> Model:
    """Open a model folder. The models in `ensemble` search together with it."""
    return Model(model_path(model), device, threads, list(map(model_path, ensemble)), engine)


def opened(
    model: PathLike | Translator,
    device: str,
    threads: int | None,
    ensemble: Sequence[PathLike] = (),
    engine: str = "auto",
) -> Translator:
    if not isinstance(model, Translator):
        return load(model, ensemble=ensemble, engine=engine, device=device, threads=threads)
    if ensemble:
        raise InputError("This model is already open. Give the ensemble to duolect.load.")
    return model
