"""Joins between pairs of records (`left`, `right`) and their cells: what both hold, and what both fill."""

import polars as pl

from gleanery.link.cells import Cells


def shared_keys(keys: pl.DataFrame, pairs: pl.DataFrame, same_field: bool = False) -> pl.DataFrame:
    """A row for each `key` that field `a` of `left` and field `b` of `right` both hold, with its other columns."""
    shared = pairs.select("left", "right")
    for side, field, on in (("left", "a", ["left"]), ("right", "b", ["right", "key"])):
        facts = pl.exclude("record", "field", "key", "small").name.prefix(f"{field}_")
        held = of_records(keys, pairs[side]).select(
            "key", facts, pl.col("record").alias(side), pl.col("field").alias(field)
        )
        shared = shared.join(held, on=on)
    return shared.filter(pl.col("a") == pl.col("b")) if same_field else shared


def both_filled(cells: Cells, pairs: pl.DataFrame, fields: pl.DataFrame) -> pl.DataFrame:
    """A row for each pair of records and each row of `fields` where `left` fills `a` and `right` fills `b`."""
    lefts = of_records(cells.filled, pairs["left"]).select(left="record", a="field")
    rights = of_records(cells.filled, pairs["right"]).select(right="record", b="field")
    pairs = pairs.select("left", "right", source=cells.sources(pairs["right"]))
    fields = fields.with_columns(source=cells.field_sources(fields["b"]))
    met = pairs.join(lefts, on="left").join(fields, on=["a", "source"])
    return met.join(rights, on=["right", "b"], how="semi").drop("source")


def both_ways(pairs: pl.DataFrame) -> pl.DataFrame:
    """Each pair as it is and turned round."""
    return pl.concat([pairs.select("left", "right"), pairs.select(left="right", right="left")])


def of_records(frame: pl.DataFrame, records: pl.Series) -> pl.DataFrame:
    """The rows of some records, found by bisection: a scan for each batch of pairs would be quadratic."""
    wanted = records.unique().sort()
    starts, ends = (frame["record"].search_sorted(wanted, side=side) for side in ("left", "right"))
    return frame[pl.int_ranges(starts, ends, eager=True).explode().drop_nulls()]
