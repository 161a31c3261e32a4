import json

import pytest
from published import PAIRS, m2m100, marian
from support import run, write_sides

import duolect
from duolect.models.folder import ModelFolder

GREEK = str.maketrans("abcdefghiklmnoprstuvwxyz", "αβχδεφγηικλμνοπρστυθωξψζ")
# A language in another script, and one in the same script with other words.
MIXED = PAIRS + [(de.lower().translate(GREEK), en[::-1]) for de, en in PAIRS]
GERMAN, ENGLISH = (list(side) for side in zip(*PAIRS[:8], strict=True))
WAY = {"source": "de", "target": "en"}


@pytest.fixture(scope="module", params=[m2m100, marian])
def multilingual(request, tmp_path_factory):
    work = tmp_path_factory.mktemp("multilingual")
    saved = request.param(work, MIXED, 700).save(work / "saved")
    return duolect.import_model(saved, out=work / "imported")


def route_of(folder):
    return duolect.load(folder, engine="torch").route(**WAY)


def test_trimming_keeps_the_cuts_and_the_rows_of_the_kept_languages(multilingual, tmp_path, pairs):
    data = write_sides(tmp_path / "sample", pairs)
    by_script = duolect.trim(multilingual, out=tmp_path / "script", **WAY)
    by_text = duolect.trim(multilingual, data, out=tmp_path / "text", **WAY)
    assert by_text.parameters < by_script.parameters < by_script.parameters_before
    old = route_of(multilingual)
    for new in map(route_of, (by_script.path, by_text.path)):
        for encode, texts in (("encode_sources", GERMAN), ("encode_targets", ENGLISH)):
            ids = (getattr(r.codec, encode)(texts, r.direction) for r in (old, new))
            for before, after in zip(*ids, strict=True):
                assert old.engine.network.embedding.weight[before].equal(
                    new.engine.network.embedding.weight[after]
                )
        greek = MIXED[-1][0]
        assert new.codec.source.decode(new.codec.source.encode(greek)) == greek
    manifest = ModelFolder(by_text.path).verified_manifest()
    assert (by_text.directions, manifest.origin.changes) == (["de-en"], ("trimmed",))


def test_a_small_sample_drops_no_more_than_none(multilingual, tmp_path):
    data = write_sides(tmp_path / "sample", PAIRS[:20])
    small = duolect.trim(multilingual, data, out=tmp_path / "small", **WAY)
    assert small.parameters == duolect.trim(multilingual, out=tmp_path / "none", **WAY).parameters


def test_one_way_of_a_model_that_was_trained_here_translates_as_before(
    model, model_folder, tmp_path, pairs
):
    data = write_sides(tmp_path / "sample", pairs)
    texts = (f"--mono={language}={data}.{language}" for language in ("de", "en"))
    done = run("trim", model_folder, "--target", "en", *texts, "--out", tmp_path / "out", "--json")
    assert json.loads(done.stdout)["directions"] == ["de-en"]
    trimmed = duolect.load(tmp_path / "out", device="cpu")
    assert trimmed.translate(GERMAN) == model.translate(GERMAN, target="en")
    vocabulary = trimmed.route().codec.source
    assert vocabulary.decode(vocabulary.encode("Ünïcode 猫")) == "Ünïcode 猫"
    assert "<keep:0>" in vocabulary.controls


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "fr"}, "does not write fr"),
        ({"source": "de", "target": "de"}, "None of the model's directions"),
        ({"mono": {"fr": "text.fr"}}, "Name text in de or en"),
    ],
)
def test_a_wrong_language_is_named(model_folder, tmp_path, options, message):
    with pytest.raises(duolect.InputError, match=message):
        duolect.trim(model_folder, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
