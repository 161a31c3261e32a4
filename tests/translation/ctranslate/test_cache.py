import multiprocessing
import os
import subprocess
import sys

import pytest
from engines import write_model

import duolect
from duolect import InputError
from duolect.translation.ctranslate import cache, opening

SOURCE = "Der Hund sieht die Katze."


@pytest.fixture(autouse=True)
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("DUOLECT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(opening, "_LEAST_CACHED_BYTES", 0)
    return lambda: sorted((tmp_path / "cache" / "ctranslate2").glob("*"))


def translated(path, engine="ctranslate2"):
    return duolect.load(path, engine=engine, device="cpu").translate(SOURCE, beam=1, raw=True)


def test_a_model_is_converted_once_and_its_folder_is_not_written(tmp_path, entries, monkeypatch):
    path = write_model(tmp_path / "model", "own")
    before, first = sorted(path.iterdir()), translated(path)
    monkeypatch.delattr(opening, "model_file")
    assert translated(path) == first
    assert (len(entries()), sorted(path.iterdir())) == (1, before)


def test_new_weights_in_the_same_folder_are_never_served_the_old_conversion(tmp_path):
    first = translated(write_model(tmp_path / "model", "own"))
    path = write_model(tmp_path / "model", "own", seed=1)
    assert first != translated(path) == translated(path, "torch")


@pytest.mark.parametrize(("damage", "message"), [(b"", "cut short"), (None, "missing")])
def test_damaged_weights_are_named_though_their_conversion_is_whole(tmp_path, damage, message):
    translated(path := write_model(tmp_path / "model", "own"))
    (weights,) = path.glob("*.safetensors")
    weights.unlink() if damage is None else weights.write_bytes(damage)
    with pytest.raises(InputError, match=message):
        translated(path)


@pytest.mark.parametrize("name", ["model.bin", "config.json", "shared_vocabulary.json"])
def test_a_damaged_entry_is_made_anew(tmp_path, entries, name):
    first = translated(path := write_model(tmp_path / "model", "own"))
    whole = (file := entries()[0] / name).read_bytes()
    file.write_bytes(whole[: len(whole) // 2])
    assert (translated(path), file.read_bytes()) == (first, whole)


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "cache").write_text("a file")
    path = write_model(tmp_path / "model", "own")
    assert translated(path) == translated(path, "torch")


def test_of_two_writers_the_first_stays(entries):
    for content in (b"first", b"second"):
        cache.store(cache.entry_for("same"), {"model.bin": content})
    assert [(entry / "model.bin").read_bytes() for entry in entries()] == [b"first"]


@pytest.mark.parametrize(("bound", "value"), [("_MOST_ENTRIES", 3), ("_MOST_BYTES", 30)])
def test_what_was_used_longest_ago_goes(entries, monkeypatch, bound, value):
    monkeypatch.setattr(cache, bound, value)
    made = [cache.entry_for(number) for number in range(4)]
    for number, entry in enumerate(made):
        cache.store(entry, {"model.bin": bytes(10)})
        os.utime(entry, (number, number))
        assert cache.is_stored(made[0])
        (abandoned := entry.parent / f".draft-{number}").mkdir()
        os.utime(abandoned, (0, 0))
    assert entries() == sorted([made[0], *made[2:], abandoned])


def test_converting_and_translating_import_no_pytorch(tmp_path):
    path = write_model(tmp_path / "model", "marian")
    script = (
        "import sys, duolect; duolect.load(sys.argv[1], device='cpu').translate('Der Hund.');"
        "print({'torch', 'transformers'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert done.stdout == "set()\n", done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_model_works_on_both_sides_of_a_fork(tmp_path):
    model = duolect.load(write_model(tmp_path / "model", "own"), device="cpu")
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(model.translate(SOURCE)), daemon=True)
    child.start()
    assert answers.get(timeout=60) == model.translate(SOURCE)
