"""Selectors that name each row of a result and none of its lookalikes, for the report to write."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from gleanery.corrections.model import PAGE, Selector
from gleanery.corrections.named_rows import cell_key
from gleanery.results import Evidence, Findings, Row


def as_read(row: Row) -> Selector:
    """The row's cells before any was corrected."""
    return row.values | row.corrected if row.corrected else row.values


class Names:
    """Names a row by its key, and by more only where it must: a price or an address may differ in the next run."""

    def __init__(self, findings: Findings, key: Sequence[str] = ()) -> None:
        self._rows = findings.rows
        self._key = list(key or findings.columns[:1])
        self._position = {column: n for n, column in enumerate(findings.columns)}
        namesakes: dict[int, list[int]] = defaultdict(list)
        for n, cells in enumerate(map(as_read, self._rows)):
            namesakes[hash(tuple(cell_key(cells.get(column)) for column in self._key))].append(n)
        self._more = {n: more for group in namesakes.values() if group[1:] for n, more in self._told_apart(group)}

    def row(self, n: int) -> Selector:
        """Of the row at this position. It is empty if the row has neither a cell nor a page."""
        row = self._rows[n]
        cells = as_read(row)
        found = {column: cells.get(column) or "" for column in self._key} | self._more.get(n, {})
        if any(found.values()):
            return dict(found)
        return {**found, PAGE: row.evidence[0].url} if row.evidence else {}

    def record(self, item: Evidence) -> Selector:
        """Of what one page states. It does not depend on the merges, which it is used to change."""
        named = [column for column in self._key if item.values.get(column)]
        columns = named or [column for column, value in item.values.items() if value][:2]
        return {**{column: item.values[column] for column in columns}, PAGE: item.url}

    def _told_apart(self, group: list[int]) -> Iterator[tuple[int, Selector]]:
        """Splits rows with one key by the first column that differs, and each part again, and at last by page."""
        cells = {n: as_read(self._rows[n]) for n in group}
        waiting: list[tuple[list[int], list[str]]] = [(group, [])]
        while waiting:
            rows, used = waiting.pop()
            columns = {column for n in rows for column in cells[n]}.intersection(self._position).difference(used)
            for column in sorted(columns, key=self._position.__getitem__) if rows[1:] else ():
                parts = defaultdict(list)
                for n in rows:
                    parts[cell_key(cells[n].get(column))].append(n)
                if len(parts) > 1:
                    waiting += [(part, [*used, column]) for part in parts.values()]
                    break
            else:
                pages = self._own_pages(rows) if rows[1:] else {}
                for n in rows:
                    yield n, {column: cells[n].get(column) or "" for column in used} | pages.get(n, {})

    def _own_pages(self, rows: list[int]) -> dict[int, Selector]:
        urls = {n: list(dict.fromkeys(item.url for item in self._rows[n].evidence)) for n in rows}
        stated = Counter(url for found in urls.values() for url in found)
        return {n: {PAGE: min(found, key=stated.__getitem__)} for n, found in urls.items() if found}
