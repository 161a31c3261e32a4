"""Catalogues of gettext. Empty translations are filled in, and flagged as fuzzy."""

import re
from collections.abc import Iterator

from duolect.corpus.formats.po import languages_of, parse
from duolect.documents.edits import Edit, Lines
from duolect.documents.job import Job
from duolect.documents.plurals import Plurals, usual_plurals
from duolect.documents.strings import placeholders, translated_string

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_STRINGS = rf"(?:\s*+{_STRING})++"
_FORM = re.compile(rf"msgstr(?:\s*\[(?P<number>\d{{1,4}})\])?(?P<text>{_STRINGS})")
_ENTRY = re.compile(
    rf"^[ \t]*(?:msgctxt(?P<context>{_STRINGS})\s*)?msgid(?P<id>{_STRINGS})\s*"
    rf"(?:msgid_plural(?P<plural>{_STRINGS})\s*)?"
    rf"(?P<forms>(?:\s*msgstr(?:\s*\[\d{{1,4}}\])?{_STRINGS})+)",
    re.MULTILINE,
)
_PRINTF_FLAG = re.compile(r",\s*(?:c|objc|python|php|perl|javascript|awk|lua|ruby|tcl)-format")
_FOR_PEOPLE = ("translator-credits", "translator_credits", "Your names", "Your emails")
_ESCAPES = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True))
_QUOTING = str.maketrans(
    {chr(n): f"\\{n:03o}" for n in range(32)} | {v: f"\\{k}" for k, v in _ESCAPES.items()}
)


def rewrite(text: str, job: Job) -> list[Edit]:
    catalogue = parse(text, job.name)
    source, target = languages_of(catalogue)
    job.check_languages(source, target := "" if target == "LANGUAGE" else target)
    entries, lines = list(_ENTRY.finditer(text)), Lines(text)
    header = next((e for e in entries if not e["context"] and not _text(e["id"])), None)
    language = target or (job.direction.target.replace("-", "_") if job.direction else "en")
    stated = Plurals.of(catalogue.metadata.get("Plural-Forms", ""))
    counts = any(entry["plural"] for entry in entries)
    plurals = stated or usual_plurals(language, warn=counts and bool(job.found))
    edits: list[Edit] = []
    for previous, entry in zip([None, *entries], entries, strict=False):
        if _text(entry["id"]) not in ("", *_FOR_PEOPLE):
            job.place = lines.place(entry.start("id"))
            edits += _filled(entry, previous.end() if previous else 0, plurals, job)
    fields = {} if target else {"Language": language}
    if not stated and (counts or "Plural-Forms" in catalogue.metadata):
        fields["Plural-Forms"] = plurals.header
    if not re.search("(?i)charset=utf-?8", catalogue.metadata.get("Content-Type", "")):
        fields["Content-Type"] = "text/plain; charset=UTF-8"
    return [_header(header, fields), *edits] if edits and fields else edits


def _filled(entry: re.Match[str], start: int, plurals: Plurals, job: Job) -> Iterator[Edit]:
    """The comments of `entry` begin at `start`."""
    text, first = entry.string, len(job.segments)
    forms = {int(form["number"] or 0): form for form in _FORM.finditer(entry["forms"])}
    kept = {number: form[0] for number, form in forms.items() if _text(form["text"])}
    wanted = range(plurals.forms if entry["plural"] else 1)
    if all(number in kept for number in wanted) or len(kept) == len(forms):
        return
    # An obsolete entry in between has comments of its own.
    start = max(start, text.rfind("\n#~", start, entry.start()))
    flags = list(re.compile(r"^[ \t]*#,.*", re.MULTILINE).finditer(text, start, entry.start()))
    is_printf = any(_PRINTF_FLAG.search(line[0]) for line in flags)
    sources = {n: _source(entry, n, plurals, is_printf) for n in wanted if n not in kept}
    new = {
        source: _quoted(translated_string([source], job, is_printf=is_printf))
        for source in dict.fromkeys(sources.values())
    }
    for number, source in sources.items():
        kept[number] = f"msgstr{f'[{number}]' if entry['plural'] else ''} {new[source]}"
    yield Edit(*entry.span("forms"), "\n".join(kept[number] for number in sorted(kept)))
    if job.is_approved(first) or any(re.search(r",\s*fuzzy\b", line[0]) for line in flags):
        return
    if flags:  # gettext heeds only the last line of flags
        at = text.index("#,", flags[-1].start()) + 2
        yield Edit(at, at, " fuzzy,")
    else:
        earlier = re.compile(r"^[ \t]*#\|", re.MULTILINE).search(text, start, entry.start())
        at = (earlier or entry).start()
        yield Edit(at, at, "#, fuzzy\n")


def _source(entry: re.Match[str], form: int, plurals: Plurals, is_printf: bool) -> str:
    one, many = _text(entry["id"]), _text(entry["plural"] or entry["id"])
    # "One file" cannot stand for 21 files, which have the same form in Russian.
    fits = plurals.is_one_alone or placeholders(one, is_printf) == placeholders(many, is_printf)
    return one if form == plurals.singular and fits else many


def _header(entry: re.Match[str] | None, fields: dict[str, str]) -> Edit:
    old = _text(entry["forms"]).split("\n") if entry else []
    lines = [
        f"{name}: {fields.pop(name)}" if (name := line.partition(":")[0]) in fields else line
        for line in filter(None, old)
    ]
    lines += [f"{name}: {value}" for name, value in fields.items()]
    new = "\n".join(['msgstr ""', *(_quoted(line + "\n") for line in lines)])
    return Edit(*entry.span("forms"), new) if entry else Edit(0, 0, f'msgid ""\n{new}\n\n')


def _text(strings: str) -> str:
    quoted = "".join(each[1:-1] for each in re.findall(_STRING, strings))
    return re.sub(r"\\(?:([0-7]{1,3})|x([\da-fA-F]{1,2})|(.))", _character, quoted)


def _character(escape: re.Match[str]) -> str:
    octal, hexadecimal, letter = escape.groups()
    if letter:
        return _ESCAPES.get(letter, escape[0])
    return chr(int(octal, 8) if octal else int(hexadecimal, 16))


def _quoted(text: str) -> str:
    lines = [f'"{line.translate(_QUOTING)}"' for line in re.findall("[^\n]*\n|[^\n]+", text)]
    return lines[0] if len(lines) == 1 else "\n".join(['""', *lines])
