"""Text as a network reads and writes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from duolect.text.pieces import Pieces
from duolect.text.settings import VocabularySettings
from duolect.text.subwords import Subwords
from duolect.text.vocabulary import SYNTHETIC, TURN, Vocabulary, language_control, language_label
from duolect.text.words import Words

_LEARNT: dict[str, type[Subwords | Words]] = {"subwords": Subwords, "words": Words}
VOCABULARIES: dict[str, type[Subwords | Words | Pieces]] = {**_LEARNT, "pieces": Pieces}


@dataclass(frozen=True)
class Codec:
    """A network's two vocabularies, which may be one object, and the marks around a sentence.

    Training and translation both get their ids here, so the two cannot drift apart.

        source:  [language tag]  [<synthetic>]  (earlier turn <turn>)*  text  end
        target:  [language tag]  text  end

    The source's tag names the language to write. But in a vocabulary that labels its languages,
    as M2M100 and NLLB do, each side starts with its own.
    """

    source: Vocabulary
    target: Vocabulary
    tagged: bool = False  # whether each source starts with a language tag

    @classmethod
    def learn(
        cls,
        texts: Mapping[str, Sequence[str]],  # by language
        directions: Sequence[tuple[str, str]],
        settings: VocabularySettings,
    ) -> "Codec":
        """Subwords are shared by the two sides. Words are not, unless a language is on both."""
        learn, languages = _LEARNT[settings.kind].learn, sorted(texts)
        read, written = ({*side} for side in zip(*directions, strict=True))
        if settings.kind == "subwords" or read & written:
            source = target = learn(texts, languages, settings)
        else:
            source, target = (
                learn({name: texts[name] for name in sorted(side)}, languages, settings)
                for side in (read, written)
            )
        return cls(source, target, tagged=len(written) > 1)

    @classmethod
    def restore(cls, kind: str, source: bytes, target: bytes, *, tagged: bool) -> "Codec":
        opened = {saved: VOCABULARIES[kind](saved) for saved in {source, target}}
        return cls(opened[source], opened[target], tagged)

    @property
    def is_shared(self) -> bool:
        """Whether an id means the same on both sides, so that one table of embeddings serves."""
        return self.source.shares_ids_with(self.target)

    def source_prefix(self, direction: tuple[str, str]) -> list[int]:
        """The language tag that each source starts with, if there is one."""
        if self.source.labels_languages:
            return [self.source.control_id(language_label(direction[0]))]
        return [self.source.control_id(language_control(direction[1]))] if self.tagged else []

    def target_prefix(self, direction: tuple[str, str]) -> list[int]:
        """What the decoder must be given after its start id. It stands for no text."""
        if self.target.labels_languages:
            return [self.target.control_id(language_label(direction[1]))]
        return []

    def encode_sources(
        self,
        texts: Sequence[str],
        direction: tuple[str, str],
        contexts: Sequence[Sequence[str]] | None = None,  # for each text, its earlier turns
        *,
        synthetic: bool = False,
    ) -> list[list[int]]:
        """The encoder's input. What the vocabulary has no mark for is left out."""
        marks, controls = self.source_prefix(direction), self.source.controls
        if synthetic and SYNTHETIC in controls:
            marks.append(controls[SYNTHETIC])
        encoded = self.source.encode_all(texts, direction[0])
        if contexts and any(contexts) and TURN in controls:
            earlier = self._encode_turns(contexts, direction[0])
            encoded = [before + ids for before, ids in zip(earlier, encoded, strict=True)]
        return [[*marks, *ids, self.source.end_id] for ids in encoded]

    def _encode_turns(self, contexts: Sequence[Sequence[str]], language: str) -> list[list[int]]:
        encoded = self.source.encode_all(list(chain.from_iterable(contexts)), language)
        turns = ([*ids, self.source.control_id(TURN)] for ids in encoded)
        return [list(chain.from_iterable(islice(turns, len(context)))) for context in contexts]

    def encode_targets(self, texts: Sequence[str], direction: tuple[str, str]) -> list[list[int]]:
        """What the decoder should write, from its prefix to its end."""
        prefix, encoded = self.target_prefix(direction), self.target.encode_all(texts, direction[1])
        return [[*prefix, *ids, self.target.end_id] for ids in encoded]
