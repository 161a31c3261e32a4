"""Translated files that wait to be fetched. They stay in memory, so a crash leaves none behind."""

import asyncio
import secrets
from dataclasses import dataclass
from pathlib import PurePath

from duolect.server.refusals import Refusal, busy
from duolect.server.settings import ServerSettings

_LARGEST_FILES = 8  # the room, in files of the largest size
_OVERHEAD = 2_000  # bytes that are counted for an entry beside its content


@dataclass
class Download:
    name: str
    content: bytes
    expiry: asyncio.TimerHandle
    was_fetched: bool = False


class Downloads:
    def __init__(self, settings: ServerSettings) -> None:
        self._seconds = 60 * settings.download_minutes
        self._room = _LARGEST_FILES * (settings.max_file_bytes + _OVERHEAD)
        self._files: dict[str, Download] = {}  # by their tokens, oldest first

    def add(self, name: str, content: bytes) -> str:
        """Keep a file, and give the token that fetches it. The token needs no API key."""
        self._make_room(len(content) + _OVERHEAD)
        token = secrets.token_hex(24) + PurePath(name).suffix
        expiry = asyncio.get_running_loop().call_later(self._seconds, self._remove, token)
        self._files[token] = Download(name, content, expiry)
        self._room -= len(content) + _OVERHEAD
        return token

    def fetch(self, token: str) -> Download:
        if (download := self._files.get(token)) is None:
            raise Refusal(404, "There is no such file, or its time is up. Translate it again.")
        download.was_fetched = True
        return download

    def _make_room(self, size: int) -> None:
        """A file that its owner has not yet fetched is never dropped early."""
        while self._room < size:
            fetched = (token for token, each in self._files.items() if each.was_fetched)
            if (oldest := next(fetched, None)) is None:
                raise busy()
            self._remove(oldest)

    def _remove(self, token: str) -> None:
        download = self._files.pop(token)
        download.expiry.cancel()
        self._room += len(download.content) + _OVERHEAD
