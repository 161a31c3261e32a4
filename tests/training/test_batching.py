import itertools

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import START, random_examples

from duolect.corpus.store import TokenStore
from duolect.training import batching
from duolect.training.batching import BatchStream
from duolect.training.bucketing import Bucketer
from duolect.training.packing import Packer
from duolect.training.progress import Cursor

LENGTHS = st.integers(1, 12) | st.integers(1, 300)


@given(
    st.lists(st.tuples(LENGTHS, LENGTHS), min_size=1, max_size=200),
    st.integers(16, 600),
    st.sampled_from([None, (0, 1), (0, 8), (7, 1)]),
)
def test_each_example_is_laid_once_into_a_row_that_holds_it(lengths, batch_tokens, buckets):
    sources, targets = np.array(lengths).T
    packer = (
        Bucketer(batch_tokens, *buckets)
        if buckets
        else Packer.fitted(sources, targets, batch_tokens)
    )
    layouts = packer.layouts(np.arange(len(lengths)), sources, targets)
    assert sorted(n for each in layouts for row in each.rows for n in row) == [*range(len(lengths))]
    for rows, widths in layouts:
        assert all(
            sources[row].sum() <= widths[0] and targets[row].sum() <= widths[1] for row in rows
        )


def test_little_is_padding_and_shapes_are_few():
    rng = np.random.default_rng(0)
    sources = rng.lognormal(2.8, 0.5, 5000).astype(int) + 1
    targets = (sources * rng.uniform(0.85, 1.15, 5000)).astype(int) + 1
    layouts = Packer.fitted(sources, targets, 1024).layouts(np.arange(5000), sources, targets)
    assert targets.sum() / sum(len(rows) * widths[1] for rows, widths in layouts) > 0.9
    assert len({(len(rows), widths) for rows, widths in layouts}) <= 3


def test_the_stream_goes_on_from_any_cursor(tmp_path, monkeypatch):
    monkeypatch.setattr(batching, "_POOL_EXAMPLES", 25)
    stream = BatchStream(
        TokenStore.write(tmp_path, random_examples(60)), Packer((24, 24), 64), START, seed=1
    )
    whole = list(itertools.islice(stream.starting_at(Cursor()), 30))
    assert whole[-1][1].epoch > 1
    for (_, cursor), (expected, _) in itertools.pairwise(whole):
        found, _ = next(stream.starting_at(cursor))
        assert all(map(torch.equal, found.build().tensors(), expected.build().tensors()))
