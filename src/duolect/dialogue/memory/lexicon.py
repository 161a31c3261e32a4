"""The language of the stories that a memory learnt from."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

from pydantic import field_serializer

from duolect.dialogue.script import Exchange
from duolect.dialogue.wording import FUNCTION_WORDS, is_question, key_of, sentences_of
from duolect.settings import Settings

SPARE_NAMES = 12  # ids that stand for names which training never saw; they follow the padding
_LONGEST_ANSWER = 5  # words
_MOST_WORDS, _MOST_ANSWERS = 5_000, 1_000
_NAME, _EDGE = "*", "|"
_FAMILIAR = 0.75  # of a sentence's pairs of neighbouring words


class Story(NamedTuple):
    """Its statements and its question are keys: words in lower case, with a space between."""

    statements: list[str]
    question: str
    answer: str


def statements_in(texts: Iterable[str]) -> list[str]:
    return [each for text in texts for each in sentences_of(text) if not is_question(each)]


def story_of(exchange: Exchange) -> Story | None:
    """A question with a short answer, after statements of the user's own."""
    *before, question = sentences_of(exchange.prompt) or [""]
    if not is_question(question) or len(key_of(exchange.reply).split()) > _LONGEST_ANSWER:
        return None
    said = [*(turn.text for turn in exchange.earlier if not turn.is_reply), *before]
    statements = [key for text in said for key in _statement_keys(text)]
    return Story(statements, key_of(question), exchange.reply) if statements else None


@lru_cache(maxsize=20_000)  # each question of a story comes with all that was said before it
def _statement_keys(text: str) -> list[str]:
    return [key for each in statements_in([text]) if (key := key_of(each))]


class Lexicon(Settings):
    words: tuple[str, ...]  # and the keys of whole answers
    function_words: frozenset[str]  # as they were known then, since the weights rest on that
    answers: dict[str, str]  # by key, as they are written
    names: frozenset[str]  # words that matter only by where else they stand in a story
    statement_pairs: frozenset[str]
    question_pairs: frozenset[str]

    @classmethod
    def learn(cls, stories: Sequence[Story]) -> Self:
        statements = Counter(each for story in stories for each in story.statements)
        questions = Counter(story.question for story in stories)
        words = Counter(word for each in (*statements, *questions) for word in each.split())
        common = Counter(story.answer for story in stories).most_common(_MOST_ANSWERS)
        answers = {key_of(answer): answer for answer, _ in reversed(common)}
        known = {word for word, _ in words.most_common(_MOST_WORDS)}
        names = _names_in(stories) & known
        fixed = (known | FUNCTION_WORDS) - names
        return cls(
            words=tuple(sorted(known | answers.keys())),
            function_words=FUNCTION_WORDS & known,
            answers=answers,
            names=frozenset(names),
            statement_pairs=frozenset(p for s in statements for p in _pairs(s, fixed)),
            question_pairs=frozenset(p for q in questions for p in _pairs(q, fixed)),
        )

    @field_serializer("function_words", "names", "statement_pairs", "question_pairs")
    def _in_order(self, values: frozenset[str]) -> list[str]:
        return sorted(values)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, 1 + SPARE_NAMES)}

    @property
    def size(self) -> int:
        return 1 + SPARE_NAMES + len(self.words)

    def is_name(self, word: str) -> bool:
        """A word that training never saw can only be followed as a name."""
        return word not in self._fixed_words

    def knows_statement(self, key: str) -> bool:
        """Any one word, such as "Hello", has the shape of a name, so some word must be known."""
        known = self._fixed_words.intersection(key.split())
        least = _FAMILIAR if known - FUNCTION_WORDS else 1
        return bool(known) and self._share_among(key, self.statement_pairs) >= least

    def knows_question(self, key: str) -> bool:
        """It is stricter, since one word can make another question of it."""
        share = self._share_among(key, self.question_pairs)
        return share > max(_FAMILIAR, self._share_among(key, self.statement_pairs))

    @cached_property
    def _fixed_words(self) -> set[str]:
        return {*self.words, *FUNCTION_WORDS} - self.names

    def _share_among(self, key: str, known: frozenset[str]) -> float:
        pairs = _pairs(key, self._fixed_words)
        return sum(pair in known for pair in pairs) / len(pairs)


def _pairs(key: str, fixed_words: set[str]) -> list[str]:
    shape = [word if word in fixed_words else _NAME for word in key.split()]
    return list(map(" ".join, itertools.pairwise([_EDGE, *shape, _EDGE])))


def _names_in(stories: Sequence[Story]) -> set[str]:
    """Words that stand in a story whenever it is asked about them, or answered with them."""
    asked, found, in_lists = Counter[str](), Counter[str](), set[str]()
    for statements, question, answer in stories:
        answered = key_of(answer).split()
        words = {*question.split(), *answered}
        asked.update(words)
        found.update(words.intersection(" ".join(statements).split()))
        in_lists.update(answered if len(answered) > 1 else ())
    names = {word for word, count in asked.items() if found[word] >= 0.998 * count}
    return {word for word in names if asked[word] < 0.9 * len(stories)} - in_lists - FUNCTION_WORDS
