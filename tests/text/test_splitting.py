import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect.text.splitting import join_parts, split_sentences, split_to_fit

TEXTS = st.text('abA .,!"。中', max_size=300)


@given(TEXTS, st.integers(1, 30))
def test_parts_fit_and_lose_nothing(text, most):
    parts = list(split_to_fit(text, lambda part: len(part) <= most))
    assert all(len(part.strip()) <= most for part in parts)
    assert "".join(parts) == text


@given(TEXTS)
def test_sentences_lose_nothing(text):
    assert "".join(split_sentences(text, "qaa")) == text


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("de", "Dr. Ott kam am 3. Mai z. B. mit ca. 12 Hunden. |„Gut. |Nein?“ fragte er."),
        ("de", "ich bin da . |du auch ? |ja"),
        ("en", "Mr. J. Doe waited... and left. |12 stayed! |Why?"),
        ("fr", "Il dit : « Oui. » |Puis il part."),
        ("zh", "你好。|“好！”|再见"),
        ("hi", "यह घर है। |वह पेड़ है।"),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(language, marked):
    assert split_sentences(marked.replace("|", ""), language) == marked.split("|")


def test_cuts_prefer_clauses_then_words():
    parts = split_to_fit("Three four five, six seven eight nine ten", lambda part: len(part) <= 22)
    assert list(parts) == ["Three four five, ", "six seven eight ", "nine ten"]


def test_chinese_is_joined_without_spaces():
    assert join_parts(["你好。", "再见。"]) == "你好。再见。"
    assert join_parts(["Hello.", "Bye."]) == "Hello. Bye."
