import json
from collections import Counter
from pathlib import Path

import pytest
from support import run, write_sides

import duolect
from duolect import InputError
from duolect.corpus.reading import find_corpora
from duolect.models.direction import Direction
from duolect.training.trainer import Trainer
from duolect.workflows import teaching

SMALL = {"width": 16, "batch_tokens": 128, "valid_pairs": 10, "encoder_layers": 1}


@pytest.fixture
def mono(tmp_path, pairs):
    write_sides(tmp_path / "a", pairs[300:360])
    write_sides(tmp_path / "b", pairs[400:460])
    return {"de": tmp_path / "a.de", "en": tmp_path / "b.en"}


@pytest.fixture
def cotrain(tmp_path, corpus, mono):
    def quick(data=corpus, settings=(), name="model", **options):
        usual = {"source": "de", "target": "en", "mono": mono, "steps": 12, "rounds": 2}
        settings = SMALL | dict(settings)
        return duolect.cotrain(
            data, settings=settings, out=tmp_path / name, device="cpu", **usual | options
        )

    return quick


def all_weights(model):
    return sorted(path.read_bytes() for path in model.path.glob("*.safetensors"))


def read(path):
    return list(find_corpora(path, Direction("de", "en"))[0].pairs(Counter()))


def test_plain_text_teaches_both_directions_and_leaves_a_larger_corpus(tmp_path, pairs):
    real, valid = write_sides(tmp_path / "real", pairs[:150]), tmp_path / "valid"
    write_sides(valid, pairs[2000:2040])
    write_sides(tmp_path / "a", [*pairs[200:700], pairs[2000]])
    write_sides(tmp_path / "b", pairs[700:1200])
    done = run(
        *("cotrain", real, "--source=de", "--target=en", "--valid", valid, "--json"),
        *("--mono", f"German={tmp_path}/a.de", f"en={tmp_path}/b.en", "--out", tmp_path / "m"),
        *("--steps=300", "--rounds=2", "--set=batch_tokens=256", "--set=dropout=0"),
    )
    first, _, last = rounds = json.loads(done.stdout)["rounds"]
    assert [each["round"] for each in rounds] == [0, 1, 2]
    for way in ("de-en", "en-de"):
        assert last["bleu"][way] > first["bleu"][way] + 5
        assert 1 <= last["perplexity"][way] < first["perplexity"][way]
    assert first["dropped"]["overlap"] >= 1

    folder = tmp_path / "m.run"
    table, memory = read(folder / "expanded.tsv"), read(folder / "expanded.tmx")
    assert [pair[:2] for pair in table] == [pair[:2] for pair in memory]
    assert [pair.weight for pair in table] == pytest.approx([p.weight for p in memory], abs=0.01)
    assert {pair.weight for pair in table[:140]} == {1}
    assert len(table) > 1000
    assert all(0 < pair.weight < 1 for pair in table[150:])
    assert pairs[2000].source not in {pair.source for pair in table}
    assert ("Hund", "dog") in {pair[:2] for pair in read(folder / "dictionary.tsv")}
    assert "The same sentences across rounds" in (folder / "report.html").read_text("utf-8")
    with pytest.raises(InputError, match="--target en or --target de"):
        duolect.load(tmp_path / "m").translate("Hund")


@pytest.mark.parametrize("shared", [True, False])
def test_a_run_stopped_inside_each_step_gives_the_same_bytes(cotrain, monkeypatch, shared):
    settings = {"shared": shared, "dropout": 0.1}
    alone = cotrain(settings=settings, name="alone")
    # The second block of round 1, and then a step of the M-step that follows it.
    for owner, method, calls in ((teaching.Workshop, "_write", 4), (Trainer, "_step", 3)):
        original, count = getattr(owner, method), iter(range(calls - 1))

        def failing(*arguments, original=original, count=count):
            if next(count, None) is None:
                raise KeyboardInterrupt
            original(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(owner, method, failing)
            with pytest.raises(KeyboardInterrupt):
                cotrain(settings=settings)
    resumed = cotrain(settings=settings)
    assert resumed.resumed_from_step > 0
    assert len(all_weights(resumed)) == 2 - shared
    assert all_weights(resumed) == all_weights(alone)
    assert resumed.record.rounds == alone.record.rounds


@pytest.mark.parametrize(
    ("settings", "rounds", "made"),
    [
        ({"method": "real"}, None, [False]),
        ({"method": "back-translation"}, None, [False, True]),
        ({"generation": "beam", "candidates": 2, "weighting": "posterior"}, 1, [True, True]),
    ],
)
def test_baselines_are_settings(cotrain, settings, rounds, made):
    record = cotrain(settings=settings, rounds=rounds).record
    assert [bool(each.synthetic_pairs or each.dropped) for each in record.rounds] == made


def test_without_pairs_a_dictionary_starts_it_off(cotrain, corpus, tmp_path):
    entries = cotrain(name="first", rounds=0).path.with_suffix(".run") / "dictionary.tsv"
    with entries.open("a", encoding="utf-8") as stream:
        stream.write("Zeppelin\tairship\t1\t1\t1\n")
    record = cotrain(None, source="German", valid=corpus, dictionary=entries).record
    assert record.settings["em"]["method"] == "unsupervised"
    assert not any("too long" in each.dropped for each in record.rounds)
    assert record.dropped["unused entry"] >= 1
    assert record.rounds[0].synthetic_pairs > 120  # glosses, and noised sentences besides


def test_one_side_is_enough_and_a_trained_model_is_never_made_worse(cotrain, mono, model_folder):
    settings = {"width": None, "encoder_layers": None, "muon_rate": 1, "adam_rate": 0.1}
    record = cotrain(mono={"en": mono["en"]}, from_model=model_folder, settings=settings).record
    assert record.rounds[1].synthetic_pairs + sum(record.rounds[1].dropped.values()) > 0
    assert record.valid.loss <= record.before.loss


def test_text_in_the_wrong_language_or_none_is_refused_before_training(
    cotrain, mono, pairs, tmp_path
):
    data, third = write_sides(tmp_path / "more", pairs[:300]), tmp_path / "third.txt"
    third.write_text("Le chien noir court dans la neige avec une balle.\n" * 40)
    (empty := tmp_path / "empty.txt").write_text("\n \n")
    for given, message in (
        ({"de": mono["en"], "en": mono["de"]}, r"b\.en is not like the de.*swapped"),
        ({"de": third}, r"third\.txt.*third language"),
        ({"en": empty}, r"empty\.txt holds no text"),
        ({"fr": third}, "Name text in de or en"),
        ([str(third)], "names no language"),
    ):
        with pytest.raises(InputError, match=message):
            cotrain(data, mono=given)
    assert not list(Path(tmp_path).glob("model*"))


def test_its_settings_are_refused_by_other_commands(train):
    with pytest.raises(InputError, match="duolect cotrain"):
        train(settings={"weighting": "uniform"})


def test_no_sentence_of_a_longer_validation_line_is_used(cotrain, tmp_path, pairs):
    joined = [" ".join(side) for side in zip(*(pair[:2] for pair in pairs[300:304]), strict=True)]
    record = cotrain(valid=write_sides(tmp_path / "valid", [joined]), rounds=1).record
    assert record.rounds[0].dropped["overlap"] == 4
