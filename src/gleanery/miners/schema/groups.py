"""Labels in groups that only grow, with the reason for each label's place, and the user's decisions."""

from collections import Counter

import numpy as np

from gleanery.link.cells import Field
from gleanery.link.record import NAME
from gleanery.miners.schema.label_index import LabelIndex
from gleanery.miners.schema.model import Schema
from gleanery.text.fold import squash


class Groups:
    """At first, what the user decided, and every other label alone. A group's id is one of its labels."""

    def __init__(self, index: LabelIndex, decided: Schema | None = None) -> None:
        self.index = index
        self.of = np.arange(len(index))
        self.by_source = {n: {field.source: [n]} for n, field in enumerate(index.fields)}
        """Each group's labels in each source, the commonest first."""
        self._commonest = list(range(len(index)))
        self.why: dict[int, str] = {}
        self.names: dict[int, str] = {}
        """The groups that the user's schema names. No two of them are ever joined."""
        self.synonyms = list(index.synonyms)
        self._taken_out: set[int] = set()
        if decided:
            self._follow(decided)
        self._join_spelled_as([(NAME,)], "the name of the thing", exactly=True)
        self._join_spelled_as([group for group in self.synonyms if len(group) > 1], "you gave these as synonyms")

    def labels(self, group: int) -> list[int]:
        """A group's labels, the commonest first."""
        return sorted((n for labels in self.by_source[group].values() for n in labels), key=self._commonest_first)

    def may_join(self, a: int, b: int) -> bool:
        """Whether the user's decisions allow it."""
        return not any(x in self.names and (y in self.names or y in self._taken_out) for x, y in ((a, b), (b, a)))

    def join(self, a: int, b: int, reason: str, *, cite: bool = True) -> int:
        """Make one group of those that labels `a` and `b` are in. `reason` goes to the labels that were alone."""
        a, b = int(self.of[a]), int(self.of[b])
        if a == b or not self.may_join(a, b):
            return a
        for alone, other in ((a, b), (b, a)):
            if alone not in self.why:
                source, label = self.index.fields[self._commonest[other]]
                self.why[alone] = f"with {label!r} of {source}: {reason}" if cite else reason
        if len(self.by_source[a]) < len(self.by_source[b]):
            a, b = b, a
        self._commonest[a] = min(self._commonest[a], self._commonest[b], key=self._commonest_first)
        for source, labels in self.by_source.pop(b).items():
            self.of[labels] = a
            self.by_source[a][source] = sorted(self.by_source[a].get(source, []) + labels, key=self._commonest_first)
        if b in self.names:
            self.names[a] = self.names.pop(b)
        if b in self._taken_out:
            self._taken_out.add(a)
        return a

    def _commonest_first(self, label: int) -> tuple[int, int]:
        return -len(self.index.records_with[label]), label

    def _follow(self, decided: Schema) -> None:
        for attribute in decided.attributes:
            present = [self.index.number.get(Field(x.source, x.label)) for x in attribute.labels]
            if labels := [n for n in present if n is not None]:
                self.why |= dict.fromkeys(labels, "your schema says so")
                for label in labels:
                    self.join(labels[0], label, "")
                self.names[int(self.of[labels[0]])] = attribute.name
        listed = Counter(source for source, _ in decided.names())
        edited = {source for source, labels in decided.sources.items() if listed[source] < labels}
        self._taken_out = {n for n, field in enumerate(self.index.fields) if field.source in edited} - set(self.why)

    def _join_spelled_as(self, spellings: list[tuple[str, ...]], reason: str, *, exactly: bool = False) -> None:
        key = str if exactly else squash
        by_spelling: dict[str, list[int]] = {}
        for n, field in enumerate(self.index.fields):
            by_spelling.setdefault(key(field.label), []).append(n)
        for group in spellings:
            labels = [n for spelling in group for n in by_spelling.get(key(spelling), [])]
            for label in labels:
                self.join(labels[0], label, reason, cite=False)
