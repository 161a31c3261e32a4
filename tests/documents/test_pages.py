import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from duolect.documents import document_text, translate_html
from duolect.translation.markup import MarkedTranslation

PAGE = """<!DOCTYPE html>
<html lang="de"><head><meta charset="utf-8"><title>Ein Titel</title>
<meta name="description" content="Kurz gesagt"><meta name="viewport" content="width=1">
<style>p > a { color: red }</style><script>if (a<b) say("<p>Hallo</p>")</script></head>
<body><!-- eine Notiz -->
<nav><a href="/">Start</a> | <a href="/hilfe" title='Mehr Hilfe'>Hilfe</a></nav>
<P CLASS=erster>Ein <b>roter
   Hund</b> ruft <code>bell()</code>&nbsp;&amp; geht.
<p translate="no">Marke <span translate="yes">Wort</span><img alt="Logo">
<ul><li class="notranslate">Name<li><img src=a.png alt=Katze> Punkt</ul>
<pre>  x = 1</pre><textarea placeholder="Dein Text">roh</textarea>
<input type=submit value="Los"><input type=submit name=go value="Los">
{% if a %}Ja {{ name }}{% endif %}
</body></html>
"""


def test_only_the_prose_of_a_page_changes(desk):
    expected = PAGE.replace('lang="de"', 'lang="en"').replace("alt=Katze", 'alt="KATZE"')
    for words in ("Ein Titel", "Kurz gesagt", "Start", "Mehr Hilfe", "Hilfe", "Wort", "Punkt"):
        expected = expected.replace(words, words.upper())
    for words in ("Dein Text", "Ja ", "Ein ", "ruft", "geht"):
        expected = expected.replace(words, words.upper())
    expected = expected.replace("roter\n   Hund", "ROTER HUND").replace("Los", "LOS", 1)
    assert desk("a.html", PAGE) == expected
    assert "Ein «1»roter Hund«/1» ruft «2/»\xa0& geht." in desk.asked
    assert {"Start", "Hilfe", "Punkt", "Ja «1/»"} < set(desk.asked)
    assert {s.place for s in desk.segments if s.source.endswith("geht.")} == {"line 7"}


def test_tags_go_where_the_translator_puts_them(desk):
    page = '<p><em>Er hat <a href="x"><b>den Hund</b></a> <i>gesehen </i>hier</em></p>'
    by = {"Er hat «1»den Hund«/1» «2»gesehen«/2» hier": "He «2»saw«/2»«1» the dog«/1» here"}
    expected = '<p><em>He <i>saw</i> <a href="x"><b>the dog</b></a> here</em></p>'
    assert desk("a.htm", page, by) == expected


def test_a_drawing_ends_no_sentence(desk):
    desk("a.html", "Drück <svg><title>Stern</title><path/></svg> zum Merken")
    assert desk.asked == ["Drück «1/» zum Merken"]


def test_a_translation_stays_text(desk):
    odd = """</p><script>"a" & 'b' --> &amp;"""
    page = lxml.html.fromstring(desk("a.html", "<p title='Ja'>Nein</p>", lambda _: odd))
    assert (page.text, page.get("title"), len(page)) == (odd, odd, 0)


def test_a_sentence_runs_over_a_line_break_but_an_address_does_not(desk):
    page = "<p>Ein Hund läuft<br>über die Wiese.</p><p>Hauptstraße 1<br/>Berlin</p>"
    by = {"Ein Hund läuft über die Wiese.": "A dog is running over the meadow."}
    assert desk("a.html", page, by).startswith("<p>A dog is running<br>over the meadow.</p>")
    assert desk.asked[1:] == ["Hauptstraße 1", "Berlin"]


@pytest.mark.parametrize(
    ("head", "start"),
    [('<meta charset="ISO-8859-1">', '<meta charset="UTF-8">'), ("", "\ufeff")],
)
def test_a_legacy_page_says_that_it_is_now_utf8(desk, head, start):
    page = f"{head}<p>Schöne Grüße aus der Küche</p>".encode("cp1252")
    assert desk("a.html", page, lambda _: "你好").decode() == f"{start}<p>你好</p>"


@pytest.mark.parametrize(("head", "mark"), [("<!DOCTYPE html>", "\ufeff"), ("<div>", "")])
def test_a_whole_page_in_ascii_is_marked_once_it_holds_more(desk, head, mark):
    assert desk("a.html", f"{head}<p>Hund", lambda _: "狗") == f"{mark}{head}<p>狗"
    assert desk("a.html", f"{head}<p>Hund", lambda _: "dog") == f"{head}<p>dog"


@pytest.mark.parametrize(
    "page",
    [
        "---\nlayout: seite\ntitle: Ein Titel\n---\n<p>Wort",
        '<a {% if a > b %}class=x{% endif %} title="Wort">Wort</a>',
        '<img alt="{% trans "ein Bild" %}" title="Wort {{ _("zwei") }}">',
        '<a href="<?php echo "a"; ?>" <?= $mehr ?>>Wort</a>',
    ],
)
def test_what_a_site_generator_reads_is_left_alone(desk, page):
    assert desk("a.html", page) == page.replace("Wort", "WORT")


def test_an_unquoted_address_may_end_in_a_slash(desk):
    desk("a.html", "<p>Zur <a href=/de/>ersten Seite</a> gehen<a id='a'/>")
    assert desk.asked == ["Zur «1»ersten Seite«/1» gehen"]


def test_a_fragment_and_its_words():
    def translate(segments):
        return [MarkedTranslation(("Hello",), 1.0) for _ in segments]

    assert translate_html("<b>Hallo</b>\r\n<p>", translate) == "<b>Hello</b>\r\n<p>"
    assert document_text(b"<p>Ein <b>Hund</b><p>Ein <i>Hund</i>", "a.html") == ["Ein Hund"]


SOUP = ["<p>", "</p>", "<b>", "</b>", "<i>", "</i>", "<br>", "<a href=x>", "</a>", "<code>"]
SOUP += ["</code>", "<img alt='ein Bild'>", "<!-- c -->", "Wort", "zwei worte.", " ", "\n", "\r\n"]


@given(st.lists(st.sampled_from([*SOUP, "&amp;", "&auml", "<", "<x y='", "\t", "{{"]), max_size=25))
def test_any_soup_comes_back_the_same(desk, parts):
    assert desk("a.html", "".join(parts), str) == "".join(parts)


@given(st.lists(st.sampled_from(SOUP), max_size=25))
def test_any_soup_keeps_its_markup_and_its_words(desk, parts):
    page = "".join(parts)
    assert "".join(desk("a.html", page).lower().split()) == "".join(page.lower().split())


@pytest.mark.parametrize("part", ["<b>a", "<a ", "<!--", "{{", "<p>a<i>", "<a b='", "<i></i>"])
def test_deep_and_unclosed_markup_is_no_trouble(desk, part):
    assert desk("a.html", part * 1_500 + "b", str) == part * 1_500 + "b"


def test_boxes_with_no_space_between_them_are_not_one_word(desk):
    page = "<p><span>Hund</span><span>Katze</span></p><p><b>H</b><i>und</i></p>"
    assert desk("a.html", page) == page.replace("und", "UND").replace("atze", "ATZE")
    assert desk.asked == ["Hund", "Katze", "«1»H«/1»«2»und«/2»"]
