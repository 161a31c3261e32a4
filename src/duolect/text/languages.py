"""The many names of one language: `de`, `DE`, `de-DE`, `deu`, `German`, `Deutsch`."""

import functools
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

# Two-letter codes that stand for another. Every other one is already canonical.
_ALIASES = frozenset({"bh", "in", "iw", "ji", "jw", "mo", "sh", "tl", "tw"})
_READABLE = 25  # a distance of CLDR's: Luxembourgish to German is within it, Yoruba to English not
_GETTEXT_SCRIPTS = {"@latin": "-latn", "@cyrillic": "-cyrl"}


class _Tag(NamedTuple):
    code: str
    script: str | None = None
    region: str | None = None
    variant: str | None = None


def language_code(name: str) -> str:
    """The shortest standard code, without script or region. An unknown name comes back as it is."""
    tag = _tag(name)
    return tag.code if tag else name


def is_language(name: str) -> bool:
    """Whether `name` is a code, or the name of a language that has one."""
    from langcodes import tag_is_valid

    return (tag := _tag(name)) is not None and tag_is_valid(tag.code)


def same_language(a: str, b: str) -> bool:
    """Whether two names can mean one language.

    `pt` can mean `pt-BR`, but `pt-PT` cannot, and `zh-TW` cannot mean `zh-Hans`. A private or
    unknown name matches only itself.
    """
    if _spelling(a) == _spelling(b):
        return True
    first, second = _tag(a), _tag(b)
    if first is None or second is None:
        return False
    if first.code != second.code and {first.code, second.code} != {"no", "nb"}:
        return False
    return all(x == y or None in (x, y) for x, y in zip(first[1:], second[1:], strict=True))


def closest_names(wanted: str, names: Iterable[str]) -> list[str]:
    """Those of `names` that fit `wanted` best: by spelling, else by meaning, else loosely."""
    fitting = [name for name in names if same_language(wanted, name)]
    return (
        [name for name in fitting if _spelling(name) == _spelling(wanted)]
        or [name for name in fitting if _tag(name) == _tag(wanted)]
        or fitting
    )


def listed_names(given: str | Iterable[str] | None) -> list[str]:
    """The names in a list, or in a text that parts them with commas."""
    names = given.split(",") if isinstance(given, str) else given or ()
    return list(filter(None, map(str.strip, names)))


def related_names(wanted: str, names: Sequence[str]) -> list[str]:
    """Those of `names` that are nearest to `wanted`.

    They are its other varieties, else a language that its readers can read, else those in its
    script, else all.
    """
    from langcodes import tag_distance

    code, script = language_code(wanted), usual_script(wanted)
    known = [name for name in names if is_language(wanted) and is_language(name)]
    return (
        closest_names(wanted, names)
        or [name for name in known if language_code(name) == code]
        or [name for name in known if tag_distance(code, language_code(name)) <= _READABLE]
        or [name for name in known if usual_script(name) == script]
        or list(names)
    )


def standard_names(names: Sequence[str]) -> list[str]:
    """`deu_Latn` as `de`, and `zho_Hant` as `zh-Hant`. Two that would become one keep theirs."""
    from langcodes import standardize_tag, tag_is_valid

    tags = [
        standardize_tag(name, macro=True) if len(name) > 2 and tag_is_valid(name) else name
        for name in names
    ]
    return [tag if tags.count(tag) == 1 else name for name, tag in zip(names, tags, strict=True)]


def usual_script(name: str) -> str | None:
    """The ISO 15924 code of the script that a known language is mostly written in."""
    from langcodes.data_dicts import LIKELY_SUBTAGS

    if (tag := _tag(name)) is None:
        return None
    likely = LIKELY_SUBTAGS.get(tag.code)  # such as "de-Latn-DE"
    return tag.script or (likely.split("-")[1] if likely else None)


def _spelling(name: str) -> str:
    return name.strip().casefold().replace("_", "-")


@functools.lru_cache(maxsize=4096)
def _tag(name: str) -> _Tag | None:
    name = _spelling(name)
    if re.fullmatch("[a-z]{2}", name) and name not in _ALIASES:
        return _Tag(name)
    from langcodes import Language, tag_is_valid

    for modifier, subtag in _GETTEXT_SCRIPTS.items():
        name = name.replace(modifier, subtag)
    # Any word passes for a tag if it has the right shape, so only short first parts count.
    if not (re.fullmatch("[a-z]{2,3}(-[a-z0-9]+)*", name) and tag_is_valid(name)):
        if (coded := _named(name)) is None or not tag_is_valid(coded):
            return None
        name = coded
    language = Language.get(name).prefer_macrolanguage()
    code = language.language or "und"
    if language.private or re.fullmatch("und|mis|mul|zxx|q[a-t][a-z]", code):
        return None
    # In Chinese, the region is how most people name the script.
    script = (language.maximize() if code == "zh" and language.territory else language).script
    variant = "-".join([*(language.extlangs or ()), *(language.variants or ())]) or None
    return _Tag(code, script, language.territory, variant)


def _named(name: str) -> str | None:
    """The tag of "German", and of "Chinese (Simplified)" or "English (US)"."""
    words = re.sub("[-(),]", " ", name.replace("’", "'")).split()
    for order in (words, words[1:] + words[:1]):
        if found := _names("language").get(" ".join(order)):
            return found[0].decode()
    if (parts := re.fullmatch(r"([^(]+)\(([^(]+)\)", name)) and (base := _named(parts[1])):
        regions = _names("territory").get(parts[2]) or [parts[2].encode()]
        return f"{base}-{regions[0].decode()}" if re.fullmatch(b"[a-zA-Z]{2}", regions[0]) else None
    return None


@functools.cache
def _names(kind: str) -> Any:
    """Names in any language, to codes. `langcodes.find` would take "German Creole" for German."""
    from language_data.names import load_trie
    from language_data.util import data_filename

    return load_trie(data_filename(f"trie/und/name_to_{kind}.marisa"))
