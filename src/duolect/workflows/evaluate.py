"""`duolect evaluate`: translate or answer a test set, and score the result."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from duolect.corpus.encoding import encode_pairs
from duolect.corpus.pair import Pair
from duolect.corpus.reading import Data
from duolect.dialogue.chatbot import Chatbot
from duolect.dialogue.knowledge.base import Sources
from duolect.dialogue.prompts import DIRECTION
from duolect.dialogue.reading import Paths, paths_of
from duolect.dialogue.script import MEMORY
from duolect.dialogue.testing import ChatEvaluation, ChatTest
from duolect.errors import InputError
from duolect.evaluation.likelihood import as_read_by, mean_loss
from duolect.evaluation.overlap import Overlap, count_overlap
from duolect.evaluation.report.quality import QualityPage
from duolect.evaluation.scores import Scores
from duolect.evaluation.scoring import Method, Scoring
from duolect.evaluation.side_by_side import side_by_side
from duolect.evaluation.testset import TestSet, read_test_set
from duolect.evaluation.texts import Text, aligned, read_text
from duolect.files import PathLike, output_file
from duolect.translation.loading import Model
from duolect.translation.route import Route
from duolect.translation.translator import Translator
from duolect.workflows.load import is_chatbot, opened, opened_chatbot
from duolect.workflows.reporting import fingerprints_path


@dataclass(frozen=True)
class Evaluation(Scores):
    perplexity: float  # of the first reference
    pairs: int
    pairs_in_training: int | None  # None if the model's run folder is not there to ask

    def _counts(self) -> dict[str, object]:
        return {"Perplexity": f"{self.perplexity:.2f}", "Pairs": f"{self.pairs:,}"}


Result = Evaluation | ChatEvaluation


def evaluate(
    model: PathLike | Translator,
    data: Data | Sequence[Data],
    *,
    target: str | None = None,
    source: str | None = None,
    knowledge: Sources = (),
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
) -> Result:
    """Score a translator on the pairs in `data`, or a chatbot on its conversations.

    `options` are those of `Translator.translate` or `Chatbot.replies`.
    `references` are more files of references, and `against` files of other systems' output.
    `out` gets source, reference and output side by side.
    """
    if out and report and Path(out).resolve() == Path(report).resolve():
        raise InputError(f"--out and --report are both {out}. Give each its own file.")
    given = {name: value for name, value in options.items() if value is not None}
    trial: _Trial
    if knowledge or is_chatbot(model):
        if ensemble or references:
            raise InputError(
                "A chatbot takes no --with or --ref. Repeat a question for each answer."
            )
        bot = opened_chatbot(model, device, threads, knowledge, encoding)
        trial = _Answers(bot, data, against, encoding)
    else:
        translator = opened(model, device, threads, ensemble, engine)
        route = translator.route(target, source)
        trial = _Translations(
            translator, route, read_test_set(data, route, references, against, encoding)
        )
    test, method = trial.test, Method(trial.language, tokenizer, lowercase, punctuation, ter)
    aids = (given.get("glossary"), given.get("tm"))
    inputs = [*test.files, *(Path(each) for each in aids if isinstance(each, str | os.PathLike))]
    with ExitStack() as stack:
        output = partial(output_file, overwrite=overwrite, inputs=inputs)
        table, page = (stack.enter_context(output(Path(p))) if p else None for p in (out, report))
        scoring = Scoring(
            [Text(trial.name, trial.run(given)), *test.rivals], test.references, method
        )
        result = trial.judged(scoring, sentences)
        if out and table:
            table.write_bytes(side_by_side(test.sources, scoring, Path(out).suffix).encode())
        if page:
            page.write_bytes(trial.page(scoring, result).html().encode())
    return result


@dataclass
class _Trial(ABC):
    """A model before its test set."""

    model: Translator
    route: Route
    test: TestSet

    @property
    def name(self) -> str:
        return self.model.path.resolve().name if isinstance(self.model, Model) else "the model"

    @property
    def language(self) -> str | None:
        return None

    @abstractmethod
    def run(self, options: dict[str, Any]) -> list[str]: ...

    @abstractmethod
    def judged(self, scoring: Scoring, sentences: bool) -> Result: ...

    def scores(
        self, scoring: Scoring, overlap: Overlap | None, sentences: bool
    ) -> tuple[Scores, int | None]:
        """Also gives the count of pairs that were trained on."""
        notes = [*self.test.notes, *_overlap_notes(overlap, len(self.test.pairs))]
        return scoring.scores(sentences=sentences, notes=notes), overlap.pairs if overlap else None

    def page(self, scoring: Scoring, result: Result) -> QualityPage:
        figures = [("Perplexity", f"{result.perplexity:,.2f}", "for each token")]
        if (seen := result.pairs_in_training) is not None:
            figures += [("Seen in training", f"{seen:,}", f"of {result.pairs:,} pairs")]
        return QualityPage(scoring, result, self.test.sources, None, figures)


class _Translations(_Trial):
    @property
    def language(self) -> str:
        return self.route.direction.target

    def run(self, options: dict[str, Any]) -> list[str]:
        return self.model.translate(self.test.sources, **self.route.direction._asdict(), **options)

    def judged(self, scoring: Scoring, sentences: bool) -> Evaluation:
        pairs = as_read_by(self.route, self.test.pairs)
        scores, seen = self.scores(scoring, _overlap(self.model, self.route, pairs), sentences)
        perplexity = math.exp(mean_loss(self.route, pairs))
        return Evaluation(
            **vars(scores), perplexity=perplexity, pairs=len(pairs), pairs_in_training=seen
        )

    def page(self, scoring: Scoring, result: Result) -> QualityPage:
        way, page = self.route.direction, super().page(scoring, result)
        align = (
            partial(self.model.align, **way._asdict()) if self.route.engine.has_attention else None
        )
        return replace(page, source_language=way.source, align=align)


class _Answers(_Trial):
    def __init__(self, bot: Chatbot, data: Any, against: Paths, encoding: str | None) -> None:
        self._chat = chat = ChatTest(bot, data, encoding)
        self._has_memory = MEMORY in bot.speaker.chat.reasoners
        pairs = [Pair(each.prompt, each.reply, DIRECTION) for each in chat.exchanges]
        wanted, others = Text("the references", [pair.target for pair in pairs]), paths_of(against)
        rivals = [aligned([wanted, read_text(path, "", encoding)])[1] for path in others]
        files = [*chat.files, *bot.knowledge.files, *others]
        super().__init__(
            bot, bot.speaker.route, TestSet(pairs, [wanted], rivals, files, chat.notes)
        )

    def run(self, options: dict[str, Any]) -> list[str]:
        return self._chat.replies(**options)

    def judged(self, scoring: Scoring, sentences: bool) -> ChatEvaluation:
        # The network reads only the end of a story, which may recur when the story does not.
        overlap = None if self._has_memory else _overlap(self.model, self.route, self._chat.pairs)
        overlap = overlap and overlap._replace(sources=overlap.pairs)  # a prompt may rightly recur
        scores, seen = self.scores(scoring, overlap, sentences)
        return self._chat.evaluation(scoring.systems[0].lines, scores, seen)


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
