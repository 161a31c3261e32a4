"""Pairs parked on disk, so that slow readers run once and a corpus need not fit in memory."""

import gc
import itertools
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from duolect.corpus.pair import Pair, pairs_of
from duolect.models.direction import Direction

_BLOCK_PAIRS = 10_000
_STORED_PAIRS = 1_000  # in a block: few enough that arrays made from them stay in the cache
_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
_RESTORERS: dict[str, Callable[[Any], Any]] = {"direction": Direction._make, "context": tuple}

T = TypeVar("T")


def in_blocks(items: Iterable[T], size: int = _BLOCK_PAIRS) -> Iterator[list[T]]:
    iterator = iter(items)
    return iter(lambda: list(itertools.islice(iterator, size)), [])


def interleaved(streams: Iterable[Iterable[T]]) -> Iterator[T]:
    """One item of each stream in turn, until all have ended."""
    return (item for turn in itertools.zip_longest(*streams) for item in turn if item is not None)


@contextmanager
def rare_collections() -> Iterator[None]:
    """Blocks of pairs hold no cycles, yet would keep the garbage collector busy."""
    usual = gc.get_threshold()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    """Two lines hold a block: its texts, and its other columns as JSON.

    A column whose values are all the same holds one. Texts with a break in them go as JSON too.
    """
    with path.open("wb") as stream:
        for block in in_blocks(pairs, _STORED_PAIRS):
            sources, targets, *others = zip(*block, strict=True)
            columns = [each[:1] if each.count(each[0]) == len(each) else each for each in others]
            texts = "\t".join(sources + targets).encode("utf-8", "surrogatepass")
            if b"\n" in texts or texts.count(b"\t") >= 2 * len(block):
                texts, columns = b"", [sources, targets, *columns]
            stream.writelines((texts, b"\n", json.dumps(columns).encode(), b"\n"))


def read_blocks(path: Path) -> Iterator[list[Pair]]:
    with path.open("rb", buffering=1 << 20) as stream:
        for line in stream:
            stored = json.loads(stream.readline())
            if line != b"\n":
                texts = line[:-1].decode("utf-8", "surrogatepass").split("\t")
                stored = [texts[: len(texts) // 2], texts[len(texts) // 2 :], *stored]
            columns: dict[str, list[Any]] = dict(zip(Pair._fields, stored, strict=True))
            for name, restore in _RESTORERS.items():
                columns[name] = list(map(restore, columns[name]))
            yield pairs_of(each * (len(stored[0]) // len(each)) for each in columns.values())


def read_pairs(path: Path) -> Iterator[Pair]:
    return itertools.chain.from_iterable(read_blocks(path))
