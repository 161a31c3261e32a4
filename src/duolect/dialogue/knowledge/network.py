"""From a question, with one entity masked, to the path that leads on from that entity."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from duolect.dialogue.knowledge.questions import MOST_HOPS

# A head for each hop of each length of path. Those of a path of n hops start at FIRST_HEAD[n].
FIRST_HEAD = [length * (length - 1) // 2 for length in range(MOST_HOPS + 2)]


class Paths(NamedTuple):
    """Log-probabilities. A path of no hops says that the entity plays no part."""

    lengths: Tensor  # (questions, MOST_HOPS + 1)
    steps: Tensor  # (questions, heads, steps)


class PathReader(nn.Module):
    def __init__(self, vocabulary: int, steps: int, width: int) -> None:
        super().__init__()
        self.table = nn.Embedding(vocabulary, width, padding_idx=0)
        self.reader = nn.GRU(width, width, batch_first=True, bidirectional=True)
        self.attend = nn.Linear(2 * width, 1 + FIRST_HEAD[-1])
        self.length = nn.Linear(2 * width, 1 + MOST_HOPS)
        self.mix = nn.Linear(3 * width, width)
        self.table_of_steps = nn.Linear(width, steps)

    def forward(self, ids: Tensor) -> Paths:
        meanings, lengths = self.table(ids), ids.count_nonzero(-1)
        rows = nn.utils.rnn.pack_padded_sequence(meanings, lengths, True, enforce_sorted=False)
        states, _ = nn.utils.rnn.pad_packed_sequence(self.reader(rows)[0], True)
        attention = self.attend(states).masked_fill(ids[..., None] == 0, -torch.inf).softmax(1).mT
        hops = self.mix(attention[:, 1:] @ torch.cat([states, meanings], -1)).relu()
        whole = (attention[:, :1] @ states)[:, 0]
        return Paths(self.length(whole).log_softmax(-1), self.table_of_steps(hops).log_softmax(-1))
