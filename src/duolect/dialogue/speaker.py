"""Replies from the network: several are searched for, and the most telling one is given.

The likeliest reply to most prompts is "I don't know". So candidates are ranked by mutual
information (Li et al. 2016): by how much likelier they are after this prompt than after none.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, Self

from pydantic import Field, model_validator

from duolect.corpus.spool import in_blocks
from duolect.decoding.request import Hypothesis, Query, Sampling
from duolect.dialogue.prompts import DIRECTION, Prompt
from duolect.dialogue.script import Answer
from duolect.models.example import Example
from duolect.models.manifest import StoredChat
from duolect.models.settings import MAX_BEAM, SearchSettings
from duolect.settings import Settings
from duolect.translation.engine import batches_by_length
from duolect.translation.route import MAX_TOKENS, Route

_DRAWS = 8
_USUAL_SAMPLING = {"temperature": 1.0, "top_k": 40, "top_p": 0.9}


class ReplyOptions(Settings):
    nbest: int = Field(1, ge=1, le=MAX_BEAM)
    beam: int | None = Field(None, ge=1, le=MAX_BEAM)  # if given, candidates are not sampled
    specificity: float | None = Field(None, ge=0, le=1)
    context: int | None = Field(None, ge=0)  # earlier turns; never more than in training
    temperature: float | None = Field(None, ge=0.01, le=100)
    top_k: int | None = Field(None, ge=1)
    top_p: float | None = Field(None, gt=0, le=1)
    seed: int = Field(1, ge=0)

    @model_validator(mode="after")
    def _sampling_has_no_beam(self) -> Self:
        if self.beam and self._given:
            raise ValueError("sampling takes no beam; ask for several replies with nbest")
        return self

    @property
    def _given(self) -> dict[str, float]:
        return self.model_dump(include=set(_USUAL_SAMPLING), exclude_none=True)

    @property
    def sampling(self) -> Sampling | None:
        values: dict[str, Any] = _USUAL_SAMPLING | self._given
        return None if self.beam else Sampling(**values, seed=self.seed)


class _ReplySearch(SearchSettings):
    longest_reply: int

    def length_limit(self, source_length: int) -> int:
        """Unlike a translation, a reply may be long when its prompt is short."""
        return self.longest_reply


@dataclass(frozen=True)
class Speaker:
    route: Route
    chat: StoredChat

    def candidates(self, prompts: Sequence[Prompt], options: ReplyOptions) -> list[list[Answer]]:
        """Different replies to each prompt, best first."""
        found = self._search(self.encode(prompts), options)
        weight = self.chat.specificity if options.specificity is None else options.specificity
        replies = list(dict.fromkeys(tuple(each.ids) for own in found for each in own))
        usual = dict(zip(replies, self._unprompted(replies), strict=True)) if weight else {}
        return [
            self._texts([(score - weight * usual.get(tuple(ids), 0), ids) for ids, score in own])
            for own in found
        ]

    def encode(self, prompts: Sequence[Prompt]) -> list[list[int]]:
        texts, contexts = [each.text for each in prompts], [each.context for each in prompts]
        encoded = self.route.codec.encode_sources(texts, DIRECTION, contexts)
        return [ids[-MAX_TOKENS:] for ids in encoded]

    def _search(self, sources: list[list[int]], options: ReplyOptions) -> list[list[Hypothesis]]:
        """Their scores are mean log-probabilities."""
        beam = max(options.beam, options.nbest) if options.beam else 1
        draws = 1 if options.beam else max(_DRAWS, 2 * options.nbest)
        search = _ReplySearch(
            beam=beam, no_repeat=self.route.search.no_repeat, longest_reply=self.chat.longest_reply
        )
        queries = [Query(source, (), draw) for source in sources for draw in range(draws)]
        lengths = [beam * max(len(query.source), 16) for query in queries]
        engine, found = self.route.engine, dict[int, list[Hypothesis]]()
        for batch in batches_by_length(lengths, engine.batch_tokens):
            results = engine.search([queries[each] for each in batch], search, options.sampling)
            found.update(zip(batch, results, strict=True))
        blocks = in_blocks(range(len(queries)), draws)
        return [[each for number in block for each in found[number]] for block in blocks]

    def _unprompted(self, replies: Sequence[Sequence[int]]) -> Iterator[float]:
        (nothing,), end = self.encode([Prompt("")]), self.route.codec.target.end_id
        log_probs = self.route.log_probs([Example(nothing, [*ids, end]) for ids in replies])
        return map(fmean, log_probs)

    def _texts(self, scored: list[tuple[float, list[int]]]) -> list[Answer]:
        """One that was cut at the limit, or that needs an unknown word, is the last resort."""
        target, scores = self.route.codec.target, dict[str, float]()

        def is_whole(ids: list[int]) -> bool:
            return len(ids) + 1 < self.chat.longest_reply and target.unknown_id not in ids

        whole = [each for each in scored if is_whole(each[1])]
        for score, ids in sorted(whole or scored, reverse=True):
            text = target.decode(
                [each for each in ids if each != target.unknown_id], DIRECTION.target
            )
            scores.setdefault(" ".join(text.split()) or "...", score)
        return [Answer(text, score) for text, score in scores.items()]
