"""Blocking: the few pairs of records that are worth comparing, found through the rare keys that they share."""

import numpy as np
import polars as pl

from gleanery.link.cells import Cells
from gleanery.link.chunks import PART, by_record, by_value, windowed

WINDOW = 20
"""A record meets this many of the others that have its key. So the work is linear in the number of keys."""

PER_SOURCE = 3
"""Candidates kept for a record in each other source: the match, and the lookalikes that it has to beat."""

PER_RECORD = 16
"""Candidates kept for a record in all. A thing in more sources than this is joined through its neighbours."""

ALL_CANDIDATES, FEWEST_PER_RECORD = 500_000, 4
"""Among very many records, each has its share of the first number, and at least the second."""

FEW_PAIRS = 10
"""Two sources are unrelated with fewer candidates than this, and than one in so many of the smaller one's records."""

COMPOUNDED = 3
"""The rarest of a record's common keys, which are also taken two at a time."""

BATCH = 100_000
"""Keys of records whose blocks are expanded at one time."""


def rarities(cells: Cells) -> pl.DataFrame:
    """`record`, `source`, `key`, whether it is `named`, and its `rarity` in that source, from 0 to 1."""
    record_keys = pl.concat(
        keys.with_columns(named=cells.named(keys["field"]))
        .group_by("record", "key", maintain_order=True)
        .agg(pl.col("named").any())
        for keys in by_record(cells.keys, PART)
    ).rechunk()
    record_keys = record_keys.with_columns(source=cells.sources(record_keys["record"]))
    rarity = 1 - pl.len().over("source", "key").log() / (pl.lit(cells.sizes).gather("source") + 1).log()
    return record_keys.with_columns(rarity=windowed(record_keys, "key", rarity.cast(pl.Float32)))


def candidates(record_keys: pl.DataFrame) -> pl.DataFrame:
    """Pairs `left` < `right` with the `weight` of their shared rare keys, and whether each is the other's `best`."""
    blocks = _blocks(record_keys)
    records = record_keys["record"][-1] + 1 if len(record_keys) else 1
    most = max(FEWEST_PER_RECORD, min(PER_RECORD, ALL_CANDIDATES // records))
    own = (part.sort("record", "place") for part in by_value(blocks, "record"))
    found = pl.concat(_nearest(mine, blocks, most) for part in own for mine in by_record(part, BATCH))
    del blocks
    ordered = found.with_columns(left=pl.min_horizontal("a", "b"), right=pl.max_horizontal("a", "b"))
    pairs = (
        part.group_by("left", "right").agg(pl.col("weight", "named").max(), best=pl.col("best").sum() == 2)
        for part in by_value(ordered, "left")
    )
    return pl.concat(pairs).sort("left", "right")


def related(cells: Cells, pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs that share a name, or whose sources have more in common than chance gives any two of many."""
    left, right = (cells.sources(pairs[side]) for side in ("left", "right"))
    fewer = pl.min_horizontal(cells.sizes.gather(left), cells.sizes.gather(right))
    between = pl.len().over(pl.min_horizontal(left, right), pl.max_horizontal(left, right))
    chance = (between < FEW_PAIRS) & (between < fewer / FEW_PAIRS) & (len(cells.sizes) > PER_RECORD)
    return pairs.with_columns(within=left == right).filter(pl.col("named") | pl.col("within") | ~chance)


def _blocks(record_keys: pl.DataFrame) -> pl.DataFrame:
    """The holders of each useful key, side by side, with the `first` and `last` place that each one meets."""
    shared = _shared(record_keys)
    compound = _shared(pl.concat(map(_compound_keys, by_record(shared, PART))))
    shared = pl.concat([shared, compound])
    # The least key is a MinHash: records that are alike fall near each other in a block that is wider than the window.
    least = np.full(shared["record"].to_numpy().max(initial=0) + 1, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(least, shared["record"].to_numpy(), shared["key"].to_numpy())
    found: list[pl.DataFrame] = []
    for part in by_value(shared, "key"):
        found.append(_placed(part.with_columns(likeness=least[part["record"].to_numpy()]), sum(map(len, found))))
    del shared, compound
    return pl.concat(found, rechunk=True)


def _shared(record_keys: pl.DataFrame) -> pl.DataFrame:
    return record_keys.with_columns(count=windowed(record_keys, "key", pl.len().over("key"))).filter(
        pl.col("count") > 1
    )


def _placed(shared: pl.DataFrame, offset: int) -> pl.DataFrame:
    once_a_source = pl.col("count") <= PER_SOURCE * pl.col("source").n_unique().over("key")
    blocks = shared.filter((pl.col("count") <= WINDOW) | once_a_source | pl.col("named").any().over("key"))
    place = pl.col("place").cast(pl.Int32)
    reach = pl.when(pl.col("count") <= WINDOW).then(WINDOW).otherwise(WINDOW // 2)
    return (
        blocks.sort("key", "likeness", "record")
        .with_row_index("place", offset)
        .select(
            "place",
            "record",
            "source",
            "rarity",
            "named",
            first=pl.max_horizontal(place.min().over("key"), place - reach),
            last=pl.min_horizontal(place.max().over("key"), place + reach),
        )
    )


def _compound_keys(shared: pl.DataFrame) -> pl.DataFrame:
    """Keys for two common keys together, such as a surname and a town: in a large table, neither is rare alone."""
    common = shared.filter(pl.col("count") > WINDOW).sort("record", "count", "key")
    common = common.filter(pl.int_range(pl.len()).over("record") < COMPOUNDED)
    both = common.join(common.select("record", other="key"), on="record").filter(pl.col("key") < pl.col("other"))
    return both.with_columns(key=pl.struct("key", "other").hash(), named=False).drop("other")


def _nearest(mine: pl.DataFrame, blocks: pl.DataFrame, most: int) -> pl.DataFrame:
    met = mine.select("rarity", "named", a="record", place=pl.int_ranges("first", pl.col("last") + 1)).explode("place")
    other = blocks.select("record", "source", "rarity")[met["place"]]
    met = met.with_columns(b=other["record"], source=other["source"], rarity=met["rarity"] * other["rarity"])
    # Whole numbers add up to the same in any order.
    weight = (pl.col("rarity") ** 2 * 1000).cast(pl.Int64).sum()
    pairs = (
        met.filter(pl.col("a") != pl.col("b")).group_by("a", "source", "b").agg(pl.col("named").any(), weight=weight)
    )
    pairs = pairs.sort("a", "weight", "b", descending=[False, True, False])
    pairs = pairs.with_columns(rank=pl.int_range(pl.len()).over("a", "source")).filter(pl.col("rank") < PER_SOURCE)
    pairs = pairs.filter(pl.int_range(pl.len()).over("a") < most)
    return pairs.select("a", "b", "named", pl.col("weight") / 1000, best=pl.col("rank") == 0)
