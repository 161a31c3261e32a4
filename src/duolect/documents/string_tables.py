"""JSON whose values are a program's strings: flat or nested, ARB, and those of web extensions."""

import json
import re
from collections.abc import Iterator
from typing import Any

from duolect.corpus.formats.records import MAX_DEPTH
from duolect.documents.edits import Edit, Lines, blanked
from duolect.documents.job import Job
from duolect.documents.strings import translated_string
from duolect.errors import InputError

_STRING = r'"(?:[^"\\]++|\\.?)*+"?'
# Editors and browsers allow comments, and a comma after the last item.
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)
_MESSAGES = {"message", "defaultMessage"}
_NOTES = {"description", "placeholders", "id", "file", "start", "end", "meaning"}
# A colour, a path, a file's name, an identifier, a locale, or the pattern of a date.
_NO_PROSE = re.compile(
    r"#[\da-fA-F]{3,8}|\.{0,2}/\S*|[\w/-]+\.[a-z\d]{2,4}|[a-z]+_[a-z\d_]+"
    r"|[a-z]{2,3}[-_](?:[A-Z]{2}|Han[st]|Latn|Cyrl)"
    r"|(?=.*[-/.:, ]\w)(?:(?:[Yy]{2,4}|M{1,4}|[Dd]{1,4}|[Hh]{1,2}|mm|ss|[Aa]|E{1,4})\b[-/.:, ]*)+"
)
_LOCALE = "@@locale"


class _Object(list[tuple[str, Any]]):
    """Its members in order, with keys that come twice."""


def rewrite(text: str, job: Job) -> Iterator[Edit]:
    strict = _LAST_COMMA.sub(_blanked_unless_string, _COMMENT.sub(_blanked_unless_string, text))
    lines, locale = Lines(text), None
    is_ascii = text.isascii() and "\\u" in text
    table = _parsed(strict, job)
    strings = _strings(table, "", True, _message_keys(table), job, 0)
    for token, (key, value) in zip(re.finditer(_STRING, strict, re.DOTALL), strings, strict=True):
        locale = token if key == _LOCALE else locale
        job.place = lines.place(token.start())
        if value and (new := translated_string([value], job)) != value:
            literal = json.dumps(new, ensure_ascii=is_ascii)
            # Halves of characters can only be written as escapes.
            yield Edit(
                *token.span(), re.sub("[\ud800-\udfff]", lambda m: ascii(m[0])[1:-1], literal)
            )
    if locale and (language := job.new_language):
        yield Edit(*locale.span(), json.dumps(language.replace("-", "_")))


def _blanked_unless_string(found: re.Match[str]) -> str:
    return found[1] or blanked(found)


def _parsed(text: str, job: Job) -> Any:
    try:
        return json.loads(text, strict=False, object_pairs_hook=_Object, parse_int=float)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{job.name}, line {error.lineno}, column {error.colno}: this is not valid JSON "
            f"({error.msg.removesuffix(' at')}). Mend it there."
        ) from None
    except RecursionError:
        raise _too_deep(job) from None


def _too_deep(job: Job) -> InputError:
    return InputError(
        f"{job.name}: its values are nested more than {MAX_DEPTH} deep. Flatten them."
    )


def _message_keys(table: Any) -> set[str]:
    """Those that have notes beside them. In most tables, `message` is a key like any other."""
    is_object = isinstance(table, _Object)
    entries = [value for name, value in table if not _is_metadata(name)] if is_object else table
    is_uniform = isinstance(entries, list) and all(
        isinstance(each, _Object) and "message" in dict(each) for each in entries
    )
    return _MESSAGES if is_uniform else _MESSAGES - {"message"}


def _is_metadata(name: str) -> bool:
    return name.startswith("@") or name == "$schema"


def _strings(
    value: Any, key: str, is_prose: bool, messages: set[str], job: Job, depth: int
) -> Iterator[tuple[str, str]]:
    """For each string of the file, keys too: the key whose value it is, and its prose."""
    if depth > MAX_DEPTH:
        raise _too_deep(job)
    if isinstance(value, str):
        yield key, value if is_prose and not _NO_PROSE.fullmatch(value) else ""
    elif isinstance(value, _Object):
        keys = {name for name, _ in value}
        has_notes = depth > 0 and bool(keys & messages) and keys <= _MESSAGES | _NOTES
        for name, member in value:
            is_note = _is_metadata(name) or (has_notes and name in _NOTES)
            yield "", ""
            yield from _strings(member, name, is_prose and not is_note, messages, job, depth + 1)
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, "", is_prose, messages, job, depth + 1)
