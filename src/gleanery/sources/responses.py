"""Which HTTP responses are pages, and their bodies as the server meant them. For WARC, ARC and HAR."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from typing import Final

from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from gleanery.corpus.page import GONE_STATUSES, MAX_PAGE_BYTES, TOO_LARGE, Gone, Item, RawPage, Revisit, Skip
from gleanery.sources import bodies
from gleanery.sources.url_lists import URL_LIST, is_url_list

NOT_HTML: Final = "not HTML"
INCOMPLETE: Final = "the response ends in mid-page"
UTF8_HTML: Final = "text/html; charset=utf-8"

_PAGE_TYPES: Final = frozenset(("text/html", "application/xhtml+xml", "text/plain", "text/markdown"))
_VAGUE_TYPES: Final = frozenset(("", "application/octet-stream", "unknown/unknown", "no-type"))
_MARKUP: Final = re.compile(
    rb"<(?:!doctype\s+html|html|head|body|meta|div|p|table|h[1-6]|ul|ol|dl)[\s>]", re.IGNORECASE
)
_STATUS: Final = re.compile(rb"\s*HTTP/[\d.]+ +(\d{3})")
_FIELD: Final = re.compile(r"^([\w-]+)[ \t]*:(.*(?:\n[ \t].*)*)", re.MULTILINE | re.ASCII)
HEAD_END: Final = re.compile(rb"\n\r?\n")
_MAX_CODINGS: Final = 3
"""Real responses have two at the most: a compression, then chunks."""
_MAX_DIGITS: Final = 18
"""Any longer count is damage, and would not fit in 64 bits."""
_WHOLE_RANGE: Final = re.compile(r"bytes 0-(\d{1,18})/(\d{1,18})")
_COMMON_CRAWL_LIMIT: Final = 2**20
"""Common Crawl cut bodies at this size, and its older crawls do not always mark the record."""


def looks_like_html(data: bytes) -> bool:
    """Whether bytes of no stated type start as a page does."""
    head = data[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return head.startswith(b"<") and bool(_MARKUP.search(head))


def text_page(url: str, html: str, date: str | None = None) -> RawPage:
    """A page that is already decoded. The header outranks whatever its `meta` tag says."""
    return RawPage(url, html.encode(errors="replace"), UTF8_HTML, date)


@lru_cache(maxsize=16)  # The records of one fetch share a date.
def utc(date: str | None) -> str | None:
    """An ISO 8601 time in the one spelling that sorts as text."""
    try:
        time = datetime.fromisoformat(date or "")
        return (time.astimezone(UTC) if time.tzinfo else time).isoformat(timespec="seconds")[:19] + "Z"
    except ValueError, OverflowError:
        return None


def fields(head: bytes) -> dict[str, str]:
    """The fields of a WARC or HTTP header, under lower-case names."""
    return {name.lower(): value.strip() for name, value in _FIELD.findall(head.decode(errors="replace"))}


def number(field: str) -> int | None:
    """A header's value as a count, if it is one."""
    return int(field) if field.isascii() and field.isdigit() and len(field) <= _MAX_DIGITS else None


