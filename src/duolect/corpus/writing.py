"""Pairs as tab-separated text or as TMX, which every command reads back."""

import html
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO, TypeVar

from duolect.corpus.formats.source import unpacked_name
from duolect.corpus.formats.tmx import WEIGHT
from duolect.corpus.pair import Pair
from duolect.corpus.spool import in_blocks
from duolect.errors import InputError
from duolect.files import output_stream

T = TypeVar("T")
WriteRows = Callable[[Iterable[Sequence[str]]], int]  # which returns their number
WritePairs = Callable[[Iterable[Pair]], int]

_BLOCK_ROWS = 1_000
_BREAKS = str.maketrans("\t\r\n", "   ")
# A spreadsheet takes the quotes off a cell before it looks for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠", '"')
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_TMX_START = """<?xml version="1.0" encoding="UTF-8"?>
<tmx version="1.4">
<header creationtool="duolect" creationtoolversion="{version}" segtype="sentence" o-tmf="duolect" \
adminlang="en" srclang="{source}" datatype="plaintext"/>
<body>
"""


def beside(path: Path, part: str) -> Path:
    """`out.tsv.gz` and "valid" give `out.valid.tsv.gz`."""
    plain, packing = _unpacked(path)
    return path.with_name(f"{plain.stem}.{part}{plain.suffix}{packing}")


def _unpacked(path: Path) -> tuple[Path, str]:
    plain = unpacked_name(path.name)
    return Path(plain), path.name.removeprefix(plain)


@contextmanager
def table_file(path: Path, *, overwrite: bool, inputs: Iterable[Path]) -> Iterator[WriteRows]:
    """The file appears only once it is whole. It is compressed if its name says so."""
    plain, _ = _unpacked(path)
    if plain.suffix.lower() not in ("", ".tsv", ".tab", ".txt"):
        raise InputError(f"{path} would hold tab-separated text. End its name with .tsv.")
    with output_stream(path, overwrite=overwrite, inputs=inputs) as stream:
        yield lambda rows: _write_blocks(stream, rows, _encoded)


def _write_blocks(stream: IO[bytes], items: Iterable[T], encode: Callable[[list[T]], bytes]) -> int:
    count = 0
    for block in in_blocks(items, _BLOCK_ROWS):
        stream.write(encode(block))
        count += len(block)
    return count


def _encoded(rows: Sequence[Sequence[str]]) -> bytes:
    cells = "".join(itertools.chain.from_iterable(rows))
    if any(mark in cells for mark in "\t\r\n"):
        rows = [[cell.translate(_BREAKS) for cell in row] for row in rows]
    return "\n".join([*map("\t".join, rows), ""]).encode("utf-8", "replace")


def is_tmx(path: Path) -> bool:
    return _unpacked(path)[0].suffix.lower() == ".tmx"


@contextmanager
def tmx_file(
    path: Path, source: str, *, overwrite: bool, inputs: Iterable[Path]
) -> Iterator[WritePairs]:
    """Like `table_file`, for a memory whose source language is `source`, or "*all*"."""
    with output_stream(path, overwrite=overwrite, inputs=inputs) as stream:

        def write(pairs: Iterable[Pair]) -> int:
            return _write_blocks(stream, pairs, lambda block: "".join(map(_unit, block)).encode())

        stream.write(_TMX_START.format(version=version("duolect"), source=_xml(source)).encode())
        yield write
        stream.write(b"</body>\n</tmx>\n")


def _unit(pair: Pair) -> str:
    weight = "" if pair.weight == 1 else f'<prop type="{WEIGHT}">{pair.weight}</prop>'
    variants = "".join(
        f'<tuv xml:lang="{_xml(language.replace("_", "-"))}"><seg>{_xml(text)}</seg></tuv>'
        for language, text in zip(pair.direction, (pair.source, pair.target), strict=True)
    )
    return f"<tu>{weight}{variants}</tu>\n"


def _xml(text: str) -> str:
    return html.escape(_NOT_IN_XML.sub(" ", text))


def inert(cell: str) -> str:
    """A cell that a spreadsheet shows as text, and does not run as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell
