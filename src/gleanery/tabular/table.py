"""`Table`, and the conventions that the reader shares with the writers of flat files."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from gleanery.results import Value

JOINER = "; "
"""Between the members of a list, in a format that has no lists."""

FORMULA = r"^['\s]*[=+\-@＝＋－＠]"
"""Text that a spreadsheet would run as a formula, with or without `guard`'s apostrophe. The report uses it too."""

HARMLESS = r"^[+\-](?:[$€£¥]?[0-9 \u00a0\u202f().,:/'\-]|; \+|[0-9][eE][+\-]?[0-9])*%?$"
"""Signed numbers and phone numbers. They start like formulas, but cannot call a function or refer to a cell."""

SOURCE_COLUMNS = ("_confidence", "_sources")
"""The two last columns of a result that was asked for its sources."""

_formula, _harmless = re.compile(FORMULA).match, re.compile(HARMLESS).fullmatch


@dataclass(frozen=True)
class Table:
    """Named columns, and rows that hold only their filled cells."""

    columns: list[str]
    rows: list[dict[str, Value]]
    notes: tuple[str, ...] = field(default=(), compare=False)
    """For the summary: what was guessed or left out in reading it."""
    file: Path | None = field(default=None, compare=False)
    sheet: str = field(default="", compare=False)


def guard(text: str) -> str:
    """`text`, with an apostrophe in front if a spreadsheet would take it for a formula."""
    return f"'{text}" if _formula(text) and not _harmless(text) else text


def unguard(text: str) -> str:
    """The text that `guard` was given."""
    return text[1:] if text.startswith("'") and guard(text[1:]) == text else text


def beside(taken: Collection[str], names: Sequence[str]) -> list[str]:
    """`names` for the columns that we add, with underscores in front until none of them is `taken`."""
    while any(name in taken for name in names):
        names = [f"_{name}" for name in names]
    return list(names)


def without_sources(table: Table) -> Table:
    """`table` without the two last columns, if they are those that a result adds on request."""
    own, added = table.columns[:-2], table.columns[-2:]
    if not own or added != beside(own, SOURCE_COLUMNS):
        return table
    rows = [{column: value for column, value in row.items() if column not in added} for row in table.rows]
    return replace(table, columns=own, rows=rows)
