"""The engine that runs any network, on any device, with PyTorch."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch

from duolect.decoding.request import Hypothesis, Query, Sampling
from duolect.decoding.rules import NoRepeats, Rule, Sample
from duolect.decoding.search import BeamSearch, Symbols
from duolect.decoding.static import Steppers
from duolect.models.batch import Batch, Tokens
from duolect.models.example import Example
from duolect.models.seq2seq import Seq2Seq
from duolect.models.settings import SearchSettings
from duolect.text.vocabulary import Vocabulary
from duolect.translation.engine import digit_ids, unwritten_ids


class TorchEngine:
    def __init__(self, network: Seq2Seq, target: Vocabulary) -> None:
        self._steppers = Steppers(network, captures=network.device.type == "cuda")
        self.network, self.has_attention = network, network.has_attention
        self.batch_tokens = 6_000 if network.device.type == "cpu" else 60_000
        self._target = target

    def __str__(self) -> str:
        return f"PyTorch float32 on {self.network.device}"

    @cached_property
    def _is_digits(self) -> torch.Tensor:
        is_digits = torch.zeros(len(self._target), dtype=torch.bool)
        is_digits[digit_ids(self._target)] = True
        return is_digits.to(self.network.device)

    @torch.inference_mode()
    def search(
        self, queries: Sequence[Query], settings: SearchSettings, sampling: Sampling | None = None
    ) -> list[list[Hypothesis]]:
        limits = [query.length_limit(settings) for query in queries]
        rules: list[Rule] = (
            [NoRepeats(settings.no_repeat, self._is_digits)] if settings.no_repeat else []
        )
        if sampling:
            rules.append(Sample(sampling, [[query.draw, *query.source] for query in queries]))
        source = Tokens.padded([query.source for query in queries])
        prefixes = [query.prefix for query in queries]
        target = self._target
        silent = unwritten_ids(target, self.has_attention, settings.copies)
        symbols = Symbols(target.start_id, target.end_id, silent, int(target.labels_languages))
        with self._steppers.lend(source, settings.beam, max(limits)) as stepper:
            return BeamSearch(stepper, limits, settings, symbols, prefixes, rules).run()

    @torch.inference_mode()
    def log_probs(self, examples: Sequence[Example]) -> list[list[float]]:
        rows = self.network.gold_log_probs(self._batch(examples)).tolist()
        return [row[: len(example.target)] for row, example in zip(rows, examples, strict=True)]

    @torch.inference_mode()
    def attention(self, examples: Sequence[Example]) -> list[np.ndarray]:
        rows = self.network.mean_attention(self._batch(examples)).cpu().numpy()
        pairs = zip(rows, examples, strict=True)
        return [row[: len(example.target), : len(example.source)] for row, example in pairs]

    def _batch(self, examples: Sequence[Example]) -> Batch:
        return Batch.padded(examples, self._target.start_id).to(self.network.device)
