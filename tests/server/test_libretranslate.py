"""The protocol, as its clients use it."""

import time
from urllib.error import HTTPError

import pytest
from deep_translator import LibreTranslator
from deep_translator.exceptions import AuthorizationException
from libretranslatepy import LibreTranslateAPI

from duolect.server.codes import public_code, served_code


def test_libretranslatepy_works_unchanged(serve, model, pairs):
    url, (german, english, *_) = serve(model, api_key="sesame").url, pairs[2_000]
    client = LibreTranslateAPI(url, "sesame")
    assert client.translate(german, "de", "en") == model.translate(german, target="en")
    assert client.translate(english, "auto", "de") == model.translate(english, target="de")
    assert client.detect(german)[0]["language"] == "de"
    assert client.languages() == [
        {"code": "de", "name": "German", "targets": ["en"]},
        {"code": "en", "name": "English", "targets": ["de"]},
    ]
    with pytest.raises(HTTPError, match="403"):
        LibreTranslateAPI(url, "wrong").translate(german, "de", "en")


def test_deep_translator_works_unchanged(serve, shouters):
    url = serve(shouters("en>zh"), api_key="sesame").url + "/"
    client = LibreTranslator("en", "zh", api_key="sesame", custom_url=url)
    texts = ["a & b = 100% é+\n\nmore", "猫" * 5_000]
    assert client.translate_batch(texts) == [text.upper() for text in texts]
    with pytest.raises(AuthorizationException):
        LibreTranslator("en", "zh", api_key="wrong", custom_url=url).translate("a")


def test_empty_lines_and_line_ends_are_kept(serve, model, pairs):
    client, (one, two) = serve(model), (pair.source for pair in pairs[2_000:2_002])
    first, second = model.translate([one, two], target="en")
    text = f"\n{one}\r\n\r\n  \n{two}\n"
    assert client.text(text) == f"\n{first}\r\n\r\n  \n{second}\n"
    form = client.post("/translate", data={"q": text, "source": "de", "target": "en"})
    assert form.json() == {"translatedText": client.text(text)}
    assert client.text([one, "", " "]) == [first, "", " "]


def test_a_list_makes_every_field_a_list(serve, model, pairs):
    client, texts = serve(model), [pair.source for pair in pairs[2_000:2_003]]
    together = client.translate(texts, "AUTO", "EN", alternatives=2).json()
    alone = client.translate(texts[1], "auto", alternatives="2").json()
    assert {name: len(values) for name, values in together.items()} == dict.fromkeys(alone, 3)
    assert together["detectedLanguage"][1]["language"] == "de"
    assert together["alternatives"][1] == alone["alternatives"]
    assert len({alone["translatedText"], *alone["alternatives"]}) == 3


def test_html_keeps_its_markup(serve, shouter):
    fragment = '<p class="a">eins <b>zwei</b> &lt;</p><script>var x</script>'
    assert serve(shouter).translate([fragment, "<br>"], format="HTML", alternatives=2).json() == {
        "translatedText": ['<p class="a">EINS <b>ZWEI</b> &lt;</p><script>var x</script>', "<br>"],
        "alternatives": [[], []],
    }


def test_parameters_are_read_however_they_are_sent(serve, shouter):
    client, json = serve(shouter), '{"q": "läuft", "source": "de", "target": "en", "format": null}'
    fields = {"q": "läuft", "source": "de-AT", "target": "English"}
    for how in (
        {"params": fields},
        {"params": {"source": "de"}, "data": {"q": "läuft", "target": "en", "api_key": "any"}},
        {"files": {name: (None, value) for name, value in fields.items()}},
        {"content": "q=läuft&source=de&target=en&format=".encode()},
        {
            "content": json.encode(),
            "headers": {"content-type": "application/x-www-form-urlencoded"},
        },
        {"content": json.encode("utf-8-sig"), "headers": {"content-type": "application/json"}},
    ):
        assert client.post("/translate", **how).json() == {"translatedText": "LÄUFT"}


def test_bad_requests_get_400_and_the_cause(serve, shouter):
    client = serve(shouter, max_characters=20)
    for response, cause in (
        (client.translate(""), "q is missing"),
        (client.translate([]), "q is missing"),
        (client.translate("a", source=None), "source is missing"),
        (client.translate(["a", 1]), "q is wrong"),
        (client.translate("a", target="fr"), "'fr' is not supported"),
        (client.translate("a", "en", "de"), "English into German"),
        (client.translate("a", format="pdf"), "format is wrong"),
        (client.translate("a", alternatives="many"), "alternatives is wrong"),
        (client.translate(["a" * 11] * 2), "limit is 20"),
        (client.post("/detect"), "q is missing"),
        (client.post("/translate", json=["a"]), "JSON object"),
        (client.post("/translate", content=b'{"q": "\\ud800"}'), "not JSON"),
        (client.post("/translate", content=b'{"q": ' + b"[" * 9_000), "not JSON"),
        (client.post("/translate", content=b"q=l%E4uft"), "UTF-8"),
        (client.post("/translate", headers={"content-type": "multipart/form-data"}), "boundary"),
        (client.post("/translate_file", data={"source": "de", "target": "en"}), "file is missing"),
        (client.upload("a.exe", b"MZ"), ".txt"),
        (client.upload("a.txt", b"word " * 5), "limit is 20"),
    ):
        assert response.status_code == 400, cause
        assert cause in response.json()["error"]
    assert client.get("/translate").json() == {"error": "Method Not Allowed"}


