"""`duolect translate`: lines streamed through a model, or a whole document."""

import functools
import io
import json
import logging
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from duolect import documents
from duolect.corpus.formats.source import unpacked_name
from duolect.documents import Segment
from duolect.documents.formats import unknown_kind
from duolect.errors import InputError
from duolect.files import PathLike, decoded, output_stream, read_bytes, read_line_blocks
from duolect.translation.translator import Translation, Translator
from duolect.workflows.load import opened

log = logging.getLogger(__name__)

# Read as lines, these would be garbled, or refused with advice on encodings.
_OTHER_DOCUMENTS = (".doc", ".epub", ".odt", ".pdf", ".pptx", ".rtf", ".xlsx")


def translate(
    model: PathLike | Translator,
    file: PathLike | None = None,
    out: PathLike | None = None,
    *,
    format: str | None = None,
    doubtful: PathLike | None = None,
    ensemble: Sequence[PathLike] = (),
    as_json: bool = False,
    probabilities: bool = False,
    alignments: bool = False,
    encoding: str | None = None,
    overwrite: bool = False,
    engine: str = "auto",
    device: str = "auto",
    threads: int | None = None,
    **options: Any,
) -> list[Segment]:
    """Translate `file` into `out`. They default to the standard streams.

    A document, known by its suffix or by `format`, keeps its form, and its segments are returned.
    Any other file gives a line for each line, with alternatives after tabs, and nothing is kept.
    `doubtful` names a table for the segments or lines that most need a person's eye.
    `options` are those of `Translator.translate`. `probabilities` and `alignments` come as JSON.
    """
    source, target = (Path(each) if each and str(each) != "-" else None for each in (file, out))
    suffix = _document_suffix(source, format, options.get("raw", False))
    if suffix and (probabilities or alignments or options.get("prefix") or _has_many(options)):
        raise InputError(
            "--nbest, --prefix, --probabilities and --alignments are for lines of text. Leave "
            "them out to translate a document, or add --format lines."
        )
    table = Path(doubtful) if doubtful else None
    if target and table and target.resolve() == table.resolve():
        raise InputError(f"{target} cannot hold both the translation and its doubtful segments.")
    translator = opened(model, device, threads, ensemble, engine)
    translator.translate([], **options)  # refuses bad options before waiting for input
    given = (source, options.get("glossary"), options.get("tm"))
    inputs = [Path(each) for each in given if isinstance(each, str | os.PathLike)]
    with ExitStack() as stack:
        stream, review, text = None, None, sys.stdout
        # A file that exists may be refused at its end, so it must end before a new one appears.
        for path in sorted(filter(None, (target, table)), key=Path.exists):
            if path is table:
                review = stack.enter_context(_review(path, overwrite, inputs))
            else:
                opening = output_stream(path, overwrite=overwrite, inputs=inputs)
                stream = stack.enter_context(opening)
        run = _Run(translator, options, source, encoding, review)
        if suffix:
            return run.document(suffix, stream, as_json)
        if stream:
            text = stack.enter_context(io.TextIOWrapper(stream, "utf-8", newline="\n"))
        run.lines(text, as_json, probabilities, alignments)
    return []


def _has_many(options: dict[str, Any]) -> bool:
    return options.get("nbest", 1) != 1


def _document_suffix(source: Path | None, format: str | None, raw: bool) -> str | None:
    """None stands for lines. Those of a text file are streamed, unless its format is named."""
    if format is None:
        suffix = PurePath(unpacked_name(source.name if source else "")).suffix.lower()
        if suffix in _OTHER_DOCUMENTS:
            raise unknown_kind(str(source))
        return suffix if suffix in documents.SUFFIXES and suffix != ".txt" and not raw else None
    if format == "lines":
        return None
    if (suffix := "." + format.lower().lstrip(".")) not in documents.SUFFIXES:
        known = ", ".join(each[1:] for each in documents.SUFFIXES)
        raise InputError(f"There is no format {format!r}. Choose lines, or one of: {known}.")
    if raw:
        raise InputError("--raw is for lines of text. Leave it out to translate a document.")
    return suffix


