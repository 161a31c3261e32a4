"""Putting a chatbot to a test set."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from duolect.corpus.pair import Pair
from duolect.dialogue import measures
from duolect.dialogue.chatbot import Chatbot, situation_of
from duolect.dialogue.knowledge.graph import Graph
from duolect.dialogue.prompts import DIRECTION, prompt_for
from duolect.dialogue.reading import DialogueCorpus, Paths, paths_of
from duolect.dialogue.script import Exchange
from duolect.dialogue.speaker import ReplyOptions
from duolect.errors import InputError
from duolect.evaluation.likelihood import token_log_probs
from duolect.evaluation.scores import Scores
from duolect.evaluation.spelling import spelling_cost
from duolect.settings import checked


@dataclass(frozen=True)
class ChatEvaluation(Scores):
    """Shares are in percent."""

    perplexity: float  # of the network, for each token
    character_perplexity: float  # which compares models with different vocabularies
    accuracy: float
    distinct_1: float
    distinct_2: float
    commonest_share: float
    entity_f1: float | None  # only with a graph
    pairs: int
    pairs_in_training: int | None  # None if the model's run folder is not there to ask

    def _counts(self) -> dict[str, object]:
        return {
            "Perplexity": f"{self.perplexity:.2f}",
            "By character": f"{self.character_perplexity:.3f}",
            "Accuracy": f"{self.accuracy:.1f}%",
            "Distinct-1 and -2": f"{self.distinct_1:.1f}% and {self.distinct_2:.1f}%",
            "Commonest reply": f"{self.commonest_share:.1f}%",
            **({} if self.entity_f1 is None else {"Entity F1": f"{self.entity_f1:.1f}"}),
            "Pairs": f"{self.pairs:,}",
        }


class ChatTest:
    """Each reply is asked for after the true earlier turns."""

    def __init__(self, bot: Chatbot, data: Paths, encoding: str | None = None) -> None:
        how, dropped = bot.speaker.route.normalisation, Counter[str]()
        corpora = [
            DialogueCorpus(path, "test", encoding, bot.knowledge.files, normalisation=how)
            for path in paths_of(data)
        ]
        if not corpora:
            raise InputError("Name a file or a folder of conversations to evaluate on.")
        self._bot, self.files = bot, [path for corpus in corpora for path in corpus.files]
        self.exchanges = [each for corpus in corpora for each in corpus.exchanges(dropped)]
        self.notes = [f"Left out as {reason}: {count:,}." for reason, count in dropped.items()]

    @property
    def pairs(self) -> list[Pair]:
        """As the network reads them."""

        def pair(each: Exchange) -> Pair:
            text, context = prompt_for(each.prompt, each.earlier, self._bot.speaker.chat.context)
            return Pair(text, each.reply, DIRECTION, context=context)

        return list(map(pair, self.exchanges))

    def replies(self, **options: Any) -> list[str]:
        situations, asked = map(situation_of, self.exchanges), checked(ReplyOptions, options)
        return [reply.text for reply in self._bot.respond(situations, asked)]

    def perplexities(self) -> tuple[float, float]:
        """For each token and for each character. The end of a reply counts as one of either."""
        route, replies = self._bot.speaker.route, [each.reply for each in self.exchanges]
        log_probs = token_log_probs(route, self.pairs)
        loss = -sum(map(sum, log_probs))
        whole = loss + spelling_cost(route.codec.target, replies, DIRECTION.target)
        characters = sum(len(reply) + 1 for reply in replies)
        return math.exp(loss / sum(map(len, log_probs))), math.exp(whole / characters)

    def _graphs(self) -> Iterator[Graph]:
        return (self._bot.knowledge.graph_with(each.facts) for each in self.exchanges)

    def evaluation(
        self, replies: Sequence[str], scores: Scores, seen: int | None
    ) -> ChatEvaluation:
        exchanges, (perplexity, by_character) = self.exchanges, self.perplexities()
        has_graph = self._bot.knowledge.graph or any(each.facts for each in exchanges)
        references = [each.reply for each in exchanges]
        return ChatEvaluation(
            **vars(scores),
            perplexity=perplexity,
            character_perplexity=by_character,
            accuracy=measures.accuracy(replies, exchanges, self._graphs()),
            distinct_1=measures.distinct_share(replies, 1),
            distinct_2=measures.distinct_share(replies, 2),
            commonest_share=measures.commonest_share(replies),
            entity_f1=measures.entity_f1(replies, references, self._graphs())
            if has_graph
            else None,
            pairs=len(exchanges),
            pairs_in_training=seen,
        )
