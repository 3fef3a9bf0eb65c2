"""The one HTTP client. It sends our User-Agent, keeps cookies, and limits every response in time and size."""

import os
import zlib
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Final

import anyio
import httpcore
import httpx
from msgspec import Struct

from gleanery.corpus.page import MAX_PAGE_BYTES, resolve
from gleanery.sources import bodies
from gleanery.sources.responses import INCOMPLETE
from gleanery.sources.web.addresses import GuardedNetwork, PrivateAddressError
from gleanery.sources.web.urls import normal, origin

NAME: Final = "gleanery"
"""What robots.txt calls us."""
CONTACT_VARIABLE: Final = "GLEANERY_CONTACT"

MAX_REDIRECTS: Final = 10
"""RFC 9309 asks for at least five; browsers stop at twenty."""
TRIES: Final = 3
BACKOFF: Final = 1.0
"""Seconds before the second try, where the server names no time. It doubles with each try."""
MAX_WAIT: Final = 120.0
"""A server that asks for a longer wait is left alone for the rest of the run."""

PRIVATE: Final = "a private address that you did not name (see --allow-host)"
OTHER_SCHEME: Final = "not an http or https address"
REDIRECT_LOOP: Final = "a redirect loop"
_TRANSIENT_STATUSES: Final = frozenset((408, 429, 500, 502, 503, 504, 509))


class FetchError(Exception):
    """No usable response. The message is a reason for a `Skip`: the same for all of its kind, and free of secrets."""

    def __init__(self, reason: str, *, transient: bool = False) -> None:
        super().__init__(reason)
        self.transient = transient
        """Whether another try might succeed."""


class Reply(Struct):
    """One response, with its body decompressed."""

    url: str
    status: int
    headers: httpx.Headers
    body: bytes = b""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def transient(self) -> bool:
        """Whether the status says that another try might succeed."""
        return self.status in _TRANSIENT_STATUSES

    @property
    def kind(self) -> str:
        """The media type, without its parameters."""
        return str(self.headers.get("content-type", "")).partition(";")[0].strip().lower()

    @property
    def location(self) -> str | None:
        """Where it redirects to."""
        target = self.headers.get("location") if self.status in (301, 302, 303, 307, 308) else None
        return resolve(self.url, target) if target else None

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks us to wait."""
        text = self.headers.get("retry-after", "").strip()
        try:
            if text.isdigit():
                return float(text)
            date = parsedate_to_datetime(text)
            return max(0.0, (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
        except ValueError, OverflowError:
            return None


def backoff(failures: int) -> float:
    """The seconds to wait after so many failed tries."""
    return BACKOFF * 2.0 ** (failures - 1)


def contact() -> str:
    """How a site's owner can reach the user, if the user says."""
    return " ".join(os.environ.get(CONTACT_VARIABLE, "").encode("ascii", "ignore").decode().split())


def user_agent() -> str:
    """The name that every request carries."""
    return f"{NAME}/{version(NAME)}" + (f" ({contact()})" if contact() else "")


class _Transport(httpx.AsyncHTTPTransport):
    def __init__(self, named: Collection[str]) -> None:
        # httpx has no parameter for its pool's network backend, and the pool is all that its transport holds.
        self._pool = httpcore.AsyncConnectionPool(
            httpx.create_ssl_context(), max_connections=100, keepalive_expiry=5, network_backend=GuardedNetwork(named)
        )


class Client:
    """`named` holds the hosts that may be private. No proxy is used, since a proxy would choose the address."""

    def __init__(self, named: Collection[str], timeout: float) -> None:
        self._timeout = timeout
        headers = {"User-Agent": user_agent(), "Accept-Encoding": "gzip"}
        self._http = httpx.AsyncClient(transport=_Transport(named), headers=headers, timeout=None, trust_env=False)

    async def close(self) -> None:
        await self._http.aclose()

    async def send(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        *,
        wanted: Callable[[Reply], bool] = lambda reply: True,
        method: str = "GET",
        content: bytes | None = None,
        max_bytes: int = MAX_PAGE_BYTES,
    ) -> Reply:
        """One request, with no redirect followed. The body is read only if the status and headers are `wanted`."""
        if (address := normal(url)) is None:
            raise FetchError(OTHER_SCHEME)
        try:
            with anyio.fail_after(self._timeout):
                async with self._http.stream(method, address, headers=headers, content=content) as response:
                    reply = Reply(address, response.status_code, response.headers)
                    if wanted(reply):
                        reply.body = await _body(response, max_bytes)
                    return reply
        except PrivateAddressError:
            raise FetchError(PRIVATE) from None
        except TimeoutError:
            raise FetchError(f"no whole answer in {self._timeout:g} s (see --timeout)", transient=True) from None
        except httpx.ConnectError as error:
            raise FetchError(f"cannot connect ({str(error).lower()})", transient=True) from None
        except httpx.NetworkError, httpx.RemoteProtocolError, OSError:
            raise FetchError("the connection broke off, or the answer was not HTTP", transient=True) from None
        except httpx.HTTPError, httpx.InvalidURL, ValueError:
            # These messages can quote a header of the request, which may be a key.
            raise FetchError("an invalid address or header") from None

    async def follow(
        self, url: str, headers: Mapping[str, str] | None = None, method: str = "GET", content: bytes | None = None
    ) -> Reply:
        """A request and its redirects. The headers stay with the origin that they were meant for."""
        for _ in range(MAX_REDIRECTS + 1):
            reply = await self.send(url, headers, method=method, content=content)
            if reply.location is None:
                return reply
            url = reply.location
            if origin(normal(url) or "") != origin(reply.url):
                headers = None
            if reply.status < 307:
                method, content = "GET", None
        raise FetchError(REDIRECT_LOOP)


async def _body(response: httpx.Response, max_bytes: int) -> bytes:
    # httpx would inflate each chunk whole, and a few kilobytes can hold gigabytes.
    data = bytearray()
    async for chunk in response.aiter_raw():
        data += chunk
        if len(data) > max_bytes:
            raise _too_large(max_bytes)
    encoding = response.headers.get("content-encoding", "").strip().lower()
    if encoding in ("br", "zstd"):
        raise FetchError(f"compressed with {encoding}, which was not asked for")
    if data and encoding in ("gzip", "x-gzip", "deflate"):
        return inflate(bytes(data), max_bytes)
    # With no stated length, a connection that breaks looks like the end of the page.
    has_length = "content-length" in response.headers or "transfer-encoding" in response.headers
    if response.is_success and not has_length and bodies.is_cut(bytes(data), None):
        raise FetchError(INCOMPLETE, transient=True)
    return bytes(data)


def inflate(data: bytes, max_bytes: int = MAX_PAGE_BYTES) -> bytes:
    """Gzip or deflate data, which must be whole and within the limit."""
    try:
        result, ended = bodies.inflate(data, max_bytes)
    except zlib.error:
        result, ended = b"", False
    if len(result) > max_bytes:
        raise _too_large(max_bytes)
    if not ended:
        raise FetchError("damaged compression")
    return result


def _too_large(max_bytes: int) -> FetchError:
    return FetchError(f"larger than {max_bytes >> 20} MiB")
