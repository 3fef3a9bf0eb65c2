"""The tables of `--wrong`, as corrections."""

from collections.abc import Iterable

from gleanery.corrections.model import PAGE, Selector, Wrong
from gleanery.corrections.named_rows import Columns
from gleanery.errors import InputError
from gleanery.results import Findings
from gleanery.tabular import Table

_LISTED = 10


def as_corrections(tables: Iterable[Table], findings: Findings) -> list[Wrong]:
    """A correction for each row. A table may have columns that the result lacks, such as one for notes."""
    columns = Columns(findings.columns)
    found = []
    for table in tables:
        if findings.rows and table.rows and not any(name == PAGE or columns.find(name) for name in table.columns):
            raise InputError(
                f"the wrong rows{f' in {table.file}' if table.file else ''} have none of the result's columns: "
                + ", ".join(map(repr, findings.columns[:_LISTED]))
            )
        for row in table.rows:
            filled: Selector = {name: value for name, value in row.items() if value}
            if filled:
                found.append(Wrong(_known(filled, columns, findings)))
    return found


def _known(row: Selector, columns: Columns, findings: Findings) -> Selector:
    known = {name: value for name, value in row.items() if name == PAGE or columns.find(name)}
    # Without the cell that names it, a row's year alone would take every row of that year.
    is_named = next(iter(row)) in known or any(columns.find(name) in findings.columns[:1] for name in known)
    return known if is_named else row
