"""Cutting text into sentences and words, and sentences that are too long into parts."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from duolect.text.languages import language_code

# Chinese and Japanese, with their marks: no space parts words, sentences or lines.
_CJK = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
UNSPACED = re.compile(f"[{_CJK}]")
# With Thai, Lao, Tibetan, Burmese and Khmer, which have spaces only between phrases.
UNSPACED_WORDS = f"{_CJK}\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # for a character class

STOPS = ".!?…।॥؟۔።։။។"  # those that a space follows
CLOSERS = "\"'”“’‘»«)\\]」』）"
NOTE = r"\ufffc|\[\d{1,3}\]"  # what may follow a full stop: a footnote's mark, or an emoji
# The possible end of a sentence, if more follows.
SENTENCE_END = re.compile(
    rf"[{STOPS}](?:[{CLOSERS}]*|\s»)(?:{NOTE})*+\s+(?=[^\s.,;:!?)»]|»\w)"
    r"|[。！？][”’」』）]*+\s*+(?=[^。！？])"
)
_CONTEXT = 30  # characters on each side of a full stop, by which it is judged
_NEXT_WORD = re.compile(r"[^\w\ufffc]*([\w\ufffc]*)")
# From the best place for a cut to the worst: after a clause, a word, any character.
_BOUNDARIES = [re.compile(r"[,;:،]\s|[，；：、]"), re.compile(r"\s"), re.compile(r".", re.DOTALL)]


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def split_sentences(text: str, language: str) -> list[str]:
    """Together they are `text` again: each has the white space that follows it."""
    is_cased = not text.islower()
    ends = (end for end in SENTENCE_END.finditer(text) if _is_end(end, language, is_cased))
    cuts = [0, *(end.end() for end in ends), len(text)]
    return [text[start:end] for start, end in itertools.pairwise(cuts)]


def _is_end(end: re.Match[str], language: str, is_cased: bool) -> bool:
    """sentencex knows each language's abbreviations. But it takes a whole quotation for one
    sentence, and all that is in lower case, so it is shown only the words around a full stop.
    """
    text, mark = end.string, end[0][0]
    following = _NEXT_WORD.match(text, end.end(), end.end() + _CONTEXT)
    word = following[1] if following else ""
    if word[:1].islower() and is_cased and mark not in "。！？":
        return False
    before = re.split(r"[^\w .]", text[max(0, end.start() - _CONTEXT) : end.start()])[-1]
    if mark != "." or not before[-1:].isalnum():
        return True
    last = before.rpartition(" ")[2]
    if (word[:1].isdigit() and len(last) <= 3) or (word[:1].islower() and len(last) <= 2):
        return False  # "ca. 12": with no capital after it, a short word is an abbreviation
    from sentencex import segment

    shown = word.capitalize() if word.isalpha() else "The"
    return len(segment(language_code(language), f"{before}. {shown}")) > 1


def split_to_fit(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    """Halve `text` until each part fits. Together they are `text` again."""
    if len(text.strip()) > 1 and not fits(text.strip()):
        cut = _cut_near_middle(text)
        yield from split_to_fit(text[:cut], fits)
        yield from split_to_fit(text[cut:], fits)
    else:
        yield text


def _cut_near_middle(text: str) -> int:
    middle, margin = len(text) // 2, len(text) // 5
    for boundary in _BOUNDARIES:
        after = boundary.search(text, middle - 1, len(text) - max(margin, 1))
        if found := after or boundary.search(text, margin, middle):
            return found.end()
    return middle


def space_between(before: str, after: str) -> str:
    """Between sentences: a space, except next to Chinese or Japanese."""
    return "" if UNSPACED.search(before[-1:] + after[:1]) else " "


def join_parts(parts: Sequence[str]) -> str:
    spaced = (space_between(*both) + both[1] for both in itertools.pairwise(parts))
    return "".join([*parts[:1], *spaced])
