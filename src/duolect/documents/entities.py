"""Character references of HTML, which Markdown and subtitles have too."""

import html
import re
from collections.abc import Callable

ENTITY = re.compile(r"&(?:#\d{1,8}|#[xX][\da-fA-F]{1,8}|[a-zA-Z]\w{1,31});")
_LONG_NUMBER = re.compile(r"&(?=#\d{9})")  # which Python might refuse to convert


def unescaped(text: str) -> str:
    return html.unescape(_LONG_NUMBER.sub("&amp;", text))


def escaper(document: str, special: str = "&<>") -> Callable[[str], str]:
    """Escapes what is `special`. What `document` never writes as itself keeps its reference."""
    spelt = {unescaped(entity): entity for entity in dict.fromkeys(ENTITY.findall(document))}
    table = {each: spelt[each] for each in spelt if len(each) == 1 and each not in document}
    translation = str.maketrans(table | {each: html.escape(each) for each in special})
    return lambda text: text.translate(translation)
