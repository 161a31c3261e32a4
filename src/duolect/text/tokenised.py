"""Whether a text was tokenised before it came here."""

from collections.abc import Iterable


def has_spaced_stops(texts: Iterable[str]) -> bool:
    """Whether most sentences end in a mark that stands apart.

    French puts a space before ? and !, so these count only where full stops are rare.
    """
    ends = [end for text in texts if len(end := text.strip()[-2:]) == 2 and end[1] in ".。?!"]
    stops = [end for end in ends if end[1] in ".。"]
    telling = stops if len(stops) >= 0.1 * len(ends) else ends
    return sum(end[0] == " " for end in telling) > 0.5 * len(telling)
