"""Plain text in one language, which need not fit in memory."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self, cast

import numpy as np

from duolect.corpus.spool import in_blocks
from duolect.errors import InputError
from duolect.files import PathLike, read_lines
from duolect.text.languages import closest_names
from duolect.text.splitting import has_letters, split_sentences

_PARAGRAPH = 100  # characters

# Files by their language, or as the command line names them: "de=news.txt".
Monolingual = Mapping[str, PathLike | Sequence[PathLike]] | Sequence[str] | str


@dataclass(frozen=True)
class MonolingualFile:
    language: str
    path: Path
    encoding: str | None = None

    @classmethod
    def named(cls, language: str, path: PathLike, encoding: str | None) -> Self:
        if not (found := Path(path).expanduser()).is_file():  # no shell expands ~ after a =
            raise InputError(f"{path} is not a file. Check the path.")
        return cls(language, found, encoding)

    def sentences(self) -> Iterator[str]:
        """A long line is taken for a paragraph."""
        parts = (
            split_sentences(line, self.language) if len(line) > _PARAGRAPH else (line,)
            for line in read_lines(self.path, self.encoding)
        )
        lines = filter(has_letters, map(str.strip, itertools.chain.from_iterable(parts)))
        if (first := next(lines, None)) is None:
            raise InputError(f"{self.path} holds no text. Check it, or leave it out.")
        return itertools.chain([first], lines)


def monolingual_files(
    given: Monolingual, languages: Sequence[str], encoding: str | None
) -> list[MonolingualFile]:
    """Each under the one of `languages` that it was named for."""
    files = []
    for language, path in _entries(given):
        if len(meant := closest_names(language, languages)) != 1:
            raise InputError(
                f"--mono {language}={path} is of no use. Name text in {' or '.join(languages)}."
            )
        files.append(MonolingualFile.named(meant[0], path, encoding))
    return files


def _entries(given: Monolingual) -> Iterator[tuple[str, PathLike]]:
    if isinstance(given, Mapping):
        for language, paths in given.items():
            for path in paths if isinstance(paths, list | tuple) else [paths]:
                yield language, cast(PathLike, path)
        return
    for entry in [given] if isinstance(given, str) else given:
        language, _, path = str(entry).partition("=")
        if not path:
            raise InputError(f"--mono {entry} names no language. Write it as in --mono de={entry}.")
        yield language, path


class Pool:
    """Sentences parked on disk, from which even samples are drawn."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as stream:
            self._count = sum(1 for _ in stream)

    @classmethod
    def write(cls, path: Path, sentences: Iterable[str]) -> Self:
        with path.open("w", encoding="utf-8", newline="\n") as stream:
            stream.writelines(sentence + "\n" for sentence in sentences)
        return cls(path)

    def __len__(self) -> int:
        return self._count

    def sample(self, most: int, seed: int = 0) -> Iterator[str]:
        """One sentence from each of `most` equal stretches, or all of them if they are fewer."""
        count, random = min(most, len(self)), np.random.default_rng(seed)
        with self._path.open("rb") as stream:
            passed = 0
            for block in in_blocks(range(count)):
                bounds = np.array([*block, block[-1] + 1]) * len(self) // count
                for number in random.integers(bounds[:-1], bounds[1:]).tolist():
                    yield next(itertools.islice(stream, number - passed, None))[:-1].decode()
                    passed = number + 1
