"""Each family, imported, against Transformers."""

from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from published import PAIRS, m2m100, marian, nllb

import duolect
from duolect.models.example import Example

FAMILIES = {
    "marian": marian,
    "marian with several targets": partial(marian, tags=[">>deu<<", ">>eng<<"]),
    "marian with two vocabularies": partial(
        marian,
        separate=True,
        tie_word_embeddings=False,
        activation_function="gelu",
        scale_embedding=False,
        decoder_layers=1,
        decoder_attention_heads=2,
        decoder_ffn_dim=40,
    ),
    "m2m100": m2m100,
    "nllb": nllb,
}
ENGINES = ["torch", "ctranslate2-float32"]
# So few and so short that a second of training learns them.
EASY = [
    (f"{wer} {tut}.", f"{who} {does}.")
    for wer, who in {"Er": "He", "Sie": "She", "Es": "It"}.items()
    for tut, does in {"isst": "eats", "singt": "sings"}.items()
]
GERMAN, ENGLISH = (list(side) for side in zip(*EASY, *PAIRS[:8], strict=True))
WAY = {"source": "de", "target": "en"}


@pytest.fixture(scope="module", params=FAMILIES)
def both(request, tmp_path_factory):
    """The model in Transformers, and its imported folder."""
    work = tmp_path_factory.mktemp("published")
    theirs = FAMILIES[request.param](work, PAIRS + EASY * 50).train(EASY, steps=50)
    return theirs, duolect.import_model(theirs.save(work / "saved"), out=work / "imported")


def test_any_text_gets_the_same_ids(both):
    theirs, folder = both
    route = duolect.load(folder, engine="torch").route(**WAY)
    words = st.sampled_from(" ".join(GERMAN + ENGLISH).split()) | st.text(
        "aenHäﬁ２½…€猫🐕", min_size=1
    )

    @given(st.lists(words, min_size=1).map(" ".join))
    def check(text):
        ours = route.encode([text])[0], route.codec.encode_targets([text], route.direction)[0]
        assert [ours] == theirs.ids([text], [text])

    check()


@pytest.mark.parametrize("engine", ENGINES)
def test_log_probabilities_agree(both, engine):
    theirs, folder = both
    route = duolect.load(folder, engine=engine).route(**WAY)
    sources, targets = [*GERMAN, " ".join(GERMAN)], [*ENGLISH, " ".join(ENGLISH)]
    encoded = route.codec.encode_targets(targets, route.direction)
    found = route.log_probs(list(map(Example, route.encode(sources), encoded)))
    for ours, expected in zip(found, theirs.log_probs(sources, targets), strict=True):
        assert ours == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("engine", ENGINES)
def test_greedy_text_agrees(both, engine):
    theirs, folder = both
    expected = theirs.translate(GERMAN)
    assert len(set(expected)) > 1
    found = duolect.load(folder, engine=engine).translate(GERMAN, raw=True, beam=1, **WAY)
    assert found == expected
