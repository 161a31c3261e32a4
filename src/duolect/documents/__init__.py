"""Documents: taken apart into segments, and put together again around their translations.

What does the work is imported on first use, so that lines of text do not wait for it.
"""

import importlib
from typing import TYPE_CHECKING, Any

from duolect.documents.formats import MAX_BYTES, MEDIA_FACTOR, SUFFIXES
from duolect.documents.segment import Segment

if TYPE_CHECKING:
    from duolect.documents.translating import (
        Translate,
        TranslatedDocument,
        document_text,
        translate_document,
        translate_html,
    )

__all__ = [
    "MAX_BYTES",
    "MEDIA_FACTOR",
    "SUFFIXES",
    "Segment",
    "Translate",
    "TranslatedDocument",
    "document_text",
    "translate_document",
    "translate_html",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.translating"), name)
