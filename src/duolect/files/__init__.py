"""Text in, atomic writes out."""

import os

from duolect.files.cache import cache_folder
from duolect.files.opening import (
    COMPRESSED_SUFFIXES,
    Member,
    check_archive_size,
    content_digest,
    naming_faults,
    open_bytes,
    read_bytes,
    zip_members,
)
from duolect.files.text import (
    as_utf8,
    declares_encoding,
    decoded,
    detect_encoding,
    read_line_blocks,
    read_lines,
    read_text_blocks,
)
from duolect.files.writing import (
    output_file,
    output_stream,
    replacing,
    write_atomically,
)

PathLike = str | os.PathLike[str]

__all__ = [
    "COMPRESSED_SUFFIXES",
    "Member",
    "PathLike",
    "as_utf8",
    "cache_folder",
    "check_archive_size",
    "content_digest",
    "declares_encoding",
    "decoded",
    "detect_encoding",
    "naming_faults",
    "open_bytes",
    "output_file",
    "output_stream",
    "read_bytes",
    "read_line_blocks",
    "read_lines",
    "read_text_blocks",
    "replacing",
    "write_atomically",
    "zip_members",
]
