"""A translation memory: texts whose translations are approved."""

import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

from duolect.translation.bilingual import Bilingual, Entries

if TYPE_CHECKING:
    from duolect.corpus.formats.source import Reading, Source


class Approved:
    """The translations of one direction."""

    def __init__(self, entries: Entries) -> None:
        self._translations: dict[str, list[str]] = {}
        for text, translation in entries:
            if translation.strip() and (key := _key(text)):
                # One input line must give one output line.
                one_line = " ".join(filter(None, map(str.strip, translation.splitlines())))
                own = self._translations.setdefault(key, [])
                own.append(translation if "\n" in text else one_line)

    def find(self, text: str) -> list[str]:
        """The translations of exactly this text, the newest first."""
        found = self._translations.get(_key(text))
        return list(dict.fromkeys(found)) if found else []


def _key(text: str) -> str:
    """Spacing and the encoding of accents make no difference, but the breaks between lines do."""
    lines = unicodedata.normalize("NFC", text).strip().split("\n")
    return "\n".join(" ".join(line.split()) for line in lines)


class TranslationMemory(Bilingual[Approved]):
    """From TMX, or from any other file of pairs. Without dates, a later entry is the newer one."""

    def _entries(self, source: "Source", reading: "Reading") -> Iterable[tuple[str, str]]:
        from duolect.corpus.formats import markup, recognition, tmx

        if not source.magic.startswith((b"PK\x03", b"PAR1")) and markup.root_name(source) == "tmx":
            rows = [row for row, _ in sorted(tmx.read_dated(source, reading), key=lambda d: d[1])]
        else:
            rows = list(recognition.read([source], reading))
        return [row[:2] for row in reversed(rows)]

    def _table(self, entries: Entries, place: str) -> Approved:
        return Approved(entries)
