"""Pairs that a trained model makes from plain text."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from duolect.corpus.mixing import Ingredient
from duolect.corpus.monolingual import MonolingualFile
from duolect.corpus.pair import Pair
from duolect.corpus.sampling import sample_of
from duolect.models.direction import Direction
from duolect.translation.loading import Model
from duolect.workflows.job import Training


def translated_sample(
    model: Path, file: MonolingualFile, direction: Direction, most: int, options: Training
) -> Ingredient:
    """Up to `most` sentences of `file`, which `model` translates when they are read."""

    def read(_: Counter[str]) -> Iterator[Pair]:
        sources = sample_of(file.sentences(), most)
        teacher = Model(model, options.device, options.threads)
        targets = teacher.translate(sources, **direction._asdict())
        return (Pair(*texts, direction) for texts in zip(sources, targets, strict=True))

    return Ingredient(file.path.name, direction, read, files=(file.path,), encoding=file.encoding)
