"""The routes of LibreTranslate."""

from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, BeforeValidator, Field, StringConstraints

from duolect.documents import SUFFIXES
from duolect.errors import InputError
from duolect.models.direction import Direction
from duolect.server.catalogue import Catalogue
from duolect.server.codes import display_name
from duolect.server.detection import Guess, detect
from duolect.server.documents import Documents
from duolect.server.downloads import Downloads
from duolect.server.parameters import Upload, check_length, read_request
from duolect.server.reloading import Library
from duolect.server.settings import ServerSettings
from duolect.server.translating import Answer, translate_texts
from duolect.server.worker import Worker
from duolect.translation.markup import DOUBTFUL

_AUTO = "auto"
_UNKNOWN = Guess("en", 0.0)  # as the protocol has it
_MAX_TEXTS = 50_000
_MAX_ALTERNATIVES = 9  # each widens the search
_TYPING_PAUSE = 200  # milliseconds, after which a page translates

Language = Annotated[str, StringConstraints(strip_whitespace=True, max_length=64)]


class _Texts(BaseModel):
    q: Annotated[list[str], Field(max_length=_MAX_TEXTS, fail_fast=True)] | str

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


class _Languages(BaseModel):
    source: Language
    target: Language

    @property
    def is_auto(self) -> bool:
        return self.source.lower() == _AUTO


class _TextRequest(_Languages, _Texts):
    format: Annotated[Literal["text", "html"], BeforeValidator(lambda f: str(f).lower())] = "text"
    alternatives: int = 0
    doubts: bool = False


class _FileRequest(_Languages):
    file: Upload


class LibreTranslate:
    def __init__(self, library: Library, worker: Worker, settings: ServerSettings) -> None:
        self._library, self._worker, self._settings = library, worker, settings
        self._documents, self._downloads = Documents(worker, settings), Downloads(settings)
        self.router = router = APIRouter()
        router.post("/translate")(self.translate)
        router.post("/detect")(self.detect)
        router.post("/translate_file")(self.translate_file)
        router.get("/download_file/{token}")(self.download_file)
        router.get("/languages")(self.languages)
        router.get("/frontend/settings")(self.frontend_settings)

    async def translate(self, request: Request) -> Response:
        asked = await read_request(_TextRequest, request, self._settings)
        texts, catalogue, is_html = asked.texts, self._library.catalogue, asked.format == "html"
        check_length(texts, self._settings)
        prose = await self._documents.html_prose(texts) if asked.is_auto and is_html else texts
        direction, guess = await self._direction(asked, prose, catalogue)
        chain = self._library.chain(catalogue, direction)
        if is_html:
            fragments = await self._documents.translate_html(texts, chain)
            answers = [Answer(fragment, [], []) for fragment in fragments]
        else:
            count = min(max(asked.alternatives, 0), _MAX_ALTERNATIVES)
            answers = await translate_texts(
                texts, chain, self._worker, alternatives=count, words=asked.doubts
            )
        return JSONResponse(_reply(asked, answers, guess))

    async def detect(self, request: Request) -> Response:
        asked = await read_request(_Texts, request, self._settings)
        check_length(asked.texts, self._settings)
        guesses = await detect(asked.texts, self._library.catalogue.translators, self._worker)
        return JSONResponse([guess._asdict() for guess in guesses or [_UNKNOWN]])

    async def translate_file(self, request: Request) -> Response:
        asked = await read_request(_FileRequest, request, self._settings)
        file, catalogue = asked.file, self._library.catalogue
        name = PureWindowsPath(file.name[-200:])  # which knows both kinds of slash
        file.name = name.name
        prose = await self._documents.file_prose(file) if asked.is_auto else []
        direction, _ = await self._direction(asked, prose, catalogue)
        chain = self._library.chain(catalogue, direction)
        if asked.is_auto and not chain.hops:
            raise InputError(f"{file.name} seems to hold nothing to translate. Name its language.")
        content = await self._documents.translate_file(file, chain, direction)
        token = self._downloads.add(f"{name.stem}.{direction.target}{name.suffix}", content)
        url = request.url_for("download_file", token=token)
        return JSONResponse({"translatedFileUrl": str(url)})

    async def download_file(self, token: str) -> Response:
        download = self._downloads.fetch(token)
        # Never shown in place: a translated page would run its scripts as this site.
        headers = {"Content-Disposition": _attachment(download.name)}
        return Response(download.content, 200, headers, "application/octet-stream")

    async def languages(self) -> Response:
        catalogue = self._library.catalogue
        return JSONResponse(
            [{**_named(code), "targets": catalogue.targets(code)} for code in catalogue.languages]
        )

    async def frontend_settings(self) -> Response:
        catalogue, has_key = self._library.catalogue, self._settings.api_key is not None
        source = next(iter(catalogue.languages), _AUTO)
        target = catalogue.targets(source)[0] if catalogue.languages else _UNKNOWN.language
        content = {
            "charLimit": self._settings.max_characters,
            "frontendTimeout": _TYPING_PAUSE,
            "apiKeys": has_key,
            "keyRequired": has_key,
            "suggestions": False,
            "filesTranslation": bool(catalogue.languages),
            "supportedFilesFormat": SUFFIXES,
            "language": {"source": _named(source), "target": _named(target)},
            "chat": bool(catalogue.bots),
        }
        return JSONResponse(content)

    async def _direction(
        self, asked: _Languages, texts: Sequence[str], catalogue: Catalogue
    ) -> tuple[Direction, Guess]:
        target = catalogue.code(asked.target)
        if not asked.is_auto:
            return Direction(catalogue.code(asked.source), target), _UNKNOWN
        guesses = await detect(texts, catalogue.translators, self._worker)
        if not guesses:  # the text will come back as it is
            return Direction(target, target), _UNKNOWN
        return Direction(guesses[0].language, target), guesses[0]


def _reply(asked: _TextRequest, answers: list[Answer], guess: Guess) -> dict[str, Any]:
    fields: dict[str, list[Any]] = {"translatedText": [answer.text for answer in answers]}
    if asked.is_auto:
        fields["detectedLanguage"] = [guess._asdict()] * len(answers)
    if asked.alternatives > 0:
        fields["alternatives"] = [answer.alternatives for answer in answers]
    if asked.doubts:
        fields["doubts"] = list(map(_doubts, answers))
    is_list = isinstance(asked.q, list)
    return {name: values if is_list else values[0] for name, values in fields.items()}


def _doubts(answer: Answer) -> list[dict[str, float]]:
    return [
        {"start": start, "end": end, "confidence": round(100 * confidence, 1)}
        for start, end, confidence in answer.words
        if confidence < DOUBTFUL
    ]


def _named(code: str) -> dict[str, str]:
    return {"code": code, "name": display_name(code)}


def _attachment(name: str) -> str:
    escaped = quote(name, safe="")
    field = f'filename="{name}"' if escaped == name else f"filename*=utf-8''{escaped}"
    return f"attachment; {field}"
