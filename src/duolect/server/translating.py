"""Texts and documents through a chain of models, by way of the worker."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from duolect.documents.pieces import text_of
from duolect.server.chains import Chain
from duolect.server.worker import SLICE, Item, Result, Task, Worker
from duolect.text.splitting import space_between
from duolect.translation.markup import Marked, MarkedTranslation, Tag
from duolect.translation.results import Translation

# As much as fits a slice, up to the best place for a cut. Abbreviations are short, so a stop after
# five letters ends a sentence. Only a run with no space that may be a link gets more than a slice.
_PASSAGE = re.compile(
    "|".join(rf".{{1,{SLICE}}}{end}" for end in (r"\Z", r"\n", r"(?:\w{5}[.!?]\s|[。！？])", r"\s"))
    + rf"|[!-~]{{{SLICE},{10 * SLICE}}}|.{{{SLICE}}}",
    re.DOTALL,
)


class Answer(NamedTuple):
    text: str
    alternatives: list[str]
    words: list[tuple[int, int, float]]  # start, end and confidence


@dataclass(frozen=True)
class _Texts:
    """A task."""

    chain: Chain
    nbest: int
    words: bool

    def __call__(self, texts: Sequence[str]) -> list[Translation]:
        return self.chain.translations(texts, nbest=self.nbest, words=self.words)


@dataclass(frozen=True)
class _Segments:
    """A task."""

    chain: Chain

    def __call__(self, segments: Sequence[Marked]) -> list[MarkedTranslation]:
        return self.chain.translate_marked(segments)


async def translate_texts(
    texts: Sequence[str], chain: Chain, worker: Worker, *, alternatives: int, words: bool
) -> list[Answer]:
    task = _Texts(chain, 1 + alternatives, words)
    return list(map(_joined, await _in_passages(texts, passages, task, len, worker)))


async def translate_segments(
    segments: Sequence[Marked], chain: Chain, worker: Worker
) -> list[MarkedTranslation]:
    task, size = _Segments(chain), lambda segment: len(text_of(segment))
    found = await _in_passages(segments, _marked_passages, task, size, worker)
    return list(map(_joined_marked, found))


async def _in_passages(
    items: Sequence[Item],
    cut: Callable[[Item], list[Item]],
    task: Task[Item, Result],
    size: Callable[[Item], int],
    worker: Worker,
) -> Iterator[list[Result]]:
    """For each item, the results for its passages."""
    sources, counts = list[Item](), list[int]()
    for own in map(cut, items):
        sources += own
        counts.append(len(own))
    found = iter(await worker.run(task, sources, size))
    return (list(itertools.islice(found, count)) for count in counts)


def passages(text: str) -> list[str]:
    """The text in parts that can take their turns one by one."""
    return _PASSAGE.findall(text) if len(text) > SLICE else [text]


def _marked_passages(segment: Marked) -> list[Marked]:
    """A span is never cut, since its two tags must be placed together."""
    cut: list[list[str | Tag]] = [[]]
    depth = 0
    for part in segment:
        if isinstance(part, Tag):
            depth += (part.kind == "open") - (part.kind == "close")
        first, *others = [part] if isinstance(part, Tag) or depth else passages(part)
        cut[-1].append(first)
        cut += ([other] for other in others)
    return list(map(tuple, cut))


def _joined(parts: list[Translation]) -> Answer:
    ranked = [[each.text, *(other.text for other in each.alternatives)] for each in parts]
    best, *others = dict.fromkeys(
        "".join(_spaced([texts[min(rank, len(texts) - 1)] for texts in ranked]))
        for rank in range(max(map(len, ranked)))
    )
    starts = itertools.accumulate(map(len, _spaced([each.text for each in parts])), initial=0)
    words = [
        (start + word.start, start + word.end, word.confidence)
        for start, each in zip(starts, parts, strict=False)
        for word in each.words
    ]
    return Answer(best, others, words)


def _joined_marked(found: list[MarkedTranslation]) -> MarkedTranslation:
    parts = list(found[0].parts)
    for before, after in itertools.pairwise(each.parts for each in found):
        parts += filter(None, [_gap(text_of(before), text_of(after)), *after])
    confidence = min(each.confidence for each in found)
    return MarkedTranslation(tuple(parts), confidence, all(each.is_approved for each in found))


def _spaced(texts: list[str]) -> list[str]:
    return [*(both[0] + _gap(*both) for both in itertools.pairwise(texts)), texts[-1]]


def _gap(before: str, after: str) -> str:
    """Chinese is cut where there is no space, but its translation may need one there."""
    return space_between(before, after) if before[-1:].strip() and after[:1].strip() else ""
