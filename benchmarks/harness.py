"""What the benchmarks share: the corpora, and running whole commands against the clock."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from duolect.files import read_lines


class Task(NamedTuple):
    """Paths are relative to the data folder."""

    source: str
    target: str
    train: str
    valid: str | None = None
    test: str | None = None


TASKS = {
    "multi30k-de": Task("de", "en", "multi30k/train", "multi30k/val", "multi30k/test2016"),
    "multi30k-fr": Task("fr", "en", "multi30k/train", "multi30k/val", "multi30k/test2016"),
    "iwslt": Task("de", "en", "iwslt14-de-en/train", "iwslt14-de-en/valid", "iwslt14-de-en/test"),
    "tatoeba-zh": Task("en", "zh", "zh-en/tatoeba-cmn.txt.xz"),
}


# The peak memory of a child counts that of its parent at the fork, so a small one stands between.
_MEASURING = (
    "import os, subprocess, sys; _, status, used = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0);"
    "print(used.ru_utime + used.ru_stime, used.ru_maxrss, file=open(sys.argv[1], 'w'));"
    "sys.exit(status != 0)"
)


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    out: Path

    @property
    def lines(self) -> list[str]:
        return self.out.read_bytes().decode().removesuffix("\n").split("\n")


class Bench:
    """Parses the common arguments, plus `extra` ones with their defaults."""

    def __init__(self, description: str | None, **extra: Any) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--data", type=Path, default=os.environ.get("DUOLECT_DATA"))
        parser.add_argument("--work", type=Path, help="keeps the models; by default they are lost")
        parser.add_argument("--threads", type=int, default=1)
        parser.add_argument("--device", default="cpu")
        for name, default in extra.items():
            many = isinstance(default, list)
            kind, count = (type(default[0]), "+") if many else (type(default), None)
            parser.add_argument(f"--{name}", type=kind, nargs=count, default=default)
        self.options = parser.parse_args()
        if self.options.data is None:
            parser.error("name the data folder with --data or DUOLECT_DATA")
        self._scratch = tempfile.TemporaryDirectory()
        self.data, self.work = self.options.data, self.options.work or Path(self._scratch.name)
        self.work.mkdir(parents=True, exist_ok=True)

    def command(self, *arguments: object) -> list[str]:
        where = "--threads", self.options.threads, "--device", self.options.device
        return [sys.executable, "-m", "duolect", *map(str, (*arguments, *where))]

    def timed(self, *command: object, piped: Path | None = None) -> Run:
        """It needs a POSIX system."""
        out, usage = self.work / f"out-{time.time_ns()}", self.work / "usage"
        given, start = piped.read_bytes() if piped else b"", time.perf_counter()
        with out.open("wb") as stream:
            measured = [sys.executable, "-S", "-c", _MEASURING, *map(str, (usage, *command))]
            done = subprocess.run(measured, input=given, stdout=stream, stderr=subprocess.PIPE)
        if done.returncode:
            sys.exit(done.stderr.decode())
        seconds, (cpu, peak) = time.perf_counter() - start, map(float, usage.read_text().split())
        return Run(seconds, cpu, peak / (1e6 if sys.platform == "darwin" else 1e3), out)

    def written(self, name: str, lines: Iterable[str]) -> Path:
        (self.work / name).write_bytes("".join(f"{line}\n" for line in lines).encode())
        return self.work / name

    def duolect(self, *arguments: object) -> dict[str, Any]:
        """The command's JSON, with its time from start to exit as `wall`."""
        return self._json_of(self.command(*arguments, "--json", "--quiet"))

    def peer(self, name: str, request: dict[str, Any]) -> dict[str, Any]:
        """Run `peers/NAME_runner.py` under the Python of the peer's own environment."""
        script = Path(__file__).parent / "peers" / f"{name}_runner.py"
        folder = tempfile.mkdtemp(dir=self.work)
        given = {"work": folder, "device": self.options.device, **request}
        return self._json_of([self.options.peer, str(script), json.dumps(given)])

    def _json_of(self, command: list[str]) -> dict[str, Any]:
        environment = {**os.environ, "OMP_NUM_THREADS": str(self.options.threads)}
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        if done.returncode:
            sys.exit(done.stderr)
        return {**json.loads(done.stdout.splitlines()[-1]), "wall": time.perf_counter() - start}

    def train(self, task: Task, name: str, *arguments: object) -> dict[str, Any]:
        valid = ["--valid", self.data / task.valid] if task.valid else []
        languages = "--source", task.source, "--target", task.target
        corpus, out = self.data / task.train, self.work / name
        return self.duolect("train", corpus, *valid, *languages, "--out", out, *arguments)

    def bleu(self, name: str, data: str | None, *arguments: object) -> float:
        assert data
        return self.duolect("evaluate", self.work / name, self.data / data, *arguments)["bleu"]

    def lines(self, prefix: str | None, language: str) -> list[str]:
        return list(read_lines(next(self.data.glob(f"{prefix}.{language}*"))))

    def plain_files(self, task: Task) -> dict[str, str]:
        """The task as plain text files, which is what the peers read."""
        files = {}
        for part, prefix in (("train", task.train), ("test", task.test)):
            for side, language in (("source", task.source), ("target", task.target)):
                path = self.written(f"{part}.{language}", self.lines(prefix, language))
                files[f"{part}_{side}"] = str(path)
        return files


def show(*cells: object) -> None:
    """Print one row of a Markdown table."""
    texts = (f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
