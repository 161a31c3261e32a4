import contextlib
import json
import re
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from engines import DIRECTION, KINDS, PAIRS, codec_of, write_model
from support import run

import duolect
from duolect import InputError
from duolect.interop.export import writing
from duolect.interop.export.example import Translator
from duolect.models.example import Example

SOURCES = [pair.source for pair in PAIRS[:8]]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_exported_script_gives_the_originals_text(model_folder, pairs, tmp_path):
    done = run("export", model_folder, "--out", tmp_path / "out", "--json")
    assert json.loads(done.stdout)["same"] == json.loads(done.stdout)["checked"] == 64
    sources = ["", *(pair.source for pair in pairs[2_000:2_030])]
    command = [sys.executable, "-I", tmp_path / "out" / "translate.py", "--target=en"]
    found = subprocess.run(command, input="\r\n".join(sources).encode(), capture_output=True)
    original = duolect.load(model_folder, engine="torch", device="cpu")
    expected = original.translate(sources, target="en", beam=1, raw=True)
    assert found.stdout.decode().splitlines() == expected


def test_the_readmes_own_example_runs(tmp_path, monkeypatch, capsys):
    duolect.export(write_model(tmp_path / "model", "own"), out=tmp_path / "out")
    monkeypatch.chdir(tmp_path / "out")
    exec(re.search("(?s)```python(.*?)```", (tmp_path / "out" / "README.md").read_text())[1], {})
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_every_kind_of_transformer_passes_the_check(tmp_path, kind, precision):
    (lines := tmp_path / "lines.txt").write_text("\n".join(["", *SOURCES]), encoding="utf-16")
    model = write_model(tmp_path / "model", kind)
    done = duolect.export(model, out=tmp_path / "out", precision=precision, check_with=lines)
    assert done.checked == len(SOURCES)
    assert done.same == done.checked or precision == "int8"


def test_onnx_steps_through_a_padded_batch_as_the_original_does(tmp_path):
    model, codec = write_model(tmp_path / "model", "own"), codec_of("own")
    done = duolect.export(model, out=tmp_path / "out", format="onnx")
    assert done.same == done.checked
    assert not any(b"transformer.py" in file for file in contents(tmp_path / "out").values())
    encoder, decoder = (
        onnxruntime.InferenceSession(tmp_path / "out" / f"{name}.onnx")
        for name in ("encoder", "decoder")
    )
    sources = codec.encode_sources(SOURCES, DIRECTION)
    mask = np.arange(max(map(len, sources))) < np.array([*map(len, sources)])[:, None]
    padded, mask = np.zeros(mask.shape, np.int64), mask.astype(np.int64)
    padded[mask > 0] = np.concatenate(sources)
    (memory,) = encoder.run(None, {"source": padded, "mask": mask})
    cache, target, found = memory[:, :, :, :0], [300, 310, 320, 330], []
    for last, token in zip([codec.target.start_id, *target], target, strict=False):
        given = {"token": np.full(len(sources), last, np.int64), "mask": mask, "memory": memory}
        log_probs, cache = decoder.run(None, given | {"cache": cache})
        found.append(log_probs[:, token])
    original = duolect.load(model, engine="torch", device="cpu").route().engine
    expected = original.log_probs([Example(source, target) for source in sources])
    np.testing.assert_allclose(np.transpose(found), expected, atol=1e-3)


def test_an_export_that_differs_is_not_written(tmp_path, monkeypatch):
    right = writing.model_file

    def wrong(settings, *others):
        return right(settings.model_copy(update={"activation": "swish"}), *others)

    monkeypatch.setattr(writing, "model_file", wrong)
    with pytest.raises(InputError, match="Nothing was written: the export differs"):
        duolect.export(write_model(tmp_path / "model", "own"), out=tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_only_an_export_is_replaced_and_only_if_allowed(tmp_path):
    first, out = write_model(tmp_path / "first", "own"), tmp_path / "out"
    duolect.export(first, out=out)
    (out / "notes.txt").write_text("mine")
    before = contents(out)
    duolect.export(first, out=out)
    second = write_model(tmp_path / "second", "own", names=("de-en", "../up"))
    with pytest.raises(InputError, match="--overwrite"):
        duolect.export(second, out=out)
    with pytest.raises(InputError, match="no export"):
        duolect.export(second, out=first, overwrite=True)
    assert contents(out) == before
    assert duolect.export(second, out=out, overwrite=True).folders == [
        out / "de-en",
        out / "network-2",
    ]
    assert [(out / name).exists() for name in ("notes.txt", "model.bin")] == [True, False]
    assert list(Translator(out / "network-2").about["targets"]) == ["de"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "gguf"}, "format"),
        ({"format": "onnx", "precision": "int8"}, "float32"),
        ({"check_with": "absent.txt"}, "absent.txt"),
    ],
)
def test_bad_requests_are_named(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        duolect.export(write_model(tmp_path / "model", "own"), out=tmp_path / "out", **options)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [({"architecture": "recurrent"}, "is recurrent"), ({"pointer": True}, "has a pointer")],
)
def test_a_network_that_no_export_can_hold_is_refused(train, tmp_path, settings, reason):
    with pytest.raises(InputError, match=reason):
        duolect.export(train(settings=settings).path, out=tmp_path / "out")


@pytest.mark.parametrize(("strays", "is_written"), [(1, True), (8, False)])
def test_int8_may_stray_on_an_odd_line_but_not_on_many(
    model_folder, tmp_path, monkeypatch, strays, is_written
):
    def gaps(_, texts, way):
        return [(text, 3.0 if number < strays else None) for number, text in enumerate(texts)]

    monkeypatch.setattr("duolect.interop.export.checking._Comparison.gaps", gaps)
    with contextlib.nullcontext() if is_written else pytest.raises(InputError, match="differs"):
        duolect.export(model_folder, out=tmp_path / "out", precision="int8")
    assert (tmp_path / "out").exists() == is_written
