"""The command, from start to stop."""

import json
import os
import signal
import socket
import subprocess

import httpx
import pytest
from support import COMMAND

import duolect


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to send")
def test_the_command_serves_on_loopback_and_stops_cleanly(model_folder, model, pairs):
    command = [*COMMAND, "serve", model_folder, "--port", "0", "--api-key", "sesame", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            fields = {"q": pairs[2_000].source, "source": "de", "target": "en", "api_key": "sesame"}
            answer = httpx.post(f"{url}/translate", params=fields, trust_env=False, timeout=60)
        finally:
            server.send_signal(signal.SIGTERM)
        assert server.communicate(timeout=60) == (b"", b"")
    assert server.returncode == 0
    assert url.startswith("http://127.0.0.1:")
    assert answer.json()["translatedText"] == model.translate(fields["q"], target="en")


def test_bad_input_is_named_before_serving(model, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for models, settings, cause in (
            (model, {"port": taken.getsockname()[1]}, "another --port"),
            (model, {"port": 70_000}, "port cannot be"),
            (model, {"qeue": 1}, "Did you mean queue"),
            (model, {"knowledge": ["facts.tsv"]}, "is for chatbots"),
            (model, {"glossary": tmp_path / "terms.csv"}, "is not a file"),
            (tmp_path, {}, "has no model.json"),
            ([], {}, "at least one model"),
        ):
            with pytest.raises(duolect.InputError, match=cause):
                duolect.serve(models, background=True, **settings)
