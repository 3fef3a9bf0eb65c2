"""Pages that JavaScript builds, rendered in an installed Chromium.

The browser itself can reach nothing. Each request that a page makes is handed to our client, and so meets the address
rule, robots.txt and the limits on size and time.
"""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Final

import anyio
import httpx

from gleanery.errors import GleaneryError, MissingExtraError
from gleanery.sources.responses import UTF8_HTML
from gleanery.sources.web import urls
from gleanery.sources.web.block_pages import is_empty_shell
from gleanery.sources.web.chromium import find_chromium
from gleanery.sources.web.client import FetchError, Reply, user_agent
from gleanery.sources.web.session import Session

try:
    from playwright import async_api as playwright
except ImportError as error:
    raise MissingExtraError("--render", "render") from error

_FLAGS: Final = (
    "--host-resolver-rules=MAP * ~NOTFOUND",  # Numeric addresses too. This stops what routing misses: sockets.
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
_NEEDED: Final = ("document", "script", "stylesheet", "xhr", "fetch")
_SUBREQUESTS: Final = 200
"""For one page: a bound on one that polls or loops."""
_SETTLE_SECONDS: Final = 10.0
"""A page that keeps polling never falls quiet, and is taken as it stands after this long."""
_HOP_HEADERS: Final = ("accept-encoding", "content-encoding", "content-length", "transfer-encoding", "host")
_SERIALISE: Final = """() => {
    const shadowRoots = [];
    const collect = root => root.querySelectorAll("*").forEach(({shadowRoot}) => {
        if (shadowRoot) { shadowRoots.push(shadowRoot); collect(shadowRoot); }
    });
    collect(document);
    const root = document.documentElement;
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    const startTag = root.cloneNode().outerHTML.replace(/<\\/[^<>]*>$/, "");
    return doctype + startTag + root.getHTML({shadowRoots}) + `</${root.localName}>`;
}"""
"""The page's HTML, with each open shadow root as a `<template shadowrootmode>`. `page.content()` leaves them out."""


class Browser:
    def __init__(self, browser: playwright.Browser, session: Session, timeout: float) -> None:
        self._browser, self._session, self._timeout = browser, session, timeout

    async def render(self, reply: Reply) -> Reply:
        """The page as its scripts leave it, or a redirect if they send the visitor elsewhere."""
        try:
            context = await self._browser.new_context(
                user_agent=user_agent(), service_workers="block", accept_downloads=False
            )
        except playwright.Error as error:
            raise GleaneryError("Chromium ended in the middle of the run; the same command goes on") from error
        try:
            with anyio.fail_after(self._timeout):
                page = await context.new_page()
                requests = _Requests(self._session, reply, page)
                await context.route("**/*", requests.answer)
                await page.goto(reply.url, wait_until="commit", timeout=0)
                with anyio.move_on_after(min(_SETTLE_SECONDS, self._timeout / 2)) as requests.settling:
                    if not requests.moved_to:
                        await _settle(page)
                html = "" if requests.moved_to else await _html(page)
                if requests.moved_to:
                    return Reply(reply.url, 302, httpx.Headers({"location": requests.moved_to}))
                return Reply(reply.url, 200, httpx.Headers({"content-type": UTF8_HTML}), html.encode(errors="replace"))
        except TimeoutError, playwright.Error:
            raise FetchError("crashed or hung the browser") from None
        finally:
            with anyio.CancelScope(shield=True), suppress(playwright.Error):
                await context.close()


async def _settle(page: playwright.Page) -> None:
    """Wait until the requests fall quiet and the page has text, which a timer may bring later."""
    await page.wait_for_load_state("networkidle", timeout=0)
    while is_empty_shell(await _html(page)):
        await anyio.sleep(0.25)


async def _html(page: playwright.Page) -> str:
    return str(await page.evaluate(_SERIALISE))


class _Requests:
    """Answers what one page asks for."""

    def __init__(self, session: Session, document: Reply, page: playwright.Page) -> None:
        self._session, self._document, self._page = session, document, page
        self._count = 0
        self.moved_to: str | None = None
        self.settling = anyio.CancelScope()

    async def answer(self, route: playwright.Route) -> None:
        with suppress(playwright.Error):  # The page may have closed meanwhile.
            try:
                reply = await self._reply(route.request)
            except FetchError:
                await route.abort()
            else:
                await route.fulfill(status=reply.status, headers=_plain(dict(reply.headers)), body=reply.body)

    async def _reply(self, request: playwright.Request) -> Reply:
        self._count += 1
        if self._count == 1:
            return self._document
        url = urls.normal(request.url)
        if url is None or request.resource_type not in _NEEDED or self._count > _SUBREQUESTS:
            raise FetchError("not needed")
        if request.is_navigation_request() and request.frame == self._page.main_frame:
            if url != self._document.url:
                self.moved_to = url
                self.settling.cancel()
            return Reply(url, 204, httpx.Headers())  # A browser stays where it is on a 204.
        await self._session.robots.load(url)
        if reason := self._session.robots.refusal(url):
            raise FetchError(reason)
        return await self._session.client.follow(url, _plain(request.headers), request.method, request.post_data_buffer)


def _plain(headers: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name not in _HOP_HEADERS}


@asynccontextmanager
async def open_browser(session: Session, timeout: float) -> AsyncIterator[Browser]:
    program = find_chromium()
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses to start then.
    async with playwright.async_playwright() as driver:
        try:
            browser = await driver.chromium.launch(executable_path=program, args=_FLAGS, chromium_sandbox=not as_root)
        except playwright.Error as error:
            raise GleaneryError(f"cannot start {program}: {error.message.splitlines()[0]}") from error
        yield Browser(browser, session, timeout)
