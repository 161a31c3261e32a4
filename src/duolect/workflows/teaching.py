"""What the jobs share in which a model makes pairs from plain text."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from duolect.corpus.mixing import Ingredient
from duolect.corpus.monolingual import MonolingualFile, Pool
from duolect.corpus.overlap import SentenceSet
from duolect.corpus.pair import Pair
from duolect.corpus.preparation import Preparation, Prepared, Texts, by_language
from duolect.corpus.sampling import sample_of
from duolect.corpus.sieve import Sieve, language_among, require_language, with_parts
from duolect.corpus.spool import in_blocks, read_pairs, write_pairs
from duolect.files import replacing
from duolect.models.direction import Direction
from duolect.text.codec import Codec
from duolect.text.normalisation import Normalisation
from duolect.training.team import Team
from duolect.translation.loading import Model
from duolect.workflows.config import Config
from duolect.workflows.job import Job, Training

REAL_PAIRS = "real.pairs"  # in the work folder
_CHECKED_SENTENCES = 2_000
_VOCABULARY_SENTENCES = 30_000  # of each language
_LONGER = 1.5  # by this factor, a sentence may exceed the longest that the pairs teach


@dataclass(kw_only=True)
class TeachingJob(Job):
    """A job that has monolingual text besides its pairs."""

    mono: Sequence[MonolingualFile]

    def __post_init__(self) -> None:
        given = self.mix[0].direction
        super().__post_init__()
        names = dict(zip(given, self.mix[0].direction, strict=True))  # a start has its own
        self.mono = [replace(file, language=names[file.language]) for file in self.mono]
        self.inputs = [*self.inputs, *((f"mono {f.language}", f.path) for f in self.mono)]
        self.named = {**self.named, "--mono": [f"{f.language}={f.path}" for f in self.mono]}

    @property
    def mono_languages(self) -> list[str]:
        return sorted({file.language for file in self.mono})

    def pools(self, work: Path) -> dict[str, Pool]:
        return {name: Pool(work / f"mono-{n}.txt") for n, name in enumerate(self.mono_languages)}

    def mono_lines(self, work: Path) -> int:
        return sum(map(len, self.pools(work).values()))

    def preparation(self, work: Path, dropped: Counter[str]) -> Preparation:
        for number, language in enumerate(self.mono_languages):
            own = [file.sentences() for file in self.mono if file.language == language]
            Pool.write(work / f"mono-{number}.txt", itertools.chain.from_iterable(own))
        return replace(super().preparation(work, dropped), kept_pairs=work / REAL_PAIRS)

    def codec(self, work: Path, texts: Texts, how: Normalisation) -> Codec:
        paired = self.language_samples(texts)
        for file in self.mono if self.asked.corpus.applies("wrong language") else ():
            first = itertools.islice(file.sentences(), 10 * _CHECKED_SENTENCES)
            sample = how.apply(sample_of(first, _CHECKED_SENTENCES), file.language)
            require_language(file, sample, paired)
        more = {
            name: [*texts[name], *how.apply([*pool.sample(_VOCABULARY_SENTENCES)], name)]
            for name, pool in self.pools(work).items()
        }
        return super().codec(work, {**texts, **more}, how)

    def language_samples(self, texts: Texts) -> Texts:
        """Sentences that show what each language looks like, given those of the pairs."""
        return texts

    def sieves(self, work: Path, prepared: Prepared, config: Config) -> dict[str, Sieve]:
        held_out, how = SentenceSet(), prepared.normalisation
        held_out.add(with_parts(prepared.valid))
        for corpus in (*self.valid, *self.test):
            for block in in_blocks(corpus.read(Counter())):
                held_out.add(with_parts(corpus.normalised(block, how)))
        real = sample_of(read_pairs(work / REAL_PAIRS), _CHECKED_SENTENCES)
        paired, is_checked = (
            self.language_samples(by_language(real)),
            config.corpus.applies("wrong language"),
        )
        longest = min(config.corpus.max_tokens, round(_LONGER * config.search.longest_source))
        known = {name: language_among(paired, name) for name in paired if is_checked}
        return {
            name: Sieve(name, how, prepared.codec.source, longest, held_out, known.get(name))
            for name in self.mono_languages
        }


@dataclass(frozen=True)
class Workshop:
    """A folder of pairs that are made block by block, so that a killed run loses one block."""

    folder: Path
    team: Team

    def make(
        self,
        blocks: Iterable[Callable[[], list[Pair]]],
        has_time: Callable[[], bool] = lambda: True,
    ) -> None:
        """The processes take the blocks in turn. Those that there is no time for are left out."""
        for group in in_blocks(enumerate(blocks), self.team.size):
            paths = [self._path(number) for number, _ in group]
            if self.team.lead(paths[-1].exists):
                continue
            if not self.team.lead(has_time):
                return
            own = [work() for _, work in group[self.team.rank :][:1]]
            made = list(itertools.chain.from_iterable(self.team.gathered(own)))
            self.team.lead(partial(self._write, paths, made))

    def _write(self, paths: list[Path], blocks: list[list[Pair]]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        for path, pairs in zip(paths, blocks, strict=True):
            with replacing(path) as unfinished:
                write_pairs(unfinished, pairs)

    def _path(self, number: int) -> Path:
        return self.folder / f"block-{number}.pairs"

    def pairs(self) -> Iterator[Pair]:
        paths = itertools.takewhile(Path.exists, map(self._path, itertools.count()))
        return itertools.chain.from_iterable(map(read_pairs, paths))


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
