"""Making what was put into a translation read as a part of it."""

import itertools
import re

from duolect.text.languages import language_code
from duolect.text.units import needs_a_space
from duolect.translation.faithful.drafts import Draft
from duolect.translation.faithful.pieces import Piece
from duolect.translation.faithful.tasks import Task

_AN = re.compile(r"(?!uni[^nmd]|us[eau]|uti|eu|one\b|once)[aeiou]|hour|hono|honest|heir", re.I)
_WIDE = dict(zip(",;:", "，；：", strict=True))


def polish(pieces: list[Piece], draft: Draft) -> list[Piece]:
    task = draft.prompt.task
    if not task.approved:
        pieces = _with_own_ending(_without_stray_syntax(pieces, task), task)
        while len(pieces) > 2 and pieces[-1].text == pieces[-2].text == ":" != task.text[-2:-1]:
            pieces = pieces[:-1]
    if task.stop and not any(itertools.starmap(_is_echo, itertools.pairwise(task.text.split()))):
        pieces = _without_stutter(pieces)
    for before, after in itertools.pairwise(pieces):
        if before.demand or after.demand:
            after.gap = _gap(before, after, task.text)
    for number, piece in enumerate(pieces):
        if piece.demand and piece.demand.kind == "term" and len(piece.content) == 1:
            _fit_term(piece, pieces[number - 1] if number else None, draft)
        elif task.is_shouted and not (piece.demand and piece.demand.kind != "name"):
            piece.content = tuple(p.upper() if isinstance(p, str) else p for p in piece.content)
    return pieces


def _without_stutter(pieces: list[Piece]) -> list[Piece]:
    """Such a network pads a label to the length of a sentence: "Dog dogs dog"."""
    pairs = itertools.pairwise(pieces)
    return pieces[:1] + [b for a, b in pairs if b.demand or not _is_echo(a.text, b.text)]


def _is_echo(first: str, second: str) -> bool:
    shorter, longer = sorted((first.casefold(), second.casefold()), key=len)
    return len(shorter) >= 3 and longer.startswith(shorter) and len(longer) - len(shorter) <= 1


def _without_stray_syntax(pieces: list[Piece], task: Task) -> list[Piece]:
    """A % or a brace that the network made up would break a format string."""
    is_format = task.is_open or any(each.is_hidden for each in task.demands)
    stray = set("%{}" if is_format else "") - set(task.text)
    return [each for each in pieces if each.demand or each.text not in stray]


def _with_own_ending(pieces: list[Piece], task: Task) -> list[Piece]:
    """A label, a clause or a link at the end gains no full stop, though the network may add one."""
    is_link = any(each.is_hidden and each.end == len(task.text) for each in task.demands)
    has_stop = len(pieces) > 1 and not pieces[-1].demand and pieces[-1].text in ".。"
    if not (task.is_open or is_link) or not has_stop or pieces[-2].text == ".":
        return pieces
    if (ending := task.text[-1]) in _WIDE:
        pieces[-1].content = (ending if pieces[-1].text == "." else _WIDE[ending],)
    return pieces[:-1] if is_link or ending.isalnum() or needs_a_space(ending) else pieces


def _gap(before: Piece, after: Piece, source: str) -> str:
    """A placeholder that clung to a word, as in "%dpx", does so again. Nothing else may."""
    if _clings(before, source, 1, after.text[0]) or _clings(after, source, 0, before.text[-1]):
        return ""
    if any(each.demand and each.demand.kind == "number" for each in (before, after)):
        return after.gap or " " * (before.text[-1].isdigit() and after.text[0].isdigit())
    edges = (before, before.text[-1]), (after, after.text[0])
    would_merge = all(needs_a_space(edge) or _is_hidden(piece) for piece, edge in edges)
    return after.gap or " " * would_merge


def _clings(piece: Piece, source: str, side: int, neighbour: str) -> bool:
    if not piece.demand or piece.demand.kind not in ("word", "ordered"):
        return False
    place = piece.demand.end if side else piece.demand.start - 1
    old = source[place : place + 1] if place >= 0 else ""
    # What clung to a word would change the value of a number.
    return needs_a_space(old) and neighbour.isalnum() and (old.isdigit() or not neighbour.isdigit())


def _is_hidden(piece: Piece) -> bool:
    return bool(piece.demand and piece.demand.is_hidden)


def _fit_term(piece: Piece, before: Piece | None, draft: Draft) -> None:
    """A term that starts a sentence gets its capital, and in English its right article."""
    term, source = piece.text, draft.prompt.task.text
    if before is None:
        has_capital = source[0].isupper() or draft.text[:1].isupper()
        if has_capital and term.islower() and term not in source:
            piece.content = (term[0].upper() + term[1:],)
        return
    is_english = language_code(draft.route.direction.target) == "en" and not term[:2].isupper()
    if is_english and before.text in ("a", "an", "A", "An") and not before.demand:
        before.content = (before.text[0] + "n" * bool(_AN.match(term)),)
