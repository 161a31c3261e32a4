"""A lookup that asks the search API of a MediaWiki site."""

import html
import json
import logging
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from duolect.dialogue.quoting import Passages
from duolect.dialogue.script import Fact
from duolect.dialogue.wording import FUNCTION_WORDS, words_of
from duolect.errors import InputError
from duolect.text.splitting import join_parts

log = logging.getLogger(__name__)

_PAGES = 3
_SECONDS = 10
_MOST_BYTES = 2_000_000
_MOST_WORDS = 20
_TAG = re.compile(r"<[^<>]*>")


class MediaWiki:
    """`address` is that of the site's `api.php`. It gets the words of questions, and no more."""

    def __init__(self, address: str) -> None:
        try:
            parts = urlsplit(address)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InputError(
                f"{address!r} is no web address. Name a wiki's API, as in https://HOST/w/api.php."
            )
        self._address, self._host = address, parts.hostname

    def search(self, question: str) -> list[Fact]:
        # Bare words in lower case: no quote, colon, minus or OR can act as an operator.
        words = [word for word in words_of(question) if word not in FUNCTION_WORDS][:_MOST_WORDS]
        if not words:
            return []
        try:
            pages = list(_pages(self._ask(join_parts(words))["query"]))
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            RecursionError,
        ) as error:
            # The error's own text would repeat the user's words.
            log.warning("%s gave no search results (%s).", self._host, type(error).__name__)
            return []
        return Passages(reversed(pages)).search(question)

    def _ask(self, query: str) -> Any:
        """Snippets are on every wiki. Introductions, which read better, need an extension."""
        import requests

        parameters: dict[str, str | int] = {"action": "query", "format": "json", "formatversion": 2}
        parameters |= {"list": "search", "srsearch": query, "srlimit": _PAGES, "srwhat": "text"}
        parameters |= {
            "generator": "search",
            "gsrsearch": query,
            "gsrlimit": _PAGES,
            "gsrwhat": "text",
        }
        parameters |= {"prop": "extracts", "exintro": 1, "explaintext": 1, "exlimit": _PAGES}
        with requests.get(
            self._address,
            parameters,
            headers={"User-Agent": "duolect"},
            timeout=_SECONDS,
            allow_redirects=False,  # the user's words go to the address that they named alone
            stream=True,
        ) as response:
            response.raise_for_status()
            body = b""
            for block in response.iter_content(65_536):  # which makes every failure an OSError
                if len(body := body + block) > _MOST_BYTES:
                    break
            return json.loads(body)


def _pages(found: dict[str, Any]) -> Iterator[Fact]:
    """Paragraphs, the best first."""
    extracts = {page["title"]: page.get("extract", "") for page in found.get("pages", [])}
    for hit in found["search"]:
        snippet = html.unescape(_TAG.sub("", hit.get("snippet", "")))
        texts = [*extracts.get(hit["title"], "").split("\n"), snippet]
        yield from (Fact(hit["title"], "", " ".join(text.split())) for text in texts)
