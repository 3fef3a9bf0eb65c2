"""One link in, one `Visit` out: the page or why there is none, and the links that it leads to."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Final

from gleanery.corpus import document
from gleanery.corpus.page import RawPage, Skip, resolve
from gleanery.sources.responses import NOT_HTML, page_of, refusal
from gleanery.sources.web import client, pages, urls
from gleanery.sources.web.block_pages import BLOCK_PAGE, SHELL, is_block_page, is_empty_shell
from gleanery.sources.web.client import FetchError, Reply
from gleanery.sources.web.frontier import Frontier
from gleanery.sources.web.journal import Link, Visit
from gleanery.sources.web.robots import FORBIDDEN
from gleanery.sources.web.session import Web
from gleanery.sources.web.settings import Fetching
from gleanery.sources.web.sitemaps import read_sitemap

if TYPE_CHECKING:
    from gleanery.sources.web.render import Browser

_ACCEPT: Final = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
_OFF_SITE: Final = "redirects out of the crawl"
_NO_SITEMAP: Final = "a page where a sitemap should be"
_HARMLESS: Final = (FORBIDDEN, _OFF_SITE, "HTTP 404", "HTTP 410", NOT_HTML, _NO_SITEMAP)
"""Every site has links like these. They are failures only for a URL that the user gave."""


class BusyError(FetchError):
    """The server asks for fewer requests."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(f"HTTP {reply.status}", passing=True)
        self.wait = reply.retry_after


def skipped(link: Link, reason: str, *, counts: bool = True) -> Visit:
    """The visit that gave no page. A sitemap that the user did not give may well be missing, and that is no news."""
    damage = link.depth == 0 or not reason.startswith(_HARMLESS)
    quiet = link.sitemap and link.depth > 0 and (not damage or reason.startswith(BLOCK_PAGE))
    return Visit(link, skip=None if quiet else Skip(link.url, reason, damage), counts=counts and not link.sitemap)


class Visitor:
    def __init__(self, web: Web, frontier: Frontier, settings: Fetching, browser: "Browser | None") -> None:
        self._web, self._frontier, self._settings, self._browser = web, frontier, settings, browser

    async def visit(self, link: Link) -> Visit:
        """Raises `FetchError` where there is no page."""

        def wanted(reply: Reply) -> bool:
            return reply.location is None and (link.sitemap or not refusal(link.url, 200, reply.kind))

        reply = await self._web.client.send(link.url, _ACCEPT, wanted=wanted)
        if reply.location:
            return self._redirect(link, reply.location)
        if not reply.ok:
            raise _failure(reply)
        if link.sitemap:
            return self._sitemap(link, reply)
        if not wanted(reply) or isinstance(page_of(link.url, reply.body, reply.kind, None), Skip):
            raise FetchError(NOT_HTML)
        if self._browser and not reply.kind.startswith(("text/plain", "text/markdown")):
            reply = await self._browser.render(reply)
        return self._redirect(link, reply.location) if reply.location else self._page(link, reply)

    def _page(self, link: Link, reply: Reply) -> Visit:
        page = _raw(reply)
        html = document.decode(page)
        found = self._frontier.new_links(pages.links(html, page.url), link.depth + 1) if self._settings.crawl else []
        # A page that only a sitemap lists is at no known depth, so a limit on depth leaves sitemaps out.
        if self._settings.crawl and self._settings.sitemaps and link.depth == 0 and self._settings.max_depth is None:
            found = _sitemap_links(link.url, self._web.robots.sitemaps(link.url)) + found
        if is_block_page(html):
            return Visit(link, skip=Skip(link.url, BLOCK_PAGE, damage=True), found=found)
        if is_empty_shell(html):
            reason = "an empty shell, even when rendered" if self._browser else SHELL
            return Visit(link, skip=Skip(link.url, reason, damage=True), found=found)
        return Visit(link, page, found=found)

    def _sitemap(self, link: Link, reply: Reply) -> Visit:
        if reply.kind == "text/html" and b"<loc>" not in reply.body:
            raise FetchError(_NO_SITEMAP)
        listed, sitemaps = read_sitemap(reply.body)
        found = self._frontier.new_links(listed, 1) + _sitemap_links(link.url, sitemaps)
        return Visit(link, found=found, counts=False)

    def _redirect(self, link: Link, location: str) -> Visit:
        """The target goes through the queue like any link, and so past its own robots.txt and delay."""
        if (target := urls.normal(location)) is None:
            raise FetchError(client.OTHER_SCHEME)
        self._web.redirects[link.url] = target
        if link.redirects >= client.MAX_REDIRECTS or self._web.landing(target) in self._web.redirects:
            raise FetchError(client.REDIRECT_LOOP)
        if link.depth > 0 and not link.sitemap and not self._frontier.covers(target):
            raise FetchError(_OFF_SITE)
        return Visit(link, found=[Link(target, link.depth, link.redirects + 1, link.sitemap)], counts=False)


def _raw(reply: Reply) -> RawPage:
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return RawPage(reply.url, reply.body, reply.headers.get("content-type"), now)


def _sitemap_links(base: str, written: list[str]) -> list[Link]:
    addresses = (urls.normal(resolve(base, address)) for address in written)
    return [Link(address, 1, sitemap=True) for address in addresses if address]


def _failure(reply: Reply) -> FetchError:
    if reply.status == 429 or (reply.passing and reply.retry_after is not None):
        return BusyError(reply)
    if reply.status == 403 or (reply.status != 404 and is_block_page(document.decode(_raw(reply)))):
        return FetchError(f"{BLOCK_PAGE} (HTTP {reply.status})")
    return BusyError(reply) if reply.status == 503 else FetchError(f"HTTP {reply.status}", passing=reply.passing)
