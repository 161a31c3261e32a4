"""`duolect distill`: a small, fast student learns to write what a teacher would."""

import itertools
import logging
import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from duolect.corpus.encoding import Encoder
from duolect.corpus.mixing import Ingredient, distinctly_named, mix_of, replayed_names
from duolect.corpus.monolingual import Monolingual, monolingual_files
from duolect.corpus.pair import Pair
from duolect.corpus.preparation import Prepared
from duolect.corpus.reading import Data
from duolect.corpus.spool import in_blocks, read_pairs
from duolect.corpus.store import TokenStore
from duolect.errors import InputError
from duolect.files import PathLike, write_atomically
from duolect.models.folder import MANIFEST, ModelFolder
from duolect.models.manifest import Manifest
from duolect.translation.loading import Model
from duolect.workflows.config import Config
from duolect.workflows.hub import model_path
from duolect.workflows.job import TrainedModel, Training, languages_of
from duolect.workflows.replay import replayed
from duolect.workflows.run_folder import RunFolder, RunPlan
from duolect.workflows.teaching import REAL_PAIRS, TeachingJob, Workshop, translated_sample

log = logging.getLogger(__name__)

_BLOCK_SENTENCES = 1_000
_STAND_IN_PAIRS = 5_000  # that the teacher makes at the start, if there are no real ones
_TEACHER_SHARE = 0.4  # of a budget in minutes, at most


def distill(
    model: PathLike,
    data: Data | Sequence[Data] | None = None,
    *,
    source: str | None = None,
    target: str | None = None,
    mono: Monolingual = (),
    valid: Data | Sequence[Data] | None = None,
    test: Data | Sequence[Data] | None = None,
    teacher_beam: int | None = None,
    replay: Data | Sequence[Data] | None = None,
    **training: Any,
) -> TrainedModel:
    """Train a student on what `model` makes of the sources in `data` and the text in `mono`.

    `source` and `target` choose among the teacher's directions. The other arguments are those
    of `train`.
    """
    options, path = Training(**training), model_path(model)
    teacher = Model(path, "cpu", options.threads)  # for its languages; each process opens its own
    if teacher.manifest.chat:
        raise InputError(f"{path} is a chatbot, and only a translator can be distilled.")
    teacher.translate([], source=source, target=target, beam=teacher_beam)
    way = teacher.route(target, source).direction
    files = monolingual_files(mono, [way.source], options.encoding)
    named = source or way.source, target or way.target

    def renamed(mix: list[Ingredient]) -> list[Ingredient]:
        return [replace(corpus, direction=way) for corpus in mix]

    def corpora(given: Data | Sequence[Data] | None) -> list[Ingredient]:
        return renamed(mix_of(given, *named, options.encoding)) if given else []

    if not data and not files:
        raise InputError("The teacher needs text to translate. Give DATA, or --mono LANG=FILE.")
    options.require_new_folder(path)
    mix = corpora(data) or [translated_sample(path, files[0], way, _STAND_IN_PAIRS, options)]
    shallow = {} if options.preset or options.start else {"model.decoder_layers": 1}
    job = _DistillJob(
        options=options,
        choices=options.choices(),
        defaults={"search.beam": 1, **shallow},
        mix=distinctly_named(mix + renamed(replayed(replay, *named, options))),
        valid=corpora(valid),
        test=corpora(test),
        mono=files,
        teacher_path=path,
        teacher_beam=teacher_beam,
        has_stand_ins=not data,
        request=languages_of([way]) | ({"teacher_beam": teacher_beam} if teacher_beam else {}),
        inputs=[("teacher", path / MANIFEST)],
        named={"command": ["distill", model], "training": data, "validation": valid, "test": test},
    )
    return job.trained_model()


