"""The log-odds that two records which agree well are one thing, and not lookalikes.

Lookalikes are a film and its sequel, two people at one address, or two sizes of one product. They may share every fact,
so facts count only up to a limit, and the names decide. What a difference of names means is learned for each two
sources: nothing where they translate, and much where they spell alike.
"""

import polars as pl

from gleanery.link.cells import Cells
from gleanery.link.names import Difference, difference
from gleanery.link.training import label_numbers

PRIOR = 1.6
"""Well supported pairs are matches five times as often as lookalikes, before names and overlap are heard."""

MOST_FROM_FACTS = 3.0
"""One lookalike in twenty shares all its facts, so no number of them is worth more than this."""

MOST_FROM_OVERLAP = 1.5
"""The most that the overlap of two sources adds or takes. It was set on parts of the films set."""

UNSEEN_DIFFERENCE = -4.5
"""For a difference of names that the two sources' matches do not show. It outweighs any facts."""

AMONG_LOOKALIKES = {
    Difference.ACCENTS: 0.02,
    Difference.SPELLING: 0.05,
    Difference.ADDED_WORDS: 0.2,
    Difference.OTHER_WORDS: 0.5,
}
"""How lookalikes' names differ. The rest differ by a number, which no habit of a source explains."""

COINCIDENCES = 0.3
"""Times the root of the unpaired records: pairs that agree well by luck. Generated sources of 99 ships have up to 3."""

FEW, RARE = 2, 0.06
"""Sources with labels of their own also name a thing in their own way now and then, as Burma and Myanmar: in more
pairs than the first number, and under the second share. Measured: 0.035 between two atlases."""

POOLED_PAIRS = 5
"""What two sources do with all the others counts as much as this many pairs of their own."""

BY_CATEGORIES = 2.5
"""Taken from the support of records with unrelated names that agree only where lookalikes do. A kind, a maker and a
year look rare one by one in a small source, but many things share all three."""

_SOURCES = ("low", "high")


def with_identity(cells: Cells, scored: pl.DataFrame, least_score: float) -> pl.DataFrame:
    """Adds the log-odds as `identity`, the names' part as `name_odds`, and whether the two are a `repeat`."""
    left, right = (cells.sources(scored[side]) for side in ("left", "right"))
    scored = scored.hstack(_differences(cells, scored)).with_columns(
        low=pl.min_horizontal(left, right),
        high=pl.max_horizontal(left, right),
        strong=pl.col("support") - pl.col("against") >= least_score,
    )
    within = pl.col("low") == pl.col("high")
    # A further name may be the name of a part or a predecessor, so it does not excuse another number.
    renamed = (pl.col("other_name") | pl.col("shared")) & ~within & pl.col("difference").ne_missing(Difference.NUMBER)
    scored = scored.with_columns(other_name=renamed)
    scored = scored.join(_name_odds(cells, scored), on=[*_SOURCES, "difference"], how="left", maintain_order="left")
    same_name, nameless = (
        pl.col("difference").eq_missing(Difference.NONE) | pl.col("other_name"),
        pl.col("difference").is_null(),
    )
    name_odds = pl.when(same_name | nameless).then(0).otherwise(pl.col("name_odds").fill_null(UNSEEN_DIFFERENCE))
    facts = pl.col("facts") + _overlap(cells, scored)
    identity = (
        pl.when(same_name & (pl.col("differing") == 0))
        .then(pl.max_horizontal(pl.col("same_name") + facts, MOST_FROM_FACTS))
        .when(same_name)
        .then(pl.col("same_name") + facts)
        .otherwise(name_odds + facts.clip(None, MOST_FROM_FACTS))
    )
    unrelated_names = pl.col("difference").eq_missing(Difference.OTHER_WORDS) & ~same_name
    untelling = (1 - pl.col("facts") / MOST_FROM_FACTS).clip(0, 1)
    return scored.with_columns(
        identity=(PRIOR + identity).round(3),
        name_odds=name_odds,
        support=pl.col("support") - BY_CATEGORIES * unrelated_names * untelling,
        repeat=within & (same_name | nameless) & (pl.col("differing") == 0),
    )


def _differences(cells: Cells, scored: pl.DataFrame) -> pl.DataFrame:
    """For each pair, the `difference` of their first names or null, and whether any two of their names are `shared`."""

    def compared(ours: str, theirs: str) -> tuple[int | None, bool]:
        if not (ours and theirs):
            return None, False
        first, *further = (difference(a, b) for a in ours.split("\n") for b in theirs.split("\n"))
        return first.value, Difference.NONE in further

    found = list(
        map(compared, *(cells.names.gather(scored[side]).to_list() for side in ("left", "right")), strict=True)
    )
    return pl.DataFrame(found, schema={"difference": pl.Int32, "shared": pl.Boolean}, orient="row")


