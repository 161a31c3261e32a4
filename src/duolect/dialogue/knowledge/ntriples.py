"""N-Triples. A resource goes by its label, or else by the end of its address."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from duolect.corpus.formats.source import Source
from duolect.text.normalisation import without_halves

_RESOURCE = r"<[^<>\s]*>|_:[^\s<]*[^\s<.]"
_LITERAL = r'"((?:[^"\\]++|\\.)*+)"(?:@([\w-]+)|\^\^<[^<>]*>)?'
_TRIPLE = re.compile(
    rf"\s*({_RESOURCE})\s*(<[^<>\s]*>)\s*(?:({_RESOURCE})|{_LITERAL})\s*\.\s*(?:#.*)?"
)
_LABEL = "<http://www.w3.org/2000/01/rdf-schema#label>"
_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|U(000[0-9A-Fa-f]{5}|0010[0-9A-Fa-f]{4})|(.))")


def is_ntriples(source: Source) -> bool:
    lines = [line for line in source.first_lines if not line.lstrip().startswith("#")]
    return source.suffix == ".nt" or 2 * sum(map(bool, map(_TRIPLE.fullmatch, lines))) > len(lines)


def read(source: Source, faults: Counter[str]) -> Iterator[tuple[str, str, str]]:
    labels = _labels(source)
    for line in source.lines():
        if found := _TRIPLE.fullmatch(line):
            subject, relation, resource, literal, _ = found.groups()
            if relation != _LABEL:
                value = (labels.get(resource) or _name(resource)) if resource else _text(literal)
                yield (
                    labels.get(subject) or _name(subject),
                    labels.get(relation) or _name(relation),
                    value,
                )
        elif line.strip() and not line.lstrip().startswith("#"):
            faults["malformed row"] += 1


def _labels(source: Source) -> dict[str, str]:
    """Those in the language of the first. A label that two resources share names neither."""
    labels: dict[str, str] = {}
    languages: list[str | None] = []
    for line in source.lines():
        if (
            _LABEL in line
            and (found := _TRIPLE.fullmatch(line))
            and found[2] == _LABEL
            and found[4]
        ):
            languages = languages or [found[5]]
            if found[5] == languages[0] or found[1] not in labels:
                labels[found[1]] = _text(found[4])
    counts = Counter(labels.values())
    return {
        resource: label if counts[label] == 1 else f"{label} ({_name(resource)})"
        for resource, label in labels.items()
    }


@lru_cache(maxsize=100_000)
def _name(resource: str) -> str:
    if not resource.startswith("<"):
        return resource
    address = _text(resource[1:-1]).rstrip("/#")
    end = max(address.rfind("/"), address.rfind("#"))
    return unquote(address[(end if end >= 0 else address.rfind(":")) + 1 :])


def _text(escaped: str) -> str:
    return without_halves(_ESCAPE.sub(_character, escaped)) if "\\" in escaped else escaped


def _character(escape: re.Match[str]) -> str:
    if code := escape[1] or escape[2]:
        return chr(int(code, 16))
    return " " if escape[3] in "tbnrf" else escape[3]
