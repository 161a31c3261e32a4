"""A tuned model beside the one that it started from, on text that neither was trained on."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from duolect.corpus.encoding import encode_pairs
from duolect.corpus.pair import Pair
from duolect.models.manifest import TrainingRecord, Validation
from duolect.text.codec import Codec
from duolect.translation.loading import Model
from duolect.translation.translator import Translator
from duolect.workflows.start import Start

if TYPE_CHECKING:
    from duolect.workflows.job import Job

log = logging.getLogger(__name__)

_PAIRS_FOR_BLEU = 200  # with fewer, BLEU is too noisy to decide, and the loss does


@dataclass(frozen=True)
class Comparison:
    job: "Job"
    pairs: Sequence[Pair]
    is_whole: bool  # whether those are all the validation pairs
    before: Validation  # its loss is for each token of the grown vocabulary, as the later ones are

    @classmethod
    def begin(cls, job: "Job", start: Start, valid: Sequence[Pair], codec: Codec) -> Self | None:
        """None if the start has none of the directions, or has seen every pair."""
        stored = start.network(job.directions)
        known = set(stored.directions)
        if not (shared := [pair for pair in valid if pair.direction in known]):
            return None
        if not (pairs := start.unseen(shared, stored)):
            log.warning(
                f"{start.folder.path} was trained on every validation pair, so the two models "
                "cannot be compared. Name other pairs with --valid to have the better one kept."
            )
            return None
        model = Model(start.folder.path, job.device, job.options.threads, engine="torch")
        before = job.validate(model, pairs)
        before = _for_other_tokens(before, pairs, start.folder.read_codec(stored), codec)
        log.info("Before training: %s", before)
        return cls(job, pairs, len(pairs) == len(valid), before)

    def judged(self, record: TrainingRecord, tuned: Callable[[], Translator]) -> TrainingRecord:
        before = self.before
        after = record.valid if self.is_whole else self.job.validate(tuned(), self.pairs)
        if (
            before.bleu is not None
            and after.bleu is not None
            and len(self.pairs) >= _PAIRS_FOR_BLEU
        ):
            is_worse = after.bleu < before.bleu
        else:
            is_worse = after.loss > before.loss
        if is_worse:
            log.warning(
                f"Training made the model worse ({after}, against {before}), so the starting "
                "weights are kept. More pairs, or --set training.adapter_rank=8, may help."
            )
        verdict = {"before": before, "valid": before if is_worse else after, "kept_start": is_worse}
        return record.model_copy(update=verdict)


def _for_other_tokens(
    found: Validation, pairs: Sequence[Pair], old: Codec, new: Codec
) -> Validation:
    """The same loss in all, shared among the tokens that `new` cuts the targets into."""
    loss = found.loss * _target_tokens(pairs, old) / _target_tokens(pairs, new)
    by_corpus = found.by_corpus and {
        name: _for_other_tokens(own, [pair for pair in pairs if pair.corpus == name], old, new)
        for name, own in found.by_corpus.items()
    }
    return found.model_copy(update={"loss": loss, "by_corpus": by_corpus})


def _target_tokens(pairs: Sequence[Pair], codec: Codec) -> int:
    return sum(len(example.target) for example in encode_pairs(pairs, codec))