def _name_odds(cells: Cells, scored: pl.DataFrame) -> pl.DataFrame:
    """For two sources and a `difference`, its `name_odds`: how much commoner it is in matches than in lookalikes.

    The best pairs of two sources are a mixture of both. A difference is a habit of the sources only as far as it is
    commoner among them than lookalikes can explain, or as a further name confirms it.
    """
    strong = scored.filter("strong").drop_nulls("difference")
    best = _best_pairs(strong.filter(pl.col("low") != pl.col("high")))
    counts = best.group_by(*_SOURCES, "difference").agg(pl.len().cast(pl.Int64), confirmed=pl.col("other_name").sum())
    counts = counts.with_columns(pairs=pl.col("len").sum().over(_SOURCES))
    kinds = pl.DataFrame(
        [(kind.value, share) for kind, share in AMONG_LOOKALIKES.items()],
        schema={"difference": pl.Int32, "usual": pl.Float64},
        orient="row",
    )
    counts = (
        counts.select(*_SOURCES, "pairs")
        .unique()
        .join(kinds, how="cross")
        .join(counts.drop("pairs"), on=[*_SOURCES, "difference"], how="left")
    )
    twins = _twins(cells, strong)
    for side in _SOURCES:
        counts = counts.join(
            twins.rename({"source": side, "twins": f"{side}_twins"}), on=[side, "difference"], how="left"
        )
    counts = counts.join(_shared_labels(cells, counts.select(_SOURCES).unique()), on=_SOURCES, how="left").fill_null(0)
    # Sources with the same labels are in one language, and then up to half of the pairs may be lookalikes.
    explained = pl.col("usual") * (1 + pl.col("shared_labels")) / 2 + pl.col("low_twins") + pl.col("high_twins")
    # One pair is no habit, and large sources have a few more by chance.
    fewer = pl.min_horizontal(cells.sizes.gather(counts[side]) for side in _SOURCES).cast(pl.Int64)
    beyond_chance = pl.col("len") - 1 - COINCIDENCES * (fewer - pl.col("pairs")).clip(0).sqrt()
    excess = (beyond_chance / pl.col("pairs") - explained).clip(0) / (1 - explained).clip(0.1)
    confirmed = (pl.col("confirmed") + POOLED_PAIRS * _pooled(counts)) / (pl.col("pairs") + POOLED_PAIRS)
    rare = (pl.col("len") - FEW) / pl.col("pairs") - pl.col("low_twins") - pl.col("high_twins")
    rare = pl.when(pl.col("len") <= RARE * pl.col("pairs")).then(rare * (1 - pl.col("shared_labels")))
    in_matches = pl.max_horizontal(excess, confirmed, rare)
    counts = counts.with_columns(name_odds=(in_matches / pl.col("usual")).log().clip(UNSEEN_DIFFERENCE, 0))
    # Where names are translated, any lesser difference is as likely.
    translated = pl.col("name_odds").filter(pl.col("difference") == Difference.OTHER_WORDS).first().over(_SOURCES)
    return counts.select(*_SOURCES, "difference", name_odds=pl.max_horizontal("name_odds", translated))


def _pooled(counts: pl.DataFrame) -> pl.Series:
    """For each row, how often its two sources show that difference, confirmed, against any source."""
    ends = pl.concat(counts.select("difference", "confirmed", "pairs", source=side) for side in _SOURCES)
    habit = ends.select(pl.col("confirmed").sum().truediv(pl.col("pairs").sum()).over("source", "difference"))
    return (habit.to_series()[: len(counts)] + habit.to_series()[len(counts) :]) / 2


def _best_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs in which each record is the other's best in its source."""
    pairs = pairs.sort(pl.col("against") - pl.col("support"), "left", "right").with_row_index("pair")
    ends = pl.concat(pairs.select("pair", *_SOURCES, record=side) for side in ("left", "right"))
    firsts = ends.group_by("record", *_SOURCES).agg(pl.col("pair").min())
    return pairs.join(firsts.filter(pl.col("pair").is_duplicated()), on="pair", how="semi")


def _twins(cells: Cells, strong: pl.DataFrame) -> pl.DataFrame:
    """For each `source` and `difference`, the share of its records with a twin: another name, and the same facts."""
    twins = strong.filter(pl.col("low") == pl.col("high"), pl.col("differing") == 0)
    counts = twins.group_by("difference", source="low").agg(records=pl.col("left").append(pl.col("right")).n_unique())
    return counts.select("source", "difference", twins=pl.col("records") / cells.sizes.gather(counts["source"]))


def _shared_labels(cells: Cells, sources: pl.DataFrame) -> pl.DataFrame:
    """For each two sources, the share of the narrower one's labels that both have, besides that of the names."""
    labels = label_numbers(cells)
    labels = labels.filter(~cells.named(labels["field"])).select("label", "source", width=pl.len().over("source"))
    both = sources.join(labels.rename({"source": "low"}), on="low")
    both = both.join(labels.rename({"source": "high"}), on=["high", "label"])
    return both.group_by(_SOURCES).agg(shared_labels=pl.len() / pl.min_horizontal("width", "width_right").first())


def _overlap(cells: Cells, scored: pl.DataFrame) -> pl.Series:
    """For each pair, the log-odds that one source has a thing of the other at all. If not, a lookalike comes first."""
    sure = pl.col("strong") & (pl.col("facts") + pl.col("same_name") >= MOST_FROM_OVERLAP)
    fewer = pl.min_horizontal(cells.sizes.gather(scored["low"]), cells.sizes.gather(scored["high"]))
    share = ((sure.sum().over(_SOURCES) + 1) / (fewer + 2)).clip(0, 1)
    return scored.select((share / (1 - share)).log().clip(-MOST_FROM_OVERLAP, MOST_FROM_OVERLAP)).to_series()
