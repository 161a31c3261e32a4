"""The cues of SRT and WebVTT files."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from duolect.corpus.formats.source import Source
from duolect.errors import InputError
from duolect.text.splitting import UNSPACED

_TIME = r"(?:(\d{1,3}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
# With an arrow of any kind, but a cue may well say "10:30 -> 11:00".
_MANGLED_TIMING = re.compile(r"\s*-?\d+ ?[:：](?:.*-->|[\d:： ]+[.,，] ?\d{3}\s*(?:[-–—]+ ?>|→))")
_STYLING = re.compile(
    r"<rt>[^<]*(?:</rt>)?|</?(?:[biusvc]|font|lang|ruby|span)(?:[ .][^<>]*)?>"
    r"|<[\d:.]+>|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_BREAK_IN_UNSPACED = re.compile(rf"(?<={UNSPACED.pattern})\n(?={UNSPACED.pattern})")


@dataclass
class Cue:
    start: int  # in milliseconds
    end: int
    line: int  # of the timing, from 1. The text is on the lines that follow it.
    lines: list[str] = field(default_factory=list)  # as written, with their styling


def has_cues(source: Source) -> bool:
    return source.start.startswith("WEBVTT") or any(map(_TIMING.match, source.first_lines[:3]))


def read_cues(source: Source) -> Iterator[Cue]:
    return cues_in(source.lines(), source)


def cues_in(lines: Iterable[str], source: object) -> Iterator[Cue]:
    cue, is_open = None, False
    for number, line in enumerate(lines, 1):
        if timing := _TIMING.match(line):
            if cue:
                if is_open and cue.lines and cue.lines[-1].strip().isdigit():
                    cue.lines.pop()  # the next cue's number, with no blank line before it
                yield cue
            times = timing.groups("0")
            cue, is_open = Cue(_milliseconds(*times[:4]), _milliseconds(*times[4:]), number), True
        elif _MANGLED_TIMING.match(line):
            raise InputError(
                f"{source}, line {number}: this timing cannot be read. "
                "Write it as 00:01:02,500 --> 00:01:04,000."
            )
        elif not line.strip():
            is_open = False
        elif cue and is_open:
            cue.lines.append(line)
    if cue:
        yield cue


def _milliseconds(hours: str, minutes: str, seconds: str, fraction: str) -> int:
    return ((int(hours) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(f"{fraction:0<3}")


def unstyled(line: str) -> tuple[str, int]:
    """The words of a line, and how many tags were taken out of it."""
    text, tags = _STYLING.subn("", line)
    return re.sub(r"&#?\w+;", lambda found: html.unescape(found[0]), text).strip(), tags


def joined(lines: Iterable[str]) -> str:
    return _BREAK_IN_UNSPACED.sub("", "\n".join(lines)).replace("\n", " ")
