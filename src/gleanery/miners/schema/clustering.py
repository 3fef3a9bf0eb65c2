"""The default method: join the most alike groups of labels, in rounds, until none is more likely one than two."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from gleanery.link.cells import Floats, Ints
from gleanery.miners.schema.conflict import Conflicts
from gleanery.miners.schema.groups import Groups
from gleanery.miners.schema.similarity import LabelSimilarity, pair_codes

CONFLICT = 4.0
"""Scales the logarithm of the share of sources that do not keep two groups apart. If all do, nothing joins them."""

SLACK = 0.1
"""A pair may be joined in a round if it is within this many log-odds of the best that either group has."""

LARGE_GROUP = 30
"""A group with this many sources may take many labels in one round, as each hardly changes its profile."""


def join(groups: Groups, similarity: LabelSimilarity) -> None:
    """Join `groups` in place."""
    conflicts = Conflicts(groups.index)
    a, b = similarity.candidates
    scores = np.full(len(a), np.nan)
    while len(a):
        a, b, scores = _between_groups(groups.of, a, b, scores)
        stale = np.flatnonzero(np.isnan(scores))
        if len(stale):
            scores[stale] = similarity.signals(groups.of, a[stale], b[stale]).log_odds()
        for n in stale[scores[stale] > 0].tolist():
            apart = conflicts.between(groups.by_source[a[n]], groups.by_source[b[n]])
            scores[n] = scores[n] + CONFLICT * np.log(1 - apart) if apart < 1 and groups.may_join(a[n], b[n]) else -1
        chosen = np.array(list(_best_pairs(groups, a, b, scores)), dtype=np.int64)
        if not len(chosen):
            return
        signals = similarity.signals(groups.of, a[chosen], b[chosen])
        for n, edge in enumerate(chosen):
            groups.join(a[edge], b[edge], signals.in_words(n))
        changed = np.concatenate([a[chosen], b[chosen]])
        scores[np.isin(a, changed) | np.isin(b, changed)] = np.nan


def _between_groups(group_of: Ints, a: Ints, b: Ints, scores: Floats) -> tuple[Ints, Ints, Floats]:
    """Each pair of different groups once."""
    a, b = np.minimum(group_of[a], group_of[b]), np.maximum(group_of[a], group_of[b])
    kept = np.unique(pair_codes(a, b, len(group_of)), return_index=True)[1]
    kept = kept[a[kept] != b[kept]]
    return a[kept], b[kept], scores[kept]


def _best_pairs(groups: Groups, a: Ints, b: Ints, scores: Floats) -> Iterator[int]:
    """The pairs to join in this round. Each group is in at most one, unless it is a large group."""
    best = np.zeros(len(groups.of))
    for side in (a, b):
        np.maximum.at(best, side, scores)
    is_large = np.zeros(len(best), bool)
    is_large[[group for group, sources in groups.by_source.items() if len(sources) >= LARGE_GROUP]] = True
    best[is_large] = 0
    near = np.flatnonzero((scores > 0) & (scores >= np.maximum(best[a], best[b]) - SLACK))
    taken: set[int] = set()
    newcomers: dict[int, set[str]] = defaultdict(set)
    for n in near[np.argsort(-scores[near].round(6), kind="stable")].tolist():
        small, large = sorted((int(a[n]), int(b[n])), key=lambda group: len(groups.by_source[group]))
        if small in taken or small in newcomers or large in taken:
            continue
        if not is_large[large] or small in groups.names:
            if large not in newcomers:
                taken.update((small, large))
                yield n
        # Two labels of one source have not been compared with each other, so the second waits.
        elif newcomers[large].isdisjoint(groups.by_source[small]):
            newcomers[large].update(groups.by_source[small])
            taken.add(small)
            yield n
