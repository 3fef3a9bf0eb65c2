"""Data frames and Parquet. Each column has one type, so it holds either lists or single values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING, BinaryIO

import msgspec
import numpy as np
import polars as pl
from polars.io.plugins import register_io_source

from gleanery.errors import MissingExtraError
from gleanery.output.view import Cell, View, shown

if TYPE_CHECKING:
    import pandas as pd

BATCH_CELLS = 8_000_000
"""Cells in memory at once, filled or not. Polars spends 16 bytes on each, but also kilobytes on each column of each
row group: on 30,000 rows by 3,000 columns, a quarter of this took more memory and more time."""
BATCH_ROWS = 100_000

_TYPES: dict[str, pl.DataType] = {"text": pl.String(), "integer": pl.Int64(), "float": pl.Float64(), "date": pl.Date()}


def to_polars(view: View) -> pl.DataFrame:
    """The whole table."""
    return _frame(view, _schema(view), view.joined)


def to_pandas(view: View) -> pd.DataFrame:
    """The whole table. Whole numbers stay whole where some are missing."""
    try:
        import pandas as pd
        import pyarrow as pa
    except ImportError:
        raise MissingExtraError("to_pandas()", "pandas") from None
    frame: pd.DataFrame = to_polars(view).to_pandas(
        date_as_object=False, types_mapper={pa.int64(): pd.Int64Dtype()}.get
    )
    return frame


def write_parquet(view: View, file: BinaryIO) -> None:
    """One row group at a time, so that a wide and sparse table is never whole in memory."""
    schema = _schema(view)
    height = max(1, min(BATCH_ROWS, BATCH_CELLS // max(1, len(schema))))

    def batches(*_: object) -> Iterator[pl.DataFrame]:
        rows = iter(view)
        while batch := list(islice(rows, height)):
            yield _frame(batch, schema, view.joined)

    try:
        register_io_source(batches, schema=schema).sink_parquet(file, row_group_size=height, statistics=False)
    except pl.exceptions.ComputeError as error:
        # This is how polars reports a write that failed, as on a full disk.
        raise OSError(str(error)) from error


def _schema(view: View) -> dict[str, pl.DataType]:
    kinds = {column: kind for column, kind in view.kinds.items() if column not in view.joined}
    types = {column: _TYPES[kinds.get(column, "text")] for column in view.columns}
    return {column: pl.List(dtype) if column in view.lists else dtype for column, dtype in types.items()}


def _frame(rows: Iterable[Mapping[str, Cell]], schema: dict[str, pl.DataType], joined: set[str]) -> pl.DataFrame:
    positions: dict[str, list[int]] = defaultdict(list)
    filled: dict[str, list[Cell]] = defaultdict(list)
    height = 0
    for height, cells in enumerate(rows, 1):
        for column, cell in cells.items():
            if cell is not None:
                positions[column].append(height - 1)
                filled[column].append(shown(cell) if column in joined else cell)
    return pl.DataFrame(
        {column: _series(filled.pop(column, []), positions[column], height, dtype) for column, dtype in schema.items()}
    )


def _series(cells: list[Cell], positions: list[int], height: int, dtype: pl.DataType) -> pl.Series:
    if isinstance(dtype, pl.List):
        # Polars builds a series for each Python list, which is many times slower than parsing them as JSON.
        lists = [msgspec.json.encode(cell if isinstance(cell, list) else [cell]).decode() for cell in cells]
        return _series(list(lists), positions, height, pl.String()).str.json_decode(dtype)
    if len(cells) == height:
        return pl.Series(cells, dtype=dtype)
    spread = np.full(height, len(cells), dtype=np.uint32)
    spread[positions] = np.arange(len(cells))
    return pl.Series([*cells, None], dtype=dtype).gather(pl.Series(spread))
