"""From what the user calls a model to its folder."""

from pathlib import Path

from duolect.files import PathLike, cache_folder
from duolect.interop.published.hub import HUB_NAME
from duolect.models.folder import ModelFolder


def model_path(model: PathLike) -> Path:
    """A name on the Hugging Face Hub is imported into the cache, once.

    What starts with a folder that exists is a path, so a slip in it is never sent to the hub.
    """
    path = Path(model)
    if not HUB_NAME.fullmatch(name := path.as_posix()) or path.parent.exists():
        return path
    cached = cache_folder() / "models" / name.replace("/", "--")
    if not ModelFolder(cached).holds_model():
        from filelock import FileLock

        from duolect.workflows.import_model import import_model

        cached.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{cached}.lock"):
            if not ModelFolder(cached).holds_model():  # another process may have got there first
                import_model(name, out=cached)
    return cached
