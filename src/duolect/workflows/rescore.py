"""`duolect rescore`: how probable a model finds given translations."""

from collections import Counter
from collections.abc import Iterator, Sequence

from duolect.corpus.pair import Pair, sides_of
from duolect.corpus.reading import Data, find_corpora
from duolect.corpus.spool import in_blocks
from duolect.files import PathLike
from duolect.translation.analysis import PairScore
from duolect.translation.translator import Translator
from duolect.workflows.load import opened


def rescore(
    model: PathLike | Translator,
    data: Data | Sequence[Data],
    *,
    source: str | None = None,
    target: str | None = None,
    ensemble: Sequence[PathLike] = (),
    encoding: str | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Iterator[tuple[Pair, PairScore]]:
    """Stream each pair of `data` with its score and the probability of each token."""
    translator = opened(model, device, threads, ensemble)
    for corpus in find_corpora(data, translator.route(target, source).direction, encoding):
        for pairs in in_blocks(corpus.pairs(Counter())):
            sources, targets = sides_of(pairs)
            yield from zip(
                pairs, translator.score_pairs(sources, targets, target, source), strict=True
            )
