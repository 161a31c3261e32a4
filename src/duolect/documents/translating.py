"""A document in, and the same document in another language out."""

import importlib
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from duolect.documents.edits import rewritten_bytes, rewritten_text
from duolect.documents.formats import MAX_BYTES, format_of
from duolect.documents.job import Job
from duolect.documents.pieces import text_of
from duolect.documents.segment import Segment
from duolect.errors import InputError
from duolect.models.direction import Direction
from duolect.translation.markup import Marked, MarkedTranslation

T = TypeVar("T")
# Called once at most, with each distinct segment of a document.
Translate = Callable[[list[Marked]], Iterable[MarkedTranslation]]


class TranslatedDocument(NamedTuple):
    content: bytes
    segments: list[Segment]  # those that were translated, repeats included


def translate_document(
    content: bytes,
    name: str,
    translate: Translate,
    direction: Direction,
    *,
    suffix: str | None = None,
    encoding: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> TranslatedDocument:
    """`name` stands in messages, and gives the format unless `suffix` does."""
    rewrite = _rewriter(content, suffix or name, encoding)
    return TranslatedDocument(*_in_two_passes(rewrite, translate, Job(name, direction, max_bytes)))


def translate_html(fragment: str, translate: Translate) -> str:
    from duolect.documents import pages

    job = Job("The HTML", None, MAX_BYTES)
    return _in_two_passes(lambda j: rewritten_text(fragment, pages.rewrite, j), translate, job)[0]


def document_text(content: bytes, name: str, *, max_bytes: int = MAX_BYTES) -> list[str]:
    """The words of each distinct segment that awaits translation, by which to tell the language."""
    _rewriter(content, name, None)(job := Job(name, None, max_bytes))
    return list(map(text_of, job.asked))


def _rewriter(content: bytes, suffix: str, encoding: str | None) -> Callable[[Job], bytes]:
    kind = format_of(suffix)
    rewrite = importlib.import_module(f"duolect.documents.{kind}").rewrite

    def rewritten(job: Job) -> bytes:
        if kind == "word":
            return rewrite(content, job)
        if len(content) > job.max_bytes:
            raise InputError(f"{job.name} holds more than {job.max_bytes:,} bytes. Split it.")
        return rewritten_bytes(content, rewrite, job, encoding, is_page=kind == "pages")

    return rewritten


def _in_two_passes(
    rewrite: Callable[[Job], T], translate: Translate, first: Job
) -> tuple[T, list[Segment]]:
    result = rewrite(first)
    if not first.asked:
        return result, []
    found = dict(zip(first.asked, translate(list(first.asked)), strict=True))
    second = Job(first.name, first.direction, first.max_bytes, found)
    return rewrite(second), second.segments
