"""Labels that one record gives side by side, with different values, mean different things."""

from collections.abc import Mapping, Sequence

from gleanery.miners.schema.label_index import CONCURRENCE, LabelIndex
from gleanery.results import Value, members
from gleanery.text.compare import leading_meaning, match_keys, sigil
from gleanery.text.dates import Date

SAMPLED_RECORDS = 40
"""Records in which two labels are looked for."""

REPEATS = 0.8
"""Labels whose values are the same in this share of their records are one fact, given twice."""

HALF_WEIGHT_RECORDS = 5
"""A label with this many records has half the weight of a very common one."""

LABELS_PER_SOURCE = 3
"""How many of a group's labels in one source are checked, the commonest first."""


class Conflicts:
    """How far concurrence keeps two groups of labels apart."""

    def __init__(self, index: LabelIndex) -> None:
        self._index = index
        self._known: dict[tuple[int, int], float] = {}
        self._weight = [count / (count + HALF_WEIGHT_RECORDS) + 1e-3 for count in index.counts.tolist()]

    def between(self, ours: Mapping[str, Sequence[int]], theirs: Mapping[str, Sequence[int]]) -> float:
        """The share of the smaller group's sources that keep the two apart. A group is its labels by source."""
        if len(ours) > len(theirs):
            ours, theirs = theirs, ours
        weight = self._weight
        apart = sum(
            max(
                self._of_labels(a, b) * min(weight[a], weight[b])
                for a in labels[:LABELS_PER_SOURCE]
                for b in theirs[source][:LABELS_PER_SOURCE]
            )
            for source, labels in ours.items()
            if source in theirs
        )
        return apart and apart / min(sum(weight[labels[0]] for labels in group.values()) for group in (ours, theirs))

    def _of_labels(self, a: int, b: int) -> float:
        pair = min(a, b), max(a, b)
        if pair not in self._known:
            concurrence, both = self._index.together(*pair, SAMPLED_RECORDS)
            self._known[pair] = 0.0 if self._repeat(a, b, both) else min(1.0, concurrence / CONCURRENCE) ** 2
        return self._known[pair]

    def _repeat(self, a: int, b: int, records: list[int]) -> bool:
        """Whether the two say the same in these records, and not merely because neither ever changes."""
        seen, differ = set(), 0
        for record in records:
            ours, theirs = (_keys(self._index.value(field, record)) for field in (a, b))
            differ += not ours or not (ours <= theirs or theirs <= ours) or not theirs
            seen.add(frozenset(ours))
            if differ > (1 - REPEATS) * len(records):
                return False
        return len(seen) > 2


def _keys(value: Value) -> set[str]:
    """A cell's loose keys, made stricter: a year beside a date is another column, and so is ".pe" beside "PE"."""
    return {
        sigil(text) + key
        for text in members(value)
        for key in match_keys(text)[isinstance(leading_meaning(text), Date) :]
    }
