"""Files that are one page each: HTML, plain text and Markdown."""

import re
from collections.abc import Iterator
from typing import Final

from xxhash import xxh3_64_hexdigest

from gleanery.corpus.page import MAX_PAGE_BYTES, Item, RawPage, Skip
from gleanery.sources import responses
from gleanery.sources.entry import Entry
from gleanery.sources.frames import read_frames
from gleanery.sources.url_lists import URL_LIST, is_url_list

STANDARD_INPUT: Final = "file:///-"
TEXT_TYPES: Final = {".txt": "text/plain", ".text": "text/plain", ".md": "text/markdown", ".markdown": "text/markdown"}

_REPORT: Final = re.compile(rb"""<meta name=["']?generator["']? content=["']?gleanery""")
_TABLE_LINES: Final = 3
"""A header and two rows. Fewer lines of prose can have the same number of commas by chance."""


def read_page(entry: Entry) -> Iterator[Item]:
    """The page, and then its frames."""
    body, content_type = entry.stream.read_whole(MAX_PAGE_BYTES), TEXT_TYPES.get(entry.suffix)
    is_html = responses.looks_like_html(body)
    if entry.found and _REPORT.search(body, 0, 2048):
        yield Skip(entry.name, "a gleanery report")
    elif entry.found and entry.filename == "robots.txt":
        yield Skip(entry.name, "not a page")
    elif not is_html and is_url_list(body):
        yield Skip(entry.name, f"{URL_LIST}; to fetch them, add it by its own name, uncompressed")
    elif entry.found and content_type == "text/plain" and _is_table(body):
        yield Skip(entry.name, "a table, not a page")
    else:
        content_type = None if content_type == "text/plain" and is_html else content_type
        page = RawPage(origin_of(entry, body), body, content_type, folder=entry.folder)
        yield page
        yield from read_frames(entry, page) if content_type is None else ()


def origin_of(entry: Entry, body: bytes) -> str:
    """The name under which a file's versions replace each other. Each page on standard input gets its own."""
    return f"{entry.url}/{xxh3_64_hexdigest(body)}" if entry.url == STANDARD_INPUT else entry.url


def _is_table(text: bytes) -> bool:
    """Whether it is delimited text, as a spreadsheet saves a user's examples."""
    lines = [re.sub(rb'"[^"]*"', b"", line) for line in text[:8192].splitlines()[:10] if line.strip(b"\0 ")]
    counts = ({line.count(delimiter) for line in lines} for delimiter in (b"\t", b";", b","))
    return len(lines) >= _TABLE_LINES and any(len(count) == 1 and 0 not in count for count in counts)
