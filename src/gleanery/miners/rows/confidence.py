"""From extractions to rows, and the confidence of rows and patterns.

After Snowball: a pattern's agreement is the share of its rows, of those whose key is known from elsewhere, that agree.
A row's confidence combines its patterns' as independent evidence.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import prod
from typing import Final, NamedTuple

from gleanery.matching import columns
from gleanery.matching.columns import Relation
from gleanery.miners.rows.extractions import Extraction
from gleanery.miners.rows.groups import Group, join, join_foreign
from gleanery.results import MIN_CONFIDENCE
from gleanery.templates.fields import Cell, Cells
from gleanery.text.keys import typed_key

TRUSTED: Final = 0.7
"""The confidence from which a row may teach."""
EXAMPLE_WEIGHT: Final = 2
"""Agreeing with a row that the user gave counts for this many."""
NAMESAKE: Final = 0.25
"""How likely a right row is to differ from a better-supported one with its key, against 1 for a wrong row."""
_SAMPLED: Final = 2000
"""Rows from which it is told how common a value is."""


class Origin(NamedTuple):
    """Where a pattern came from."""

    round: int
    site: str = ""
    foreign: tuple[int, ...] = ()
    """The columns that its site spells in its own way."""
    confidence: float | None = None
    """That it reads the wanted relation, if that does not rest on its agreement with other patterns."""


class Fusion(NamedTuple):
    """The rows, with the examples that no page states among them, and each pattern's confidence."""

    rows: list[Group]
    confidences: dict[str, float]
    agreement: dict[str, float]
    by_key: Mapping[str, list[Group]]

    def confirms(self, cells: Cells, relation: Relation) -> bool | None:
        """Whether a trusted row with the same key has the same values, or None if no such row has that key."""
        namesakes = self.by_key.get(relation.identify(cells), ())
        known = [row.cells for row in namesakes if row.confidence >= TRUSTED]
        pairs = (zip(cells, other, relation.columns, strict=True) for other in known)
        return any(all(columns.agreement(*pair) for pair in own if all(pair)) for own in pairs) if known else None


def fuse(
    extractions: Iterable[Extraction], relation: Relation, origins: Mapping[str, Origin], examples: Sequence[Cells] = ()
) -> Fusion:
    """Group the extractions into rows, and weigh both."""
    by_key: dict[str, list[Group]] = defaultdict(list)
    for n, example in enumerate(examples):
        by_key[relation.identify(example)].append(Group(example, n))
    foreign = []
    # Sure and full rows first, so that one with a gap finds them, and cannot bridge two.
    for extraction in sorted(extractions, key=lambda one: (one.confidence < MIN_CONFIDENCE, one.cells.count(()))):
        if origins[extraction.pattern].foreign:
            foreign.append(extraction)
        elif extraction.confidence >= MIN_CONFIDENCE or any(extraction.cells[n] for n in relation.others):
            join(by_key[relation.identify(extraction.cells)], extraction, relation)
        elif not (namesakes := by_key[relation.identify(extraction.cells)]):
            # A doubtful key with no value is no evidence for a row that others state.
            join(namesakes, extraction, relation)
    join_foreign(by_key, foreign, relation, {name: origin.foreign for name, origin in origins.items()})
    groups = [namesakes for namesakes in by_key.values() if namesakes]
    agreeing, against = _tally(groups, origins, relation)
    agreement = {name: (agreeing[name] + 1) / (agreeing[name] + against[name] + 2) for name in origins}
    confidences = {name: origin.confidence or agreement[name] for name, origin in origins.items()}
    for namesakes in groups:
        _weigh_rows(namesakes, confidences, origins)
    return Fusion([row for namesakes in groups for row in namesakes], confidences, agreement, by_key)


def _vouches(one: Origin, other: Origin) -> bool:
    """Two patterns that one site taught at once may be reading the same mistake, as on a page and its print version."""
    return one.site != other.site or one.round < other.round


