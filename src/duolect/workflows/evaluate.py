"""`duolect evaluate`: translate a test set and score the result."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from duolect.corpus.pair import Pair
from duolect.corpus.preparation import encode_pairs
from duolect.corpus.reading import Data
from duolect.errors import InputError
from duolect.evaluation.likelihood import mean_loss
from duolect.evaluation.overlap import Overlap, count_overlap
from duolect.evaluation.report.quality import QualityPage
from duolect.evaluation.scores import Scores
from duolect.evaluation.scoring import Method, Scoring
from duolect.evaluation.side_by_side import side_by_side
from duolect.evaluation.testset import TestSet, read_test_set
from duolect.evaluation.texts import Text
from duolect.files import PathLike, output_file
from duolect.translation.loading import Model
from duolect.translation.route import Route
from duolect.translation.translator import Translator
from duolect.workflows.load import opened
from duolect.workflows.reporting import fingerprints_path


@dataclass(frozen=True)
class Evaluation(Scores):
    perplexity: float  # of the first reference
    pairs: int
    pairs_in_training: int | None  # None if the model's run folder is not there to ask

    def _counts(self) -> dict[str, object]:
        return {"Perplexity": f"{self.perplexity:.2f}", "Pairs": f"{self.pairs:,}"}


def evaluate(
    model: PathLike | Translator,
    data: Data | Sequence[Data],
    *,
    target: str | None = None,
    references: PathLike | Sequence[PathLike] = (),
    against: PathLike | Sequence[PathLike] = (),
    ter: bool = False,
    sentences: bool = False,
    lowercase: bool = False,
    punctuation: bool = True,
    tokenizer: str | None = None,
    out: PathLike | None = None,
    report: PathLike | None = None,
    ensemble: Sequence[PathLike] = (),
    encoding: str | None = None,
    overwrite: bool = False,
    engine: str = "auto",
    device: str = "auto",
    threads: int | None = None,
    **options: Any,
) -> Evaluation:
    """Score `model` on the pairs in `data`. `options` are those of `Translator.translate`.

    `references` are more files of references, and `against` files of other systems' output.
    `out` gets source, reference and output side by side.
    """
    if out and report and Path(out).resolve() == Path(report).resolve():
        raise InputError(f"--out and --report are both {out}. Give each its own file.")
    translator = opened(model, device, threads, ensemble, engine)
    route = translator.route(target)
    method = Method(route.direction.target, tokenizer, lowercase, punctuation, ter)
    test = read_test_set(data, route, references, against, encoding)
    with ExitStack() as stack:
        output = partial(output_file, overwrite=overwrite, inputs=test.files)
        table, page = (stack.enter_context(output(Path(p))) if p else None for p in (out, report))
        found = translator.translate(test.sources, target=target, **options)
        name = translator.path.resolve().name if isinstance(translator, Model) else "the model"
        scoring = Scoring([Text(name, found), *test.rivals], test.references, method)
        result = _evaluation(translator, route, test, scoring, sentences)
        if out and table:
            table.write_bytes(side_by_side(test.sources, scoring, Path(out).suffix).encode())
        if page:
            page.write_bytes(_page(translator, route, test, scoring, result).html().encode())
    return result


def _evaluation(
    translator: Translator, route: Route, test: TestSet, scoring: Scoring, sentences: bool
) -> Evaluation:
    # Both the likelihood and the training pairs are those of text as the network reads it.
    sources = route.normalise_sources(test.sources)
    targets = route.normalise_targets([pair.target for pair in test.pairs])
    pairs = [Pair(*sides, route.direction) for sides in zip(sources, targets, strict=True)]
    overlap = _overlap(translator, route, pairs)
    notes = [*test.notes, *_overlap_notes(overlap, len(pairs))]
    return Evaluation(
        **vars(scoring.scores(sentences=sentences, notes=notes)),
        perplexity=math.exp(mean_loss(route, pairs)),
        pairs=len(pairs),
        pairs_in_training=overlap.pairs if overlap else None,
    )


def _overlap(translator: Translator, route: Route, pairs: Sequence[Pair]) -> Overlap | None:
    if not isinstance(translator, Model) or not (record := translator.manifest.training):
        return None
    path = fingerprints_path(translator.path, record.identity, route.codec)
    return count_overlap(encode_pairs(pairs, route.codec), path) if path.is_file() else None


def _overlap_notes(overlap: Overlap | None, total: int) -> Iterator[str]:
    if overlap and overlap.pairs:
        yield (
            f"Test pairs that were in the training data: {overlap.pairs:,} of {total:,}. They "
            "make the scores too high, so test on text that the model has not seen."
        )
    if overlap and (others := overlap.sources - overlap.pairs):
        yield f"Test sources that were in the training data with another translation: {others:,}."


def _page(
    translator: Translator, route: Route, test: TestSet, scoring: Scoring, result: Evaluation
) -> QualityPage:
    figures = [("Perplexity", f"{result.perplexity:,.2f}", "for each token")]
    if (seen := result.pairs_in_training) is not None:
        figures += [("Seen in training", f"{seen:,}", f"of {result.pairs:,} pairs")]
    source, target = route.direction
    align = partial(translator.align, target=target) if route.engine.has_attention else None
    return QualityPage(scoring, result, test.sources, source, figures, align)
