"""Languages as LibreTranslate's clients name them."""

import functools
import re
from collections.abc import Collection

import langcodes

from duolect.errors import InputError
from duolect.text.languages import closest_names, is_language, language_code, usual_script

_OLD_CODES = {"zh": "zh-Hans", "zt": "zh-Hant", "pb": "pt-BR"}


@functools.cache
def public_code(language: str) -> str:
    """The code under which a model's language is offered: `de` for `German` or `deu_Latn`."""
    if not is_language(language):
        return language
    if (code := language_code(language)) == "zh":
        return f"zh-{usual_script(language)}"
    if re.match("twi?(?![a-z])", language):  # the standard folds Twi into Akan; NLLB has both
        return "tw"
    if re.search("[-_]", language) and langcodes.tag_is_valid(language):
        tag = langcodes.standardize_tag(language, macro=True)
        return tag.replace(f"-{usual_script(code)}", "")
    return code


@functools.cache
def display_name(code: str) -> str:
    return langcodes.get(code, normalize=False).display_name() if is_language(code) else code


def served_code(asked: str, served: Collection[str]) -> str:
    if asked in served:
        return asked
    fitting = closest_names(_OLD_CODES.get(asked.lower(), asked), served)
    fitting = fitting or closest_names(asked, served)
    if len(fitting) > 1:
        raise InputError(f"The language {asked!r} could be {' or '.join(fitting)}. Name one.")
    if not fitting:
        raise InputError(f"The language {asked!r} is not supported. See /languages.")
    return fitting[0]
