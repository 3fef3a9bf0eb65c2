"""Sparse rows of weighted features, and their products."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from gleanery.link.cells import Floats, Ints

type Rows = csr_array

BATCH = 2000
"""Rows whose products are held at one time."""

LOOKUPS = 1_000_000
"""Features that are looked up at one time."""


def matrix(frame: pl.DataFrame, height: int) -> Rows:
    """The matrix of a frame's `row`, `feature` and `weight`."""
    columns = frame["feature"].rank("dense").to_numpy().astype(np.int64) - 1
    cells = (frame["weight"].to_numpy().astype(np.float64), (frame["row"].to_numpy(), columns))
    return csr_array(cells, shape=(height, int(columns.max(initial=0)) + 1))


def lengths(rows: Rows) -> Floats:
    return np.sqrt(np.asarray(rows.multiply(rows).sum(axis=1), dtype=np.float64))


def unit(rows: Rows) -> Rows:
    """The rows, each scaled to length 1."""
    return csr_array(rows.multiply(1 / np.maximum(lengths(rows), 1e-12)[:, None]))


def idf_weighted(rows: Rows) -> Rows:
    """Unit rows in which a feature counts less the more rows have it."""
    rows_with = np.bincount(rows.indices, minlength=rows.shape[1])
    # Without the added 30, a feature that two of only a few rows share would count as common.
    return unit(csr_array(rows.multiply(np.log((rows.shape[0] + 30) / (rows_with + 1)))))


def dots(rows: Rows, a: Ints, b: Ints) -> Floats:
    """The product of rows `a[i]` and `b[i]`, for every i. The shorter is looked up in the longer, which may be vast."""
    rows = rows.sorted_indices()
    sizes, width = np.diff(rows.indptr), np.int64(rows.shape[1])
    short, long = np.where(sizes[a] <= sizes[b], (a, b), (b, a))
    cells = np.repeat(np.arange(len(sizes)), sizes) * width + rows.indices
    parts = []
    for some in np.split(np.arange(len(a)), np.flatnonzero(np.diff(sizes[short].cumsum() // LOOKUPS)) + 1):
        own = rows[short[some]].tocoo()
        wanted = long[some][own.row] * width + own.col
        at = cells.searchsorted(wanted).clip(max=len(cells) - 1)
        parts.append(np.bincount(own.row, own.data * rows.data[at] * (cells[at] == wanted), len(some)))
    return np.concatenate(parts)


def nearest(rows: Rows, most: int, least: float, commonest: int) -> tuple[Ints, Ints]:
    """Pairs of each row with the `most` rows whose product with it is highest, and at least `least`.

    Features of more than `commonest` rows are left out, which keeps the work linear.
    """
    rows_with = np.bincount(rows.indices, minlength=rows.shape[1])
    rows = rows[:, np.flatnonzero((rows_with > 1) & (rows_with <= commonest))]
    columns = csr_array(rows.T)
    lefts, rights = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for start in range(0, rows.shape[0], BATCH):
        products = (rows[start : start + BATCH] @ columns).tocoo()
        good = products.data >= least
        a, b = products.row[good] + start, products.col[good]
        order = np.lexsort((b, -products.data[good].round(6), a))
        a, b = a[order], b[order]
        kept = np.arange(len(a)) - np.searchsorted(a, a) <= most
        lefts.append(a[kept])
        rights.append(b[kept])
    return np.concatenate(lefts), np.concatenate(rights)
