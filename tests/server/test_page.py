"""The page, in a real browser, against a real server."""

import pytest
from playwright.sync_api import expect

MARKUP = '<img src=x onerror="document.title=1"> </output>'
expect.set_options(timeout=30_000)


@pytest.fixture
def visit(browser):
    """The test fails if the page has an error, or asks another server for anything."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))

    def opened(client):
        page.on("request", lambda sent: sent.url.startswith(client.url) or faults.append(sent.url))
        page.goto(client.url)
        return page

    yield opened
    page.close()
    assert not faults


def test_typing_swapping_and_detecting(visit, serve, model, pairs):
    page, german = visit(serve(model)), pairs[2_000].source
    english, output = model.translate(german, target="en"), page.get_by_label("Translation")
    expect(page.get_by_label("Text to translate")).to_be_focused()
    page.keyboard.insert_text(german)
    expect(output).to_have_text(english)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Shift+Tab")
    expect(page.get_by_label("Swap languages")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_label("Text to translate")).to_have_value(english)
    expect(output).to_have_text(model.translate(english, target="de"))
    page.get_by_label("Translate from").select_option("auto")
    expect(page.get_by_label("Translate from")).to_contain_text("English (detected)")
    expect(page.get_by_role("tab")).to_have_text(["Text", "File"])


def test_doubts_and_alternatives_stay_text_and_fit_a_phone(visit, serve, shouter):
    page, text = visit(serve(shouter)), f"😀 maybe {MARKUP} {'long' * 30}"
    page.set_viewport_size({"width": 320, "height": 640})
    page.get_by_label("Text to translate").fill(text)
    output = page.get_by_label("Translation")
    expect(output).to_have_text(text.upper())
    expect(output.locator("mark")).to_have_text(["MAYBE"])
    page.get_by_role("list", name="Alternatives").get_by_role("button").first.press("Enter")
    expect(output).to_have_text("!" + text.upper())
    expect(page.get_by_label("Swap languages")).to_be_disabled()
    assert page.locator("main img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    inks = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        inks.append(int(page.evaluate("getComputedStyle(document.body).color")[4:].split(",")[0]))
    assert inks[0] < 64 < 192 < inks[1]


def test_new_text_gives_up_the_request_for_the_old(visit, serve, shouter):
    page = visit(client := serve(shouter))
    shouter.go.clear()
    page.get_by_label("Text to translate").fill("alt")
    client.wait_for("duolect_queued_requests", 1)
    page.get_by_label("Text to translate").fill("neu")
    client.wait_for('duolect_requests_total{route="/translate",status="499"}', 1)
    shouter.go.set()
    expect(page.get_by_label("Translation")).to_have_text("NEU")


def test_the_key_is_asked_for_and_dropped_files_come_back(visit, serve, shouter):
    page = visit(serve(shouter, api_key="芝麻"))
    for key, problem in (("wrong", "The API key is wrong."), ("芝麻", "")):
        page.get_by_label("This server needs an API key").fill(key)
        page.keyboard.press("Enter")
        expect(page.locator("#problem")).to_have_text(problem)
    files = page.evaluate_handle(
        """() => {
            const dragged = new DataTransfer();
            dragged.items.add(new File(["MZ"], "<i>a.exe"));
            dragged.items.add(new File(["eins"], "brief.txt"));
            return dragged;
        }"""
    )
    page.dispatch_event("body", "drop", {"dataTransfer": files})
    expect(page.locator("#jobs .failed")).to_contain_text("<i>a.exe is of no kind")
    with page.expect_download() as started:
        page.get_by_role("link", name="Download").click()
    assert started.value.suggested_filename == "brief.en.txt"
    assert started.value.path().read_bytes() == b"EINS"


def test_chat_by_keyboard_sends_the_earlier_turns(visit, serve, shouter, parrot):
    page = visit(serve(shouter, parrot))
    page.get_by_role("tab", name="Text").press("ArrowLeft")
    expect(page.get_by_role("tab", name="Chat")).to_be_focused()
    turns = page.get_by_role("log").locator("p")
    for text, shown in ((MARKUP, [MARKUP, f"1: {MARKUP}"]), ("b", ["", "", "b", "3: b"])):
        page.get_by_label("Message").fill(text)
        page.keyboard.press("Enter")
        expect(turns).to_contain_text(shown)
    page.get_by_role("button", name="New chat").click()
    page.get_by_label("Message").fill("c")
    page.keyboard.press("Enter")
    expect(turns).to_have_text(["c", "1: c"])
