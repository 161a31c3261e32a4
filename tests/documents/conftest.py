import re

import pytest

from duolect.documents import translate_document
from duolect.models.direction import Direction
from duolect.translation.markup import MarkedTranslation, Tag

_TAG = re.compile(r"«(/?)(\d+)(/?)»")


def shown(segment):
    """A segment as a string, with «1»a span«/1» and «2/» for its tags."""
    forms = {"open": "«{}»", "close": "«/{}»", "single": "«{}/»"}
    return "".join(p if isinstance(p, str) else forms[p.kind].format(p.number) for p in segment)


def parsed(text):
    head, *rest = _TAG.split(text)
    parts = [head]
    for end, number, single, tail in zip(*[iter(rest)] * 4, strict=True):
        parts += [Tag("close" if end else "single" if single else "open", int(number)), tail]
    return tuple(filter(None, parts))


def shouted(text):
    """In capitals, but for what a translator would protect."""
    return re.sub(
        r"%\S+|\{[^{}]*\}|\S+://\S+|(\w+)", lambda m: m[0].upper() if m[1] else m[0], text
    )


class Desk:
    """Translates documents with a stand-in for a model, and keeps what that was asked."""

    def __call__(self, name, content, by=shouted, way=("de", "en"), approved=(), **options):
        """`by` is a function of a shown segment, or a dictionary. Text gives text."""
        self.asked = []

        def translate(segments):
            self.asked += map(shown, segments)
            for text in map(shown, segments):
                new = by(text) if callable(by) else by.get(text, text)
                yield MarkedTranslation(parsed(new), 0.9, text in approved)

        given = content.encode() if isinstance(content, str) else content
        new, self.segments = translate_document(given, name, translate, Direction(*way), **options)
        return new.decode() if isinstance(content, str) else new


@pytest.fixture(scope="session")
def desk():
    return Desk()
