"""Which of several directions a `DATA` argument holds."""

import itertools
from collections import Counter
from collections.abc import Sequence

from duolect.corpus.reading import Corpus, Data, find_corpora
from duolect.errors import InputError
from duolect.models.direction import Direction

_COMPARED_PAIRS = 20


def corpora_in(entry: Data, directions: Sequence[Direction], encoding: str | None) -> list[Corpus]:
    """`de-en=FILE` says what a file holds. Otherwise the file must say so itself."""
    for way in () if isinstance(entry, tuple) else directions:
        if (rest := str(entry).removeprefix(f"{way}=")) != str(entry):
            own = (each for each in directions if each in (way, way.reversed()))
            return [corpus for each in own for corpus in find_corpora(rest, each, encoding)]
    if len(directions) == 1:
        return find_corpora(entry, directions[0], encoding)
    held, errors = dict[tuple[frozenset[str], ...], list[Corpus]](), []
    for way in directions:
        try:
            (corpus,) = find_corpora(entry, way, encoding)
            first = itertools.islice(corpus.pairs(Counter()), _COMPARED_PAIRS)
            held.setdefault(tuple(frozenset(pair[:2]) for pair in first), []).append(corpus)
        except InputError as error:
            errors.append(error)
    held.pop((), None)
    for alike in held.values():
        if len({frozenset(corpus.direction) for corpus in alike}) > 1:
            raise InputError(
                f"{alike[0].files[0]} does not say which languages it holds. Write them before "
                f"its name, as in {alike[0].direction}={alike[0].files[0]}."
            )
    if not held:
        raise errors[0] if errors else InputError(f"{entry} holds no pairs. Check it.")
    return [corpus for alike in held.values() for corpus in alike]
