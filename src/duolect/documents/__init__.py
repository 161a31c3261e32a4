"""Documents: taken apart into segments, and put together again around their translations."""

from duolect.documents.formats import SUFFIXES, format_of
from duolect.documents.job import Segment
from duolect.documents.translating import (
    MAX_BYTES,
    Translate,
    TranslatedDocument,
    document_text,
    translate_document,
    translate_html,
)

__all__ = [
    "MAX_BYTES",
    "SUFFIXES",
    "Segment",
    "Translate",
    "TranslatedDocument",
    "document_text",
    "format_of",
    "translate_document",
    "translate_html",
]
