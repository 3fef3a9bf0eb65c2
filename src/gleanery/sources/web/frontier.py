"""Which links a crawl follows, in what order, and when it has had enough. No network here."""

import re
from collections import OrderedDict, deque
from collections.abc import Collection, Iterable, Iterator
from typing import Final

from gleanery.corpus.page import Gone, Skip
from gleanery.sources.web import urls
from gleanery.sources.web.journal import Link, Visit
from gleanery.sources.web.link_queue import FIRST, LinkQueue
from gleanery.sources.web.novelty import Novelty
from gleanery.sources.web.settings import MAX_PAGES, Fetching
from gleanery.sources.web.sitemaps import is_sitemap

_URL_CHARACTERS: Final = 2048
"""The longest that a sitemap may list. Longer links are traps that grow at every step."""
_SPARE_LINKS: Final = 100_000
"""Links remembered beyond the page limit, in case robots.txt refuses the ones before them."""
_RECHECK_RANK: Final = 1
"""Of a stored page that no link has led to: behind every promising link, and ahead of a trap."""
_FILE: Final = re.compile(
    r"//[^/]+/[^?]*\.(jpe?g|png|gif|svg|webp|avif|ico|mp[34]|webm|ogg|wav|pdf|docx?|xlsx?|pptx?|zip|t?gz|xz|exe)$",
    re.IGNORECASE,
)


