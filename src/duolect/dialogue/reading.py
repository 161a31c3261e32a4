"""From a file, a folder or an archive to conversations."""

import hashlib
import itertools
import logging
import os
import re
import tarfile
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from duolect.corpus.formats.source import Source
from duolect.dialogue.formats.recognition import Recognised, recognised
from duolect.dialogue.prompts import DIRECTION
from duolect.dialogue.script import Dialogue, Exchange
from duolect.dialogue.wording import key_of
from duolect.errors import InputError
from duolect.files import PathLike, check_archive_size, naming_faults, open_bytes, zip_members
from duolect.text.normalisation import Normalisation, without_halves

log = logging.getLogger(__name__)

_SCENE_TURNS = 10
_NOT_DATA = re.compile(r"(?i)\.|__MACOSX|(?:readme|licen[cs]e|copying|changelog|sources)\b")
_PARTS = {
    "train": re.compile(r"(?i)(?<![a-z])train(?:ing)?(?![a-z])"),
    "test": re.compile(r"(?i)(?<![a-z])test(?![a-z])"),
    "validation": re.compile(r"(?i)(?<![a-z])(?:val|valid|validation|dev)(?![a-z])"),
}
# The parts that may serve a purpose, in order of choice. "" is what names no part.
_SERVING = {
    "train": [{"train", ""}, {"validation"}, {"test"}],
    "validation": [{"validation"}, {"", "test"}, {"train"}],
    "test": [{"test"}, {"", "validation"}, {"train"}],
}


Paths = PathLike | Sequence[PathLike]


def paths_of(given: Paths | None) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given or ()))


