"""Tables whose cells have types (JSON, Parquet, data frames, dicts), as text."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, time
from decimal import Decimal
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from gleanery.errors import InputError
from gleanery.results import Row, Value, cell
from gleanery.tabular.table import Table

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

_JSON = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda name: None, strict=False)
"""Leaves numbers as they are written."""
NO_LABEL = "(no label)"
"""The column of a text under a blank key. Scraped specifications have a few."""
_COLUMNS_AT_ONCE = 500
"""A wide Parquet file is read in groups of columns, as each empty cell takes memory while it is loaded."""
_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class _Key(NamedTuple):
    """A key, after those of the objects that it is nested in."""

    written: str
    label: str
    """Without the spaces around each key."""


def as_text(value: object) -> str:
    """A single value as a person would write it; empty if it stands for nothing."""
    if isinstance(value, str):
        return value.strip()
    if value is None or type(value).__name__ == "NAType" or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        # pandas turns a column of whole numbers into floats as soon as one is missing.
        return f"{Decimal(str(value)):f}".removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


def from_json(text: str, name: str) -> Table:
    """JSON Lines, or a JSON list of objects, which may itself be an object's only list."""
    documents = list(_documents(text, name))
    if not documents:
        raise InputError(f"{name} is empty. It needs one JSON object for each row")
    if len(documents) > 1:
        return _table(((f"{name}, line {line}", item) for line, item in documents), name)
    whole = documents[0][1]
    if isinstance(whole, dict) and not _is_result(whole):
        lists = [part for part in whole.values() if isinstance(part, list) and part and isinstance(part[0], dict)]
        whole = lists[0] if len(lists) == 1 else whole
    items = whole if isinstance(whole, list) else [whole]
    return _table(((f"{name}, item {number}", item) for number, item in enumerate(items, 1)), name)


