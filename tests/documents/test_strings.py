import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect import InputError


@pytest.fixture
def string(desk):
    return lambda text, *by: json.loads(desk("a.json", json.dumps([text]), *by))[0]


def test_only_the_values_of_a_table_change(desk):
    text = """{ // eine Notiz
  "$schema": "ein Schema", "@@locale": "de",
  "titel": "Ein \\"Titel\\"", "@titel": {"description": "nur für Menschen"},
  "liste": ["eins", 2.50, null, "#ffaa00", "bilder/a.png", {"tief": "zwei\\nZeilen"},],
  "menue": {"defaultMessage": "drei", "description": "vier"},
  "karte": {"title": "fünf", "description": "sechs"}, "titel": "eins"
}"""
    expected = text.replace('"de"', '"en"')
    for words in ('Ein \\"Titel', "eins", "zwei", "Zeilen", "drei", "fünf", "sechs"):
        expected = expected.replace(words, words.upper())
    assert desk("a.json", text) == expected
    assert (desk.asked.count("eins"), [s.source for s in desk.segments].count("eins")) == (1, 2)


def test_a_description_is_a_note_only_in_a_table_of_messages(desk):
    entry = {"message": "eins", "description": "zwei"}
    desk("a.json", json.dumps({"a": entry | {"placeholders": {"b": {"example": "drei"}}}}))
    assert desk.asked == ["eins"]
    desk("a.json", json.dumps({"fehler": entry, "titel": "drei"}))
    assert desk.asked == ["eins", "zwei", "drei"]


def test_each_branch_of_an_icu_message_is_translated(desk, string):
    message = (
        "Du hast {n, plural, offset:1 =0 {nichts} one {# Brief} other "
        "{{wer, select, frau {# Briefe von ihr} other {# Briefe von {name}}}}} am {t, date}."
    )
    expected = message
    for words in ("Du hast", "nichts", "Briefe von", "Brief", "ihr", " am "):
        expected = expected.replace(words, words.upper())
    assert string(message) == expected
    assert {"Du hast «1/» am «2/».", "«1/» Briefe von {name}"} < set(desk.asked)


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("%d Prozent", "%d %", "%d %%"),
        ("100% sicher", "100% sure {", "100% sure {"),
        ("von {name}", "d'{name} }", "d’{name} )"),
        ("{n, plural, other {Hunde}}", "# dogs'", "{n, plural, other {'#' dogs’}}"),
        ("<b>Salz</b>", "a < b & c", "<b>a &lt; b &amp; c</b>"),
        ("Auto | Autos", "a|b", "a¦b | a¦b"),
    ],
)
def test_a_translation_brings_in_no_syntax(string, source, translation, expected):
    assert string(source, lambda _: translation) == expected


@pytest.mark.parametrize("translation", ["%d in %s", "%s in", "%s %s %d", "", "«1/»%s %d"])
def test_a_translation_that_would_break_the_program_is_withdrawn(desk, string, translation):
    assert string("%s hat %d", lambda _: translation) == "%s hat %d"
    assert [(each.text, each.is_doubtful) for each in desk.segments] == [("%s hat %d", True)]


def test_tags_in_a_string_are_spans(desk, string):
    string('Lies <0>das</0> und <a href="%s">dies</a> in <datei><br/>Danke &amp; gut')
    assert desk.asked == ["Lies «1»das«/1» und «2»dies«/2» in «3/»", "Danke «1/» gut"]
    string("\x1b[1mSehr **gut** und [hier](a/b) mehr\x1b[0m")
    assert desk.asked == ["Sehr «1»gut«/1» und «2»hier«/2» mehr"]


@pytest.mark.parametrize(
    ("label", "asked", "translation", "expected"),
    [
        ("_Datei", "Datei", "File", "_File"),
        ("Be_enden", "Beenden", "Leave editor", "Leave _editor"),
        ("%s &Öffnen", "%s &Öffnen", "%s Open", "%s Open"),
        ("&Speichern %s", "Speichern %s", "%s & Keep", "%s && &Keep"),
        ("_Speichern…", "Speichern…", "保存…", "保存(_S)…"),
        ("AT&T", "AT&T", "x", "x"),
        ("Von %(ein_name)s", "Von %(ein_name)s", "By %(ein_name)s", "By %(ein_name)s"),
    ],
)
def test_a_menu_key_leaves_its_word_whole(desk, string, label, asked, translation, expected):
    assert (string(label, lambda _: translation), desk.asked) == (expected, [asked])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": 1,\n"b" 2}', "line 2, column 5"),
        ("[" * 200 + "]" * 200, "nested"),
        ("[" * 100_000, "nested"),
        (json.dumps(["{n, select, other {" * 30 + "}}" * 30]), "nested"),
    ],
    ids=range(4),
)
def test_a_broken_table_is_refused(desk, text, message):
    with pytest.raises(InputError, match=f"a.json.*{message}"):
        desk("a.json", text)


PARTS = [
    "Wort",
    " ",
    "%s",
    "{n, plural, one {",
    "}",
    "{x}",
    "#",
    "<b>",
    "</b>",
    "\n",
    "\0",
    "\ud83d",
]
TEXTS = st.text(max_size=6) | st.lists(st.sampled_from([*PARTS, "//", '"', "\\", "_A"])).map(
    "".join
)
TABLES = st.recursive(
    TEXTS | st.integers(), lambda v: st.lists(v) | st.dictionaries(TEXTS, v), max_leaves=8
)


@given(TABLES, st.sampled_from([None, 2]))
def test_any_table_keeps_its_shape(desk, table, indent):
    def shape(value):
        if isinstance(value, dict):
            return {key: shape(each) for key, each in value.items()}
        return list(map(shape, value)) if isinstance(value, list) else type(value)

    text = json.dumps(table, indent=indent)
    assert desk("a.json", text, str) == text
    assert shape(json.loads(desk("a.json", text))) == shape(json.loads(text))


def test_a_locale_and_the_pattern_of_a_date_are_no_prose(desk):
    desk("a.json", '["de-DE", "YYYY-MM-DD", "d. MMMM yyyy, HH:mm", "Add", "E-Mail", "A dog"]')
    assert desk.asked == ["Add", "E-Mail", "A dog"]
