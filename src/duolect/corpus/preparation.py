"""From a stream of pairs to everything that training needs, in bounded memory."""

import itertools
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from duolect.corpus.cleaning import Cleaner
from duolect.corpus.encoding import Encoder
from duolect.corpus.holdout import HeldOut
from duolect.corpus.mixing import Ingredient, in_turns, replayed_names
from duolect.corpus.pair import Pair
from duolect.corpus.sampling import Reservoir
from duolect.corpus.settings import CorpusSettings, Rule
from duolect.corpus.spool import rare_collections, read_pairs, write_pairs
from duolect.corpus.store import TokenStore
from duolect.errors import InputError
from duolect.files import write_atomically
from duolect.settings import Settings
from duolect.text.codec import Codec
from duolect.text.normalisation import Normalisation, NormalisationSettings

MIN_PAIRS = 10
_FACTS = "prepared.json"
_VOCABULARY_SAMPLE = 100_000  # pairs
_VOCABULARY_SAMPLE_CHARACTERS = 2_000  # of each sentence

Texts = Mapping[str, Sequence[str]]  # by language


class _Facts(Settings):
    kind: str
    tagged: bool
    pairs: int
    normalisation: Normalisation


@dataclass(frozen=True)
class Prepared:
    """A corpus as it lies in a folder, ready to train on."""

    store: TokenStore
    codec: Codec
    valid: list[Pair]  # in no order, so that the first few are a fair sample
    normalisation: Normalisation
    pairs: int  # one that goes both ways is still one

    @classmethod
    def open(cls, folder: Path) -> "Prepared":
        facts = _Facts.model_validate_json((folder / _FACTS).read_bytes())
        saved = ((folder / f"{side}.vocabulary").read_bytes() for side in ("source", "target"))
        codec = Codec.restore(facts.kind, *saved, tagged=facts.tagged)
        valid = list(read_pairs(folder / "valid.pairs"))
        return cls(TokenStore(folder), codec, valid, facts.normalisation, facts.pairs)

    def save(self, folder: Path) -> None:
        """All but the store, which must have been written there."""
        codec = self.codec
        write_atomically(folder / "source.vocabulary", codec.source.to_bytes())
        write_atomically(folder / "target.vocabulary", codec.target.to_bytes())
        write_pairs(folder / "valid.pairs", self.valid)
        facts = _Facts(
            kind=codec.target.kind,
            tagged=codec.tagged,
            pairs=self.pairs,
            normalisation=self.normalisation,
        )
        write_atomically(folder / _FACTS, facts.model_dump_json())


@dataclass(frozen=True, kw_only=True)
class Preparation:
    """Cleans a mix, sets validation aside, makes a vocabulary and writes the token store."""

    folder: Path
    mix: Sequence[Ingredient]
    settings: CorpusSettings
    normalisation: NormalisationSettings
    make_codec: Callable[[Texts, Normalisation], Codec]
    dropped: Counter[str]
    both_ways: bool = False
    kept_pairs: Path | None = None  # a spool for the text of the pairs that are trained on

    @rare_collections()
    def run(self, valid: Sequence[Ingredient] = (), test: Sequence[Ingredient] = ()) -> Prepared:
        """With no `valid`, pairs are held out. Nothing in `test` is trained on."""
        cleaner = Cleaner(self.settings, self.normalisation, self.folder, self.dropped)
        cleaner.survey(self.mix)
        cleaner.exclude(test)
        chosen, spool = self._given(cleaner, valid), self.folder / "all.pairs"
        replayed = replayed_names(self.mix)
        held_out = HeldOut(with_terms=cleaner.has_only_terms, spared=replayed)
        reservoir = Reservoir[Pair](_VOCABULARY_SAMPLE)
        watched = cleaner.pairs() if valid else held_out.watch(cleaner.pairs())
        # Replayed text is known already, and would drown the words that the vocabulary lacks.
        write_pairs(spool, reservoir.watch(watched, lambda pair: pair.corpus not in replayed))
        sample = reservoir.items
        self._require_enough(len(sample))
        training = read_pairs(spool)
        if not valid:
            chosen = held_out.pairs(self.settings.valid_pairs)
            sample, training = held_out.passing(sample), self._without(held_out, training)
            left = len(sample) * 2 if chosen else 0
            self._require_enough(
                left,
                "that share no sentence with those held out for validation",
                advice=" If sentences rightly recur, name --valid data and add --set keep=overlap.",
            )
        codec = self.make_codec(by_language(sample), cleaner.normalisation)
        encoder = Encoder(codec, self.settings, self.dropped, self.both_ways, replayed)
        store = encoder.write(self.folder, self._keeping(training))
        spool.unlink()
        self._require_enough(len(store) * 2, f"of at most {self.settings.max_tokens} tokens")
        chosen = chosen[: self.settings.valid_pairs]
        prepared = Prepared(store, codec, chosen, cleaner.normalisation, encoder.pairs)
        prepared.save(self.folder)
        return prepared

    def _given(self, cleaner: Cleaner, valid: Sequence[Ingredient]) -> list[Pair]:
        samples = cleaner.exclude(valid, self.settings.valid_pairs)
        for corpus, sample in zip(valid, samples, strict=True):
            if not sample:
                raise InputError(f"{corpus} holds no pairs. Check it, or leave --valid out.")
            random.Random(0).shuffle(sample)
        return in_turns(itertools.chain.from_iterable(samples))

    def _require_enough(self, count: int, which: str = "", advice: str = "") -> None:
        if count >= MIN_PAIRS:
            return
        found = f"too few pairs {which}" if which else f"{count} usable pairs"
        if not advice and self.dropped:
            advice = f" Left out: {listed(self.dropped)}.{how_to_keep(self.dropped)}"
        raise InputError(
            f"{' with '.join(map(str, self.mix))} holds {found}. Training needs at least "
            f"{MIN_PAIRS} different sentences with their translations, and some thousands to be "
            f"useful.{advice}"
        )

    def _without(self, held_out: HeldOut, pairs: Iterable[Pair]) -> Iterator[Pair]:
        for pair, is_barred in held_out.marking(pairs):
            if is_barred:
                self.dropped["held out"] += 1
            else:
                yield pair

    def _keeping(self, pairs: Iterable[Pair]) -> Iterable[Pair]:
        if not self.kept_pairs:
            return pairs
        write_pairs(self.kept_pairs, pairs)
        return read_pairs(self.kept_pairs)


def by_language(sample: Sequence[Pair]) -> Texts:
    texts = defaultdict[str, list[str]](list)
    for pair in sample:
        for language, text in zip(pair.direction, (pair.source, pair.target), strict=True):
            texts[language].append(text[:_VOCABULARY_SAMPLE_CHARACTERS])
    return dict(texts)


def listed(dropped: Counter[str]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in dropped.most_common()) or "none"


def how_to_keep(dropped: Counter[str]) -> str:
    """Advice on the commonest reason, if a setting can turn it off."""
    rules = [rule for rule, _ in dropped.most_common(1) if rule in get_args(Rule)]
    return f" To train on such pairs, add --set keep={rules[0].replace(' ', '-')}." if rules else ""
