"""`duolect translate`: a file or standard input, streamed through a model."""

import io
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from duolect.files import PathLike, output_stream, read_line_blocks
from duolect.translation.translator import Translation, Translator
from duolect.workflows.load import opened


def translate(
    model: PathLike | Translator,
    file: PathLike | None = None,
    out: PathLike | None = None,
    *,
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
) -> None:
    """Translate `file` into `out`, a line for each line. They default to the standard streams.

    `options` are those of `Translator.translate`. Alternatives follow on their line, after tabs.
    `probabilities` and `alignments` are given as JSON.
    """
    source = Path(file) if file and str(file) != "-" else None
    translator = opened(model, device, threads, ensemble, engine)
    translator.translate([], **options)  # refuses bad options before waiting for input
    with _output(Path(out) if out else None, source, overwrite) as stream:
        for lines in read_line_blocks(source, encoding):
            found = list(translator.translations(lines, **options))
            if as_json or probabilities or alignments:
                pairs = lines, [translation.text for translation in found], options.get("target")
                records = _records(found, translator, pairs, probabilities, alignments)
                # ASCII, because some readers would end a line at U+2028.
                stream.writelines(json.dumps(record) + "\n" for record in records)
            else:
                stream.writelines(_text_line(translation) + "\n" for translation in found)
            stream.flush()


@contextmanager
def _output(path: Path | None, source: Path | None, overwrite: bool) -> Iterator[IO[str]]:
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    with (
        output_stream(path, overwrite=overwrite, inputs=[source] if source else []) as raw,
        io.TextIOWrapper(raw, encoding="utf-8", newline="\n") as stream,
    ):
        yield stream


def _text_line(translation: Translation) -> str:
    return "\t".join([translation.text, *(other.text for other in translation.alternatives)])


def _records(
    found: list[Translation],
    translator: Translator,
    pairs: tuple[list[str], list[str], str | None],
    probabilities: bool,
    alignments: bool,
) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = [
        {"text": t.text, "score": t.score, "alternatives": [c._asdict() for c in t.alternatives]}
        for t in found
    ]
    if probabilities:
        for record, scored in zip(records, translator.score_pairs(*pairs), strict=True):
            record["tokens"] = [token._asdict() for token in scored.tokens]
    if alignments:
        for record, aligned in zip(records, translator.align(*pairs), strict=True):
            words = {"source": aligned.source_words, "target": aligned.target_words}
            record["alignment"] = {**words, "links": aligned.links}
    return records
