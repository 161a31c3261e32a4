"""An export against its original, by way of the example that the export carries."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from duolect.decoding.request import Query
from duolect.interop.export.example import Translator
from duolect.interop.export.tokens import token_names
from duolect.interop.export.writing import Exported
from duolect.models.direction import Direction
from duolect.models.example import Example
from duolect.text.spelling import SPACE_MARK
from duolect.translation.choosing import EngineChoice

# In nats: how far below the original's choice the export's may be, where the two part.
_TIE = {"float32": 0.002, "int8": 1.0}
# Rounding to int8 can be large on an odd line, whereas a wrong export is wrong on most.
_STRAY_SHARE = {"float32": 0.0, "int8": 0.1}
_MOST_DIRECTIONS, _PROBES, _COMMON_WORDS = 4, 32, 1_000


class Verdict(NamedTuple):
    checked: int
    same: int
    faults: list[str]  # lines that differ by more than a tie, if there are too many


def check(exported: Exported, folder: Path, lines: Sequence[str] | None) -> Verdict:
    """Both translate greedily. With no `lines`, they get strings of the vocabulary's words."""
    comparison, directions = _Comparison(exported, folder), exported.stored.directions
    chosen = directions[:: 1 + (len(directions) - 1) // _MOST_DIRECTIONS]
    texts = [line for line in lines or () if SPACE_MARK not in line] or _probes(exported)
    gaps = [(text, gap) for way in chosen for text, gap in comparison.gaps(texts, way)]
    faults = [text for text, gap in gaps if gap is not None and gap > _TIE[exported.precision]]
    is_sound = len(faults) <= _STRAY_SHARE[exported.precision] * len(gaps)
    return Verdict(len(gaps), sum(gap is None for _, gap in gaps), [] if is_sound else faults)


def _probes(exported: Exported) -> list[str]:
    words, rng = [*exported.codec.source.word_ids()][:_COMMON_WORDS] or ["a"], random.Random(0)
    return [" ".join(rng.choices(words, k=1 + number // 2)) for number in range(_PROBES)]


class _Comparison:
    def __init__(self, exported: Exported, folder: Path) -> None:
        self._codec, self._copy = exported.codec, Translator(folder)
        self._search = exported.stored.search.model_copy(
            update={"beam": 1, "no_repeat": 0, "copies": False}
        )
        saved = exported.settings, exported.weights
        self._original = EngineChoice("torch", "cpu").engine(self._codec, saved)
        self._source_names = token_names(self._codec.source)
        self._ids = {name: token for token, name in enumerate(token_names(self._codec.target))}

    def gaps(self, texts: Sequence[str], way: Direction) -> list[tuple[str, float | None]]:
        """Each text, with None if both translate it alike, or how far from a tie they part."""
        sources, prefix = self._codec.encode_sources(texts, way), self._codec.target_prefix(way)
        tags, labels = self._copy.tags(*way)
        if self._copy.splitters:
            split = self._copy.split(list(texts))
        else:
            split = [[self._source_names[n] for n in ids[len(tags) : -1]] for ids in sources]
        copied = self._copy.search([tags + tokens for tokens in split], labels, 1)
        found = self._original.search([Query(ids, prefix) for ids in sources], self._search)
        return [
            (text, self._gap(source, best.ids, [self._ids[name] for name in names]))
            for text, source, (best,), names in zip(texts, sources, found, copied, strict=True)
        ]

    def _gap(self, source: list[int], original: list[int], copy: list[int]) -> float | None:
        if original == copy:
            return None
        outputs = [[*ids, self._codec.target.end_id] for ids in (original, copy)]
        place = next(n for n, (a, b) in enumerate(zip(*outputs, strict=False)) if a != b)
        wanted, got = self._original.log_probs([Example(source, ids) for ids in outputs])
        return abs(wanted[place] - got[place])
