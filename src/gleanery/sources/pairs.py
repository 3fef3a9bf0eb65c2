"""Pages as (url, html) pairs: from Python, JSON Lines and Parquet."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Final

from gleanery.corpus.page import MAX_PAGE_BYTES, TOO_LARGE, Item, RawPage, Skip
from gleanery.errors import InputError
from gleanery.sources.entry import Entry
from gleanery.sources.folders import legible
from gleanery.sources.responses import text_page
from gleanery.sources.stream import UnreadableError

_NO_COLUMNS: Final = "a table without url and html columns"
_MAX_LINE: Final = 2 * MAX_PAGE_BYTES
"""JSON's escapes can double a page."""
_LINE_END: Final = re.compile(rb"\n")
_BATCH_ROWS: Final = 256


def read_pairs(pairs: Iterable[Any]) -> Iterator[Item]:
    """A program's pages. A pair of the wrong form is a mistake in the program, and stops the `add`."""
    for number, pair in enumerate(_each(pairs), 1):
        match (pair.get("url"), pair.get("html")) if isinstance(pair, Mapping) else pair:
            case (str(url), str() | bytes() | bytearray() | None as html):
                yield _page(url, html, f"item {number}")
            case _:
                raise InputError(f"item {number} is not a pair of a URL and HTML (str or bytes): {pair!r:.80}")


def _each(pairs: Iterable[Any]) -> Iterator[Any]:
    try:
        yield from pairs.items() if isinstance(pairs, Mapping) else pairs
    except OSError as error:  # It would pass for a failure to write the corpus.
        raise InputError(f"the source of (url, html) pairs failed: {error}") from error


def _page(url: object, html: object, place: str) -> Item:
    if not isinstance(url, str) or not url.strip():
        return Skip(place, "no URL", damage=True)
    url = legible(url.strip())
    if isinstance(html, bytes | bytearray):
        return RawPage(url, bytes(html))
    return text_page(url, html) if isinstance(html, str) else Skip(url, "no HTML")


def _columns(names: Iterable[str]) -> tuple[str, str] | None:
    spelled = {name.strip().lower(): name for name in names}
    return (spelled["url"], spelled["html"]) if {"url", "html"} <= spelled.keys() else None


def read_json_lines(entry: Entry) -> Iterator[Item]:
    """An item for each line. A file with no line that holds a page is some other table, and is one skip."""
    if entry.stream.peek(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise UnreadableError("JSON Lines in UTF-16; save it as UTF-8")
    others, first_other, any_page = 0, 0, False
    for number, row in _lines(entry):
        place = f"{entry.name}, line {number}"
        if isinstance(row, str):
            yield Skip(place, row, damage=True)
        elif columns := _columns(row):
            any_page = True
            yield _page(row[columns[0]], row[columns[1]], place)
        else:
            others, first_other = others + 1, first_other or number
    if any_page:
        yield from [Skip(f"{entry.name}, from line {first_other}", "a line without url and html")] * others
    elif others:
        yield Skip(entry.name, _NO_COLUMNS)


def _lines(entry: Entry) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Each line's number, with its object or the reason why it has none."""
    stream, number = entry.stream, 0
    while True:
        number += 1
        line = stream.read_line(_MAX_LINE)
        if len(line) == _MAX_LINE:
            stream.skip_to(_LINE_END)
            stream.read(1)
            yield number, TOO_LARGE
        elif not line.endswith(b"\n") and (damage := stream.resume()):
            yield number, damage
        elif not line:
            return
        elif line.strip():
            try:
                row = json.loads(line.decode("utf-8-sig"), strict=False)
                yield number, row if isinstance(row, dict) else {}
            except ValueError, RecursionError:
                yield number, "a line that is not JSON in UTF-8"


def read_parquet(entry: Entry) -> Iterator[Item]:
    """An item for each row."""
    import polars as pl

    with entry.on_disk() as path:
        try:
            scan = pl.scan_parquet(path, glob=False)
            if not (columns := _columns(scan.collect_schema())):
                yield Skip(entry.name, _NO_COLUMNS)
                return
            batches = scan.select(columns).collect_batches(chunk_size=_BATCH_ROWS)
            for number, (url, html) in enumerate((row for batch in batches for row in batch.iter_rows()), 1):
                page = _page(url, html, f"{entry.name}, row {number}")
                entry.budget.spend(len(page.body) if isinstance(page, RawPage) else 1)
                yield page
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise UnreadableError("a Parquet file that is cut off or damaged") from error
