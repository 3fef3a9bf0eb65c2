"""How strongly two records' values say that they are about one thing, in log-odds, after Fellegi and Sunter.

Where matching fields agree, that counts by how surprising the value is. Where they differ, by how seldom they do.
"""

import math

import polars as pl

from gleanery.link.cells import Cells
from gleanery.link.chunks import windowed
from gleanery.link.joins import both_filled, shared_keys
from gleanery.link.training import EXPECTED, Model

CROWD = math.log(500)
"""What a value that picks out one record of its source is worth, in a source of any size."""

RAREST = 0.05
"""The least number of other things that are expected to have a value: even a title or a code has namesakes."""

CLUMPING = 3
"""How many times more often than by chance a value repeats among things that are alike, as a director in a series."""

DISCOUNT = 0.7
"""Each further agreement counts this much of the one before, since things that share one value tend to share more."""

BATCH = 30_000
"""Pairs whose cells are joined at one time."""

_COMPARED = ("left", "right", "a", "b", "rate", "lookalike_rate")


def scores(cells: Cells, pairs: pl.DataFrame, model: Model) -> pl.DataFrame:
    """For each pair `left` and `right` that agrees or differs anywhere:

    - `support` and `against`: what speaks for and against one thing, as opposed to any two;
    - `resemblance`: the support without regard to values that go together;
    - `facts` and `same_name`: what speaks for one thing as opposed to two lookalikes. That rests on the fields in which
      lookalikes differ: a sequel has the same crew, and another name, date and length;
    - `other_name`: whether one gives the other's name as a further name;
    - `differing`: the number of fields besides the name that differ, in whole or in part.
    """
    surprising = cells.keys.with_columns(surprise=_surprise(cells))
    return pl.concat(_scores(cells, surprising, batch, model) for batch in pairs.iter_slices(BATCH))


def _surprise(cells: Cells) -> pl.Series:
    """For each of the cells' keys, the log-odds against another thing's having it in that field."""
    keys = cells.keys.with_columns(named=cells.named(cells.keys["field"]))
    keys = keys.with_columns(count=windowed(keys, "key", pl.len().over("field", "key")))
    once, twice = ((pl.col("count") == n).sum().over("field") for n in (1, 2))
    # Good and Turing's estimate for a key that was seen once: low among titles, high among directors.
    unseen = pl.when("named").then(twice + RAREST).otherwise(CLUMPING * twice + 1) / (once + 1)
    others = pl.col("count") - 1 + pl.when(pl.col("small") & ~pl.col("named")).then(1).otherwise(unseen.clip(RAREST, 1))
    records = pl.lit(cells.sizes.gather(cells.source_of)).gather("record")
    scale = pl.when(others > 1).then(CROWD / (records + 1).log()).otherwise(1)
    return windowed(keys, "field", (CROWD - others.log() * scale).cast(pl.Float32))


def _scores(cells: Cells, keys: pl.DataFrame, pairs: pl.DataFrame, model: Model) -> pl.DataFrame:
    agreed = _agreements(cells, shared_keys(keys, pairs).join(model.fields, on=["a", "b"]))
    differed = _disagreements(both_filled(cells, pairs, model.fields.filter("expected")))
    # A field counts once, and where it agrees best.
    compared = pl.concat([agreed, differed]).sort("weight", "a", "b", descending=True)
    compared = compared.filter(pl.struct("left", "right", side).is_first_distinct() for side in "ab")
    compared = _with_dependent(compared, model.dependent)
    names = cells.named(compared["a"]).cast(pl.Int8) + cells.named(compared["b"]).cast(pl.Int8)
    agrees = pl.col("share") > 0
    counts = ~pl.col("implied")
    discount = pl.when(agrees).then(DISCOUNT ** (counts.cum_sum().over("left", "right") - 1.0)).otherwise(1)
    # Whole numbers add up to the same in any order.
    compared = compared.with_columns(
        weight=(1000 * pl.col("weight") * discount * counts).cast(pl.Int32),
        resemblance=(1000 * pl.col("weight") * DISCOUNT ** pl.int_range(pl.len()).over("left", "right")).cast(pl.Int32),
        identity=(1000 * pl.col("identity") * (1 - pl.col("lookalike_rate")) * counts).cast(pl.Int32),
        names=names,
    )
    is_fact = pl.col("names") == 0
    summed = compared.group_by("left", "right").agg(
        support=pl.col("weight").clip(lower_bound=0).sum(),
        resemblance=pl.col("resemblance").clip(lower_bound=0).sum(),
        against=-pl.col("weight").clip(upper_bound=0).sum(),
        facts=(pl.col("identity") * is_fact).sum(),
        same_name=(pl.col("identity") * (~is_fact & agrees)).max(),
        other_name=((pl.col("names") == 1) & agrees & (pl.col("rate") >= EXPECTED)).any(),
        differing=(is_fact & (pl.col("share") < 1)).sum(),
    )
    return summed.with_columns(
        (pl.col("support", "resemblance", "against", "facts", "same_name") / 1000).cast(pl.Float32)
    )


def _agreements(cells: Cells, shared: pl.DataFrame) -> pl.DataFrame:
    """`share` is how much of the smaller cell the other has. Two dates in one year share a half."""
    agreed = shared.group_by("left", "right", "a", "b").agg(
        pl.col("rate", "lookalike_rate", "a_size", "b_size").first(),
        surprise=(pl.col("a_surprise") + pl.col("b_surprise")).max() / 2,
        keys=pl.len(),
    )
    # One member in common of two long lists had many chances to be.
    chances = pl.col("a_size").cast(pl.Float64) * pl.col("b_size") / pl.col("keys") ** 2
    # But one name among a thing's further names is all that a match would show.
    a, b = agreed["a"], agreed["b"]
    renamed = (cells.named(a) & cells.other_names.gather(b)) | (cells.named(b) & cells.other_names.gather(a))
    in_matches = pl.when(renamed).then("rate").otherwise(pl.col("rate") ** 2 / chances)
    return agreed.select(
        *_COMPARED,
        weight=(pl.col("surprise") + in_matches.log()).clip(lower_bound=0),
        identity=-pl.col("lookalike_rate").log(),
        share=pl.col("keys") / pl.min_horizontal("a_size", "b_size"),
    )


def _disagreements(expected: pl.DataFrame) -> pl.DataFrame:
    in_matches, in_lookalikes = (1 - pl.col("rate")).log(), (1 - pl.col("rate") * pl.col("lookalike_rate")).log()
    return expected.select(*_COMPARED, weight=in_matches, identity=in_matches - in_lookalikes, share=0.0)


def _with_dependent(compared: pl.DataFrame, dependent: pl.DataFrame) -> pl.DataFrame:
    """Marks what is `implied`: where the address agrees, the phone's agreeing adds nothing."""
    whole = compared.with_row_index("row").filter(pl.col("share") == 1)
    implied = pl.repeat(False, len(compared), eager=True)
    for side in "ab":
        parents = whole.select("left", "right", parent=side).join(dependent, on="parent")
        following = whole.select("row", "left", "right", field=side).join(parents, on=["left", "right", "field"])
        implied.scatter(following["row"].unique(), True)
    return compared.with_columns(implied=implied)
