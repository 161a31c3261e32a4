"""Training the graph reasoner, by the summed probability of all paths that reach the answers.

A path that fits one question by chance does not fit the others that are worded like it.
"""

import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from duolect.dialogue.knowledge.discovery import fit_of
from duolect.dialogue.knowledge.graph import Mention, Step
from duolect.dialogue.knowledge.lessons import Lesson
from duolect.dialogue.knowledge.network import FIRST_HEAD
from duolect.dialogue.knowledge.questions import MOST_HOPS, MOST_MENTIONS, Path
from duolect.dialogue.knowledge.reasoner import (
    ENTITY,
    UNKNOWN,
    Description,
    GraphReasoner,
    first_with_an_end,
    pattern_of,
)
from duolect.dialogue.reasoning import Effort, fit, padded
from duolect.dialogue.wording import FUNCTION_WORDS

_ROUNDS = (250, 450, 1000, 2500)
_BATCH = 32
_MOST_WORDS = 20_000
_WORD_DROPOUT = 0.05
_DECOY_SHARE = 0.5


class _Example(NamedTuple):
    rows: list[list[int]]  # the question, with each mention masked in turn
    places: Tensor  # (explanations, mentions, 1 + MOST_HOPS) among a row's log-probabilities
    log_fits: Tensor  # (explanations,)


def learn_graph(
    lessons: Sequence[Lesson], held_out: Sequence[Lesson], effort: Effort
) -> tuple[GraphReasoner, float]:
    """Also gives its accuracy on `held_out`, where keeping silent can be the right answer."""
    torch.manual_seed(effort.seed)
    reasoner, rng = GraphReasoner(_description(lessons)), random.Random(effort.seed)
    numbers = {step: number for number, step in enumerate(reasoner.description.steps)}
    examples = [(lesson, _example(lesson, reasoner, numbers)) for lesson in lessons]
    explained = [(lesson, example) for lesson, example in examples if lesson.explanations]

    def loss_at(step: int) -> Tensor:
        # Small talk may outnumber the questions by far, so some places are kept for those.
        chosen = rng.choices(explained, k=_BATCH // 4) + rng.choices(examples, k=_BATCH * 3 // 4)
        batch = [example for _, example in chosen if example.rows]
        decoyed = [
            each for each, _ in chosen if not each.question.mentions or rng.random() < _DECOY_SHARE
        ]
        batch += [_decoy(lesson, reasoner, rng) for lesson in decoyed]
        return _loss(reasoner, batch)

    def accuracy() -> float:
        return sum(_is_right(reasoner, lesson) for lesson in held_out) / len(held_out)

    return reasoner, fit(reasoner.network, loss_at, accuracy, _ROUNDS, effort)


def _description(lessons: Sequence[Lesson]) -> Description:
    explained = [lesson for lesson in lessons if lesson.explanations]
    # A name that plays no part, as "club" might be in a large graph, is a word like any other.
    words = Counter(word for lesson in lessons for word in _wording(lesson))
    patterns = {pattern_of(lesson.question) for lesson in explained}
    paths = {path for lesson in explained for each in lesson.explanations for path in each.paths}
    has_bare_answers = 2 * sum(lesson.is_bare for lesson in explained) > len(explained)
    least = 1 if has_bare_answers and len(explained) == len(lessons) else 2
    return Description(
        words=tuple(word for word, count in words.most_common(_MOST_WORDS) if count >= least),
        steps=tuple(sorted({step for path in paths for step in path})),
        plain_questions=tuple(sorted(p for p in patterns if FUNCTION_WORDS.issuperset(p.split()))),
        has_bare_answers=has_bare_answers,
    )


def _wording(lesson: Lesson) -> list[str]:
    """The words of its question, without the names that its best explanation starts from."""
    words, mentions = lesson.question
    paths = lesson.explanations[0].paths if lesson.explanations else [()] * len(mentions)
    used = [mention for mention, path in zip(mentions, paths, strict=True) if path]
    return [words[place] for place in lesson.question._replace(mentions=used).free_places]


def _example(lesson: Lesson, reasoner: GraphReasoner, numbers: dict[Step, int]) -> _Example:
    words, mentions = lesson.question
    # If length had a cost, "the wife of her husband" would teach that words can be skipped. It
    # keeps one only for a sentence, in which a long path may reach a name by chance.
    explanations = [(e.fit if lesson.is_bare else e.worth, e.paths) for e in lesson.explanations]
    explanations = explanations or [(1.0, ((),) * len(mentions))]
    return _Example(
        [reasoner.masked(words, mention) for mention in mentions],
        torch.tensor([[_places(path, numbers) for path in paths] for _, paths in explanations]),
        torch.tensor([2 * math.log(fit) for fit, _ in explanations]),
    )


def _places(path: Path, numbers: dict[Step, int]) -> list[int]:
    """A row holds a zero, the lengths, and the steps of each head."""
    hops = [
        2 + MOST_HOPS + head * len(numbers) + numbers[step]
        for head, step in enumerate(path, FIRST_HEAD[len(path)])
    ]
    return [1 + len(path), *hops, *[0] * (MOST_HOPS - len(path))]


def _decoy(lesson: Lesson, reasoner: GraphReasoner, rng: random.Random) -> _Example:
    """An ordinary word masked as if it were a name, to show where no entity is wanted."""
    words, free = lesson.question.words, lesson.question.free_places
    start = rng.choice(free or [0])
    stop = start + (bool(free) and rng.random() < 0.7)
    row = reasoner.masked(words, Mention(start, stop, ()))
    return _Example([row], torch.tensor([[_places((), {})]]), torch.zeros(1))


def _loss(reasoner: GraphReasoner, batch: list[_Example]) -> Tensor:
    ids = padded([row for example in batch for row in example.rows])
    ids = ids.masked_fill((ids > ENTITY) & (torch.rand(ids.shape) < _WORD_DROPOUT), UNKNOWN)
    lengths, steps = reasoner.network(ids)
    table = functional.pad(torch.cat([lengths, steps.flatten(1)], 1), (1, 0))
    first, places = 0, []
    for example in batch:
        rows = torch.arange(first, first := first + len(example.rows))
        own = (example.places + table.shape[1] * rows[:, None]).flatten(1)
        places.append(functional.pad(own, (0, (1 + MOST_HOPS) * MOST_MENTIONS - own.shape[1])))
    pad = torch.nn.utils.rnn.pad_sequence
    log_fits = pad([example.log_fits for example in batch], True, -torch.inf)
    return -(table.take(pad(places, True)).sum(-1) + log_fits).logsumexp(1).mean()


def _is_right(reasoner: GraphReasoner, lesson: Lesson) -> bool:
    """The known answers may be only some of the right ones, so the best fit is the measure."""
    found = first_with_an_end(reasoner.programs(lesson.question) or [], lesson.graph)
    if not found or not lesson.explanations:
        return not found and not lesson.explanations
    right = len(lesson.answers.intersection(found.ends.tolist()))
    return 3 * fit_of(right, len(found.ends), len(lesson.answers)) >= lesson.explanations[0].worth
