"""How often the server's /detect is right, on test sets that no model trained on."""

import random

import httpx
from harness import Bench, show

import duolect

bench = Bench(__doc__, models=["de-en", "fr-en", "en-zh"], lines=100)
SETS = {
    "Multi30k": ("multi30k/test2016", ["de", "en", "fr"]),
    "IWSLT": ("iwslt14-de-en/test", ["de", "en"]),
}
where = {"device": bench.options.device, "threads": bench.options.threads}

with (
    duolect.serve(bench.options.models, port=0, background=True, **where) as server,
    httpx.Client(base_url=server.url, trust_env=False) as client,
):
    served = [language["code"] for language in client.get("/languages").json()]

    def right(texts, language):
        found = (client.post("/detect", json={"q": text}).json()[0] for text in texts)
        hits = [guess["language"] == language and guess["confidence"] > 0 for guess in found]
        return 100 * sum(hits) / len(hits)

    show("Text", "Sentences, % right", "Their first three words, % right")
    for name, (prefix, languages) in SETS.items():
        for language in filter(served.__contains__, languages):
            lines = random.Random(1).sample(bench.lines(prefix, language), bench.options.lines)
            starts = [" ".join(line.split()[:3]) for line in lines]
            show(f"{name}, {language}", right(lines, language), right(starts, language))
