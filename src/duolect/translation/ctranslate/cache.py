"""Converted models on disk. An entry is named after all that it was made from, so none is stale.

The cache only ever saves time: whatever goes wrong with it, the model is converted anew.
"""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from duolect.files import cache_folder, write_atomically

_MOST_ENTRIES, _MOST_BYTES = 12, 4 << 30  # beyond these, what was used longest ago goes
_ABANDONED_SECONDS = 3_600


def entry_for(*ingredients: object) -> Path | None:
    """Where the conversion of these belongs. The converter's own code is an ingredient too."""
    package = Path(__file__).parents[2]
    code = [*sorted(Path(__file__).parent.glob("*.py")), package / "models" / "sinusoids.py"]
    try:
        digest = hashlib.sha256(repr(ingredients).encode() + b"".join(map(Path.read_bytes, code)))
        return cache_folder() / "ctranslate2" / digest.hexdigest()[:32]
    except (OSError, RuntimeError):  # the user has no home, or the package no sources
        return None


def is_stored(entry: Path) -> bool:
    """Asking counts as a use."""
    with suppress(OSError):
        os.utime(entry)
    return os.path.isdir(entry)  # noqa: PTH112 (Path.is_dir raises where it may not look)


def store(entry: Path, files: Mapping[str, bytes]) -> None:
    """The entry appears whole or not at all. If another process is first, its entry stays."""
    with suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=entry.parent) as scratch:
            draft = Path(scratch) / "draft"
            draft.mkdir(mode=0o700)  # the weights may be private
            for name, content in files.items():
                write_atomically(draft / name, content)
            draft.rename(entry)
        _evict(entry)


def discard(entry: Path) -> None:
    shutil.rmtree(entry, ignore_errors=True)


def _evict(newest: Path) -> None:
    used = {path: path.stat().st_mtime for path in newest.parent.iterdir() if path != newest}
    kept, size = 1, _size_of(newest)
    for path in sorted(used, key=used.__getitem__, reverse=True):
        if path.name.startswith("."):  # a draft, which its process may still be writing
            is_due = time.time() - used[path] > _ABANDONED_SECONDS
        else:
            kept, size = kept + 1, size + _size_of(path)
            is_due = kept > _MOST_ENTRIES or size > _MOST_BYTES
        if is_due:
            discard(path)


def _size_of(entry: Path) -> int:
    return sum(file.stat().st_size for file in entry.glob("*"))
