"""From a draft to a translation that meets every demand."""

from dataclasses import replace

import numpy as np

from duolect.text.splitting import UNSPACED, has_letters, space_between
from duolect.translation.faithful.drafts import Draft
from duolect.translation.faithful.pieces import Piece
from duolect.translation.faithful.polishing import polish
from duolect.translation.faithful.tasks import Demand, Task
from duolect.translation.faithful.tracing import Trace, best_run

# The evidence that a word needs to count as what the network made of a demand. A sign mostly has
# no word for its translation, and the word beside it must stay.
_LEAST_EVIDENCE, _LEAST_FOR_A_SIGN = 0.25, 0.75
# The share of that word's evidence that its neighbours need to go with it.
_SHARE_FOR_A_WORD, _SHARE_FOR_A_PHRASE = 0.75, 0.6


def mend(draft: Draft, traced: Trace | None) -> list[Piece]:
    """`traced` has the evidence for each missing demand, and for each of the task's ranges."""
    task, pieces = draft.prompt.task, _pieces(draft, traced)
    for number, units in draft.met.items():
        demand = task.demands[number]
        for unit in units:
            pieces[unit].demand = demand
        if demand.is_hidden or demand.kind != "number":
            _put(pieces, range(units[0], units[-1] + 1), demand)
    for unit in draft.spare:
        _remove(pieces, unit)
    pieces = [piece for piece in pieces if piece.content]
    for demand in draft.missing:
        pieces = _repaired(pieces, demand, draft)
    _restore_order(pieces, task)
    for piece in pieces:
        if own := piece.demand:
            piece.evidence = {
                at: float(at[0] < own.end and own.start < at[1]) for at in task.ranges
            }
    return polish(pieces, draft)


def _pieces(draft: Draft, traced: Trace | None) -> list[Piece]:
    ends = [0, *(end for _, end in draft.places)]
    pieces = [
        Piece(draft.text[before:start], (unit,))
        for before, (start, _), unit in zip(ends, draft.places, draft.units, strict=False)
    ]
    if traced:
        for number, piece in enumerate(pieces):
            piece.confidence, piece.origin = float(traced.confidence[number]), traced.origin[number]
            piece.evidence = {place: each[number] for place, each in traced.evidence.items()}
    return pieces


def _remove(pieces: list[Piece], number: int) -> None:
    """It is only left empty, so that no piece changes its number."""
    pieces[number].content = ()
    for following in pieces[number + 1 : number + 2]:
        if following.content and following.is_word:
            following.gap = following.gap or pieces[number].gap


def _put(pieces: list[Piece], run: range, demand: Demand) -> None:
    for piece in pieces[run.start : run.stop]:
        piece.content = ()
    pieces[run.start] = replace(pieces[run.start], content=demand.content, demand=demand)
    # A name may be a word that should have been translated.
    pieces[run.start].confidence = pieces[run.start].confidence if demand.kind == "name" else 1.0


def _repaired(pieces: list[Piece], demand: Demand, draft: Draft) -> list[Piece]:
    """It takes the place of what the network made of it. If that is nothing, it is put in."""
    source = draft.prompt.task.text[demand.start : demand.end]
    is_free = np.array([not each.demand for each in pieces], bool)
    is_word = np.array([each.is_word for each in pieces], bool) & is_free
    evidence = np.array([each.evidence[demand[:2]] for each in pieces]) * is_word
    if demand.kind == "number":  # then any other number is its garbled form
        evidence += [each.text[0].isdigit() for each in pieces] * is_word
    is_sign = not (demand.is_hidden or any(map(str.isalnum, source)))
    if evidence.max(initial=0) < (_LEAST_FOR_A_SIGN if is_sign else _LEAST_EVIDENCE):
        return _inserted(pieces, demand, draft)
    is_phrase = " " in source or UNSPACED.search(source + draft.text)
    share = _SHARE_FOR_A_PHRASE if is_phrase else _SHARE_FOR_A_WORD
    gains = np.where(is_word, evidence - share * evidence.max(), -0.01)
    run = best_run(gains, int(evidence.argmax()), is_free)
    if demand.is_hidden and is_word[run.start : run.stop].sum() == is_word.sum():
        return _inserted(pieces, demand, draft)  # some word must translate the prose
    _put(pieces, run if demand.is_hidden else _with_hyphens(pieces, run, evidence), demand)
    return [piece for piece in pieces if piece.content]


def _with_hyphens(pieces: list[Piece], run: range, evidence: np.ndarray) -> range:
    """All of "T-shirt" gives way, if its other half has some evidence too."""

    def is_joined(hyphen: int, other: int) -> bool:
        return _is_within_a_word(pieces, hyphen) and evidence[other] > _LEAST_EVIDENCE

    while is_joined(run.start - 1, run.start - 2):
        run = range(run.start - 2, run.stop)
    while is_joined(run.stop, run.stop + 1):
        run = range(run.start, run.stop + 2)
    return run


def _is_within_a_word(pieces: list[Piece], mark: int) -> bool:
    is_inner = 0 < mark < len(pieces) - 1 and not (pieces[mark].gap or pieces[mark + 1].gap)
    return is_inner and pieces[mark].text in "-'’" and not pieces[mark].demand


def _inserted(pieces: list[Piece], demand: Demand, draft: Draft) -> list[Piece]:
    start = draft.prompt.places[demand.start]
    place = _best_gap(pieces, demand, draft.prompt.task.text, start)
    while _is_within_a_word(pieces, place) or _is_within_a_word(pieces, place - 1):
        place += 1
    evidence = dict.fromkeys((each[:2] for each in draft.missing), 0.0)
    new = Piece("", demand.content, 1.0, evidence, demand, start)
    if place:
        new.gap = space_between(pieces[place - 1].text, new.text)
    if place < len(pieces) and (pieces[place].is_word or pieces[place].demand):
        pieces[place].gap = space_between(new.text, pieces[place].text)
    return [*pieces[:place], new, *pieces[place:]]


def _best_gap(pieces: list[Piece], demand: Demand, source: str, start: int) -> int:
    """Where most words before it come from before it, and most words after it from after it."""
    last = len(pieces)
    while last and not pieces[last - 1].demand and pieces[last - 1].text in ".!?。！？:":
        last -= 1
    if not has_letters(source[demand.end :]):
        return last
    if not has_letters(source[: demand.start]):
        return next((n for n, each in enumerate(pieces[:last]) if not each.demand), last)
    votes = [(1 if each.origin < start else -1) * each.is_word for each in pieces[:last]]
    return int(np.cumsum([0, *votes]).argmax())


def _restore_order(pieces: list[Piece], task: Task) -> None:
    slots = [each for each in pieces if each.demand and each.demand.kind == "ordered"]
    ordered = (each for each in task.demands if each.kind == "ordered")
    for piece, demand in zip(slots, ordered, strict=True):
        piece.content, piece.demand = demand.content, demand
