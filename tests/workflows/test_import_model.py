import json
import shutil
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import safetensors.torch
import torch
from huggingface_hub import constants
from published import marian, nllb
from support import run, weights_in, write_sides

import duolect
from duolect.decoding.request import Query
from duolect.models.folder import ModelFolder

COMMIT = "c0ffee" * 6 + "0123"


@pytest.fixture(scope="module")
def theirs(tmp_path_factory):
    return marian(tmp_path_factory.mktemp("marian"))


@pytest.fixture(scope="module")
def original(theirs, tmp_path_factory):
    saved = theirs.save(tmp_path_factory.mktemp("saved"))
    (saved / "README.md").write_text("---\nlicense: cc-by-nc-4.0\n---\nA model.\n")
    return saved


@pytest.fixture
def saved(original, tmp_path):
    """A checkpoint that a test may change."""
    return shutil.copytree(original, tmp_path / "published")


def edit_json(path, **changes):
    path.write_text(json.dumps({**json.loads(path.read_bytes()), **changes}))


def edit_weights(folder, changes):
    path = folder / "model.safetensors"
    tensors = safetensors.torch.load(path.read_bytes()) | changes
    path.write_bytes(safetensors.torch.save({k: v for k, v in tensors.items() if v is not None}))


def as_bin(folder, content):
    (folder / "model.safetensors").unlink()
    torch.save(content, folder / "pytorch_model.bin")


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-50])


def directions_of(folder):
    return list(map(str, ModelFolder(folder).read_manifest().directions))


def test_the_command_writes_a_model_whose_card_names_its_origin(saved, tmp_path):
    done = run("import", saved, "--out", tmp_path / "out", "--json")
    assert json.loads(done.stdout)["languages"] == ["de", "en"]
    assert "forbids commercial use" in done.stderr
    card = (tmp_path / "out" / "README.md").read_text()
    assert "| Model | published |" in card
    assert "| Licence | cc-by-nc-4.0 |" in card
    assert str(tmp_path) not in card + (tmp_path / "out" / "model.json").read_text()


def test_shards_and_bin_files_give_the_same_model(theirs, saved, tmp_path):
    expected = weights_in(duolect.import_model(saved, out=tmp_path / "plain"))
    sharded = theirs.save(tmp_path / "sharded", max_shard_size="50KB")
    assert len(list(sharded.glob("*.safetensors"))) > 2
    as_bin(saved, theirs.model.state_dict())  # with every tied copy, and the position tables
    for folder in (sharded, saved):
        assert weights_in(duolect.import_model(folder, out=f"{folder}.out")) == expected


@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16])
def test_half_precision_becomes_float32(theirs, saved, tmp_path, precision):
    state = {name: tensor.to(precision) for name, tensor in theirs.model.state_dict().items()}
    as_bin(saved, state)
    found = safetensors.torch.load(weights_in(duolect.import_model(saved, out=tmp_path / "out")))
    torch.testing.assert_close(found["embedding.weight"], state["lm_head.weight"].float())


def test_an_output_layer_that_an_old_conversion_left_untrained_is_tied(theirs, saved, tmp_path):
    def imported(output):
        edit_weights(saved, {"lm_head.weight": output})
        out = duolect.import_model(saved, out=tmp_path / "out", overwrite=True)
        return safetensors.torch.load(weights_in(out))

    table = theirs.model.lm_head.weight.detach()
    noise = torch.randn(table.shape, generator=torch.Generator().manual_seed(1)) * 0.02
    tied = imported(noise)
    assert "output.weight" not in tied
    torch.testing.assert_close(tied["embedding.weight"], table)
    torch.testing.assert_close(imported(table + noise)["output.weight"], table + noise)


def test_marian_scores_only_its_targets_pieces_unless_it_writes_others(tmp_path):
    theirs = marian(tmp_path)
    ids, tokenizer = theirs.tokenizer.encoder, theirs.tokenizer
    theirs.model.resize_token_embeddings(len(ids) + 99, mean_resizing=False)  # ids with no piece
    written = {ids[each] for each in tokenizer.spm_target.encode("The dog runs.", out_type=str)}
    german = max(tokenizer.spm_source.encode("Der Hund läuft.", out_type=str), key=len)

    def imported():
        out = duolect.import_model(
            theirs.save(tmp_path / "saved"), out=tmp_path / "out", overwrite=True
        )
        return duolect.load(out, engine="ctranslate2-int8")

    model = imported()
    listed = model.route().shortlist.ids
    assert written <= listed
    assert ids[german] not in listed
    source = model.route().encode(["Die Katze singt."])[0]
    (found,) = model.route().engine.search([Query(source)], model.route().search)
    allowed = {*listed, *source} - set(model.route().codec.target.silent_ids)
    assert all(allowed.issuperset(each.ids) for each in found)
    theirs.model.final_logits_bias[0, ids[german]] = 20
    assert german.strip("▁") in imported().translate("Die Katze singt.")


