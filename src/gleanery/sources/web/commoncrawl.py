"""Common Crawl: look a URL pattern up in a crawl's index, then fetch each record by its byte range."""

import os
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Final
from urllib.parse import quote, urlencode

import msgspec
from msgspec import Struct, field
from xxhash import xxh3_64_hexdigest

from gleanery.corpus.page import MAX_PAGE_BYTES, TOO_LARGE, Gone, Item, RawPage, Skip
from gleanery.errors import InputError
from gleanery.files import replacing
from gleanery.sources.responses import refusal
from gleanery.sources.warc import read_warc
from gleanery.sources.web import urls
from gleanery.sources.web.client import FetchError, Reply, inflate
from gleanery.sources.web.journal import Journal, Link, Visit
from gleanery.sources.web.session import Session
from gleanery.sources.web.settings import MAX_PAGES, Fetching

INDEX_VARIABLE: Final = "GLEANERY_COMMON_CRAWL_INDEX"
DATA_VARIABLE: Final = "GLEANERY_COMMON_CRAWL_DATA"
_INDEX: Final = "https://index.commoncrawl.org"
_DATA: Final = "https://data.commoncrawl.org"

_CACHE: Final = "common-crawl-index"
"""A folder inside the corpus. The operators ask clients to cache what the index tells them."""
_CACHE_SECONDS: Final = 24 * 3600
_TRIES: Final = 6
"""Half a minute of back-off in all. The index often answers 503 at first."""
_MAX_FAILURES: Final = 3
"""Records in a row that may fail before the run gives up: a blocked address is asked to stay away for a day."""
_AGAIN: Final = "the same command goes on from here"


class _Snapshot(Struct):
    id: str
    index: str = field(name="cdx-api")


class _Pages(Struct):
    pages: int


class _Capture(Struct):
    url: str
    filename: str
    offset: int
    length: int
    timestamp: str = ""
    status: str = "200"
    kind: str = field(name="mime-detected", default="")


def named_hosts() -> list[str]:
    """The mirrors that the user set."""
    return [os.environ[name] for name in (INDEX_VARIABLE, DATA_VARIABLE) if os.environ.get(name)]


def fetch(session: Session, pattern: str, settings: Fetching, corpus: Path, journal: Journal) -> Generator[Item]:
    """The newest capture of each matching page, beginning with those of an interrupted run."""
    deadline, max_pages = time.monotonic() + settings.max_seconds, settings.max_pages or MAX_PAGES
    done: set[str] = set()
    size = failures = 0
    for visit in journal.replay():
        done.add(visit.link.url)
        size += len(visit.page.body) if visit.page else 0
        yield from visit.items()
    try:
        for capture in _Index(session, settings, corpus / _CACHE).captures(pattern):
            if capture.url in done:
                continue
            if skip := _unwanted(capture, settings):
                yield skip
                continue
            if len(done) >= max_pages or size >= settings.max_megabytes * 10**6:
                limit = f"pages {max_pages}" if len(done) >= max_pages else f"megabytes {settings.max_megabytes}"
                yield Skip(f"{capture.url} and all after it", f"not fetched, past --max-{limit}")
                break
            if time.monotonic() > deadline:
                yield Skip(f"{capture.url} and all after it", f"not fetched, past --max-seconds; {_AGAIN}")
                return
            try:
                item, failures = _record(session, capture, settings.delay), 0
            except FetchError as error:
                item, failures = Skip(capture.url, str(error), damage=True), failures + 1
                if failures == _MAX_FAILURES:
                    raise
            link = Link(capture.url)
            journal.append(Visit(link, item) if isinstance(item, RawPage) else Visit(link, skip=item))
            done.add(capture.url)
            size += len(item.body) if isinstance(item, RawPage) else 0
            yield item
        journal.complete = True
    except FetchError as error:
        yield Skip(pattern, f"Common Crawl failed: {error}; {_AGAIN}", damage=True)


def _unwanted(capture: _Capture, settings: Fetching) -> Skip | None:
    if not urls.passes(capture.url, settings.include, settings.exclude):
        return Skip(capture.url, "left out by a pattern")
    return refusal(capture.url, 200, capture.kind)


