import dataclasses
import functools
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.numpy
from engines import DIRECTION, KINDS, PAIRS, codec_of, saved_network
from hypothesis import given, settings
from hypothesis import strategies as st

from duolect.decoding.request import Query, Sampling
from duolect.models.example import Example
from duolect.models.settings import SearchSettings
from duolect.translation.choosing import EngineChoice
from duolect.translation.engine import digit_ids

BOTH = "ctranslate2-float32", "torch"


@functools.cache
def engine(name, kind="own", ending=2.5, **options):
    choice = EngineChoice(name, "cpu", **options)
    return choice.engine(codec_of(kind), saved_network(kind, ending=ending))


def examples(kind="own", count=12):
    codec = codec_of(kind)
    sources = codec.encode_sources([pair.source for pair in PAIRS[:count]], DIRECTION)
    targets = codec.encode_targets([pair.target for pair in PAIRS[:count]], DIRECTION)
    return list(map(Example, sources, targets))


def queries(kind="own", count=12):
    prefix = codec_of(kind).target_prefix(DIRECTION)
    return [Query(example.source, prefix) for example in examples(kind, count)]


def ids_of(results):
    return [[each.ids for each in hypotheses] for hypotheses in results]


def assert_same(found, expected):
    assert ids_of(found) == ids_of(expected)
    scores = ([each.score for own in results for each in own] for results in (found, expected))
    np.testing.assert_allclose(*scores, atol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_probabilities_and_attention_are_those_of_pytorch(kind):
    given = examples(kind)
    given.append(Example(given[0].source, given[0].target[-1:]))  # an empty translation
    for method in ("log_probs", "attention"):
        found, expected = (getattr(engine(name, kind), method)(given) for name in BOTH)
        for own, other in zip(found, expected, strict=True):
            assert np.shape(own) == np.shape(other)
            np.testing.assert_allclose(own, other, atol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("beam", "penalty"), [(1, 1), (4, 1), (3, 0), (3, 2)])
def test_a_search_finds_what_pytorch_finds(kind, beam, penalty):
    asked, settings = queries(kind), SearchSettings(beam=beam, length_penalty=penalty)
    found, expected = (engine(name, kind, 5.0).search(asked, settings) for name in BOTH)
    # At the limit, PyTorch ranks by the chance of ending there, CTranslate2 by that of any token.
    ended = [
        number
        for number, (query, own) in enumerate(zip(asked, ids_of(expected), strict=True))
        if beam == 1 or max(map(len, own)) + 1 < query.length_limit(settings)
    ]
    assert len(ended) > 3
    end, labels = codec_of(kind).target.end_id, len(asked[0].prefix)
    for number in ended:
        # CTranslate2 shares the chance of an empty translation out among the others.
        source, prefix, _ = asked[number]
        (empty,) = engine("torch", kind, 5.0).log_probs([Example(source, [*prefix, end])])
        gain = -np.log1p(-np.exp(empty[-1]))
        for own, other in zip(sorted(found[number]), sorted(expected[number]), strict=True):
            assert own.ids == other.ids
            shift = (own.score - other.score) * (len(own.ids) + 1 - labels) ** penalty
            assert min(abs(shift), abs(shift - gain)) < 2e-3


@pytest.mark.parametrize("name", ["ctranslate2-float32", "ctranslate2-int8"])
@pytest.mark.parametrize("beam", [1, 3])
def test_neither_the_batch_nor_the_threads_change_a_line(name, beam):
    asked, settings = queries(count=30), SearchSettings(beam=beam)
    alone = [engine(name).search([query], settings)[0] for query in asked]
    assert_same(engine(name).search(asked, settings), alone)
    with ThreadPoolExecutor(2) as callers:
        shared = engine(name, threads=3)
        for found in callers.map(shared.search, [asked] * 2, [settings] * 2):
            assert_same(found, alone)


def counted(monkeypatch, given):
    """The size of each batch that the library is given from now on."""
    sizes = []
    for name in ("search", "score"):
        run = getattr(given.workers, name)

        def noting(batch, *others, run=run, **options):
            sizes.append(len(batch))
            return run(batch, *others, **options)

        monkeypatch.setattr(given.workers, name, noting)
    return sizes


@pytest.mark.parametrize("beam", [1, 3])
def test_a_wide_network_that_guesses_without_end_runs_once(monkeypatch, beam):
    monkeypatch.setattr("duolect.translation.ctranslate.engine.GUESSING", 0)
    endless = dataclasses.replace(engine(BOTH[0], ending=-50.0), is_wide=True)
    asked, settings, sizes = queries(), SearchSettings(beam=beam), counted(monkeypatch, endless)
    found = endless.search(asked, settings)
    assert sum(sizes) == len(asked)
    assert [len(own[0].ids) + 1 for own in found] == [q.length_limit(settings) for q in asked]
    if beam == 1:
        assert ids_of(found) == ids_of(engine("torch", ending=-50.0).search(asked, settings))


def test_repeated_digits_are_searched_in_a_batch_while_none_is_forbidden(monkeypatch):
    digit, settings = digit_ids(codec_of("own").target)[0], SearchSettings(beam=1, no_repeat=6)
    asked = [Query([digit, digit, *query.source]) for query in queries()]
    sizes = counted(monkeypatch, engine(BOTH[0], ending=5.0))
    found, expected = (engine(name, ending=5.0).search(asked, settings) for name in BOTH)
    assert ids_of(found) == ids_of(expected)
    assert sizes[0] == len(asked) > len(sizes)


@pytest.mark.parametrize("kind", ["own", "marian"])
def test_nothing_is_cut_at_the_librarys_default_lengths(kind):
    end, settings = codec_of(kind).source.end_id, SearchSettings(beam=1, max_length_ratio=0.3)
    source = [*np.random.default_rng(0).integers(300, 340, 1_100).tolist(), end]
    endless = [engine(name, kind, -50.0) for name in BOTH]
    (found,), (expected,) = (each.search([Query(source)], settings) for each in endless)
    assert len(found[0].ids) == len(expected[0].ids) == settings.length_limit(len(source)) - 1 > 256
    example = Example(source, [*found[0].ids, end])
    np.testing.assert_allclose(*(each.log_probs([example]) for each in endless), atol=5e-3)


@settings(max_examples=12)
@given(st.lists(st.lists(st.integers(290, 330), min_size=1, max_size=5), min_size=1, max_size=3))
def test_prefixes_are_forced_and_scored(prefixes):
    asked = [q._replace(prefix=prefix) for q, prefix in zip(queries(), prefixes, strict=False)]
    mixed = [*asked, queries()[5]]
    found, expected = (engine(name).search(mixed, SearchSettings(beam=1)) for name in BOTH)
    assert ids_of(found) == ids_of(expected)
    for query, found in zip(asked, engine(BOTH[0]).search(asked, SearchSettings()), strict=True):
        assert [each.ids[: len(query.prefix)] for each in found] == [query.prefix] * len(found)
        scored = engine("torch").log_probs([Example(query.source, [*h.ids, 3]) for h in found])
        np.testing.assert_allclose([h.score for h in found], [*map(np.mean, scored)], atol=1e-3)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_repeats_are_forbidden_as_in_pytorch_and_digits_stay_free(size):
    digits, settings = digit_ids(codec_of("own").target), SearchSettings(beam=1, no_repeat=size)
    number = [digits[0]] * 6
    asked = [Query([*number, *query.source], number) for query in queries(count=3)]
    found, expected = (engine(name, ending=-50.0).search(asked, settings) for name in BOTH)
    assert_same(found, expected)
    free = engine(BOTH[0], ending=-50.0).search(asked, SearchSettings(beam=1))
    assert ids_of(found) != ids_of(free)
    for best, *_ in ids_of(engine(BOTH[0], ending=-50.0).search(queries(), settings)):
        runs = [tuple(best[n : n + size]) for n in range(len(best) - size + 1)]
        assert len(set(runs)) == len(runs) > 10


@pytest.mark.parametrize("name", BOTH)
def test_marks_are_written_only_by_a_network_that_copies(name):
    codec, (shape, weights) = codec_of("own"), saved_network("own")
    arrays, mark = safetensors.numpy.load(weights), codec.target.control_id("<keep:0>")
    arrays["output_bias"] = np.where(np.arange(len(codec.target)) == mark, 50, 0).astype("f")
    eager = EngineChoice(name, "cpu").engine(codec, (shape, safetensors.numpy.save(arrays)))
    for copies in (False, True):
        ((found,),) = eager.search(queries(count=1), SearchSettings(beam=1, copies=copies))
        assert (mark in found.ids) == copies


def test_a_beam_wider_than_the_choices_gives_only_real_hypotheses():
    settings = SearchSettings(beam=100)
    (found,) = engine(BOTH[0], "words").search(queries("words", 1), settings)
    silent = set(codec_of("words").target.silent_ids) - {1}
    assert len({tuple(each.ids) for each in found}) == len(found) > 50
    assert all(each.ids and silent.isdisjoint(each.ids) and each.score > -50 for each in found)


@pytest.mark.parametrize("by_batch", [False, True])
def test_samples_repeat_and_follow_the_network(by_batch):
    sampler, settings = (
        engine(BOTH[0], threads=2, samples_by_batch=by_batch),
        SearchSettings(beam=1),
    )
    source = queries()[0].source
    asked = [Query(source, draw=draw) for draw in range(300)]
    drawn = sampler.search(asked, settings, Sampling(top_k=3))
    assert drawn == sampler.search(asked, settings, Sampling(top_k=3))
    assert drawn[:9] != sampler.search(asked[:9], settings, Sampling(top_k=3, seed=2))
    if not by_batch:
        assert drawn[5:6] == sampler.search(asked[5:6], settings, Sampling(top_k=3))
    firsts = Counter(found[0].ids[0] for found in drawn)
    scored = engine("torch").log_probs([Example(source, [token, 3]) for token in firsts])
    chances = np.exp([first for first, _ in scored])
    assert len(firsts) == 3
    np.testing.assert_allclose(
        np.array([*firsts.values()]) / 300, chances / chances.sum(), atol=0.1
    )
    assert sampler.search(asked[:1], settings, Sampling(top_k=10**6, top_p=0.5, temperature=0.01))
