"""Sentences that follow each other with no space, as in "Ein Hund läuft.Eine Frau singt."

A small network translates only the first. But `Dr.Ott`, `notes.Txt` and `File.Open` look alike.
"""

import itertools
import re

import regex

from duolect.text.languages import language_code
from duolect.text.splitting import CLOSERS, STOPS, split_sentences
from duolect.text.syntax import OBJECT, find_syntax
from duolect.translation.faithful.familiarity import BEFORE_A_NOUN

# A quick test, which also finds the place: where the second sentence would start.
RUN_ON = re.compile(rf"(?<![{STOPS}])[{STOPS}]++[{CLOSERS}]*+(?=[„¿¡(]?[^\W\d_a-z])")
_LAST_WORD = regex.compile(rf"(?r)(?<![^\s(„“\"«»])[\w'’{OBJECT}-]+(?=[{CLOSERS}]*\Z)")
_FIRST_WORD = regex.compile(
    r"[„¿¡(]?(\p{Lu}[\p{Ll}\p{M}]*+|[\p{Lo}\p{M}]++)(?![\w@/(]|\.(?!\p{Lu}\p{Ll})\w)"
)
_SPELT_AS_PROSE = regex.compile(r"(?:.*[-'’])?\p{L}[\p{Ll}\p{M}]+|\p{Hangul}{2,}")
_CONTEXT = 80  # characters on each side
# Words that start many sentences, and are no part of a name: articles, pronouns and the like.
_OPENER = re.compile(
    "An?|The|This|That|These|Those|There|They|He|She|It|We|You|I|His|Her|Its|Our|My|Your|Their|And"
    "|But|So|If|When|What|Who|Why|How|Two|Some|Many|Several|De[mnr]|Die|Das|(?:Ein|Kein|Dies|Unser)"
    "(?:e[mnrs]?)?|Es|Er|Sie|Wir|Ich|Du|Ihr|Im|Dann|Und|Aber|Also|Wenn|Wie|Was|Wer|Wo|Zwei|Viele"
    "|Mehrere|Le|La|Les|L|Une?|Des|Ils?|Elles?|Je|Nous|Vous|Ce|Mais|Deux|Plusieurs|El|Los|Las|Una"
    "|Pero|Yo|Gli|Lo|Uma?|Het|Een|Hij|Zij|Ik"
)


def split_run_ons(sentence: str, language: str) -> list[str]:
    """Together they are `sentence` again."""
    cuts = [0]
    for stop in RUN_ON.finditer(sentence):
        if _is_end(stop, cuts[-1], language):
            cuts.append(stop.end())
    return [sentence[start:end] for start, end in itertools.pairwise([*cuts, len(sentence)])]


def _is_end(stop: re.Match[str], start: int, language: str) -> bool:
    before = stop.string[max(start, stop.start() - _CONTEXT) : stop.start()]
    after = stop.string[stop.end() : stop.end() + _CONTEXT]
    last, first = _LAST_WORD.search(before), _FIRST_WORD.match(after)
    if not (last and first):
        return False
    if stop[0].rstrip(CLOSERS) != ".":
        return True
    earlier = before[: last.start()]
    if _OPENER.fullmatch(first[1]) and not after.startswith(".", first.end()):  # as in U.S.A.
        is_prose = last[0] == OBJECT or (len(last[0]) > 1 and (earlier or last[0].isalpha()))
    else:
        is_prose = len(first[1]) > 1 and _are_words(earlier, last[0], first[1], language)
    # What is an abbreviation before a space is one here too.
    return bool(is_prose) and len(split_sentences(f"{last[0]}{stop[0]} {first[1]}", language)) > 1


def _are_words(earlier: str, last: str, first: str, language: str) -> bool:
    """Whether `last.first` is no name of a file, a host or something in a program."""
    if not (earlier and _SPELT_AS_PROSE.fullmatch(last)):
        return False
    is_noun = language_code(language) == "de" and BEFORE_A_NOUN.search(earlier)
    if last[0].isupper() and (last + first).isascii() and not is_noun:
        return False
    return not any(find_syntax(f"{last}.{first}".lower()))
