"""Which language is translated into which."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from duolect.errors import InputError
from duolect.text.languages import closest_names

_MOST_LISTED = 12  # directions or languages, in a text for people


class Direction(NamedTuple):
    source: str
    target: str

    def reversed(self) -> "Direction":
        return Direction(self.target, self.source)

    def __str__(self) -> str:
        return f"{self.source}-{self.target}"


class Block(NamedTuple):
    """Each of some languages into each other one of some. NLLB's 40,602 directions are one."""

    sources: tuple[str, ...]
    targets: tuple[str, ...]

    def directions(self) -> list[Direction]:
        return [Direction(a, b) for a in self.sources for b in self.targets if a != b]

    def __str__(self) -> str:
        return f"{_listed(self.sources)} to {_listed(self.targets)}"


def compacted(directions: Sequence[Direction]) -> list[Direction | Block]:
    """The same directions, briefly if they are many."""
    if len(directions) <= _MOST_LISTED:
        return list(directions)
    written = sorted({direction.target for direction in directions})
    by_source: dict[str, set[str]] = {}
    for source, target in directions:
        by_source.setdefault(source, set()).add(target)
    by_targets: dict[tuple[str, ...], list[str]] = {}
    for source, own in by_source.items():
        targets = tuple(name for name in written if name in own or name == source)
        by_targets.setdefault(targets, []).append(source)
    blocks = [Block(tuple(sources), targets) for targets, sources in by_targets.items()]
    return [*blocks, *(way for way in directions if way.source == way.target)]


def expanded(entries: Iterable[Direction | Block]) -> list[Direction]:
    runs = (entry.directions() if isinstance(entry, Block) else [entry] for entry in entries)
    return [direction for run in runs for direction in run]


def among(
    directions: Sequence[Direction], sources: Sequence[str], targets: Sequence[str]
) -> list[Direction]:
    """Those from any of `sources` into any of `targets`. No names on a side means all."""
    read = _meant(sources, {way.source for way in directions}, "read")
    written = _meant(targets, {way.target for way in directions}, "write")
    if chosen := [way for way in directions if way.source in read and way.target in written]:
        return chosen
    raise InputError(f"None of the model's directions is left: it has {described(directions)}.")


def _meant(wanted: Sequence[str], known: set[str], verb: str) -> set[str]:
    meant = {name: closest_names(name, known) for name in wanted}
    if unknown := [name for name in wanted if not meant[name]]:
        choices = ", ".join(sorted(known))
        raise InputError(f"This model does not {verb} {unknown[0]}. Choose from: {choices}.")
    return set().union(*meant.values()) or known


def described(directions: Sequence[Direction]) -> str:
    """As in "de to en, en to de", or "202 languages to 202 languages"."""
    if len(entries := compacted(directions)) > _MOST_LISTED:
        return f"{len(directions):,} directions"
    return ", ".join(str(e) if isinstance(e, Block) else " to ".join(e) for e in entries)


def _listed(languages: Sequence[str]) -> str:
    return "/".join(languages) if len(languages) <= _MOST_LISTED else f"{len(languages)} languages"
