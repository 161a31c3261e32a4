import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import real_data

from duolect import InputError
from duolect.documents import SUFFIXES


@given(st.text(st.sampled_from("aä .\n\r\t\x0c\x85\u2028-"), max_size=30))
def test_any_plain_text_keeps_all_but_its_words(desk, text):
    content = text.encode()
    assert desk("a.txt", content, str, encoding="utf-8") == content
    assert desk("a.txt", content, encoding="utf-8") == text.upper().encode()


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    "content", [b"", b"\n", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), b"\xef\xbb\xbf<"]
)
def test_odd_content_gives_a_result_or_a_message(desk, suffix, content):
    try:
        outcome = desk("odd" + suffix, content)
    except InputError as error:
        outcome = str(error)
    assert outcome == content or outcome.startswith("odd" + suffix)


def test_an_unknown_kind_and_a_huge_file_are_refused(desk):
    with pytest.raises(InputError, match=r"a\.pdf .* \.docx"):
        desk("a.pdf", b"")
    with pytest.raises(InputError, match="more than 5 bytes"):
        desk("a.TXT", b"zu viel", max_bytes=5)


@pytest.mark.parametrize(
    "name",
    [
        "ableplayer.de.vtt",
        "course.en.srt",
        "course-bilingual.zh-en.srt",
        "cp1252.srt",
        "utf16.srt",
        "django-comments.en-ru.po",
        "gnome-calculator.en-zh.po",
        "inline-1.2.de-en.xlf",
        "swordfish-2.0.en-fr.xlf",
        "xcode-1.2.en-de.xliff",
    ],
)
def test_a_real_file_comes_back_byte_for_byte(desk, name):
    content = real_data(f"formats/{name}").read_bytes()
    way = (name.split(".")[-2].split("-") * 2)[:2]
    assert desk(name, content, str, way) == content
