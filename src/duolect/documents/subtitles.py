"""SRT and WebVTT. Only the lines below a timing change, and each cue keeps its number of lines."""

import html
import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from duolect.corpus.formats.cues import Cue, cues_in, joined
from duolect.documents.edits import Edit, Lines
from duolect.documents.entities import ENTITY, escaper
from duolect.documents.job import Job
from duolect.documents.lines import cut, ends_sentence
from duolect.documents.pieces import Code, Kind, Piece, merged, scanned, text_of, written
from duolect.errors import InputError

_LONGEST_PAUSE = 2_000  # milliseconds, within a sentence
_TAG = re.compile(
    r"(?P<ruby><rt>[^<]*(?:</rt>)?)|<(?P<end>/)?(?P<name>[a-zA-Z]+)(?:[\s.][^<>]*)?/?>"
    r"|<[\d:.]+>|\{\\[^{}]*\}|(?P<line>\\N)"
)
_STYLES = r"(?:<[^/<>][^<>]*>|\{\\[^{}]*\})*+"
_NEW_VOICE = re.compile(rf"\s*+(?:<v[\s.][^<>]*>|{_STYLES}\s*+(?:[-–—♪♫]|>>|&gt;&gt;))+\s*")
_SONG_END = re.compile(r"\s?[♪♫]\s*+(?:</[^<>]+>)*+\s*+$")
_SOUND = re.compile(r"\[([^\[\]]+)\]\s*|\(([^()]+)\)\s*")  # as in [music]
_WRAPPED = re.compile(r"(\s*(?:<[^/<>][^<>]*>)+)([^<>]*)((?:</[^<>]+>)+\s*)")


class _Turn(NamedTuple):
    """Lines of a cue that run on into each other."""

    cue: Cue
    line: int  # the first, from 0
    texts: list[str]
    around: tuple[str, str]  # the tags that stand around each of the lines


def rewrite(text: str, job: Job) -> Iterator[Edit]:
    lines, starts = text.split("\n"), Lines(text).starts
    is_vtt = text.lstrip().startswith("WEBVTT")
    cues = list(cues_in(lines, job.name))
    if text.strip() and not cues and not is_vtt:
        raise InputError(
            f"{job.name}, line 1: there is no timing such as 00:01:02,500 --> 00:01:04,000 in "
            "this file. Save it as SRT or WebVTT."
        )
    escape = escaper(text) if is_vtt else _srt_escaper(text)
    _take_in_strays(cues, lines, is_vtt)
    turns = [turn for cue in cues for turn in _turns(cue)]
    old = [_pieces(joined(turn.texts)) for turn in turns]
    shown: list[Piece] = []
    for turn, before, new in zip(turns, old, _translated(turns, old, job), strict=True):
        # A sentence may have fewer words than cues. Its last words then stay on the screen.
        shown = new if text_of(new).strip() or not text_of(before).strip() else shown
        if shown != before:
            cuts = cut(shown, [len(each) for each in turn.texts])
            body = "\n".join(written(line, escape).join(turn.around) for line in cuts)
            last = turn.line + len(turn.texts) - 1
            yield Edit(starts[turn.line], starts[last] + len(lines[last]), body)


def _take_in_strays(cues: list[Cue], lines: list[str], is_vtt: bool) -> None:
    """Players also show the text after a blank line in a cue. In WebVTT, an empty one ends it."""
    for cue, following in itertools.pairwise([*cues, Cue(0, 0, len(lines) + 1)]):
        rest = lines[cue.line + len(cue.lines) : following.line - 1]
        rest = list(itertools.takewhile(bool, rest)) if is_vtt else rest
        cue.lines += ["" if line.strip().strip("\ufeff").isdigit() else line for line in rest]


def _turns(cue: Cue) -> Iterator[_Turn]:
    starts = [
        at
        for at, line in enumerate(cue.lines)
        if not (at and line.strip() and (before := _TAG.sub("", cue.lines[at - 1]).strip()))
        or _NEW_VOICE.match(line)
        or ends_sentence(before)
    ]
    for start, end in itertools.pairwise([*starts, len(cue.lines)]):
        texts, around = cue.lines[start:end], ("", "")
        wrapped = [found for line in texts if (found := _WRAPPED.fullmatch(line))]
        if len(wrapped) == len(texts) > 1 and len({each.group(1, 3) for each in wrapped}) == 1:
            texts, around = [each[2] for each in wrapped], (wrapped[0][1], wrapped[0][3])
        if texts[0].strip() or any(around):
            spaced = [each.strip() for each in texts] if len(texts) > 1 else texts
            yield _Turn(cue, cue.line + start, spaced, around)


def _pieces(line: str) -> list[Piece]:
    start = voice.end() if (voice := _NEW_VOICE.match(line)) else 0
    end = song.start() if (song := _SONG_END.search(line, start)) else len(line)
    if sound := _SOUND.fullmatch(line, start, end):
        start, end = sound.span(1 if sound[1] else 2)
    pieces = [
        ENTITY.sub(lambda found: html.unescape(found[0]), each) if isinstance(each, str) else each
        for each in scanned(line[start:end], _TAG, _code)
    ]
    lead, trail = ([Code("break", raw)] if raw else [] for raw in (line[:start], line[end:]))
    return merged([*lead, *pieces, *trail])


def _code(tag: re.Match[str]) -> Code:
    name = (tag["name"] or "").lower()
    kind: Kind = "close" if tag["end"] else "open" if name else "mark"
    return Code("wrap" if tag["line"] or name == "br" else kind, tag[0], name)


def _translated(turns: list[_Turn], pieces: list[list[Piece]], job: Job) -> list[list[Piece]]:
    """All turns go together, since a sentence may run over several cues."""
    whole: list[Piece] = []
    for at, turn in enumerate(turns):
        is_soon = at and turn.cue.start - turns[at - 1].cue.end <= _LONGEST_PAUSE
        whole += [Code("wrap" if is_soon else "break", "", place=f"line {turn.line + 1}")]
        whole += pieces[at]
    found: list[list[Piece]] = []
    for piece in job.translated(whole):
        if isinstance(piece, Code) and piece.place:
            found.append([])
        else:
            found[-1].append(piece)
    return found


def _srt_escaper(document: str) -> Callable[[str], str]:
    """SRT has no escapes, so what a player would take for a timing or a tag gets a look-alike."""
    spelt = escaper(document, special="")
    alike = {"-->": "→", "<": "‹", "{\\": "{∖"}
    return lambda text: re.sub(r"-->|<(?=[/\w])|\{\\", lambda m: alike[m[0]], spelt(text))
