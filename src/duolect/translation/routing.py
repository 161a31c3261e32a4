"""Choosing a direction among those of a model, which may be thousands."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from duolect.errors import InputError
from duolect.models.direction import Direction
from duolect.text.languages import closest_names
from duolect.text.words import Words
from duolect.translation.route import Route

_MOST_LISTED = 6


class Routes(NamedTuple):
    """A network that translates each of `sources` into each other one of `targets`."""

    route: Route  # any one of them; the others differ in their direction alone
    sources: Sequence[str]
    targets: Sequence[str]

    @classmethod
    def of(cls, given: "Route | Routes") -> "Routes":
        if isinstance(given, Routes):
            return given
        return cls(given, [given.direction.source], [given.direction.target])

    def directions(self) -> Iterator[Direction]:
        pairs = (Direction(source, target) for source in self.sources for target in self.targets)
        return (way for way in pairs if way.source != way.target or way == self.route.direction)


def choose_route(groups: Sequence[Routes], target: str | None, source: str | None) -> Route:
    """Either language may be left out where the other leaves no choice."""
    sources = _meant(source, (name for group in groups for name in group.sources))
    targets = _meant(target, (name for group in groups for name in group.targets))
    matching = [
        (group.route, way)
        for group in groups
        for way in group._replace(
            sources=[name for name in group.sources if name in sources],
            targets=[name for name in group.targets if name in targets],
        ).directions()
    ]
    if not matching or not all(_are_alike(matching[0], other) for other in matching[1:]):
        raise InputError(_advice(groups, target, source))
    route, way = matching[0]
    return route if way == route.direction else replace(route, direction=way)


def _are_alike(first: tuple[Route, Direction], second: tuple[Route, Direction]) -> bool:
    """A network of subwords that is not told its source's language needs no choice of one."""
    (route, way), (other, other_way) = first, second
    reads_any = not (route.codec.source.labels_languages or isinstance(route.codec.source, Words))
    return reads_any and route.engine is other.engine and way.target == other_way.target


def _meant(wanted: str | None, names: Iterable[str]) -> set[str]:
    known = set(names)
    if wanted is None:
        return known
    return {wanted} if wanted in known else set(closest_names(wanted, known))


def _advice(groups: Sequence[Routes], target: str | None, source: str | None) -> str:
    ways = [way for group in groups for way in group.directions()]
    if len(ways) <= _MOST_LISTED:
        is_enough = len({way.target for way in ways}) == len(ways) and source is None
        known = " and ".join(f"{way.source} to {way.target}" for way in ways)
        choices = " or ".join(
            ("" if is_enough else f"--source {way.source} ") + f"--target {way.target}"
            for way in ways
        )
        return f"This model translates {known}. Choose with {choices}."
    for verb, wanted, names in (
        ("read", source, {way.source for way in ways}),
        ("write", target, {way.target for way in ways}),
    ):
        if wanted and not (meant := _meant(wanted, names)):
            return f"This model does not {verb} {wanted}. `duolect info` lists its languages."
        if wanted and len(meant) > 1:
            return f"{wanted} can mean {' or '.join(sorted(meant))}. Name one of them."
    return (
        f"This model has {len(ways)} directions. Choose two languages with --source and --target. "
        "`duolect info` lists them."
    )
