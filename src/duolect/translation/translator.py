"""The only door from text to text."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple, overload

from duolect.corpus.spool import in_blocks
from duolect.errors import InputError
from duolect.models.direction import Direction
from duolect.settings import checked
from duolect.text.splitting import has_letters, join_parts, split_to_fit
from duolect.translation.analysis import Alignment, PairScore, align, score_pairs
from duolect.translation.markup import Marked, MarkedTranslation, Tag
from duolect.translation.options import TranslationOptions
from duolect.translation.route import MAX_TOKENS, Candidate, Route, Sentence
from duolect.translation.routing import Routes, choose_route

_BLOCK_LINES = 5_000  # sorted by length and searched together
_SURROGATE = re.compile("[\ud800-\udfff]")


class Word(NamedTuple):
    start: int  # in the text of its translation
    end: int
    confidence: float  # from 0 to 1


@dataclass(frozen=True)
class Translation:
    text: str
    score: float  # the mean log-probability of its tokens; 0 for a line that came back as it is
    alternatives: tuple[Candidate, ...] = ()  # the next best, in order
    confidence: float = 1.0  # from 0 to 1
    is_approved: bool = False  # whether it comes from a translation memory
    words: tuple[Word, ...] = ()  # if the option `words` asks for them


class Translator:
    """Methods take the fields of `TranslationOptions` as keywords."""

    def __init__(self, routes: Iterable[Route | Routes]) -> None:
        self._routes = list(map(Routes.of, routes))

    @property
    def directions(self) -> list[Direction]:
        return [way for group in self._routes for way in group.directions()]

    @overload
    def translate(self, text: str, **options: Any) -> str: ...
    @overload
    def translate(self, text: Iterable[str], **options: Any) -> list[str]: ...
    def translate(self, text: str | Iterable[str], **options: Any) -> str | list[str]:
        """A string gives a string, and a list gives a list."""
        if isinstance(text, str):
            return self.translate([text], **options)[0]
        return [translation.text for translation in self.translations(text, **options)]

    def translations(self, texts: Iterable[str], **options: Any) -> Iterator[Translation]:
        """Stream a translation, with its score and alternatives, for each text."""
        asked = checked(TranslationOptions, options)
        route = asked.applied_to(self.route(asked.target, asked.source))
        blocks = in_blocks([texts] if isinstance(texts, str) else texts, _BLOCK_LINES)
        return (each for block in blocks for each in _translate_texts(block, route, asked))

    def translate_marked(
        self, segments: Iterable[Marked], **options: Any
    ) -> Iterator[MarkedTranslation]:
        """Stream a translation of each segment, with its tags."""
        self.translate([], **options)
        for block in in_blocks(segments, _BLOCK_LINES):
            texts = [part for segment in block for part in segment if isinstance(part, str)]
            found = self.translations(texts, **options)
            for segment in block:
                parts = [part if isinstance(part, Tag) else next(found) for part in segment]
                yield MarkedTranslation(
                    tuple(part if isinstance(part, Tag) else part.text for part in parts),
                    min((p.confidence for p in parts if not isinstance(p, Tag)), default=1.0),
                )

    def score_pairs(
        self,
        sources: Sequence[str],
        translations: Sequence[str],
        target: str | None = None,
        source: str | None = None,
    ) -> list[PairScore]:
        """How probable each given translation is, as a whole and token by token."""
        return score_pairs(self.route(target, source), sources, translations)

    def align(
        self,
        sources: Sequence[str],
        translations: Sequence[str],
        target: str | None = None,
        source: str | None = None,
    ) -> list[Alignment]:
        """Which source words the words of each given translation attend to."""
        return align(self.route(target, source), sources, translations)

    def route(self, target: str | None = None, source: str | None = None) -> Route:
        """The direction between two languages. Those that leave no choice may be left out."""
        return choose_route(self._routes, target, source)


def _translate_texts(
    texts: list[str], route: Route, options: TranslationOptions
) -> Iterator[Translation]:
    for text in texts:
        if not isinstance(text, str) or _SURROGATE.search(text):
            raise InputError(f"Only valid text can be translated, not {text!r:.60}.")
    lines = [text.split("\n") for text in texts]
    found = iter(_translate_lines([line for each in lines for line in each], route, options))
    for each in lines:
        ranked = list(itertools.islice(found, len(each)))
        best, *others = (Candidate("\n".join(texts), score) for texts, score in _by_rank(ranked))
        yield Translation(*best, tuple(others), math.exp(best.score))


def _translate_lines(
    lines: list[str], route: Route, options: TranslationOptions
) -> Iterator[list[Candidate]]:
    parts = _raw_parts(lines, route) if options.raw else _fitting_parts(lines, route)
    (prefix,) = [options.prefix] if options.raw else route.normalise_targets([options.prefix])
    for each in filter(None, parts):
        each[0] = each[0]._replace(prefix=prefix.strip())
    # A sentence that comes again is searched once.
    distinct = list(dict.fromkeys(part for each in parts for part in each if part.ids))
    found = dict(zip(distinct, route.candidates(distinct, options.nbest), strict=True))
    for line, each in zip(lines, parts, strict=True):
        if not any(part.ids for part in each):
            yield [Candidate(line, 0.0)]
            continue
        ranked = [found.get(part) or [Candidate(part.text, 0.0)] for part in each]
        before, after = line[: len(line) - len(line.lstrip())], line[len(line.rstrip()) :]
        yield [
            Candidate(before + join_parts(texts) + after, score)
            for texts, score in _by_rank(ranked)
        ]


def _raw_parts(lines: list[str], route: Route) -> list[list[Sentence]]:
    encoded = route.encode(lines)
    if (longest := max(map(len, encoded))) > MAX_TOKENS:
        raise InputError(
            f"A line has {longest} tokens, and --raw takes {MAX_TOKENS}. Leave --raw out."
        )
    pairs = zip(lines, encoded, strict=True)
    return [[Sentence(line, tuple(ids) if line.strip() else ())] for line, ids in pairs]


def _fitting_parts(lines: list[str], route: Route) -> list[list[Sentence]]:
    """Each line whole, or in parts if it is longer than what the model trained on.

    A part with no letters gets no ids, and comes back as it is, unless the model learnt such.
    """
    longest = route.search.longest_source

    def is_text(text: str) -> bool:
        return has_letters(text) or (route.search.translate_symbols and text not in ("", "-"))

    def encoded(texts: list[str]) -> list[Sentence]:
        pairs = zip(texts, route.encode(texts), strict=True)
        return [Sentence(text, tuple(ids) if is_text(text) else ()) for text, ids in pairs]

    def fits(text: str) -> bool:
        return len(text) <= 32 * longest and len(route.encode([text])[0]) <= longest

    return [
        [whole] if len(whole.ids) <= longest else encoded(split_to_fit(whole.text, fits))
        for whole in encoded([line.strip() for line in route.normalise_sources(lines)])
    ]


def _by_rank(ranked: Sequence[list[Candidate]]) -> Iterator[tuple[list[str], float]]:
    """The best candidates of all parts with their mean score, then the second best, and so on."""
    for rank in range(max(map(len, ranked))):
        chosen = [candidates[min(rank, len(candidates) - 1)] for candidates in ranked]
        scores = [candidate.score for candidate in chosen if candidate.score]
        yield [candidate.text for candidate in chosen], fmean(scores or [0.0])
