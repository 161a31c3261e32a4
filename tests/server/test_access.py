"""The key, other sites, and the log."""

import logging

import pytest

import duolect

CHAT = {"messages": [{"role": "user", "content": "a"}]}


def test_the_key_guards_every_route_that_does_work(serve, shouter):
    client = serve(shouter, api_key="sésame")
    for key, status in ((None, 400), ("wrong", 403), (["sésame"], 403)):
        assert client.translate("a", api_key=key).status_code == status
        assert client.post("/detect", json={"q": "a", "api_key": key}).status_code == status
    assert client.upload("a.txt", b"a").status_code == 400
    assert client.upload("a.txt", b"a", api_key="wrong").status_code == 403
    assert client.post("/v1/chat/completions", json=CHAT).status_code == 401
    assert client.get("/v1/models").status_code == 401
    assert not shouter.batches
    assert client.text("a", api_key="sésame") == "A"
    assert client.upload("a.txt", b"a", api_key="sésame").status_code == 200
    for path in ("/", "/languages", "/frontend/settings", "/health", "/metrics"):
        assert client.get(path).status_code == 200


def test_the_key_can_come_from_the_environment_but_cannot_be_empty(serve, shouter, monkeypatch):
    monkeypatch.setenv("DUOLECT_API_KEY", "sesame")
    client = serve(shouter)
    assert client.translate("a").status_code == 400
    client.headers["Authorization"] = "Bearer sesame"
    assert client.text("a") == "A"
    with pytest.raises(duolect.InputError, match="key is empty"):
        serve(shouter, api_key="")


def test_other_sites_reach_only_libretranslates_routes(serve, shouter):
    client, foreign = serve(shouter), {"Origin": "https://elsewhere.example"}
    asking = {**foreign, "Access-Control-Request-Method": "POST"}
    allowed = client.options("/translate", headers=asking).headers
    assert allowed["access-control-allow-origin"] == "*"
    assert "access-control-allow-credentials" not in allowed
    assert client.post("/detect", headers=foreign).headers["access-control-allow-origin"] == "*"
    for refused in (
        client.options("/v1/chat/completions", headers=asking),
        client.post("/v1/chat/completions", json=CHAT, headers=foreign),
        client.get("/v1/models", headers={"Origin": "null"}),
        client.get("/v1/models", headers={"Origin": "http://127.0.0.1:1"}),
        client.get("/metrics", headers={**foreign, "Sec-Fetch-Site": "cross-site"}),
    ):
        assert refused.status_code == 403
        assert "access-control-allow-origin" not in refused.headers
    assert client.get("/v1/models", headers={"Origin": client.url}).status_code == 200
    assert "frame-ancestors 'none'" in client.get("/").headers["content-security-policy"]


def test_a_strangers_domain_name_is_refused(serve, shouter):
    client = serve(shouter, allowed_hosts=["MT.example.org"])
    ours = [
        "localhost:5000",
        "[::1]:80",
        "192.168.1.5",
        "duolect",
        "mt.example.org.:443",
        "a.local",
    ]
    strange = ["rebound.example", "127.0.0.1.rebound.example:5000", "localhost.example.", "[a.b"]
    statuses = [client.get("/languages", headers={"Host": h}).status_code for h in ours + strange]
    assert statuses == [200] * len(ours) + [403] * len(strange)


def test_neither_text_nor_key_reaches_a_log_or_a_metric(serve, shouter, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    for own in ("httpx", "httpcore"):
        logging.getLogger(own).setLevel(logging.WARNING)
    client = serve(shouter, api_key="secret-key")
    fields = {"source": "de", "target": "en", "api_key": "secret-key"}
    assert client.post("/translate", params={"q": "secret", **fields}).status_code == 200
    failed = client.post("/translate", params={"q": "crash secret", **fields})
    assert failed.status_code == 500
    assert client.upload("secret.txt", "secret é".encode("cp1252"), **fields).status_code == 200
    assert client.get("/secret").status_code == 404
    assert "KeyError" in caplog.text
    seen = [caplog.text, *capfd.readouterr(), failed.text, client.get("/metrics").text]
    assert "secret" not in "".join(seen).lower()
