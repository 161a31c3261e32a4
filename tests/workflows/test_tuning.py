"""Runs that start from a model, and models of several language pairs."""

import random

import numpy as np
import pytest
import safetensors.numpy
from support import weights_in, write_sides

import duolect
from duolect import InputError
from duolect.corpus.balance import Balance
from duolect.corpus.pair import Pair
from duolect.corpus.settings import CorpusSettings
from duolect.models.direction import Direction
from duolect.models.example import Example

GREEK = str.maketrans("abcdefghiklmnopqrstuwxyz", "αβψδεφγηικλμνοπϙρστυωχθζ")


@pytest.fixture
def tune(tmp_path, corpus, model_folder):
    def quick(data=corpus, settings=(), **options):
        usual = {"source": "de", "target": "en", "steps": 4, "from_model": model_folder}
        settings = {"batch_tokens": 256, "validations": 1, "dropout": 0, **dict(settings)}
        return duolect.train(
            data, out=tmp_path / "tuned", device="cpu", settings=settings, **usual | options
        )

    return quick


def test_a_new_script_is_read_and_written_from_the_old_weights(tune, tmp_path, pairs):
    def renamed(pair):
        return pair.source.replace("Hund", "σκύλος"), pair.target.replace("dog", "собака")

    dogs = [pair for pair in pairs[:2000] if "Hund " in pair.source]
    data = write_sides(tmp_path / "new", [*map(renamed, dogs[10:]), *pairs[:40]])
    valid = write_sides(tmp_path / "valid", [*map(renamed, dogs[:10])])
    tuned = tune(data, valid=valid, steps=80, settings={"clean": False})
    assert tuned.record.valid.bleu > max(70, tuned.record.before.bleu + 10)
    assert all("собака" in text for text in tuned.translate([renamed(p)[0] for p in dogs[:10]]))


def test_the_starting_weights_are_kept_if_tuning_harms(tune, tmp_path, pairs, model_folder):
    targets = random.Random(0).sample([pair.target for pair in pairs[:200]], 200)
    noise = write_sides(
        tmp_path / "noise", [*zip((p.source for p in pairs), targets, strict=False)]
    )
    valid = write_sides(tmp_path / "valid", pairs[2000:2020])
    tuned = tune(noise, valid=valid, steps=15, settings={"clean": False})
    assert tuned.record.kept_start
    assert tuned.translate(pairs[0].source) == pairs[0].target
    assert weights_in(tuned.path) == weights_in(model_folder)


def test_a_new_direction_does_not_hide_harm_to_an_old_one(tune, train):
    start = train(steps=30)
    with pytest.raises(InputError, match="Name another --out"):
        train(from_model=start.path, overwrite=True)
    tuned = tune(from_model=start.path, both_ways=True, settings={"adam_rate": 5})
    networks = {each.directions: each.weights for each in tuned.manifest.networks.values()}
    assert networks.keys() == {(("de", "en"),), (("en", "de"),)}
    assert networks[(("de", "en"),)] == start.manifest.networks["main"].weights


def test_pairs_that_the_start_trained_on_are_no_test_of_it(tune, tmp_path, pairs, caplog):
    assert tune(valid=write_sides(tmp_path / "seen", pairs[500:503])).record.before is None
    assert "was trained on every validation pair" in caplog.text


def test_adapters_are_merged_and_frozen_parts_stay(tune, corpus, model_folder):
    files = corpus.with_suffix(".de"), corpus.with_suffix(".en")
    tuned = tune(files, target="qaa", settings={"adapter_rank": 2, "freeze": "encoder.0"})
    old, new = (safetensors.numpy.load(weights_in(path)) for path in (model_folder, tuned.path))
    assert old.keys() == new.keys()
    ranks = {
        name: np.linalg.matrix_rank(new[name] - old[name], tol=1e-5)
        for name in old
        if old[name].ndim == 2 and "embedding" not in name
    }
    assert ranks == {name: 0 if name.startswith("encoder.0.") else 2 for name in ranks}
    assert tuned.directions == [("de", "qaa")]


def test_replay_takes_pairs_or_plain_text(tune, tmp_path, pairs):
    general = write_sides(tmp_path / "general", pairs[300:350])
    plain = write_sides(tmp_path / "plain", pairs[400:430]).with_suffix(".de")
    record = tune(replay=[f"de-en={general}", f"de={plain}"]).record
    assert record.pairs + sum(record.dropped.values()) == 200 + 50 + 30
    assert [file.role for file in record.identity.inputs].count("replay") == 3


def test_the_vocabulary_grows_for_the_new_text_and_not_for_replay(tune, tmp_path, pairs):
    def saying(word, some):
        return write_sides(tmp_path / word, [(f"{p.source} {word}", p.target) for p in some])

    own, general = saying("σκύλος", pairs[:60]), saying("собака", pairs[60:400])
    tuned = tune(own, replay=general, settings={"clean": False}, steps=30)
    vocabulary = tuned.route().codec.source
    assert not tuned.record.kept_start
    assert len(vocabulary.encode("σκύλος")) <= 2 < 6 < len(vocabulary.encode("собака"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"from_model": None, "settings": {"adapter_rank": 2}}, "need a trained model"),
        ({"preset": "small"}, "keeps that model's shape"),
        ({"settings": {"freeze": "middle"}}, "no part 'middle'"),
        ({"from_model": None, "replay": "x"}, "Name that model with --from"),
    ],
)
def test_what_cannot_be_tuned_is_refused(tune, options, message):
    with pytest.raises(InputError, match=message):
        tune(**options)


def test_small_language_pairs_and_replay_get_their_share(tmp_path):
    sizes = {("de", ""): 900, ("fr", ""): 100, ("de", "old"): 5000}
    pairs = [
        Pair(str(part), "", Direction(source, "en"), corpus=corpus)
        for part, ((source, corpus), count) in enumerate(sizes.items())
        for _ in range(count)
    ]
    balance = Balance(CorpusSettings(language_temperature=2, replay_share=0.2), {"old"})
    store = balance.write(tmp_path, pairs, lambda own: (Example([int(p.source)], [0]) for p in own))
    assert np.bincount(store.first_ids).tolist() == [*sizes.values()]
    rates = np.fromfile(tmp_path / "rates.bin", "<f4")
    assert np.add.reduceat(rates, [0, 900, 1000]) == pytest.approx([750, 250, 250])
    seen = np.bincount(store.first_ids[store.epoch(np.random.default_rng(0))])
    assert seen == pytest.approx([750, 250, 250], rel=0.15)  # one epoch is a draw


def test_one_model_learns_each_pair_that_its_corpora_hold(train, corpus, pairs, tmp_path):
    rows = "".join(f"{p.source.lower().translate(GREEK)}\t{p.target}\n" for p in pairs[200:260])
    (table := tmp_path / "more.tsv").write_text(rows, encoding="utf-8")
    with pytest.raises(InputError, match=r"does not say which languages it holds"):
        train([corpus, table], source=["de", "qaa", "qab"])
    with pytest.raises(InputError, match="No corpus holds qaa"):
        train(corpus, source=["de", "qaa"])
    model = train([corpus, f"qaa-en={table}"], source=["de", "qaa"])
    assert model.directions == [("de", "en"), ("qaa", "en")]
    assert len(model.record.valid.by_corpus) == 2
    with pytest.raises(InputError, match="corpora was"):
        train([f"qaa-en={table}", corpus], source=["de", "qaa"])
