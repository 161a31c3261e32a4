"""The E-step of joint EM: a sample of monolingual text becomes synthetic pairs."""

import itertools
import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

from duolect.corpus.pair import Pair
from duolect.corpus.sampling import sample_of
from duolect.corpus.spool import interleaved, read_pairs
from duolect.cotraining.dictionary import AlignedWords, Dictionary
from duolect.cotraining.settings import EmSettings
from duolect.cotraining.synthesis import fault_of, generator, hidden_sources, noised
from duolect.models.direction import Direction
from duolect.models.networks import weights_of
from duolect.models.seq2seq import Network
from duolect.translation.choosing import EngineChoice
from duolect.translation.route import Route
from duolect.workflows.fitting import Fitting, Networks
from duolect.workflows.teaching import REAL_PAIRS, TeachingJob, Workshop

Maker = Callable[[Direction, list[str]], list[Pair]]  # of pairs with these targets

_ALIGNED_PAIRS = 30_000


class Expectation:
    def __init__(self, job: TeachingJob, fitting: Fitting) -> None:
        self._job, self._fitting, self._config = job, fitting, fitting.plan.config
        self._pools = job.pools(fitting.run.work)
        self._sieves = job.sieves(fitting.run.work, fitting.prepared, self._config)
        self._real = sample_of(read_pairs(fitting.run.work / REAL_PAIRS), _ALIGNED_PAIRS)

    @property
    def sentences(self) -> int:
        return sum(map(len, self._pools.values()))

    def run(
        self, folder: Path, make: Maker, count: int, number: int, seconds: float
    ) -> tuple[Workshop, Counter[str]]:
        """Work on a fresh sample of `count` sentences, the languages in turn, while time lasts."""
        streams, dropped, deadline = [], Counter[str](), time.monotonic() + seconds
        for place, name in enumerate(sorted(self._pools, key=lambda name: len(self._pools[name]))):
            share = min(len(self._pools[name]), -(-count // (len(self._pools) - place)))
            count -= share
            way = next(way for way in self._job.directions if way.target == name)
            blocks = self._sieves[name].blocks(self._sample(name, share, number), dropped)
            streams.append(map(partial(partial, make, way), blocks))
        streams = streams[:: -1 if number % 2 else 1]  # if time is short, the first gets more
        workshop = Workshop(folder, self._job.team)
        workshop.make(interleaved(streams), lambda: time.monotonic() < deadline)
        return workshop, dropped

    def _sample(self, language: str, count: int, number: int) -> Iterator[str]:
        """Each round starts at another place, so that one cut short does not favour the top."""
        sample = partial(self._pools[language].sample, count, self._seed(number))
        start = random.Random(self._seed(number)).randint(0, count)
        return itertools.chain(
            itertools.islice(sample(), start, None), itertools.islice(sample(), start)
        )

    def _seed(self, number: int) -> int:
        return 1000 * self._config.training.seed + number

    def glosser(self) -> Maker:
        """Word by word, which needs no network."""
        forward = self._job.directions[0]
        backward = self.dictionary.reversed()

        def make(way: Direction, sentences: list[str]) -> list[Pair]:
            gloss = (backward if way == forward else self.dictionary).gloss
            return [Pair(gloss(text), text, way, synthetic=True) for text in sentences]

        return _with_denoising(make, self._config.em.denoising, 0)

    def back_translator(self, networks: Networks, settings: EmSettings, number: int) -> Maker:
        routes = {
            route.direction: generator(route, settings, self._seed(number))
            for directions, network in networks.items()
            for route in self.routes(network, directions)
        }

        def make(way: Direction, sentences: list[str]) -> list[Pair]:
            return hidden_sources(routes[way.reversed()], sentences, settings)

        return _with_denoising(make, settings.denoising, number)

    def routes(self, network: Network, directions: Sequence[Direction]) -> list[Route]:
        """On the fastest engine that can run `network` as it is now."""
        choice = EngineChoice(
            "auto", self._job.device, self._job.options.threads, samples_by_batch=True
        )
        saved = self._config.model, weights_of(network)
        return self._fitting.routes(choice.engine(self._fitting.prepared.codec, saved), directions)

    def fit_to_learn(self, pairs: Iterable[Pair], dropped: Counter[str]) -> Iterator[Pair]:
        for pair in pairs:
            if fault := fault_of(pair, self._ratios[pair.direction]):
                dropped[fault] += 1
            else:
                yield pair

    @cached_property
    def _ratios(self) -> Mapping[Direction, float]:
        sample, forward = [*self._fitting.prepared.valid, *self._real], self._job.directions[0]
        ratio = sum(len(pair.target) for pair in sample) / sum(len(pair.source) for pair in sample)
        return {forward: ratio, forward.reversed(): 1 / ratio}

    @cached_property
    def aligned(self) -> AlignedWords:
        return AlignedWords.of(self._real)

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary.learn(self._real, self.aligned)


def _with_denoising(make: Maker, share: float, number: int) -> Maker:
    def both(way: Direction, sentences: list[str]) -> list[Pair]:
        draw = random.Random(f"{number} {sentences[0]}")
        chosen = draw.sample(sentences, round(share * len(sentences)))
        return make(way, sentences) + [noised(sentence, way, draw) for sentence in chosen]

    return both
