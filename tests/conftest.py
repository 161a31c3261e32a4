import os
import shutil

# Test processes run side by side, and threads that wait on each other would starve them.
os.environ["OMP_NUM_THREADS"] = "1"
# The hub's client reads this on import. The hub of the tests is local, and needs no user's value.
os.environ["HF_HUB_ETAG_TIMEOUT"] = "10"

import pytest
from filelock import FileLock
from hypothesis import settings
from support import write_sides

import duolect
from duolect.corpus.generated import generate_pairs

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["DUOLECT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def pairs():
    """Generated German and English. `model` trains on the first 2,000 and never sees the rest."""
    return generate_pairs(2_100)


@pytest.fixture
def corpus(tmp_path, pairs):
    """The prefix of a small corpus that a test may change."""
    return write_sides(tmp_path / "train", pairs[:200])


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory, pairs):
    """A model that translates the generated language well, both ways. Do not change it."""
    root = tmp_path_factory.getbasetemp()
    shared = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    with FileLock(shared / "model.lock"):
        data = write_sides(shared / "generated", pairs[:2_000])
        duolect.train(
            data,
            source="de",
            target="en",
            out=shared / "model",
            both_ways=True,
            steps=350,
            device="cpu",
            settings={"width": 64, "dropout": 0, "batch_tokens": 512},
        )
    return shared / "model"


@pytest.fixture(scope="session")
def model(model_folder):
    return duolect.load(model_folder, device="cpu")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def train(tmp_path, corpus):
    """A quick `duolect.train` of `corpus` into `tmp_path / "model"`. Keywords override."""

    def quick(data=corpus, settings=(), **options):
        small = {"width": 16, "batch_tokens": 128, "validations": 1, **dict(settings)}
        defaults = {"source": "de", "target": "en", "out": tmp_path / "model", "steps": 4}
        return duolect.train(data, settings=small, **{**defaults, "device": "cpu", **options})

    return quick
