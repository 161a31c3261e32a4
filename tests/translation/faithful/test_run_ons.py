import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect.translation.faithful.run_ons import split_run_ons


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("de", "Ein Hund läuft.|Eine Frau singt.|Kinder spielen im Park.|Leute sehen zu."),
        ("de", "Hallo.|Wie geht es?|Gut!|Peter rief: „Komm.“|Dann ging er...|Ende."),
        ("de", "Das war 1999.|Er sah sie an.|Tom lachte."),
        ("de", "Er kam.|Halt.|Sie ging."),
        ("en", "It is in Rome.|The dog runs.|A man sings.|I'm here.|Dogs bark (loudly).|We left."),
        ("es", "El perro corre.|¿Quién canta?"),
        ("fr", "Il vit à Paris.|L'homme chante."),
        ("ru", "Он живёт в Москве.|Собака бежит."),
        ("hi", "यह घर है।|वह पेड़ है।"),
        ("ko", "개가 달린다.|여자가 노래한다."),
        ("de", "Wir sahen Dr.Ott am 3.Mai in St.Gallen, z.B.Hunde bzw.Katzen u.a.Die da."),
        ("de", "1.Die heißt Bericht.Pdf, oder die Liste.Xlsx, bei Amazon.Com und Max.Muster."),
        ("de", "Herr Dipl.Ing. Ott von der Muster GmbH.Co schreibt an max.Muster@example.org."),
        ("en", "You call File.Open or System.Console.WriteLine or os.path.Join in ASP.Net now."),
        ("en", "Ask Mr.Doe, Ph.D. of the U.S.A. and J.R.R.Tolkien about notes.Txt or readme.MD."),
        ("en", "Read item.Name() or user.FirstName at example.org/a?Query=1 in version 2.A now."),
    ],
)  # fmt: skip
def test_sentences_are_parted_but_names_and_abbreviations_are_not(language, marked):
    assert split_run_ons(marked.replace("|", ""), language) == marked.split("|")


@given(st.lists(st.sampled_from([*'aÄ .!"„(1\ufffc', "The", "runs"])).map("".join))
def test_nothing_is_lost(text):
    assert "".join(split_run_ons(text, "en")) == text


@pytest.mark.parametrize("stop", [".", "!", "?", '."'])
def test_each_sentence_reaches_the_network_by_itself(scripted, stop):
    translator = scripted(lambda text: "The dog runs.")
    assert (
        translator.translate(f"Der Hund läuft{stop}Die Katze singt.")
        == "The dog runs. The dog runs."
    )
