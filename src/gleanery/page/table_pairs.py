"""The pairs of a table: labels in the cell beside their value, or in a header over rows of values."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Final

from turbohtml import Element

from gleanery.page.pairs import BULLETS, Box, Pair, first_text, label_text, members_of
from gleanery.page.tables import Grid
from gleanery.page.view import Page, holder

_PAIR_IN_CELL: Final = re.compile(r":\s+\S|：\s*\S")
_LETTER: Final = re.compile(r"[^\W\d]")


def cells_box(page: Page, table: Element, omit: str) -> Box:
    """A table whose labels stand beside their values, or else each in a row over its value."""
    grid = page.once(Grid, table)
    rows = [
        [cell for cell in dict.fromkeys(line) if cell is not None and not page.hides(cell)]
        for row, line in zip(grid.rows, grid.cells, strict=True)
        if not page.hides(row)
    ]
    if all(len(cells) == 1 for cells in rows):
        rows = [[*over, *under] for over, under in pairwise(rows) if over[0].tag > under[0].tag]
    return Box(table, "cells", "cells", list(_beside(page, grid, rows, omit)))


def _beside(page: Page, grid: Grid, rows: list[list[Element]], omit: str) -> Iterator[Pair]:
    heading, above, opens = "", "", False
    for row in rows:
        if len(row) == 1:
            if inner := _nested(page, row[0], omit):
                yield from inner
            elif _is_bold(page, row[0]) and (text := label_text(grid.text(row[0]))):
                heading, above, opens = text, text, True
            continue
        for outer, label, value in _entries(page, grid, row):
            text = grid.text(label)
            if not (own := label_text(text)) or _PAIR_IN_CELL.search(text) or _is_note_mark(page, label):
                continue
            is_indented = text[0] in BULLETS or (outer is not None and not label_text(grid.text(outer)))
            over = above if is_indented else label_text(grid.text(outer))
            above = above if is_indented else own
            path = (over, own) if over else (own,)
            inner = _nested(page, value, omit)
            yield Pair(path, label, (value,), [] if inner else members_of(page, (value,), omit), heading, opens)
            yield from (pair._replace(path=(*path, *pair.path)) for pair in inner)
            opens = False


def _entries(page: Page, grid: Grid, row: list[Element]) -> list[tuple[Element | None, Element, Element]]:
    """A row's labels with their values, each after the cell that indents or heads it, if any."""
    if (
        len(row) == 3
        and row[1].tag == "td"
        and not row[0].attr("rowspan")
        and _is_bold(page, row[1])
        and ":" not in row[1].text
    ):
        return []  # The one before, this one and the next of a series.
    if len(row) > 2:
        row = [cell for n, cell in enumerate(row) if not n or cell.text.strip() not in (":", "：")]
        while len(row) % 2 and len(row) > 2 and not row[-1].text.strip():
            row.pop()
    if len(row) == 2:
        first, second = row if row[0].tag >= row[1].tag or not row[0].text.strip() else row[::-1]
        return [] if first.tag == second.tag == "th" and ":" not in first.text else [(None, first, second)]
    if len(row) == 3:
        heads = not label_text(grid.text(row[0])) or row[0].attr("rowspan") or row[1].tag > row[2].tag
        return [(row[0], row[1], row[2])] if heads else []
    labels, values = row[::2], row[1::2]
    bold = [_is_bold(page, cell) for cell in labels if cell.text.strip()]
    # With a number where a label should be, it is a row of data.
    is_data = any(cell.text.strip() and not _LETTER.search(cell.text) for cell in labels) or any(bold) != all(bold)
    if len(row) % 2 or is_data or all(_is_bold(page, cell) for cell in row):
        return []
    return [(None, label, value) for label, value in zip(labels, values, strict=True)]


def _nested(page: Page, cell: Element, omit: str) -> list[Pair]:
    """The pairs of a table that fills a cell and marks its labels. Others lay out pictures or links."""
    table = cell.select_one("table:has(th + td)")
    if table is None or page.hidden_by(table) is not None or table.text.strip() != cell.text.strip():
        return []
    return cells_box(page, table, omit).pairs


def _is_note_mark(page: Page, cell: Element) -> bool:
    text = first_text(page, cell)
    return text is not None and holder(text).closest("sup") is not None


def _is_bold(page: Page, cell: Element) -> bool:
    text = first_text(page, cell)
    bold = holder(text).closest("b, strong, th, td") if text is not None else None
    return bold is not None and bold.tag != "td"


def header_box(page: Page, table: Element, omit: str) -> Box:
    """A table with its labels in a header, or else in its first row. Totals and repeated headers are no values."""
    grid = page.once(Grid, table)
    count = grid.header_rows or 1
    headers = grid.headers if grid.header_rows else [grid.text(cell) for line in grid.cells[:1] for cell in line]
    paths = [tuple(filter(None, map(label_text, header.split(" | ")))) for header in headers]
    pairs: list[Pair] = []
    for row, line in zip(grid.rows[count:], grid.cells[count:], strict=True):
        if page.hides(row) or row.matches("tfoot > tr") or len(set(line)) < min(2, len(paths)):
            continue
        cells = {
            cell: Pair(path, label, (cell,), members_of(page, (cell,), omit))
            for path, label, cell in reversed(list(zip(paths, grid.cells[count - 1], line, strict=False)))
            if path and label is not None and cell is not None and not page.hides(cell)
        }
        own = list(reversed(cells.values()))
        if 2 * sum(pair.members == [pair.path[-1]] for pair in own) < len(own):
            pairs += [own[0]._replace(opens=True), *own[1:]]
    return Box(table, "header", "header", pairs)
