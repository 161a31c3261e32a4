"""Forbidding repeats while digits stay free, which the library's own rule cannot do."""

from collections.abc import Callable, Collection, Sequence

from duolect.decoding.request import Hypothesis

Run = tuple[int, ...]


def repeats_any(ids: Sequence[int], digits: Collection[int]) -> bool:
    found = [token for token in ids if token in digits]
    return len(found) > len(set(found))


def bars_a_digit(ids: Sequence[int], size: int, digits: Collection[int]) -> bool:
    """Whether the library's rule came to forbid a digit: what once led up to one stands again."""
    before_digits = set[Run]()
    for place in range(size - 1, len(ids) + 1):
        if (before := tuple(ids[place - size + 1 : place])) in before_digits:
            return True
        if place < len(ids) and ids[place] in digits:
            before_digits.add(before)
    return False


def search_without_repeats(
    search: Callable[[Sequence[int], Collection[Run]], list[Hypothesis]],
    prefix: Sequence[int],
    size: int,
    digits: Collection[int],
) -> list[Hypothesis]:
    """Search freely, keep what precedes the first repeat, forbid the runs in it, and search on."""
    first_free = max(len(prefix), size)

    def runs(ids: Sequence[int]) -> dict[Run, int]:
        """Each run that may not come again, with the place where it first ends."""
        ends = (end for end in reversed(range(size - 1, len(ids))) if ids[end] not in digits)
        return {run_to(ids, end): end for end in ends}

    def run_to(ids: Sequence[int], end: int) -> Run:
        return tuple(ids[end - size + 1 : end + 1])

    def first_repeat(ids: Sequence[int]) -> int | None:
        seen, ends = runs(ids), range(first_free, len(ids))
        return next((end for end in ends if seen.get(run_to(ids, end), end) < end), None)

    while True:
        found = search(prefix, runs(prefix))
        place = first_repeat(found[0].ids) if found else None
        if place is None or place <= len(prefix):
            return [each for each in found if first_repeat(each.ids) is None]
        prefix = found[0].ids[:place]
