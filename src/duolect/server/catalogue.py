"""What is served at one moment. It never changes, so a request keeps the models it began with."""

import logging
from collections.abc import Iterable, Mapping

from duolect.dialogue.chatbot import Chatbot
from duolect.errors import InputError
from duolect.models.direction import Direction
from duolect.server.chains import Hop, end_to_end
from duolect.server.codes import display_name, public_code, served_code
from duolect.text.languages import closest_names
from duolect.translation.translator import Translator

log = logging.getLogger(__name__)

_Hops = tuple[Hop, ...]


class Catalogue:
    def __init__(self, models: Mapping[str, Translator]) -> None:
        self.bots = {name: each for name, each in models.items() if isinstance(each, Chatbot)}
        self.translators = [each for name, each in models.items() if name not in self.bots]
        self._hops: dict[str, dict[str, Hop]] = {}  # by the codes of source and target
        for name, model in models.items():
            if name not in self.bots:
                self._add(name, model)
        self._chains = {source: self._chains_from(source) for source in self._hops}

    def _add(self, name: str, translator: Translator) -> None:
        shadowed = []
        for direction in translator.directions:
            source, target = map(public_code, direction)
            hop = Hop(translator, direction)
            if self._hops.setdefault(source, {}).setdefault(target, hop) is not hop:
                shadowed.append(direction)
            self._hops.setdefault(target, {})
        if shadowed:
            log.warning("%s is not used for %s: an earlier model serves it.", name, shadowed[0])

    def _chains_from(self, source: str) -> dict[str, _Hops]:
        """The shortest chain to each language. Of equals, that of the earlier models wins."""
        chains: dict[str, _Hops] = {}
        reached: list[tuple[str, _Hops]] = [(source, ())]
        for language, chain in reached:  # it grows as we go: a breadth-first search
            for target, hop in self._hops_from(language):
                if target not in chains and (target != source or not chain):
                    chains[target] = (*chain, hop)
                    reached.append((target, chains[target]))
            if len(chains.keys() - {source}) == len(self._hops) - 1:
                break
        return chains

    def _hops_from(self, written: str) -> Iterable[tuple[str, Hop]]:
        """A model that reads `en` can go on from one that wrote `en-US`."""
        readable = closest_names(written, (code for code, hops in self._hops.items() if hops))
        return (each for code in readable for each in self._hops[code].items())

    @property
    def languages(self) -> list[str]:
        return list(self._hops)

    @property
    def directions(self) -> list[Direction]:
        """Those by way of a pivot too, in the models' own names for the languages."""
        chains = (hops for own in self._chains.values() for hops in own.values())
        return list(dict.fromkeys(map(end_to_end, chains)))

    def targets(self, source: str) -> list[str]:
        return list(self._chains[source])

    def code(self, asked: str) -> str:
        return served_code(asked, self._hops)

    def hops(self, source: str, target: str) -> _Hops:
        """From a language to itself, there are none."""
        if target in self._chains[source] or target == source:
            return self._chains[source].get(target, ())
        raise InputError(
            f"No model here translates {display_name(source)} into {display_name(target)}. "
            "See /languages."
        )
