"""Bytes to lines of text: the one place that does it."""

import codecs
import itertools
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from duolect.errors import InputError
from duolect.files.opening import BLOCK_BYTES, Member, byte_blocks

log = logging.getLogger(__name__)

MAX_LINE_CHARACTERS = 10_000_000
# How XML, HTML and gettext files name their own encoding.
_DECLARATION = re.compile(
    rb"""(?:\A\s*<\?xml[^>]*encoding\s*=\s*["']|[\r\n]"Content-Type: text/plain; charset="""
    rb"""|\A(?=\s*<)(?s:.*?)<meta\s[^<>]*?charset\s*=\s*["']?)([\w-]+)""",
    re.IGNORECASE,
)
_DECLARED_WITHIN = 10_000  # bytes
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_SUPERSETS = {"iso8859-1": "cp1252", "gb2312": "gb18030"}  # what files so labelled really hold


def read_lines(path: Path | Member, encoding: str | None = None) -> Iterator[str]:
    """Stream the lines of a text file, without their line ends."""
    return itertools.chain.from_iterable(read_line_blocks(path, encoding))


def read_line_blocks(
    path: Path | Member | None, encoding: str | None = None
) -> Iterator[list[str]]:
    """Stream lines in blocks of as many as have arrived. `None` is standard input."""
    return _split_lines(read_text_blocks(path, encoding), str(path or "standard input"))


def read_text_blocks(path: Path | Member | None, encoding: str | None = None) -> Iterator[str]:
    """Stream text as it is, in blocks that may end anywhere."""
    blocks = byte_blocks(path)
    first = next(blocks, b"")
    if encoding is None:
        encoding = detect_encoding(path, first)
    yield from _decode(itertools.chain([first], blocks), encoding, str(path or "standard input"))


def detect_encoding(path: Path | Member | None, first: bytes | None = None) -> str:
    """The encoding of a file. `first` is its first block, if that has been read already."""
    sample = first = next(byte_blocks(path), b"") if first is None else first
    can_be_read_again = isinstance(path, Member) or (path is not None and path.is_file())
    if can_be_read_again and first.isascii():  # the first accent can come much later
        sample = next((block for block in byte_blocks(path) if not block.isascii()), first)
    return _encoding_of(sample, str(path or "standard input"), _declared_encoding(first))


def decoded(content: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text of a file that is held in memory, with any byte order mark, and its encoding."""
    blocks = [content[at : at + BLOCK_BYTES] for at in range(0, len(content), BLOCK_BYTES)]
    if encoding is None:
        sample = next((block for block in blocks if not block.isascii()), content[:BLOCK_BYTES])
        encoding = _encoding_of(sample, name, _declared_encoding(content))
    encoding = _known(encoding).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):  # these would drop the mark, and forget the byte order
        encoding += "-be" if content.startswith("\ufeff".encode(f"{encoding}-be")) else "-le"
    return "".join(_decode(blocks, encoding, name)), encoding


def as_utf8(text: str) -> bytes:
    """UTF-8, which the text then names if it names an encoding at all."""
    content = text.encode()
    found = _DECLARATION.search(content, 0, _DECLARED_WITHIN)
    if found and found[1].lower() != b"utf-8":
        return content[: found.start(1)] + b"UTF-8" + content[found.end(1) :]
    return content


def declares_encoding(content: bytes) -> bool:
    return bool(_DECLARATION.search(content, 0, _DECLARED_WITHIN))


def _declared_encoding(first: bytes) -> str | None:
    """A legacy encoding that the file names. A claim to be Unicode is checked, not believed."""
    if found := _DECLARATION.search(first, 0, _DECLARED_WITHIN):
        with suppress(LookupError):
            name = codecs.lookup(found[1].decode()).name
            return None if name.startswith(("utf", "ascii")) else _SUPERSETS.get(name, name)
    return None


def _encoding_of(sample: bytes, name: str, declared: str | None) -> str:
    if _is_plainly_utf8(sample):  # chardet would take a tenth of a second to agree
        return "utf-8"
    import chardet

    found = chardet.detect(sample, prefer_superset=True, max_bytes=BLOCK_BYTES)["encoding"] or ""
    if found.lower().startswith(("utf-16", "utf-32")):
        return found
    # One stray byte makes chardet name a legacy encoding, which would garble every other accent
    # in silence. Read as UTF-8, that byte is reported with its line.
    intact = sample.decode("utf-8", "ignore").encode()
    accents = len(intact) - len(intact.decode("ascii", "ignore"))
    if len(sample) - len(intact) <= accents // 2:
        return "utf-8"
    if declared:
        return declared
    if not found:
        raise InputError(f"{name} does not look like text. If it is, name its --encoding.")
    log.info("Reading %s as %s. If that is wrong, name its --encoding.", name, found)
    return found


def _is_plainly_utf8(sample: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample)
    except UnicodeDecodeError:
        return False
    # A last byte alone may be a legacy accent. UTF-16 with no mark is valid, but full of controls.
    return sample[-1:].isascii() and not _CONTROL.search(sample)


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    return codecs.lookup(encoding).name


def _decode(blocks: Iterable[bytes], encoding: str, name: str) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder(_known(encoding))()
    line = 1
    for block in itertools.chain(blocks, [b""]):
        try:
            text = decoder.decode(block, final=not block)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].decode(encoding, "ignore").count("\n")
            raise InputError(
                f"{name}, line {line}: this is not valid {encoding}. Mend that line and save "
                "the file as UTF-8, or name its --encoding."
            ) from None
        line += text.count("\n")
        yield text


def _split_lines(texts: Iterable[str], name: str) -> Iterator[list[str]]:
    """Lines end at LF or CRLF, and at CR only in a file with no LF. Nothing else ends one."""
    rest, count, separator = "", 0, "\n"
    for text in texts:
        rest += text
        if not count and len(rest) > MAX_LINE_CHARACTERS and "\n" not in rest:
            separator = "\r"
        *lines, rest = rest.split(separator)
        count += len(lines)
        if len(rest) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{name}, line {count + 1}: longer than {MAX_LINE_CHARACTERS:,} characters. "
                "Put one sentence or paragraph on each line."
            )
        if lines:
            yield _trimmed(lines)
    if rest.lstrip("\ufeff"):
        yield _trimmed([rest] if count else rest.removesuffix("\r").split("\r"))


def _trimmed(lines: list[str]) -> list[str]:
    # Files that were joined together carry a byte order mark at each seam.
    return [line.rstrip("\r").removeprefix("\ufeff") for line in lines]
