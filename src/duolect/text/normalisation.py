"""Mending text before a vocabulary sees it, in training and in translation alike.

Only damage is undone. Case, quotation marks, dashes, tone marks and joiners stay as they are.
"""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Self

from duolect.settings import Settings
from duolect.text.languages import language_code, usual_script
from duolect.text.splitting import UNSPACED

_ROUNDS = 8  # one repair can uncover the need for another
_HAN = "\u3400-\u9fff"
_EAST_ASIAN_SCRIPTS = {"Hani", "Hans", "Hant", "Jpan", "Kore", "Yiii"}

# How UTF-8 begins when it was read as a Western, Central European, Cyrillic, Mac or DOS encoding.
# ftfy has the last word, but is too slow to ask about every line.
_MAY_BE_MOJIBAKE = re.compile(
    "[Â-ôĂĹГРСв√‚├](?:[\x80-\xbfÄŒ-ƒĄąĽ-łˆ-˝Ђ-Џђ-џ\u2013-\u2122∂-≥\u2500-\u25a0]|(?<=[ÂÃ]) )"
)
_WINDOWS_MARKS = re.compile("[\x80\x82-\x84\x86-\x9f]")  # cp1252 that was read as Latin-1
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\ufeff\ufff9-\ufffc\ufffe\uffff\ud800-\udfff]"
    # Thai, Lao, Burmese and Khmer part their words with the space of no width.
    "|(?<![\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff])\u200b"
    # Next to a letter, the replacement character shows that a word is misspelt, and so it stays.
    rf"|(?<![^\W{_HAN}])(?<!\ufffd)\ufffd++(?![^\W{_HAN}])"
)
_SPACES = re.compile(r"(?:(?!\u202f[\u1800-\u18af])\s)+")  # that one joins Mongolian suffixes
_NARROW_MARK = re.compile(f"([,;:?!])(?<=[{_HAN}].)(?: ?(?=[{_HAN}])|$)")
_WIDE_MARK = re.compile("[，；：？！]")
_WIDE = re.compile("[\uff01-\uff5e。、]")
_ORDINARY = bytes(range(0x20, 0x7F)).replace(b"&", b"")
_SUSPECT = re.compile("[&ÂÃ\ufffc\ufffd\uff01-\uff5e。、]")
_WIDE_OFFSET = 0xFEE0  # from an ASCII character to its full-width form


class NormalisationSettings(Settings):
    normalise: bool = True  # False leaves all text as it is
    entities: bool = True  # &apos; becomes '
    punctuation: bool = True  # full-width marks in Chinese, and none in English
    simplified: bool = False  # Traditional Chinese becomes Simplified


class Normalisation(NormalisationSettings):
    """The settings, and what training found out about its text. A model stores this."""

    narrow: tuple[str, ...] = ()  # languages whose Chinese has ASCII marks by habit
    unescaped: tuple[str, ...] = ()  # languages in which entities were met and undone

    def fitted(self, language: str, sample: Iterable[str]) -> Self:
        """Respect a corpus that writes Chinese with ASCII marks, as its references will too."""
        text = "\n".join(sample)
        if len(_NARROW_MARK.findall(text)) <= 10 + len(_WIDE_MARK.findall(text)):
            return self
        return self.model_copy(update={"narrow": (*self.narrow, language)})

    def having_met(self, language: str, texts: Iterable[str]) -> Self:
        """Take note if `texts`, which are about to be trained on, hold entities."""
        is_open = self.normalise and self.entities and language not in self.unescaped
        if not is_open or all(unescape(text) == text for text in texts if "&" in text):
            return self
        return self.model_copy(update={"unescaped": (*self.unescaped, language)})

    def apply(self, texts: Sequence[str], language: str) -> list[str]:
        """Normalise each text. Doing so again changes nothing."""
        if not self.normalise:
            return list(texts)
        steps = self._steps(language)
        if self.simplified or _widened in steps:
            return [_settled(text, steps) for text in texts]
        if self.entities:  # tokenised corpora have these two on every other line
            texts = [
                text.replace("&apos;", "'").replace("&quot;", '"') if "&" in text else text
                for text in texts
            ]
        return [
            _settled(text, steps)
            if (rare and _needs_a_look(rare, text)) or "  " in text
            else text.strip()
            for text, rare in zip(texts, _rare_characters(texts), strict=True)
        ]

    def _steps(self, language: str) -> list[Callable[[str], str]]:
        steps: list[Callable[[str], str]] = [functools.partial(_repaired, self.entities)]
        if self.simplified and language_code(language) not in ("ja", "ko"):
            steps.append(_simplifier())
        # Nothing is assumed about the punctuation of an unknown language.
        script = usual_script(language) if self.punctuation else None
        if script in ("Hans", "Hant") and language not in self.narrow:
            steps.append(_widened)
        elif script and script not in _EAST_ASIAN_SCRIPTS:
            steps.append(_narrowed)
        return steps


def unescape(text: str) -> str:
    """Undo HTML entities, also those escaped twice. `R&D` and `?a=1&copy=2` hold none."""
    if "&" not in text or ";" not in text:
        return text
    from ftfy.fixes import unescape_html

    return unescape_html(re.sub("&(?:amp;)+", "&", text))


def _settled(text: str, steps: list[Callable[[str], str]]) -> str:
    for _ in range(_ROUNDS):
        before = text
        for step in steps:
            text = step(text)
        if text == before:
            break
    return text


def _rare_characters(texts: Sequence[str]) -> Sequence[str]:
    """Each text without its ordinary ASCII. Searching what is left costs far less."""
    joined = "\n".join(texts).encode("utf-8", "surrogatepass")
    rare = joined.translate(None, _ORDINARY).decode("utf-8", "surrogatepass").split("\n")
    return rare if len(rare) == len(texts) else texts


def _needs_a_look(rare: str, text: str) -> bool:
    is_sound = rare.isprintable() and unicodedata.is_normalized("NFC", text)
    return not is_sound or _SUSPECT.search(rare) is not None or bool(_MAY_BE_MOJIBAKE.search(rare))


def _repaired(entities: bool, text: str) -> str:
    if entities:
        text = unescape(text)
    if _MAY_BE_MOJIBAKE.search(text):
        from ftfy import fix_encoding

        text = fix_encoding(text)
    if not text.isprintable() or "\ufffd" in text or "\ufffc" in text or "  " in text:
        text = _WINDOWS_MARKS.sub(_as_cp1252, text)
        text = _SPACES.sub(" ", _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text.strip())


def _as_cp1252(mark: re.Match[str]) -> str:
    return mark[0].encode("latin-1").decode("cp1252", "ignore")


def _widened(text: str) -> str:
    return _NARROW_MARK.sub(lambda mark: chr(ord(mark[1]) + _WIDE_OFFSET), text)


def _narrowed(text: str) -> str:
    """A line that quotes Chinese or Japanese keeps the marks that belong to the quotation."""
    if not _WIDE.search(text) or UNSPACED.search(_WIDE.sub("", text)):
        return text
    text = re.sub(r"(?<=[，；：？！。、）])(?=[^\W\d])|(?<=\w)(?=（)", " ", text)
    return _WIDE.sub(
        lambda wide: {"。": ".", "、": ","}.get(wide[0]) or chr(ord(wide[0]) - _WIDE_OFFSET), text
    )


@functools.cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    return OpenCC("t2s").convert


def is_text(given: object) -> bool:
    """Whether it is a string that UTF-8 can hold."""
    return isinstance(given, str) and without_halves(given) == given


def without_halves(text: str) -> str:
    """Escapes may give a character beyond the first plane as two halves, or only one of them."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
