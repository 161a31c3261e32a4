from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from duolect import InputError
from duolect.corpus.reading import find_corpora
from duolect.models.direction import Direction

REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion"'


def old(*units, languages="source-language='de-DE' target-language='en'"):
    body = "".join(f'<trans-unit id="{at}"{unit}</trans-unit>\n' for at, unit in enumerate(units))
    return (
        '<?xml version="1.0"?>\n<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" '
        f'xmlns:sdl="urn:s"><!-- <a> --><file {languages}><body>\n{body}</body></file></xliff>'
    )


def new(*segments, languages='srcLang="de" trgLang="en"'):
    body = "".join(f"<unit><segment{segment}</segment></unit>" for segment in segments)
    return f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" {languages}>{body}</xliff>'


def test_missing_targets_are_added_for_review_and_all_else_stays(desk):
    kept = [
        "><source>a</source><target state='new'>b &#38; c</target>",
        ' translate="no"><source>Marke</source>',
        "><source/>",
        "><source> </source><target> </target>",
    ]
    source = (
        "<source>Ein <g id='1'>Hund</g> <x id='2'></x> &amp; <![CDATA[<b>so</b> gut]]></source>"
    )
    target = "EIN <g id='1'>HUND</g> <x id='2'></x> &amp; &lt;b&gt;SO&lt;/b&gt; GUT"
    given = old(
        *kept,
        f">\n  {source}\n  <note>x</note>",
        "><source>leer</source><target/>",
        "><source>Kopie</source><target state='new'>Kopie</target>",
        "><source>bekannt</source>",
    )
    assert desk("a.xlf", given, approved=["bekannt"]) == old(
        *kept,
        f">\n  {source}\n  <target {REVIEW}>{target}</target>\n  <note>x</note>",
        f"><source>leer</source><target {REVIEW}>LEER</target>",
        f"><source>Kopie</source><target {REVIEW}>KOPIE</target>",
        '><source>bekannt</source><target state="translated" state-qualifier="leveraged-tm">'
        "BEKANNT</target>",
    )


def test_codes_of_both_versions(desk):
    source = (
        '<bpt id="1">&lt;b></bpt>Ein<ept id="1">&lt;/b></ept> <mrk mtype="protected">Name</mrk> '
        'geht <bx id="2"/>heim<x id="3" ctype="lb"/>Gut'
    )
    desk("a.xliff", old(f"><source>{source}</source>"))
    assert desk.asked == ["«1»Ein«/1» «2/» geht «3/»heim", "Gut"]
    source = (
        '<pc id="1">Ein</pc> <sc id="2"/>Hund<ec startRef="2"/> namens <sm id="m" translate="no"/>'
        'Bello<em startRef="m"/> hat {n, plural, other {<ph id="3"/> Jahre}}'
    )
    target = source
    for word in ("Ein", "Hund", "namens", "hat", "Jahre"):
        target = target.replace(word, word.upper())
    given = new(f"><source>{source}</source>", languages='srcLang="de"')
    assert desk("a.xlf", given) == new(
        ' state="initial" subState="duolect:needs-review">'
        f"<source>{source}</source><target>{target}</target>"
    )
    assert desk.asked[-1] == "«1»Ein«/1» «2»Hund«/2» namens «3/» hat «4/»"


def test_trados_sentences_are_filled_one_by_one(desk):
    def unit(second, state, target="<target>"):
        marks = "<mrk mtype='seg' mid='1'>{}</mrk> <g id='5'><mrk mtype='seg' mid='2'{}</g>"
        marks += "<mrk mtype='seg' mid='3'{}"
        source = marks.format("Eins.", ">Zwei.</mrk>", ">Drei.</mrk>")
        return old(
            f"><source/><seg-source>{source}</seg-source>{target}"
            f"{marks.format('One.', second, '/>')}</target><sdl:seg-defs><sdl:seg id='1'/>"
            f"<sdl:seg id='2'{state}/><sdl:seg id='3' locked='true'/></sdl:seg-defs>"
        )

    expected = unit(">ZWEI.</mrk>", ' conf="Draft" origin="mt"', f"<target {REVIEW}>")
    assert desk("a.sdlxliff", unit("/>", "")) == expected


@pytest.mark.parametrize("version", [old, new])
def test_what_awaits_review_is_not_trained_on_or_translated_again(desk, tmp_path, version):
    text = desk("a.xlf", version("><source>Hund</source>"), lambda _: "]]> <dog> \x07")
    assert etree.fromstring(text.encode()).findtext(".//{*}target") == "]]> <dog>"
    assert desk("a.xlf", text) == text
    (tmp_path / "a.xlf").write_bytes(text.encode())
    (corpus,) = find_corpora(tmp_path / "a.xlf", Direction("de", "en"))
    dropped = Counter()
    assert (list(corpus.pairs(dropped)), dropped) == ([], {"fuzzy": 1})


def test_no_entity_is_expanded(desk, tmp_path):
    (tmp_path / "private").write_text("geheim")
    doctype = f'<!DOCTYPE xliff [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    text = desk("a.xlf", doctype + new("><source>Ein &e; hier</source>"))
    assert "<target>EIN &e; HIER</target>" in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (old(">", languages="source-language='fr'"), "from fr, but .* from de into en"),
        (new(">", languages="srcLang='de' trgLang='it'"), "from de into it, but .* de into en"),
        (old("><source>a</target>"), "line 3: this is not well-formed"),
        (old("><source>" + "<g>" * 300 + "</g>" * 300 + "</source>"), "nested"),
        ("<tmx/>", "starts with <tmx>"),
        ("", "line 1"),
    ],
    ids=range(6),
)
def test_other_languages_and_broken_files_are_refused(desk, text, message):
    with pytest.raises(InputError, match=f"a.xlf.*{message}"):
        desk("a.xlf", text)


LEAVES = ["Wort ", "und so.", "&lt;b&gt;", "&lt;/b&gt;", "%s", "\n", "<x id='1'/>", "<!--c-->"]
CONTENT = st.recursive(
    st.sampled_from([*LEAVES, "<bx id='2'/>", "<ex id='2'/>", "{n, select, a {", "}"]),
    lambda inner: st.lists(inner, min_size=1).map("".join) | inner.map("<g id='3'>{}</g>".format),
    max_leaves=12,
)


@given(CONTENT)
def test_any_unit_gets_its_own_content_as_target(desk, content):
    source = f' xml:space="preserve"><source>{content}</source>'
    expected = old(f"{source}<target {REVIEW}>{content}</target>")
    assert desk("a.xlf", old(source), str) == expected
    assert desk("a.xlf", expected, str) == expected
    shouted = desk("a.xlf", old(source))
    assert etree.fromstring(shouted.encode()) is not None
    assert sorted(shouted.lower().replace(" ", "")) == sorted(expected.lower().replace(" ", ""))
