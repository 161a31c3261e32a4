"""Choosing the reader for one file or two, by content where that is plain and else by name."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NoReturn

from duolect.corpus.formats import (
    aligned,
    cues,
    delimited,
    markup,
    po,
    records,
    subtitles,
    tatoeba,
    tbx,
    testsets,
    tmx,
    verses,
    workbook,
    xliff,
)
from duolect.corpus.formats.order import order_shown, sampled
from duolect.corpus.formats.source import Reading, Row, Source
from duolect.errors import InputError
from duolect.models.direction import Direction
from duolect.text.languages import same_language

Reader = Callable[[Source, Reading], Iterator[Row]]
PairReader = Callable[[Source, Source, Reading], Iterator[Row]]

_BY_ROOT: dict[str | None, Reader] = {
    "tmx": tmx.read,
    "xliff": xliff.read,
    "martif": tbx.read,
    "tbx": tbx.read,
    "dataset": testsets.read_dataset,
}
_BY_SUFFIX: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), delimited.read),
    **dict.fromkeys((".po", ".pot"), po.read),
    **dict.fromkeys((".srt", ".vtt"), subtitles.read_bilingual),
}
_XML_SUFFIXES = (".xml", ".tmx", ".tbx", ".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".mxliff")
SUFFIXES = (*_BY_SUFFIX, *_XML_SUFFIXES, ".txt", ".json", ".jsonl", ".xlsx", ".parquet")


def read(sources: Sequence[Source], reading: Reading) -> Iterator[Row]:
    first = sources[0]
    if reader := _binary_reader(first):
        return reader(first, reading) if len(sources) == 1 else _refuse_as_side(first)
    if tatoeba.has_sentences(first):
        return tatoeba.read(sources, reading)
    if len(sources) == 1:
        return _text_reader(first)(first, reading)
    first, second = sources
    readers = [_side_reader(source) for source in sources]
    if readers[0] is not readers[1] and set(readers) != {aligned.read, verses.read}:
        raise InputError(f"{first} and {second} are in different formats. Name two of one kind.")
    pair_reader = readers[0] if readers[0] is readers[1] else aligned.read
    return _checked_order(pair_reader(first, second, reading), first, second, reading)


def _binary_reader(source: Source) -> Reader | None:
    magic = source.magic
    if magic.startswith(b"PAR1") and source.suffix not in (".txt", *_BY_SUFFIX):
        return records.read_parquet
    if magic.startswith(b"\xd0\xcf\x11\xe0") or b"vnd.oasis.opendocument" in magic[:100]:
        raise InputError(
            f"{source} is an old Excel, OpenDocument or password-protected file. "
            "Save it as plain XLSX or as CSV."
        )
    if magic[257:263] in (b"ustar\0", b"ustar ") or magic.startswith((b"7z\xbc\xaf", b"Rar!\x1a")):
        raise InputError(f"{source} is a tar, 7z or RAR archive. Unpack it, and name its files.")
    return workbook.read if magic.startswith(b"PK\x03\x04") else None


def _text_reader(source: Source) -> Reader:
    root = markup.root_name(source)
    if reader := _BY_ROOT.get(root) or _BY_SUFFIX.get(source.suffix):
        return reader
    if root in testsets.SGML_ROOTS or aligned.has_talks(source):
        raise InputError(f"{source} holds one language. Name it and its translation with --pair.")
    if source.suffix in _XML_SUFFIXES or source.start.startswith("<?xml"):
        raise InputError(
            f"{source}, line 1: this does not start as TMX, TBX, XLIFF or a WMT test set does"
            f"{f', but with <{root}>' if root else ''}. Export it in one of those formats."
        )
    if records.is_json(source):
        return records.read_json
    if cues.has_cues(source):
        return subtitles.read_bilingual
    return po.read if re.search(r'^msgid "', source.start, re.MULTILINE) else delimited.read


def _side_reader(source: Source) -> PairReader:
    if _binary_reader(source):
        _refuse_as_side(source)
    root = markup.root_name(source)
    if root in testsets.SGML_ROOTS or (source.suffix == ".sgm" and root):
        return testsets.read_sgml
    if source.suffix in (".srt", ".vtt") or cues.has_cues(source):
        return subtitles.read_two
    if aligned.has_talks(source):
        return aligned.read_talks
    is_xml = root in _BY_ROOT or source.start.startswith("<?xml")
    if is_xml or source.suffix in (".po", ".json", ".jsonl"):
        _refuse_as_side(source)
    return verses.read if verses.has_references(source) else aligned.read


def _refuse_as_side(source: Source) -> NoReturn:
    raise InputError(
        f"{source} cannot be one side of a corpus: only lines of text, subtitles and test sets "
        "can. If it holds both languages, name it alone."
    )


def _checked_order(
    rows: Iterator[Row], first: Source, second: Source, reading: Reading
) -> Iterator[Row]:
    asked, ends = reading.direction, [each.path.name.split(".")[1:] for each in (first, second)]

    def is_named(order: Direction) -> bool:
        return all(
            any(same_language(p, each) for p in ps) for ps, each in zip(ends, order, strict=True)
        )

    named = [order for order in (asked, asked.reversed()) if is_named(order)]
    if named == [asked]:
        return rows
    sample, rows = sampled(rows)
    shown = order_shown(sample, asked) or (named[0] if named else None)
    if shown == asked.reversed():
        raise InputError(
            f"{first} reads as {asked.target} and {second} as {asked.source}, but the first file "
            f"must be the source, {asked.source}. Swap the two files."
        )
    reading.note(f"Reading {first} as {asked.source}, and {second} as {asked.target}.")
    return rows
