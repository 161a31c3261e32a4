import unicodedata

import pytest

from duolect import InputError
from duolect.models.direction import Direction
from duolect.translation.glossary import Glossary
from duolect.translation.markup import Tag
from duolect.translation.memory import TranslationMemory

DE_EN, EN_DE, FR_EN = Direction("de", "en"), Direction("en", "de"), Direction("fr", "en")
TBX = """<?xml version="1.0"?><martif type="TBX"><text><body><termEntry>
<langSet xml:lang="de-DE"><tig><term>Hund</term></tig><tig><term>Köter</term></tig></langSet>
<langSet xml:lang="en">
<tig><term>cur</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
<tig><term>pooch</term></tig>
<tig><term>hound</term><termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></tig>
</langSet></termEntry></body></text></martif>"""
TBX_3 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2"><text><body><conceptEntry>
<langSec xml:lang="en"><termSec><term>hound</term></termSec></langSec>
<langSec xml:lang="de"><termSec><term>Hund</term></termSec></langSec>
</conceptEntry></body></text></tbx>"""


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def tmx(*units):
    body = "".join(
        f'<tu changedate="{date}"><tuv xml:lang="de"><seg>{source}</seg></tuv>'
        f'<tuv xml:lang="en"><seg>{target}</seg></tuv></tu>'
        for source, target, date in units
    )
    return f'<tmx version="1.4"><header/><body>{body}</body></tmx>'


def matches(glossary, text, direction=DE_EN):
    terms = glossary.table(direction)
    return [(text[a:b], to) for a, b, to in terms.find(text, direction.source)] if terms else None


def test_terms_stand_in_a_fluent_sentence(model):
    glossary = {"Hund": "otter", "Katze": "sea lion", "Garten": None}
    found = model.translate("Ein Hund sieht die Katze im Garten.", target="en", glossary=glossary)
    assert found == "An otter sees the sea lion in the Garten."


def test_a_term_that_the_model_never_saw_and_one_that_stands_alone(model):
    texts = ["Der Hund sieht die Zentrifuge.", "Zentrifuge"]
    found = model.translate(texts, target="en", glossary={"Zentrifuge": "centrifuge"})
    assert found[0].startswith("The dog sees")
    assert found[0].endswith(" centrifuge.")
    assert found[1] == "centrifuge"


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", "English;Deutsch;Note\r\nhound;Hund;ein Tier\r\n", "utf-16"),
        ("a.csv", "term,translation\nHund,hound\n", "utf-8-sig"),
        ("a.csv", "de,en\nHund,hound | dog\n", "utf-8"),
        ("a.tsv", "Hund\thound\n\n", "utf-8"),
        ("a.tbx", TBX, "utf-8"),
        ("a.xml", TBX_3, "utf-8"),
    ],
)
def test_each_form_of_file_gives_the_same_terms(tmp_path, name, text, encoding):
    glossary = Glossary.read(saved(tmp_path, name, text, encoding), [DE_EN])
    assert matches(glossary, "Ein Hund, ein term, kein Hundert") == [("Hund", "hound")]


def test_the_longest_term_wins_and_capitals_count_where_they_mean_something():
    glossary = Glossary({"new": "neu", "New York": "NYC", "IT": "EDV", "Apple": None, "Cat": "K"})
    found = matches(glossary, "New York: NEW, it is IT, an apple, Apple, a cat", EN_DE)
    assert [to for _, to in found] == ["NYC", "neu", "EDV", "Apple", "K"]
    assert matches(Glossary({"Essen": "food"}), "Wir essen Essen") == [("Essen", "food")]
    assert matches(Glossary({"病例": "case"}), "现有病例数") == [("病例", "case")]


def test_accents_match_in_either_encoding(scripted):
    for first, second in (("NFC", "NFD"), ("NFD", "NFC")):
        glossary = {unicodedata.normalize(first, "Mädchen"): "lass"}
        text = unicodedata.normalize(second, "Das Mädchen singt.")
        assert scripted().translate(text, glossary=glossary) == "Das lass singt."


def test_a_term_may_look_like_code_or_hold_a_full_stop(scripted):
    glossary = {"index.html": "start page", "Hund. Katze": "pets"}
    found = scripted().translate("im index.html sieht Hund. Katze heute", glossary=glossary)
    assert found == "im start page sieht pets heute"


def test_an_empty_cell_keeps_a_term_unless_there_are_more_languages(tmp_path):
    two = saved(tmp_path, "two.csv", "de,en\nAcme,\nHund,hound\n")
    three = saved(tmp_path, "three.csv", "de,en,fr\nAcme,,acmé\nHund,hound,chien\n")
    assert matches(Glossary.read(two, [DE_EN]), "Acme") == [("Acme", "Acme")]
    assert matches(Glossary.read(three, [DE_EN]), "Acme") == []


def test_conflicts_are_reported_and_the_first_entry_counts(tmp_path, caplog):
    path = saved(tmp_path, "a.tsv", "de\ten\nHund\thound\nHund\thound\nHund\tcur\n")
    assert matches(Glossary.read(path, [DE_EN]), "Hund") == [("Hund", "hound")]
    assert '"Hund" is "hound" and also "cur"' in caplog.text


def test_a_file_serves_only_its_own_languages(tmp_path):
    path = saved(tmp_path, "a.csv", "de,en\nHund,hound\n")
    glossary = Glossary.read(path, [FR_EN, DE_EN, EN_DE])
    assert matches(glossary, "Hund", FR_EN) is None
    assert matches(glossary, "hound", EN_DE) == [("hound", "Hund")]
    with pytest.raises(InputError, match="does not pair fr with en"):
        Glossary.read(path, [FR_EN])


def test_a_file_that_names_no_languages_must_leave_no_choice(tmp_path):
    with pytest.raises(InputError, match="does not name its languages"):
        Glossary.read(saved(tmp_path, "a.tsv", "Hund\thound\n"), [DE_EN, FR_EN])
    glossary = Glossary.read(saved(tmp_path, "a.de-en.tsv", "Hund\thound\n"), [FR_EN, DE_EN])
    assert (matches(glossary, "Hund"), matches(glossary, "Hund", FR_EN)) == (
        [("Hund", "hound")],
        None,
    )


def test_a_changed_file_is_read_again_and_a_missing_one_is_named(scripted, tmp_path):
    translator = scripted()
    for term in ("hound", "cur"):
        path = saved(tmp_path, "a.csv", f"de,en\nHund,{term}\n")
        assert translator.translate("im Hund", glossary=path) == f"im {term}"
    with pytest.raises(InputError, match=r"b\.csv is not a file"):
        translator.translate("im Hund", glossary=tmp_path / "b.csv")


def test_an_exact_match_comes_back_as_approved_with_the_newest_first(scripted, tmp_path):
    dates = {"Middle.": "20220101T000000Z", "New.": "20240101T000000Z", "Old.": "20200101T000000Z"}
    path = saved(tmp_path, "a.tmx", tmx(*(("Der Hund läuft.", *each) for each in dates.items())))
    texts = [" Der  Hund läuft.", "Der Hund läuft. Die Katze singt.", "der Hund läuft."]
    whole, partly, other = scripted().translations(texts, tm=path, nbest=3)
    assert [whole.text, *(each.text for each in whole.alternatives)] == [
        " New.",
        " Middle.",
        " Old.",
    ]
    assert (whole.is_approved, whole.confidence) == (True, 1)
    assert (partly.text, partly.is_approved) == ("New. Die Katze singt.", False)
    assert (other.text, other.is_approved) == (texts[2], False)


def test_approved_text_is_not_changed_by_a_glossary_or_a_check(scripted):
    memory = TranslationMemory({"Hund sieht 2 %s.": "Both %s are seen."})
    texts = ["Hund sieht 2 %s.", "Hund sieht 2 %s. Hund sieht 2 %s."]
    found = scripted().translate(texts, tm=memory, glossary={"Hund": "hound"})
    assert found == ["Both %s are seen.", "Both %s are seen. Both %s are seen."]


def test_tags_are_placed_in_a_match(scripted):
    segment = Tag("open", 1), "Hund", Tag("close", 1), " sieht Katze ", Tag("single", 2)
    (found,) = scripted().translate_marked([segment], tm={"Hund sieht Katze": "Katze sieht Hund"})
    assert found.parts == ("Katze sieht ", *segment[:3], " ", segment[-1])
    assert not found.is_approved
