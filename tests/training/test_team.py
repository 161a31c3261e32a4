"""Two processes under `torchrun`, which talk through gloo on the loopback interface."""

import json
import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import safetensors.numpy
from support import weights_in, write_sides

import duolect

SETTINGS = {"width": 16, "batch_tokens": 128, "dropout": 0.1, "valid_pairs": 5}
# Each worker says who it is, so that a test can kill one.
WORKER = """
import os, pathlib
from duolect.cli import main
pathlib.Path(f"rank-{os.environ['RANK']}").write_text(str(os.getpid()))
main()
"""

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="names the loopback interface")


def torchrun(folder, *arguments):
    (folder / "worker.py").write_text(WORKER)
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    settings = [f"--set={name}={value}" for name, value in SETTINGS.items()]
    common = ["--source=de", "--target=en", "--device=cpu", "--json", *settings]
    return subprocess.Popen(
        [*launcher, "--local-addr=127.0.0.1", "worker.py", *map(str, arguments), *common],
        cwd=folder,
        stdout=subprocess.PIPE,
        env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"},
    )


def summary_of(process):
    output, _ = process.communicate(timeout=300)
    assert process.returncode == 0
    return json.loads(output)  # one object, since one process writes


def assert_same_weights(first, second):
    ours, theirs = (safetensors.numpy.load(weights_in(path)) for path in (first, second))
    for name, values in ours.items():
        np.testing.assert_array_equal(values, theirs[name])


def test_two_processes_update_as_one_with_twice_the_batch_even_if_one_is_killed(
    tmp_path, corpus, train
):
    arguments, history = ("train", corpus, "--steps=100", "--out=two"), tmp_path / "two.run"
    arguments += ("--set=validations=10",)
    with torchrun(tmp_path, *arguments) as process:
        while sum(path.read_text().count("\n") for path in history.glob("history.jsonl")) < 3:
            assert process.poll() is None
            time.sleep(0.01)
        os.kill(int((tmp_path / "rank-1").read_text()), signal.SIGKILL)
    assert process.returncode != 0
    assert 30 <= summary_of(torchrun(tmp_path, *arguments))["resumed_from_step"] < 100
    one = train(steps=100, settings=SETTINGS | {"accumulation": 2, "validations": 10})
    assert_same_weights(tmp_path / "two", one.path)


def test_two_processes_share_the_e_step(tmp_path, corpus, pairs):
    plain = write_sides(tmp_path / "plain", pairs[300:360])
    mono = [f"{language}={plain}.{language}" for language in ("de", "en")]
    options = ["--steps=8", "--rounds=1", "--out=two", *(f"--mono={each}" for each in mono)]
    two = summary_of(torchrun(tmp_path, "cotrain", corpus, *options))
    one = duolect.cotrain(
        corpus,
        source="de",
        target="en",
        mono=mono,
        steps=8,
        rounds=1,
        out=tmp_path / "one",
        device="cpu",
        settings=SETTINGS | {"accumulation": 2},
    )
    assert two["rounds"] == [each.model_dump() for each in one.record.rounds]
    assert_same_weights(tmp_path / "two", one.path)
