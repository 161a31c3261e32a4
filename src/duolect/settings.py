"""The base of every settings class, and the turning of its complaints into advice."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from duolect.errors import InputError


class Settings(BaseModel):
    """Frozen, checked on creation, and strict about names, so that a misspelling fails."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


S = TypeVar("S", bound=Settings)


def checked(kind: type[S], values: Mapping[str, Any], section: str = "") -> S:
    """Build settings from what a user gave."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = section + ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            raise unknown_name("setting", name, kind.model_fields) from None
        if problem["type"] == "value_error":
            raise InputError(
                f"{name.rstrip('.') or 'Settings'}: {problem['ctx']['error']}."
            ) from None
        raise InputError(f"{name} cannot be {problem['input']!r}. {problem['msg']}.") from None


def unknown_name(what: str, name: str, known: Iterable[str]) -> InputError:
    known = list(known)
    close = difflib.get_close_matches(name, known, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."
    return InputError(f"There is no {what} {name!r}. {advice}")


def listed(value: Any) -> Any:
    """`--set` gives a list as text, with commas."""
    return [part.strip() for part in value.split(",") if part] if isinstance(value, str) else value
