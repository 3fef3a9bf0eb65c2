"""Clustering: from scored pairs of records to groups that are each about one thing, the surest joins first."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from gleanery.errors import InputError
from gleanery.link.cells import Cells
from gleanery.link.chunks import by_value

UNRELATED = 6.0
"""The log-odds that two candidates are unrelated, before their values are heard."""

MARGIN = 1.0
"""The log-odds by which one thing must beat both two unrelated things and two lookalikes. In doubt, rows stay apart."""

LEAST_SCORE = UNRELATED + MARGIN
"""The support that joins records. A name of its own is enough, and a date or a director is not."""


class Clusters:
    """Groups of records that only grow. A group is known by its first record."""

    def __init__(
        self, cells: Cells, same: Sequence[tuple[int, int]] = (), different: Sequence[tuple[int, int]] = ()
    ) -> None:
        self._group = np.arange(len(cells))
        self._confidence = np.ones(len(cells))
        self._source_of: list[int] = cells.source_of.tolist()
        self._alone = [frozenset([source]) for source in range(len(cells.sizes))]
        self._sources: dict[int, frozenset[int]] = {}
        self._different = np.array(different, dtype=np.int64).reshape(-1, 2)
        self._follow(same)

    def things(self) -> list[int]:
        """For each record, its group's number. Groups are numbered from 0 as they first appear."""
        return list(np.unique(self._group, return_inverse=True)[1].tolist())

    def confidences(self) -> list[float]:
        """For each group, the probability of its least sure join."""
        return list(self._confidence[np.unique(self._group)].round(4).tolist())

    def join(self, pairs: pl.DataFrame) -> Clusters:
        """Join in rounds. Two groups are judged by all the pairs between them, so no sparse record can bridge them."""
        pairs = pairs.select("left", "right", "support", "against", "identity", "name_odds", "repeat")
        while True:
            ends = pl.DataFrame({side: self._group[pairs[side].to_numpy()] for side in ("left", "right")})
            pairs = pairs.with_columns(a=ends.min_horizontal(), b=ends.max_horizontal())
            pairs = pairs.filter(pl.col("a") != pl.col("b"))
            groups = pl.concat(map(_joinable, by_value(pairs, "a")))
            # Ties fall in a scattered order, which lets a long chain of equals pair up in one round.
            scattered = (pl.col("a") * 40_503 + pl.col("b") * 65_599) % 104_729
            joins = self._surest(groups.sort("repeat", "score", scattered, "a", "b", descending=True))
            if not joins:
                return self
            self._apply(joins)

    def _follow(self, same: Iterable[tuple[int, int]]) -> None:
        for pair in same:
            a, b = sorted(self._group[list(pair)].tolist())
            self._apply([(a, b, 1.0)])
        for a, b in self._different.tolist():
            if self._group[a] == self._group[b]:
                raise InputError(f"records {a} and {b} are said to be both one thing and two")

    def _surest(self, groups: pl.DataFrame) -> list[tuple[int, int, float]]:
        """The groups that are each other's best. A source's records are two things, unless one repeats the other."""
        refused = set(map(tuple, np.sort(self._group[self._different]).tolist()))
        joins = []
        seen: set[int] = set()
        for a, b, repeat, probability in groups.select("a", "b", "repeat", "probability").iter_rows():
            if (a, b) not in refused and (repeat or self._sources_of(a).isdisjoint(self._sources_of(b))):
                if a not in seen and b not in seen:
                    joins.append((a, b, probability))
                    seen.update((a, b))
                elif not repeat:
                    seen.update((a, b))
        return joins

    def _sources_of(self, group: int) -> frozenset[int]:
        return self._sources.get(group) or self._alone[self._source_of[group]]

    def _apply(self, joins: list[tuple[int, int, float]]) -> None:
        for a, b, _ in joins:
            self._sources[a] = self._sources_of(a) | self._sources_of(b)
        kept, absorbed, probability = map(np.array, zip(*joins, strict=True))
        self._confidence[kept] = np.minimum.reduce([self._confidence[kept], self._confidence[absorbed], probability])
        renumbered = np.arange(len(self._group))
        renumbered[absorbed] = kept
        self._group = renumbered[self._group]


def _joinable(pairs: pl.DataFrame) -> pl.DataFrame:
    """The groups `a` and `b` that may be joined.

    The worst pair's disagreement counts as much as all the rest. The worst names count in full, or a source that
    translates them would bridge Phone 14 and Phone 15.
    """
    groups = pairs.group_by("a", "b").agg(
        pl.col("repeat").any(),
        score=(pl.col("support").max() - (pl.col("against").max() + pl.col("against").mean()) / 2).round(3),
        identity=((pl.col("identity") - pl.col("name_odds")).mean() + pl.col("name_odds").min()).round(3),
    )
    groups = groups.filter(pl.col("score") >= LEAST_SCORE, pl.col("identity") >= MARGIN)
    return groups.with_columns(probability=1 / (1 + (UNRELATED - pl.col("score")).exp() + (-pl.col("identity")).exp()))
