"""What a network's vocabulary shows that it never saw: characters, and names."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from itertools import chain

from duolect.corpus.copying import mark_ids
from duolect.text.languages import language_code
from duolect.text.spelling import SpeltVocabulary, is_byte
from duolect.text.syntax import MAY_BE_SYNTAX, OBJECT
from duolect.text.vocabulary import Vocabulary

_LOOK_ALIKES = {
    **dict.fromkeys("’‘‚ʼ‹›", "'"),
    **dict.fromkeys("“”„«»「」", '"'),
    **dict.fromkeys("‐‑–—", "-"),
    "…": "...",
}
_CAPITALISED = re.compile(r"[^\W\d_a-z][^\W\d_]{3,30}")
# Every German noun has a capital. But a name seldom follows an article and its adjectives.
_BEFORE_A_NOUN = re.compile(
    r"\b(?:(?i:d(?:e[mnrs]|ie|as)|(?:[dkms]?ein|ihr|unser|dies)(?:e[mnrs]?)?|[ai]m|zu[mr]|vom|beim)"
    r"(?: [a-zäöüß]+e[mnrs]?){0,2}|[a-zäöüß]{3,}em) $"
)
CONTEXT = 60  # characters before a word that can show it to be no name
_DIGIT = re.compile(r"\d")
_LEAST_PIECES = 3
_LETTERS_IN_A_PIECE = 2.1  # at most, on average, in a word that the vocabulary had no use for
_REMEMBERED = 200_000  # words


class Familiarity:
    """It remembers which words need no care, so that most sentences pass with one look-up."""

    def __init__(self, vocabulary: Vocabulary, language: str) -> None:
        self._vocabulary, self._language = vocabulary, language_code(language)
        self._plain, self._special = set[str](), set[str]()
        self._readings: dict[str, str | None] = {" ": " ", OBJECT: OBJECT}
        # A published model has read enough to copy or transcribe a name by itself.
        self._garbles_names = bool(mark_ids(vocabulary))

    def are_plain(self, texts: Sequence[str]) -> list[bool]:
        """Whether each text is known words with single spaces, and so needs no protection."""
        if len(self._plain) + len(self._special) > _REMEMBERED:
            self._plain, self._special = set(), set()
        plain, split = self._plain, [text.split(" ") for text in texts]
        new = set(chain.from_iterable(split)).difference(plain, self._special)
        plain.update(filter(self._is_plain, new))
        self._special.update(new - plain)
        return list(map(plain.issuperset, split))

    def _is_plain(self, word: str) -> bool:
        if not word.isalpha():
            word = word.replace("&apos;", "'").replace("&quot;", '"')
            is_special = MAY_BE_SYNTAX.search(word) or _DIGIT.search(word)
            if is_special or not word or not word.isprintable():
                return False
        return (
            self.legible(word) == word
            and unicodedata.is_normalized("NFC", word)
            and not self.strange_characters(word)
            and not any(map(self.is_name, _CAPITALISED.findall(word)))
        )

    def strange_characters(self, text: str) -> set[str]:
        return {character for character in set(text) if self._reading(character) is None}

    def legible(self, text: str) -> str:
        """With known characters for unknown ones that mean the same, as ' does for ’."""
        return "".join(self.characters(text))

    def characters(self, text: str) -> list[str]:
        return [self._reading(character) or character for character in text]

    def _reading(self, character: str) -> str | None:
        if character not in self._readings:
            plainer = unicodedata.normalize("NFKC", character)
            forms = character, character.lower(), _LOOK_ALIKES.get(character, plainer)
            is_figure = character.isdecimal()  # numbers are checked in any case
            self._readings[character] = next(
                (form for form in forms if is_figure or all(map(self._knows, form))), None
            )
        return self._readings[character]

    def _knows(self, character: str) -> bool:
        if not isinstance(vocabulary := self._vocabulary, SpeltVocabulary):
            return character in self._alphabet
        ids = vocabulary.encode(character)
        return not any(n == vocabulary.unknown_id or is_byte(vocabulary.pieces[n]) for n in ids)

    @functools.cached_property
    def _alphabet(self) -> set[str]:
        return set("".join(self._vocabulary.word_ids()))

    def is_name(self, word: str, before: str = "") -> bool:
        """Whether a word has a capital, and is unknown or falls into the smallest pieces."""
        if not (self._garbles_names and word[0].isupper() and _CAPITALISED.fullmatch(word)):
            return False
        if self._language == "de" and _BEFORE_A_NOUN.search(before):
            return False
        ids = self._vocabulary.encode(self.legible(word), self._language)
        is_in_bits = len(ids) >= max(_LEAST_PIECES, len(word) / _LETTERS_IN_A_PIECE)
        return is_in_bits or self._vocabulary.unknown_id in ids
