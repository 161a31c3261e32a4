"""`duolect fetch`: list public corpora, and download one into a cache."""

import copy
import logging
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any, overload
from urllib.parse import urlencode, urlsplit

from filelock import FileLock
from pydantic import model_validator

from duolect.errors import InputError
from duolect.files import PathLike, cache_folder, read_lines, write_atomically
from duolect.models.direction import Direction
from duolect.settings import Settings, checked, unknown_name
from duolect.text.languages import language_code, same_language
from duolect.workflows.downloading import OnProgress, download, requested, unpack

log = logging.getLogger(__name__)

_PLAIN_NAME = re.compile(r"\w[\w.+-]*")
_TEST_SET_LICENCE = "That of its publisher: sacreBLEU records none"


class Entry(Settings):
    """A corpus in a catalogue."""

    about: str
    licence: str
    page: str = ""
    base: str = ""  # comes before each of `urls`
    urls: tuple[str, ...] = ()  # {source} and {target} stand for three-letter codes
    checksums: tuple[str, ...] = ()  # one for each of `urls`, or none
    codes: dict[str, str] = {}  # noqa: RUF012
    index: str = ""  # an OPUS API, to ask for the address
    data: tuple[str, ...] = (".",)  # what to name as DATA afterwards
    is_test_set: bool = False  # one of sacreBLEU's

    @model_validator(mode="after")
    def _check_checksums(self) -> "Entry":
        fit = [each for each in self.checksums if re.fullmatch(r"(md5|sha1|sha256):\w+", each)]
        if self.checksums and len(fit) != len(self.urls):
            raise ValueError("give one checksum, such as sha256:9f86..., for each of the urls")
        return self


@dataclass(frozen=True)
class Fetched:
    name: str
    licence: str
    folder: Path
    data: tuple[Path, ...]  # each can be given as DATA
    references: tuple[Path, ...] = ()  # a test set's further ones


@overload
def fetch(corpus: None = None, *, catalogue: PathLike | None = None) -> dict[str, Entry]: ...


@overload
def fetch(
    corpus: str,
    *,
    source: str | None = None,
    target: str | None = None,
    cache: PathLike | None = None,
    catalogue: PathLike | None = None,
    on_progress: OnProgress | None = None,
) -> Fetched: ...


def fetch(
    corpus: str | None = None,
    *,
    source: str | None = None,
    target: str | None = None,
    cache: PathLike | None = None,
    catalogue: PathLike | None = None,
    on_progress: OnProgress | None = None,
) -> Fetched | dict[str, Entry]:
    """Download `corpus`, unless the cache has it. With no corpus, list all that are known."""
    entries = _entries(resources.files(__package__).joinpath("corpora.toml").read_text("utf-8"))
    if catalogue:
        entries |= _entries("\n".join(read_lines(Path(catalogue))), f"{catalogue}: ")
    if corpus is None:
        return entries | _test_set_entries()
    root = Path(cache).expanduser() if cache else cache_folder()
    job = _Job(corpus, source, target, root / "corpora", on_progress)
    name, _, part = corpus.partition(":")
    if (entry := entries.get(name.lower())) and (entry.index or not part):
        log.info("%s. Licence: %s. %s", entry.about, entry.licence, entry.page)
        return job.from_index(entry, part) if entry.index else job.from_entry(entry)
    if corpus not in _test_sets():
        raise unknown_name("corpus", corpus, [*entries, *_test_sets()])
    return job.test_set(_test_sets()[corpus])


def _entries(text: str, place: str = "") -> dict[str, Entry]:
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{place}{error}. Mend the TOML there.") from None
    return {name.lower(): checked(Entry, each, f"{place}{name}.") for name, each in tables.items()}


def _test_sets() -> dict[str, Any]:
    from sacrebleu.dataset import DATASETS

    return DATASETS


def _test_set_entries() -> dict[str, Entry]:
    return {
        name: Entry(
            about=" ".join(each.langpairs),
            licence=_TEST_SET_LICENCE,
            urls=each.data,
            is_test_set=True,
        )
        for name, each in _test_sets().items()
    }


