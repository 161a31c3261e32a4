"""An endless, repeatable stream of batches that can be entered at any place."""

import itertools
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from duolect.corpus.store import TokenStore
from duolect.models.batch import Batch
from duolect.models.example import Example
from duolect.models.seq2seq import Network
from duolect.training.bucketing import Bucketer
from duolect.training.noise import SourceNoise
from duolect.training.packing import Layout, Packer
from duolect.training.progress import Cursor
from duolect.training.settings import TrainingSettings

_POOL_EXAMPLES = 50_000  # laid out at a time, which bounds the memory and the wait


def arranger_for(
    network: Network, store: TokenStore, settings: TrainingSettings
) -> Packer | Bucketer:
    # A batch larger than the corpus would be mostly padding.
    tokens = min(settings.batch_tokens, int(store.target_lengths.sum()))
    if network.packs_rows:
        sources = store.source_lengths * np.float32(1 + settings.source_noise)  # split pieces
        return Packer.fitted(sources, store.target_lengths, tokens)
    # Each shape needs a captured graph of its own.
    return Bucketer(tokens, settings.batch_sentences, 8 if network.device.type == "cuda" else 1)


class Draft(NamedTuple):
    """A batch that is laid out. Only the process that trains on it goes on to build it."""

    layout: Layout
    target_tokens: int
    build: Callable[[], Batch]


@dataclass(frozen=True)
class BatchStream:
    store: TokenStore
    arranger: Packer | Bucketer
    start_id: int
    seed: int
    noise: SourceNoise | None = None

    def starting_at(self, cursor: Cursor) -> Iterator[tuple[Draft, Cursor]]:
        """Each batch, with the cursor of the one after it."""
        for epoch in itertools.count(cursor.epoch):
            order = self.store.epoch(np.random.default_rng([self.seed, epoch]))
            pools = np.array_split(order, math.ceil(len(order) / _POOL_EXAMPLES))
            for pool in range(cursor.pool, len(pools)):
                drafts = self._drafts(pools[pool], [self.seed, epoch, pool + 1])
                for number in range(cursor.batch, len(drafts)):
                    yield drafts[number], Cursor(epoch, pool, number + 1)
                cursor = Cursor()

    def _drafts(self, numbers: np.ndarray, seed: list[int]) -> list[Draft]:
        sources, targets = self.store.source_lengths[numbers], self.store.target_lengths[numbers]
        noised: list[Example] = []
        if self.noise:
            draw = random.Random(str(seed))
            noised = [self.noise(example, draw) for example in self.store.examples(numbers)]
            sources = np.array([len(example.source) for example in noised])

        def build(layout: Layout) -> Batch:
            places = layout.numbers
            examples = iter(
                [noised[p] for p in places] if noised else self.store.examples(numbers[places])
            )
            rows = [[next(examples) for _ in row] for row in layout.rows]
            return Batch.packed(rows, layout.widths, self.start_id)

        layouts = self.arranger.layouts(np.arange(len(numbers)), sources, targets)
        shuffled = (layouts[n] for n in np.random.default_rng(seed).permutation(len(layouts)))
        return [
            Draft(each, int(targets[each.numbers].sum()), partial(build, each)) for each in shuffled
        ]
