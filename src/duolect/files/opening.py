"""Bytes in, from plain and compressed files and from archives."""

import hashlib
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from xopen import xopen

from duolect.errors import InputError

if sys.version_info >= (3, 14):
    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
MAX_ARCHIVE_FILES = 5_000_000
MAX_ARCHIVE_BYTES = 200 * 10**9  # unpacked
BLOCK_BYTES = 1 << 20
_BROKEN = (
    OSError,
    EOFError,
    lzma.LZMAError,
    zlib.error,
    ZstdError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


@dataclass(frozen=True)
class Member:
    """A file in a zip archive, which is read without being written to disk."""

    archive: Path
    inner: str

    @property
    def name(self) -> str:
        return self.inner.rpartition("/")[2]

    def __str__(self) -> str:
        return str(self.archive / self.inner.lstrip("/"))


@contextmanager
def open_bytes(path: Path | Member) -> Iterator[IO[bytes]]:
    """Open a file, unpacking it if it is compressed. A failure names the file."""
    with naming_faults(path), ExitStack() as stack:
        if isinstance(path, Path):
            yield stack.enter_context(xopen(path, "rb", threads=0))
            return
        archive = stack.enter_context(zipfile.ZipFile(path.archive))
        try:
            stream = stack.enter_context(archive.open(path.inner))
        except RuntimeError as error:  # a password, or a method that Python lacks
            raise InputError(f"{path} cannot be read: {error}. Unpack it first.") from None
        yield stack.enter_context(xopen(stream, "rb", threads=0))


@contextmanager
def naming_faults(path: Path | Member) -> Iterator[None]:
    """Turn a failure to read or unpack `path` into a message."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Check the path.") from None
    except _BROKEN as error:
        raise InputError(f"{path} cannot be read: {error}. Check that the file is whole.") from None


def zip_members(path: Path) -> list[Member]:
    with naming_faults(path), zipfile.ZipFile(path) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    check_archive_size(path, len(entries), sum(entry.file_size for entry in entries))
    return [Member(path, entry.filename) for entry in entries]


def check_archive_size(path: Path, files: int, size: int) -> None:
    if files > MAX_ARCHIVE_FILES or size > MAX_ARCHIVE_BYTES:
        raise InputError(
            f"{path} holds more than {MAX_ARCHIVE_FILES:,} files or {MAX_ARCHIVE_BYTES:,} bytes. "
            "If you trust it, unpack it yourself."
        )


def byte_blocks(path: Path | Member | None) -> Iterator[bytes]:
    if path is None:
        # `read1` returns what has arrived, so a person who types gets an answer for each line.
        yield from iter(lambda: sys.stdin.buffer.read1(BLOCK_BYTES), b"")  # type: ignore[union-attr]
        return
    with open_bytes(path) as stream:
        yield from iter(lambda: stream.read(BLOCK_BYTES), b"")


def read_bytes(path: Path | None, most: int) -> bytes:
    """A whole file, unpacked. `None` is standard input."""
    content = bytearray()
    for block in byte_blocks(path):
        content += block
        if len(content) > most:
            raise InputError(
                f"{path or 'standard input'} holds more than {most:,} bytes. Split it."
            )
    return bytes(content)


def content_digest(path: Path) -> str:
    """The SHA-256 of what a file holds, so that packing it anew is no change."""
    digest = hashlib.sha256()
    for block in byte_blocks(path):
        digest.update(block)
    return digest.hexdigest()
