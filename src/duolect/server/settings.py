"""Where the server listens, whom it answers, and how much it takes on."""

from pydantic import Field, SecretStr, field_validator

from duolect.settings import Settings

MEGABYTE = 1_000_000


class ServerSettings(Settings):
    host: str = Field("127.0.0.1", min_length=1)
    port: int = Field(5000, ge=0, le=65_535)  # 0 takes any free one
    api_key: SecretStr | None = None
    allowed_hosts: tuple[str, ...] = ()  # the domain names that lead to this server
    queue: int = Field(256, ge=1)  # requests that may wait or run at once
    max_characters: int = Field(1_000_000, ge=1)  # in the texts of one request
    max_file_megabytes: float = Field(25, gt=0)
    download_minutes: float = Field(30, gt=0)  # for which a translated file can be fetched
    upload_seconds: float = Field(300, gt=0)  # within which a request must have arrived
    shutdown_seconds: int = Field(30, ge=0)  # in which running requests may still finish
    reload_seconds: float = Field(1, gt=0)  # between looks at the model folders

    @field_validator("api_key")
    @classmethod
    def _key_is_not_empty(cls, key: SecretStr | None) -> SecretStr | None:
        # A shell gives an empty key for a variable that is not set.
        if key is not None and not key.get_secret_value().strip():
            raise ValueError("the key is empty; give one, or leave it out to serve without")
        return key

    @property
    def max_file_bytes(self) -> int:
        return int(self.max_file_megabytes * MEGABYTE)

    @property
    def max_text_bytes(self) -> int:
        """In a form, a Chinese character takes nine bytes."""
        return 10 * self.max_characters + 10_000
