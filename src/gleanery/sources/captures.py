"""From WARC and ARC records to items. One fetch can take several records: a request, a response and its segments."""

import html
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from gleanery.corpus.page import TOO_LARGE, Item, RawPage, Revisit, Skip, capture_name
from gleanery.sources import responses
from gleanery.sources.segments import Segments
from gleanery.sources.stream import UnreadableError
from gleanery.sources.warc_records import WarcRecord

UNCHANGED: Final = "revisit of an unchanged page"

_WINDOW: Final = 8
"""How many fetches may lie between a response and its request. Crawlers write the two together, in either order."""
_FETCHES: Final = ("response", "resource", "revisit", "conversion")
_CRAWLER_SCHEMES: Final = ("dns:", "filedesc:", "metadata:", "urn:", "whois:")


class _Fetch(Struct):
    item: Item
    record: WarcRecord | None = None
    """The response, until its request is found."""


def read_captures(records: Iterable[WarcRecord | Skip], segments: Segments) -> Iterator[Item]:
    """An item for each fetch and each stretch of damage, in the order of the records."""
    fetches: deque[_Fetch] = deque()
    requests: deque[WarcRecord] = deque(maxlen=_WINDOW)
    try:
        for record in segments.join(records):
            if isinstance(record, Skip):
                fetches.append(_Fetch(record))
            elif record.kind == "request":
                if not any(_pair(fetch, record) for fetch in reversed(fetches)):
                    requests.append(record)
            elif item := _item(record):
                fetches.append(fetch := _Fetch(item, record))
                if request := next((one for one in reversed(requests) if _pair(fetch, one)), None):
                    requests.remove(request)
            while fetches and (fetches[0].record is None or len(fetches) > _WINDOW):
                yield fetches.popleft().item
    except UnreadableError, OSError:
        yield from (fetch.item for fetch in fetches)
        raise
    yield from (fetch.item for fetch in fetches)


def _pair(fetch: _Fetch, request: WarcRecord) -> bool:
    """If the request is this fetch's own, mark the item with it."""
    if fetch.record is None or not _belong_together(fetch.record, request):
        return False
    method = request.block.partition(b" ")[0]
    if method != b"GET" and method.isalpha():
        end = responses.HEAD_END.search(request.block)
        fetch.item = responses.with_request(fetch.item, method.decode(), request.block[end.end() :] if end else b"")
    fetch.record = None
    return True


def _belong_together(response: WarcRecord, request: WarcRecord) -> bool:
    if response.url != request.url:
        return False
    if not response.concurrent and not request.concurrent:
        return True
    # They may also both point to a third record.
    return not {response.id, *response.concurrent}.isdisjoint({request.id, *request.concurrent} - {""})


def _item(record: WarcRecord) -> Item | None:
    """None for the records that a crawler writes about its own work, such as DNS look-ups and logs."""
    if record.kind not in _FETCHES or record.url.startswith(_CRAWLER_SCHEMES):
        return None
    if not record.url:
        return Skip(f"a record of {record.date}", "no URL", damage=True)
    if record.kind == "revisit":
        return _revisit(record)
    item = _page(record)
    if record.too_large and (isinstance(item, RawPage) or (isinstance(item, Skip) and item.damage)):
        return Skip(record.url, TOO_LARGE, damage=True)
    if isinstance(item, RawPage):
        return replace(item, record_names=tuple(filter(None, (record.head.get("warc-payload-digest"), record.id))))
    return item


def _page(record: WarcRecord) -> Item:
    url, content_type = record.url, record.head.get("content-type", "")
    if record.kind == "response":
        return responses.read_response(url, record.block, record.date, record.truncated)
    if record.kind == "conversion" and content_type.startswith("text/plain"):
        if record.truncated:
            return Skip(url, responses.INCOMPLETE, damage=True)
        # WET has a line for each block of the page, always in UTF-8.
        lines = html.escape(record.block.decode(errors="replace"), quote=False).replace("\n", "<p>")
        return responses.text_page(url, f"<p>{lines}", record.date)
    return responses.refusal(url, 200, content_type) or responses.archived_page(
        url, record.block, content_type, record.date, complete=not record.truncated
    )


def _revisit(record: WarcRecord) -> Item:
    """A revisit holds at most the HTTP header. Its body is that of an earlier record."""
    status, fields, _ = responses.split_message(record.block)
    if status not in (None, 304) and (item := responses.non_page(record.url, status, fields, record.date)):
        return item
    head = record.head
    names = [head.get("warc-payload-digest"), head.get("warc-refers-to", "").strip("<>")]
    if date := responses.utc(head.get("warc-refers-to-date")):
        names.append(capture_name(head.get("warc-refers-to-target-uri", "").strip("<>") or record.url, date))
    return Revisit(record.url, UNCHANGED, date=record.date, refers_to=tuple(filter(None, names)))