def refusal(url: str, status: int, content_type: str | None) -> Skip | None:
    """Why a response is no page, as far as its head tells."""
    if not 200 <= status < 300:
        return Skip(url, "not modified" if status == 304 else "redirect" if status // 100 == 3 else f"HTTP {status}")
    if _kind(content_type) not in _PAGE_TYPES | _VAGUE_TYPES or url.endswith("/robots.txt"):
        return Skip(url, NOT_HTML)
    return None


def page_of(url: str, body: bytes, content_type: str | None, date: str | None) -> Item:
    """The page in the body of a response that `refusal` let through."""
    if len(body) > MAX_PAGE_BYTES:
        return Skip(url, TOO_LARGE, damage=True)
    if _kind(content_type) in _VAGUE_TYPES and not looks_like_html(body):
        return Skip(url, NOT_HTML)
    return RawPage(url, body, content_type, date)


def non_page(url: str, status: int, head: dict[str, str], date: str | None) -> Skip | Gone | None:
    """The item for an archived response whose status or header shows that it holds no whole page."""
    if status in GONE_STATUSES:
        return Gone(url, date, status)
    if skip := refusal(url, status, head.get("content-type")):
        return skip
    whole = _WHOLE_RANGE.match(head.get("content-range", ""))
    if status == 206 and not (whole and int(whole[1]) + 1 == int(whole[2])):
        # Vague types are nearly always media here, which browsers fetch in ranges.
        return Skip(url, "only part of the file (HTTP 206)", damage=_kind(head.get("content-type")) in _PAGE_TYPES)
    return None


def archived_page(url: str, body: bytes, content_type: str | None, date: str | None, complete: bool | None) -> Item:
    """`page_of`, for a body that may be cut (see `bodies.is_cut`) or be a text sitemap."""
    item = page_of(url, body, content_type, date)
    if isinstance(item, RawPage) and bodies.is_cut(body, complete):
        # Its last value may be cut too, and would be read as a wrong one.
        return Skip(url, INCOMPLETE, damage=True)
    if isinstance(item, RawPage) and _kind(content_type) == "text/plain" and is_url_list(body):
        return Skip(url, URL_LIST)
    return item


def with_request(item: Item, method: str, body: bytes) -> Item:
    """The item as the answer to this request. The answers to different forms at one URL are different pages."""
    if method.upper() in ("GET", "HEAD"):
        return item
    if isinstance(item, Gone):
        return item.as_skip()
    if not isinstance(item, RawPage | Revisit):
        return item
    if boundary := re.match(rb"--[^\r\n]+", body):
        body = body.replace(boundary[0], b"")  # A multipart form's boundary is random.
    # Where the form was not recorded, only the content can tell the pages apart.
    key = body or (item.body if isinstance(item, RawPage) else b"")
    return replace(item, request=f"{method.upper()}-{xxh3_64_hexdigest(key)}")


def split_message(message: bytes) -> tuple[int | None, dict[str, str], bytes]:
    """An HTTP response's status, header fields and body. With no status line, all of it is the body."""
    status, end = _STATUS.match(message), HEAD_END.search(message)
    while status and end and status[1].startswith(b"1"):
        message = message[end.end() :]
        status, end = _STATUS.match(message), HEAD_END.search(message)
    if not status:
        return None, {}, message
    split = end.end() if end else len(message)
    return int(status[1]), fields(message[:split]), message[split:]


def read_response(url: str, message: bytes, date: str | None, truncated: bool = False) -> Item:
    """The page in an HTTP message, as it came over the wire. `truncated` says that the archive marked it as cut."""
    status, head, body = split_message(message)
    if item := non_page(url, status or 200, head, date):
        return item
    # Common Crawl's ARC files have no field for this but an HTTP header of their own.
    truncated = truncated or bool(head.get("x-commoncrawl-contenttruncated"))
    complete = _has_stated_length(body, head)
    codings = re.findall(r"[\w-]+", f"{head.get('content-encoding', '')},{head.get('transfer-encoding', '')}".lower())
    for coding in reversed([coding for coding in codings if coding in bodies.CODINGS and body][:_MAX_CODINGS]):
        if (decoded := bodies.decode(body, coding)) is None:
            return Skip(url, f"damaged {coding} body", damage=True)
        body, complete = decoded
    return archived_page(url, body, head.get("content-type"), date, False if truncated else complete)


def _has_stated_length(body: bytes, head: dict[str, str]) -> bool | None:
    if len(body) == _COMMON_CRAWL_LIMIT:
        return False
    length = number(head.get("content-length", ""))
    # The answer to a HEAD request states a length and has no body.
    return len(body) >= length if length is not None and body and "transfer-encoding" not in head else None


@lru_cache(maxsize=256)
def _kind(content_type: str | None) -> str:
    return re.split("[;, ]", (content_type or "").strip().lower(), maxsplit=1)[0]