class _Index:
    def __init__(self, session: Session, settings: Fetching, cache: Path) -> None:
        self._session, self._settings, self._cache = session, settings, cache

    def captures(self, pattern: str) -> Iterator[_Capture]:
        query = f"{self._address()}?" + urlencode({"url": pattern, "output": "json", "filter": "=status:200"})
        count = self._cached(f"{query}&showNumPages=true", _read_count, _Pages).pages
        # A filter can empty one page and not the next, so the count decides where they end.
        for page in range(count):
            captures = self._cached(f"{query}&page={page}", _read_captures, list[_Capture])
            in_time = sorted(captures, key=lambda capture: capture.timestamp)
            newest = {capture.url: capture for capture in in_time if capture.status == "200"}
            yield from (capture for capture in captures if newest.get(capture.url) is capture)

    def _address(self) -> str:
        base = os.environ.get(INDEX_VARIABLE) or _INDEX
        snapshots = self._cached(f"{base.rstrip('/')}/collinfo.json", _read_snapshots, list[_Snapshot])
        for snapshot in snapshots:
            if self._settings.snapshot in (None, snapshot.id):
                return snapshot.index
        newest = ", ".join(snapshot.id for snapshot in snapshots[:3])
        raise InputError(f"Common Crawl has no snapshot {self._settings.snapshot}; the newest are {newest}")

    def _cached[T](self, url: str, read: Callable[[Reply], T], type: type[T]) -> T:
        file = self._cache / f"{xxh3_64_hexdigest(url.encode())}.json"
        with suppress(OSError, msgspec.DecodeError):
            if time.time() - file.stat().st_mtime < _CACHE_SECONDS:
                return msgspec.json.decode(file.read_bytes(), type=type)
        answer = self._session.call_service(url, read, pause=2 * self._settings.delay, tries=_TRIES)
        self._cache.mkdir(exist_ok=True)
        with replacing(file) as stream:
            stream.write(msgspec.json.encode(answer))
        return answer


def _is_empty(reply: Reply) -> bool:
    """Whether the index has no result. It says "nothing" by a 404 in JSON, and "past the last page" by a 400."""
    if reply.ok:
        return False
    if (reply.status == 404 and reply.body.lstrip().startswith(b"{")) or (
        reply.status == 400 and b"Page" in reply.body
    ):
        return True
    raise FetchError(f"its index answers HTTP {reply.status}", transient=reply.transient)


def _decode[T](data: bytes, type: type[T]) -> T:
    try:
        return msgspec.json.decode(data, type=type, strict=False)
    except msgspec.DecodeError:
        raise FetchError("its index's answer was cut off or garbled", transient=True) from None


def _read_snapshots(reply: Reply) -> list[_Snapshot]:
    if _is_empty(reply):
        raise FetchError("it has no list of snapshots at that address")
    return _decode(reply.body, list[_Snapshot])


def _read_count(reply: Reply) -> _Pages:
    return _Pages(0) if _is_empty(reply) else _decode(reply.body, _Pages)


def _read_captures(reply: Reply) -> list[_Capture]:
    return [] if _is_empty(reply) else [_decode(line, _Capture) for line in reply.body.splitlines() if line.strip()]


def _record(session: Session, capture: _Capture, pause: float) -> RawPage | Skip:
    if capture.length > MAX_PAGE_BYTES:
        return Skip(capture.url, TOO_LARGE, damage=True)
    base = os.environ.get(DATA_VARIABLE) or _DATA
    span = f"bytes={capture.offset}-{capture.offset + capture.length - 1}"
    return session.call_service(
        f"{base.rstrip('/')}/{quote(capture.filename)}",
        partial(_read_record, capture),
        pause=pause,
        headers={"Range": span, "Accept-Encoding": "identity"},
        wanted=lambda reply: reply.status == 206,  # A 200 would be the whole file, near a gigabyte.
        tries=_TRIES,
    )


def _read_record(capture: _Capture, reply: Reply) -> RawPage | Skip:
    if reply.status != 206:
        fault = "ignored the byte range" if reply.ok else f"answers HTTP {reply.status}"
        raise FetchError(f"the data server {fault}", transient=reply.transient)
    if len(reply.body) != capture.length:
        raise FetchError("the data server sent a record of the wrong length", transient=True)
    record = inflate(reply.body)
    item = next(read_warc(BytesIO(record), capture.url), Skip(capture.url, "an empty record", damage=True))
    if isinstance(item, RawPage) and urls.normal(item.url) != urls.normal(capture.url):
        return Skip(capture.url, "the record is of another URL than the index says", damage=True)
    return item.as_skip() if isinstance(item, Gone) else item
