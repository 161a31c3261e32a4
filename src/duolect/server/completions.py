"""Chatbots behind OpenAI's chat completions. A request holds its whole conversation."""

import json
import re
import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from duolect.dialogue.chatbot import Chatbot
from duolect.errors import InputError
from duolect.server.parameters import check_length, read_request
from duolect.server.refusals import Refusal
from duolect.server.reloading import Library
from duolect.server.settings import ServerSettings
from duolect.server.worker import Worker

_MAX_CHOICES = 10
_MAX_MESSAGES = 10_000
_MAX_MESSAGE = 10_000  # characters; a turn cannot be cut into slices
_REPLY_SIZE = 200  # characters that take as long to translate as a reply does to find
# Usage, limits and streams count words, and in Chinese and Japanese characters, as tokens.
_TOKEN = re.compile(r"\s*(?:[\u3000-\u9fff]|[^\s\u3000-\u9fff]+)|\s+")

_Turns = list[dict[str, str]]
_Choices = list[tuple[list[str], str]]  # the tokens of each reply, and why they end


class _Part(BaseModel):
    type: Literal["text"]
    text: str


class _Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: Annotated[list[_Part], Field(fail_fast=True)] | str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content)
        return self.content or ""


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class _ChatRequest(BaseModel):
    messages: list[_Message] = Field(max_length=_MAX_MESSAGES, fail_fast=True)
    model: str = Field("", max_length=256)
    n: int = Field(1, ge=1, le=_MAX_CHOICES)
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    seed: int | None = None
    stop: Annotated[list[str], Field(max_length=4)] | str = []
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    stream: bool = False
    stream_options: _StreamOptions = _StreamOptions()

    @property
    def turns(self) -> _Turns:
        """These models cannot follow instructions, so only what the two sides said counts."""
        spoken = [each for each in self.messages if each.role in ("user", "assistant")]
        if not spoken or spoken[-1].role != "user":
            raise InputError("The messages must end with one from the user.")
        if any(len(each.text) > _MAX_MESSAGE for each in spoken):
            raise InputError(f"A message has over {_MAX_MESSAGE:,} characters. Shorten it.")
        return [{"role": each.role, "content": each.text} for each in spoken]

    def task(self, bot: Chatbot) -> "_Replies":
        """The model's own search, which is repeatable, unless the client asks for sampling."""
        if not (self.temperature or self.top_p) or 0 in (self.temperature, self.top_p):
            return _Replies(bot, self.n, seed=1 if self.seed is None else self.seed)
        temperature = self.temperature and max(self.temperature, 0.01)
        return _Replies(bot, self.n, self.seed, temperature, self.top_p)

    def finished(self, reply: str) -> tuple[list[str], str]:
        """The tokens of as much of `reply` as was asked for, and why they end."""
        for stop in filter(None, [self.stop] if isinstance(self.stop, str) else self.stop):
            reply = reply.partition(stop)[0]
        tokens = _TOKEN.findall(reply)
        kept = tokens[: self.max_completion_tokens or self.max_tokens]
        return kept, "stop" if kept == tokens else "length"


@dataclass(frozen=True)
class _Replies:
    """A task."""

    bot: Chatbot
    nbest: int
    seed: int | None  # None draws one for each batch, so that such requests can still share it
    temperature: float | None = None
    top_p: float | None = None

    def __call__(self, conversations: Sequence[_Turns]) -> list[list[str]]:
        seed = secrets.randbits(31) if self.seed is None else self.seed % 2**31
        replies = self.bot.replies(
            conversations,
            nbest=self.nbest,
            seed=seed,
            temperature=self.temperature,
            top_p=self.top_p,
        )
        return [[each.text, *(other.text for other in each.alternatives)] for each in replies]


class Completions:
    def __init__(self, library: Library, worker: Worker, settings: ServerSettings) -> None:
        self._library, self._worker, self._settings = library, worker, settings
        self._started = int(time.time())
        self.router = router = APIRouter()
        router.post("/v1/chat/completions")(self.complete)
        router.get("/v1/models")(self.models)
        router.get("/v1/models/{name}")(self.model)

    async def complete(self, request: Request) -> Response:
        asked = await read_request(_ChatRequest, request, self._settings)
        check_length((message.text for message in asked.messages), self._settings)
        turns, (name, bot) = asked.turns, self._bot(asked.model, any_if_alone=True)
        (replies,) = await self._worker.run(asked.task(bot), [turns], _size)
        # A small model may know fewer different replies than were asked for.
        choices = [asked.finished(replies[n % len(replies)]) for n in range(asked.n)]
        head = {
            "id": f"chatcmpl-{secrets.token_hex(12)}",
            "created": int(time.time()),
            "model": name,
        }
        usage = _usage(turns, choices)
        if not asked.stream:
            return JSONResponse(_completion(head, choices, usage))
        chunks = _chunks(head, choices, usage if asked.stream_options.include_usage else None)
        # A search knows its best reply only at its end, so the events all go out together.
        events = "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])
        return Response(events, media_type="text/event-stream")

    async def models(self, request: Request) -> Response:
        await read_request(_Nothing, request, self._settings)
        cards = list(map(self._card, self._library.catalogue.bots))
        return JSONResponse({"object": "list", "data": cards})

    async def model(self, request: Request, name: str) -> Response:
        await read_request(_Nothing, request, self._settings)
        return JSONResponse(self._card(self._bot(name)[0]))

    def _card(self, name: str) -> dict[str, Any]:
        return {"id": name, "object": "model", "created": self._started, "owned_by": "duolect"}

    def _bot(self, name: str, *, any_if_alone: bool = False) -> tuple[str, Chatbot]:
        """Many tools have the name of a model built in."""
        bots = self._library.catalogue.bots
        if any_if_alone and len(bots) == 1:
            (name,) = bots
        if name not in bots:
            advice = f"Choose from: {', '.join(bots)}." if bots else "Only translators are served."
            raise Refusal(404, f"There is no chat model {name!r} here. {advice}")
        return name, bots[name]


class _Nothing(BaseModel):
    pass


def _size(turns: _Turns) -> int:
    return _REPLY_SIZE + sum(len(turn["content"]) for turn in turns)


def _usage(turns: _Turns, choices: _Choices) -> dict[str, int]:
    read = sum(_TOKEN.subn("", turn["content"])[1] for turn in turns)
    written = sum(len(tokens) for tokens, _ in choices)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _completion(head: dict[str, Any], choices: _Choices, usage: dict[str, int]) -> dict[str, Any]:
    listed = [
        {
            "index": index,
            "message": {"role": "assistant", "content": "".join(tokens)},
            "finish_reason": reason,
        }
        for index, (tokens, reason) in enumerate(choices)
    ]
    return {**head, "object": "chat.completion", "choices": listed, "usage": usage}


def _chunks(
    head: dict[str, Any], choices: _Choices, usage: dict[str, int] | None
) -> list[dict[str, Any]]:
    head, chunks = {**head, "object": "chat.completion.chunk"}, []
    for index, (tokens, reason) in enumerate(choices):
        deltas = [{"role": "assistant", "content": ""}, *({"content": t} for t in tokens), {}]
        for delta in deltas:
            choice = {"index": index, "delta": delta, "finish_reason": None if delta else reason}
            chunks.append({**head, "choices": [choice]})
    return [*chunks, {**head, "choices": [], "usage": usage}] if usage else chunks