@dataclass(kw_only=True)
class _DistillJob(TeachingJob):
    teacher_path: Path
    teacher_beam: int | None
    has_stand_ins: bool  # for real pairs; the teacher made those, of the plain text

    @cached_property
    def teacher(self) -> Model:
        return Model(self.teacher_path, self.device, self.options.threads)

    def fit(self, run: RunFolder, plan: RunPlan, prepared: Prepared) -> int:
        workshop = Workshop(run.work / "taught", self.team)
        count = workshop.folder / "pairs.txt"  # written last
        if not self.team.lead(count.exists):
            log.info("The teacher is translating the sources.")
            seconds = 60 * (plan.config.training.minutes or math.inf)
            deadline = self.options.started + _TEACHER_SHARE * seconds
            blocks = self._blocks(run.work, prepared, plan.config)
            workshop.make(blocks, lambda: time.monotonic() < deadline)
            pairs = self.team.lead(
                partial(self._write_store, workshop, run.work, prepared, plan.config)
            )
            taught = replace(prepared, store=TokenStore(workshop.folder), pairs=pairs)
            plan = self.team.lead(partial(self._plan_again, run, plan, taught))
            self.team.lead(partial(write_atomically, count, str(pairs)))
        taught = replace(prepared, store=TokenStore(workshop.folder), pairs=int(count.read_text()))
        return super().fit(run, plan, taught)

    def _plan_again(self, run: RunFolder, plan: RunPlan, taught: Prepared) -> RunPlan:
        """Only now is it known how much there is to learn, and how much time."""
        share = 1.0
        if minutes := plan.config.training.minutes:
            self.defaults = self.defaults | {"training.minutes": minutes}
            share = max(
                _TEACHER_SHARE, 1 - (time.monotonic() - self.options.started) / 60 / minutes
            )
        run.begin(
            plan := plan.model_copy(update={"config": self.plan(taught, training_share=share)})
        )
        return plan

    def _blocks(
        self, work: Path, prepared: Prepared, config: Config
    ) -> Iterator[Callable[[], list[Pair]]]:
        """The sources of the pairs come first, and then the plain text."""
        real, done = read_pairs(work / REAL_PAIRS), set[str]()
        for block in in_blocks(real, _BLOCK_SENTENCES):
            if self.has_stand_ins:
                done.update(pair.source for pair in block)
            yield block.copy if self.has_stand_ins else partial(self._taught, block, prepared)
        for name, sieve in self.sieves(work, prepared, config).items():
            pool = self.pools(work)[name]
            for texts in sieve.blocks(pool.sample(len(pool)), Counter()):
                if pairs := [
                    Pair(text, "", self.directions[0]) for text in texts if text not in done
                ]:
                    yield partial(self._taught, pairs, prepared)

    def _taught(self, pairs: list[Pair], prepared: Prepared) -> list[Pair]:
        way, sources = pairs[0].direction, [pair.source for pair in pairs]
        found = self.teacher.translate(sources, **way._asdict(), beam=self.teacher_beam)
        texts = prepared.normalisation.apply(found, way.target)
        return [pair._replace(target=text) for pair, text in zip(pairs, texts, strict=True)]

    def _write_store(
        self, workshop: Workshop, work: Path, prepared: Prepared, config: Config
    ) -> int:
        """Sources that the teacher had no time for keep their own translations."""
        taught = sum(1 for _ in workshop.pairs())
        rest = itertools.islice(read_pairs(work / REAL_PAIRS), taught, None)
        encoder = Encoder(
            prepared.codec, config.corpus, Counter(), replayed=replayed_names(self.mix)
        )
        workshop.folder.mkdir(exist_ok=True)
        encoder.write(workshop.folder, itertools.chain(workshop.pairs(), rest))
        missed = prepared.pairs * (not self.has_stand_ins) + self.mono_lines(work) - taught
        if missed > taught / 10:
            log.warning(
                f"The teacher translated {taught:,} sentences, and left {missed:,}. "
                "For more, raise --minutes or lower --teacher-beam."
            )
        return encoder.pairs

    def completed(self, run: RunFolder, folder: ModelFolder, manifest: Manifest) -> Manifest:
        """A published teacher's licence may bind its student too."""
        taught = self.teacher.manifest.origin
        origin = manifest.origin or (taught and taught.changed("distilled"))
        return manifest.model_copy(update={"origin": origin})
