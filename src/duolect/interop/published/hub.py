"""The files of a published model, fetched from the Hugging Face Hub as they are needed."""

import re
from http import HTTPStatus
from pathlib import Path

from duolect.errors import InputError
from duolect.interop.published.checkpoint import Checkpoint

_PART = r"[A-Za-z0-9](?:[A-Za-z0-9_]|[.-](?![.-]))*"
HUB_NAME = re.compile(rf"({_PART}/{_PART})(?:@({_PART}))?")  # owner/model, perhaps @revision
_CONFIG = "config.json"


class HubCheckpoint(Checkpoint):
    """Every file comes from one commit. Without the hub, the hub client's own cache may serve."""

    def __init__(self, given: str) -> None:
        import huggingface_hub as hub

        self.name, _, wanted = given.partition("@")
        self._failure: InputError | None = None
        revision = wanted or None
        try:
            # One plain request, which fails at once where a download would retry for half a minute.
            hub.get_hf_file_metadata(hub.hf_hub_url(self.name, _CONFIG, revision=revision))
            config: object = hub.hf_hub_download(self.name, _CONFIG, revision=revision)
        except Exception as error:  # the client lets out those of whichever HTTP library it uses
            self._failure = self._explained(error)
            config = hub.try_to_load_from_cache(self.name, _CONFIG, revision=revision)
        if not isinstance(config, str):
            raise self._lacking(_CONFIG)
        self.folder = Path(config).parent
        self.revision = self.folder.name

    def __str__(self) -> str:
        return self.name

    def _locate(self, name: str) -> Path | None:
        from huggingface_hub import hf_hub_download

        if self._failure:
            return super()._locate(name)
        try:
            return Path(hf_hub_download(self.name, name, revision=self.revision))
        except Exception as error:
            if _status(error) == HTTPStatus.NOT_FOUND:
                return None
            raise self._explained(error) from None

    def _lacking(self, names: str) -> InputError:
        return self._failure or super()._lacking(names)

    def _explained(self, error: Exception) -> InputError:
        from huggingface_hub import constants

        if (
            isinstance(error, OSError) and error.errno
        ):  # a fault of this machine, such as a full disk
            raise error
        status, hub = _status(error), constants.ENDPOINT
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
            return InputError(
                f"{self} is not a folder here, and {hub} has no such model or refuses it (status "
                f"{status}). Check the name. For a private or gated model, run `hf auth login`."
            )
        cause = f"status {status}" if status else type(error.__cause__ or error).__name__
        if constants.HF_HUB_OFFLINE:
            cause = "HF_HUB_OFFLINE is set"
        return InputError(
            f"{self} is not a folder here, and {hub} cannot be reached ({cause}). Check your "
            "connection, or download the model elsewhere and import its folder."
        )


def _status(error: Exception) -> int | None:
    response = getattr(error, "response", getattr(error.__cause__, "response", None))
    return getattr(response, "status_code", None)
