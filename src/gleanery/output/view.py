"""Findings as the columns and cells that every writer shows: as text, or with real types, and with their sources."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import cache, cached_property
from typing import Literal

from gleanery.results import Findings, Row, Value, members
from gleanery.tabular.table import JOINER, SOURCE_COLUMNS, beside

type Scalar = str | int | float | date
type Cell = Scalar | list[Scalar] | Value
type Kind = Literal["text", "integer", "float", "date"]

LIST_SHARE = 0.2
"""A column holds lists if this share of its filled cells do. Fewer are exceptions, as a film with two directors is."""


def shown(cell: Cell) -> str:
    """A cell as one text."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, list):
        return JOINER.join(map(shown, cell))
    return "" if cell is None else f"{Decimal(repr(cell)):f}" if isinstance(cell, float) else str(cell)


class View:
    """The findings' rows under their final column names. Rows are converted one at a time, as a writer asks."""

    def __init__(self, findings: Findings, *, typed: bool = False, sources: bool = False) -> None:
        self.findings = findings
        self.names = {column: column for column in findings.columns}
        """The name that each of the findings' columns goes by."""
        self.kinds: dict[str, Kind] = {}
        """Of the columns that are not text."""
        self._meanings: dict[str, dict[str, Scalar | None]] = {}
        if typed:
            self._find_types()
        self._added = beside(set(self.names.values()), SOURCE_COLUMNS) if sources else []
        self.columns = [*self.names.values(), *self._added]
        if sources:
            self.kinds[self._added[0]] = "float"

    def __iter__(self) -> Iterator[Mapping[str, Cell]]:
        for row in self.findings.rows:
            cells = self.cells(row)
            if self._added:
                urls: list[Scalar] = list(dict.fromkeys(evidence.url for evidence in row.evidence))
                cells = {**cells, self._added[0]: round(float(row.confidence), 4), self._added[1]: urls}
            yield cells

    @property
    def is_typed(self) -> bool:
        """Whether any of the findings' columns has a real type."""
        return bool(self._meanings)

    @cached_property
    def lists(self) -> set[str]:
        """The columns of lists. A single list makes one only beside a single other cell."""
        found = {c for c, (lists, filled) in self._list_counts.items() if lists >= max(LIST_SHARE * filled, 2)}
        found |= {c for c, (_, filled) in self._list_counts.items() if filled <= 2}
        return found | set(self._added[1:])

    @cached_property
    def joined(self) -> set[str]:
        """The other columns in which some cell is a list. Where a column has one type, those cells become texts."""
        return self._list_counts.keys() - self.lists

    @cached_property
    def _list_counts(self) -> dict[str, tuple[int, int]]:
        """For each column with any list, the number of its lists and of its filled cells."""
        lists: Counter[str] = Counter()
        filled: Counter[str] = Counter()
        for row in self.findings.rows:
            filled.update([column for column, value in row.values.items() if value])
            lists.update([column for column, value in row.values.items() if type(value) is list])
        return {self.names[column]: (count, filled[column]) for column, count in lists.items() if column in self.names}

    def cells(self, row: Row) -> Mapping[str, Cell]:
        """One row's own cells. Those that it lacks may be absent."""
        if not self._meanings and row.values.keys() <= self.names.keys():
            return row.values
        return {self.names[c]: self.cell(c, value) for c, value in row.values.items() if c in self.names}

    def cell(self, column: str, value: Value) -> Cell:
        """A value from one of the findings' columns, in that column's type."""
        meanings = self._meanings.get(column)
        if meanings is None or value is None:
            return value
        if isinstance(value, str):
            return meanings[value]
        return [meaning for text in value if (meaning := meanings[text]) is not None]

    def _find_types(self) -> None:
        from gleanery.text.column_types import decimal_mark_of, typed
        from gleanery.text.values import plain

        texts: dict[str, dict[str, None]] = defaultdict(dict)
        for row in self.findings.rows:
            for column, value in row.values.items():
                for text in members(value):
                    texts[column][text] = None
        taken = set(self.names)
        mark = cache(lambda: decimal_mark_of(text for found in texts.values() for text in found))
        for column in self.findings.columns:
            distinct = list(texts.get(column, ()))
            if found := typed(distinct, column, mark):
                name = column
                if found.unit and not plain(column).endswith(f"({found.unit})"):
                    [name] = beside(taken, [f"{column} ({found.unit})"])
                    taken.add(name)
                self.names[column], self.kinds[name] = name, found.kind
                self._meanings[column] = dict(zip(distinct, found.values, strict=True))
