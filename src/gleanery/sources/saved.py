"""What people save from a browser or an editor: HTML, plain text, Markdown, MHTML and HAR."""

import base64
import codecs
import email
import re
from collections.abc import Iterator
from email.errors import CloseBoundaryNotFoundDefect
from email.utils import parsedate_to_datetime
from typing import Final

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from gleanery.corpus.page import GONE_STATUSES, MAX_PAGE_BYTES, Gone, Item, RawPage, Skip, host
from gleanery.sources import responses
from gleanery.sources.entry import Entry
from gleanery.sources.folders import legible
from gleanery.sources.stream import CUT_OFF, DAMAGED, UnreadableError

MAX_BUNDLE_BYTES: Final = 256 * 2**20
"""Of a HAR or MHTML file, which is read whole and holds images too. A long browsing session gives about 100 MiB."""

STANDARD_INPUT: Final = "file:///-"
TEXT_TYPES: Final = {".txt": "text/plain", ".text": "text/plain", ".md": "text/markdown", ".markdown": "text/markdown"}

_REPORT: Final = re.compile(rb"""<meta name=["']?generator["']? content=["']?gleanery""")
_STRAY_LINE: Final = re.compile(rb"^(?![\w-]+:|[ \t])", re.MULTILINE)
_TABLE_LINES: Final = 3
"""A header and two rows. Fewer lines of prose can have the same number of commas by chance."""


def read_page(entry: Entry) -> Iterator[Item]:
    """A file that is one page."""
    body, content_type = entry.stream.read_whole(MAX_PAGE_BYTES), TEXT_TYPES.get(entry.suffix)
    if entry.found and _REPORT.search(body, 0, 2048):
        yield Skip(entry.name, "a gleanery report")
    elif entry.found and content_type == "text/plain" and _is_table(body):
        yield Skip(entry.name, "a table, not a page")
    else:
        content_type = None if content_type == "text/plain" and responses.looks_like_html(body) else content_type
        yield RawPage(_origin(entry, body), body, content_type, folder=entry.folder)


def _origin(entry: Entry, body: bytes) -> str:
    # A page that is piped in is no new version of the last one.
    return f"{entry.url}/{xxh3_64_hexdigest(body)}" if entry.url == STANDARD_INPUT else entry.url


def _is_table(text: bytes) -> bool:
    """Whether it is delimited text, as a spreadsheet saves a user's examples."""
    lines = [re.sub(rb'"[^"]*"', b"", line) for line in text[:8192].splitlines()[:10] if line.strip(b"\0 ")]
    counts = ({line.count(delimiter) for line in lines} for delimiter in (b"\t", b";", b","))
    return len(lines) >= _TABLE_LINES and any(len(count) == 1 and 0 not in count for count in counts)


def read_mhtml(entry: Entry) -> Iterator[Item]:
    """The page, and its frames from the same site. Other frames are advertisements and players."""
    data = entry.stream.read_whole(MAX_BUNDLE_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
    end = responses.HEAD_END.search(data)
    split = end.start() if end else 0
    # Chrome writes a title's line breaks into the header unfolded, which would end the header early.
    message = email.message_from_bytes(_STRAY_LINE.sub(b" ", data[:split]) + data[split:])
    parts = [part for part in message.walk() if part.get_content_type() in ("text/html", "application/xhtml+xml")]
    if not parts:
        raise UnreadableError("an MHTML file with no HTML part")
    try:
        date = responses.utc(parsedate_to_datetime(str(message["Date"])).isoformat())
    except (ValueError, OverflowError):
        date = None
    urls = ["".join(str(part.get("Content-Location", "")).split()) for part in parts]
    cut = any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects)
    unfinished = list(message.walk())[-1] if cut else None
    for n, (part, url) in enumerate(zip(parts, urls, strict=True)):
        body = part.get_payload(decode=True)
        if part is unfinished or not isinstance(body, bytes):
            break
        # A frame that a script filled has the page's own address.
        if n and (url == urls[0] or host(url) != host(urls[0])):
            yield Skip(legible(url) or entry.name, "a frame from another site or a script")
        else:
            origin = _origin(entry, data) + (f"#{n}" if n else "")
            yield RawPage(origin, body, legible(str(part["Content-Type"])), date, entry.folder, legible(url))
    if cut:
        raise UnreadableError(CUT_OFF)


class _Content(Struct, rename="camel"):
    mime_type: str | None = None
    text: str | None = None
    encoding: str | None = None


class _Response(Struct):
    status: int
    content: _Content


class _Request(Struct):
    url: str


class _Exchange(Struct, rename="camel"):
    request: _Request
    response: _Response
    started_date_time: str | None = None


class _Log(Struct):
    entries: list[msgspec.Raw]


class _Har(Struct):
    log: _Log


def read_har(entry: Entry) -> Iterator[Item]:
    """An item for each request that the browser logged."""
    try:
        har = msgspec.json.decode(entry.stream.read_whole(MAX_BUNDLE_BYTES).removeprefix(codecs.BOM_UTF8), type=_Har)
    except (ValueError, msgspec.DecodeError) as error:
        raise UnreadableError("a HAR that is cut off or is not JSON in UTF-8") from error
    for number, raw in enumerate(har.log.entries, 1):
        try:
            yield _exchanged(msgspec.json.decode(raw, type=_Exchange, strict=False))
        except (ValueError, msgspec.DecodeError):
            yield Skip(f"{entry.name}, entry {number}", DAMAGED, damage=True)


def _exchanged(exchange: _Exchange) -> Item:
    url, content, date = exchange.request.url, exchange.response.content, responses.utc(exchange.started_date_time)
    # A browser logs the cached copy with a 304.
    status = 200 if exchange.response.status == 304 and content.text else exchange.response.status
    if status in GONE_STATUSES:
        return Gone(url, date, status)
    if skip := responses.refusal(url, status, content.mime_type):
        return skip
    if not content.text:
        return Skip(url, "saved without its content")
    if content.encoding == "base64":
        return responses.page_of(
            url, base64.b64decode("".join(content.text.split()), validate=True), content.mime_type, date
        )
    kind = (content.mime_type or "").partition(";")[0]
    return responses.page_of(url, content.text.encode(), f"{kind}; charset=utf-8", date)
