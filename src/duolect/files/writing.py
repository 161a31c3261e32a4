"""Writes that leave a file whole, or as it was."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from duolect.errors import InputError
from duolect.files.opening import COMPRESSED_SUFFIXES, content_digest


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path that takes the place of `path` only once it is whole and on disk."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        yield partial
        with partial.open("rb+") as stream:
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def output_file(path: Path, *, overwrite: bool, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Like `replacing`, for a file that the user named: other content is kept unless allowed."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if path.exists() and not path.is_file():  # a device or a pipe, which a rename would destroy
        yield path
        return
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path} is also the input. Write to another file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path.resolve()) as partial:
        yield partial
        at_risk = not overwrite and path.exists() and path.stat().st_size > 0
        if at_risk and content_digest(path) != content_digest(partial):
            raise InputError(f"{path} exists and holds something else. Add --overwrite.")


@contextmanager
def output_stream(
    path: Path, *, overwrite: bool, inputs: Iterable[Path] = ()
) -> Iterator[IO[bytes]]:
    """An `output_file`, open, and compressed if its name says so."""
    packing = path.suffix.lower()
    with (
        output_file(path, overwrite=overwrite, inputs=inputs) as partial,
        xopen(partial, "wb", format=packing[1:], threads=0)
        if packing in COMPRESSED_SUFFIXES
        else partial.open("wb") as stream,
    ):
        yield stream
