import csv
import json
import math
import shutil

import pytest
from support import write_sides

import duolect
from duolect import InputError
from duolect.corpus.pair import Pair


@pytest.fixture
def test_set(tmp_path, pairs):
    return write_sides(tmp_path / "test", pairs[2_000:2_020])


def test_scores_are_those_of_the_translations(model, pairs, test_set):
    sources, targets, *_ = zip(*pairs[2_000:2_020], strict=True)
    found = duolect.evaluate(model, test_set, target="en")
    plain = duolect.score(model.translate(sources, target="en"), targets)
    assert (found.bleu, found.chrf, found.signature) == (plain.bleu, plain.chrf, plain.signature)
    scored = model.score_pairs(sources, targets, "en")
    logs = [math.log(token.probability) for pair in scored for token in pair.tokens]
    assert found.perplexity == pytest.approx(math.exp(-sum(logs) / len(logs)))
    assert (found.pairs, found.pairs_in_training, found.notes) == (20, 0, [])
    alone = duolect.evaluate(model, f"{test_set}.de", references=f"{test_set}.en", target="en")
    assert alone == found


def test_more_references_stay_in_step_when_a_pair_is_left_out(model, pairs, tmp_path):
    sources = [pair.source for pair in pairs[2_000:2_004]]
    data = write_sides(
        tmp_path / "test", list(zip(sources, ["No.", "", "No.", "No."], strict=True))
    )
    more = tmp_path / "more"
    more.write_text("\n".join(model.translate(sources, target="en")))
    found = duolect.evaluate(model, data, target="en", references=[more], against=[more])
    assert (found.pairs, found.bleu, found.comparisons[0].identical) == (3, 100, True)
    more.write_text("One.\nTwo.\n")
    with pytest.raises(InputError, match=r"more has 2 lines, but test\.en has 3"):
        duolect.evaluate(model, data, target="en", references=[more])


def test_training_pairs_in_the_test_set_are_counted_only_for_their_own_model(
    train, pairs, tmp_path, caplog
):
    unseen, changed = pairs[1_000:1_005], pairs[3]._replace(target="Something else.")
    test = write_sides(tmp_path / "test", [*pairs[:3], changed, *unseen])
    model = train(valid=write_sides(tmp_path / "valid", pairs[1_500:1_505]))
    assert duolect.evaluate(model, test).pairs_in_training == 3
    assert "in the training data: 3 of 9" in caplog.text
    assert "with another translation: 1" in caplog.text
    other = train(write_sides(tmp_path / "other", pairs[300:400]), out=tmp_path / "other-model")
    shutil.copytree(tmp_path / "model.run", tmp_path / "copy.run")
    found = duolect.evaluate(shutil.copytree(other.path, tmp_path / "copy"), test)
    assert (found.pairs_in_training, found.notes) == (None, [])


def test_references_are_unescaped_if_training_did_so(train, pairs, tmp_path):
    escaped = [pair._replace(target=f"It&apos;s so: {pair.target}") for pair in pairs[:210]]
    model = train(write_sides(tmp_path / "escaped", escaped[:200]))
    test, table = write_sides(tmp_path / "test", escaped[200:]), tmp_path / "out.jsonl"
    found = duolect.evaluate(model, test, out=table)
    assert "&apos; were undone" in found.notes[0]
    assert json.loads(table.read_text().splitlines()[0])["reference"].startswith("It's so")


@pytest.mark.parametrize(("name", "delimiter"), [("out.tsv", "\t"), ("out.csv", ",")])
def test_a_formula_stays_text_in_the_table(model, pairs, tmp_path, name, delimiter):
    odd = Pair("=SUM(A1)", 'So "yes",\t@once', None)
    data = write_sides(tmp_path / "test", [pairs[2_000], odd])
    duolect.evaluate(model, data, target="en", out=tmp_path / name)
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as table:
        first, second = csv.DictReader(table, delimiter=delimiter)
    assert first["output"] == model.translate(first["source"], target="en")
    assert (second["source"], second["reference"]) == ("'=SUM(A1)", 'So "yes", @once')


def test_results_show_as_tables_in_a_notebook(model_folder):
    shown = duolect.score(["a"], ["a"], against={"<b>": ["b"]})._repr_html_()
    assert "&lt;b&gt;" in shown
    assert "tok:13a" in shown
    assert "Parameters" in duolect.info(model_folder)._repr_html_()
