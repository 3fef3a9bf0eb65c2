"""robots.txt, as RFC 9309 has it, read by Protego."""

import re
from collections import defaultdict

import anyio
from protego import Protego

from gleanery.sources.web import client
from gleanery.sources.web.client import NAME, Client, FetchError
from gleanery.sources.web.urls import origin

FORBIDDEN = "forbidden by robots.txt"
_READ_BYTES = 500 * 1024
"""What RFC 9309 asks a crawler to parse."""
_AGENT_LINE = re.compile(r"(?:^|(?<=\r))([ \t]*user[- ]?agent[ \t:]+)([^\s#:][^\r\n#]*)", re.IGNORECASE | re.MULTILINE)
_OUR_AGENT = re.compile(rf"{NAME}(?![\w-])", re.IGNORECASE)


class Robots:
    """Each origin's rules, fetched once. `load` a URL before asking about it."""

    def __init__(self, http: Client, *, obey: bool) -> None:
        self._client = http
        self._obey = obey
        self._rules: dict[str, Protego] = defaultdict(lambda: Protego.parse(""))
        self._unreadable: dict[str, str] = {}
        self._loading: dict[str, anyio.Lock] = defaultdict(anyio.Lock)

    async def load(self, url: str) -> None:
        place = origin(url)
        async with self._loading[place]:
            if not self.is_loaded(place):
                try:
                    self._rules[place] = Protego.parse(_AGENT_LINE.sub(_exact_agent, await self._fetch(place)))
                except FetchError as error:
                    self._unreadable[place] = str(error)

    def is_loaded(self, url: str) -> bool:
        return not self._obey or origin(url) in self._rules or origin(url) in self._unreadable

    def refusal(self, url: str) -> str | None:
        """Why the URL must not be fetched, if it must not."""
        if reason := self._unreadable.get(origin(url)):
            return reason
        return None if self._rules[origin(url)].can_fetch(url, NAME) else FORBIDDEN

    def delay(self, url: str) -> float:
        """The seconds that the site asks for between requests."""
        rules = self._rules[origin(url)]
        rate = rules.request_rate(NAME)
        return max(rules.crawl_delay(NAME) or 0.0, rate.seconds / rate.requests if rate and rate.requests else 0.0)

    def sitemaps(self, url: str) -> list[str]:
        return list(self._rules[origin(url)].sitemaps) or ["/sitemap.xml"]

    async def _fetch(self, place: str) -> str:
        """The file's text. A missing file is empty and allows everything; a server error is raised."""
        for attempt in range(client.TRIES):
            wait = client.backoff(attempt + 1)
            try:
                reply = await self._client.follow(f"{place}/robots.txt")
            except FetchError as error:
                if str(error) == client.REDIRECT_LOOP:
                    return ""
                if not error.transient:
                    raise
                fault = error
            else:
                if reply.status < 500 and not reply.transient:
                    return reply.body[:_READ_BYTES].decode("utf-8-sig", "replace") if reply.ok else ""
                fault = FetchError(f"its robots.txt cannot be read (HTTP {reply.status})")
                wait = reply.retry_after or wait
            if wait > client.MAX_WAIT or attempt == client.TRIES - 1:
                break
            await anyio.sleep(wait)
        raise fault


def _exact_agent(line: re.Match[str]) -> str:
    """Protego gives us the group of any prefix of our name, such as `Glean`. RFC 9309, 2.2.1, wants the whole name."""
    agent = line[2].strip()
    return line[1] + (NAME if _OUR_AGENT.match(agent) else "*" if agent == "*" else "another")
