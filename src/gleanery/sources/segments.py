"""Joins the segments of WARC records. A crawler splits a record when its file is full, so they span files."""

from collections.abc import Iterable, Iterator
from typing import Final

from msgspec.structs import replace

from gleanery.corpus.page import MAX_PAGE_BYTES, Skip
from gleanery.sources import responses
from gleanery.sources.warc_records import WarcRecord

MISSING: Final = "a record in segments, some of which are missing; add its WARC files together"
_MAX_WAITING_BYTES: Final = 4 * MAX_PAGE_BYTES
"""Each crawler thread leaves at most one record unfinished at the end of a file."""


class Segments:
    """The segments that wait for the rest of their record, across the local sources of one `add`."""

    def __init__(self) -> None:
        self.unread_sources = 0
        self._waiting: dict[str, dict[int, WarcRecord]] = {}
        self._size = 0

    def join(self, records: Iterable[WarcRecord | Skip]) -> Iterator[WarcRecord | Skip]:
        """The records, with a whole one in place of the last of its segments to arrive."""
        for record in records:
            if isinstance(record, Skip) or not (record.kind == "continuation" or "warc-segment-number" in record.head):
                yield record
                continue
            number = record.head.get("warc-segment-number", "")
            key = record.head.get("warc-segment-origin-id", "").strip("<>") or record.id
            parts = self._waiting.setdefault(key, {})
            if parts.setdefault(responses.number(number) or 0, record) is record:
                self._size += len(record.block)
            if "warc-segment-total-length" in (parts.get(len(parts)) or record).head and _has_no_gap(parts):
                yield _joined(self._take(key))
            while self._size > _MAX_WAITING_BYTES:
                yield _unfinished(self._take(next(iter(self._waiting))))

    def finish_source(self) -> Iterator[Skip]:
        """After the last source, a skip for each record that is still incomplete."""
        self.unread_sources -= 1
        while self._waiting and self.unread_sources <= 0:
            yield _unfinished(self._take(next(iter(self._waiting))))

    def _take(self, key: str) -> list[WarcRecord]:
        parts = [part for _, part in sorted(self._waiting.pop(key).items())]
        self._size -= sum(len(part.block) for part in parts)
        return parts


def _has_no_gap(parts: dict[int, WarcRecord]) -> bool:
    return min(parts) == 1 and max(parts) == len(parts)


def _joined(parts: list[WarcRecord]) -> WarcRecord:
    block = b"".join(part.block for part in parts)
    total = responses.number(parts[-1].head.get("warc-segment-total-length", "")) or 0
    return replace(
        parts[0],
        block=block,
        truncated=len(block) < total or any(part.truncated for part in parts),
        too_large=any(part.too_large for part in parts),
    )


def _unfinished(parts: list[WarcRecord]) -> Skip:
    first = parts[0]
    status, fields, _ = responses.split_message(first.block if first.kind == "response" else b"")
    no_page = status and responses.refusal(first.url, status, fields.get("content-type"))
    return no_page or Skip(first.url or f"a record of {first.date}", MISSING, damage=True)
