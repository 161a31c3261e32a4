"""Joint EM against its baselines at equal time, and the choices behind its defaults.

`few` is 3,000 Multi30k pairs with 13,000 disjoint lines a side, `chinese` the like from Tatoeba,
and `all` is all of Multi30k with its further descriptions.
"""

import json
import random
from pathlib import Path
from typing import NamedTuple

from harness import Bench, show

import duolect
from duolect.files import read_lines

METHODS = ["real", "joint", "back-translation", "unsupervised"]
CHOICES = [
    "generation=sampling",
    "generation=greedy",
    "generation=beam",
    "weighting=normalised",
    "weighting=probability",
    "weighting=posterior candidates=2",
    "glosses=false",
    "shared=false",
]
bench = Bench(
    __doc__,
    parts=["few", "chinese", "all", "choices", "memory"],
    language="de",
    minutes=20.0,
    methods=METHODS,
    choices=CHOICES,
    steps=2_000,
)
options, MULTI30K = bench.options, bench.data / "multi30k"


class Data(NamedTuple):
    name: str
    language: str  # beside English
    pairs: Path
    mono: tuple[Path, Path]
    valid: Path
    test: Path

    @property
    def arguments(self) -> list[object]:
        languages = ["--source", self.language, "--target", "en"]
        return [self.pairs, *languages, "--valid", self.valid]

    @property
    def texts(self) -> list[str]:
        return [f"--mono={self.language}={self.mono[0]}", f"--mono=en={self.mono[1]}"]


def cut(name: str, language: str, rows: list[tuple[str, str]], valid: Path, test: Path) -> Data:
    """The first 3,000 are pairs. Half of the rest give one language, and half the other."""
    sources, targets = zip(*rows, strict=True)
    middle = (3_000 + len(rows)) // 2
    bench.written(f"{name}.{language}", sources[:3_000])
    bench.written(f"{name}.en", targets[:3_000])
    first = bench.written(f"{name}-mono.{language}", sources[3_000:middle])
    mono = first, bench.written(f"{name}-mono.en", targets[middle:])
    return Data(name, language, bench.work / name, mono, valid, test)


def few() -> Data:
    sides = (bench.lines("multi30k/train", each) for each in (options.language, "en"))
    name, rows = f"few-{options.language}", list(zip(*sides, strict=True))
    return cut(name, options.language, rows, MULTI30K / "val", MULTI30K / "test2016")


def chinese() -> Data:
    table, source = bench.work / "zh.tsv", bench.data / "zh-en/tatoeba-cmn.txt.xz"
    if not table.exists():
        settings = {"simplified": True}
        duolect.clean(
            source, source="zh", target="en", out=table, split=(500, 1000), settings=settings
        )
    rows = [tuple(line.split("\t")[:2]) for line in read_lines(table)][1:]
    random.Random(0).shuffle(rows)
    return cut("chinese", "zh", rows, bench.work / "zh.valid.tsv", bench.work / "zh.test.tsv")


def whole() -> Data:
    mono = bench.data / "multi30k-mono/mono.de.xz", bench.data / "multi30k-mono/mono.en.xz"
    return Data("all", "de", MULTI30K / "train", mono, MULTI30K / "val", MULTI30K / "test2016")


def trained(data: Data, method: str) -> Path:
    out = bench.work / f"{data.name}-{method}"
    given = [*data.arguments, "--minutes", options.minutes, "--out", out]
    if method == "real":
        bench.duolect("train", *given, "--both-ways")
    else:
        chosen = [] if method == "joint" else [f"--set=method={method}"]
        bench.duolect("cotrain", *given, *data.texts, *chosen)
    return out


def compare(data: Data, methods: list[str]) -> None:
    """Test BLEU, and a paired test against the first method."""
    print(f"\n{data.name}, {options.minutes:g} minutes")
    show("Method", "Into English", "Gain", "From English", "Gain", "Mean")
    first: dict[str, Path] = {}
    for method in methods:
        model, cells, bleus = trained(data, method), [], []
        for target in ("en", data.language):
            table = bench.work / f"{model.name}.{target}.jsonl"
            against = [first[target]] if target in first else []
            found = duolect.evaluate(
                model,
                data.test,
                target=target,
                against=against,
                out=table,
                overwrite=True,
                threads=options.threads,
            )
            outputs = (json.loads(line)["output"] for line in read_lines(table))
            first.setdefault(target, bench.written(f"{table.stem}.txt", outputs))
            cells += [found.bleu, "".join(each.verdict("bleu") for each in found.comparisons)]
            bleus.append(found.bleu)
        show(method, *cells, sum(bleus) / 2)


def choices() -> None:
    data = few()
    print(f"\nOne setting at a time: validation BLEU after {options.steps:,} steps")
    show("Setting", "Round 0", "Kept", "Seconds")
    for choice in options.choices:
        out = bench.work / f"{data.name}-{options.steps}-{choice}"
        settings = [f"--set={each}" for each in choice.split()]
        given = [*data.arguments, *data.texts, "--steps", options.steps, "--rounds=3", *settings]
        found = bench.duolect("cotrain", *given, "--out", out)
        first = sum(found["rounds"][0]["bleu"].values()) / 2
        show(choice, first, found["valid"]["bleu"], round(found["seconds"]))


def memory() -> None:
    data, lines = few(), {each: bench.lines("multi30k-mono/mono", each) for each in ("de", "en")}
    print("\nPeak memory of a run of 100 steps")
    show("Lines a side", "Seconds", "Peak MB")
    for count in (13_000, 130_000, 1_300_000):
        draw = random.Random(0)
        mono = tuple(
            bench.written(f"many.{n}", draw.choices(own, k=count)) for n, own in lines.items()
        )
        given = [*data.arguments, *data._replace(mono=mono).texts, "--steps=100", "--rounds=1"]
        given += ["--set=width=96", "--out", bench.work / f"memory-{count}"]
        run = bench.timed(*bench.command("cotrain", *given))
        show(f"{count:,}", run.seconds, round(run.megabytes))


PARTS = {
    "few": lambda: compare(few(), options.methods),
    "chinese": lambda: compare(chinese(), METHODS[:2]),
    "all": lambda: compare(whole(), METHODS[:2]),
    "choices": choices,
    "memory": memory,
}
for part in options.parts:
    PARTS[part]()
