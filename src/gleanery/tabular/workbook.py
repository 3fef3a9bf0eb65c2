"""Excel and OpenDocument workbooks: the sheets that hold data, with numbers and dates as people see them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Final

from gleanery.errors import InputError
from gleanery.tabular import covers, grid
from gleanery.tabular.objects import as_text
from gleanery.tabular.table import Table

if TYPE_CHECKING:
    from fastexcel import ExcelReader

FIRST_YEAR = 1900
"""Where Excel's calendar starts. A time of day alone falls before it."""

_KINDS: Final = ("string", "float", "datetime")
_RESULT_EXTRAS = re.compile(r"(?:sources|long texts)(?: \d+)?")
_DECIMAL = re.compile(r"-?\d+(?:\.\d+)?")


def read(data: bytes, name: str, sheet: str | None, *, every_sheet: bool) -> list[Table]:
    """The tables of the workbook `data`, which is the file `name`: that of `sheet`, or else those that hold data."""
    import fastexcel

    try:
        book = fastexcel.read_excel(data)
        if sheet is not None:
            sheet = _spelled(sheet, book.sheet_names, name)
            return [_table(list(grid.lines(_rows(book, sheet))), name, sheet)]
        sheets = {title: lines for title in _visible_sheets(book) if (lines := list(grid.lines(_rows(book, title))))}
    except fastexcel.FastExcelError:
        raise InputError(f"{name} cannot be read as a workbook: it is damaged, locked or of another format") from None
    if not sheets:
        raise InputError(f"{name} is empty. It needs a row of column names, and rows under it")
    first, *others = _data_sheets(sheets)
    tables, notes = [_table(sheets[first], name, first)], []
    for title in others if every_sheet else ():
        try:
            tables.append(_table(sheets[title], name, title))
        except InputError as error:
            notes.append(f"Left out: {error}.")
    if len(sheets) > 1:
        notes.insert(0, _sheets_note(name, [table.sheet for table in tables], sheets))
    return [replace(tables[0], notes=(*notes, *tables[0].notes)), *tables[1:]]


def _spelled(sheet: str, titles: list[str], name: str) -> str:
    """The workbook's spelling of a sheet's name. Excel itself ignores case."""
    for title in sorted(titles, key=lambda title: title != sheet):
        if title.strip().casefold() == sheet.strip().casefold():
            return title
    raise InputError(f"{name} has no sheet {sheet!r}. It has {_quoted(titles)}")


def _visible_sheets(book: ExcelReader) -> list[str]:
    """The sheets that Excel shows, without those that accompany the table in a result of ours."""
    titles = book.sheet_names
    if titles[:2] == ["table", "sources"]:
        titles = [title for title in titles if not _RESULT_EXTRAS.fullmatch(title)]
    return [title for title in titles if book.load_sheet(title, header_row=None, n_rows=0).visible == "visible"]


def _data_sheets(sheets: dict[str, list[grid.Line]]) -> list[str]:
    """The sheets that have rows under a header and are no covers. Failing that, the best one there is."""
    with_rows = [title for title, lines in sheets.items() if len(lines) > 1] or list(sheets)
    widest = max(covers.width(sheets[title]) for title in with_rows)
    data = [title for title in with_rows if not covers.is_cover(title, sheets[title], widest)]
    return data or [max(with_rows, key=lambda title: len(sheets[title]))]


def _table(lines: list[grid.Line], name: str, sheet: str) -> Table:
    return replace(grid.to_table(iter(lines), f"{name}, sheet {sheet!r}", "row"), sheet=sheet)


def _sheets_note(name: str, read: list[str], titles: Iterable[str]) -> str:
    note = f"{name}: read the sheet{'s' * (len(read) > 1)} {_quoted(read)}"
    if unread := [title for title in titles if title not in read]:
        return f"{note}, and not {_quoted(unread)}. To name a sheet, write {f'{name}#{unread[0]}'!r}."
    return f"{note}."


def _quoted(titles: Iterable[str]) -> str:
    return ", ".join(map(repr, titles))


def _rows(book: ExcelReader, sheet: str) -> Iterator[tuple[int, list[str]]]:
    # fastexcel gives a column one type. Reading the sheet once as each type shows the type of every cell.
    readings = [book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=kind).to_polars() for kind in _KINDS]
    for number, row in enumerate(zip(*(frame.iter_rows() for frame in readings), strict=True), 1):
        yield number, [_displayed(*cell) if cell[0] else "" for cell in zip(*row, strict=True)]


def _displayed(text: str, amount: float | None, moment: datetime | None) -> str:
    if amount is not None:
        # fastexcel's text keeps nine decimals, and Excel fifteen digits.
        return as_text(float(f"{amount:.15g}")) if _DECIMAL.fullmatch(text) and float(text) != amount else text
    if moment is None:
        return text
    clock = moment.time().isoformat("seconds").removesuffix(":00")
    if moment.year < FIRST_YEAR:
        return clock
    return moment.date().isoformat() if clock == "00:00" else f"{moment.date()} {clock}"
