"""`duolect demo`: the whole job, on a corpus that a small grammar generates."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from duolect.corpus.generated import generate_pairs
from duolect.corpus.pair import Pair
from duolect.files import PathLike, write_atomically
from duolect.training.observer import Observer
from duolect.workflows.evaluate import Evaluation, evaluate
from duolect.workflows.train import train

log = logging.getLogger(__name__)

_TRAINING_PAIRS, _TEST_PAIRS, _SHOWN = 8_000, 500, 5


@dataclass(frozen=True)
class Demo:
    samples: list[tuple[str, str]]  # test sentences, and what the model made of them
    scores: Evaluation


def demo(
    out: PathLike | None = None,
    *,
    steps: int = 600,
    device: str = "auto",
    threads: int | None = None,
    overwrite: bool = False,
    observers: Sequence[Observer] = (),
) -> Demo:
    """Generate a corpus, train, translate and score. The model is kept only if `out` is given."""
    log.info("The corpus comes from a small grammar, so scores are far above those on real text.")
    pairs = generate_pairs(_TEST_PAIRS + _TRAINING_PAIRS)
    with TemporaryDirectory(prefix="duolect-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        for name, part in (("test", pairs[:_TEST_PAIRS]), ("train", pairs[_TEST_PAIRS:])):
            _write(folder / f"{name}.tsv", part)
        model = train(
            folder / "train.tsv",
            source="de",
            target="en",
            out=out or folder / "de-en",
            steps=steps,
            device=device,
            threads=threads,
            overwrite=overwrite,
            observers=observers,
        )
        scores = evaluate(model, folder / "test.tsv")
    assert isinstance(scores, Evaluation)
    sources = [pair.source for pair in pairs[:_SHOWN]]
    return Demo(list(zip(sources, model.translate(sources), strict=True)), scores)


def _write(path: Path, pairs: list[Pair]) -> None:
    write_atomically(path, "de\ten\n" + "".join(f"{p.source}\t{p.target}\n" for p in pairs))
