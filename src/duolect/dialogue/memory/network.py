"""A multi-hop memory in the line of query-reduction networks (Seo et al. 2017).

Every statement holds a copy of the question, and each hop rewrites those copies in two ways:

- Along names: statements that share a word pass messages, whatever their order.
- Along time: a gated state runs through the story, so that a later statement replaces an earlier.

Order comes from that run and not from a table of positions, so a story may be longer than any
in training.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

MAX_WORDS = 24  # of a sentence
_CLOSED_GATE = -2.5  # at the start, so that early statements reach the end
_LEAK = 0.02  # a gate below this is shut when answering, or hundreds of them would add up


class Reduction(NamedTuple):
    logits: Tensor  # (stories, vocabulary)
    reads: list[Tensor]  # for each hop (stories, 2, places, statements); the last has one place


class _Words(NamedTuple):
    """Each is (stories, statements, words)."""

    slots: Tensor  # equal for one word within one story
    share: Tensor  # one over the other times that it stands there; 0 for a function word
    from_end: Tensor


class QueryReduction(nn.Module):
    is_content: Tensor

    def __init__(self, is_content: list[bool], width: int, hops: int) -> None:
        super().__init__()
        self.register_buffer("is_content", torch.tensor(is_content), persistent=False)
        self.table = nn.Embedding(len(is_content), width, padding_idx=0)
        self.table_of_roles = nn.Embedding(1 + MAX_WORDS, width, padding_idx=0)
        self.places = nn.Parameter(0.5 + 0.25 * torch.randn(2, MAX_WORDS, width))
        self.links = nn.ModuleList(_AlongNames(width) for _ in range(hops))
        self.runs = nn.ModuleList(_AlongTime(width, hop == hops - 1) for hop in range(hops))
        self.decide = nn.Sequential(
            nn.Linear(3 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.table_of_answers = nn.Linear(width, len(is_content))
        with torch.no_grad():
            self.table.weight *= 0.3
            self.table_of_roles.weight *= 0.5

    def forward(self, statements: Tensor, question: Tensor) -> Reduction:
        """Word ids (stories, statements, words) and (stories, words), padded with 0."""
        words, is_real = self._words(statements), statements[..., 0] > 0
        asked = (self.table(question) * _by_place(self.places, _from_end(question))).sum(-2)
        meanings = self.table(statements) + self.table_of_roles(self._roles(statements, question))
        facts = (meanings * _by_place(self.places, words.from_end)).sum(-2)
        query, reads = asked[:, None].expand_as(facts), []
        for link, run in zip(self.links, self.runs, strict=True):
            query, read = run(facts, query + link(facts, query, words), is_real)
            reads.append(read)
        found = query[:, 0]
        found = found + self.decide(torch.cat([found, asked, found * asked], -1))
        return Reduction(self.table_of_answers(found), reads)

    def _words(self, statements: Tensor) -> _Words:
        size = len(self.is_content)
        ids = statements + size * torch.arange(len(statements))[:, None, None]
        _, slots, counts = ids.unique(return_inverse=True, return_counts=True)
        share = self.is_content[statements] / (counts[slots] - 1).clamp(min=1)
        return _Words(slots, share, _from_end(statements))

    def _roles(self, statements: Tensor, question: Tensor) -> Tensor:
        """For each word of each statement, its place in the question from 1, or else 0."""
        is_same = statements[..., None] == question[:, None, None]
        places = (is_same * torch.arange(1, 1 + question.shape[1])).amax(-1)
        return places * self.is_content[statements]


def _from_end(ids: Tensor) -> Tensor:
    return (ids.count_nonzero(-1)[..., None] - 1 - torch.arange(ids.shape[-1])).clamp(min=0)


def _by_place(places: Tensor, from_end: Tensor) -> Tensor:
    """A vector for each word, by its place from the start and from the end of its sentence."""
    return places[0, : from_end.shape[-1]] + functional.embedding(from_end, places[1])


class _AlongNames(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.places = nn.Parameter(0.7 * torch.randn(2, MAX_WORDS, width))
        self.message = nn.Linear(2 * width, width // 2)
        self.out = nn.Linear(width // 2, width)

    def forward(self, facts: Tensor, query: Tensor, words: _Words) -> Tensor:
        sending, hearing = _by_place(self.places, words.from_end).chunk(2, -1)
        messages = self.message(torch.cat([facts, query], -1)).relu()
        sent, slots = (messages[:, :, None] * sending).flatten(0, 2), words.slots.flatten()
        pooled = sent.new_zeros(int(slots.max()) + 1, sent.shape[1]).index_add(0, slots, sent)
        heard = (pooled.index_select(0, slots) - sent) * words.share.view(-1, 1)
        return self.out((heard.view_as(hearing) * hearing).sum(2))


class _AlongTime(nn.Module):
    """Two runs of `state = gate * new + (1 - gate) * state`, unrolled into a product.

    One goes forwards and one backwards. In the last hop both go forwards, to the end alone.
    """

    def __init__(self, width: int, is_last: bool) -> None:
        super().__init__()
        self.compare = nn.Linear(3 * width, width)
        self.gates = nn.Linear(2 * width, 2)
        self.new = nn.Linear(3 * width, width)
        self.out = None if is_last else nn.Linear(width, width)

    def forward(self, facts: Tensor, query: Tensor, is_real: Tensor) -> tuple[Tensor, Tensor]:
        match = facts * query
        compared = self.compare(torch.cat([match, facts, query], -1)).relu()
        new = self.new(torch.cat([compared, facts, query], -1)).tanh()
        opening = self.gates(torch.cat([match, compared], -1)).mT + _CLOSED_GATE
        gates = opening.sigmoid()  # (stories, 2, statements)
        is_open = is_real[:, None] & (gates > (0 if self.training else _LEAK))
        kept = (functional.logsigmoid(-opening) * is_open).cumsum(-1)
        survival = _both_ways(kept) if self.out else (kept[..., -1:] - kept).exp()[:, :, None]
        read = survival * (gates * is_open)[:, :, None]
        state = (read @ new.unflatten(-1, (2, -1)).transpose(1, 2)).transpose(1, 2).flatten(2)
        return (query + self.out(state) if self.out else state), read


def _both_ways(kept: Tensor) -> Tensor:
    """What is left of each statement at each place (stories, 2, places, statements).

    `kept` is the running sum of `log(1 - gate)`.
    """
    ahead, back = kept[:, 0], functional.pad(kept[:, 1], (1, -1))
    earlier = (ahead[:, :, None] - ahead[:, None]).clamp(-30, 0).exp().tril()
    later = (back[:, None] - back[:, :, None]).clamp(-30, 0).exp().triu()
    return torch.stack([earlier, later], 1)
