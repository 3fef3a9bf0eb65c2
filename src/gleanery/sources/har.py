"""HAR: a browser's log of its requests, with the responses' bodies inside it or in files beside it."""

import base64
import codecs
from collections.abc import Iterator
from typing import Any, Final

import msgspec
from msgspec import Struct, field

from gleanery.corpus.page import Item, Skip
from gleanery.sources import responses
from gleanery.sources.entry import MAX_BUNDLE_BYTES, Entry
from gleanery.sources.neighbours import Neighbours
from gleanery.sources.stream import DAMAGED, UnreadableError

_BOM_BYTES: Final = len(codecs.BOM_UTF8)
"""A browser counts a byte-order mark in a body's size, and leaves it out of the text."""


class _Content(Struct, rename="camel"):
    mime_type: str | None = None
    text: str | None = None
    encoding: str | None = None
    size: float | None = None
    file: str | None = field(name="_file", default=None)
    """Playwright's field for a body that is saved beside the HAR."""


class _Header(Struct):
    name: str = ""
    value: Any = ""


class _Response(Struct):
    status: int
    content: _Content
    headers: list[_Header] | None = None
    chrome_error: Any = field(name="_error", default=None)
    playwright_error: Any = field(name="_failureText", default=None)


class _PostData(Struct):
    text: str | None = None
    params: Any = None
    file: str | None = field(name="_file", default=None)


class _Request(Struct, rename="camel"):
    url: str
    method: str = "GET"
    post_data: _PostData | None = None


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
            exchange = msgspec.json.decode(raw, type=_Exchange, strict=False)
            request = exchange.request
            form = _form(request.post_data, entry.neighbours)
            item = responses.with_request(_response(exchange, entry.neighbours), request.method, form)
        except ValueError, msgspec.DecodeError:
            item = Skip(f"{entry.name}, entry {number}", DAMAGED, damage=True)
        except UnreadableError as error:
            item = Skip(f"{entry.name}, entry {number}", str(error), damage=True)
        yield item


def _form(data: _PostData | None, neighbours: Neighbours) -> bytes:
    """Bytes that tell one request's body from another's."""
    if data is None:
        return b""
    if data.file:
        neighbours.claim(data.file)
        return data.file.encode()  # The file is named by a hash of its content.
    return (data.text or "").encode() or (msgspec.json.encode(data.params) if data.params else b"")


def _response(exchange: _Exchange, neighbours: Neighbours) -> Item:
    url, response, date = exchange.request.url, exchange.response, responses.utc(exchange.started_date_time)
    content = response.content
    if content.file:
        neighbours.claim(content.file)
    # A browser logs the cached copy with a 304.
    status = 200 if response.status == 304 and (content.text or content.file) else response.status
    fields = {header.name.lower(): str(header.value) for header in response.headers or ()}
    fields["content-type"] = content_type = content.mime_type or fields.get("content-type", "")
    if item := responses.non_page(url, status, fields, date):
        return item
    if content.text and content.encoding == "base64":
        body = base64.b64decode("".join(content.text.split()), validate=True)
    elif content.text:
        body, content_type = content.text.encode(), f"{content_type.partition(';')[0]}; charset=utf-8"
    elif not content.file:
        return Skip(url, "saved without its content")
    elif (attached := neighbours.read(content.file)) is None:
        return Skip(url, "its content's file is not beside the HAR", damage=True)
    else:
        body = attached
    return responses.archived_page(url, body, content_type or None, date, _is_complete(response, body))


def _is_complete(response: _Response, body: bytes) -> bool | None:
    """Browsers shorten the long bodies that they log, and state the full size."""
    if response.chrome_error or response.playwright_error:
        return False
    size = response.content.size or 0
    return len(body) + _BOM_BYTES >= size if size > 0 else None
