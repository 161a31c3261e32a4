import pytest

from duolect.corpus.copying import count_copy_lessons, mark_ids, with_copy_lessons
from duolect.corpus.encoding import encode_pairs
from duolect.corpus.store import TokenStore
from duolect.text.codec import Codec
from duolect.text.settings import VocabularySettings


@pytest.mark.parametrize("kind", ["subwords", "words"])
def test_a_mark_takes_the_place_of_a_word_and_of_its_translation(pairs, kind, tmp_path):
    texts = {"de": [pair.source for pair in pairs], "en": [pair.target for pair in pairs]}
    codec = Codec.learn(texts, [pairs[0].direction], VocabularySettings(kind=kind))
    examples = encode_pairs(pairs, codec)
    taught = list(with_copy_lessons(examples, codec))
    lessons, marks = taught[len(examples) :], mark_ids(codec.source)
    assert taught[: len(examples)] == examples
    assert taught == list(with_copy_lessons(examples, codec))
    assert 100 < len(lessons) == count_copy_lessons(TokenStore.write(tmp_path, taught), codec)
    for source, target, _ in lessons:
        assert sorted(t for t in source if t in marks) == sorted(t for t in target if t in marks)
        german, english = codec.source.decode(source), codec.target.decode(target)
        for word, translation in (("Hund", "dog"), ("Katze", "cat"), ("Garten", "garden")):
            assert german.count(word) == english.count(translation)
    assert list(with_copy_lessons(examples[:500], codec)) == examples[:500]
