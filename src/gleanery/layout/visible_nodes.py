"""Nodes as a reader takes them: without what is hidden, and joined into lines."""

from typing import Final

import numpy as np
import polars as pl

from gleanery.corpus.nodes import Gap, without
from gleanery.corpus.paths import Flag


def flagged(flags: int) -> pl.Expr:
    """Whether a node has any of these `Flag` bits."""
    return (pl.col("flags") & flags) != 0


_IS_FOOTNOTE_MARK: Final = pl.col("text").str.contains(r"^[\[\]*†‡]|^[a-z]$") | (
    flagged(Flag.LINK) & (pl.col("text").str.len_chars() < 20)
)
"""Of raised text: a link, bracket, sign or letter. The 2 of km² is none of these."""


def visible(nodes: pl.DataFrame, keep: int = 0, drop: int = 0) -> pl.DataFrame:
    """`nodes`, which needs `text` and `flags`, less footnote marks, hidden text, images and embedded data.

    `keep` has the `Flag` bits of those to leave in, and `drop` those of more to leave out.
    """
    flags = nodes["flags"].to_numpy()
    unwanted = flags & ((Flag.HIDDEN | Flag.IMAGE | Flag.EMBEDDED | drop) & ~keep) != 0
    raised = np.flatnonzero(flags & Flag.SUPERSCRIPT)
    if len(raised):
        unwanted[raised] |= nodes[raised, ["text", "flags"]].select(_IS_FOOTNOTE_MARK).to_series().to_numpy()
    return without(nodes, unwanted)


def lines(nodes: pl.DataFrame, *first: str, gap: Gap = Gap.LINE) -> pl.DataFrame:
    """A row for each line, or with `Gap.BLOCK` each block, so that a sentence is whole across inline tags.

    It has `page`, the joined `text`, the `start` and `count` of its rows in `nodes`, and its first node's `first`.
    """
    return (
        nodes.with_row_index("start")
        .with_columns(text=pl.when(pl.col("gap") > 0).then(" " + pl.col("text")).otherwise("text"))
        .group_by(line=(pl.col("gap") >= gap).cum_sum(), maintain_order=True)
        .agg(pl.col("page", "start", *first).first(), pl.col("text").str.join(""), count=pl.len())
        .with_columns(pl.col("text").str.strip_chars(" "))
        .drop("line")
    )
