"""A vocabulary of whole words: Moses tokens, and segmented words for Chinese."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import Any, Self

import regex

from duolect.text.languages import language_code
from duolect.text.settings import VocabularySettings
from duolect.text.splitting import UNSPACED
from duolect.text.tokenised import has_spaced_stops
from duolect.text.vocabulary import Vocabulary, control_names

_SPECIALS = ["<pad>", "<unk>", "<s>", "</s>"]
_HAN = re.compile(r"([\u3400-\u9fff]+)")
# Moses leaves these: beside Chinese and Japanese, and before the stops of other scripts.
_STRAY_SPACE = re.compile(f" (?={UNSPACED.pattern}|[।॥،؛؟።])|(?<={UNSPACED.pattern}) ")
_STAND_IN = "\u0149"
_MARK = regex.compile(rf"[\p{{M}}\u200c\u200d\u02b0-\u02ff{_STAND_IN}]")


class Words(Vocabulary):
    kind = "words"
    is_closed = True

    def __init__(self, saved: bytes) -> None:
        self._saved, content = saved, json.loads(saved)
        self._lower_case: bool = content["lower_case"]
        self._is_tokenised: bool = content["is_tokenised"]
        self._words: list[str] = [*content["controls"], *content["words"]]
        self._controls = {name: token for token, name in enumerate(content["controls"])}
        self._controls |= content.get("later_controls", {})  # these stand among the words
        taken = set(self._controls.values())
        self._ids = {word: token for token, word in enumerate(self._words) if token not in taken}

    @classmethod
    def learn(
        cls,
        texts: Mapping[str, Sequence[str]],
        languages: Sequence[str],
        settings: VocabularySettings,
    ) -> Self:
        content: dict[str, Any] = {
            "controls": _SPECIALS + control_names(languages),
            "lower_case": settings.lower_case,
            # Such text is only split at spaces, and its translations are left tokenised too.
            "is_tokenised": all(map(has_spaced_stops, texts.values())),
            "words": [],
        }
        common = (
            cls(json.dumps(content).encode())._count(texts).most_common(settings.size or 30_000)
        )
        content["words"] = [word for word, count in common if count >= settings.min_count]
        return cls(json.dumps(content, ensure_ascii=False).encode())

    def _count(self, texts: Mapping[str, Sequence[str]]) -> Counter[str]:
        found = (self.tokens(text, language) for language, own in texts.items() for text in own)
        return Counter(map(self._form, chain.from_iterable(found)))

    def unknown_words(self, texts: Mapping[str, Sequence[str]]) -> list[str]:
        """Those that come more than once, commonest first."""
        common = self._count(texts).most_common()
        return [word for word, count in common if count > 1 and word not in self._ids]

    def extended(self, words: Sequence[str], controls: Sequence[str]) -> Self:
        content = json.loads(self._saved)
        content["words"] += [*words, *controls]
        numbered = {name: token for token, name in enumerate(controls, len(self) + len(words))}
        content["later_controls"] = content.get("later_controls", {}) | numbered
        return type(self)(json.dumps(content, ensure_ascii=False).encode())

    def _form(self, word: str) -> str:
        return word.lower() if self._lower_case else word

    def tokens(self, text: str, language: str = "") -> list[str]:
        return text.split() if self._is_tokenised else list(_tokenise(text, language))

    def encode_all(self, texts: Sequence[str], language: str = "") -> list[list[int]]:
        return [
            [self._ids.get(self._form(word), self.unknown_id) for word in self.tokens(t, language)]
            for t in texts
        ]

    def spell(self, ids: Sequence[int]) -> list[str]:
        return [self._words[token] for token in ids]

    def join(self, tokens: Sequence[str], language: str = "") -> str:
        if self._is_tokenised:
            return " ".join(tokens)
        return _STRAY_SPACE.sub("", _moses(language)[1].detokenize(tokens, unescape=False))

    def starts_word(self, token: str) -> bool:
        return True

    def word_ids(self) -> dict[str, int]:
        return self._ids

    @property
    def controls(self) -> Mapping[str, int]:
        return self._controls

    @property
    def silent_ids(self) -> list[int]:
        return [token for token in self._controls.values() if token != self.end_id]

    def to_bytes(self) -> bytes:
        return self._saved

    def __len__(self) -> int:
        return len(self._words)


@cache
def _moses(language: str) -> tuple[Any, Any]:
    from sacremoses import MosesDetokenizer, MosesTokenizer  # slow to import

    code = language_code(language)
    return MosesTokenizer(code), MosesDetokenizer(code)


@lru_cache(maxsize=200_000)  # the sample that the words were counted in is then encoded
def _tokenise(text: str, language: str) -> tuple[str, ...]:
    spaced = " ".join(segments(text)) if _HAN.search(text) else text
    # Moses would tear tone marks and joiners from their words, so a letter stands in for them.
    marks = iter(_MARK.findall(spaced))
    tokens = _moses(language)[0].tokenize(_MARK.sub(_STAND_IN, spaced), escape=False)
    return tuple(
        re.sub(_STAND_IN, lambda _: next(marks), token) if _STAND_IN in token else token
        for token in tokens
    )


def segments(text: str) -> Iterator[str]:
    """The words of each run of Chinese, and the text between those runs."""
    import rjieba

    for number, run in enumerate(_HAN.split(text)):
        yield from rjieba.cut(run) if number % 2 else [run]
