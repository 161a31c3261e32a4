"""Training the memory on stories. It sees questions and answers, and no supporting facts."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from duolect.corpus.spool import in_blocks
from duolect.dialogue.memory.lexicon import SPARE_NAMES, Lexicon, Story
from duolect.dialogue.memory.network import MAX_WORDS
from duolect.dialogue.memory.reasoner import MOST_STATEMENTS, Description, MemoryReasoner
from duolect.dialogue.reasoning import Effort, fit, padded
from duolect.dialogue.wording import key_of

_ROUNDS = (700, 900, 1400, 2500, 4000)
_BATCH = 32
_SHORT_FIRST = 900  # steps, over which longer and longer stories are let in
_RENAMED_STORIES, _RENAMED_NAMES = 0.3, 0.6  # shares


class _Batch(NamedTuple):
    statements: Tensor  # (stories, statements, words)
    questions: Tensor  # (stories, words)
    answers: Tensor  # (stories,)


def learn_memory(
    stories: Sequence[Story], held_out: Sequence[Story], effort: Effort
) -> tuple[MemoryReasoner, float]:
    """Also gives its accuracy on `held_out`."""
    torch.manual_seed(effort.seed)
    lexicon, rng = Lexicon.learn(stories), random.Random(effort.seed)
    reasoner = MemoryReasoner(Description(lexicon=lexicon))
    stories = [story for story in stories if key_of(story.answer) in lexicon.answers]
    batches, tests = _batches(stories, lexicon, rng), _batches(held_out, lexicon, rng)
    names = torch.tensor(sorted(lexicon.ids[name] for name in lexicon.names), dtype=torch.long)

    def loss_at(step: int) -> Tensor:
        reach = max(1, int(len(batches) * min(1, 0.2 + step / _SHORT_FIRST)))
        *story, answers = _renamed(batches[rng.randrange(reach)], names, lexicon.size)
        return functional.cross_entropy(reasoner.network(*story).logits, answers)

    def accuracy() -> float:
        right = (reasoner.network(*story).logits.argmax(-1) == answers for *story, answers in tests)
        return sum(int(each.sum()) for each in right) / len(held_out)

    return reasoner, fit(reasoner.network, loss_at, accuracy, _ROUNDS, effort)


def _batches(stories: Sequence[Story], lexicon: Lexicon, rng: random.Random) -> list[_Batch]:
    """Of like length, the shortest first."""
    keys = dict.fromkeys(key for story in stories for key in (*story.statements, story.question))
    numbers = {key: number for number, key in enumerate(keys, 1)}
    rare = SPARE_NAMES  # a word that the lexicon has no room for is like a new name
    rows = [[lexicon.ids.get(word, rare) for word in key.split()[:MAX_WORDS]] for key in keys]
    sentences = padded([[], *rows])
    ordered = sorted(stories, key=lambda story: len(story.statements) + 3 * rng.random())

    def trimmed(ids: Tensor) -> Tensor:
        return ids[..., : max(1, int(ids.count_nonzero(-1).max()))]

    def batch(block: list[Story]) -> _Batch:
        told = [[numbers[key] for key in each.statements[-MOST_STATEMENTS:]] for each in block]
        return _Batch(
            trimmed(sentences[padded(told)]),
            trimmed(sentences[[numbers[story.question] for story in block]]),
            torch.tensor([lexicon.ids.get(key_of(story.answer), 0) for story in block]),
        )

    return list(map(batch, in_blocks(ordered, _BATCH)))


def _renamed(batch: _Batch, names: Tensor, size: int) -> _Batch:
    """Give some names a spare id throughout their story, so that new names will work too."""
    stories, count = len(batch.answers), min(SPARE_NAMES, len(names))
    old = names[torch.rand(stories, len(names)).argsort()[:, :count]]
    spare = 1 + torch.rand(stories, SPARE_NAMES).argsort()[:, :count]
    is_renamed = torch.rand(stories, 1) < _RENAMED_STORIES
    new = spare.where(is_renamed & (torch.rand(stories, count) < _RENAMED_NAMES), old)
    table = torch.arange(size).repeat(stories, 1).scatter_(1, old, new)
    return _Batch(*(table.gather(1, ids.reshape(stories, -1)).view(ids.shape) for ids in batch))
