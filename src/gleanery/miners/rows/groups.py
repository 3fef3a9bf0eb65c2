"""Which extractions are of one row, also where a site spells its values in its own way."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Final

from gleanery.matching.columns import Column, Relation, agreement
from gleanery.miners.rows.extractions import Extraction
from gleanery.templates.fields import Cell, Cells
from gleanery.text.keys import exact_key, typed_key
from gleanery.text.sound import sound

_MAX_NAMESAKES: Final = 50
"""Rows with one key that an extraction is compared with. It bounds the work when a poor key is given."""


class Group:
    """The extractions of one row."""

    __slots__ = ("cells", "confidence", "example", "extractions")

    def __init__(self, cells: Cells, example: int | None = None) -> None:
        self.cells = cells
        self.example = example
        self.extractions: list[Extraction] = []
        self.confidence = 0.0

    def patterns(self) -> set[str]:
        """The patterns that read it."""
        return {extraction.pattern for extraction in self.extractions}


def _fits(row: Group, extraction: Extraction, relation: Relation, ignored: tuple[int, ...] = ()) -> bool:
    """Two sites may differ in one column of several, as in a running time. One pattern that does means two rows."""
    for other in row.extractions[:_MAX_NAMESAKES]:
        if other.pattern == extraction.pattern and other.cells != extraction.cells:
            # Two items of one page are two rows even where one only lacks a value.
            strict = other.page == extraction.page
            pairs = ((a, b) for a, b in zip(other.cells, extraction.cells, strict=True) if strict or (a and b))
            if any(
                set(map(exact_key, a)) != set(map(exact_key, b)) and (strict or not _is_part(a, b)) for a, b in pairs
            ):
                return False
    if row.cells == extraction.cells:
        return True
    compared = [n for n in relation.others if row.cells[n] and extraction.cells[n] and n not in ignored]
    agreed = sum(_are_compatible(row.cells[n], extraction.cells[n], relation.columns[n]) for n in compared)
    is_elsewhere = bool(row.extractions) and all(other.page.site != extraction.page.site for other in row.extractions)
    return agreed == len(compared) or (is_elsewhere and agreed >= max(2, 2 * (len(compared) - agreed)))


def _are_compatible(one: Cell, other: Cell, column: Column) -> bool:
    """A site may follow a name with a remark: "Corve; the old town was Brill"."""
    if agreement(one, other, column):
        return True
    return column.is_name and bool(agreement(_without_remarks(one), _without_remarks(other), column))


def _without_remarks(cell: Cell) -> Cell:
    return tuple(part.partition(" (")[0] for text in cell for part in text.split("; "))


def _is_part(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether two lists share a member."""
    return not set(map(exact_key, one)).isdisjoint(map(exact_key, other))


def join(namesakes: list[Group], extraction: Extraction, relation: Relation) -> None:
    """Add an extraction to the row that it fits among those with its key, or else as a new one."""
    fitting = [row for row in namesakes[-_MAX_NAMESAKES:] if _fits(row, extraction, relation)]
    # With a gap, it fits several namesakes, and nothing says which one it is.
    if fitting and (len(fitting) == 1 or all(extraction.cells) or not all(fitting[-1].cells)):
        row = fitting[0] if all(extraction.cells) else fitting[-1]
        if not all(row.cells):
            row.cells = tuple(a or b for a, b in zip(row.cells, extraction.cells, strict=True))
    else:
        namesakes.append(row := Group(extraction.cells))
    row.extractions.append(extraction)


def join_foreign(
    by_key: dict[str, list[Group]],
    extractions: list[Extraction],
    relation: Relation,
    foreign: Mapping[str, tuple[int, ...]],
) -> None:
    """Join each to the row with its key, unless the other rows show that its values stand for something else."""

    def spellings(extraction: Extraction, row: Group) -> list[tuple[tuple[str, int, str], ...]]:
        """Each value as the site spells it and as the row does."""
        columns = (n for n in foreign[extraction.pattern] if extraction.cells[n] and row.cells[n])
        return [
            tuple((extraction.pattern, n, typed_key(c[n][0])) for c in (extraction.cells, row.cells)) for n in columns
        ]

    by_sound: dict[str, list[Group]] = defaultdict(list)
    if any(relation.anchor in columns for columns in foreign.values()):
        for row in (row for namesakes in by_key.values() for row in namesakes):
            by_sound[sound(" ".join(row.cells[relation.anchor]))].append(row)

    def rows_like(extraction: Extraction) -> list[Group]:
        if relation.anchor in foreign[extraction.pattern]:
            rows = by_sound.get(sound(" ".join(extraction.cells[relation.anchor])), [])
        else:
            rows = by_key.get(relation.identify(extraction.cells), [])
        return [row for row in rows[:_MAX_NAMESAKES] if _fits(row, extraction, relation, foreign[extraction.pattern])]

    candidates = list(map(rows_like, extractions))
    together = Counter(
        pair for one, rows in zip(extractions, candidates, strict=True) for row in rows for pair in spellings(one, row)
    )
    most: Counter[tuple[int, tuple[str, int, str]]] = Counter()
    for pair, count in together.items():
        for side in enumerate(pair):
            most[side] = max(most[side], count)
    for extraction, rows in zip(extractions, candidates, strict=True):
        fitting = [
            row
            for row in rows
            if all(together[p] == max(most[side] for side in enumerate(p)) for p in spellings(extraction, row))
        ]
        if len(fitting) == 1:
            fitting[0].extractions.append(extraction)
        else:
            join(by_key[relation.identify(extraction.cells)], extraction, relation)
