"""One command's use of the network, and what it remembers of each host so as to stay polite."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import anyio

from gleanery.corpus.page import host
from gleanery.sources.web import client
from gleanery.sources.web.addresses import host_name
from gleanery.sources.web.client import Client, FetchError, Reply
from gleanery.sources.web.event_loop import EventLoop
from gleanery.sources.web.robots import Robots
from gleanery.sources.web.settings import Fetching


class Session:
    def __init__(self, settings: Fetching) -> None:
        self.loop = EventLoop()
        self.named_hosts = {host_name(name) for name in settings.allow_host}
        """The hosts that the user named. Only these may have a private address."""
        self.client = Client(self.named_hosts, settings.timeout)
        self.robots = Robots(self.client, obey=settings.robots)
        self.refusing_hosts: dict[str, str] = {}
        """The hosts that told us to stay away, each with the reason."""
        self.redirects: dict[str, str] = {}
        self._free_at: dict[str, float] = {}

    def pause(self, url: str, seconds: float) -> None:
        """Send no request to the URL's host for this long."""
        self._free_at[host(url)] = max(self._free_at.get(host(url), 0), time.monotonic() + seconds)

    def seconds_to_wait(self, url: str) -> float:
        """How long the URL's host is still paused."""
        return max(0, self._free_at.get(host(url), 0) - time.monotonic())

    def final_url(self, url: str) -> str:
        """Where the URL's redirects were seen to end. On a loop, the first URL that comes again."""
        met = set()
        while url in self.redirects and url not in met:
            met.add(url)
            url = self.redirects[url]
        return url

    def call_service[T](
        self,
        url: str,
        read: Callable[[Reply], T],
        *,
        pause: float,
        headers: Mapping[str, str] | None = None,
        wanted: Callable[[Reply], bool] = lambda reply: True,
        tries: int = client.TRIES,
    ) -> T:
        """Ask an API, `pause` seconds apart, and `read` its answer. Redirects are never followed.

        A transient `FetchError`, from the request or from `read`, is tried again after `Retry-After` or a back-off.
        """

        async def send() -> Reply:
            await anyio.sleep(self.seconds_to_wait(url))
            return await self.client.send(url, headers, wanted=wanted)

        failures = 0
        while True:
            reply = None
            try:
                reply = self.loop.call(send)
                return read(reply)
            except FetchError as error:
                failures += 1
                wait = (reply.retry_after if reply else None) or client.backoff(failures)
                if error.transient and wait > client.MAX_WAIT:
                    raise FetchError(f"{error}, and it asks for a wait of {wait:.0f} s") from None
                if not error.transient or failures == tries:
                    raise
                self.pause(url, wait)
            finally:
                self.pause(url, pause)


@contextmanager
def connect(settings: Fetching) -> Iterator[Session]:
    """Nothing is sent until a page is asked for."""
    session = Session(settings)
    try:
        session.loop.start(cleanup=session.client.close)
        yield session
    finally:
        session.loop.close()
