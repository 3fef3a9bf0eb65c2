"""Training without labels: which fields of two sources hold the same thing, and how reliably.

The likeliest pairs of records in two sources stand for matches. The most alike within one source stand for lookalikes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from gleanery.link.cells import Cells
from gleanery.link.joins import both_filled, both_ways, of_records, shared_keys
from gleanery.text.keys import exact_key

SAMPLE = 200
"""Pairs of records that stand for two sources. A rate from them is within 0.07, nineteen times in twenty."""

ONE_KEY, TWO_KEYS = 0.9, 1.5
"""Weights of shared rare keys. One key may be chance, so a likely pair has two."""

MANY_NAMES = 10
"""Or it has only its name, if this many pairs of its two sources share one: so many are not mere namesakes."""

WHOLE = 0.7
"""A likely pair shares a name, or this much of all that one record has in common with the other's source.

A sequel shares only its crew. Measured on sources with no thing in common: 0.4 let ten times as many sequels through.
"""

ALIKE_AGREE = 0.9
"""How often two fields with one label are expected to agree."""

PRIOR_PAIRS = 3
"""How many pairs of records that expectation is worth."""

EXPECTED = 0.25
"""Fields that agree less often than this hold different things, and their differing means nothing."""

NOW_AND_THEN = 0.03
"""Fields that agree this often are still heard when they do, as a name and a list of other titles."""

LOOKALIKES = 0.1
"""The share of a source's records that, with the one most like each, show what different things may have in common."""

BATCH = 50_000
"""Pairs whose cells are joined at one time."""

SUREST = 0.98
"""No field is trusted to agree more often: every source has mistakes."""

DEPENDENT = 0.75
"""A field follows from another if it agrees in this share of the lookalikes that agree in the other."""

WIDEST = 12
"""The most telling agreements of two lookalikes, which are compared with each other."""

OTHER_NAME_RATE = 0.25
"""How often a field of further names is taken to have the name that another source uses."""


class Model(NamedTuple):
    """What was learned about the fields."""

    fields: pl.DataFrame
    """Fields `a` and `b` that agree, the `rate` at which they do, and whether they are `expected` to.

    `lookalike_rate` is how often they agree in things that are merely alike, as a film and its sequel are.
    """
    dependent: pl.DataFrame
    """Each `field` whose value goes with that of a `parent` in its source, as a family does with a genus."""


def train(cells: Cells, record_keys: pl.DataFrame, pairs: pl.DataFrame) -> Model:
    """The model, from the candidate `pairs` alone."""
    likely = both_ways(_likely(cells, record_keys, pairs))
    agreed = _counted(likely, lambda some: shared_keys(cells.keys, some).unique(["left", "right", "a", "b"]), "agreed")
    met = both_ways(pl.DataFrame({side: cells.sources(pairs[side]) for side in ("left", "right")})).unique()
    fields = agreed.join(_alike(cells, met), on=["a", "b"], how="full", coalesce=True).fill_null(0)
    fields = fields.filter((pl.col("agreed") > 1) | (pl.col("prior") > 0))
    trials = _counted(likely, lambda some: both_filled(cells, some, fields.select("a", "b")), "trials")
    fields = fields.join(trials, on=["a", "b"], how="left").fill_null(0)
    rate = (pl.col("agreed") + pl.col("prior") * ALIKE_AGREE) / (pl.col("trials") + pl.col("prior").clip(1))
    fields = fields.select("a", "b", rate=rate.clip(0, SUREST)).filter(pl.col("rate") >= NOW_AND_THEN)
    ours, theirs = cells.field_sources(fields["a"]), cells.field_sources(fields["b"])
    best = pl.any_horizontal(pl.col("rate") == pl.col("rate").max().over(*by) for by in (("a", theirs), ("b", ours)))
    fields = fields.with_columns(expected=best & (pl.col("rate") >= EXPECTED))
    fields = pl.concat([fields, _other_names(cells, met)]).group_by("a", "b").max()
    rates, dependent = _among_lookalikes(cells, pairs)
    lookalike_rate = (rates.gather(fields["a"]) + rates.gather(fields["b"])) / 2
    return Model(fields.with_columns(lookalike_rate=lookalike_rate), dependent)


def _counted(pairs: pl.DataFrame, compare: Callable[[pl.DataFrame], pl.DataFrame], name: str) -> pl.DataFrame:
    """For each two fields `a` and `b`, the rows that `compare` gives for all these pairs."""
    counts = (compare(pairs[n : n + BATCH]).group_by("a", "b").len(name) for n in range(0, len(pairs) or 1, BATCH))
    return pl.concat(counts).group_by("a", "b").sum()