def _tally(
    groups: Sequence[list[Group]], origins: Mapping[str, Origin], relation: Relation
) -> tuple[dict[str, float], dict[str, float]]:
    """For each pattern, the keys on which others agree with it, and those on which they contradict it."""
    against: dict[str, float] = defaultdict(float)
    agreeing: dict[str, float] = defaultdict(float)
    others = relation.others
    sample = [namesakes[0].cells for namesakes in groups[:: max(1, len(groups) // _SAMPLED)]]
    counts = Counter((n, cells[n]) for cells in sample for n in others)

    def surprise(row: Group) -> float:
        """Agreeing on a value that most rows have proves little."""
        filled = [n for n in others if row.cells[n]]
        return 1 - prod(max(0, counts[n, row.cells[n]] - 1) / len(sample) for n in filled) if filled else 1

    for namesakes in groups:
        if len(namesakes) == 1 and len(namesakes[0].extractions) == 1 and namesakes[0].example is None:
            continue
        readers = [{one.pattern for one in row.extractions if one.confidence >= MIN_CONFIDENCE} for row in namesakes]
        for pattern in set().union(*readers):
            own = [(row, names) for row, names in zip(namesakes, readers, strict=True) if pattern in names]
            if confirmed := sum(
                row.example is not None or any(_vouches(origins[name], origins[pattern]) for name in names)
                for row, names in own
            ):
                # A list of towns by country has each capital in it too. One more row may be a namesake.
                share = min(1, 2 * confirmed / len(own))
                weight = EXAMPLE_WEIGHT if any(row.example is not None for row, _ in own) else surprise(own[0][0])
                agreeing[pattern] += weight * share
                against[pattern] += weight * (1 - share)
            elif any(all(one.cells) for row, _ in own for one in row.extractions) and any(
                row.example is not None or any(origins[name].round <= origins[pattern].round for name in names)
                for row, names in zip(namesakes, readers, strict=True)
                if pattern not in names
            ):
                against[pattern] += 1
    return agreeing, against


def _weigh_rows(namesakes: list[Group], confidences: Mapping[str, float], origins: Mapping[str, Origin]) -> None:
    for row in namesakes:
        if len(row.extractions) == 1:
            [only] = row.extractions
            is_row = only.confidence * confidences[only.pattern]
            row.cells, row.confidence = only.cells, _confidence(is_row, is_row * only.accuracy)
        elif row.extractions:
            surest = {
                one.pattern: one for one in sorted(row.extractions, key=lambda one: one.confidence * one.accuracy)
            }
            each = [(one.confidence * confidences[name], one.accuracy) for name, one in sorted(surest.items())]
            row.cells = _best_cells(row.extractions, confidences, origins)
            row.confidence = _confidence(1 - prod(1 - p for p, _ in each), 1 - prod(1 - p * right for p, right in each))
        if row.example is not None:
            row.confidence = 1.0
    if len(namesakes) == 1:
        return
    best = max(namesakes, key=lambda row: row.confidence)
    readers = best.patterns()
    for row in namesakes:
        # A pattern that gives one key two values tells of namesakes. Two patterns that disagree may tell of a fault.
        if row.confidence < best.confidence and readers and readers.isdisjoint(row.patterns()):
            row.confidence = row.confidence * NAMESAKE / (row.confidence * NAMESAKE + 1 - row.confidence)


def _confidence(is_row: float, is_right: float) -> float:
    """A doubt about one cell does not take a row under the cut: its other cells would be lost with it."""
    return max(is_right, min(is_row, MIN_CONFIDENCE))


def _best_cells(
    extractions: list[Extraction], confidences: Mapping[str, float], origins: Mapping[str, Origin]
) -> Cells:
    """For each column, the spelling with most support. A list gets the support of each member, so the full one wins."""

    def best(column: int) -> Cell:
        native = [one for one in extractions if one.cells[column] and not origins[one.pattern].foreign]
        stated = dict.fromkeys((one.cells[column], one.pattern) for one in native or extractions if one.cells[column])
        if len({cell for cell, _ in stated}) <= 1:
            return next((cell for cell, _ in stated), ())
        votes: dict[str, float] = defaultdict(float)
        for cell, pattern in stated:
            for text in cell:
                votes[typed_key(text)] += confidences[pattern]
                votes[f" {text}"] += confidences[pattern] / 100
        return max(
            (cell for cell, _ in stated), key=lambda cell: sum(votes[typed_key(t)] + votes[f" {t}"] for t in cell)
        )

    return tuple(map(best, range(len(extractions[0].cells))))
