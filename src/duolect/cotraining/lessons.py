"""What a network trains on in one round: real examples beside synthetic ones."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from duolect.corpus.encoding import Encoder
from duolect.corpus.pair import Pair
from duolect.corpus.preparation import Prepared
from duolect.corpus.settings import CorpusSettings
from duolect.corpus.spool import in_blocks
from duolect.corpus.store import TokenStore
from duolect.models.direction import Direction
from duolect.models.example import Example


def write_lessons(
    folder: Path,
    prepared: Prepared,
    settings: CorpusSettings,
    directions: Sequence[Direction],
    synthetic: Iterable[Pair],
    real_share: float,
    seed: int,
) -> int:
    """Real examples are repeated, or sampled afresh, to make up `real_share` of the store.

    Returns the number of synthetic ones.
    """
    encoder = Encoder(
        prepared.codec, settings.model_copy(update={"teach_copying": False}), Counter()
    )

    def examples() -> Iterator[Example]:
        yield from encoder.examples(synthetic)
        count = round(encoder.pairs * real_share / (1 - real_share))
        for block in in_blocks(_real_numbers(prepared, directions, count, seed)):
            yield from prepared.store.examples(block)

    folder.mkdir(parents=True, exist_ok=True)
    TokenStore.write(folder, examples())
    return encoder.pairs


def _real_numbers(
    prepared: Prepared, directions: Sequence[Direction], count: int, seed: int
) -> Iterator[int]:
    """With a `count` of 0, there is nothing synthetic, and each comes once."""
    tags = [prepared.codec.source_prefix(way)[0] for way in directions]
    is_own, random = np.isin(prepared.store.first_ids, tags), np.random.default_rng(seed)
    epochs = (prepared.store.epoch(random) for _ in itertools.count())
    numbers = itertools.chain.from_iterable(epoch[is_own[epoch]].tolist() for epoch in epochs)
    return itertools.islice(numbers, count or int(is_own.sum()))
