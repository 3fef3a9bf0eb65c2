"""Which HTTP responses are pages, and their bodies as the server meant them. For WARC, ARC and HAR."""

import io
import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any, Final

from fastwarc.stream_io import BrotliReader, ChunkedReader, GzipReader, ZstdReader

from gleanery.corpus.page import GONE_STATUSES, MAX_PAGE_BYTES, TOO_LARGE, Gone, Item, RawPage, Skip

NOT_HTML: Final = "not HTML"
UTF8_HTML: Final = "text/html; charset=utf-8"

_PAGE_TYPES: Final = frozenset(("text/html", "application/xhtml+xml", "text/plain", "text/markdown"))
_VAGUE_TYPES: Final = frozenset(("", "application/octet-stream", "unknown/unknown", "no-type"))
_MARKUP: Final = re.compile(
    rb"<(?:!doctype\s+html|html|head|body|meta|div|p|table|h[1-6]|ul|ol|dl)[\s>]", re.IGNORECASE
)
_STATUS: Final = re.compile(rb"\s*HTTP/[\d.]+ +(\d{3})")
_FIELD: Final = re.compile(rb"^([\w-]+)[ \t]*:(.*(?:\n[ \t].*)*)", re.MULTILINE)
HEAD_END: Final = re.compile(rb"\n\r?\n")
_DECODERS: Final[dict[str, Callable[[Any], Any]]] = {
    "chunked": ChunkedReader,
    "gzip": GzipReader,
    "x-gzip": GzipReader,
    "deflate": partial(GzipReader, zlib=True),
    "br": BrotliReader,
    "zstd": ZstdReader,
}


def looks_like_html(data: bytes) -> bool:
    """Whether bytes of no stated type start as a page does."""
    head = data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return head.startswith(b"<") and bool(_MARKUP.search(head))


def text_page(url: str, html: str, date: str | None = None) -> RawPage:
    """A page that is already decoded. The header outranks whatever its `meta` tag says."""
    return RawPage(url, html.encode(errors="replace"), UTF8_HTML, date)


def utc(date: str | None) -> str | None:
    """An ISO 8601 time in the one spelling that sorts as text."""
    try:
        time = datetime.fromisoformat(date or "")
        return (time.astimezone(UTC) if time.tzinfo else time).isoformat(timespec="seconds")[:19] + "Z"
    except (ValueError, OverflowError):
        return None


def fields(head: bytes) -> dict[str, str]:
    """The fields of a WARC or HTTP header, under lower-case names."""
    return {name.decode().lower(): value.strip().decode(errors="replace") for name, value in _FIELD.findall(head)}


def refusal(url: str, status: int, content_type: str | None) -> Skip | None:
    """Why a response is no page, as far as its head tells."""
    if not 200 <= status < 300:
        return Skip(url, "not modified" if status == 304 else "redirect" if status // 100 == 3 else f"HTTP {status}")
    if _kind(content_type) not in _PAGE_TYPES | _VAGUE_TYPES or url.endswith("/robots.txt"):
        return Skip(url, NOT_HTML)
    return None


def page_of(url: str, body: bytes, content_type: str | None, date: str | None) -> Item:
    """The page of a response that has no `refusal`."""
    if len(body) > MAX_PAGE_BYTES:
        return Skip(url, TOO_LARGE, damage=True)
    if _kind(content_type) in _VAGUE_TYPES and not looks_like_html(body):
        return Skip(url, NOT_HTML)
    return RawPage(url, body, content_type, date)


def read_response(url: str, message: bytes, date: str | None) -> Item:
    """The page in an HTTP message, as it came over the wire."""
    status, end = _STATUS.match(message), HEAD_END.search(message)
    while status and end and status[1].startswith(b"1"):
        message = message[end.end() :]
        status, end = _STATUS.match(message), HEAD_END.search(message)
    if not status:
        return page_of(url, message, None, date)
    split = end.end() if end else len(message)
    head = fields(message[:split])
    if int(status[1]) in GONE_STATUSES:
        return Gone(url, date, int(status[1]))
    if skip := refusal(url, int(status[1]), head.get("content-type")):
        return skip
    body = message[split:]
    codings = re.findall(r"[\w-]+", f"{head.get('content-encoding', '')},{head.get('transfer-encoding', '')}".lower())
    for coding in reversed([coding for coding in codings if coding in _DECODERS][:3]):
        if decoded := _decode(body, coding):
            body = decoded
        # Many crawlers store the decoded body under the original header.
        elif body and coding != "chunked" and not looks_like_html(body):
            return Skip(url, f"damaged {coding} body", damage=True)
    return page_of(url, body, head.get("content-type"), date)


def _decode(body: bytes, coding: str) -> bytes | None:
    """At most a little more than a page may hold."""
    decoded = bytearray()
    try:
        reader = _DECODERS[coding](io.BytesIO(body))
        while len(decoded) <= MAX_PAGE_BYTES and (data := reader.read(2**16)):
            decoded += data
    except (OSError, ValueError):
        return None
    return bytes(decoded)


def _kind(content_type: str | None) -> str:
    return re.split("[;, ]", (content_type or "").strip().lower(), maxsplit=1)[0]
