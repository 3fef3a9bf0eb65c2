"""From lines of cells, as a text file or a sheet has them, to a table: finding the header, and checking the rest."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice, pairwise
from statistics import median_low
from typing import NamedTuple

from gleanery.errors import InputError
from gleanery.tabular import totals
from gleanery.tabular.table import Table

SAMPLE = 60
"""The lines that decide where the header is. Titles and notes above one are a few lines."""

_NUMBER = re.compile(r"[-+]?[$€£¥]? ?\d[\d.,:/ -]*[%$€£¥]?")
"""Dates and times too."""
_YEAR = re.compile(r"(?:19|20)\d\d")


class Line(NamedTuple):
    """A line that is not empty."""

    number: int
    cells: list[str]
    filled: dict[int, str]
    """By position, without the spaces around them."""
    after_gap: bool
    """Whether the line above is empty."""


def lines(numbered: Iterable[tuple[int, list[str]]]) -> Iterator[Line]:
    """The lines that hold something."""
    positions: list[int] = []
    after_gap = False
    for number, cells in numbered:
        positions.extend(range(len(positions), len(cells)))
        if filled := {at: text for at in compress(positions, cells) if (text := cells[at].strip())}:
            yield Line(number, cells, filled, after_gap)
        after_gap = not filled


def header_index(sample: list[Line]) -> int:
    """Which line names the columns. Those above it are a title, or notes."""
    wide = [len(line.filled) for line in sample if len(line.filled) > 1]
    if not wide:
        return _after_title(sample)
    usual = median_low(wide)
    for index, (line, below) in enumerate(pairwise(sample)):
        if _is_indexed(line, below):
            return index
        set_apart = below.after_gap and len(line.filled) < min(usual, len(below.filled))
        if len(line.filled) > usual / 2 and not set_apart:
            is_table = 2 * sum(len(other.cells) > 1 for other in sample[index:]) > len(sample[index:]) + 1
            if not is_table:
                return 0
            # A header that names few of its columns is as short as a title, but the line under it holds values.
            return index - 1 if index and not line.after_gap and _holds_values(line, sample[index + 1 :]) else index
    return 0


def _holds_values(line: Line, below: list[Line]) -> bool:
    """Whether a line is like the rows below it in some column: a number above numbers, or a value that recurs."""
    below = [other for other in below if other.filled != line.filled]
    for at, text in line.filled.items():
        column = [other.filled[at] for other in below if at in other.filled]
        # A year may head a column of other numbers.
        kind = _YEAR if _YEAR.fullmatch(text) else _NUMBER
        if text in column or (kind.fullmatch(text) and 2 * sum(bool(kind.fullmatch(x)) for x in column) > len(column)):
            return True
    return False


def _after_title(sample: list[Line]) -> int:
    # In a one-column file, take the first lines for a title only if they have words and the only gap is under them.
    gaps = [index for index in range(1, len(sample)) if sample[index].after_gap]
    if len(gaps) == 1 and gaps[0] <= 3 and len(sample) > gaps[0] + 1 and " " in "".join(sample[0].filled.values()):
        return gaps[0]
    return 0


def _is_indexed(header: Line, below: Line) -> bool:
    """Whether the first column is the row numbers that pandas and R write, under no name."""
    return 0 not in header.filled and 1 in header.filled and below.filled.get(0, "").isdecimal()


def to_table(all_lines: Iterator[Line], name: str, unit: str) -> Table:
    """The table under the header. Errors point at a `unit`, "line" or "row", of the file `name`."""
    sample = list(islice(all_lines, SAMPLE))
    if not sample:
        raise InputError(f"{name} is empty. It needs a {unit} of column names, and rows under it")
    top = header_index(sample)
    header, *body = sample[top:]
    where = f"{name}, {unit} {header.number}"
    columns = _columns(header, where)
    indexed = bool(body) and _is_indexed(header, body[0])
    numbers, rows = [], []
    for line in chain(body, all_lines):
        if indexed and line.filled.get(0, "").isdecimal():
            del line.filled[0]
        if not line.filled.keys() <= columns.keys():
            at = min(line.filled.keys() - columns.keys())
            raise InputError(
                f"{name}, {unit} {line.number}: {line.filled[at][:60]!r} stands in column {at + 1}, "
                f"which has no name on {unit} {header.number}. Name the column, or remove the value"
            )
        # Files that were joined end to end repeat their header.
        if line.filled and (line.filled != columns or len(columns) == 1):
            numbers.append(line.number)
            rows.append(line.filled)
    notes = []
    if top:
        notes.append(f"{where} was taken for the header, and what stands above it was left out.")
    elif len(columns) > 1 and _holds_values(header, body):
        notes.append(
            f"{where} was taken for the header, but looks like a row. If it is one, add column names above it."
        )
    sums = set(totals.total_rows(rows))
    if sums:
        listed = ", ".join(str(numbers[position]) for position in sorted(sums)[:10]) + " and more" * (len(sums) > 10)
        notes.append(f"{name}: left out the totals on {unit}{'s' * (len(sums) > 1)} {listed}.")
    if len(rows) > 1 and len(rows) - 1 not in sums and totals.says_total(rows[-1]):
        notes.append(
            f"{name}, {unit} {numbers[-1]} was kept: it says 'total', but is not the sum of the rows above it."
        )
    kept = (row for position, row in enumerate(rows) if position not in sums)
    return Table(
        list(columns.values()), [{columns[at]: text for at, text in row.items()} for row in kept], tuple(notes)
    )


def _columns(header: Line, where: str) -> dict[int, str]:
    first: dict[str, int] = {}
    for at, column in header.filled.items():
        if first.setdefault(column, at) != at:
            raise InputError(f"{where}: columns {first[column] + 1} and {at + 1} are both named {column!r}. Rename one")
    return header.filled
