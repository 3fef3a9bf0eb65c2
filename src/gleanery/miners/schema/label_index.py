"""The labels of some records: which records have each, and the paper's label concurrence factor (section 5.1.1)."""

import sys
from collections import Counter
from collections.abc import Sequence

import numpy as np

from gleanery.link.cells import Field
from gleanery.link.record import Record
from gleanery.results import Value
from gleanery.sampling import even_sample

CONCURRENCE = 0.165
"""Labels that meet in more than this share of the rarer one's records differ. The paper has 0.15 and 0.18."""


def sample_size(budget: int, samples: int, least: int, most: int) -> int:
    """The size of each of many samples, so that together they stay near a budget."""
    return max(least, min(most, budget // max(1, samples)))


class LabelIndex:
    """Every (source, label), numbered in the order of first appearance."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.records = records
        records_with: dict[str, dict[str, list[int]]] = {}
        self.sources: list[str] = []
        """Each record's source."""
        self.synonyms: dict[tuple[str, ...], None] = {}
        for number, record in enumerate(records):
            self.sources.append(sys.intern(record.source))
            self.synonyms.update((tuple(group), None) for group in record.synonyms)
            by_label = records_with.setdefault(record.source, {})
            for label, value in record.values.items():
                found = by_label.setdefault(label, [])
                if value:
                    found.append(number)
        self.fields = [Field(source, label) for source, by_label in records_with.items() for label in by_label]
        self.number = {field: n for n, field in enumerate(self.fields)}
        self.records_with = [records_with[source][label] for source, label in self.fields]
        """For each label, the records that have a value under it, in order."""
        self.counts = np.array([len(found) for found in self.records_with], dtype=np.int64)
        self.sizes = Counter(self.sources)
        """The number of records of each source."""

    def __len__(self) -> int:
        return len(self.fields)

    def value(self, field: int, record: int) -> Value:
        return self.records[record].values.get(self.fields[field].label)

    def together(self, a: int, b: int, most: int) -> tuple[float, list[int]]:
        """The concurrence of two labels of a source, and the records with both, from `most` of the rarer one's."""
        if self.counts[a] > self.counts[b]:
            a, b = b, a
        tried = even_sample(self.records_with[a], most)
        both = [record for record in tried if self.value(b, record)]
        return len(both) / max(1, len(tried)), both
