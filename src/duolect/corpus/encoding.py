"""From pairs to ids, and to a token store."""

import itertools
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from duolect.corpus.balance import Balance
from duolect.corpus.copying import with_copy_lessons
from duolect.corpus.pair import Pair
from duolect.corpus.settings import CorpusSettings
from duolect.corpus.spool import in_blocks
from duolect.corpus.store import TokenStore
from duolect.models.example import Example
from duolect.text.codec import Codec


@dataclass
class Encoder:
    """It leaves out what is too long, and adds lessons in copying."""

    codec: Codec
    settings: CorpusSettings
    dropped: Counter[str]
    both_ways: bool = False
    replayed: Container[str] = ()  # names of corpora
    pairs: int = 0  # that were stored

    def write(self, folder: Path, pairs: Iterable[Pair]) -> TokenStore:
        return Balance(self.settings, self.replayed).write(folder, pairs, self.examples)

    def examples(self, pairs: Iterable[Pair]) -> Iterator[Example]:
        fitting = self._fitting(pairs)
        return with_copy_lessons(fitting, self.codec) if self.settings.teach_copying else fitting

    def _fitting(self, pairs: Iterable[Pair]) -> Iterator[Example]:
        for block in in_blocks(pairs):
            examples = encode_pairs(each_way(block, self.both_ways), self.codec)
            for number in range(len(block)):
                ways = examples[number :: len(block)]
                if max(example.length for example in ways) > self.settings.max_tokens:
                    self.dropped["too long"] += 1
                else:
                    self.pairs += 1
                    yield from ways


def each_way(pairs: list[Pair], both_ways: bool) -> list[Pair]:
    return pairs + [pair.reversed() for pair in pairs if both_ways]


def encode_pairs(pairs: Iterable[Pair], codec: Codec) -> list[Example]:
    examples: list[Example] = []
    for (way, synthetic), run in itertools.groupby(pairs, attrgetter("direction", "synthetic")):
        block = list(run)
        texts, contexts = [pair.source for pair in block], [pair.context for pair in block]
        sources = codec.encode_sources(texts, way, contexts, synthetic=synthetic)
        targets = codec.encode_targets([pair.target for pair in block], way)
        examples += map(Example, sources, targets, (pair.weight for pair in block))
    return examples
