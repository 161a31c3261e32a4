"""Decoding by whole commands, side by side: engines, precisions, a student, and peers.

`--model` and `--student` are folders of models for `--task`. `--peer` is a Python with Eole.
The input starts with the task's test set, on which BLEU is measured. It needs a POSIX system.
"""

import os
import random
import sys
from functools import cache
from pathlib import Path
from statistics import median

from harness import TASKS, Bench, Run, show

import duolect
from duolect.models.folder import ModelFolder

PARTS = ["bare", "student", "precision", "batch", "torch", "eole", "start", "pipe"]
bench = Bench(
    __doc__,
    model="de-en",
    student="",
    peer="",
    task="multi30k-de",
    lines=10_000,
    piped=1_000_000,
    distinct=200,  # lines among those piped; a block's repeats are searched once
    parts=PARTS,
)
options, task = bench.options, TASKS[bench.options.task]
PEERS = Path(__file__).parent / "peers"
os.environ |= {"OMP_NUM_THREADS": str(options.threads), "DUOLECT_CACHE": str(bench.work / "cache")}
timed, written = bench.timed, bench.written


@cache
def translated(model: object, *arguments: object) -> Run:
    timed(*bench.command("translate", model, *arguments))  # fills the cache
    return timed(*bench.command("translate", model, sentences, *arguments))


@cache
def exported(model: str) -> Path:
    out = bench.work / f"export-{len(list(bench.work.glob('export-*')))}"
    return duolect.export(model, out=out, precision="int8").folders[0]


@cache
def bare(model: str, beam: int) -> Run:
    script = PEERS / "ctranslate2_runner.py"
    return timed(sys.executable, script, exported(model), sentences, beam, options.threads)


def without_shortlist(model: str) -> object:
    original, copy = ModelFolder(Path(model)), ModelFolder(bench.work / f"full-{Path(model).name}")
    manifest = original.read_manifest()
    if not any(network.shortlist for network in manifest.networks.values()):
        return model
    copy.path.mkdir(exist_ok=True)
    for file in manifest.files:
        (copy.path / file.name).write_bytes(original.read(file))
    networks = {
        n: own.model_copy(update={"shortlist": None}) for n, own in manifest.networks.items()
    }
    copy.commit(manifest.model_copy(update={"networks": networks}))
    return copy.path


def compare(title: str, runs: dict[str, Run]) -> None:
    """Each run against the first."""
    base = next(iter(runs.values()))
    print(f"\n{title}")
    show("", "Seconds", "CPU seconds", "Speed", "Speed by CPU", "BLEU", "Same lines, %", "MB")
    for name, run in runs.items():
        bleu = duolect.score(run.lines[: len(references)], references, target=task.target).bleu
        same = sum(a == b for a, b in zip(run.lines, base.lines, strict=True)) / len(base.lines)
        speeds = f"{base.seconds / run.seconds:.2f}", f"{base.cpu_seconds / run.cpu_seconds:.2f}"
        show(name, run.seconds, run.cpu_seconds, *speeds, f"{bleu:.2f}", 100 * same, run.megabytes)


def int8(model: object, beam: int) -> Run:
    return translated(model, "--engine=ctranslate2-int8", f"--beam={beam}")


def part_bare() -> None:
    for model, beam in ((options.model, 5), (options.student or options.model, 1)):
        runs = {"A bare ctranslate2 script": bare(model, beam), "duolect": int8(model, beam)}
        if (full := without_shortlist(model)) != model:
            runs["duolect, no shortlist"] = int8(full, beam)
        compare(f"{Path(model).name}, int8, beam {beam}", runs)


def part_student() -> None:
    if options.student:
        runs = {
            "Teacher, a bare script, int8, beam 5": bare(options.model, 5),
            "Teacher, duolect, int8, beam 5": int8(options.model, 5),
            "Student, duolect's defaults": translated(options.student),
        }
        compare("A student against its teacher", runs)


def part_precision() -> None:
    exact = translated(options.model, "--engine=ctranslate2-float32", "--beam=5")
    compare("Precision, beam 5", {"float32": exact, "int8": int8(options.model, 5)})


def part_batch() -> None:
    for beam in (1, 5):
        alone = translated(
            options.model, "--engine=ctranslate2-int8", f"--beam={beam}", "--batch=1"
        )
        compare(
            f"Batching, int8, beam {beam}",
            {"One line at a time": alone, "In batches": int8(options.model, beam)},
        )


def part_torch() -> None:
    names = "torch", "ctranslate2-float32"
    runs = {name: translated(options.model, f"--engine={name}", "--beam=5") for name in names}
    compare("Engines, beam 5", runs)


def part_eole() -> None:
    if options.peer:
        script, folder = PEERS / "eole_decoding_runner.py", exported(options.model)
        timed(options.peer, script, "convert", options.model, folder)
        eole = timed(options.peer, script, "translate", folder, sentences, 5)
        compare("The same weights, beam 5", {"Eole": eole, "duolect": int8(options.model, 5)})


def part_start() -> None:
    line, command = written("one", sources[:1]), bench.command("translate", options.model)
    print("\nFrom the shell to the first translation, the median of 5")
    show("Cache", "Seconds", "CPU seconds")
    for name in ("empty", "filled"):
        runs = []
        for number in range(5):
            os.environ["DUOLECT_CACHE"] = str(bench.work / f"start-{number}")
            runs.append(timed(*command, piped=line))
        show(name, *(f"{median(run[column] for run in runs):.2f}" for column in (0, 1)))


def part_pipe() -> None:
    command = bench.command("translate", options.student or options.model, "--beam=1")
    pool = sources[: options.distinct]
    known = dict(zip(pool, timed(*command, piped=written("pool", pool)).lines, strict=True))
    print("\nThrough a pipe")
    show("Lines", "Seconds", "CPU seconds", "MB", "Lines out of place")
    for count in (options.piped // 10, options.piped):
        lines = random.Random(0).choices(pool, k=count)
        run = timed(*command, piped=written("many", lines))
        wrong = sum(known[line] != text for line, text in zip(lines, run.lines, strict=True))
        show(f"{count:,}", run.seconds, run.cpu_seconds, run.megabytes, wrong)


unseen = ["multi30k-mono/mono"] * (options.task == "multi30k-de")
parts = (
    bench.lines(prefix, task.source) for prefix in (task.test, task.valid, *unseen, task.train)
)
test, *others = parts
sources = [*test, *dict.fromkeys(line for part in others for line in part)][: options.lines]
sentences = written("sentences", sources)
references = bench.lines(task.test, task.target)[: len(sources)]
runners = (
    part_bare,
    part_student,
    part_precision,
    part_batch,
    part_torch,
    part_eole,
    part_start,
    part_pipe,
)
for name in options.parts:
    runners[PARTS.index(name)]()
