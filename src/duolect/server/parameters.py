"""A request's parameters, wherever the client put them."""

import codecs
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.datastructures import UploadFile
from starlette.requests import Request

from duolect.errors import InputError
from duolect.server.access import check_key
from duolect.server.settings import ServerSettings

_MAX_FIELDS = 100

Asked = TypeVar("Asked", bound=BaseModel)


class Upload(BaseModel):
    name: str
    content: bytes


async def read_request(kind: type[Asked], request: Request, settings: ServerSettings) -> Asked:
    """Every route that does work starts here, so none can forget the key."""
    parameters = _form(request.scope["query_string"]) | await _from_body(request, settings)
    check_key(settings, request, parameters)
    return _checked(kind, parameters)


def check_length(texts: Iterable[str], settings: ServerSettings) -> None:
    if (length := sum(map(len, texts))) > settings.max_characters:
        raise InputError(
            f"The text has {length:,} characters, and the limit is {settings.max_characters:,}. "
            "Send it in parts."
        )


async def _from_body(request: Request, settings: ServerSettings) -> dict[str, Any]:
    content_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if content_type == "multipart/form-data":
        limits = {"max_files": 1, "max_fields": _MAX_FIELDS}
        async with request.form(**limits, max_part_size=settings.max_text_bytes) as form:
            return {name: await _field(value) for name, value in form.items()}
    body = (await request.body()).removeprefix(codecs.BOM_UTF8)
    # curl labels JSON as a form unless it is told otherwise.
    is_json = content_type.endswith("json") or body.startswith(b"{")
    return _json(body) if body and is_json else _form(body)


async def _field(value: UploadFile | str) -> Upload | str:
    if isinstance(value, str):
        return value
    return Upload(name=value.filename or "", content=await value.read())


def _json(body: bytes) -> dict[str, Any]:
    try:
        content = from_json(body)
    except ValueError as error:
        raise InputError(f"The body is not JSON in UTF-8: {error}.") from None
    if not isinstance(content, dict):
        raise InputError("The body must be a JSON object.")
    return content


def _form(encoded: bytes) -> dict[str, Any]:
    """Starlette would garble UTF-8 that is not escaped, and hide bytes that are not UTF-8."""
    try:
        return dict(parse_qsl(encoded.decode(), errors="strict", max_num_fields=_MAX_FIELDS))
    except ValueError:
        raise InputError(
            f"The parameters must be in UTF-8, and at most {_MAX_FIELDS}. Escape & as %26."
        ) from None


def _checked(kind: type[Asked], parameters: Mapping[str, Any]) -> Asked:
    """An empty parameter counts as absent, and an unknown one is ignored."""
    given = {name: value for name, value in parameters.items() if value not in (None, "", [])}
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        name = problem["loc"][0]
        if name not in given:
            raise InputError(f"The parameter {name} is missing or empty.") from None
        raise InputError(f"The parameter {name} is wrong. {problem['msg']}.") from None
