import pytest

from duolect.text.codec import Codec
from duolect.text.settings import VocabularySettings

TEXTS = {"de": ["ein Hund", "ein Haus"], "en": ["a dog", "a house"], "fr": ["un chien", "un toit"]}


def learnt(kind, *directions):
    return Codec.learn(TEXTS, directions, VocabularySettings(kind=kind, min_count=1))


@pytest.mark.parametrize("kind", ["subwords", "words"])
def test_a_source_is_tag_synthetic_mark_turns_text_and_end(kind):
    codec = learnt(kind, ("de", "en"), ("de", "fr"))
    tag, synthetic, turn = map(codec.source.control_id, ["<to:fr>", "<synthetic>", "<turn>"])
    ein, hund, haus = map(codec.source.encode, ["ein", "Hund", "Haus"])
    found = codec.encode_sources(
        ["Hund", "Haus", "ein"], ("de", "fr"), [["ein", "Haus"], [], ["Hund"]], synthetic=True
    )
    bodies = [[*ein, turn, *haus, turn, *hund], haus, [*hund, turn, *ein]]
    assert found == [[tag, synthetic, *body, codec.source.end_id] for body in bodies]


@pytest.mark.parametrize(
    ("directions", "is_shared", "tagged"),
    [
        ([("de", "en"), ("fr", "en")], False, False),
        ([("de", "en"), ("de", "fr")], False, True),
        ([("de", "en"), ("en", "de")], True, True),
        ([("en", "en")], True, False),
    ],
)
def test_tags_tell_targets_apart_and_a_language_on_both_sides_shares_words(
    directions, is_shared, tagged
):
    codec = learnt("words", *directions)
    assert (codec.is_shared, codec.tagged) == (is_shared, tagged)
    for way in directions:
        assert codec.source.unknown_id not in codec.encode_sources(TEXTS[way[0]], way)[1]
        assert codec.target.unknown_id not in codec.encode_targets(TEXTS[way[1]], way)[1]
