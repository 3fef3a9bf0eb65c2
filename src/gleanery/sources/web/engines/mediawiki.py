"""The search of Wikipedia, or of any MediaWiki. It needs no key."""

import re
from collections.abc import Mapping
from html import unescape
from typing import Final
from urllib.parse import quote, urljoin

from msgspec import Struct, field

from gleanery.corpus.page import host
from gleanery.errors import UsageError
from gleanery.sources.web.client import CONTACT_VARIABLE, FetchError, Reply, contact
from gleanery.sources.web.engines.engine import Engine, Hit, Hits, RefusalError, Terms, decode
from gleanery.sources.web.session import Session

WIKIPEDIA: Final = "https://{language}.wikipedia.org/w/api.php"
_WIKIMEDIA: Final = re.compile(r"(^|\.)(wik(i(pedia|media|data|books|news|quote|source|versity|voyage)|tionary))\.org$")
_ANONYMOUS_PAUSE: Final = 6.0
"""Wikimedia allows ten requests a minute to a client that gives no contact."""
_FIXED: Final = {"action": "query", "format": "json", "list": "search", "meta": "siteinfo", "srwhat": "text"}
_PAGE_SIZE: Final = 50
_CEILING: Final = 10_000
_PAST_CEILING: Final = "cirrussearch-offset-too-large"
_TRANSIENT: Final = ("ratelimited", "maxlag", "cirrussearch-too-busy-error", "cirrussearch-backend-error")


class _Result(Struct):
    title: str
    snippet: str = ""


class _General(Struct):
    articlepath: str


class _Query(Struct):
    search: list[_Result] = []
    general: _General | None = None


class _Fault(Struct):
    code: str


class _Answer(Struct):
    query: _Query | None = None
    next: dict[str, str | int] | None = field(name="continue", default=None)
    error: _Fault | None = None


def wikipedia_address(language: str) -> str:
    if not re.fullmatch(r"[a-z][a-z-]{1,15}", language):
        raise UsageError("--search wikipedia:LANGUAGE takes a code such as de; for another wiki, use mediawiki:API_URL")
    return WIKIPEDIA.format(language=language)


class MediaWiki(Engine):
    MAX_CHARACTERS = 300

    def __init__(self, name: str, address: str, session: Session, delay: float) -> None:
        super().__init__(name, address + "w/api.php" if address.endswith("/") else address, session, delay)
        self._article_path = "/wiki/$1"
        if _WIKIMEDIA.search(host(address)) and not contact():
            self._pause = max(delay, _ANONYMOUS_PAUSE)
            self.advice = f"It allows more than ten queries a minute if {CONTACT_VARIABLE} holds your e-mail address."

    def search(self, terms: Terms, page: Mapping[str, str | int]) -> Hits:
        url = self._url({**page, **_FIXED, "srsearch": self.query_text(terms), "srlimit": _PAGE_SIZE})
        answer = self._session.call_service(url, _read, pause=self._pause)
        if answer.query is None:
            return Hits([], capped=True)
        if answer.query.general:  # Only a query's first page of results has it.
            self._article_path = answer.query.general.articlepath
        hits = [self._hit(result) for result in answer.query.search]
        offset = str(page.get("sroffset", 0))
        return Hits(hits, answer.next, capped=offset.isdigit() and int(offset) + len(hits) >= _CEILING)

    def _hit(self, result: _Result) -> Hit:
        # MediaWiki leaves these characters bare in its own links, and one page should have one URL.
        title = quote(result.title.replace(" ", "_"), safe=";@$!*(),/~:")
        snippet = unescape(re.sub(r"<[^>]*>", "", result.snippet))
        return Hit(urljoin(self._address, self._article_path).replace("$1", title), f"{result.title} {snippet}")


def _read(reply: Reply) -> _Answer:
    """Decode an answer. MediaWiki sends its errors with HTTP 200."""
    answer = decode(reply, _Answer)
    if answer.error and answer.error.code != _PAST_CEILING:
        raise FetchError(f"error {answer.error.code[:60]}", transient=answer.error.code in _TRANSIENT)
    if answer.error is None and answer.query is None:
        raise RefusalError("its answer is not MediaWiki's; give the address of api.php")
    return answer
