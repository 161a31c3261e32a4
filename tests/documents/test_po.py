import shutil
import subprocess

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect import InputError

HEADER = 'msgid ""\nmsgstr ""\n"Language: en\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n\n'
TEMPLATE = r"""# Ein Titel
#, fuzzy
msgid ""
msgstr ""
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#, c-format
msgid "eine Datei"
msgid_plural "%d Dateien"
msgstr[0] ""
msgstr[1] ""

#, c-format
msgid "%d Tag zu 5%% mit %<PRIu64>\n"
msgid_plural "%d Tage zu 5%% mit %<PRIu64>\n"
msgstr[0] ""
msgstr[1] ""

#, python-brace-format
msgid "Hallo {name}"
msgstr ""
"""


def test_new_translations_are_fuzzy_and_all_else_stays(desk):
    text = HEADER + (
        '#: a.c:1\nmsgid  "fertig"\nmsgstr "done"\n\n#, fuzzy\nmsgid "fast"\nmsgstr "nearly"\n\n'
        '#, c-format\n#~ msgid "alt"\n#~ msgstr ""\n\n'
        '#. Notiz\n#| msgid "früher"\nmsgctxt "Menü"\nmsgid ""\n"ein \\"Wort\\"\\n"\n"Und\\tso"\n'
        'msgstr ""\n\n#, c-format\nmsgid "%s fehlt"\nmsgstr ""\n\nmsgid "bekannt"\nmsgstr ""\n'
    )
    expected = (
        text.replace("#| ", "#, fuzzy\n#| ")
        .replace('so"\nmsgstr ""', 'so"\nmsgstr ""\n"EIN \\"WORT\\"\\n"\n"UND\\tSO"')
        .replace('fehlt"\nmsgstr ""', 'fehlt"\nmsgstr "%s FEHLT"')
        .replace("#, c-format\nmsgid", "#, fuzzy, c-format\nmsgid")
        .replace('bekannt"\nmsgstr ""', 'bekannt"\nmsgstr "BEKANNT"')
    )
    assert desk("a.po", text, approved=["bekannt"]) == expected
    assert desk("a.po", expected) == expected
    assert not desk.asked


@pytest.mark.parametrize(
    ("language", "files", "days"),
    [
        ("en", ["EINE DATEI", "%d DATEIEN"], "TAG TAGE"),
        ("ja", ["%d DATEIEN"], "TAGE"),
        ("ru", ["%d DATEIEN"] * 3, "TAG TAGE TAGE"),
        ("ar", ["%d DATEIEN", "EINE DATEI", *["%d DATEIEN"] * 4], "TAGE TAG TAGE TAGE TAGE TAGE"),
        ("qaa", ["EINE DATEI", "%d DATEIEN"], "TAG TAGE"),
    ],
)
def test_a_template_gets_the_plural_forms_of_its_language(desk, caplog, language, files, days):
    catalogue = polib.pofile(desk("a.pot", TEMPLATE, way=("de", language)))
    assert catalogue.metadata["Language"] == language
    assert catalogue.metadata["Plural-Forms"].startswith(f"nplurals={len(files)};")
    assert list(catalogue[0].msgstr_plural.values()) == files
    assert [form.split()[1] for form in catalogue[1].msgstr_plural.values()] == days.split()


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext is not installed")
@pytest.mark.parametrize("language", ["en", "fr", "zh", "pl", "ru", "ar"])
@pytest.mark.parametrize("start", [0, TEMPLATE.index("#, c-format")])
def test_gettext_accepts_even_an_unruly_translation(desk, tmp_path, language, start):
    new = desk("a.po", TEMPLATE[start:], lambda text: text + ' % s } \\ "ü', way=("de", language))
    assert all(each.confidence for each in desk.segments)
    (tmp_path / "a.po").write_bytes(new.encode())
    command = ["msgfmt", "--check", "--use-fuzzy", "a.po"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("charset", [" charset=ISO-8859-1", "charset=latin1"])
def test_an_encoding_that_cannot_hold_the_translation_is_replaced(desk, charset):
    text = HEADER.replace(" charset=UTF-8", charset) + 'msgid "Tür"\nmsgstr ""\n'
    new = desk("a.po", text.encode("latin-1"), lambda _: "门").decode()
    assert new == HEADER + '#, fuzzy\nmsgid "Tür"\nmsgstr "门"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER.replace(": en", ": pt_BR"), "into pt_BR, but .* from de into en"),
        (HEADER.replace('"Lang', '"X-Source-Language: fr\\n"\n"Lang'), "from fr into en, but"),
        (HEADER + 'msgid "offen\nmsgstr ""\n', "line 6"),
    ],
)
def test_other_languages_and_broken_files_are_refused(desk, text, message):
    with pytest.raises(InputError, match=f"a.po.*{message}"):
        desk("a.po", text)


TEXTS = st.lists(st.sampled_from(["Wort", " ", "\n", "\t", '"', "\\", "%s", "ä", "#", "msgid "]))


@given(st.dictionaries(TEXTS.map("".join).filter(bool), TEXTS.map("".join), max_size=5))
def test_any_catalogue_keeps_its_translations(desk, entries):
    catalogue = polib.pofile(HEADER, wrapwidth=20)
    catalogue.extend(polib.POEntry(msgid=one, msgstr=other) for one, other in entries.items())
    new = desk("a.po", str(catalogue), str)
    assert [(e.msgid, e.msgstr, e.fuzzy) for e in polib.pofile(new)] == [
        (one, other or one, not other) for one, other in entries.items()
    ]
    assert new == str(catalogue) if all(entries.values()) else desk("a.po", new, str) == new
