"""From conversations to a token store for the network, and trained reasoners beside it."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from duolect.corpus.balance import Balance
from duolect.corpus.encoding import encode_pairs
from duolect.corpus.holdout import HeldOut
from duolect.corpus.mixing import in_turns
from duolect.corpus.pair import Pair
from duolect.corpus.preparation import MIN_PAIRS, Prepared, Texts, listed
from duolect.corpus.sampling import Reservoir, sample_of
from duolect.corpus.settings import CorpusSettings
from duolect.corpus.spool import in_blocks, read_pairs, write_pairs
from duolect.dialogue.prompts import DIRECTION, prompt_for
from duolect.dialogue.reading import DialogueCorpus
from duolect.dialogue.script import Exchange
from duolect.dialogue.settings import ChatSettings
from duolect.dialogue.syllabus import Syllabus
from duolect.dialogue.wording import words_of
from duolect.errors import InputError
from duolect.models.example import Example
from duolect.text.codec import Codec
from duolect.text.normalisation import Normalisation

_FOR_A_REASONER = "for a reasoner"  # which learns it, so it does not count as left out
_REPLAYED = "/replayed"  # no corpus has such a name
_VOCABULARY_SAMPLE = 100_000  # pairs
# Some replies come again with no prompt, which teaches how likely a reply is whatever was said.
_UNPROMPTED_SHARE, _LEAST_UNPROMPTED = 0.04, 1_000


@dataclass(frozen=True, kw_only=True)
class ChatPreparation:
    folder: Path
    corpora: Sequence[DialogueCorpus]
    replayed: Sequence[DialogueCorpus]  # neither validated on nor a source of new pieces
    valid: Sequence[DialogueCorpus]
    syllabus: Syllabus  # once it has been taught
    settings: ChatSettings
    limits: CorpusSettings
    make_codec: Callable[[Texts, Normalisation], Codec]
    dropped: Counter[str]

    def run(self) -> Prepared:
        spool, held_out = self.folder / "all.pairs", HeldOut()
        reservoir = Reservoir[Pair](_VOCABULARY_SAMPLE)
        pairs = (pair for corpus in self.corpora for pair in self._pairs(corpus, self.dropped))
        write_pairs(spool, reservoir.watch(pairs if self.valid else held_out.watch(pairs)))
        sample, most = held_out.passing(reservoir.items), self.limits.valid_pairs
        self._require_enough(len(reservoir.items) if sample else 0)
        how = self.corpora[0].normalisation
        prompts = [" ".join([*pair.context[-1:], pair.source]) for pair in sample[::10]]
        prompts += [pair.source for pair in sample]
        texts = {DIRECTION.source: prompts, DIRECTION.target: [pair.target for pair in sample]}
        codec = self.make_codec(texts, how)
        every = round(1 / min(0.5, max(_UNPROMPTED_SHARE, _LEAST_UNPROMPTED / len(sample))))
        counts = Counter[str]()
        kept = self._without(held_out, itertools.chain(read_pairs(spool), self._replayed()))
        encode = partial(self._examples, codec=codec, every=every, counts=counts)
        store = Balance(self.limits, {_REPLAYED}).write(self.folder, kept, encode)
        spool.unlink()
        self._require_enough(2 * counts["pairs"])
        valid = self._given(most) if self.valid else held_out.pairs(most)
        prepared = Prepared(store, codec, valid, how, counts["pairs"])
        prepared.save(self.folder)
        return prepared

    def _replayed(self) -> Iterator[Pair]:
        for corpus in self.replayed:
            yield from (
                pair._replace(corpus=_REPLAYED) for pair in self._pairs(corpus, self.dropped)
            )

    def _given(self, most: int) -> list[Pair]:
        samples = (sample_of(self._pairs(corpus, Counter()), most) for corpus in self.valid)
        # In the order of their groups, which are digests, so that the first few are a fair sample.
        pairs = in_turns(sorted(itertools.chain(*samples), key=lambda pair: pair.group))[:most]
        if not pairs:
            raise InputError(f"{self.valid[0].path} has nothing to validate on. Leave --valid out.")
        return pairs

    def _pairs(self, corpus: DialogueCorpus, dropped: Counter[str]) -> Iterator[Pair]:
        for exchange in corpus.exchanges(dropped):
            if reason := self._fault(exchange, corpus):
                dropped.update([reason] * (reason != _FOR_A_REASONER))
                continue
            relation, reply = self.syllabus.phrasing(exchange)
            text, context = prompt_for(
                exchange.prompt, exchange.earlier, self.settings.context, relation
            )
            pair = Pair(text, reply, DIRECTION, corpus.weight, corpus=corpus.name)
            yield pair._replace(context=context, group=exchange.group)

    def _fault(self, exchange: Exchange, corpus: DialogueCorpus) -> str:
        is_training = corpus.purpose == "train"
        if is_training and exchange.group in self.syllabus.barred:
            return "overlap"
        if (
            is_training
            and self.syllabus.talks
            and self.syllabus.is_for_a_reasoner(exchange, corpus)
        ):
            return _FOR_A_REASONER
        words = words_of(exchange.reply)
        if len(words) > self.settings.max_words:
            return "too long"
        least = self.settings.min_word_count
        if is_training and least > 1 and any(self._word_counts[word] < least for word in words):
            return "rare word"
        return ""

    @cached_property
    def _word_counts(self) -> Counter[str]:
        corpora = *self.corpora, *self.replayed
        exchanges = (each for corpus in corpora for each in corpus.exchanges(Counter()))
        return Counter(word for exchange in exchanges for word in words_of(exchange.reply))

    def _without(self, held_out: HeldOut, pairs: Iterable[Pair]) -> Iterator[Pair]:
        for pair, is_barred in held_out.marking(pairs):
            self.dropped.update(["held out"] * is_barred)
            yield from [pair] * (not is_barred)

    def _examples(
        self, pairs: Iterable[Pair], codec: Codec, every: int, counts: Counter[str]
    ) -> Iterator[Example]:
        (nothing,) = codec.encode_sources([""], DIRECTION)
        for block in in_blocks(pairs):
            for example in encode_pairs(block, codec):
                if example.length > self.limits.max_tokens:
                    self.dropped["too long"] += 1
                    continue
                counts["pairs"] += 1
                yield example
                if counts["pairs"] % every == 0:
                    yield example._replace(source=nothing)

    def _require_enough(self, count: int) -> None:
        if count < MIN_PAIRS:
            names = " with ".join(str(corpus.path) for corpus in self.corpora)
            raise InputError(
                f"{names} holds too few replies to learn from. Training needs at least {MIN_PAIRS} "
                "in different conversations, and some thousands to be useful. "
                f"Left out: {listed(self.dropped)}."
            )
