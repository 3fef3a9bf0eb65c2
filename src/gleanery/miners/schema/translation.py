"""Labels whose values are in different languages: they mean the same if they group the same things together.

Two films that share a 导演 on one site share a director on the other, though no value is spelled alike.
"""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from gleanery.link.cells import Floats, Ints
from gleanery.miners.schema.vectors import Rows, matrix, unit

MIN_THINGS = 12
"""A label needs a value for this many things. Among fewer, any two labels may group them alike by chance."""

MAX_WORD_SIMILARITY = 0.25
"""Only labels whose words are less similar than this to every label of the other source are compared in this way."""

MAX_CATEGORY_SHARE = 0.35
"""Below this share of distinct values, a label holds categories, such as genres, which differ between languages.

Above it, the values are names. Those are not translated within a script, so different names mean different labels.
"""

MAX_LABELS = 60
"""The labels of a source that are compared, the best covered first."""

COINCIDENCES = 1.0
"""Pairs of things that two unrelated labels may both put together by luck."""


def groupings(keys: pl.DataFrame, pairs: pl.DataFrame, words: Rows, scripts: Ints) -> Rows:
    """For labels with no words in common, how well they agree on which things share a value."""
    found = [(np.zeros(0), np.zeros(0, np.int64), np.zeros(0, np.int64))]
    for between in pairs.filter(pl.len().over("sources") >= MIN_THINGS).partition_by("sources"):
        sides = [_side(keys, between[side]) for side in ("left", "right")]
        a, b = (side["field"].unique().sort().to_numpy().astype(np.int64) for side in sides)
        similarity = (words[a] @ words[b].T).toarray()
        a, b = (
            a[similarity.max(axis=1, initial=0) < MAX_WORD_SIMILARITY],
            b[similarity.max(axis=0, initial=0) < MAX_WORD_SIMILARITY],
        )
        if len(a) and len(b):
            ours, theirs = (
                np.array([_kernel(side.filter(field=field), len(between)) for field in fields])
                for side, fields in zip(sides, (a, b), strict=True)
            )
            scale = np.outer(*(np.linalg.norm(kernels, axis=1) for kernels in (ours, theirs)))
            correlation = (ours @ theirs.T) / (scale + COINCIDENCES)
            categorical = np.outer(_is_categorical(sides[0], a), _is_categorical(sides[1], b))
            correlation *= categorical | (scripts[a][:, None] != scripts[b])
            # Things that share an author often share a publisher too, so only a label's best match counts.
            best = np.maximum(correlation.max(axis=0), correlation.max(axis=1)[:, None])
            rows, columns = np.nonzero((correlation == best) & (correlation > 0))
            found.append((correlation[rows, columns], a[rows], b[columns]))
    values, rows, columns = map(np.concatenate, zip(*found, strict=True))
    one_way = csr_array((values, (rows, columns)), shape=(words.shape[0],) * 2)
    return csr_array(one_way + one_way.T)


def _side(keys: pl.DataFrame, records: pl.Series) -> pl.DataFrame:
    side = records.alias("record").to_frame().with_row_index("row").join(keys, on="record")
    filled = side.group_by("field").agg(things=pl.col("row").n_unique()).filter(pl.col("things") >= MIN_THINGS)
    return side.join(filled.sort("things", "field", descending=True).head(MAX_LABELS), on="field")


def _is_categorical(side: pl.DataFrame, fields: Ints) -> list[bool]:
    categorical = dict(
        side.group_by("field").agg(pl.col("feature").n_unique() < MAX_CATEGORY_SHARE * pl.len()).iter_rows()
    )
    return [categorical[field] for field in fields.tolist()]


def _kernel(cells: pl.DataFrame, things: int) -> Floats:
    """For every two things, how much more than usual they share under one label; 0 where either has no value."""
    rows = unit(matrix(cells.with_columns(weight=1.0), things))
    shared = (rows @ rows.T).toarray()
    filled = shared.diagonal() > 0
    known = np.outer(filled, filled) & ~np.eye(things, dtype=bool)
    shared = np.where(known, shared, 0)
    usual = shared.sum(axis=1) / max(1, filled.sum() - 1)
    centred = np.where(known, shared - usual[:, None] - usual[None, :] + usual[filled].mean(), 0)
    return np.asarray(centred[np.triu_indices(things, 1)], dtype=np.float64)