def _documents(text: str, name: str) -> Iterator[tuple[int, Any]]:
    line, counted, end = 1, 0, 0
    while (space := _SPACE.match(text, end)) and (start := space.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            document, end = _JSON.raw_decode(text, start)
            if _SURROGATE.search(text, start, end):
                json.dumps(document, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            raise InputError(f"{name}, line {error.lineno} is not JSON: {error.msg} (column {error.colno})") from None
        except UnicodeEncodeError:
            raise InputError(f"{name}, line {line} holds half of a \\u escape pair, which is no character") from None
        except RecursionError:
            raise InputError(f"{name}, line {line} is nested too deeply to be a row") from None
        yield line, document["values"] if _is_result(document) else document


def _is_result(item: object) -> bool:
    return isinstance(item, Mapping) and isinstance(item.get("values"), Mapping) and "evidence" in item


def from_parquet(data: bytes, name: str) -> Table:
    """The table in the Parquet file `name`."""
    import polars as pl

    try:
        places = list(range(len(pl.read_parquet_schema(io.BytesIO(data)))))
        groups = (places[start : start + _COLUMNS_AT_ONCE] for start in places[::_COLUMNS_AT_ONCE])
        return _from_polars((column for group in groups for column in pl.read_parquet(data, columns=group)), name)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{name} cannot be read as Parquet: {error}") from None


def from_python(source: Any) -> Table:
    """A polars or pandas frame, or any iterable of dicts, such as a result."""
    library = type(source).__module__.partition(".")[0]
    if library == "polars" and hasattr(source, "lazy"):
        return _from_polars(source.lazy().collect(), "the frame")
    if hasattr(source, "reset_index") and hasattr(source, "columns"):
        return _from_pandas(source)
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise InputError(f"a table is a path, a list of dicts or a data frame, and not a {type(source).__name__}")
    return _table(((f"row {number}", item) for number, item in enumerate(source, 1)), "the table")


def _from_polars(columns: Iterable[pl.Series], name: str) -> Table:
    # Polars would take a name such as "*" for a pattern.
    unnamed = ((column.name, column.alias("")) for column in columns)
    filled = ((label, column.is_not_null().arg_true(), column.drop_nulls().to_list()) for label, column in unnamed)
    return _from_columns(filled, name)


def _from_pandas(frame: pd.DataFrame) -> Table:
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    filled = ((str(label), column.dropna()) for label, column in frame.items())
    return _from_columns(((label, column.index, column.tolist()) for label, column in filled), "the frame")


def _from_columns(columns: Iterable[tuple[str, Iterable[int], list[Any]]], name: str) -> Table:
    items: dict[int, dict[str, Any]] = defaultdict(dict)
    labels: dict[str, None] = {}
    for label, positions, values in columns:
        if label in labels:
            raise InputError(f"{name} has two columns named {label!r}. Rename one")
        labels[label] = None
        for position, value in zip(positions, values, strict=True):
            items[position][label] = value
    table = _table(((f"{name}, row {position + 1}", items[position]) for position in sorted(items)), name)
    parents = {column.partition(" | ")[0] for column in table.columns} - set(table.columns)
    named = [label.strip() for label in labels if label.strip() and label not in parents]
    return Table(list(dict.fromkeys(named + table.columns)), table.rows, table.notes)


def _table(items: Iterable[tuple[str, Any]], name: str) -> Table:
    keys: dict[_Key, _Key] = {}
    rows = []
    for where, item in items:
        values = item.values if isinstance(item, Row) else item["values"] if _is_result(item) else item
        if not isinstance(values, Mapping):
            raise InputError(f'{where}: a row must name its columns, as in {{"title": "Fargo"}}, and is {item!r:.60}')
        row: dict[_Key, Value] = {}
        for key, value in _cells(values, where):
            if value and (not key.label or key in row):
                raise InputError(f"{where}: {value!r:.60} needs a column name of its own, and has {key.label!r}")
            if key.label:
                # One object serves every row, which matters with thousands of rows.
                key = keys.setdefault(key, key)
                if value:
                    row[key] = value
        if row:
            rows.append(row)
    columns = _column_names(list(keys), rows)
    notes = tuple(
        f"{name}: the key {key.written!r} differs from another only by spaces, and is the column {column!r}."
        for key, column in columns.items()
        if column != key.label
    )
    named = [{columns[key]: value for key, value in row.items()} for row in rows]
    return Table(list(dict.fromkeys(columns.values())), named, notes)


def _column_names(keys: list[_Key], rows: list[dict[_Key, Value]]) -> dict[_Key, str]:
    """Keys that differ only by spaces share a column, unless a row gives them different values."""
    columns = {key: key.label for key in keys}
    by_label: dict[str, list[_Key]] = defaultdict(list)
    for key in sorted(keys, key=lambda key: key.written != key.label):
        by_label[key.label].append(key)
    for label, alike in by_label.items():
        if len(alike) > 1 and any(len({str(row[key]) for key in alike if key in row}) > 1 for row in rows):
            unused = (name for number in count(2) if (name := f"{label} ({number})") not in by_label)
            columns.update(zip(alike[1:], unused, strict=False))
    return columns


def _cells(item: Mapping[Any, Any], where: str, parent: _Key | None = None) -> Iterator[tuple[_Key, Value]]:
    for written, value in item.items():
        label = str(written).strip() or (NO_LABEL if isinstance(value, str | list) and value else "")
        key = (
            _Key(f"{parent.written} | {written}", f"{parent.label} | {label}") if parent else _Key(str(written), label)
        )
        if isinstance(value, str):
            yield key, value.strip()
        elif isinstance(value, Mapping):
            yield from _cells(value, where, key)
        elif isinstance(value, bytes) or not isinstance(value, Iterable):
            yield key, as_text(value)
        else:
            parts = sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)
            if any(isinstance(part, Mapping | list | tuple) for part in parts):
                raise InputError(
                    f"{where}: {key.label!r} holds a list of lists or objects. A cell is a text or a list of texts"
                )
            yield key, cell([text for part in parts if (text := as_text(part))])
