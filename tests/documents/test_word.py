import io
import re
import zipfile

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from duolect import InputError

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"


def run(text, style=""):
    properties = f"<w:rPr>{style}</w:rPr>" if style else ""
    return f'<w:r>{properties}<w:t xml:space="preserve">{text}</w:t></w:r>'


def field(instruction, result):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{result}{end}"


def packed(paragraph, **others):
    parts = {"document": f"<w:body><w:p>{paragraph}</w:p></w:body>", **others}
    types = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="{TYPE.format(name)}"/>'
        for name in parts
    ).replace("ml.document+", "ml.document.main+")
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", f"<Types>{types}</Types>")
        archive.writestr("word/media/a.png", b"\x89PNG")
        for name, content in parts.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {W}>{content}</w:{name}>")
    return stream.getvalue()


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name).decode("latin-1") for name in archive.namelist()}


def test_a_document_of_another_library_keeps_its_styles(desk):
    document = docx.Document()
    document.add_heading("Ein Titel", 1)
    paragraph = document.add_paragraph("Er hat ")
    paragraph.add_run("den Hund").bold = True
    paragraph.add_run(" gesehen.\tGut")
    document.add_table(1, 1).cell(0, 0).text = "Zelle"
    document.sections[0].header.paragraphs[0].text = "Kopf"
    document.save(stream := io.BytesIO())
    by = {"Er hat «1»den Hund«/1» gesehen.": "«1»The <dog>«/1» was seen.", "Gut": "Good"}
    by |= {"Ein Titel": "A title", "Zelle": "Cell", "Kopf": "Head"}
    new = docx.Document(io.BytesIO(desk("a.docx", stream.getvalue(), by)))
    heading, paragraph = new.paragraphs
    assert (heading.text, heading.style.name) == ("A title", "Heading 1")
    assert paragraph.text == "The <dog> was seen.\tGood"
    assert [each.text for each in paragraph.runs if each.bold] == ["The <dog>"]
    assert new.tables[0].cell(0, 0).text == "Cell"
    assert new.sections[0].header.paragraphs[0].text == "Head"


def test_runs_that_word_split_are_one_text(desk):
    start, end = '<w:bookmarkStart w:id="0"/>', '<w:bookmarkEnd w:id="0"/>'
    paragraph = run("Ein Hu") + f'<w:proofErr w:type="spellStart"/>{start}{end}'
    paragraph += run("nd", '<w:lang w:val="de-AT"/>') + run(" ", "<w:i/>") + run("bellt")
    styles = '<w:lang w:val="de-DE"/><w:lang w:val="fr-FR"/>'
    expected = packed(start + run("EIN HUND BELLT") + end, styles=styles.replace("de-DE", "en"))
    assert parts_of(desk("a.docx", packed(paragraph, styles=styles))) == parts_of(expected)
    assert desk.asked == ["Ein Hund bellt"]


def test_a_bookmark_stays_on_its_words(desk):
    def caption(first, second):
        marked = f'<w:bookmarkStart w:id="1"/>{run(first)}{field("SEQ", run("1"))}'
        return packed(f'{marked}<w:bookmarkEnd w:id="1"/>{run(second)}')

    new = desk("a.docx", caption("Bild ", ": Ein Hund"))
    assert parts_of(new) == parts_of(caption("BILD ", ": EIN HUND"))


def test_fields_links_notes_and_text_boxes(desk):
    def document(case):
        box = f'<w:r><w:drawing><w:docPr descr="{case("Bild")}"/><w:p>{run(case("Kasten"))}</w:p>'
        paragraph = (
            f"<w:pPr><w:keepNext/></w:pPr>{run(case('Auf Seite '))}{field('PAGE', run('iv'))}"
            f'{run(case(" steht "))}<w:hyperlink w:anchor="a">{run(case("dies"), "<w:u/>")}'
            f'</w:hyperlink><w:r><w:footnoteReference w:id="1"/></w:r>{run(case(" und "))}'
            f"{field('HYPERLINK x', run(case('das')))}<w:del><w:r><w:delText>alt</w:delText></w:r>"
            f"</w:del>{run('versteckt', '<w:vanish/>')}{box}</w:drawing></w:r>"
        )
        note = (
            f"<w:footnote><w:p><w:r><w:footnoteRef/></w:r>{run(case(' Notiz'))}</w:p></w:footnote>"
        )
        return packed(paragraph, footnotes=note)

    assert parts_of(desk("a.docx", document(str))) == parts_of(document(str.upper))
    assert desk.asked[2:] == ["Auf Seite «1/» steht «2»dies«/2»«3/» und «4»das«/4»", "Notiz"]
    assert desk.segments[-1].place == "footnotes, paragraph 1"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xd0\xcf\x11\xe0", "password"),
        (packed("")[:-30], "cut short"),
        (re.sub(rb"(PK\x01\x02..).", b"\\1\xff", packed("")), "damaged"),
        (packed("<w:r>"), "word/document.xml, line 1: this is not well-formed"),
        (packed(" " * 200_000), "unpacks to more than 100,000"),
        (packed("", theme=" " * 3_000_000), "unpacks to more than 2,000,000"),
        (packed("<w:ins>" * 300 + "</w:ins>" * 300), "nested"),
        (packed("").replace(b"word/document.xml", b"xl/workbook12.xml"), "no Word document"),
    ],
    ids=range(8),
)
def test_broken_and_swollen_files_are_refused(desk, content, message):
    with pytest.raises(InputError, match=f"a.docx.*{message}"):
        desk("a.docx", content, max_bytes=100_000)


RUNS = [run("Wort "), run("und so.", "<w:b/>"), run(" "), run("a&amp;b", "<w:i/>"), "<w:r/>"]
RUNS += ["<w:r><w:tab/></w:r>", "<w:r><w:br/></w:r>", *field("TOC", "|").split("|")]
RUNS += [f'<w:bookmark{end} w:id="{number}"/>' for end in ("Start", "End") for number in (1, 2)]
PARAGRAPHS = st.recursive(
    st.sampled_from(RUNS),
    lambda inner: st.lists(inner).map("".join) | inner.map("<w:hyperlink>{}</w:hyperlink>".format),
    max_leaves=12,
)


@given(PARAGRAPHS)
def test_any_paragraph_keeps_its_letters_in_their_styles(desk, paragraph):
    def letters(content):
        root = etree.fromstring(parts_of(content)["word/document.xml"])
        return [
            (letter, [each.tag for each in (*text.iterancestors(), *text.iterfind("../{*}rPr/*"))])
            for text in root.iter("{*}t", "{*}tab", "{*}br", "{*}fldChar")
            for letter in (text.text or text.tag).lower().replace(" ", "")
        ]

    content = packed(paragraph)
    assert desk("a.docx", content, str) == content
    assert letters(desk("a.docx", content)) == letters(content)


def test_text_in_a_style_for_code_is_left_alone(desk):
    code = run("x = eins", '<w:rStyle w:val="VerbatimChar"/>')
    new = desk("a.docx", packed(run("Setze ") + code + run(" ein")))
    assert desk.asked == ["Setze «1/» ein"]
    assert code in parts_of(new)["word/document.xml"]
    for style, asked in (("SourceCode", []), ("CodeofConduct", ["drucke das"])):
        desk("a.docx", packed(f'<w:pPr><w:pStyle w:val="{style}"/></w:pPr>{run("drucke das")}'))
        assert desk.asked == asked
