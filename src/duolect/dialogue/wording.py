"""Words, sentences and questions, as memory and knowledge see them."""

import re
import tomllib
import unicodedata
from importlib import resources

import regex

from duolect.text.splitting import UNSPACED

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+", regex.V1)
_ASCII_WORDS = bytes(ord(chr(b).lower()) if chr(b).isalnum() else 32 for b in range(128)) * 2
# A stop after an initial or a title, as in "J. Smith" and "Dr. Lee", ends no sentence.
_SENTENCE_END = regex.compile(
    r"(?<=[.!?…।؟][\"”’]?)(?<!\b(?:\p{Lu}|Mrs?|Ms|Dr|St|No|Prof|vs|e\.g|i\.e)\.)\s+|(?<=[。！？])"
)
_QUESTION_SIGN = re.compile(r"[?？؟]\W*$|[吗呢]\W*$|什么|哪[里儿个些]|多少|是谁")
_ENDING = re.compile(r"(?<=[a-z]{2})(?:ing|ed|es|e|(?<!s)s)$")
_STRAY_SPACE = re.compile(r" (?=[,.!?;:%)](?:\s|$|[.!?\"])|n't\b|'(?:s|m|d|re|ve|ll)\b)|(?<=[($]) ")
_TORN_APOSTROPHE = re.compile(r"(?<=\w) ?[’'] (?=(?:s|m|d|t|re|ve|ll|clock)\b)")
_POLITENESS = re.compile(
    r"\byou (?:please |still )?(?:know|tell|remember)|[你您] (?:还 )?(?:知 道|记 得)"
)
_NO_SPACE_AFTER_STOP = re.compile(r"(?<=[a-z]{2}\.)(?=[A-Z])")

_LISTS = tomllib.loads(resources.files(__package__).joinpath("words.toml").read_text("utf-8"))
FUNCTION_WORDS, PRONOUNS, _ASKING, _REQUESTS, _FIRST_PERSON, _SECOND_PERSON = (
    frozenset(_LISTS[name].split())
    for name in ("function", "pronouns", "asking", "requests", "first_person", "second_person")
)


def key_of(text: str) -> str:
    """Equal for names that differ in case, punctuation or `_` for a space."""
    if text.isascii():  # five times as fast, and a graph has millions of names
        return " ".join(text.encode().translate(_ASCII_WORDS).decode().split())
    return " ".join(words_of(text))


def words_of(text: str) -> list[str]:
    return [_folded(word) for word in _WORD.findall(text)]


def spellings_of(text: str) -> list[str]:
    """`words_of(text)`, as they are written."""
    return _WORD.findall(text)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `words_of(text)` lies."""
    return [word.span() for word in _WORD.finditer(text)]


def _folded(word: str) -> str:
    return word.lower() if word.isascii() else unicodedata.normalize("NFKC", word).casefold()


def terms_of(text: str) -> list[str]:
    """The different words that say what `text` is about, without their English endings."""
    words = (word for word in words_of(text) if word not in FUNCTION_WORDS)
    return list(dict.fromkeys(_ENDING.sub("", word) for word in words))


def sentences_of(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def is_question(text: str) -> bool:
    """Or a request for an answer. "When I was young, I sang." is neither."""
    if _QUESTION_SIGN.search(text):
        return True
    first = _folded(word[0]) if (word := _WORD.search(text)) else ""
    return first in _REQUESTS or (first in _ASKING and not text.endswith((".", "!")))


def speaks_of_user(text: str) -> bool:
    return not _FIRST_PERSON.isdisjoint(words_of(text))


def speaks_of_bot(text: str) -> bool:
    return not _SECOND_PERSON.isdisjoint(_POLITENESS.sub("", key_of(text)).split())


def names_in(text: str) -> set[str]:
    """The terms that begin with a digit, or with a capital that does not begin the text."""
    words = enumerate(spellings_of(text))
    marked = (word for place, word in words if word[0].isdigit() or (place and word[0].isupper()))
    return set(terms_of(" ".join(marked)))


def is_specific(question: str) -> bool:
    """One common word, as in "What is love?" or "Which one?", gives too little to look up."""
    return bool(names_in(question) or terms_of(question)[1:])


def is_chinese(text: str) -> bool:
    return 2 * len(UNSPACED.findall(text)) > len(words_of(text))


def detokenised(text: str) -> str:
    """Text as people type it, from a corpus that sets its punctuation apart."""
    joined = _STRAY_SPACE.sub("", _TORN_APOSTROPHE.sub("'", text))
    return _NO_SPACE_AFTER_STOP.sub(" ", joined)
