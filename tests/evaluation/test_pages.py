"""The pages, as a real browser shows them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import write_sides

import duolect
from duolect.evaluation.report.differences import marked

MARKUP = '</script><script>document.title="ran"</script><img src=x> {{ 7 * 7 }} =SUM(A1)'


@pytest.fixture
def visit(browser):
    """Open a file. The test fails if the page has an error, or asks for anything else."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request))

    def opened(path):
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert not faults


def shown_lines(page):
    return page.locator("#list .sample:visible .line").all_inner_texts()


def assert_fits_and_has_both_themes(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    inks = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        inks.append(int(page.evaluate("getComputedStyle(document.body).color")[4:].split(",")[0]))
    assert inks[0] < 64 < 192 < inks[1]


def test_samples_can_be_sorted_and_searched(visit, tmp_path):
    wanted = ["The dog runs home at 5.", "今天天气不错。", "A cat sleeps in the sun.", MARKUP]
    outputs = ["The fox runs home at six.", "今天", wanted[2], f"{MARKUP} {'long' * 100}"]
    rivals = {"<i>rival</i>": wanted}
    duolect.score(outputs, wanted, against=rivals, sources=wanted, report=tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert shown_lines(page)[0] == "Line 2"
    page.get_by_role("button", name="Best").click()
    assert shown_lines(page)[0] == "Line 3"
    page.get_by_role("button", name="Dropped number").click()
    assert page.locator("#list mark:visible").all_inner_texts() == ["fox", "six"]
    assert page.locator("#list ins:visible").all_inner_texts() == ["dog", "5"]
    for query, lines in (("天气", ["Line 2"]), ("zebra", []), ("<SCRIPT>", ["Line 4"])):
        page.get_by_role("searchbox").fill(query)
        assert shown_lines(page) == lines
    assert page.locator("#list dd:visible").first.inner_text() == MARKUP
    assert page.locator("img, i, script").count() == 1
    assert page.locator("#faults td + td").all_inner_texts() == [*"10000010"]
    assert_fits_and_has_both_themes(page)


def test_an_evaluation_shows_attention(visit, model, pairs, tmp_path):
    data = write_sides(tmp_path / "test", pairs[2_000:2_001])
    duolect.evaluate(model, data, target="en", report=tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert "".join(page.locator(".map span").all_inner_texts()) == "".join(
        pairs[2_000].source.split()
    )
    colours = "cells => cells.map(cell => getComputedStyle(cell).backgroundColor)"
    assert len(set(page.locator(".map td").evaluate_all(colours))) > 3
    assert_fits_and_has_both_themes(page)


def test_the_training_report_keeps_text_as_text(visit, train, pairs, tmp_path):
    valid = write_sides(tmp_path / "valid", [(f"Der Hund {MARKUP}", f"The dog {MARKUP}")])
    train(valid=valid, settings={"validations": 2})
    page = visit(tmp_path / "model.run" / "report.html")
    assert page.locator("#samples .reference").inner_text() == f"The dog {MARKUP}"
    assert page.locator("img, script").count() == 0
    assert all(line.bounding_box()["width"] > 50 for line in page.locator("polyline").all())
    assert page.locator("#diagnosis pre").inner_text().startswith("duolect train")
    assert_fits_and_has_both_themes(page)


def test_a_page_stays_small_however_long_and_odd_the_lines(tmp_path):
    outputs, wanted = (["".join(f"{mark}{n}" for n in range(600))] * 300 for mark in "<&")
    duolect.score(outputs, wanted, tokenizer="none", report=tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 10**7


texts = st.text("ab .,\t猫e\u0301😀", max_size=30)


@given(texts.filter(str.strip), texts)
def test_marking_loses_no_text_and_marks_nothing_in_a_copy(text, other):
    assert "".join(span.text for span in marked(text, other)) == text
    assert not any(span.differs for span in marked(text, text))
