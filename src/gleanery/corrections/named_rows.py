"""Which rows a correction names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from gleanery.corrections.model import PAGE, Selector
from gleanery.results import Row, Value, members
from gleanery.tabular.table import JOINER
from gleanery.text.keys import exact_key


def cell_key(value: Value) -> tuple[str, ...]:
    """The same for a list and for its members joined as in a CSV file. A+ is not A-."""
    return tuple(key for text in members(value) for part in text.split(JOINER) if (key := exact_key(part)))


class Columns:
    """Finds a table's column by the name that a user gives, whatever its case."""

    def __init__(self, columns: Sequence[str], joined: Iterable[Sequence[str]] = ()) -> None:
        self._named = {column.casefold(): column for column in reversed(columns)} | {c: c for c in columns}
        # A correction may name a column that has since been joined into another.
        for names in reversed(list(joined)):
            if home := next(filter(None, map(self.find, names)), None):
                self._named = {name.casefold(): home for name in names} | self._named

    def find(self, name: str) -> str | None:
        """The table's spelling of the name."""
        return self._named.get(name) or self._named.get(name.casefold())


class Matcher:
    """Looks a row up among any number of selectors at once."""

    def __init__(self, selectors: Iterable[tuple[int, Selector]], columns: Columns) -> None:
        """Each selector comes with the number that a match gives. One with an unknown column matches nothing."""
        self._wanted: dict[tuple[str, ...], dict[object, list[tuple[int, list[str]]]]] = defaultdict(dict)
        for number, selector in selectors:
            cells = [(columns.find(name), value) for name, value in selector.items() if name != PAGE]
            if all(column for column, _ in cells):
                names, keys = tuple(str(column) for column, _ in cells), tuple(cell_key(value) for _, value in cells)
                self._wanted[names].setdefault(keys, []).append((number, members(selector.get(PAGE) or None)))

    def row(self, row: Row) -> set[int]:
        """The selectors that name the row."""
        return set(self.cells(row.values, (item.url for item in row.evidence)))

    def records(self, row: Row) -> set[int]:
        """The selectors that name what one of the row's pages states."""
        items = row.evidence if self._wanted else ()
        return {number for item in items for number in self.cells(item.values, [item.url])}

    def cells(self, values: Mapping[str, Value], urls: Iterable[str]) -> Iterator[int]:
        """The selectors that name these cells, as stated on these pages."""
        found = [
            match
            for names, by_key in self._wanted.items()
            for match in by_key.get(tuple(cell_key(values.get(name)) for name in names), ())
        ]
        stating = set(urls) if found else set()
        return (number for number, pages in found if stating.issuperset(pages))


def described(selector: Selector) -> str:
    """A selector in a line of the summary."""
    return ", ".join(f"{name} {JOINER.join(members(value))!r}" for name, value in list(selector.items())[:3])