@contextmanager
def _review(
    path: Path, overwrite: bool, inputs: list[Path]
) -> Iterator[Callable[[Iterable[Segment]], object]]:
    """People open this file in a spreadsheet."""
    from duolect.corpus.writing import inert, table_file

    with table_file(path, overwrite=overwrite, inputs=inputs) as write:
        write([["place", "confidence", "source", "translation"]])
        yield lambda segments: write(
            [inert(each.place), f"{each.confidence:.2f}", inert(each.source), inert(each.text)]
            for each in segments
            if each.is_doubtful
        )


@dataclass
class _Run:
    translator: Translator
    options: dict[str, Any]
    source: Path | None
    encoding: str | None
    review: Callable[[Iterable[Segment]], object] | None

    @property
    def _languages(self) -> tuple[str | None, str | None]:
        return self.options.get("target"), self.options.get("source")

    def lines(self, out: IO[str], as_json: bool, probabilities: bool, alignments: bool) -> None:
        done = 0
        for lines in read_line_blocks(self.source, self.encoding):
            found = list(self.translator.translations(lines, **self.options))
            if as_json or probabilities or alignments:
                _write_json(out, self._records(lines, found, probabilities, alignments))
            else:
                out.writelines(_text_line(translation) + "\n" for translation in found)
            out.flush()
            if self.review:
                self.review(
                    Segment(f"line {number}", line, each.text, each.confidence, each.is_approved)
                    for number, (line, each) in enumerate(zip(lines, found, strict=True), done + 1)
                )
            done += len(lines)

    def document(self, suffix: str, out: IO[bytes] | None, as_json: bool) -> list[Segment]:
        name, is_packed = str(self.source or "standard input"), suffix == ".docx"
        if is_packed and not out and not as_json and sys.stdout.isatty():
            raise InputError(f"{name} cannot be shown in a terminal. Name a file with -o.")
        most = documents.MAX_BYTES * (documents.MEDIA_FACTOR if is_packed else 1)
        content, segments = documents.translate_document(
            read_bytes(self.source, most),
            name,
            functools.partial(self.translator.translate_marked, **self.options),
            self.translator.route(*self._languages).direction,
            suffix=suffix,
            encoding=self.encoding,
        )
        if out:
            out.write(content)
        if as_json:
            _write_json(sys.stdout, map(_segment_record, segments))
        elif not out:
            _show(content, name)
        if self.review:
            self.review(segments)
        count = sum(each.is_doubtful for each in segments)
        advice = " List them with --doubtful FILE.tsv." if count and not self.review else ""
        log.info("Segments translated: %d. Doubtful: %d.%s", len(segments), count, advice)
        return segments

    def _records(
        self, lines: list[str], found: list[Translation], probabilities: bool, alignments: bool
    ) -> list[dict[str, Any]]:
        records = [
            _record(each, each.score, [other._asdict() for other in each.alternatives])
            for each in found
        ]
        pairs = lines, [each.text for each in found], *self._languages
        if probabilities:
            for record, scored in zip(records, self.translator.score_pairs(*pairs), strict=True):
                record["tokens"] = [token._asdict() for token in scored.tokens]
        if alignments:
            for record, aligned in zip(records, self.translator.align(*pairs), strict=True):
                words = {"source": aligned.source_words, "target": aligned.target_words}
                record["alignment"] = {**words, "links": aligned.links}
        return records


def _text_line(translation: Translation) -> str:
    return "\t".join([translation.text, *(other.text for other in translation.alternatives)])


def _record(found: Translation | Segment, score: float, alternatives: list[Any]) -> dict[str, Any]:
    record = {"text": found.text, "score": score, "alternatives": alternatives}
    return record | {"confidence": found.confidence, "approved": found.is_approved}


def _segment_record(segment: Segment) -> dict[str, Any]:
    record = _record(segment, math.log(max(segment.confidence, 1e-9)), [])
    return {"place": segment.place, "source": segment.source, **record}


def _write_json(out: IO[str], records: Iterable[dict[str, Any]]) -> None:
    # ASCII, because some readers would end a line at U+2028.
    out.writelines(json.dumps(record) + "\n" for record in records)


def _show(content: bytes, name: str) -> None:
    sys.stdout.flush()
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    else:  # a notebook takes only text
        sys.stdout.write(decoded(content, name)[0])
