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


def lines(nodes: pl.DataFrame, *first: str) -> pl.DataFrame:
    """A row for each line, so that a sentence is whole across inline tags.

    It has `page`, the joined `text`, the `start` of its rows in `nodes`, and its first node's `first`.
    """
    gaps = np.minimum(nodes["gap"].to_numpy(writable=True), Gap.LINE)
    gaps[:1] = Gap.LINE
    # No text has a newline. One join and one split take a sixth of the time of a join for each line.
    joined = (pl.Series(["", " ", "\n"]).gather(gaps) + nodes["text"]).str.join("")
    text = joined.str.split("\n").explode()[1:].str.strip_chars(" ")
    starts = np.flatnonzero(gaps == Gap.LINE)
    return nodes[starts, ["page", *first]].with_columns(text=text, start=starts)
