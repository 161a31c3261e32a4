"""The marks of menu keys, as in `_Open`, `E_xit` and `&File`, which would split a word."""

import regex

from duolect.documents.pieces import Piece, text_of

_LONGEST_LABEL = 60  # characters
# A label starts with a capital, and so does a word with a mark inside it, before a small letter.
# That leaves out `_id`, `%(file_name)s` and `AT&T`.
_KEY = regex.compile(
    r"(?=[_&]?\p{Lu})[^_&]*?(?<!\S)"
    r"(?:(?P<key>[_&]\p{L})|\p{Lu}\p{L}*(?P<key>[_&]\p{Ll}))[^_&]*"
)
_NOT_A_LABEL = regex.compile(r"[.!?](?<!\.\.)\s*$|\w[./@]\w")


def without_key(pieces: list[Piece]) -> tuple[list[Piece], str]:
    """A label with its mark taken out, and that mark with its letter. Other text is unchanged."""
    text = text_of(pieces)
    if pieces != [text] or len(text) > _LONGEST_LABEL or _NOT_A_LABEL.search(text):
        return pieces, ""
    found = _KEY.fullmatch(text)
    return ([text.replace(found["key"][0], "")], found["key"]) if found else (pieces, "")


def with_key(pieces: list[Piece], key: str) -> list[Piece]:
    """On the same letter if there is one, else on the first. Other scripts add it in brackets."""
    if not key:
        return pieces
    mark, letter = key[0], key[1]
    text = text_of(pieces).replace(mark, mark * 2)
    for pattern in (rf"\b{letter}", letter, r"[\p{Lu}\p{Ll}]"):
        outside_placeholders = rf"(?:%\S+|\{{[^}}]*\}}|\$\S+)(*SKIP)(*FAIL)|(?<![_&]){pattern}"
        if found := regex.search(outside_placeholders, text, regex.IGNORECASE):
            return [text[: found.start()] + mark + text[found.start() :]]
    body = text.rstrip(" .…:：")
    return [f"{body}({mark}{letter.upper()}){text[len(body) :]}"]
