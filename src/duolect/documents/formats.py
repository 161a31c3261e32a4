"""Which module rewrites which kind of file."""

from pathlib import PurePath

from duolect.errors import InputError

_MODULES = {
    ".txt": "plain",
    **dict.fromkeys((".srt", ".vtt"), "subtitles"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "pages"),
    **dict.fromkeys((".po", ".pot"), "po"),
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff"), "xliff"),
    **dict.fromkeys((".json", ".arb"), "string_tables"),
    ".docx": "word",
}
SUFFIXES = tuple(_MODULES)
MAX_BYTES = 50_000_000  # of text and markup, unpacked
MEDIA_FACTOR = 20  # with its pictures, a DOCX may be this many times as large


def format_of(name: str) -> str:
    """The module for a file's name, or for a suffix."""
    if module := _MODULES.get(PurePath(f"_{name}").suffix.lower()):
        return module
    raise unknown_kind(name)


def unknown_kind(name: str) -> InputError:
    return InputError(
        f"{name} is of no kind that can be translated. Save it as one of: {', '.join(SUFFIXES)}."
    )