class Frontier:
    """Breadth first, except that links like those that gave nothing new wait for the rest.

    `stored` holds the URLs at which earlier runs found pages.
    """

    def __init__(self, seeds: list[str], stored: Collection[str], settings: Fetching) -> None:
        self.novelty = Novelty()
        self.stored = stored
        self._settings = settings
        self._max_pages = settings.max_pages or max(MAX_PAGES, len(seeds))
        self._sites = {urls.site(url) for url in seeds}
        self._seen = set(seeds)
        self._waiting: OrderedDict[str, LinkQueue] = OrderedDict()
        """By origin, the one that has waited longest first."""
        self._taken: dict[str, tuple[int, Link]] = {}
        """The links in flight, with their ranks."""
        self._redirected: dict[str, Gone | None] = {}
        """The URLs whose latest answer was a redirect, with a `Gone` if it was permanent."""
        self._sitemaps: deque[Link] = deque()
        self._current_sitemap: str | None = None
        self._pages = self._bytes = 0
        self._rechecking = not settings.crawl or settings.max_depth is not None
        for url in seeds:
            self._queue(Link(url, sitemap=is_sitemap(url)))

    def new_links(self, found: Iterable[str], depth: int) -> list[Link]:
        """Those of a page's or a sitemap's links that are to be followed and were not met before."""
        settings = self._settings
        if settings.max_depth is not None and depth > settings.max_depth:
            return []
        unmet = (url for url in found if url not in self._seen)  # Most links are normal already, and this is quicker.
        fresh = dict.fromkeys(url for url in map(urls.normal, unmet) if url and url not in self._seen)
        links = (Link(url, depth) for url in fresh if self.covers(url) and not _FILE.search(url))
        wanted = [link for link in links if not self.is_known_duplicate(link)]
        return wanted[: max(0, self._max_pages + _SPARE_LINKS - len(self._seen))]

    def covers(self, url: str) -> bool:
        """Whether the URL is within the crawl's sites and patterns."""
        return self.is_on_site(url) and urls.passes(url, self._settings.include, self._settings.exclude)

    def is_on_site(self, url: str) -> bool:
        return urls.site(url) in self._sites and len(url) <= _URL_CHARACTERS

    def is_known_duplicate(self, link: Link) -> bool:
        """Whether the link can be left out unfetched. A stored page is always checked, so that it can be retired."""
        optional = link.depth > 0 and not link.sitemap and link.url not in self.stored
        return optional and self.novelty.differs_by_session_id(link.url)

    def ready_origins(self) -> Iterator[str]:
        """The origins from which `take` can give a link now."""
        if self.limit or self._pages + len(self._taken) >= self._max_pages:
            return
        # A request in flight may bring better links than those that have dropped in rank.
        expecting_links = any(rank <= 0 for rank, _ in self._taken.values())
        for origin, queue in self._waiting.items():
            if not expecting_links or queue.head()[0] <= 0:
                yield origin

    def take(self, origin: str) -> Link:
        """The origin's best link. It must come back to `record` or `retry`."""
        rank, link = self._waiting[origin].head()
        self._waiting.move_to_end(origin)
        self._unqueue(link)
        self._seen.add(link.url)
        self._taken[link.url] = rank, link
        return link

    def retry(self, link: Link) -> None:
        del self._taken[link.url]
        self._queue(link, FIRST)

    def record(self, visit: Visit) -> None:
        """Take in a visit of this run, or of the interrupted run before it."""
        url = visit.link.url
        if self._taken.pop(url, None) is None:
            self._unqueue(visit.link)
        self._seen.add(url)
        self._pages += visit.counts
        self._bytes += len(visit.page.body) if visit.page else 0
        if visit.digest is not None:
            self.novelty.record(url, visit.digest, visit.new_content)
        self._redirected.pop(url, None)
        for link in visit.found:
            if link.redirects:
                self._redirected[url] = visit.moved
                self._follow_redirect(link)
            elif link.url not in self._seen:
                self._seen.add(link.url)
                (self._sitemaps.append if link.sitemap else self._queue)(link)
        self._next_sitemap(finished=url)
        if visit.page and not self._rechecking:
            self._recheck_stored()

    @property
    def limit(self) -> str | None:
        """The limit that has been reached, if any."""
        if self._bytes >= self._settings.max_megabytes * 10**6:
            return f"--max-megabytes {self._settings.max_megabytes}"
        return f"--max-pages {self._max_pages}" if self._pages >= self._max_pages else None

    def moved_pages(self) -> Iterator[Gone]:
        """The stored pages whose URL now redirects for good. Known only at the end, as a redirect may come back."""
        return (gone for url, gone in self._redirected.items() if gone and url in self.stored)

    def unfetched(self, limit: str) -> Iterator[Skip]:
        """The pages that were met and not fetched."""
        queued = (link for queue in self._waiting.values() for link in queue)
        for link in (*(link for _, link in self._taken.values()), *queued):
            if not link.sitemap:
                yield Skip(link.url, f"not fetched, past {limit}", damage=link.depth == 0)

    def _follow_redirect(self, target: Link) -> None:
        if target.depth == 0:  # Where the user's own URL redirects to is the site that was meant.
            self._sites.add(urls.site(target.url))
        # A URL that redirected before is asked again, since it may give its page now that a cookie is set.
        if target.url not in self._seen or target.url in self._redirected:
            self._seen.add(target.url)
            self._redirected.pop(target.url, None)
            self._queue(target, FIRST)

    def _next_sitemap(self, finished: str) -> None:
        """One sitemap at a time, behind the pages of the last: an index may list 50,000 of them."""
        if self._current_sitemap == finished:
            self._current_sitemap = None
        if self._sitemaps and self._current_sitemap is None:
            self._current_sitemap = self._sitemaps[0].url
            self._queue(self._sitemaps.popleft())

    def _recheck_stored(self) -> None:
        """A page that was taken down has usually lost its links too. This waits until the site has proved to be up."""
        self._rechecking = True
        for url in self.stored:
            if url not in self._seen and self.covers(url):
                self._queue(Link(url, depth=1), _RECHECK_RANK)

    def _rank(self, link: Link) -> int:
        return self.novelty.rank(link.url) if self._settings.crawl and link.depth > 0 and not link.sitemap else 0

    def _queue(self, link: Link, rank: int = 0) -> None:
        origin = urls.origin(link.url)
        if origin not in self._waiting:
            self._waiting[origin] = LinkQueue(self._rank)
        self._waiting[origin].add(link, rank)

    def _unqueue(self, link: Link) -> None:
        origin = urls.origin(link.url)
        if origin in self._waiting:
            self._waiting[origin].discard(link.url)
            if not self._waiting[origin]:
                del self._waiting[origin]
