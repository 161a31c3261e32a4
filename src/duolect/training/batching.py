"""An endless, repeatable stream of batches that can be entered at any place."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from duolect.corpus.store import TokenStore
from duolect.models.batch import Batch
from duolect.models.seq2seq import Network
from duolect.training.bucketing import Bucketer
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
        return Packer.fitted(store.source_lengths, store.target_lengths, tokens)
    # Each shape needs a captured graph of its own.
    return Bucketer(tokens, settings.batch_sentences, 8 if network.device.type == "cuda" else 1)


class BatchStream:
    def __init__(
        self, store: TokenStore, arranger: Packer | Bucketer, start_id: int, seed: int
    ) -> None:
        self._store, self._arranger, self._start_id, self._seed = store, arranger, start_id, seed

    def starting_at(self, cursor: Cursor) -> Iterator[tuple[Layout, Cursor]]:
        """The layout of each batch, with the cursor of the one after it."""
        for epoch in itertools.count(cursor.epoch):
            order = self._store.epoch(np.random.default_rng([self._seed, epoch]))
            pools = np.array_split(order, math.ceil(len(order) / _POOL_EXAMPLES))
            for pool in range(cursor.pool, len(pools)):
                layouts = self._layouts(pools[pool], [self._seed, epoch, pool + 1])
                for number in range(cursor.batch, len(layouts)):
                    yield layouts[number], Cursor(epoch, pool, number + 1)
                cursor = Cursor()

    def _layouts(self, numbers: np.ndarray, seed: list[int]) -> list[Layout]:
        lengths = self._store.source_lengths[numbers], self._store.target_lengths[numbers]
        layouts = self._arranger.layouts(numbers, *lengths)
        return [layouts[place] for place in np.random.default_rng(seed).permutation(len(layouts))]

    def target_tokens(self, layout: Layout) -> int:
        return int(self._store.target_lengths[layout.numbers].sum())

    def batch(self, layout: Layout) -> Batch:
        examples = iter(self._store.examples(layout.numbers))
        rows = [[next(examples) for _ in row] for row in layout.rows]
        return Batch.packed(rows, layout.widths, self._start_id)
