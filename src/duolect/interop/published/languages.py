"""Which directions a published model translates."""

import re
from collections.abc import Sequence
from typing import Any

from duolect.errors import InputError
from duolect.interop.published.checkpoint import DOWNLOAD_AGAIN
from duolect.interop.published.tokenizers import Tokenizer
from duolect.models.direction import Block, Direction, among
from duolect.text.languages import is_language, language_code, same_language, standard_names

UNNAMED = Direction("source", "target")
_OPUS_NAME = re.compile(r"opus-(?:mt|tatoeba)-(?:tc-[\w-]*?(?:big|base)-)?([^-]+)-([^-]+)")


def published_directions(tokenizer: Tokenizer, name: str, card: dict[str, Any]) -> list[Direction]:
    """M2M100 and NLLB have a tag for each language, but Marian only for each of several targets.

    The rest comes from the tokenizer's options, the model's name and its card.
    """
    tags = tuple(tokenizer.tags(tokenizer.source))
    if tokenizer.family != "Marian":
        if len(tags) < 2:
            raise InputError(f"The tokenizer of {name} has no language tags. {DOWNLOAD_AGAIN}")
        return Block(tags, tags).directions()
    in_name = match.groups() if (match := _OPUS_NAME.search(name)) else ("", "")
    source, target = (
        _stated(tokenizer.options.get(f"{side}_lang"), named) or [side]
        for side, named in zip(UNNAMED, in_name, strict=True)
    )
    targets = tags or target[:1]
    if _is_vague(source):
        source = _other_languages(card, [] if source == target else [*target, *targets]) or source
    return Block(tuple(source), tuple(targets)).directions() or [Direction(source[0], targets[0])]


def chosen_directions(
    published: list[Direction], sources: list[str], targets: list[str]
) -> list[Direction]:
    """The user's names choose among the stated ones, and stand in for those that say little."""
    read, written = (tuple(dict.fromkeys(side)) for side in zip(*published, strict=True))
    if sources and _is_vague(read):
        published = Block(read := tuple(sources), written).directions()
    if len(targets) == 1 and written == (UNNAMED.target,):
        published = [Direction(source, targets[0]) for source in read]
    return among(published, sources, targets)


def _is_vague(names: Sequence[str]) -> bool:
    """Whether they are one name that may stand for many languages, as `roa` and `mul` do."""
    return len(names) == 1 and len(language_code(names[0])) != 2


def _stated(option: object, in_name: str) -> list[str]:
    """Converters have left paths and the like in the option. Several are joined by a plus."""
    for text in (option, in_name):
        if isinstance(text, str) and re.fullmatch(r"\w+(-[A-Z]\w+)?(\+\w+)*", text):
            return standard_names(text.split("+"))
    return []


def _other_languages(card: dict[str, Any], targets: list[str]) -> list[str]:
    listed = card.get("language")
    # YAML reads Norwegian's code as false.
    names = ["no" if n is False else str(n) for n in listed] if isinstance(listed, list) else []
    others = [n for n in names if is_language(n) and not any(same_language(n, t) for t in targets)]
    return standard_names(list(dict.fromkeys(others))) if targets != [UNNAMED.target] else []