def data_files(folder: Path) -> list[Path]:
    """All files under it but hidden ones, licences and the like."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [path for path in files if not any(map(_NOT_DATA.match, path.relative_to(folder).parts))]


@dataclass
class DialogueCorpus:
    """It is read anew on each pass. Of data that comes split, only the part for `purpose` is."""

    path: Path
    purpose: str = "train"
    encoding: str | None = None
    knowledge: Sequence[Path] = ()  # files that may lie in the same folder
    weight: float = 1.0
    normalisation: Normalisation = field(default_factory=Normalisation)

    @property
    def name(self) -> str:
        return self.path.resolve().name

    @cached_property
    def files(self) -> list[Path]:
        """Those whose content makes this corpus."""
        if not self.path.is_dir() and _is_archive(self.path):
            return [self.path]
        return [path for each in self._found for path in each.files]

    def exchanges(self, dropped: Counter[str]) -> Iterator[Exchange]:
        """Equal conversations share a group, and so do equal questions that stand alone."""
        count = 0
        for dialogue in _in_scenes(self._dialogues(dropped)):
            texts = [without_halves(turn.text) for turn in dialogue.turns]
            texts = self.normalisation.apply(texts, DIRECTION.source)
            turns = [turn._replace(text=t) for turn, t in zip(dialogue.turns, texts, strict=True)]
            key = key_of(" ".join(texts[:-1]))
            group = hashlib.blake2b(key.encode(), digest_size=8).hexdigest()
            for exchange in dialogue._replace(turns=turns).exchanges(group):
                count += 1
                yield exchange
        if not count:
            faults = ", ".join(f"{number:,} {reason}" for reason, number in dropped.items())
            raise InputError(
                f"{self.path} holds no conversations{faults and f' ({faults})'}. Write a question, "
                'a tab and its answer on each line, or {"messages": [...]} as JSON lines.'
            )

    def _dialogues(self, dropped: Counter[str]) -> Iterator[Dialogue]:
        for each in self._found:
            dialogues = each.read(dropped)
            first = list(itertools.islice(dialogues, 1))
            dialogues = itertools.chain(first, dialogues)
            if first and first[0].part:
                whole = list(dialogues)
                wanted = self._serving({_part_in(one.part) for one in whole})
                dialogues = (one for one in whole if _part_in(one.part) in wanted)
            yield from dialogues

    def _serving(self, parts: set[str]) -> set[str]:
        return next((each for each in _SERVING[self.purpose] if each & parts), parts)

    @cached_property
    def _found(self) -> list[Recognised]:
        if self.path.is_dir() or _is_archive(self.path):
            return self._in_folder(self.path if self.path.is_dir() else self._unpacked(self.path))
        return [found] if (found := recognised(self.path, self.encoding)) else []

    def _in_folder(self, folder: Path) -> list[Recognised]:
        found = list(self._recognised_in(folder))
        if (formatted := [each for each in found if not each.is_plain]) and formatted != found:
            notes = ", ".join(each.files[0].name for each in found if each.is_plain)
            log.warning("%s: passing over %s. To read plain text too, name it.", self.path, notes)
        found = formatted or found
        parts = [_part_in(str(each.files[0].relative_to(folder))) for each in found]
        wanted = self._serving(set(parts))
        if others := sorted(set(parts) - wanted - {""}):
            log.info("%s: passing over its %s files.", self.path, " and ".join(others))
        return [each for each, part in zip(found, parts, strict=True) if part in wanted]

    def _recognised_in(self, folder: Path) -> Iterator[Recognised]:
        taken = {path.resolve() for path in self.knowledge}
        for path in data_files(folder):
            if path.resolve() in taken:
                continue
            if folder == self.path and _is_archive(path):
                yield Recognised(
                    DialogueCorpus(path, self.purpose, self.encoding)._dialogues, (path,)
                )
            elif found := _if_dialogue(path, self.encoding):
                taken.update(each.resolve() for each in found.files)
                yield found

    def _unpacked(self, archive: Path) -> Path:
        self._scratch = tempfile.TemporaryDirectory()  # it goes when this corpus does
        folder = Path(self._scratch.name)
        with naming_faults(archive):
            (_unzip if zipfile.is_zipfile(archive) else _untar)(archive, folder)
        return folder


def _if_dialogue(path: Path, encoding: str | None) -> Recognised | None:
    """A folder may also hold a graph, a list of entities or a picture."""
    try:
        if (found := recognised(path, encoding)) and next(found.read(Counter()), None):
            return found
        log.info("Passing over %s, which holds no conversations.", path)
    except InputError as error:
        log.warning("Passing over a file. %s", error)
    return None


def _unzip(archive: Path, folder: Path) -> None:
    names = [member.inner for member in zip_members(archive)]
    with zipfile.ZipFile(archive) as zipped:
        try:
            zipped.extractall(folder, names)  # which keeps every name inside the folder
        except RuntimeError as error:  # a password, or a method that Python lacks
            raise InputError(f"{archive} cannot be read: {error}. Unpack it first.") from None


def _untar(archive: Path, folder: Path) -> None:
    size = 0
    with open_bytes(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tarred:
        for number, member in enumerate(tarred):
            check_archive_size(archive, number, size := size + member.size)
            if member.isfile():
                tarred.extract(member, folder, filter="data")


def _is_archive(path: Path) -> bool:
    source = Source(path)
    return source.magic[257:262] == b"ustar" or (
        source.magic[:2] == b"PK" and source.suffix == ".zip"
    )


def _part_in(name: str) -> str:
    """The file's own name says more than its folder's."""
    for piece in reversed(Path(name).parts):
        if part := next((part for part, sign in _PARTS.items() if sign.search(piece)), ""):
            return part
    return ""


def _in_scenes(dialogues: Iterable[Dialogue]) -> Iterator[Dialogue]:
    """A corpus that is one conversation is cut, or else nothing of it could be held out."""
    dialogues = iter(dialogues)
    head = list(itertools.islice(dialogues, 2))
    if len(head) != 1 or len(turns := head[0].turns) < 4 * _SCENE_TURNS:
        return itertools.chain(head, dialogues)
    starts = range(0, len(turns), _SCENE_TURNS)
    return (head[0]._replace(turns=turns[at : at + _SCENE_TURNS + 1]) for at in starts)
