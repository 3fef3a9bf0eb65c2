"""The records of a WARC, WET or ARC file.

The records are framed here, as the WARC libraries stop at the first damage. A record counts as whole when the next one
starts where its length says; otherwise the next one is searched for, inside the stated length too.
"""

import re
from collections.abc import Callable, Iterator
from typing import Final, Literal

from msgspec import Struct
from msgspec.structs import replace

from gleanery.corpus.page import MAX_PAGE_BYTES, Skip
from gleanery.sources import responses
from gleanery.sources.stream import CUT_OFF, DAMAGED, Stream

_MAX_HEAD: Final = 64 * 2**10
_LOOK_AHEAD: Final = 2048
"""Enough to see a record's first line, and nearly always its whole header."""
_MISCOUNT: Final = 16
"""Some writers state the length of a request a few bytes wrong."""
_NOT_BLANK: Final = re.compile(rb"[^\r\n]")


class WarcRecord(Struct, frozen=True):
    """One record. An ARC record is given as the WARC response that it stands for."""

    length: int
    kind: str
    url: str
    date: str | None
    head: dict[str, str] = {}
    id: str = ""
    concurrent: tuple[str, ...] = ()
    """The id of another record of the same fetch."""
    block: bytes = b""
    truncated: bool = False
    """Whether the block may lack its end."""
    too_large: bool = False
    """Whether the block is only the start of one that is too large for a page."""


class Dialect(Struct, frozen=True):
    """How the records of a format start and end."""

    start: re.Pattern[bytes]
    end: bytes
    read_head: Callable[[Stream], WarcRecord | None]

    def starts(self, stream: Stream) -> bool:
        """Whether a record starts at the stream's position."""
        return bool(self.start.match(stream.peek(_LOOK_AHEAD + 512)))


def _warc_head(stream: Stream) -> WarcRecord | None:
    end = responses.HEAD_END.search(stream.peek(_LOOK_AHEAD)) or responses.HEAD_END.search(stream.peek(_MAX_HEAD))
    # A header that was cut short runs into the next one.
    if not end or WARC.start.search(end.string, 1, end.end()):
        return None
    head = responses.fields(stream.read(end.end()))
    length = responses.number(head.get("content-length", ""))
    if length is None or "warc-type" not in head:
        return None
    return WarcRecord(
        length,
        head["warc-type"].lower(),
        head.get("warc-target-uri", "").strip("<>"),
        responses.utc(head.get("warc-date")),
        head,
        head.get("warc-record-id", "").strip("<>"),
        (head["warc-concurrent-to"].strip("<>"),) if "warc-concurrent-to" in head else (),
        truncated="warc-truncated" in head,
    )


def _arc_head(stream: Stream) -> WarcRecord | None:
    line = ARC.start.match(stream.read_line(_MAX_HEAD))
    if not line:
        return None
    url, day, time, length = (part.decode(errors="replace") for part in line.groups())
    return WarcRecord(int(length), "response", url, responses.utc(f"{day}T{time}"))


WARC: Final = Dialect(re.compile(rb"WARC/[01]\.\d\d?\r?\n"), b"\r\n\r\n", _warc_head)
ARC: Final = Dialect(
    re.compile(
        rb"((?:filedesc|https?|ftp|dns):[^\n]{1,2000}?) [\w.:-]{1,45} (\d{8})(\d{6}) [^\n]{1,300} (\d{1,18})\r?\n"
    ),
    b"\n",
    _arc_head,
)


def read_records(stream: Stream, name: str, dialect: Dialect) -> Iterator[WarcRecord | Skip]:
    """Each record, and a skip for each stretch of damage."""
    number = 0
    while True:
        if not stream.skip_to(_NOT_BLANK):
            if not (damage := stream.resume()):
                return
            yield Skip(f"{name}, after record {number}", damage, damage=True)
            _find_record(stream, dialect)
            continue
        number, start = number + 1, stream.position
        record = dialect.read_head(stream) if dialect.starts(stream) else None
        if record and record.length > MAX_PAGE_BYTES + _MAX_HEAD:
            # Searching for the next record passes over this one in little memory, and needs no trust in its length.
            yield replace(record, block=stream.peek(_MAX_HEAD), too_large=True)
            start = stream.position
            if not stream.skip_to(dialect.start) and stream.position - start < record.length:
                yield Skip(f"{name}, record {number}", stream.resume() or CUT_OFF, damage=True)
        elif record and (ending := _ending(stream, record.length, dialect)):
            yield replace(record, block=stream.read(record.length), truncated=record.truncated or ending == "doubtful")
        elif record and record.kind == "request" and (size := _nearby_end(stream, record.length, dialect)):
            yield replace(record, block=stream.read(size).removesuffix(dialect.end))
        else:
            stream.read(0 if stream.position > start else 1)
            place = f"{name}, record {number}" + (f" ({record.url})" if record and record.url else "")
            yield Skip(place, _find_record(stream, dialect), damage=True)


def _ending(stream: Stream, length: int, dialect: Dialect) -> Literal["sure", "doubtful"] | None:
    """Whether the record's content ends where its length says. None if it does not."""
    if length and not stream.peek(1, length - 1):
        return None
    after = stream.peek(_LOOK_AHEAD, length)
    following = after.lstrip(b"\r\n")
    if not following or dialect.start.match(following):
        return "sure"
    if not after.startswith(dialect.end) or stream.distance_to(dialect.start, length) is not None:
        return None
    # Either the next record is damaged, or this length is too short and happens to end at a blank line.
    return "sure" if stream.damaged or b"WARC/".startswith(following[:5]) else "doubtful"


def _nearby_end(stream: Stream, length: int, dialect: Dialect) -> int | None:
    """The distance to the next record, if it is within a few bytes of `length`."""
    distance = stream.distance_to(dialect.start, length + 2 * _MISCOUNT)
    return distance if distance is not None and abs(distance - length) < _MISCOUNT else None


def _find_record(stream: Stream, dialect: Dialect) -> str:
    """Move past damage to the next record or the end, and say which kind of damage it was."""
    reason = CUT_OFF
    while not stream.skip_to(dialect.start):
        if not (damage := stream.resume()):
            return reason
        reason = damage
    return DAMAGED
