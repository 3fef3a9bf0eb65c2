"""The paper's same entity-value factor (section 5.1.1): do two labels hold the same value for the same thing?"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from gleanery.miners.schema.label_index import LabelIndex, sample_size
from gleanery.miners.schema.vectors import Rows, matrix
from gleanery.sampling import even_sample

PAIRS = 120
"""Pairs of records sampled for two sources. A rate measured on them is within 0.09, at 95% confidence."""

ALL_PAIRS, FEWEST_PAIRS = 20_000, 12
"""With hundreds of sources: the sampled pairs in all, and the fewest for any two sources."""

NEIGHBOURS = 8
"""The other sources that a record is paired with. With more sources, labels are joined transitively."""

FIRST_MEMBER_WEIGHT = 1.5
"""The weight of a list's first member, which is often the value itself, with notes after it."""


def pairs_about_one_thing(index: LabelIndex, things: Sequence[int]) -> pl.DataFrame:
    """`left` and `right` records of two sources, the `other` right one of a different thing, and their `sources`."""
    order = {source: n for n, source in enumerate(index.sizes)}
    by_thing: dict[int, dict[int, int]] = {}
    records = Counter(things)
    for number, (name, thing) in enumerate(zip(index.sources, things, strict=True)):
        if records[thing] > 1:
            by_thing.setdefault(thing, {}).setdefault(order[name], number)
    by_sources: dict[tuple[int, int], list[tuple[int, int]]] = {}
    for found in by_thing.values():
        ordered = sorted(found.items())
        for n, (source, left) in enumerate(ordered):
            for other, right in ordered[n + 1 : n + 1 + NEIGHBOURS]:
                by_sources.setdefault((source, other), []).append((left, right))
    rows, most = [], sample_size(ALL_PAIRS, len(by_sources), FEWEST_PAIRS, PAIRS)
    for sources, pairs in enumerate(even_sample(found, most) for found in by_sources.values()):
        rows += [(left, right, pairs[n - len(pairs) // 2][1], sources) for n, (left, right) in enumerate(pairs)]
    return pl.DataFrame(rows, schema=dict.fromkeys(("left", "right", "other", "sources"), pl.UInt32), orient="row")


def overlap(cells: pl.DataFrame, pairs: pl.DataFrame, labels: int) -> Rows:
    """For every two labels, the sum over `pairs` of records of the product of their cells' features.

    `cells` has `record`, `field`, `feature` and `weight`. With one feature for every cell, this counts the pairs.
    """
    numbered = pairs.with_row_index("pair")
    sides = [
        numbered.select("pair", record=side)
        .join(cells, on="record", maintain_order="left_right")
        .select("weight", row=pl.col("field") + offset, feature=pl.struct("pair", "feature").hash())
        for side, offset in (("left", 0), ("right", labels))
    ]
    rows = matrix(pl.concat(sides), 2 * labels)
    product = rows[:labels] @ rows[labels:].T
    return csr_array(product + product.T)


def trials(cells: pl.DataFrame, pairs: pl.DataFrame, labels: int) -> Rows:
    """For every two labels, the pairs of records in which one has the first and the other the second."""
    filled = cells.select("record", "field").unique(maintain_order=True)
    return overlap(filled.with_columns(feature=0, weight=1.0), pairs, labels)


def beyond_chance(fact_features: pl.DataFrame, pairs: pl.DataFrame, labels: int) -> tuple[Rows, Rows]:
    """The two halves of Cohen's kappa: the agreement beyond that of unrelated records, and the most that is possible.

    A value that most records have, such as one currency or one answer, adds to neither.
    """
    fact_features = _weighed(fact_features)
    unrelated = pairs.filter(pl.col("other") != pl.col("right")).select("left", right="other")
    possible = trials(fact_features, pairs, labels)
    unrelated_trials = trials(fact_features, unrelated, labels)
    unrelated_trials.data = 1 / np.maximum(unrelated_trials.data, 1)
    chance = overlap(fact_features, unrelated, labels).multiply(unrelated_trials).multiply(possible)
    return csr_array(overlap(fact_features, pairs, labels) - chance), csr_array(possible - chance)


def _weighed(fact_features: pl.DataFrame) -> pl.DataFrame:
    """Each cell as a unit vector. Rare features weigh most, and a list's members alike whatever their length."""

    def scaled(*cell: str) -> pl.Expr:
        return pl.col("weight") / (pl.col("weight") ** 2).sum().over(*cell).sqrt()

    fact_features = fact_features.with_columns(weight=(pl.len() / pl.len().over("feature")).log() + 1)
    fact_features = fact_features.with_columns(
        scaled("record", "field", "member") * pl.when(member=0).then(FIRST_MEMBER_WEIGHT).otherwise(1)
    )
    fact_features = fact_features.group_by("record", "field", "feature", maintain_order=True).agg(
        pl.col("weight").max()
    )
    return fact_features.with_columns(scaled("record", "field"))
