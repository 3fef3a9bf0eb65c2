"""Large frames a part at a time. Grouping all of one takes many times its own memory."""

from collections.abc import Iterator

import polars as pl

PART = 500_000
"""Rows in a part, about."""


def by_value(frame: pl.DataFrame, column: str) -> Iterator[pl.DataFrame]:
    """Parts that keep together the rows with one value in a column of integers."""
    parts = len(frame) // PART + 1
    return (frame.filter(pl.col(column) % parts == part) for part in range(parts))


def by_record(frame: pl.DataFrame, size: int) -> Iterator[pl.DataFrame]:
    """Slices of a frame that is sorted by `record`, each with all of its records' rows. There is at least one."""
    start = 0
    while start + size < len(frame):
        end = int(frame["record"].search_sorted(frame["record"][start + size - 1], side="right"))
        yield frame[start:end]
        start = end
    yield frame[start:]


def windowed(frame: pl.DataFrame, column: str, expression: pl.Expr) -> pl.Series:
    """An expression, for each row. Its windows must lie within the rows that have one value in `column`."""
    if len(frame) < PART:
        return frame.select(expression).to_series()
    parts = [part.select("row", value=expression) for part in by_value(frame.with_row_index("row"), column)]
    found = pl.repeat(0, len(frame), dtype=parts[0]["value"].dtype, eager=True)
    for part in parts:
        found.scatter(part["row"], part["value"])
    return found
