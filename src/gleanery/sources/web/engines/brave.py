"""Brave's Search API. Its terms restrict storing results, so nothing of an answer is kept."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Final

import msgspec
from msgspec import Struct, field

from gleanery.errors import UsageError
from gleanery.sources.web import client
from gleanery.sources.web.client import FetchError, Reply
from gleanery.sources.web.engines.engine import Engine, Hit, Hits, RefusalError, Terms, decode
from gleanery.sources.web.session import Session

KEY_VARIABLE: Final = "BRAVE_API_KEY"
_LAST_PAGE: Final = 9
_FIXED: Final = {"count": "20", "spellcheck": "false", "text_decorations": "false", "result_filter": "web"}
_SPENT: Final = "the plan's quota is spent"


class _Result(Struct):
    url: str
    title: str | None = None
    description: str | None = None


class _Web(Struct):
    results: list[_Result] = []


class _Query(Struct):
    more_results_available: bool | None = False


class _Answer(Struct):
    query: _Query = field(default_factory=_Query)
    web: _Web | None = None


class _Code(Struct):
    code: str


class _Fault(Struct):
    error: _Code


class Brave(Engine):
    ADDRESS = "https://api.search.brave.com/res/v1/web/search"

    def __init__(self, name: str, address: str, session: Session, delay: float) -> None:
        super().__init__(name, address, session, delay)
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._spent = False
        if not re.fullmatch(r"[!-~]+", self._key):
            raise UsageError(f"--search brave needs your key, and nothing else, in the variable {KEY_VARIABLE}")

    def search(self, terms: Terms, page: Mapping[str, str | int]) -> Hits:
        if self._spent:
            raise RefusalError(_SPENT)
        offset = int(page.get("offset", 0))
        url = self._url({"q": self.query_text(terms), "offset": offset, **_FIXED})
        headers = {"X-Subscription-Token": self._key, "Accept": "application/json"}
        answer = self._session.call_service(url, self._read, pause=self._pause, headers=headers)
        results = answer.web.results if answer.web else []
        hits = [
            Hit(one.url, f"{one.title or ''} {one.description or ''}") for one in results if self._key not in one.url
        ]
        more = answer.query.more_results_available and offset < _LAST_PAGE
        return Hits(hits, {"offset": offset + 1} if more else None, capped=offset == _LAST_PAGE)

    def _read(self, reply: Reply) -> _Answer:
        self._read_rate_limits(reply)
        code = ""
        # Only the code is read. The rest of an error may quote the request, and the key with it.
        with suppress(msgspec.DecodeError, UnicodeError):
            code = msgspec.json.decode(reply.body, type=_Fault).error.code
        if code == "SUBSCRIPTION_TOKEN_INVALID" or reply.status in (401, 403):
            raise RefusalError(f"it does not accept the key in {KEY_VARIABLE}")
        if code == "QUOTA_LIMITED" or reply.status == 402:
            raise RefusalError(_SPENT)
        if code == "OPTION_NOT_IN_PLAN":
            raise RefusalError(f"the key in {KEY_VARIABLE} is of a plan without web search")
        if code == "VALIDATION":
            raise FetchError("it finds the query invalid")
        return decode(reply, _Answer)

    def _read_rate_limits(self, reply: Reply) -> None:
        """Each header has a value for the second and one for the month. A limit of 0 is no limit."""
        names = (f"x-ratelimit-{name}" for name in ("limit", "remaining", "reset"))
        values = (map(int, re.findall(r"\d{1,12}", reply.headers.get(name, ""))) for name in names)
        for limit, remaining, reset in zip(*values, strict=False):
            if limit and not remaining:
                if reset > client.MAX_WAIT:
                    self._spent = True
                else:
                    self._session.pause(reply.url, reset)
