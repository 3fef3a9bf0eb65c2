"""From records to things: candidate pairs, a model learned from them, their scores, and the groups."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from gleanery.link.blocking import candidates, rarities, related
from gleanery.link.cells import Cells, Ints
from gleanery.link.clustering import LEAST_SCORE, MARGIN, Clusters
from gleanery.link.lookalikes import with_identity
from gleanery.link.scoring import scores
from gleanery.link.training import train


class Links(NamedTuple):
    """Which records are about one thing."""

    things: list[int]
    """For each record, its thing. Things are numbered from 0 as they first appear."""
    confidences: list[float]
    """For each thing, the probability that its records belong together."""
    nearest: list[int]
    """Like `things`, but a lookalike may stand in for a missing match. It shows as well which labels hold the same."""


def link(cells: Cells, same: Sequence[tuple[int, int]] = (), different: Sequence[tuple[int, int]] = ()) -> Links:
    """The thing that each record is about.

    `same` and `different` are pairs of positions of records that the user says are, or are not, one thing. They always
    hold, also through other records, and it is an `InputError` if they contradict each other.
    """
    strict, loose = (Clusters(cells, same, different) for _ in range(2))
    record_keys = rarities(cells)
    pairs = related(cells, candidates(record_keys))
    if not pairs.is_empty():
        model = train(cells, record_keys, pairs)
        del record_keys
        scored = _within_reach(scores(cells, pairs, model), np.array(strict.things()))
        scored = with_identity(cells, scored, LEAST_SCORE)
        strict.join(_without_ties(scored))
        loose.join(scored.with_columns(support="resemblance", identity=MARGIN, name_odds=0))
    return Links(strict.things(), strict.confidences(), loose.things())


def _within_reach(scored: pl.DataFrame, groups: Ints) -> pl.DataFrame:
    """The pairs whose records' `groups` a chain of well supported pairs connects. No other can bear on a join."""
    left, right = (groups[scored[side].to_numpy()] for side in ("left", "right"))
    strong = scored.select(pl.max_horizontal("support", "resemblance") >= LEAST_SCORE).to_series().to_numpy()
    graph = coo_array((np.ones(strong.sum(), bool), (left[strong], right[strong])), shape=(len(groups),) * 2)
    _, component = connected_components(graph, directed=False)
    return scored.filter(component[left] == component[right])


def _without_ties(scored: pl.DataFrame) -> pl.DataFrame:
    """Takes the support from a pair if another thing of the same source fits one of its records about as well."""
    scored = scored.with_row_index("pair")
    repeats = scored.filter("repeat", "strong")["right"].implode()
    rivals = scored.filter("strong", pl.col("identity") >= MARGIN, pl.col("low") != pl.col("high"))
    fit = pl.col("support") - pl.col("against") + pl.col("identity")
    ends = pl.concat(
        rivals.filter(~pl.col(other).is_in(repeats)).select("pair", "low", "high", record=side, fit=fit)
        for side, other in (("left", "right"), ("right", "left"))
    )
    choice = "record", "low", "high"
    near_best = ends.filter(pl.col("fit") > pl.col("fit").max().over(choice) - MARGIN)
    tied = near_best.filter(pl.len().over(choice) > 1).select(choice).unique()
    doubtful = ends.join(tied, on=choice)["pair"].implode()
    return scored.with_columns(support=pl.when(pl.col("pair").is_in(doubtful)).then(0).otherwise("support"))
