import pytest
from support import write_sides

import duolect


def detected(client, text):
    return client.post("/detect", json={"q": text}).json()


def test_both_languages_of_a_model_are_told_apart(serve, model, pairs):
    client = serve(model)
    for side, language in enumerate(("de", "en")):
        best = [detected(client, pair[side])[0] for pair in pairs[2_000:2_040]]
        assert sum(each["language"] == language for each in best) == 40
        assert all(50 <= each["confidence"] <= 100 for each in best)
    for unknown in ("12 + 3", "Привет, как дела?", "https://example.org/der/Hund"):
        assert detected(client, unknown) == [{"language": "en", "confidence": 0}]
        assert client.text(unknown, "auto") == unknown


@pytest.mark.parametrize("kind", ["subwords", "words"])
def test_a_private_language_that_is_only_read(serve, pairs, tmp_path, kind):
    invented = [(pair.source[::-1], pair.target) for pair in pairs]
    write_sides(tmp_path / "train", invented[:300])
    model = duolect.train(
        [(tmp_path / "train.de", tmp_path / "train.en")],
        source="qaa",
        target="en",
        out=tmp_path / "model",
        steps=40,
        device="cpu",
        settings={"width": 32, "batch_tokens": 256, "validations": 1, "vocabulary.kind": kind},
    )
    client = serve(model)
    for pair in invented[2_000:2_005]:
        assert [detected(client, text)[0]["language"] for text in pair] == ["qaa", "en"]
