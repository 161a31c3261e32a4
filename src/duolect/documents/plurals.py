"""How many plural forms a catalogue has, and which of them the source's singular fits."""

import logging
import re
import tomllib
from importlib.resources import files
from typing import NamedTuple

from duolect.corpus.formats.po import plural_forms
from duolect.text.languages import language_code

log = logging.getLogger(__name__)

MAX_FORMS = 20
_ENGLISH = "nplurals=2; plural=(n != 1);"


class Plurals(NamedTuple):
    header: str
    forms: int
    singular: int | None  # the form of 1, unless 2 has it too
    is_one_alone: bool  # whether that form is for no other number

    @classmethod
    def of(cls, header: str) -> "Plurals | None":
        count = re.search(r"\bnplurals\s*=\s*(\d{1,2})\b", header)
        forms = plural_forms(header, range(200))
        if not count or not forms or not 0 < int(count[1]) <= MAX_FORMS:
            return None
        singular = None if forms[1] == forms[2] else forms[1]
        return cls(header, int(count[1]), singular, forms.count(forms[1]) == 1)


def usual_plurals(language: str, *, warn: bool) -> Plurals:
    rules = tomllib.loads(files(__package__).joinpath("plurals.toml").read_text("utf-8"))["rules"]
    headers = {each.lower(): rule["header"] for rule in rules for each in rule["languages"].split()}
    header = headers.get(language.lower().replace("_", "-")) or headers.get(language_code(language))
    if warn and not header:
        log.warning(
            "The plural rule of %s is not known. Check Plural-Forms in the header.", language
        )
    plurals = Plurals.of(header or _ENGLISH)
    assert plurals
    return plurals
