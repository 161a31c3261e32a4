import json
import math

import pytest
from support import run, write_sides

import duolect
from duolect import InputError

SOURCE, TARGET = "Der Hund sieht die Katze.", "The dog sees the cat."


def test_samples_vary_with_the_seed_and_not_with_the_batch(model, pairs):
    sources = [pair.source for pair in pairs[2_000:2_020]]

    def sample(texts, **options):
        return model.translate(texts, target="en", temperature=2.0, **options)

    assert sample(sources) == sample(sources[::-1], batch=3)[::-1] != sample(sources, seed=2)
    assert sample(sources, top_k=1) == model.translate(sources, target="en", beam=1)
    (several,) = model.translations([SOURCE], target="en", temperature=3.0, nbest=5)
    assert len(several.alternatives) > 1


def test_a_prefix_starts_the_translation(model):
    assert model.translate(SOURCE, target="en", prefix="A dog") == "A dog sees the cat."


def test_scoring_a_translation_gives_its_search_score(model):
    (found,) = model.translations([SOURCE], target="en")
    right, wrong = model.score_pairs([SOURCE] * 2, [found.text, "The dog sees the cow."], "en")
    assert right.score == pytest.approx(found.score, abs=1e-2)
    assert math.exp(right.score * len(right.tokens)) == pytest.approx(
        math.prod(token.probability for token in right.tokens)
    )
    assert min(wrong.tokens, key=lambda token: token.probability).text == " cow"


def test_words_are_aligned_with_their_translations(model):
    found, blank = model.align([SOURCE, ""], [TARGET, ""], "en")
    links = {(found.source_words[i], found.target_words[j]) for i, j in found.links}
    assert {("Hund", "dog"), ("sieht", "sees"), ("Katze", "cat")} <= links
    assert [sum(row) for row in found.attention] == pytest.approx([1] * 6)
    assert blank.links == []


def test_an_ensemble_of_one_model_twice_is_that_model(model):
    twice = duolect.load(model.path, ensemble=[model.path])
    (alone,), (together,) = (each.translations([SOURCE], target="en") for each in (model, twice))
    assert (together.text, together.score) == (alone.text, pytest.approx(alone.score, abs=1e-2))


def test_an_ensemble_needs_one_vocabulary(model, train):
    with pytest.raises(InputError, match="another vocabulary"):
        duolect.load(model.path, ensemble=[train().path])


def test_the_commands_give_probabilities_alignments_and_scores(model_folder, tmp_path):
    details = "--target=en", "--probabilities", "--alignments"
    first, blank = run(
        "translate", model_folder, *details, stdin=f"{SOURCE}\n\n"
    ).stdout.splitlines()
    assert "".join(token["text"] for token in json.loads(first)["tokens"]).strip() == TARGET
    assert [1, 1] in json.loads(first)["alignment"]["links"]
    assert json.loads(blank)["text"] == ""
    data = write_sides(tmp_path / "given", [(SOURCE, TARGET), (SOURCE, "A cow sings.")])
    rows = run("rescore", model_folder, data, "--target=en").stdout.splitlines()
    assert float(rows[0].split("\t")[0]) > -1 > float(rows[1].split("\t")[0])
