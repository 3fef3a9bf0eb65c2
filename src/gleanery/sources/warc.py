"""WARC, WET and ARC files as items: `warc_records` finds the records, and `captures` makes pages of them."""

from collections.abc import Iterator
from typing import IO

from gleanery.corpus.page import Item, Skip
from gleanery.sources.captures import read_captures
from gleanery.sources.compression import Budget, codec_of, unpack
from gleanery.sources.entry import Entry
from gleanery.sources.segments import Segments
from gleanery.sources.stream import Stream, UnreadableError, chunks
from gleanery.sources.warc_records import ARC, WARC, Dialect, read_records


def read_entry(dialect: Dialect, entry: Entry) -> Iterator[Item]:
    """The items of a file that is already decompressed."""
    return read_captures(read_records(entry.stream, entry.name, dialect), entry.segments)


def read_warc(file: IO[bytes], name: str) -> Iterator[Item]:
    """The items of a WARC or ARC, or of one record, compressed or not. `name` names it in reports of damage."""
    budget, segments = Budget(0), Segments()
    stream = Stream(budget.growing_with(chunks(file)))
    if codec := codec_of(stream):
        stream = Stream(unpack(stream, codec, budget))
    try:
        yield from read_captures(read_records(stream, name, ARC if ARC.starts(stream) else WARC), segments)
    except UnreadableError as error:
        yield Skip(name, str(error), damage=True)
    yield from segments.finish_source()
