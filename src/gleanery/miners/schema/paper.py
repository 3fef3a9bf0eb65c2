"""`--method paper`: candidate types from the two factors (section 5.1), then the global schema (section 5.2)."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from gleanery.link.record import NAME, Record
from gleanery.miners.schema import agreement
from gleanery.miners.schema.groups import Groups
from gleanery.miners.schema.label_index import CONCURRENCE, LabelIndex
from gleanery.miners.schema.scenes import Classifier
from gleanery.results import Value, members
from gleanery.text.fold import squash

FREQUENT = 0.005
"""Only labels of more than this share of the records are classified (section 6.3.1)."""

OVERLAP = 0.75
"""Records with one name are one entity if more than this share of the smaller one's values are shared (6.3.2)."""

SAME_VALUE = 0.83
"""Labels with the same value for more than this share of entities mean the same. The paper has 0.82 and 0.84."""

PROBABLE = 0.5
"""The mean probability at which labels join a type. The paper does not give it: this is more likely than not."""

NAMESAKES = 50
"""The earlier records with its name that a record is compared with."""


def same_entities(records: Sequence[Record]) -> list[int]:
    """For each record, the number of its entity."""
    things = list(range(len(records)))
    earlier: dict[str, list[tuple[int, set[str]]]] = {}
    for number, record in enumerate(records):
        if name := _text(record.values.get(NAME)):
            values = {_text(value) for value in record.values.values() if value}
            for other, theirs in earlier.setdefault(name, [])[-NAMESAKES:]:
                if len(values & theirs) > OVERLAP * min(len(values), len(theirs)):
                    things[number] = things[other]
            earlier[name].append((number, values))
    numbers: dict[int, int] = {}
    return [numbers.setdefault(thing, len(numbers)) for thing in things]


def join(groups: Groups, things: Sequence[int]) -> None:
    """Join `groups` in place. To the paper, a label is its spelling, whichever source uses it."""
    index = groups.index
    spellings = [squash(field.label) or field.label for field in index.fields]
    first: dict[str, int] = {}
    frequency: Counter[str] = Counter()
    for n, spelling in enumerate(spellings):
        groups.join(first.setdefault(spelling, n), n, "the same spelling")
        frequency[spelling] += len(index.records_with[n])
    frequent = [n for n, spelling in enumerate(spellings) if frequency[spelling] > FREQUENT * len(index.records)]
    _join_by_values(groups, things, {n: first[spellings[n]] for n in frequent})
    records = {
        g: {r for n in groups.labels(g) for r in index.records_with[n]} for g in set(groups.of[frequent].tolist())
    }
    _classify(groups, sorted(records, key=lambda group: (-len(records[group]), group)), _Concurrent(index, spellings))


def _text(value: Value) -> str:
    return squash(" ".join(members(value)))


def _join_by_values(groups: Groups, things: Sequence[int], spelled_as: dict[int, int]) -> None:
    """The same entity-value factor, and its transitive closure."""
    index = groups.index
    pairs = agreement.pairs_about_one_thing(index, things)
    paired = set(pairs["left"].to_list() + pairs["right"].to_list())
    rows = [
        (record, label, _text(index.value(n, record)), 1.0)
        for n, label in spelled_as.items()
        for record in sorted(paired.intersection(index.records_with[n]))
    ]
    columns = {"record": pl.UInt32, "field": pl.UInt32, "feature": pl.String, "weight": pl.Float64}
    cells = pl.DataFrame(rows, schema=columns, orient="row")
    agreed, tried = agreement.overlap(cells, pairs, len(index)), agreement.trials(cells, pairs, len(index))
    for a, b in sorted(zip(*(agreed > SAME_VALUE * tried).nonzero(), strict=True)):
        groups.join(a, b, f"the same value for {agreed[a, b]:.0f} of {tried[a, b]:.0f} pairs of records")


class _Concurrent:
    """The label concurrence factor over all sources, for groups: they differ if any two of their labels do."""

    def __init__(self, index: LabelIndex, spellings: list[str]) -> None:
        self._spellings = spellings
        self._records_with: dict[str, set[int]] = {}
        for spelling, records_with in zip(spellings, index.records_with, strict=True):
            self._records_with.setdefault(spelling, set()).update(records_with)

    def __call__(self, ours: list[int], theirs: list[int]) -> bool:
        a, b = ([self._records_with[s] for s in {self._spellings[n] for n in labels}] for labels in (ours, theirs))
        return any(len(x & y) > CONCURRENCE * min(len(x), len(y)) for x in a for y in b)


def _classify(groups: Groups, commonest_first: list[int], differ: _Concurrent) -> None:
    """Algorithms 2 and 3. A type's id is one of its labels."""

    def labels(label: int) -> list[int]:
        return groups.labels(int(groups.of[label]))

    types: list[int] = []
    waiting: list[int] = []
    for group in commonest_first:
        (types if all(differ(labels(group), labels(other)) for other in types) else waiting).append(group)
    classifier = Classifier(groups.index)
    for group in waiting:
        probability, best = classifier.likeliest(labels(group), [labels(known) for known in types])
        if probability >= PROBABLE and not differ(labels(group), labels(types[best])):
            groups.join(types[best], group, f"scenes like that type's, with probability {probability:.2f}")
        if groups.of[group] != groups.of[types[best]]:
            types.append(group)
