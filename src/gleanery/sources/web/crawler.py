"""Fetch a source's URLs: several at once, spaced out for each host, and with a few tries for each."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Coroutine, Generator
from contextlib import AsyncExitStack
from functools import partial
from itertools import islice
from typing import Any, Final

import anyio
from anyio.abc import TaskGroup

from gleanery.corpus.page import Item, host
from gleanery.sources.web import client
from gleanery.sources.web.client import FetchError
from gleanery.sources.web.frontier import Frontier
from gleanery.sources.web.journal import Journal, Link, Visit
from gleanery.sources.web.session import Session
from gleanery.sources.web.settings import Fetching
from gleanery.sources.web.visitor import SESSION_ID, BusyError, Visitor, skipped

_AT_ONCE: Final = 8
"""Requests in flight, over all hosts."""
_ORIGINS_TRIED: Final = 64
"""Origins looked at to find one that is not paused. The bound keeps a list of many hosts linear."""
_MAX_REFUSALS: Final = 2
"""A host is left alone once this many pages in a row were turned away at every try."""


def fetch(
    session: Session, seeds: list[str], stored: Collection[str], settings: Fetching, journal: Journal
) -> Generator[Item]:
    """The pages of an interrupted run, then the rest as they arrive. `stored` holds the URLs of earlier runs' pages."""
    frontier = Frontier(seeds, stored, settings)
    for visit in journal.replay():
        frontier.record(visit)
        yield from visit.items()
    crawl = _Crawl(session, frontier, settings, journal)
    yield from session.loop.stream(crawl.run)
    journal.complete = not crawl.out_of_time
    yield from frontier.moved_pages()
    out_of_time = f"--max-seconds {settings.max_seconds:g}; the same command goes on from here"
    yield from frontier.unfetched(frontier.limit or out_of_time)


class _Crawl:
    def __init__(self, session: Session, frontier: Frontier, settings: Fetching, journal: Journal) -> None:
        self._session, self._frontier, self._settings, self._journal = session, frontier, settings, journal
        self.out_of_time = False
        self._running = 0
        self._loading_robots: set[str] = set()
        self._failures: Counter[str] = Counter()
        """Failed tries, by URL."""
        self._refusals: Counter[str] = Counter()
        """Pages in a row that were turned away at every try, by host."""
        self._fault: Exception | None = None

    async def run(self, emit: Callable[[Item], None]) -> None:
        self._emit = emit
        async with AsyncExitStack() as stack:
            browser = None
            if self._settings.render:
                from gleanery.sources.web.render import open_browser

                browser = await stack.enter_async_context(open_browser(self._session, self._settings.timeout))
            self._visitor = Visitor(self._session, self._frontier, self._settings, browser)
            with anyio.move_on_after(self._settings.max_seconds) as deadline:
                async with anyio.create_task_group() as tasks:
                    await self._schedule(tasks)
        self.out_of_time = deadline.cancelled_caught
        if self._fault:
            raise self._fault

    async def _schedule(self, tasks: TaskGroup) -> None:
        while True:
            self._task_ended = anyio.Event()
            origin, wait = self._next_origin()
            if origin is None and not self._running:
                return
            if origin is None or wait:
                with anyio.move_on_after(wait):
                    await self._task_ended.wait()
            else:
                self._running += 1
                tasks.start_soon(self._guarded, self._next_task(origin), tasks)
                await anyio.lowlevel.checkpoint()

    def _next_origin(self) -> tuple[str | None, float]:
        """The origin that may have a request soonest, and the seconds until then."""
        if self._running >= _AT_ONCE:
            return None, math.inf
        origins = (origin for origin in self._frontier.ready_origins() if origin not in self._loading_robots)
        soonest, shortest = None, math.inf
        for origin in islice(origins, _ORIGINS_TRIED):
            wait = 0 if host(origin) in self._session.refusing_hosts else self._session.seconds_to_wait(origin)
            if not wait:
                return origin, 0
            if wait < shortest:
                soonest, shortest = origin, wait
        return soonest, shortest

    def _next_task(self, origin: str) -> Callable[[], Coroutine[Any, Any, None]]:
        session = self._session
        refusal = session.refusing_hosts.get(host(origin))
        if not refusal and not session.robots.is_loaded(origin):
            self._loading_robots.add(origin)
            return partial(self._load_robots, origin)
        link = self._frontier.take(origin)
        if reason := refusal or session.robots.refusal(link.url):
            return partial(self._skip, link, reason)
        if self._frontier.is_known_duplicate(link):
            return partial(self._skip, link, SESSION_ID)
        session.pause(origin, max(self._settings.delay, min(session.robots.delay(origin), self._settings.max_seconds)))
        return partial(self._fetch, link)

    async def _guarded(self, task: Callable[[], Coroutine[Any, Any, None]], tasks: TaskGroup) -> None:
        try:
            await task()
        except Exception as fault:  # Such as a full disk. The task group would wrap it in an ExceptionGroup.
            self._fault = self._fault or fault
            tasks.cancel_scope.cancel()
        finally:
            self._running -= 1
            self._task_ended.set()

    async def _load_robots(self, origin: str) -> None:
        await self._session.robots.load(origin)
        self._loading_robots.remove(origin)

    async def _skip(self, link: Link, reason: str) -> None:
        self._report(skipped(link, reason, counts=False))

    async def _fetch(self, link: Link) -> None:
        try:
            visit = await self._visitor.visit(link)
        except FetchError as error:
            await self._failed(link, error)
        else:
            self._refusals.pop(host(link.url), None)
            self._report(visit)

    async def _failed(self, link: Link, error: FetchError) -> None:
        self._failures[link.url] += 1
        again = error.transient and self._failures[link.url] < client.TRIES
        backoff = client.backoff(self._failures[link.url])
        if isinstance(error, BusyError):
            self._refusals[host(link.url)] += not again
            self._slow_down(link.url, error, error.wait or backoff)
        refusal = self._session.refusing_hosts.get(host(link.url))
        if again and not refusal:
            await anyio.sleep(backoff)
            self._frontier.retry(link)
        else:
            self._report(skipped(link, refusal or str(error)))

    def _slow_down(self, url: str, error: BusyError, wait: float) -> None:
        if wait > client.MAX_WAIT:
            self._session.refusing_hosts[host(url)] = f"the site asks for a wait of {wait:.0f} s ({error})"
        elif self._refusals[host(url)] >= _MAX_REFUSALS:
            self._session.refusing_hosts[host(url)] = f"the site keeps turning requests away ({error})"
        else:
            self._session.pause(url, wait)

    def _report(self, visit: Visit) -> None:
        self._journal.append(visit)
        self._frontier.record(visit)
        for item in visit.items():
            self._emit(item)
