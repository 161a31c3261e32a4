"""What a network's vocabulary shows that it never saw: characters, and names."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from itertools import chain

from duolect.corpus.copying import mark_ids
from duolect.text.languages import language_code
from duolect.text.spelling import SpeltVocabulary, is_byte
from duolect.text.splitting import UNSPACED_WORDS
from duolect.text.syntax import MAY_BE_SYNTAX, OBJECT
from duolect.text.units import Place
from duolect.text.vocabulary import Vocabulary

_LOOK_ALIKES = {
    **dict.fromkeys("’‘‚ʼ‹›", "'"),
    **dict.fromkeys("“”„«»「」", '"'),
    **dict.fromkeys("‐‑–—", "-"),
    "…": "...",
}
_LETTER = rf"[^\W\d_{UNSPACED_WORDS}]"
_CAPITALISED = re.compile(rf"(?<!{_LETTER})(?![a-z]){_LETTER}{{4,30}}(?!{_LETTER})")
# Every German noun has a capital. But a name seldom follows an article and its adjectives.
BEFORE_A_NOUN = re.compile(
    r"\b(?:(?i:d(?:e[mnrs]|ie|as)|(?:[dkms]?ein|ihr|unser|dies)(?:e[mnrs]?)?|[ai]m|zu[mr]|vom|beim"
    r"|zwei|drei|(?:einig|ander|viel|mehrer)en?)"
    r"(?: [a-zäöüß]+e[mnrs]?){0,2}|[a-zäöüß]{3,}em) $"
)
_CONTEXT = 60  # characters
_DIGIT = re.compile(r"\d")
_LEAST_PIECES = 3  # and one more in German, where most such words are only rare nouns
_LETTERS_IN_A_PIECE = 2.1  # at most, on average, in a word that the vocabulary had no use for
_LETTERS_IN_A_FOREIGN_PIECE = 1.55  # in a word that is not even spelt like the language
_REMEMBERED = 200_000  # words


class Familiarity:
    """It remembers which words need no care, so that most sentences pass with one look-up."""

    def __init__(self, vocabulary: Vocabulary, language: str) -> None:
        self._vocabulary, self._language = vocabulary, language_code(language)
        self._plain, self._names = set[str](), set[str]()  # words between spaces, with their marks
        self._readings: dict[str, str | None] = {}
        self._known = {" ", OBJECT}  # the characters that are read as they are
        # A published model has read enough to copy or transcribe a name by itself.
        self._garbles_names = bool(mark_ids(vocabulary))
        self._least_pieces = _LEAST_PIECES + (self._language == "de")

    def are_plain(self, texts: Sequence[str]) -> list[bool]:
        """Whether each text is known words with single spaces, and so needs no protection."""
        if len(self._plain) + len(self._names) > _REMEMBERED:
            self._plain, self._names = set(), set()
        plain, names, split = self._plain, self._names, [text.split(" ") for text in texts]
        new = set(chain.from_iterable(split)).difference(plain, names)
        self.strange_characters("".join(new))  # which adds to the known ones
        prose = list(filter(self._is_prose, new))
        strange = self._strange_words(_CAPITALISED.findall(" ".join(prose)))
        names.update(word for word in prose if not strange.isdisjoint(_CAPITALISED.findall(word)))
        plain.update(word for word in prose if word not in names)
        return [
            plain.issuperset(words) or ({*words} - plain <= names and not self.name_places(text))
            for text, words in zip(texts, split, strict=True)
        ]

    def _is_prose(self, word: str) -> bool:
        if not word.isalpha():
            word = word.replace("&apos;", "'").replace("&quot;", '"')
            is_special = MAY_BE_SYNTAX.search(word) or _DIGIT.search(word)
            if is_special or not word or not word.isprintable():
                return False
        return self._known.issuperset(word) and unicodedata.is_normalized("NFC", word)

    def strange_characters(self, text: str) -> set[str]:
        return {
            character for character in set(text) - self._known if self._reading(character) is None
        }

    def legible(self, text: str) -> str:
        """With known characters for unknown ones that mean the same, as ' does for ’."""
        return text if self._known.issuperset(text) else "".join(self.characters(text))

    def characters(self, text: str) -> list[str]:
        return [each if each in self._known else self._reading(each) or each for each in text]

    def _reading(self, character: str) -> str | None:
        if character not in self._readings:
            is_raised = unicodedata.decomposition(character).startswith(("<super>", "<sub>"))
            plainer = character if is_raised else unicodedata.normalize("NFKC", character)
            forms = character, character.lower(), _LOOK_ALIKES.get(character, plainer)
            is_figure = character.isdecimal()  # numbers are checked in any case
            self._readings[character] = next(
                (form for form in forms if is_figure or all(map(self._knows, form))), None
            )
            self._known.update({character} & {self._readings[character]})
        return self._readings[character]

    def _knows(self, character: str) -> bool:
        if not isinstance(vocabulary := self._vocabulary, SpeltVocabulary):
            return character in self._alphabet
        ids = vocabulary.encode(character)
        return not any(n == vocabulary.unknown_id or is_byte(vocabulary.pieces[n]) for n in ids)

    @functools.cached_property
    def _alphabet(self) -> set[str]:
        return set("".join(self._vocabulary.word_ids()))

    def usual_case(self, word: str, *, is_first: bool) -> str:
        """The form of a word in capitals that takes the fewest tokens."""
        forms = [word.capitalize(), word] if is_first else [word.lower(), word.capitalize(), word]
        forms = [each for each in forms if len(each) == len(word)]
        if self.strange_characters(word) or not self._garbles_names:
            return word
        encoded = self._vocabulary.encode_all(forms, self._language)
        unknown = self._vocabulary.unknown_id
        costs = [(unknown in ids, len(ids)) for ids in encoded]
        return forms[costs.index(min(costs))]

    def name_places(self, text: str) -> list[Place]:
        found = list(_CAPITALISED.finditer(text))
        strange = self._strange_words([word[0] for word in found])
        return [word.span() for word in found if word[0] in strange and not self._is_noun(word)]

    def _strange_words(self, words: list[str]) -> set[str]:
        """Those with a capital that are unknown, or that fall into the smallest pieces."""
        words = [word for word in words if word[0].isupper() and self._garbles_names]
        encoded = self._vocabulary.encode_all(list(map(self.legible, words)), self._language)
        return {
            word
            for word, ids in zip(words, encoded, strict=True)
            if len(ids) >= max(self._least_pieces, len(word) / _LETTERS_IN_A_PIECE)
            or self._vocabulary.unknown_id in ids
        }

    def _is_noun(self, word: re.Match[str]) -> bool:
        context = max(0, word.start() - _CONTEXT), word.start()
        if self._language != "de" or not BEFORE_A_NOUN.search(word.string, *context):
            return False
        pieces = self._vocabulary.encode(self.legible(word[0]), self._language)
        return len(word[0]) / len(pieces) > _LETTERS_IN_A_FOREIGN_PIECE
