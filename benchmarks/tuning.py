"""Fine-tuning and models of several languages, each against its plain alternatives.

`--model` is a model of IWSLT de-en, which is tuned on 2,000 Multi30k pairs.
Without `--minutes`, each run chooses its own budget.
"""

from harness import TASKS, Bench, show

WAYS = ["alone", "tuned", "replay", "adapters"]
bench = Bench(
    __doc__, model="iwslt", parts=["tuning", "languages"], ways=WAYS, minutes=0.0, total=10.0
)
options, captions, talks = bench.options, TASKS["multi30k-de"], TASKS["iwslt"]


def tuning() -> None:
    for language in ("de", "en"):
        bench.written(f"few.{language}", bench.lines(captions.train, language)[:2_000])
        bench.written(f"talks.{language}", bench.lines(talks.test, language)[:2_000])
    start, few = ["--from", options.model], captions._replace(train=str(bench.work / "few"))
    arguments = {
        "alone": [],
        "tuned": start,
        "replay": [*start, "--replay", bench.data / talks.train],
        "adapters": [*start, "--set=adapter_rank=8"],
    }
    tests = captions.test, str(bench.work / "talks")
    show("Model", "Minutes", "Multi30k", "IWSLT")
    show("untuned", "", *(bench.bleu(options.model, test) for test in tests))
    for way in options.ways:
        budget = ["--minutes", options.minutes] if options.minutes else []
        run = bench.train(few, way, *budget, *arguments[way])
        show(way, run["seconds"] / 60, *(bench.bleu(way, test) for test in tests))


def languages() -> None:
    show("Models", "Minutes each", "de-en", "fr-en")
    for language in ("de", "fr"):
        bench.train(TASKS[f"multi30k-{language}"], language, "--minutes", options.total / 2)
    show("two", options.total / 2, *(bench.bleu(each, captions.test) for each in ("de", "fr")))
    bench.train(captions, "both", "--source=fr", "--minutes", options.total)
    scores = (bench.bleu("both", captions.test, "--source", each) for each in ("de", "fr"))
    show("one", options.total, *scores)


for part in options.parts:
    {"tuning": tuning, "languages": languages}[part]()
