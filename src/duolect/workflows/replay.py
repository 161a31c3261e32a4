"""General text that a model sees again while it is tuned, so that it does not forget."""

from collections.abc import Sequence
from dataclasses import replace

from duolect.corpus.mixing import Ingredient, Languages, direction_of, directions_of, mix_of
from duolect.corpus.monolingual import MonolingualFile
from duolect.corpus.reading import Data, entries_of
from duolect.text.languages import same_language
from duolect.workflows.job import Training
from duolect.workflows.teaching import translated_sample

_TRANSLATED_LINES = 10_000  # of each file of plain text


def replayed(
    data: Data | Sequence[Data] | None, source: Languages, target: Languages, options: Training
) -> list[Ingredient]:
    """Pairs, or `LANG=FILE` for plain text that the starting model translates itself."""
    if not data:
        return []
    start, mix = options.start_to_replay_for(), []
    for entry in entries_of(data):
        language, _, path = str(entry).partition("=")
        asked = directions_of(source, target)
        own = [way for way in asked if same_language(way.source, language)]
        if path and own and language not in map(str, asked):
            file = MonolingualFile.named(language, path, options.encoding)
            model, ways = start.folder.path, (direction_of(*way) for way in own)
            mix += [translated_sample(model, file, way, _TRANSLATED_LINES, options) for way in ways]
        else:
            mix += mix_of(entry, source, target, options.encoding)
    return [replace(corpus, is_replay=True) for corpus in mix]
