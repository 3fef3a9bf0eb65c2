"""Rows that add up the rows above them, and so describe no thing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Final

from gleanery.text.compare import leading_meaning
from gleanery.text.fold import fold
from gleanery.text.languages.spreadsheets import TOTALS
from gleanery.text.quantities import Quantity

MIN_UNLABELLED_ADDENDS: Final = 3
"""Without the word "total", a number equals the sum of fewer numbers than this too often by chance."""

Cells = dict[int, str]
"""A row's filled cells, by column."""


def amount(text: str) -> Decimal | None:
    """The number in a cell such as "12,50" or "$1,200"."""
    meaning = leading_meaning(text)
    return meaning.amount if isinstance(meaning, Quantity) else None


def says_total(row: Cells) -> bool:
    """Whether the row's first cell starts or ends with a word such as "total"."""
    words = fold(row[min(row)][:60]).split()
    return any(word in TOTALS for word in words[:1] + words[-1:])


def total_rows(rows: Sequence[Cells]) -> Iterator[int]:
    """The positions of the totals and subtotals. The word is not enough, as "Total" is also a company."""
    labelled = {position for position, row in enumerate(rows) if says_total(row)}
    # A last row that lacks the first cell of all the others may be a total without the word.
    unlabelled = len(rows) > 1 and all(min(row) < min(rows[-1]) for row in rows[:-1])
    if not (labelled or unlabelled):
        return
    whole, section = _Sums(), _Sums()
    for position, row in enumerate(rows):
        if position in labelled:
            # A sum of one row is just an equal value, such as the year of "Total Recall" and of the film before it.
            least = 1 if fold(row[min(row)]) in TOTALS else 2
            is_total = any(sums.match(column, text, least) for column, text in row.items() for sums in (section, whole))
        else:
            is_total = unlabelled and position == len(rows) - 1
            is_total = is_total and all(whole.match(*cell, MIN_UNLABELLED_ADDENDS) for cell in row.items())
        if is_total:
            section = _Sums()
            yield position
        else:
            numbers = {column: number for column, text in row.items() if (number := amount(text)) is not None}
            whole.add(numbers)
            section.add(numbers)


class _Sums:
    """The running sum of each column."""

    def __init__(self) -> None:
        self._sums: dict[int, Decimal] = defaultdict(Decimal)
        self._addends: Counter[int] = Counter()

    def add(self, numbers: dict[int, Decimal]) -> None:
        for column, number in numbers.items():
            self._sums[column] += number
            self._addends[column] += 1

    def match(self, column: int, text: str, least: int) -> bool:
        """Whether `text` is the column's sum, and that is a sum of at least `least` numbers."""
        if self._addends[column] < least or not (total := amount(text)):
            return False
        # A spreadsheet adds the exact numbers and saves rounded ones, so each may be off by half of its last decimal.
        decimals = -int(total.as_tuple().exponent)
        rounding = Decimal(self._addends[column]).scaleb(-decimals) / 2 if decimals > 0 else 0
        return abs(self._sums[column] - total) <= rounding