def _among_lookalikes(cells: Cells, pairs: pl.DataFrame) -> tuple[pl.Series, pl.DataFrame]:
    """In the records of a source that are most alike: how often each field agrees, and which agree together."""
    pairs = pairs.filter("within").sort("weight", "left", "right", descending=True)
    source = cells.sources(pairs["left"])
    most = (LOOKALIKES * cells.sizes.gather(source)).clip(MANY_NAMES, SAMPLE)
    pairs = pairs.filter(pl.int_range(pl.len()).over(source) < most)
    own = pl.DataFrame(dict.fromkeys("ab", pl.int_range(len(cells.fields), dtype=pl.UInt32, eager=True)))
    agreed = shared_keys(cells.keys, pairs, same_field=True).select("left", "right", "a").unique()
    tried = both_filled(cells, pairs, own)
    # Two records that differ nowhere are one thing twice, and no lookalikes.
    differing = tried.join(agreed, on=["left", "right", "a"], how="anti")
    agreed, tried = (x.join(differing, on=["left", "right"], how="semi") for x in (agreed, tried))
    hits, trials = (np.bincount(x["a"].to_numpy(), minlength=len(own)) for x in (agreed, tried))
    return pl.Series((hits + 0.5) / (trials + 3)), _dependent(agreed.filter(~cells.named(agreed["a"])), pl.Series(hits))


def _dependent(agreed: pl.DataFrame, hits: pl.Series) -> pl.DataFrame:
    """A field's parent agrees less often than it does, or as often with a lower number. So there is no cycle."""
    agreed = agreed.with_columns(hits=hits.gather(agreed["a"])).filter(pl.col("hits") > 1).sort("hits", "a")
    agreed = agreed.with_columns(rank=pl.int_range(pl.len()).over("left", "right")).filter(pl.col("rank") < WIDEST)
    both = agreed.join(agreed.select("left", "right", "rank", field="a"), on=["left", "right"])
    both = both.filter(pl.col("rank") < pl.col("rank_right")).group_by("a", "field", "hits").len()
    return both.filter(pl.col("len") / (pl.col("hits") + 0.5) >= DEPENDENT).select("field", parent="a")


def _other_names(cells: Cells, met: pl.DataFrame) -> pl.DataFrame:
    """Pairs the names of each source with the other sources' fields such as "Original title" and "Also known as"."""
    fields = label_numbers(cells)
    names = fields.filter(cells.named(fields["field"])).select(a="field", left="source")
    others = fields.filter(cells.other_names).select(b="field", right="source")
    found = met.filter(pl.col("left") != pl.col("right")).join(others, on="right").join(names, on="left")
    ways = pl.concat([found.select("a", "b"), found.select(a="b", b="a")])
    return ways.with_columns(rate=OTHER_NAME_RATE, expected=False)


def _likely(cells: Cells, record_keys: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """A sample of the pairs that are surely about one thing, whatever their fields mean."""
    pairs = pairs.filter("best", ~pl.col("within"), pl.col("weight") >= ONE_KEY)
    sources = pl.DataFrame({side: cells.sources(pairs[side]) for side in ("left", "right")})
    pairs = pairs.with_columns(low=sources.min_horizontal(), high=sources.max_horizontal())
    evenly = pl.int_range(pl.len()) * SAMPLE % pl.len() < SAMPLE
    pairs = pairs.filter(evenly.over("low", "high", pl.col("weight") >= TWO_KEYS))
    pairs = pairs.drop("named")
    parts = (_shared_parts(cells, record_keys, pairs[n : n + BATCH]) for n in range(0, len(pairs) or 1, BATCH))
    found = pairs.join(pl.concat(parts), on=["left", "right"])
    named = pl.col("named").sum().over("low", "high")
    sure = pl.when(pl.col("weight") >= TWO_KEYS).then(pl.col("whole") | pl.col("named"))
    return found.filter(sure.otherwise(pl.col("named") & (named >= MANY_NAMES)))


def _shared_parts(cells: Cells, record_keys: pl.DataFrame, pairs: pl.DataFrame) -> pl.DataFrame:
    """For each pair, whether it shares a name (`named`), and whether it matches as a `whole`."""
    ways = both_ways(pairs)
    ours = of_records(record_keys, ways["left"])
    keys = ways.with_columns(source=cells.sources(ways["right"]))
    keys = keys.join(ours.select("key", "rarity", "named", left="record"), on="left")
    keys = keys.join(record_keys.filter(pl.col("key").is_in(keys["key"].implode())), on=["source", "key"], how="semi")
    keys = keys.join(ours.select("key", right="record", theirs="named"), on=["right", "key"], how="left")
    weight = (pl.col("rarity") * 1000).cast(pl.Int64)
    whole = (weight * pl.col("theirs").is_not_null()).sum() >= WHOLE * weight.sum()
    parts = keys.group_by("left", "right").agg(whole=whole, named=(pl.col("named") & pl.col("theirs")).any())
    parts = parts.with_columns(left=pl.min_horizontal("left", "right"), right=pl.max_horizontal("left", "right"))
    return parts.group_by("left", "right").agg(pl.all().any())


def _alike(cells: Cells, met: pl.DataFrame) -> pl.DataFrame:
    """Fields `a` and `b` with one label, in the sources `left` and `right` that have a candidate pair."""
    fields = label_numbers(cells)
    met = met.join(fields.select("label", a="field", left="source"), on="left")
    met = met.join(fields.select("label", b="field", right="source"), on=["right", "label"])
    return met.select("a", "b", prior=pl.lit(PRIOR_PAIRS))


def label_numbers(cells: Cells) -> pl.DataFrame:
    """Each `field`, its `source`, and a number for its `label`'s spelling."""
    labels = pl.Series("label", [exact_key(field.label) for field in cells.fields], dtype=pl.String)
    fields = labels.rank("dense").to_frame().with_row_index("field")
    return fields.with_columns(source=cells.field_sources(fields["field"]))
