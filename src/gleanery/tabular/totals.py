"""Rows that add up the rows above them, and so describe no thing."""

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
    data: list[Cells] = []
    section = 0
    for position, row in enumerate(rows):
        if says_total(row):
            is_total = _adds_up(row, data[section:]) or _adds_up(row, data)
        else:
            is_total = position == len(rows) - 1 and _is_unlabelled_total(row, data)
        if is_total:
            section = len(data)
            yield position
        else:
            data.append(row)


def _adds_up(row: Cells, above: Sequence[Cells]) -> bool:
    # A sum of one row is just an equal value, such as the year of "Total Recall" and of the film before it.
    least = 1 if fold(row[min(row)]) in TOTALS else 2
    return any(_is_sum(text, column, above, least) for column, text in row.items())


def _is_unlabelled_total(row: Cells, above: Sequence[Cells]) -> bool:
    """Whether the row lacks the first cell that the others have, and holds nothing but sums."""
    return all(_is_sum(text, column, above, MIN_UNLABELLED_ADDENDS) for column, text in row.items()) and all(
        min(other) < min(row) for other in above
    )


def _is_sum(text: str, column: int, above: Sequence[Cells], least: int) -> bool:
    if not (total := amount(text)):
        return False
    addends = [number for row in above if column in row and (number := amount(row[column])) is not None]
    # A spreadsheet adds the exact numbers and saves rounded ones, so each may be off by half of its last decimal.
    decimals = -int(total.as_tuple().exponent)
    rounding = Decimal(len(addends)).scaleb(-decimals) / 2 if decimals > 0 else 0
    return len(addends) >= least and abs(sum(addends) - total) <= rounding
