"""Files and HTML: taken apart in a thread, translated by the worker, and put together again."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NoReturn, TypeVar

from duolect.documents import Translate, document_text, translate_document, translate_html
from duolect.documents.pieces import text_of
from duolect.models.direction import Direction
from duolect.server.chains import Chain
from duolect.server.intake import SHORT
from duolect.server.parameters import Upload, check_length
from duolect.server.settings import ServerSettings
from duolect.server.threads import RequestThread
from duolect.server.translating import translate_segments
from duolect.server.worker import Worker
from duolect.translation.markup import Marked

Result = TypeVar("Result")
Rewrite = Callable[[Translate], Result]


class _Found(Exception):
    """It ends a rewrite as soon as its segments are known."""

    def __init__(self, segments: list[Marked]) -> None:
        self.segments = segments


class Documents:
    """A parsed document is many times its size, so none is kept while it waits for its turn."""

    def __init__(self, worker: Worker, settings: ServerSettings) -> None:
        self._worker, self._settings = worker, settings
        self._short, self._long = RequestThread(), RequestThread()

    async def translate_file(self, file: Upload, chain: Chain, direction: Direction) -> bytes:
        def rewrite(translate: Translate) -> bytes:
            most = self._settings.max_text_bytes
            arguments = file.content, file.name, translate, direction
            return translate_document(*arguments, max_bytes=most).content

        return (await self._translate([rewrite], chain, len(file.content)))[0]

    async def translate_html(self, fragments: Sequence[str], chain: Chain) -> list[str]:
        return await self._translate(_html(fragments), chain, sum(map(len, fragments)))

    async def file_prose(self, file: Upload) -> list[str]:
        most = self._settings.max_text_bytes
        read = partial(document_text, file.content, file.name, max_bytes=most)
        return await self._in_thread(read, len(file.content))

    async def html_prose(self, fragments: Sequence[str]) -> list[str]:
        read = partial(_segments, _html(fragments))
        return list(map(text_of, await self._in_thread(read, sum(map(len, fragments)))))

    async def _translate(
        self, rewrites: Sequence[Rewrite[Result]], chain: Chain, size: int
    ) -> list[Result]:
        segments = await self._in_thread(partial(_segments, rewrites), size)
        check_length(map(text_of, segments), self._settings)
        translations = await translate_segments(segments, chain, self._worker)
        look_up = partial(map, dict(zip(segments, translations, strict=True)).__getitem__)
        return await self._in_thread(lambda: [rewrite(look_up) for rewrite in rewrites], size)

    async def _in_thread(self, work: Callable[[], Result], size: int) -> Result:
        return await (self._long if size > SHORT else self._short).run(work)


def _html(fragments: Sequence[str]) -> list[Rewrite[str]]:
    return [partial(translate_html, fragment) for fragment in fragments]


def _segments(rewrites: Sequence[Rewrite[object]]) -> list[Marked]:
    def stop(segments: list[Marked]) -> NoReturn:
        raise _Found(segments)

    distinct: dict[Marked, None] = {}
    for rewrite in rewrites:
        try:
            rewrite(stop)
        except _Found as found:
            distinct |= dict.fromkeys(found.segments)
    return list(distinct)
