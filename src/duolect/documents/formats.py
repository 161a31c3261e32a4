"""Which module rewrites which kind of file."""

from pathlib import PurePath

from duolect.errors import InputError

_MODULES = {
    ".txt": "plain",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "pages"),
}
SUFFIXES = tuple(_MODULES)


def format_of(name: str) -> str:
    """The module for a file's name, or for a suffix."""
    if module := _MODULES.get(PurePath(f"_{name}").suffix.lower()):
        return module
    raise InputError(
        f"{name} is of no kind that can be translated. Save it as one of: {', '.join(SUFFIXES)}."
    )
