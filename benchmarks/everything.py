"""Each command, its Python function and the server, on a small and a large input.

`--model` is a model of de-en and `--bot` a chatbot. The text is WMT22 news, which nothing here was
tuned on; the large input repeats it with its words rotated. A command's time includes its start.
"""

import itertools
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import requests
from harness import Bench, show

import duolect
from duolect.files import read_lines

bench = Bench(__doc__, model="de-en", bot="", sizes=[100, 1_000], only=[""])
options, numbers = bench.options, itertools.count()
WMT = bench.data / "wmt22-scored/generaltest2022.de-en"
WHERE = {"device": options.device, "threads": options.threads}
WAY = {"source": "de", "target": "en"}
TRAINING = {**WAY, **WHERE, "steps": 20}


def text(suffix: str, count: int) -> list[str]:
    lines = [line.split() for line in read_lines(WMT.with_name(f"{WMT.name}.{suffix}"))]
    turned = (w[n % len(w) :] + w[: n % len(w)] for n in itertools.count() for w in lines)
    return [" ".join(words) for words in itertools.islice(turned, count)]


def jobs(size: int) -> Iterator[tuple[str, str, int, list[object], dict[str, object]]]:
    """A name, the function, the lines of input, and its arguments. `out` stands for a new path."""
    model, many = options.model, 20 * size
    files = {}
    for count in (size, many):
        files[count] = bench.work / f"wmt-{count}"
        bench.written(f"wmt-{count}.de", text("src.de", count))
        bench.written(f"wmt-{count}.en", text("ref.A.en", count))
    few, lots = files[size], files[many]
    page = bench.written(
        "page.md", (f"- **{n}** {s}\n" for n, s in enumerate(text("src.de", size)))
    )
    output = bench.written("output.en", text("hyp.Online-W.en", many))
    mono = [f"{each}={lots}.{each}" for each in ("de", "en")]
    turns = bench.written("turns.txt", text("ref.A.en", many))
    yield "translate", "translate", size, [model, f"{few}.de"], {"out": ".txt", **WHERE}
    yield "translate, Markdown", "translate", size, [model, page], {"out": ".md", **WHERE}
    yield "evaluate", "evaluate", size, [model, few], WHERE
    yield "rescore", "rescore", size, [model, few], WHERE
    yield "score", "score", many, [output], {"references": f"{lots}.en"}
    yield "clean", "clean", many, [lots], {"out": ".tsv", **WAY}
    yield "train, 20 steps", "train", many, [lots], {"out": "", **TRAINING}
    yield "cotrain, 20 steps", "cotrain", many, [lots], {"out": "", "mono": mono, **TRAINING}
    yield "distill, 20 steps", "distill", size, [model, few], {"out": "", **TRAINING}
    yield "train-chat, 20 steps", "train_chat", many, [turns], {"out": "", "steps": 20, **WHERE}
    if options.bot:
        yield "chat", "chat", size, [options.bot, f"{few}.en"], WHERE
    if size == options.sizes[0]:
        yield "export", "export", 0, [model], {"out": ""}
        yield "info", "info", 0, [model], {}


def fresh(keywords: dict[str, object]) -> dict[str, object]:
    if "out" not in keywords:
        return keywords
    return {**keywords, "out": bench.work / f"made-{next(numbers)}{keywords['out']}"}


def by_command(function: str, given: list[object], keywords: dict[str, object]) -> list[object]:
    words = [function.replace("_", "-"), *given]
    for name, value in fresh(keywords).items():
        flag = "ref" if name == "references" else name
        words += [f"--{flag}={each}" for each in (value if isinstance(value, list) else [value])]
    run = bench.timed(sys.executable, "-m", "duolect", *words)
    return [f"{run.seconds:.2f}", round(run.megabytes)]


def by_python(function: str, given: list[object], keywords: dict[str, object]) -> str:
    """In a process that has imported what the function needs."""
    work, start = getattr(duolect, function), time.perf_counter()
    with (bench.work / "printed").open("w", encoding="utf-8") as sink, redirect_stdout(sink):
        if isinstance(result := work(*given, **fresh(keywords)), Iterator):
            list(result)
    return f"{time.perf_counter() - start:.2f}"


@contextmanager
def server() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = bench.command("serve", options.model, *filter(None, [options.bot]), "--port", port)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def by_http(address: str, name: str, given: list[object]) -> str:
    start = time.perf_counter()
    if name == "translate":
        lines = list(read_lines(Path(given[1])))
        for first in range(0, len(lines), 500):
            body = {"q": lines[first : first + 500], **WAY}
            requests.post(f"{address}/translate", json=body).raise_for_status()
    elif name == "translate, Markdown":
        files = {"file": ("page.md", Path(given[1]).read_bytes())}
        answer = requests.post(f"{address}/translate_file", data=WAY, files=files)
        requests.get(json.loads(answer.text)["translatedFileUrl"]).raise_for_status()
    else:
        return ""
    return f"{time.perf_counter() - start:.2f}"


show("Job", "Lines", "Command, seconds", "Peak MB", "Python, seconds", "HTTP, seconds")
show("--help", "", *by_command("--help", [], {}), "", "")
with server() as address:
    for size in options.sizes:
        for name, function, lines, *call in jobs(size):
            if name.startswith(tuple(options.only)):
                shell, python = by_command(function, *call), by_python(function, *call)
                show(name, lines or "", *shell, python, by_http(address, name, call[0]))
