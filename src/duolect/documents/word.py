"""Word documents: the body, headers, footers, notes, comments and text boxes."""

import copy
import io
import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from duolect.corpus.formats.markup import Element, whole_tree
from duolect.documents.edits import Edit, edited, rewritten_bytes
from duolect.documents.formats import MEDIA_FACTOR
from duolect.documents.job import Job
from duolect.documents.pieces import written
from duolect.documents.trees import Tree, name_of
from duolect.documents.word_runs import Runs
from duolect.errors import InputError
from duolect.files import decoded

MAX_PARTS = 20_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)
_TYPES = "[Content_Types].xml"
_PROSE = re.compile(
    r"(?:wordprocessingml|ms-word)\."
    r"(?:(?P<body>.*main)|header|footer|footnotes|endnotes|comments|styles)\+xml"
)


def rewrite(content: bytes, job: Job) -> bytes:
    with _opened(content, job) as archive:
        _check_packing(archive.infolist(), job)
        old = _read(archive, _prose_parts(archive, job), job)
    new = {name: _part(old[name], name, job) for name in old}
    if language := job.new_language:
        new = {name: _in_language(part, language, job) for name, part in new.items()}
    with _opened(content, job) as archive:
        return content if new == old else _packed(archive, new)


@contextmanager
def _opened(content: bytes, job: Job) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            yield archive
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            f"{job.name} is not a whole DOCX file: it is damaged or cut short, in an older "
            "format, or has a password. Save it again as plain DOCX."
        ) from None


def _check_packing(entries: list[zipfile.ZipInfo], job: Job) -> None:
    """The sizes can be trusted, since no part is unpacked beyond the size that it states."""
    if any(e.flag_bits & 1 or e.compress_type not in (0, zipfile.ZIP_DEFLATED) for e in entries):
        raise InputError(f"{job.name} is packed in a way that Word never uses. Save it again.")
    if len(entries) > MAX_PARTS:
        raise InputError(f"{job.name} has more than {MAX_PARTS:,} parts. Split it.")
    _check_size(sum(entry.file_size for entry in entries), MEDIA_FACTOR * job.max_bytes, job)


def _prose_parts(archive: zipfile.ZipFile, job: Job) -> list[str]:
    """Their names, the body first. The styles are among them, since they name the language."""
    types = {}
    if _TYPES in archive.namelist():
        text, _ = decoded(_read(archive, [_TYPES], job)[_TYPES], job.name)
        root, _ = whole_tree(text.removeprefix("\ufeff"), f"{job.name}, {_TYPES}")
        types = {e.get("PartName", "").lower(): e.get("ContentType", "") for e in root.iter("{*}*")}
    types.setdefault("/word/document.xml", "wordprocessingml.document.main+xml")
    kinds = {name: _PROSE.search(types.get(f"/{name.lower()}", "")) for name in archive.namelist()}
    is_body = {name: kind["body"] is not None for name, kind in kinds.items() if kind}
    if not any(is_body.values()):
        raise InputError(f"{job.name} holds no Word document. Save it as DOCX.")
    return sorted(is_body, key=is_body.__getitem__, reverse=True)


def _read(archive: zipfile.ZipFile, names: list[str], job: Job) -> dict[str, bytes]:
    sizes = {name: archive.getinfo(name).file_size for name in names}
    _check_size(sum(sizes.values()), job.max_bytes, job)
    parts = {}
    for name, size in sizes.items():
        with archive.open(name) as stream:
            parts[name] = stream.read(size)  # with no size, a part that lies is unpacked at once
    return parts


def _check_size(size: int, most: int, job: Job) -> None:
    if size > most:
        raise InputError(f"{job.name} unpacks to more than {most:,} bytes. Split it.")


def _part(content: bytes, name: str, job: Job) -> bytes:
    def edits(text: str, job: Job) -> Iterator[Edit]:
        tree = Tree(text, f"{job.name}, {name}")
        return _Part(tree, name.rpartition("/")[2].removesuffix(".xml"), job).edits(tree.root)

    encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
    return rewritten_bytes(content, edits, job, encoding)


@dataclass
class _Part:
    tree: Tree
    name: str
    job: Job
    paragraphs: int = 0

    def edits(self, element: Element) -> Iterator[Edit]:
        for child in element:
            if (name := name_of(child)) == "p" and child.prefix == self.tree.root.prefix:
                yield from self._paragraph(child)
            elif name == "docPr" and (old := child.get("descr")):  # what a picture shows
                if (new := written(self.job.translated([old], flowing=True))) != old:
                    yield self.tree.setting(child, {"descr": new})
            else:
                yield from self.edits(child)

    def _paragraph(self, paragraph: Element) -> Iterator[Edit]:
        self.paragraphs += 1
        self.job.place = place = f"{self.name}, paragraph {self.paragraphs}"
        tree, inner = self.tree, list[Edit]()

        def kept(element: Element) -> str:
            if not (edits := list(self.edits(element))):
                return tree.raw(element)
            inner.extend(edits)
            return edited(tree.text, edits, tree.extents[element].start, tree.extents[element].end)

        runs = Runs(tree, paragraph, kept)
        old = runs.pieces()
        self.job.place = place
        if (new := self.job.translated(old)) == old:
            yield from inner
            return
        extent, properties = tree.extents[paragraph], paragraph.find("{*}pPr")
        start = "" if properties is None else tree.raw(properties)
        yield Edit(extent.content_start, extent.content_end, start + runs.written(new))


def _in_language(part: bytes, language: str, job: Job) -> bytes:
    """Otherwise Word would check the spelling of the translation as the source language."""

    def changed(found: re.Match[bytes]) -> bytes:
        is_source = job.is_source_language(str(found[2], "ascii"))
        return found[1] + language.encode() if is_source else found[0]

    if not re.fullmatch("[a-zA-Z0-9-]+", language):
        return part
    return re.sub(rb'(<w:lang (?:[^<>]* )?w:val=")([\w-]+)', changed, part)


def _packed(archive: zipfile.ZipFile, parts: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as new:
        for entry in {entry.filename: entry for entry in archive.infolist()}.values():
            part = parts.get(entry.filename)
            with (
                archive.open(entry) if part is None else io.BytesIO(part) as source,
                new.open(copy.copy(entry), "w") as target,
            ):
                shutil.copyfileobj(source, target)
    return packed.getvalue()