def test_a_bin_file_that_would_run_code_is_not_opened(saved, tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    as_bin(saved, {"model.shared.weight": Touches()})
    with pytest.raises(duolect.InputError, match="more than weights"):
        duolect.import_model(saved, out=tmp_path / "out")
    assert not (tmp_path / "ran").exists()


FC1 = "model.encoder.layers.0.fc1.weight"
FAULTS = {
    "architecture 't5'": lambda f: edit_json(f / "config.json", model_type="t5"),
    "activation 'mish'": lambda f: edit_json(f / "config.json", activation_function="mish"),
    "d_model cannot be 'wide'": lambda f: edit_json(f / "config.json", d_model="wide"),
    "config.json implies": lambda f: edit_json(f / "config.json", encoder_ffn_dim=64),
    "has no place for": lambda f: edit_json(f / "config.json", encoder_layers=1),
    "no config.json": lambda f: (f / "config.json").unlink(),
    "no target.spm": lambda f: (f / "target.spm").unlink(),
    "no model.safetensors": lambda f: (f / "model.safetensors").unlink(),
    "vocab.json is cut short": lambda f: cut_short(f / "vocab.json"),
    "source.spm is no SentencePiece": lambda f: cut_short(f / "source.spm"),
    "model.safetensors is cut short": lambda f: cut_short(f / "model.safetensors"),
    "git lfs pull": lambda f: (f / "source.spm").write_text("version https://git-lfs.github.com"),
    "ids up to 9999": lambda f: edit_json(f / "vocab.json", stray=9999),
    "lack encoder.layers.0.fc1.weight": lambda f: edit_weights(f, {FC1: None}),
    "quantised": lambda f: edit_weights(f, {FC1: torch.ones(48, 32, dtype=torch.int8)}),
    "not numbers": lambda f: edit_weights(f, {FC1: torch.full((48, 32), torch.nan)}),
    "learnt positions": lambda f: edit_weights(
        f, {"model.encoder.embed_positions.weight": torch.ones(9, 32)}
    ),
    "files of its own folder": lambda f: (
        (f / "model.safetensors").rename(f.parent / "outside.safetensors"),
        (f / "model.safetensors.index.json").write_text(
            json.dumps({"weight_map": {FC1: "../outside.safetensors"}})
        ),
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named_and_leaves_no_folder(saved, tmp_path, message):
    FAULTS[message](saved)
    with pytest.raises(duolect.InputError, match=message):
        duolect.import_model(saved, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_save_that_fails_leaves_no_folder(saved, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(ModelFolder, "commit", fail)
    with pytest.raises(OSError, match="No space"):
        duolect.import_model(saved, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_only_a_model_is_replaced_and_only_if_that_is_allowed(saved, tmp_path):
    out = duolect.import_model(saved, out=tmp_path / "out")
    with pytest.raises(duolect.InputError, match="--overwrite"):
        duolect.import_model(saved, out=out)
    assert duolect.import_model(saved, out=out, overwrite=True) == out
    with pytest.raises(duolect.InputError, match="not a model"):
        duolect.import_model(saved, out=saved, overwrite=True)
    with pytest.raises(duolect.InputError, match="duolect import"):
        duolect.load(saved)


@pytest.mark.parametrize(
    ("name", "stated", "listed", "asked", "expected"),
    [
        ("x", ("deu", "eng"), "", {}, ["de-en"]),
        ("x", ("fr+es", "en"), "", {}, ["fr-en", "es-en"]),
        ("x", ("roa", "eng"), "[it, ca, en]", {}, ["it-en", "ca-en"]),
        ("x", ("roa", "eng"), "[it, ca, en]", {"source": "Catalan"}, ["ca-en"]),
        ("x", ("fiu", "eng"), "", {"source": "fi,hu"}, ["fi-en", "hu-en"]),
        ("opus-mt-tc-big-fi-en", ("models/fi", None), "", {}, ["fi-en"]),
        ("x", (None, None), "", {}, ["source-target"]),
        ("x", (None, None), "", {"source": "qaa", "target": "en"}, ["qaa-en"]),
    ],
)
def test_languages_come_from_the_tokenizer_the_name_the_card_or_the_user(
    saved, tmp_path, name, stated, listed, asked, expected
):
    edit_json(saved / "tokenizer_config.json", source_lang=stated[0], target_lang=stated[1])
    (saved / "README.md").write_text(f"---\nlanguage: {listed}\n---\n")
    out = duolect.import_model(saved.rename(tmp_path / name), out=tmp_path / "out", **asked)
    assert directions_of(out) == expected


def test_a_language_that_the_model_lacks_is_refused(saved, tmp_path):
    with pytest.raises(duolect.InputError, match=r"does not read fr\. Choose from: de"):
        duolect.import_model(saved, out=tmp_path / "out", source="fr")


def test_nllb_keeps_all_directions_in_a_small_manifest_from_either_kind_of_tokenizer(tmp_path):
    model = nllb(tmp_path)
    saved = model.save(tmp_path / "saved")
    first = duolect.import_model(saved, out=tmp_path / "first")
    assert len(directions_of(first)) == 202 * 201
    assert {"de-en", "zh-Hans-ace-Arab"} < set(directions_of(first))
    assert (first / "model.json").stat().st_size < 20_000
    (saved / "tokenizer.json").unlink()
    shutil.copy(tmp_path / "sentencepiece.bpe.model", saved)
    (saved / "added_tokens.json").write_text(json.dumps(model.tokenizer.get_added_vocab()))
    second = duolect.import_model(saved, out=tmp_path / "second", source="de", target="en")
    routes = (duolect.load(each, engine="torch").route("en", "de") for each in (first, second))
    expected = model.inputs(["Der Hund läuft."])["input_ids"].tolist()
    assert [route.encode(["Der Hund läuft."]) for route in routes] == [expected] * 2


def test_a_word_that_was_added_to_the_tokenizer_is_read_as_one_piece(tmp_path):
    model = marian(tmp_path)
    model.tokenizer.add_tokens(["Quokka"])
    model.model.resize_token_embeddings(len(model.tokenizer), mean_resizing=False)
    out = duolect.import_model(model.save(tmp_path / "saved"), out=tmp_path / "out")
    expected = model.inputs(["Der Quokka läuft."])["input_ids"].tolist()
    assert duolect.load(out, engine="torch").route().encode(["Der Quokka läuft."]) == expected


@pytest.fixture
def hub(saved, tmp_path, monkeypatch):
    """A hub on this machine that has `saved` as maker/model."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked.append(self.path)
            name, _, rest = self.path[1:].partition("/resolve/")
            file = saved / rest.partition("/")[2]
            content = file.read_bytes() if name == "maker/model" and file.is_file() else b""
            self.send_response(server.status or (200 if content else 404))
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", f'"{sha256(content).hexdigest()}"')
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.status = [], None
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setenv("DUOLECT_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    yield server
    server.shutdown()
    server.server_close()


def test_a_hub_name_works_as_a_model_and_is_fetched_once(hub, saved):
    model = duolect.load("maker/model", engine="torch")
    assert weights_in(model.path) == weights_in(duolect.import_model(saved, out="local"))
    assert (model.manifest.origin.name, model.manifest.origin.revision) == ("maker/model", COMMIT)
    hub.asked.clear()
    assert duolect.load("maker/model", engine="torch").path == model.path
    assert not hub.asked


def test_a_revision_is_asked_for_and_every_file_comes_from_its_commit(hub):
    duolect.import_model("maker/model@v1.0", out="out")
    revisions = {path.split("/")[5]: path.split("/")[4] for path in hub.asked[::-1]}
    assert revisions.pop("config.json") == "v1.0"
    assert set(revisions.values()) == {COMMIT}


@pytest.mark.parametrize(
    ("status", "message"),
    [(404, "no such model"), (403, "hf auth login"), (503, r"cannot be reached \(status 503\)")],
)
def test_a_hub_that_fails_is_named(hub, tmp_path, status, message):
    hub.status = status
    with pytest.raises(duolect.InputError, match=message):
        duolect.load("maker/model")
    assert not any(path.is_dir() for path in (tmp_path / "cache" / "models").iterdir())


def test_without_the_hub_only_what_its_client_has_cached_is_imported(hub, tmp_path):
    first = duolect.import_model("maker/model", out="first")
    hub.shutdown()
    hub.server_close()
    assert weights_in(duolect.import_model("maker/model", out="second")) == weights_in(first)
    with pytest.raises(duolect.InputError, match="cannot be reached"):
        duolect.import_model("maker/other", out="third")
    assert not (tmp_path / "third").exists()


def test_a_slip_in_a_path_is_not_sent_to_the_hub(hub, tmp_path):
    (tmp_path / "models").mkdir()
    with pytest.raises(duolect.InputError, match="is not a folder"):
        duolect.load("models/secret-project")
    assert not hub.asked


def test_an_imported_model_is_tuned_and_keeps_its_licence(original, tmp_path, pairs):
    start = duolect.import_model(original, out=tmp_path / "start")
    rare = [(pair.source, f"{pair.target} Жираф") for pair in pairs[:200]]
    tuned = duolect.train(
        write_sides(tmp_path / "own", rare),
        source="de",
        target="en",
        from_model=start,
        out=tmp_path / "tuned",
        steps=20,
        device="cpu",
        settings={"batch_tokens": 256, "validations": 1, "adam_rate": 0.003},
    )
    vocabulary = tuned.route().codec.target
    assert vocabulary.decode(vocabulary.encode("Жираф")) == "Жираф"
    assert tuned.record.valid.loss < tuned.record.before.loss
    assert "cc-by-nc-4.0" in (tuned.path / "README.md").read_text("utf-8")
