"""A profile of every label, and the comparison of groups of labels by their pooled profiles."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from gleanery.link.cells import Cells, Floats, Ints
from gleanery.miners.schema import agreement, features
from gleanery.miners.schema.label_index import LabelIndex, sample_size
from gleanery.miners.schema.scenes import neighbours
from gleanery.miners.schema.signals import MIN_SIGNAL, Signals
from gleanery.miners.schema.translation import groupings
from gleanery.miners.schema.vectors import Rows, dots, idf_weighted, lengths, matrix, nearest, unit
from gleanery.sampling import even_sample
from gleanery.text.fold import squash

SAMPLE = 150
"""Values sampled for each label."""

ALL_SAMPLED, FEWEST_SAMPLED = 300_000, 15
"""With thousands of labels: the sampled values in all, and the fewest for any label."""

CANDIDATES = 15
"""Each label is compared with this many of the most similar labels."""

MAX_FEATURE_LABELS = 400
"""A feature that more labels than this have is not used to find candidates."""

CONSTANT_VALUE_FACTOR = 0.7
"""Lowers the values' similarity if a label always has the same word, which unrelated labels may have too."""


class LabelSimilarity:
    """Compares groups of labels. `things` says which records are about one thing."""

    def __init__(self, index: LabelIndex, things: Sequence[int], cells: Cells) -> None:
        size = len(index)
        pairs = agreement.pairs_about_one_thing(index, things)
        paired = set(pairs["left"].to_list() + pairs["right"].to_list())
        most = sample_size(ALL_SAMPLED, int((index.counts > FEWEST_SAMPLED).sum()), FEWEST_SAMPLED, SAMPLE)
        sampled = [sorted(paired.intersection(found).union(even_sample(found, most))) for found in index.records_with]
        values = features.Values(index, sampled)
        self._label_weight = np.log2(2 + np.minimum(index.counts, SAMPLE))
        self._spelling = idf_weighted(matrix(features.spelling(index.fields), size))
        self._words = idf_weighted(_shares(values.words(), size))
        self._constancy = np.asarray(self._words.power(4).sum(axis=1))
        self._kinds = unit(_shares(values.kinds(), size))
        self._sizes = unit(_shares(values.sizes(), size))
        self._before, self._after = neighbours(index)
        self._amounts, self._flags = values.share_of("amount"), values.share_of("flag")
        self._agreed, self._possible = agreement.beyond_chance(values.fact_features(paired), pairs, size)
        textual = np.flatnonzero(values.share_of("letters") > 0.5).tolist()
        keys = _keys(index, cells, paired).filter(pl.col("field").is_in(textual))
        grouped = groupings(keys, pairs, self._words, values.scripts())
        self._grouped, self._grouped_possible = grouped.multiply(self._possible), (grouped > 0).multiply(self._possible)
        spellings = pl.Series([squash(label) or label for _, label in index.fields]).rank("dense").to_numpy()
        self.candidates = a, b = self._candidates(spellings)
        """Two arrays: the pairs of labels that have something in common."""
        self._candidates_spelling = np.where(spellings[a] == spellings[b], 1, dots(self._spelling, a, b))

    def signals(self, group_of: Ints, a: Ints, b: Ints) -> Signals:
        """The evidence for each pair of groups `a[i]` and `b[i]`. A group's id is one of its labels."""
        wanted = np.flatnonzero(np.isin(group_of, np.concatenate([a, b])))
        members = csr_array((np.ones(len(wanted)), (group_of[wanted], wanted)), shape=(len(group_of),) * 2)
        pooled = csr_array(
            members.multiply(self._label_weight).multiply(1 / (members @ self._label_weight).clip(min=1)[:, None])
        )

        def cosine(rows: Rows) -> Floats:
            rows = pooled @ rows
            length = lengths(rows).clip(min=1e-9)
            return np.asarray(dots(rows, a, b) / (length[a] * length[b]))

        def total(between_labels: Rows) -> Floats:
            return np.asarray((members @ between_labels @ members.T)[a, b], dtype=np.float64)

        def least(of_labels: Floats) -> Floats:
            return np.asarray(np.minimum((pooled @ of_labels)[a], (pooled @ of_labels)[b]))

        # Neighbours are compared by group, so each join makes the labels next to it more similar.
        groups = csr_array((np.ones(len(group_of)), (np.arange(len(group_of)), group_of)), shape=members.shape)
        possible = total(self._possible).clip(min=1e-9)
        return Signals(
            spelling=cosine(self._spelling),
            closest=self._closest(group_of, a, b),
            words=cosine(self._words) * (1 - (1 - CONSTANT_VALUE_FACTOR) * least(self._constancy)) ** 2,
            kind=cosine(self._kinds),
            sizes=cosine(self._sizes),
            amounts=least(self._amounts),
            flags=least(self._flags),
            scene=cosine(hstack([self._before @ groups, self._after @ groups], format="csr")),
            agreement=(total(self._agreed) / possible).clip(0, 1),
            grouping=total(self._grouped) / total(self._grouped_possible).clip(min=1e-9),
            things=possible,
        )

    def _candidates(self, spellings: Ints) -> tuple[Ints, Ints]:
        both = csr_array(hstack([self._spelling, self._words]))
        found = [nearest(rows, CANDIDATES, MIN_SIGNAL, MAX_FEATURE_LABELS) for rows in (self._spelling, both)]
        # The margin of 0.5 leaves out labels that agreed only once, by luck.
        found += [(self._agreed - MIN_SIGNAL * self._possible > 0.5).nonzero(), self._grouped.nonzero()]
        # `nearest` skips very common spellings. Chain the labels of each spelling, so they can still all join.
        order = np.argsort(spellings, kind="stable")
        for step in (1, 2, 4):
            same = spellings[order[step:]] == spellings[order[:-step]]
            found.append((order[step:][same], order[:-step][same]))
        a, b = (np.concatenate(side).astype(np.int64) for side in zip(*found, strict=True))
        return np.divmod(np.unique(pair_codes(a, b, len(order))[a != b]), len(order))

    def _closest(self, group_of: Ints, a: Ints, b: Ints) -> Floats:
        wanted = pair_codes(a, b, len(group_of))
        order = np.argsort(wanted)
        known = pair_codes(group_of[self.candidates[0]], group_of[self.candidates[1]], len(group_of))
        place = order[np.searchsorted(wanted[order], known).clip(max=len(a) - 1)]
        hit = wanted[place] == known
        closest = np.zeros(len(a))
        np.maximum.at(closest, place[hit], self._candidates_spelling[hit])
        return closest


def pair_codes(a: Ints, b: Ints, labels: int) -> Ints:
    """One number for each pair, whichever way round it is."""
    return np.asarray(np.minimum(a, b) * labels + np.maximum(a, b))


def _shares(cells: pl.DataFrame, labels: int) -> Rows:
    """For each label and feature, the root of the number of cells with it: a cosine of these is Bhattacharyya's."""
    counts = cells.group_by("field", "feature").agg(weight=pl.len().sqrt()).rename({"field": "row"})
    return matrix(counts.sort("row", "feature"), labels)


def _keys(index: LabelIndex, cells: Cells, records: set[int]) -> pl.DataFrame:
    """`record`, `field` and `feature` of some records' keys, with the labels numbered as in the index."""
    keys = cells.keys.filter(pl.col("record").is_in(sorted(records)))
    numbers = pl.Series([index.number.get(field) for field in cells.fields], dtype=pl.UInt32)
    return keys.select("record", field=numbers.gather(keys["field"]), feature="key").drop_nulls()