def test_a_pivot_is_used_only_where_no_model_is_direct(serve, shouters):
    german, french, direct = shouters("de>en-US", "it>en"), shouters("en>fr"), shouters("it>fr")
    client = serve(german, french, direct)
    targets = {each["code"]: each["targets"] for each in client.get("/languages").json()}
    assert (targets["de"], targets["it"], targets["fr"]) == (["en-US", "fr"], ["en", "fr"], [])
    assert client.text("eins", "de", "fr") == "EINS"
    assert client.text("uno", "it", "fr") == "UNO"
    assert client.text("un", "fr", "fr") == "un"
    assert [each.batches for each in (german, french, direct)] == [
        [["eins"]],
        [["EINS"]],
        [["uno"]],
    ]


def test_language_codes():
    names = ["zh", "zh-TW", "cmn", "deu_Latn", "German", "pt_br", "sr-Latn", "qaa", "Elvish"]
    codes = ["zh-Hans", "zh-Hant", "zh-Hans", "de", "de", "pt-BR", "sr-Latn", "qaa", "Elvish"]
    assert list(map(public_code, names)) == codes
    assert list(map(public_code, ["aka_Latn", "twi_Latn", "ace_Arab"])) == ["ak", "tw", "ace-Arab"]
    asked = {"zh": "zh-Hans", "ZT": "zh-Hant", "pb": "pt-BR", "zh-hant": "zh-Hant", "QAA": "qaa"}
    assert {name: served_code(name, set(codes)) for name in asked} == asked
    with pytest.raises(ValueError, match="pt-BR or pt-PT"):
        served_code("pt", ["pt-BR", "pt-PT"])


def test_frontend_settings(serve, shouter):
    settings = serve(shouter, api_key="sesame", max_characters=9).get("/frontend/settings").json()
    assert settings["language"] == {
        "source": {"code": "de", "name": "German"},
        "target": {"code": "en", "name": "English"},
    }
    assert (settings["charLimit"], settings["keyRequired"]) == (9, True)
    assert ".html" in settings["supportedFilesFormat"]


def test_a_file_comes_back_as_an_attachment_under_a_secret_name(serve, shouter):
    client = serve(shouter)
    urls = [
        client.upload(name, b"<p>eins</p>").json()["translatedFileUrl"]
        for name in ("a.html", "a.html", "../../Über; x=1.html")
    ]
    assert len(set(urls)) == 3
    assert urls[0].startswith(f"{client.url}/download_file/")
    plain, odd = client.get(urls[0]), client.get(urls[2])
    assert plain.content == b"<p>EINS</p>"
    assert plain.headers["content-type"] == "application/octet-stream"
    assert plain.headers["content-disposition"] == 'attachment; filename="a.en.html"'
    assert odd.headers["content-disposition"].endswith("''%C3%9Cber%3B%20x%3D1.en.html")
    assert client.get("/download_file/a.en.html").status_code == 404


def test_a_files_language_can_be_detected(serve, model, pairs):
    client, german = serve(model), pairs[2_000].source
    url = client.upload("a.txt", german.encode("utf-16"), "auto").json()["translatedFileUrl"]
    assert model.translate(german, target="en") in client.get(url).content.decode("utf-16")
    assert client.upload("a.txt", german.encode(), "auto", "de").status_code == 400


def test_downloads_expire(serve, shouter):
    client = serve(shouter, download_minutes=0.001)
    url = client.upload("a.txt", b"eins").json()["translatedFileUrl"]
    time.sleep(0.1)
    assert client.get(url).status_code == 404


def test_a_full_store_drops_only_files_that_were_fetched(serve, shouter):
    client, content = serve(shouter, max_file_megabytes=0.001), b"eins " * 200
    urls = [client.upload("a.txt", content).json()["translatedFileUrl"] for _ in range(8)]
    assert client.upload("a.txt", content).status_code == 429
    client.get(urls[3])
    assert client.upload("a.txt", content).status_code == 200
    assert [client.get(url).status_code for url in urls] == [200] * 3 + [404] + [200] * 4
