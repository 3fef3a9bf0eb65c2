"""SearXNG: an instance of the user's own, with JSON switched on."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from gleanery.sources.web.client import Reply
from gleanery.sources.web.engines.engine import Engine, Hit, Hits, RefusalError, Terms, decode
from gleanery.sources.web.session import Session

_COMMANDS = "!:<"
"""SearXNG reads a word that starts with one of these as a choice of engine, language or timeout, even in quotes."""


class _Result(Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None


class _Answer(Struct):
    results: list[_Result]
    unresponsive_engines: list[list[Any]] = []


class SearXNG(Engine):
    def __init__(self, name: str, address: str, session: Session, delay: float) -> None:
        super().__init__(name, address.rstrip("/").removesuffix("/search") + "/search", session, delay)

    def search(self, terms: Terms, page: Mapping[str, str | int]) -> Hits:
        number = int(page.get("pageno", 1))
        url = self._url({"q": self.query_text(terms), "format": "json", "pageno": number})
        answer = self._session.call_service(url, _read, pause=self._pause)
        hits = [Hit(one.url, f"{one.title or ''} {one.content or ''}") for one in answer.results if one.url]
        if not hits and answer.unresponsive_engines and number == 1:
            # The answer does not say whether other engines searched and found nothing, so this is not a failure.
            silent = "; ".join(": ".join(map(str, engine)) for engine in answer.unresponsive_engines)
            self.advice = f"Some queries found nothing while engines behind it did not answer ({silent[:200]})."
        # It gives no total and no last page, so any search that went on for a few pages may have been cut off.
        return Hits(hits, {"pageno": number + 1}, capped=number > 2)

    def _words(self, phrase: str) -> list[str]:
        return [bare for word in super()._words(phrase) if (bare := word.lstrip(_COMMANDS))]


def _read(reply: Reply) -> _Answer:
    if reply.status == 403:
        raise RefusalError("HTTP 403; add json to search.formats in the instance's settings.yml")
    if reply.status == 429:
        raise RefusalError("HTTP 429; its limiter refuses programs, so use an instance with none", transient=True)
    return decode(reply, _Answer)
