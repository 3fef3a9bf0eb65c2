"""An Excel workbook: the table, and a sheet of what each page states. Text is stored as text, so none is a formula."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from datetime import date, datetime
from itertools import chain, count, islice
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import xl_rowcol_to_cell

from gleanery.errors import GleaneryError
from gleanery.output.view import Cell, View, shown
from gleanery.tabular.table import beside
from gleanery.tabular.workbook import FIRST_YEAR

# Excel's own limits. It measures text in UTF-16 units.
MAX_ROWS = 1_048_575
"""Under a header."""
MAX_COLUMNS = 16_384
MAX_TEXT = 32_767

_PIECE = 16_000
"""Characters that fit in a cell with a note, even if each takes two units."""
_SOURCE_HEADER = ("row", "confidence", "url", "fetched")
_WIDTH_SAMPLE = 200

type _Line = Iterable[tuple[int, Cell]]
"""A row's cells, by position."""


def write_excel(view: View, file: BinaryIO) -> None:
    """The sheets `table` and `sources`, and `long texts` if any text is too long for a cell."""
    _check_size(view)
    position = {column: at for at, column in enumerate(view.columns)}
    table = ([(position[column], cell) for column, cell in cells.items()] for cells in view)
    own = list(view.names.values())
    with TemporaryDirectory(prefix="gleanery-") as scratch, ExitStack() as stack:
        book = _Book(file, scratch)
        stack.callback(book.release)
        book.add("table", view.columns, table)
        book.add("sources", beside(set(own), _SOURCE_HEADER) + own, _sources(view))
        book.close()


def _check_size(view: View) -> None:
    for size, limit, what in (
        (len(view.findings.rows), MAX_ROWS, "rows"),
        (len(view.columns), MAX_COLUMNS - len(_SOURCE_HEADER), "columns"),
    ):
        if size > limit:
            raise GleaneryError(f"{size:,} {what} do not fit in Excel, which holds {limit:,}. Write .csv or .parquet")


def _sources(view: View) -> Iterator[_Line]:
    position = {column: at for at, column in enumerate(view.names, len(_SOURCE_HEADER))}
    for number, row in enumerate(view.findings.rows, 2):
        for evidence in row.evidence:
            about: list[Cell] = [number, round(row.confidence, 4), evidence.url, evidence.date]
            yield [*enumerate(about), *((position[c], value) for c, value in evidence.values.items() if c in position)]


class _Book:
    """A workbook that is written row by row, with one row in memory."""

    def __init__(self, file: BinaryIO, scratch: str) -> None:
        self._book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        # The time of writing would make every file differ.
        self._book.set_properties({"created": datetime(2000, 1, 1)})
        self._heading = self._book.add_format({"bold": True, "bottom": 1})
        self._day = self._book.add_format({"num_format": "yyyy-mm-dd"})
        self._whole = self._book.add_format({"num_format": "0"})
        self._long: list[tuple[str, str, str]] = []

    def add(self, name: str, header: list[str], lines: Iterator[_Line]) -> None:
        """A sheet, and as many more as the lines need: `sources`, `sources 2` and so on."""
        for part in count(1):
            sample = list(islice(lines, min(_WIDTH_SAMPLE, MAX_ROWS)))
            if part > 1 and not sample:
                return
            sheet = self._book.add_worksheet(name if part == 1 else f"{name} {part}")
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, self._heading)
            _set_widths(sheet, header, sample)
            for row, line in enumerate(chain([enumerate(header)], sample, islice(lines, MAX_ROWS - len(sample)))):
                for column, cell in line:
                    if cell is not None:
                        self._put(sheet, row, column, cell)
            if header:
                sheet.autofilter(0, 0, row, len(header) - 1)

    def release(self) -> None:
        """Close the sheets' scratch files. On a full disk, each would otherwise print an error when it is collected."""
        for sheet in self._book.worksheets():
            with suppress(OSError):
                sheet.row_data_fh.close()

    def close(self) -> None:
        """Finish the file."""
        if self._long:
            warnings.warn(
                f"Texts too long for an Excel cell: {len(self._long):,}. The sheet 'long texts' has them whole",
                stacklevel=2,
            )
            pieces: Iterator[list[Cell]] = (
                [sheet, cell, text[start : start + _PIECE]]
                for sheet, cell, text in self._long
                for start in range(0, len(text), _PIECE)
            )
            self.add("long texts", ["sheet", "cell", "piece"], (list(enumerate(piece)) for piece in pieces))
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None

    def _put(self, sheet: Any, row: int, column: int, cell: Cell) -> None:
        if isinstance(cell, int | float):
            sheet.write_number(row, column, cell, self._whole if isinstance(cell, int) else None)
        elif isinstance(cell, date) and cell.year >= FIRST_YEAR:
            sheet.write_datetime(row, column, cell, self._day)
        else:
            self._put_text(sheet, row, column, shown(cell))

    def _put_text(self, sheet: Any, row: int, column: int, text: str) -> None:
        if len(text) > _PIECE and len(text.encode("utf-16-le")) > 2 * MAX_TEXT:
            self._long.append((sheet.name, xl_rowcol_to_cell(row, column), text))
            text = f"{text[:_PIECE]}… [cut: see the sheet 'long texts']"
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would copy such a text into the sheet as XML. In runs, it is escaped.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        elif text:
            sheet.write_string(row, column, text)


def _set_widths(sheet: Any, header: list[str], sample: list[_Line]) -> None:
    widths = [len(name) + 3 for name in header]
    for column, cell in chain.from_iterable(sample):
        widths[column] = max(widths[column], len(shown(cell)))
    for column, width in enumerate(widths):
        sheet.set_column(column, column, min(width + 1, 50))
