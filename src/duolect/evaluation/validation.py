"""The measurement that a trainer makes along the way."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from duolect.corpus.pair import Pair, by_direction
from duolect.evaluation.likelihood import loss_of, token_log_probs
from duolect.evaluation.scores import corpus_bleu
from duolect.models.manifest import Validation
from duolect.translation.translator import Translator


class _Tried(NamedTuple):
    log_probs: list[float]
    output: str


class Trial(NamedTuple):
    validation: Validation
    outputs: dict[Pair, str]  # none if the loss is not a number


def validate(translator: Translator, pairs: Sequence[Pair]) -> Trial:
    """Loss and the BLEU of greedy search, of all pairs and of each corpus among them."""
    tried: dict[Pair, _Tried] = {}
    for (source, target), own in by_direction(pairs).items():
        log_probs = token_log_probs(translator.route(target, source), own)
        if not math.isfinite(loss_of(log_probs)):
            return Trial(Validation.model_construct(loss=math.nan), {})
        tried.update(
            zip(own, map(_Tried, log_probs, quick_translations(translator, own)), strict=True)
        )
    names = sorted({pair.corpus for pair in pairs})
    by_corpus = {
        name: _measured((pair for pair in pairs if pair.corpus == name), tried)
        for name in (names if len(names) > 1 else ())
    }
    validation = _measured(pairs, tried).model_copy(update={"by_corpus": by_corpus or None})
    return Trial(validation, {pair: each.output for pair, each in tried.items()})


def quick_translations(translator: Translator, pairs: Sequence[Pair]) -> list[str]:
    """Of the sources, by greedy search."""
    found: dict[Pair, str] = {}
    for way, own in by_direction(pairs).items():
        sources = [pair.source for pair in own]
        outputs = translator.translate(sources, **way._asdict(), beam=1, guard=False)
        found.update(zip(own, outputs, strict=True))
    return [found[pair] for pair in pairs]


def _measured(pairs: Iterable[Pair], tried: dict[Pair, _Tried]) -> Validation:
    """Each figure is the mean over the directions."""
    losses, bleus = [], []
    for way, own in by_direction(pairs).items():
        log_probs, outputs = zip(*(tried[pair] for pair in own), strict=True)
        losses.append(loss_of(log_probs))
        bleus.append(corpus_bleu(list(outputs), [pair.target for pair in own], way.target))
    return Validation(loss=fmean(losses), bleu=fmean(bleus))
