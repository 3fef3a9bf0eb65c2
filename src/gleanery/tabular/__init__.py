"""A user's table, from a file as people save it or from Python, as text exactly as it was written."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gleanery.errors import InputError
from gleanery.tabular import delimited, objects, workbook
from gleanery.tabular.table import Table, without_sources

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    import pandas as pd
    import polars as pl

__all__ = ["Table", "TableSource", "read_sheets", "read_table", "split_sheet"]

type TableSource = str | Path | Table | Iterable[Mapping[str, Any]] | pl.DataFrame | pl.LazyFrame | pd.DataFrame

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET = b"PAR1\x15"
_FORMATS = "CSV, TSV, JSON Lines, JSON, Excel or Parquet"
_WESTERN = "https://table.uk/"
"""The decoder takes a region from an address. With none, it reads "£10" in Windows-1252 as the Polish "Ł10"."""


def read_table(source: TableSource) -> Table:
    """The table in a CSV, TSV, JSON Lines, JSON, Excel or Parquet file, a list of dicts, or a data frame.

    `book.xlsx#Prices` names a sheet. Otherwise a workbook gives its first sheet of data.
    What cannot be read for certain is an `InputError` that names the file, the line and the cause.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, str | Path):
        return _read_file(source, every_sheet=False)[0]
    return without_sources(objects.from_python(source))


def read_sheets(source: TableSource) -> list[Table]:
    """As `read_table`, but a workbook gives every sheet of data unless the path names one."""
    return _read_file(source, every_sheet=True) if isinstance(source, str | Path) else [read_table(source)]


def split_sheet(source: str | Path) -> tuple[Path, str | None]:
    """The file and the sheet of `book.xlsx#Prices`. The name of either may itself have a "#"."""
    text = str(source)
    if not os.path.exists(text):  # noqa: PTH110 (`Path.exists` raises on a folder that is closed to us)
        for at in range(len(text) - 1, 0, -1):
            if text[at] == "#" and os.path.isfile(text[:at]):  # noqa: PTH113
                return Path(text[:at]), text[at + 1 :]
    return Path(text), None


def _read_file(source: str | Path, *, every_sheet: bool) -> list[Table]:
    path, sheet = split_sheet(source)
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        raise InputError(f"{path} does not exist") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    if data.startswith(_WORKBOOK):
        tables = workbook.read(data, str(path), sheet, every_sheet=every_sheet)
    elif sheet is not None:
        raise InputError(f"{path} is not a workbook, so it has no sheet {sheet!r}")
    elif data.startswith(_PARQUET) or path.suffix.lower() == ".parquet":
        tables = [objects.from_parquet(data, str(path))]
    else:
        tables = [_read_text(data, path)]
    return [replace(without_sources(table), file=path) for table in tables]


def _read_text(data: bytes, path: Path) -> Table:
    from w3lib.encoding import html_to_unicode

    encoding, text = html_to_unicode(None, data, url=_WESTERN)
    table = _parse_text(text, path)
    if encoding.startswith("utf") or text.isascii():
        return table
    note = f"{path} is not UTF-8, and was read as {encoding}, which is a guess. If letters are wrong, save it as UTF-8."
    return replace(table, notes=(note, *table.notes))


def _parse_text(text: str, path: Path) -> Table:
    start = text[:1000].lstrip().lower()
    # A stray NUL may pad a value. Archives, images and UTF-16 without its mark are full of them.
    if text.count("\0", 0, 100) > 2 or start.startswith(("<!doctype", "<html", "<?xml", "<table", "{\\rtf", "%pdf")):
        raise InputError(f"{path} is not a table. Save it, uncompressed, as {_FORMATS}; text is safest in UTF-8")
    if path.suffix.lower() in (".json", ".jsonl", ".ndjson") or "".join(start.split()).startswith(('{"', '[{"')):
        return objects.from_json(text, str(path))
    return delimited.read(text, str(path))
