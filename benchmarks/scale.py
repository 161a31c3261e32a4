"""Time and memory of a whole run of one step, on corpora of growing size. Linux and macOS.

Each pair joins halves of two real IWSLT pairs, so nearly all are distinct.
"""

import random

from harness import TASKS, Bench, show

bench = Bench(__doc__, pairs=[200_000, 2_000_000])
sides = {language: bench.lines(TASKS["iwslt"].train, language) for language in ("de", "en")}
show("Pairs", "Seconds", "Peak MB")
for count in bench.options.pairs:
    for language, lines in sides.items():
        rng = random.Random(0)
        halves = [
            (" ".join(w[: len(w) // 2]), " ".join(w[len(w) // 2 :])) for w in map(str.split, lines)
        ]
        with (bench.work / f"large.{language}").open("w", encoding="utf-8") as stream:
            stream.writelines(
                f"{rng.choice(halves)[0]} {rng.choice(halves)[1]}\n" for _ in range(count)
            )
    languages, out = ("--source", "de", "--target", "en"), bench.work / f"model-{count}"
    command = bench.command("train", bench.work / "large", *languages, "--steps", 1, "--out", out)
    run = bench.timed(*command)
    show(f"{count:,}", run.seconds, round(run.megabytes))
