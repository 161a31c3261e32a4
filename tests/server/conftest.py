import re
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

import duolect
from duolect.dialogue.chatbot import Chatbot, Reply
from duolect.models.direction import Direction
from duolect.translation.markup import MarkedTranslation
from duolect.translation.route import Candidate
from duolect.translation.translator import Translation, Translator, Word


class Shouter(Translator):
    """It translates into capitals, doubts "maybe", and stands still while `go` is clear."""

    def __init__(self, *directions):
        self._directions = [Direction(*way.split(">")) for way in directions or ["de>en"]]
        self.go, self.batches = threading.Event(), []
        self.go.set()

    @property
    def directions(self):
        return self._directions

    def translations(self, texts, nbest=1, words=False, **options):
        self.batches.append(list(texts))
        assert self.go.wait(60)
        for text in texts:
            if text.startswith("crash"):
                raise KeyError(text)
            others = (Candidate("!" * rank + text.upper(), -1) for rank in range(1, nbest))
            found = re.finditer(r"\w+", text.upper() if words else "")
            rated = (Word(*word.span(), 0.1 if word[0] == "MAYBE" else 0.9) for word in found)
            yield Translation(text.upper(), 0, tuple(others), words=tuple(rated))

    def translate_marked(self, segments, **options):
        self.batches.append(list(segments))
        for parts in segments:
            yield MarkedTranslation(tuple(p.upper() if isinstance(p, str) else p for p in parts), 1)


class Parrot(Chatbot):
    """It says how many turns it was given, and repeats the last."""

    def __init__(self, name="parrot"):
        self.path, self.manifest, self.options = Path(name), SimpleNamespace(chat=True), None

    def replies(self, conversations, **options):
        self.options = options
        return [Reply(f"{len(turns)}: {turns[-1]['content']}", 0) for turns in conversations]


class Client(httpx.Client):
    def __init__(self, server):
        super().__init__(base_url=server.url, timeout=60, trust_env=False, verify=False)
        self.server, self.url = server, server.url

    def translate(self, q, source="de", target="en", **fields):
        return self.post("/translate", json={"q": q, "source": source, "target": target, **fields})

    def text(self, *arguments, **fields):
        return self.translate(*arguments, **fields).raise_for_status().json()["translatedText"]

    def upload(self, name, content, source="de", target="en", **fields):
        fields = {"source": source, "target": target, **fields}
        return self.post("/translate_file", data=fields, files={"file": (name, content)})

    def metric(self, name):
        found = re.search(rf"^{re.escape(name)} (\S+)", self.get("/metrics").text, re.MULTILINE)
        return float(found[1]) if found else 0

    def wait_for(self, name, value):
        deadline = time.monotonic() + 60
        while self.metric(name) != value:
            assert time.monotonic() < deadline, f"{name} never became {value}"
            time.sleep(0.02)


@pytest.fixture
def shouters():
    return Shouter


@pytest.fixture
def shouter():
    made = Shouter()
    yield made
    made.go.set()


@pytest.fixture
def parrot():
    return Parrot()


@pytest.fixture
def serve(monkeypatch):
    """Start a real server on a free loopback port, and give a client of it."""
    monkeypatch.delenv("DUOLECT_API_KEY", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    clients = []

    def started(*models, **settings):
        server = duolect.serve(models, port=0, background=True, device="cpu", **settings)
        clients.append(Client(server))
        return clients[-1]

    yield started
    for client in clients:
        client.close()
        client.server.stop()
