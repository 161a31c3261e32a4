"""From a prepared corpus and a plan to a saved model."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch

from duolect.corpus.encoding import each_way
from duolect.corpus.pair import Pair
from duolect.corpus.preparation import Prepared, how_to_keep, listed
from duolect.device import set_up
from duolect.errors import InputError
from duolect.models.direction import Direction
from duolect.models.folder import ModelFolder, NetworkParts
from duolect.models.manifest import Manifest, StoredNetwork, TrainingRecord
from duolect.models.networks import build_network, count_parameters, load_network, weights_of
from duolect.models.seq2seq import Network
from duolect.training.noise import SourceNoise
from duolect.training.pretrained import PretrainedRows, pretrained_rows
from duolect.training.progress import Progress
from duolect.training.settings import VECTOR_FILES
from duolect.training.trainer import Trainer
from duolect.translation.engine import Engine
from duolect.translation.route import Route
from duolect.translation.shortlist import Shortlist
from duolect.translation.torch_engine import TorchEngine
from duolect.translation.translator import Translator
from duolect.workflows.comparing import Comparison
from duolect.workflows.reporting import Reporting
from duolect.workflows.run_folder import RunFolder, RunPlan
from duolect.workflows.start import START_WEIGHTS, Start

if TYPE_CHECKING:
    from duolect.workflows.job import Job

log = logging.getLogger(__name__)

Networks = Mapping[tuple[Direction, ...], Network]  # each by its directions


@dataclass(frozen=True)
class Fitting:
    job: "Job"
    run: RunFolder
    plan: RunPlan
    prepared: Prepared
    trains_on_more: bool = False  # than the prepared store, which then cannot give a shortlist

    def fit(self) -> int:
        """Train and save the model. Returns the step from which this attempt went on."""
        network = self.new_network()
        comparison = self.comparison()
        reporting = Reporting(
            self.run,
            self.plan,
            self.prepared,
            translator=lambda: self.translator(trainer.average),
            save_model=lambda path: self._save_epoch(ModelFolder(path), trainer.average),
            data=self.job.named,
        )
        trainer: Trainer = self.trainer(
            network,
            validate=lambda average: self.job.validate(self.translator(average), self.valid),
            observers=[self.run, reporting, *self.job.options.observers],
        )
        self.describe(trainer.average, resumed_from_step := trainer.progress.step)
        best = {tuple(self.job.directions): trainer.run()}
        self.job.team.lead(lambda: self.save(best, self.record(trainer.progress), comparison))
        return resumed_from_step

    @cached_property
    def device(self) -> torch.device:
        return set_up(self.job.device, self.job.options.threads)

    @cached_property
    def valid(self) -> list[Pair]:
        pairs = self.prepared.valid[: self.plan.config.corpus.valid_pairs]
        return each_way(pairs, self.job.both_ways)

    def new_network(self) -> Network:
        config, codec, device = self.plan.config, self.prepared.codec, self.device
        torch.manual_seed(config.training.seed)
        if not self.job.options.start:
            return build_network(config.model, codec).to(device)
        weights = (self.run.work / START_WEIGHTS).read_bytes()
        return load_network(config.model, codec, weights).to(device)

    def trainer(self, network: Network, **changes: Any) -> Trainer:
        settings, team = self.plan.config.training, self.job.team
        if settings.accumulation < team.size:
            raise InputError(
                f"A step of this run has {settings.accumulation} batches, too few for {team.size} "
                "processes. Use fewer processes, or begin anew with --overwrite and --set "
                f"training.accumulation={team.size}."
            )
        rate = settings.source_noise
        usual: dict[str, Any] = {
            "store": self.prepared.store,
            "settings": settings,
            "start_id": self.prepared.codec.target.start_id,
            "checkpoint": self.run.checkpoint,
            "pretrained": self._pretrained(network),
            "noise": SourceNoise(self.prepared.codec.source, rate) if rate else None,
            "started": self.job.options.started,
            "team": team,
        }
        return Trainer(network, **usual | changes)

    def _pretrained(self, network: Network) -> list[PretrainedRows]:
        codec, files = self.prepared.codec, map(self.job.choices.get, VECTOR_FILES)
        sides = zip(files, (codec.source, codec.target), network.tables(), strict=True)
        return [pretrained_rows(Path(file), words, table) for file, words, table in sides if file]

    @property
    def _valid_pairs(self) -> int:
        return len(self.valid) // (1 + self.job.both_ways)

    def describe(self, network: Network, resumed_from_step: int) -> None:
        if not self.job.team.leads:
            return
        config, prepared, dropped = self.plan.config, self.prepared, self.plan.dropped
        is_gutted = dropped.total() > prepared.pairs / 3
        log.log(
            logging.WARNING if is_gutted else logging.INFO,
            f"Training on {prepared.pairs:,} pairs, and validating on {self._valid_pairs:,}. "
            f"Left out: {listed(dropped)}.{how_to_keep(dropped) if is_gutted else ''}",
        )
        processes = f", in {size} processes" if (size := self.job.team.size) > 1 else ""
        log.info(
            f"{config.model}; {len(prepared.codec.target):,} {config.vocabulary.kind}; "
            f"{count_parameters(network):,} parameters; batches of "
            f"{config.training.batch_tokens:,} tokens; {config.training.precision} "
            f"on {self.device}{processes}."
        )
        if resumed_from_step:
            log.info("Resuming from step %d.", resumed_from_step)

    def routes(self, engine: Engine, directions: Sequence[Direction]) -> list[Route]:
        codec, search = self.prepared.codec, self.plan.config.search
        return [
            Route(way, codec, engine, search, self.prepared.normalisation) for way in directions
        ]

    def translator(self, network: Network) -> Translator:
        return self._joined({tuple(self.job.directions): network})

    def comparison(self) -> Comparison | None:
        """The start is measured before training, so that its time is in the budget."""
        if not (self.job.options.start and self.job.team.leads):
            return None
        return Comparison.begin(self.job, self.job.options.start, self.valid, self.prepared.codec)

    def save(
        self,
        networks: Networks,
        record: TrainingRecord,
        comparison: Comparison | None,
    ) -> None:
        folder, start = self.run.model, self.job.options.start
        if comparison:
            record = comparison.judged(record, lambda: self._joined(networks))
        if start and record.kept_start:
            manifest = self._with_start(start, networks, record)
        else:
            manifest = self._manifest(folder, networks, record)
        folder.commit(self.job.completed(self.run, folder, manifest))

    def _with_start(self, start: Start, networks: Networks, record: TrainingRecord) -> Manifest:
        """The start for the directions that it has, and the new networks for any others."""
        manifest = start.copied_to(self.run.model, self.job.directions)
        stored = dict(manifest.networks)
        for ways, network in networks.items():
            if new := [way for way in ways if way not in manifest.directions]:
                stored[f"new {new[0]}"] = self._stored(self.run.model, network, new)
        return manifest.model_copy(update={"networks": stored, "training": record})

    def _joined(self, networks: Networks) -> Translator:
        target = self.prepared.codec.target
        groups = (self.routes(TorchEngine(each, target), ways) for ways, each in networks.items())
        return Translator(route for group in groups for route in group)

    def _save_epoch(self, folder: ModelFolder, network: Network) -> None:
        manifest = self._manifest(folder, {tuple(self.job.directions): network}, None)
        folder.commit(self.job.completed(self.run, folder, manifest))

    def _manifest(
        self, folder: ModelFolder, networks: Networks, record: TrainingRecord | None
    ) -> Manifest:
        stored = {
            "main" if len(networks) == 1 else str(ways[0]): self._stored(folder, network, ways)
            for ways, network in networks.items()
        }
        origin = start.manifest.origin if (start := self.job.options.start) else None
        origin = origin and origin.changed("fine-tuned")
        return Manifest(networks=stored, training=record, origin=origin)

    def _stored(
        self, folder: ModelFolder, network: Network, ways: Sequence[Direction]
    ) -> StoredNetwork:
        config, prepared = self.plan.config, self.prepared
        weights, how = weights_of(network), prepared.normalisation
        stored = folder.add_network(
            NetworkParts(config.model, prepared.codec, weights, ways, config.search, how)
        )
        if self.trains_on_more or self.job.options.start:
            return stored
        shortlist = Shortlist.of(prepared.store, prepared.codec)
        return shortlist.add_to(folder, stored) if shortlist else stored

    def record(self, progress: Progress) -> TrainingRecord:
        assert progress.best
        settings = self.plan.config.model_dump(
            exclude={"training": {"source_vectors", "target_vectors"}}
        )
        settings = {name: own for name, own in settings.items() if name not in self.job.unused}
        settings["vocabulary"]["size"] = len(self.prepared.codec.target)
        return TrainingRecord(
            identity=self.plan.identity,
            settings=settings,
            differences=self.plan.differences,
            device=self.device.type,
            pairs=self.prepared.pairs,
            dropped=self.plan.dropped,
            valid_pairs=self._valid_pairs,
            steps=progress.step,
            best_step=progress.best.step,
            epochs=progress.history[-1].epochs,
            seconds=progress.seconds,
            target_tokens_per_second=progress.target_tokens_per_second,
            valid=progress.best.valid,
        )
