"""From lines of cells, as a text file or a sheet has them, to a table: finding the header, and checking the rest."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, compress, islice, pairwise
from statistics import median_low
from typing import NamedTuple

from gleanery.errors import InputError
from gleanery.results import Value
from gleanery.tabular import totals
from gleanery.tabular.table import Table
from gleanery.text.fold import fold
from gleanery.text.languages.spreadsheets import UNIT_LABELS

SAMPLE = 60
"""The lines that decide where the header is. Titles and notes above one are a few lines."""

MAX_UNIT = 12
"""Characters. Room for "(thousands)"."""

_NUMBER = re.compile(r"[-+]?[$€£¥]? ?\d[\d.,:/ -]*[%$€£¥]?")
"""Dates and times too."""
_YEAR = re.compile(r"(?:19|20)\d\d")


class Line(NamedTuple):
    """A line that is not empty."""

    number: int
    cells: list[str]
    filled: dict[int, str]
    """By position, without the spaces or the padding of NULs around them."""
    after_gap: bool
    """Whether the line above is empty."""


def lines(numbered: Iterable[tuple[int, list[str]]]) -> Iterator[Line]:
    """The lines that hold something."""
    positions: list[int] = []
    after_gap = False
    for number, cells in numbered:
        positions.extend(range(len(positions), len(cells)))
        if filled := {at: text for at in compress(positions, cells) if (text := cells[at].strip("\0").strip())}:
            yield Line(number, cells, filled, after_gap)
        after_gap = not filled


def header_index(sample: list[Line]) -> int:
    """Which line names the columns. Those above it are a title, or notes."""
    top = first_full_line(sample)
    # A header that names few of its columns is as short as a title, but the line under it holds values.
    return top - 1 if top and not sample[top].after_gap and _holds_values(sample[top], sample[top + 1 :]) else top


def first_full_line(sample: list[Line]) -> int:
    """The first line that is about as wide as the table."""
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
            return index if is_table else 0
    return 0


def _holds_values(line: Line, below: list[Line]) -> bool:
    """Whether a line is like the rows below it in some column: a number above numbers, or a value that recurs."""
    below = [other for other in below if other.filled != line.filled]
    for at, text in line.filled.items():
        # A year may head a column of other numbers.
        kind = _YEAR if _YEAR.fullmatch(text) else _NUMBER
        if any(other.filled.get(at) == text for other in below) or (kind.fullmatch(text) and _mostly(kind, at, below)):
            return True
    return False


def _mostly(kind: re.Pattern[str], at: int, rows: list[Line]) -> bool:
    """Whether most of the filled cells of a column are of this kind."""
    column = [row.filled[at] for row in rows if at in row.filled]
    return 2 * sum(bool(kind.fullmatch(text)) for text in column) > len(column)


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
    rows = []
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
            rows.append(line._replace(cells=[]))
    notes = []
    if top:
        notes.append(f"{where} was taken for the header, and what stands above it was left out.")
    elif len(columns) > 1 and _holds_values(header, body):
        notes.append(f"{where} was taken for the header, but looks like a row. If so, add column names above it.")
    if rows and _holds_units(rows[0], rows[1:SAMPLE]):
        units = rows.pop(0)
        notes.append(f"{name}: left out the units on {unit} {units.number} ({', '.join(units.filled.values())}).")
    rows, about_totals = _without_totals(rows, name, unit)
    named: list[dict[str, Value]] = [{columns[at]: text for at, text in row.filled.items()} for row in rows]
    return Table(list(columns.values()), named, (*notes, *about_totals))


def _holds_units(line: Line, below: list[Line]) -> bool:
    """Whether a line has only short words such as "kg", each above a column of numbers, and names no thing."""
    units = {at: text for at, text in line.filled.items() if fold(text) not in UNIT_LABELS}
    names_nothing = bool(below) and min(units, default=0) > min(below[0].filled)
    return names_nothing and all(
        len(text) <= MAX_UNIT and totals.amount(text) is None and _mostly(_NUMBER, at, below)
        for at, text in units.items()
    )


def _without_totals(rows: list[Line], name: str, unit: str) -> tuple[list[Line], list[str]]:
    """The rows that are no totals, and notes on the others."""
    sums = {rows[position].number for position in totals.total_rows([row.filled for row in rows])}
    notes = []
    if sums:
        listed = ", ".join(map(str, sorted(sums)[:10])) + " and more" * (len(sums) > 10)
        notes.append(f"{name}: left out the totals on {unit}{'s' * (len(sums) > 1)} {listed}.")
    if len(rows) > 1 and rows[-1].number not in sums and totals.says_total(rows[-1].filled):
        notes.append(f"{name}, {unit} {rows[-1].number} was kept: it says 'total', but is no sum of the rows above.")
    return [row for row in rows if row.number not in sums], notes


def _columns(header: Line, where: str) -> dict[int, str]:
    first: dict[str, int] = {}
    for at, column in header.filled.items():
        if first.setdefault(column, at) != at:
            raise InputError(f"{where}: columns {first[column] + 1} and {at + 1} are both named {column!r}. Rename one")
    return header.filled
