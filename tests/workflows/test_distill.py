import json

import pytest
from support import run, write_sides

import duolect
from duolect import InputError


def test_a_student_learns_the_teachers_output_and_not_the_references(model_folder, pairs, tmp_path):
    data = write_sides(tmp_path / "data", [(pair.source, "Not this.") for pair in pairs[:300]])
    plain = write_sides(tmp_path / "plain", pairs[300:900]).with_suffix(".de")
    valid = write_sides(tmp_path / "valid", pairs[2000:2040])
    done = run(
        *("distill", model_folder, data, "--target=en", f"--mono=de={plain}", "--valid", valid),
        *("--steps=150", "--set=batch_tokens=256", "--set=dropout=0", "--set=clean=false"),
        *("--teacher-beam=1", "--json", "--out", tmp_path / "student"),
    )
    summary = json.loads(done.stdout)
    assert summary["pairs"] > 850
    assert summary["valid"]["bleu"] > 10
    (network,) = duolect.load(tmp_path / "student").manifest.networks.values()
    assert (network.settings.decoder_layers, network.search.beam) == (1, 1)


def test_plain_text_alone_is_enough(model_folder, corpus, tmp_path):
    options = {"target": "de", "out": tmp_path / "student", "steps": 2, "settings": {"width": 16}}
    with pytest.raises(InputError, match="needs text to translate"):
        duolect.distill(model_folder, **options)
    student = duolect.distill(model_folder, mono={"en": corpus.with_suffix(".en")}, **options)
    assert student.directions == [("en", "de")]
    assert 150 < student.record.pairs <= 200
