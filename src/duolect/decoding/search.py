"""Batched beam search. Greedy search is a beam of one.

Every decision about a sentence rests on that sentence alone, so its batch changes nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from duolect.decoding.request import Hypothesis, by_score
from duolect.decoding.rules import Rule, keep_only
from duolect.decoding.stepper import Stepper
from duolect.models.settings import SearchSettings

_CHUNK = 64


class Symbols(NamedTuple):
    start: int
    end: int
    silent: Sequence[int]  # never chosen
    labels: int = 0  # tokens that start each prefix to name its language, and count in no score


class BeamSearch:
    """A sentence leaves the batch at its limit, or once `beam` of its hypotheses have ended, one of
    them in the lead. The `beam` likeliest are then ranked. CTranslate2 can do exactly the same.
    """

    def __init__(
        self,
        stepper: Stepper,
        limits: Sequence[int],  # the most tokens for each sentence, the end included
        settings: SearchSettings,
        symbols: Symbols,
        prefixes: Sequence[Sequence[int]] = (),  # what each sentence's output must start with
        rules: Sequence[Rule] = (),
    ) -> None:
        self._stepper, self._settings, self._end = stepper, settings, symbols.end
        self._prefixes, self._rules = prefixes or [()] * len(limits), rules
        self._found: list[list[Hypothesis]] = [[] for _ in limits]
        self._leader_ended = [False] * len(limits)
        self._labels = symbols.labels
        self._beam, device = settings.beam, stepper.device
        self._silent = torch.tensor(symbols.silent, dtype=torch.long, device=device)
        # The rest describes the sentences that are still in the batch.
        self._sentences = list(range(len(limits)))
        self._limits = list(limits)
        self._tokens = torch.full((len(limits) * self._beam, 1), symbols.start, device=device)
        self._scores = torch.full((len(limits), self._beam), -torch.inf, device=device)
        self._scores[:, 0] = 0  # one hypothesis to begin with, or the beam would fill with copies

    def run(self) -> list[list[Hypothesis]]:
        """The hypotheses of each sentence, best first."""
        while self._sentences:
            scores, parents, tokens = self._candidates(self._next_log_probs())
            ended = tokens == self._end
            self._collect(scores, parents, ended)
            scores, order = scores.masked_fill(ended, -torch.inf).topk(self._beam)
            self._advance(scores, parents.gather(1, order), tokens.gather(1, order))
        return list(map(self._ranked, self._found))

    def _ranked(self, found: list[Hypothesis]) -> list[Hypothesis]:
        likeliest = sorted(found, key=lambda each: -each.score)[: self._beam]
        return by_score(likeliest, self._settings.length_penalty, self._labels)

    @property
    def _length(self) -> int:
        """The length of a hypothesis that ends at this step."""
        return self._tokens.shape[1]

    def _next_log_probs(self) -> Tensor:  # (sentences, beam, vocabulary)
        log_probs = self._stepper.step(self._tokens[:, -1]).unflatten(0, (-1, self._beam))
        forced = self._forced_tokens()
        rows, unnarrowed = list(forced), log_probs[list(forced)]
        log_probs.index_fill_(-1, self._silent, -torch.inf)
        if self._length <= 1 + self._labels:
            log_probs[..., self._end] = -torch.inf  # no empty translations
        for rule in self._rules:
            rule(log_probs, self._tokens, self._sentences)
        if forced:  # this overrides every rule
            log_probs[rows] = unnarrowed * (self._length > self._labels)
            keep_only(log_probs, rows, self._tokens.new_tensor(list(forced.values())))
        return log_probs

    def _forced_tokens(self) -> dict[int, int]:
        """By row: the next token of its prefix, or the end if it is at its limit."""
        forced, length = {}, self._length
        for row, (sentence, limit) in enumerate(zip(self._sentences, self._limits, strict=True)):
            if length >= limit:
                forced[row] = self._end
            elif length <= len(self._prefixes[sentence]):
                forced[row] = self._prefixes[sentence][length - 1]
        return forced

    def _candidates(self, log_probs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Score, parent row and token of the best extensions, each (sentences, 2 * beam).

        At most `beam` of them end, which leaves `beam` to go on.
        """
        size = log_probs.shape[-1]
        totals = log_probs.add_(self._scores[..., None]).flatten(1)
        scores, places = _top(totals, 2 * self._beam)
        first_rows = torch.arange(len(scores), device=scores.device)[:, None] * self._beam
        return scores, first_rows + places // size, places % size

    def _collect(self, scores: Tensor, parents: Tensor, ended: Tensor) -> None:
        """Keep the candidates that end here and that rank within the beam."""
        rows, ranks = (ended & scores.isfinite())[:, : self._beam].nonzero(as_tuple=True)
        columns = rows, ranks, self._tokens[parents[rows, ranks], 1:], scores[rows, ranks]
        for row, rank, ids, total in zip(*(column.tolist() for column in columns), strict=True):
            self._found[self._sentences[row]].append(Hypothesis(ids, total))
            self._leader_ended[self._sentences[row]] |= rank == 0

    def _goes_on(self, row: int) -> bool:
        sentence = self._sentences[row]
        is_open = len(self._found[sentence]) < self._beam or not self._leader_ended[sentence]
        return is_open and self._length < self._limits[row]

    def _advance(self, scores: Tensor, parents: Tensor, tokens: Tensor) -> None:
        staying = list(filter(self._goes_on, range(len(self._sentences))))
        rows = None
        if len(staying) < len(self._sentences):
            rows = torch.tensor(staying, dtype=torch.long, device=scores.device)
            scores, parents, tokens = scores[rows], parents[rows], tokens[rows]
            self._sentences = [self._sentences[row] for row in staying]
            self._limits = [self._limits[row] for row in staying]
        if rows is not None or self._beam > 1:
            self._stepper.select(parents.flatten(), rows)
        self._scores = scores
        self._tokens = torch.cat([self._tokens[parents.flatten()], tokens.view(-1, 1)], dim=1)


def _top(values: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`values.topk(count)`, faster: the top values lie in the chunks with the highest maxima."""
    rows, size = values.shape
    if size < 4 * count * _CHUNK:
        return values.topk(count)
    if size % _CHUNK:
        values = functional.pad(values, (0, -size % _CHUNK), value=-torch.inf)
    chunks = values.view(rows, -1, _CHUNK)
    best = chunks.amax(-1).topk(count).indices  # (rows, count)
    top, places = chunks.gather(1, best[..., None].expand(-1, -1, _CHUNK)).flatten(1).topk(count)
    return top, (best.gather(1, places // _CHUNK) * _CHUNK + places % _CHUNK).clamp_(max=size - 1)
