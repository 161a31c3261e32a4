"""Answering a question from earlier statements, as stories have taught."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor

from duolect.dialogue.memory.lexicon import SPARE_NAMES, Lexicon
from duolect.dialogue.memory.network import MAX_WORDS, QueryReduction
from duolect.dialogue.reasoning import Stored, packed, padded, unpacked
from duolect.dialogue.script import REMEMBERED, Answer, Fact
from duolect.dialogue.wording import key_of, spellings_of

MOST_STATEMENTS = 300  # that the network reads at once
_LATEST, _NEIGHBOURS = 8, 3  # statements with a name that is asked about, and around each of them
_SHOWN = 0.3  # the least weight of a statement that is shown as used


class Description(Stored):
    lexicon: Lexicon
    width: int = 64
    hops: int = 3


class MemoryReasoner:
    def __init__(self, description: Description) -> None:
        self.description, self.lexicon = description, description.lexicon
        is_content = [word not in self.lexicon.function_words for word in self.lexicon.words]
        self.network = QueryReduction(
            [False, *[True] * SPARE_NAMES, *is_content], description.width, description.hops
        )

    @classmethod
    def restored(cls, saved: bytes) -> Self:
        description, weights = unpacked(saved, Description)
        reasoner = cls(description)
        reasoner.network.load_state_dict(weights)
        reasoner.network.eval()
        return reasoner

    def to_bytes(self) -> bytes:
        return packed(self.description, self.network)

    @torch.inference_mode()
    def answers(self, question: str, said: Sequence[str]) -> list[Answer]:
        """Best first. There are none if nothing was said of what `question` asks about."""
        lexicon, asked = self.lexicon, key_of(question).split()[:MAX_WORDS]
        said = [text for text in said if lexicon.knows_statement(key_of(text))]
        words = [key_of(text).split()[:MAX_WORDS] for text in said]
        names = set(filter(lexicon.is_name, asked))
        places = self._bearing_on(names, words)
        ids = self._ids(asked, [words[place] for place in places])
        places = [place for place in places if all(word in ids for word in words[place])]
        told = {word for place in places for word in words[place]}
        if not places or not names <= told or not ids.keys() >= {*asked}:
            return []
        statements = padded([[ids[word] for word in words[place]] for place in places])
        logits, reads = self.network(statements[None], padded([[ids[word] for word in asked]]))
        facts = tuple(Fact(REMEMBERED, "", said[places[each]]) for each in _used(reads))
        texts = self._possible(told, [said[place] for place in places])
        scores = logits[0].log_softmax(-1)[[ids[key] for key in texts]].tolist()
        found = map(Answer, texts.values(), scores, itertools.repeat(facts))
        return sorted(found, key=lambda answer: -answer.score)

    def _bearing_on(self, names: set[str], words: list[list[str]]) -> list[int]:
        """The places of all statements, or in a long memory of those that can matter."""
        if len(words) <= MOST_STATEMENTS:
            return list(range(len(words)))
        with_name: dict[str, list[int]] = {}
        for place, own in enumerate(words):
            for name in filter(self.lexicon.is_name, own):
                with_name.setdefault(name, []).append(place)
        direct = {place for name in names for place in with_name.get(name, [])[-_LATEST:]}
        chosen = {*direct, *(place + 1 for place in direct if place + 1 < len(words))}
        for place in direct:
            for name in with_name.keys() & words[place]:
                linked = with_name[name]
                at = linked.index(place)
                chosen.update(linked[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1])
                chosen.update(linked[-_NEIGHBOURS:])
        return sorted(chosen or range(len(words)))[-MOST_STATEMENTS:]

    def _ids(self, asked: list[str], words: list[list[str]]) -> dict[str, int]:
        """New names take the spare ids: first those nearest to the question, then the latest."""
        known, wanted = self.lexicon.ids, set(filter(self.lexicon.is_name, asked))
        nearest = sorted(words, key=lambda own: not wanted.isdisjoint(own))[::-1]
        new = Counter(word for own in (asked, *nearest) for word in own if word not in known)
        return known | dict(zip(new, range(1, 1 + SPARE_NAMES), strict=False))

    def _possible(self, told: set[str], said: Sequence[str]) -> dict[str, str]:
        """Answers by their keys. A name can be one only if the user has said it."""
        lexicon = self.lexicon
        known = lexicon.answers.items()
        texts = {key: text for key, text in known if key in told or key not in lexicon.names}
        if not lexicon.names.isdisjoint(lexicon.answers):
            new = told - lexicon.ids.keys()
            texts |= {key_of(w): w for text in said for w in spellings_of(text) if key_of(w) in new}
        return texts


def _used(reads: list[Tensor]) -> list[int]:
    """The statements that the answer was read from, and those that they read in turn."""
    weights = reads[-1][0].amax(dim=(0, 1))
    used = {int(weights.argmax()), *(weights > _SHOWN).nonzero().flatten().tolist()}
    for read in reversed(reads[:-1]):
        used.update(
            (read[0, :, sorted(used)].amax(dim=(0, 1)) > 2 * _SHOWN).nonzero().flatten().tolist()
        )
    return sorted(used)
