"""The XML of OpenSubtitles. It names no speakers, so each sentence counts as a turn."""

import re
from collections import Counter
from collections.abc import Iterator

from duolect.corpus.formats.markup import Element, elements
from duolect.corpus.formats.source import Source
from duolect.dialogue.script import Dialogue, between_equals
from duolect.dialogue.wording import detokenised

_PAUSE_SECONDS = 8  # a longer one ends a scene
_TIME = re.compile(r"(\d+):(\d+):(\d+)")
_TORN_CONTRACTION = re.compile(r"(?<=\w') (?=(?:s|m|d|t|re|ve|ll)\b)")


def read(source: Source, dropped: Counter[str]) -> Iterator[Dialogue]:
    scene: list[str] = []
    last_time = 0
    for sentence in elements(source, "s"):
        times = _times(sentence) or [last_time]
        if scene and times[0] - last_time > _PAUSE_SECONDS:
            yield between_equals(scene)
            scene = []
        last_time = times[-1]
        if text := _text(sentence):
            scene.append(text)
        else:
            dropped["empty line"] += 1
    yield between_equals(scene)


def _times(sentence: Element) -> list[int]:
    marks = (_TIME.match(mark.get("value", "")) for mark in sentence.iter("{*}time"))
    return [3600 * int(mark[1]) + 60 * int(mark[2]) + int(mark[3]) for mark in marks if mark]


def _text(sentence: Element) -> str:
    """From the words of a tokenised file, or the bare text of a raw one."""
    text = " ".join(" ".join(sentence.itertext()).split()).lstrip("-– ")
    return detokenised(_TORN_CONTRACTION.sub("", text))
