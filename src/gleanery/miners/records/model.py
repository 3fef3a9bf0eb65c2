"""The entity model: the labels known so far, the queries that they make, and when there are enough."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations, islice, pairwise, product
from typing import Final

from msgspec import Struct, structs

from gleanery.page.pairs import Box, Pair, loose_key
from gleanery.results import Query

# These five are the paper's.
QUERY_SIZE: Final = 4
REGION_SHARE: Final = 0.7
"""The share of a query's labels that a data region must hold."""
FREQUENT: Final = 0.005
"""The share of records that a label must be on to join the model."""
ENOUGH_RECORDS: Final = 300
ENOUGH_ROUNDS: Final = 7

TYPICAL: Final = 0.2
"""The share of a site's records that a label must be on to vouch for a region. At 0.005, people led on to albums."""
MAX_VALUES: Final = 2000
"""The model goes with every task. The values that sites share are common ones, and so come early."""
MAX_QUERIES: Final = 50
"""More than one round of a harvest asks."""
QUERY_LABELS: Final = 7
"""A site's commonest labels that queries are made of: 35 sets of four."""


def least_labels(attributes: int) -> int:
    """How many labels make a data region, for queries drawn from so many attributes."""
    return math.ceil(REGION_SHARE * min(attributes, QUERY_SIZE))


def least_core(attributes: int) -> int:
    """How many of the labels that a site is known to use show the same kind. Without, Year and Title lead anywhere."""
    return (min(attributes, QUERY_SIZE) + 1) // 2


def attributes_in(box: Box, kinds: Mapping[str, Hashable]) -> set[Hashable]:
    """The attributes that a box has a value for. `kinds` maps keys to attributes.

    A menu has labels in the place of values. A cell such as "Capital / and largest city" is known by its first text.
    """
    pairs = (pair for pair in box.pairs if _has_value(pair, kinds))
    keys = (key for pair in pairs for key in (pair.key, box.layout == "cells" and _first_key(pair)))
    return {kinds[key] for key in keys if key and key in kinds}


def _has_value(pair: Pair, kinds: Mapping[str, Hashable]) -> bool:
    """A value that a script was to fill in is lost, but still shows what the page is about."""
    return loose_key(pair.members[0]) not in kinds if pair.members else any("{{" in node.text for node in pair.span)


def _first_key(pair: Pair) -> str:
    return loose_key(next(pair.label.stripped_strings, "")) if len(pair.path) == 1 else ""


class Model(Struct, frozen=True):
    """What a worker needs to know a region of the wanted kind."""

    seeds: dict[str, int]
    """The key of each of the user's labels, and the number of its attribute."""
    learned: frozenset[str] = frozenset()
    """The keys of the frequent labels."""
    type: str | None = None
    paper: bool = False
    values: frozenset[tuple[int, str]] = frozenset()
    """Some of the words that the sites read so far give for each of the user's attributes, as keys."""

    @property
    def counts_values(self) -> bool:
        """Whether familiar values may stand in for one of the user's labels. Two of those must be left."""
        return bool(self.values) and self.least > least_core(QUERY_SIZE)

    @property
    def least(self) -> int:
        """How many of the user's labels make a data region."""
        return least_labels(len(set(self.seeds.values())) or QUERY_SIZE)

    @property
    def keys(self) -> frozenset[str]:
        """The keys of all the model's labels."""
        return self.learned.union(self.seeds)

    def knowing(self, values: Iterable[tuple[int, str]]) -> Model:
        """With more `values`, while there is room."""
        new = islice((value for value in values if value not in self.values), MAX_VALUES - len(self.values))
        return self if self.paper else structs.replace(self, values=self.values.union(new))

    def grown(self, sites: Sequence[Sequence[Sequence[str]]]) -> Model:
        """With the labels that are frequent in these sites' records, and by default also typical of a site."""
        labels = set(frequent([record for records in sites for record in records]))
        if not self.paper:
            labels &= {label for records in sites for label in frequent(records, TYPICAL)}
            # A letter or a number counts off items, on any page.
            labels = {label for label in labels if len(loose_key(label)) > 1 or not label.isascii()}
        return structs.replace(self, learned=frozenset(map(loose_key, labels)) - {""})


def initial(attributes: list[list[str]], type: str | None, paper: bool) -> Model:
    """The model that the user gave. Labels that differ only in spelling count once."""
    seeds: dict[str, int] = {}
    for number, group in enumerate(attributes):
        keys = [loose_key(label) for label in group]
        seeds |= dict.fromkeys(keys, next((seeds[key] for key in keys if key in seeds), number))
    return Model(seeds, type=type, paper=paper)


def frequent(records: Sequence[Sequence[str]], share: float = FREQUENT) -> list[str]:
    """The labels that belong in the model, commonest first. A record is given as its labels."""
    counts = Counter(label for labels in records for label in labels)
    return [label for label, count in counts.most_common() if count > share * len(records)]


def has_enough(records: Sequence[Sequence[str]], growth: Sequence[int]) -> bool:
    """The stopping rules: the latest 300 records brought no frequent label, or seven rounds brought fewer records."""
    earlier = {label for labels in records[:-ENOUGH_RECORDS] for label in labels}
    if earlier and earlier.issuperset(frequent(records)):
        return True
    gains = [after - before for before, after in pairwise([0, *growth])][-ENOUGH_ROUNDS:]
    return len(gains) == ENOUGH_ROUNDS and sum(gains) < ENOUGH_RECORDS


def queries(attributes: list[list[str]], type: str | None, sites: Sequence[Sequence[Sequence[str]]]) -> list[Query]:
    """Queries of four labels: the user's, then those that go together on each site, whose records `sites` has."""
    size = min(len(attributes), QUERY_SIZE)
    given = (labels for groups in combinations(attributes, size) for labels in product(*groups) if labels)
    extra = (type,) if type and size < QUERY_SIZE else ()
    found = [(*labels, *extra) for labels in islice(given, MAX_QUERIES)]
    ranked: list[tuple[int, int, tuple[str, ...]]] = []
    for records in sorted(sites, key=len, reverse=True)[:MAX_QUERIES]:
        sets = combinations(frequent(records)[:QUERY_LABELS], QUERY_SIZE)
        ranked += [(turn, -len(records), labels) for turn, labels in enumerate(sets)]
    distinct: dict[frozenset[str], tuple[str, ...]] = {}
    for labels in found + [labels for *_, labels in sorted(ranked)]:
        distinct.setdefault(frozenset(map(loose_key, labels)), labels)
    return [Query(labels, expand=True) for labels in islice(distinct.values(), MAX_QUERIES)]
