"""Which format a file has, and its items. The content decides first, since names are often wrong or missing."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import Final

from msgspec.structs import replace

from gleanery.corpus.page import Item, Skip
from gleanery.sources import archives, har, mhtml, pairs, saved_pages, warc, zim
from gleanery.sources.compression import CODECS, Codec, codec_of, unpack
from gleanery.sources.entry import Entry
from gleanery.sources.folders import PAGE_SUFFIXES, unreadable
from gleanery.sources.responses import looks_like_html
from gleanery.sources.stream import Stream, UnreadableError
from gleanery.sources.warc_records import ARC, WARC

MAX_LAYERS: Final = 6
"""Archives and compression around a page. A gzipped tar of WACZ files has four."""

type _Reader = Callable[[Entry], Iterator[Item | Entry]]

_HEAD_BYTES: Final = 4096
_OTHER_SUFFIXES: Final = frozenset((".xlsx", ".xlsm", ".ods", ".docx", ".odt", ".pptx", ".csv", ".tsv", ".svg"))
"""Files that would pass for a zip or a page, and are neither."""
_UNSUPPORTED: Final = {b"BZh": "bzip2", b"7z\xbc\xaf": "7z", b"Rar!": "RAR", b"%PDF": "PDF", b"bplist": "webarchive"}


_FORMATS: Final[tuple[tuple[_Reader, bytes, tuple[str, ...]], ...]] = (
    (archives.tar_members, rb"(?s).{257}ustar(?:\0|  \0)", (".tar",)),
    (partial(warc.read_entry, WARC), rb"\s*WARC/\d", (".warc", ".wet")),
    (partial(warc.read_entry, ARC), rb"filedesc://", (".arc",)),
    (archives.zip_members, rb"PK\x03\x04", (".zip", ".wacz")),
    (zim.read_zim, rb"ZIM\x04", (".zim",)),
    (pairs.read_parquet, rb"PAR1", (".parquet",)),
    (har.read_har, rb'(?:\xef\xbb\xbf)?\s*\{\s*"log"\s*:\s*\{', (".har",)),
    (pairs.read_json_lines, rb'(?i)(?:\xef\xbb\xbf)?\{(?:[^\n]*[ ,])?"(?:url|html)" ?:', (".jsonl", ".ndjson")),
    (mhtml.read_mhtml, rb"(?is)(?:From|MIME-Version):.*?multipart/related", (".mhtml", ".mht")),
    (saved_pages.read_page, rb"(?!)", (*PAGE_SUFFIXES, *saved_pages.TEXT_TYPES)),
)
"""Each reader, with how its files start and the suffixes of their names."""


def read_entry(entry: Entry) -> Iterator[Item]:
    """The file's pages and skips. A fault in it becomes a skip, so the other files are still read."""
    try:
        if entry.depth > MAX_LAYERS:
            raise UnreadableError(f"packed over {MAX_LAYERS} layers deep")
        for found in _read(entry):
            yield from read_entry(found) if isinstance(found, Entry) else (found,)
    except UnreadableError as error:
        yield Skip(entry.name, str(error), damage=True)
    except RecursionError:
        yield Skip(entry.name, "nested too deeply", damage=True)
    except OSError as error:
        yield Skip(entry.name, unreadable(error), damage=True)


def _read(entry: Entry) -> Iterator[Item | Entry]:
    head = entry.stream.peek(_HEAD_BYTES)
    packed = next((codec for codec in CODECS if entry.suffix in codec.suffixes), None)
    filename = PurePosixPath(entry.filename).stem if packed else entry.filename
    reader = _by_content(head) if entry.suffix not in _OTHER_SUFFIXES else None
    # A compressed file whose start is damaged still has members further on.
    if codec := codec_of(entry.stream) or (packed if not reader and b"\0" in head else None):
        yield _unpacked(entry, codec, filename)
    elif reader := reader or _by_name(replace(entry, filename=filename), head):
        yield from reader(replace(entry, filename=filename))
    elif damage := entry.stream.resume():
        raise UnreadableError(damage)
    elif kind := next((kind for magic, kind in _UNSUPPORTED.items() if head.startswith(magic)), None):
        yield Skip(entry.name, f"{kind} is not a format that gleanery reads")
    else:
        yield Skip(entry.name, "not a page" if head else "empty")


def _unpacked(entry: Entry, codec: Codec, filename: str) -> Entry:
    stream = Stream(unpack(entry.stream, codec, entry.budget))
    return replace(entry, stream=stream, filename=filename, path=None, depth=entry.depth + 1)


def _by_content(head: bytes) -> _Reader | None:
    known = (reader for reader, start, _ in _FORMATS if re.match(start, head))
    return next(known, saved_pages.read_page if looks_like_html(head) else None)


def _by_name(entry: Entry, head: bytes) -> _Reader | None:
    reader = next((reader for reader, _, suffixes in _FORMATS if entry.suffix in suffixes), None)
    if not reader and entry.url == saved_pages.STANDARD_INPUT:
        reader = pairs.read_json_lines if head.lstrip().startswith(b"{") else saved_pages.read_page
    return reader if head or entry.stream.damaged else None