@dataclass(frozen=True)
class _Job:
    name: str
    source: str | None
    target: str | None
    root: Path
    on_progress: OnProgress | None

    def from_entry(self, entry: Entry) -> Fetched:
        urls, parts = [entry.base + url for url in entry.urls], [self.name.lower()]
        if any("{source}" in url for url in urls):
            a, b = sorted(_three_letters(each, entry) for each in self._direction())
            urls = [url.replace("{source}", a).replace("{target}", b) for url in urls]
            parts.append(f"{a}-{b}")
        with self._folder(*parts) as folder:
            for url, checksum in zip(urls, entry.checksums or [None] * len(urls), strict=True):
                download(url, path := folder / _file_name(url), checksum, self.on_progress)
                unpack(path)
        return Fetched(self.name, entry.licence, folder, tuple(folder / d for d in entry.data))

    def from_index(self, entry: Entry, corpus: str) -> Fetched:
        if not corpus:
            raise InputError(f"Name one of the corpora at {entry.page}, as in opus:Europarl.")
        # OPUS writes a region as in pt_br or zh_TW, so such a code is passed on as it is spelt.
        a, b = sorted(
            each.replace("-", "_") if re.search("[-_]", each) else language_code(each)
            for each in self._direction()
        )
        with self._folder(self.name.partition(":")[0].lower(), corpus) as folder:
            path = folder / _plain(f"{a}-{b}.zip")
            if not path.exists():
                download(_look_up(entry, corpus, a, b), path, None, self.on_progress)
        return Fetched(self.name, entry.licence, folder, (path,))

    def test_set(self, dataset: Any) -> Fetched:
        pair = self._pair_among(list(dataset.langpairs))
        log.info(
            "%s. Licence: %s.", (dataset.description or self.name).rstrip("."), _TEST_SET_LICENCE
        )
        with self._folder("sacrebleu", self.name.replace("/", "_")) as folder:
            (raw := folder / "raw").mkdir(exist_ok=True)
            for url, md5 in zip(
                dataset.data, dataset.md5 or [None] * len(dataset.data), strict=True
            ):
                path = raw / dataset._get_tarball_filename(url)
                download(url, path, md5 and f"md5:{md5}", self.on_progress)
                unpack(path)
            # sacreBLEU knows which files and references make the set. Its copy downloads nothing.
            local = copy.copy(dataset)
            local.data, local.md5, local._outdir, local._rawdir = [], None, str(folder), str(raw)
            first, *others = map(Path, local.get_reference_files(pair))
            sides = Path(local.get_source_file(pair)), first
            for language, path in zip(pair.split("-", 1), sides, strict=True):
                write_atomically(folder / f"{pair}.{language}", path.read_bytes())
        return Fetched(self.name, _TEST_SET_LICENCE, folder, (folder / pair,), tuple(others))

    def _pair_among(self, pairs: list[str]) -> str:
        asked = self.source, self.target
        fitting = [
            pair
            for pair in pairs
            if all(
                not a or same_language(a, b) for a, b in zip(asked, pair.split("-", 1), strict=True)
            )
        ]
        if len(fitting) != 1:
            raise InputError(
                f"{self.name} has {', '.join(pairs)}. Name one of these with --source and --target."
            )
        return fitting[0]

    def _direction(self) -> Direction:
        if not self.source or not self.target:
            raise InputError(f"{self.name} has many languages. Name two: --source and --target.")
        return Direction(self.source, self.target)

    @contextmanager
    def _folder(self, *parts: str) -> Iterator[Path]:
        folder = self.root.joinpath(*map(_plain, parts))
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):  # a second command waits, and then finds the files there
            yield folder


def _plain(name: str) -> str:
    if not _PLAIN_NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name a corpus or its file. Use letters and digits.")
    return name


def _file_name(url: str) -> str:
    return _plain(urlsplit(url).path.rpartition("/")[2])


def _three_letters(language: str, entry: Entry) -> str:
    import langcodes

    if re.fullmatch("[a-z]{3,4}", language):
        return language
    code = language_code(language)
    try:
        return entry.codes.get(code) or langcodes.get(code).to_alpha3()
    except (LookupError, ValueError):
        raise InputError(f"{language} has no known code. Use the one at {entry.page}.") from None


def _look_up(entry: Entry, corpus: str, source: str, target: str) -> str:
    query = {"corpus": corpus, "source": source, "target": target}
    url = f"{entry.index}?{urlencode(query | {'preprocessing': 'moses', 'version': 'latest'})}"
    with requested(url) as response:
        answer = response.json()
    listed = answer.get("corpora", []) if isinstance(answer, dict) else []
    found = [each["url"] for each in listed if each.get("target") and each["url"].endswith(".zip")]
    if not found:
        raise InputError(
            f"OPUS has no {corpus} for {source}-{target}. Check the name, with its capitals, and "
            f"the codes at {entry.page}."
        )
    return found[0]
