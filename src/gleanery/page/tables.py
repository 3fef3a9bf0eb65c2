"""Tables: the cell at each row and column once spans are worked out, and the header over each column."""

import re
from functools import cached_property
from typing import Final

from turbohtml import Element

from gleanery.page.text import shown
from gleanery.page.view import Page

MAX_COLUMNS: Final = 1000
"""HTML's own limit on `colspan`."""

_NUMBER: Final = re.compile(r"\s*\+?(\d{1,9})")
_COMPARED_ROWS: Final = 12


class Grid:
    """`cells[row][column]`. A spanning cell stands in each of its places."""

    def __init__(self, page: Page, table: Element) -> None:
        self._page = page
        self.rows: list[Element] = []
        self.cells: list[list[Element | None]] = []
        for section in _children(table, ("thead", "tbody", "tfoot")):
            self._add(_children(section, ("tr",)))
        self.number = {row: n for n, row in enumerate(self.rows)}

    def _add(self, rows: list[Element]) -> None:
        reaching: dict[int, tuple[Element, int]] = {}
        for number, row in enumerate(rows):
            own = _children(row, ("td", "th"))
            self.rows.append(row)
            if not reaching and not row.select_one("[colspan], [rowspan]"):
                self.cells.append([*own])
                continue
            line = {column: cell for column, (cell, _) in reaching.items()}
            column = 0
            for cell in own:
                while column in line:
                    column += 1
                last = number + (_span(cell, "rowspan") or len(rows)) - 1
                for place in range(column, min(column + max(1, _span(cell, "colspan")), max(MAX_COLUMNS, column + 1))):
                    line[place], reaching[place] = cell, (cell, last)
            reaching = {column: entry for column, entry in reaching.items() if entry[1] > number}
            self.cells.append([line.get(column) for column in range(max(line, default=-1) + 1)])

    @cached_property
    def header_rows(self) -> int:
        """How many rows at the top are headers or titles."""
        count = 0
        while count < len(self.rows) - 1 and self._is_marked_header(count):
            count += 1
        if not any(len(set(line)) > 1 for line in self.cells[:count]) and self._stands_out(count):
            return count + 1
        return count

    def _is_marked_header(self, row: int) -> bool:
        own = [cell for cell in self.cells[row] if cell is not None and cell.text.strip()]
        is_title = len(set(own)) == 1 < len(own) and not row
        return is_title or all(cell.tag == "th" for cell in own) or self.rows[row].matches("thead > tr")

    def _stands_out(self, row: int) -> bool:
        """Whether a row of plain cells is a header: it has no digit, and in some column it differs from all below."""
        lines = [[self._looks(cell) for cell in line] for line in self.cells[row : row + _COMPARED_ROWS]]
        if len(lines) < 3 or len(lines[0]) < 2 or any(has_digit for has_digit, *_ in lines[0]):
            return False
        columns = list(zip(*(line for line in lines if len(line) == len(lines[0])), strict=True))
        return any(below and all(top != other for other in below) and len(set(below)) == 1 for top, *below in columns)

    def _looks(self, cell: Element | None) -> tuple[bool, bool, bool]:
        text = cell.text.strip() if cell is not None else ""
        return any(map(str.isdigit, text)), " " in text, bool(text and cell and cell.select_one("b, strong"))

    @cached_property
    def headers(self) -> list[str]:
        """The text over each column. Stacked headers read "Area | Total"."""
        lines = [line for line in self.cells[: self.header_rows] if len(set(line)) > 1 or len(line) == 1]
        stacks = (
            dict.fromkeys(line[column] for line in lines if column < len(line))
            for column in range(max(map(len, lines), default=0))
        )
        return [" | ".join(filter(None, map(self.text, stack))) for stack in stacks]

    def text(self, cell: Element | None) -> str:
        """A cell's text on one line."""
        return shown(self._page, (cell,)).text.replace("\n", " ") if cell is not None else ""


def grid_of(page: Page, row: Element) -> Grid | None:
    """The grid that a `tr` is a row of."""
    table = row.closest("table")
    grid = page.once(Grid, table) if table is not None else None
    return grid if grid and row in grid.number else None


def _children(element: Element, tags: tuple[str, ...]) -> list[Element]:
    return [child for child in element if type(child) is Element and child.tag in tags]


def _span(cell: Element, name: str) -> int:
    number = _NUMBER.match(cell.attr(name) or "")
    return int(number[1]) if number else 1
