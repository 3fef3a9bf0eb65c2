"""One link in, one `Visit` out: the page or why there is none, and the links that it leads to."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Final

from msgspec.structs import replace

from gleanery.corpus import document
from gleanery.corpus.page import GONE_STATUSES, MAX_PAGE_BYTES, Gone, RawPage, Skip, resolve
from gleanery.sources.responses import NOT_HTML, page_of, refusal
from gleanery.sources.web import client, sitemaps, urls
from gleanery.sources.web.block_pages import BLOCK_PAGE, SHELL, is_block_page, is_empty_shell
from gleanery.sources.web.client import FetchError, Reply
from gleanery.sources.web.frontier import Frontier
from gleanery.sources.web.journal import Link, Visit
from gleanery.sources.web.pages import PageSummary, summarise
from gleanery.sources.web.robots import FORBIDDEN
from gleanery.sources.web.session import Session
from gleanery.sources.web.settings import Fetching

if TYPE_CHECKING:
    from gleanery.sources.web.render import Browser

DUPLICATE: Final = "the same page as at another address"
SESSION_ID: Final = "not fetched: a known page with another session id"

_ACCEPT: Final = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
_PERMANENT_REDIRECTS: Final = (301, 308)
_OFF_SITE: Final = "redirects out of the crawl"
_NO_SITEMAP: Final = "a page where a sitemap should be"
_HARMLESS: Final = (FORBIDDEN, _OFF_SITE, "HTTP 404", "HTTP 410", NOT_HTML, _NO_SITEMAP, SESSION_ID)
"""Every site has links like these. They are failures only for a URL that the user gave."""


class BusyError(FetchError):
    """The server asks for fewer requests."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(f"HTTP {reply.status}", transient=True)
        self.wait = reply.retry_after


def skipped(link: Link, reason: str, *, counts: bool = True) -> Visit:
    """A visit that gave no page. A missing sitemap is reported only if the user gave its URL."""
    damage = link.depth == 0 or not reason.startswith(_HARMLESS)
    quiet = link.sitemap and link.depth > 0 and (not damage or reason.startswith(BLOCK_PAGE))
    return Visit(link, skip=None if quiet else Skip(link.url, reason, damage), counts=counts and not link.sitemap)


class Visitor:
    def __init__(self, session: Session, frontier: Frontier, settings: Fetching, browser: Browser | None) -> None:
        self._session, self._frontier, self._settings, self._browser = session, frontier, settings, browser

    async def visit(self, link: Link) -> Visit:
        """Raises `FetchError` where there is no page."""

        def is_sitemap(reply: Reply) -> bool:
            return link.sitemap or (link.depth == 0 and reply.kind in sitemaps.MEDIA_TYPES)

        def wanted(reply: Reply) -> bool:
            return reply.location is None and (is_sitemap(reply) or not refusal(link.url, 200, reply.kind))

        max_bytes = sitemaps.MAX_BYTES if link.sitemap else MAX_PAGE_BYTES
        reply = await self._session.client.send(link.url, _ACCEPT, wanted=wanted, max_bytes=max_bytes)
        if reply.location:
            moved = Gone(link.url, _now(), reply.status) if reply.status in _PERMANENT_REDIRECTS else None
            return replace(self._redirect(link, reply.location), moved=moved)
        if reply.status in GONE_STATUSES and not link.sitemap:
            return Visit(link, gone=Gone(link.url, _now(), reply.status, damage=link.depth == 0))
        if not reply.ok:
            raise _failure(reply)
        if is_sitemap(reply) or (link.depth == 0 and sitemaps.is_text_sitemap(reply.body)):
            return self._sitemap(link, reply)
        if not wanted(reply) or isinstance(page_of(link.url, reply.body, reply.kind, None), Skip):
            raise FetchError(NOT_HTML)
        if self._browser and not reply.kind.startswith(("text/plain", "text/markdown")):
            reply = await self._browser.render(reply)
        return self._redirect(link, reply.location) if reply.location else self._page(link, _raw(reply))

    def _page(self, link: Link, page: RawPage) -> Visit:
        html = document.decode(page)
        summary = summarise(html, page.url)
        if summary.redirect:
            return self._redirect(link, summary.redirect)
        found = self._links_to_follow(link, summary)
        if is_block_page(html):
            return Visit(link, skip=Skip(link.url, BLOCK_PAGE, damage=True), found=found)
        if is_empty_shell(html):
            reason = "an empty shell, even when rendered" if self._browser else SHELL
            return Visit(link, skip=Skip(link.url, reason, damage=True), found=found)
        if not self._settings.crawl:
            return Visit(link, page)
        novelty = self._frontier.novelty
        visit = Visit(link, found=found, digest=summary.digest, new_content=novelty.add_text(summary.text))
        if link.depth == 0 or not novelty.is_duplicate(link.url, summary.digest):
            return replace(visit, page=page)
        if link.url in self._frontier.stored:  # Stored by an earlier crawl, under that crawl's session id.
            return replace(visit, gone=Gone(link.url, page.date, reason=DUPLICATE))
        return replace(visit, skip=Skip(link.url, DUPLICATE))

    def _links_to_follow(self, link: Link, summary: PageSummary) -> list[Link]:
        settings = self._settings
        if not settings.crawl:
            return []
        found = self._frontier.new_links(summary.links, link.depth + 1)
        # A page that only a sitemap lists is at no known depth, so a limit on depth leaves sitemaps out.
        if settings.sitemaps and link.depth == 0 and settings.max_depth is None:
            return _sitemap_links(link.url, self._session.robots.sitemaps(link.url)) + found
        return found

    def _sitemap(self, link: Link, reply: Reply) -> Visit:
        if reply.kind == "text/html" and not sitemaps.looks_like_sitemap(reply.body):
            raise FetchError(_NO_SITEMAP)
        written, nested = sitemaps.read_sitemap(reply.body)
        listed = [resolve(link.url, address) for address in written]
        if link.depth == 0 and not nested and not any(map(self._frontier.is_on_site, listed)):
            raise FetchError("a sitemap or feed that lists no page of its own site")
        found = self._frontier.new_links(listed, 1) + _sitemap_links(link.url, nested)
        return Visit(link, found=found, counts=False)

    def _redirect(self, link: Link, location: str) -> Visit:
        """The target goes through the queue like any link, and so past its own robots.txt and delay."""
        if (target := urls.normal(location)) is None:
            raise FetchError(client.OTHER_SCHEME)
        self._session.redirects[link.url] = target
        if link.redirects >= client.MAX_REDIRECTS:
            raise FetchError(client.REDIRECT_LOOP)
        if link.depth > 0 and not link.sitemap and not self._frontier.covers(target):
            raise FetchError(_OFF_SITE)
        return Visit(link, found=[Link(target, link.depth, link.redirects + 1, link.sitemap)], counts=False)


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _raw(reply: Reply) -> RawPage:
    return RawPage(reply.url, reply.body, reply.headers.get("content-type"), _now())


def _sitemap_links(base: str, written: list[str]) -> list[Link]:
    addresses = (urls.normal(resolve(base, address)) for address in written)
    return [Link(address, 1, sitemap=True) for address in addresses if address]


def _failure(reply: Reply) -> FetchError:
    if reply.status == 429 or (reply.transient and reply.retry_after is not None):
        return BusyError(reply)
    if reply.status == 403 or (reply.status not in GONE_STATUSES and is_block_page(document.decode(_raw(reply)))):
        return FetchError(f"{BLOCK_PAGE} (HTTP {reply.status})")
    return BusyError(reply) if reply.status == 503 else FetchError(f"HTTP {reply.status}", transient=reply.transient)
