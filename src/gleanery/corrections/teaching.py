"""A cell's right value is also an example of its column."""

from collections.abc import Sequence
from dataclasses import replace

from gleanery.corrections.matching import Columns, cell_key
from gleanery.corrections.model import Corrections
from gleanery.tabular import Table


def taught(examples: Table, key: Sequence[str], corrections: Corrections) -> Table:
    """The examples, with a row for each row that has a corrected cell in one of their columns."""
    columns = Columns(examples.columns)
    key = key or examples.columns[:1]
    rows = [dict(row) for row in examples.rows]
    by_key = {tuple(cell_key(row.get(name)) for name in key): row for row in rows}
    for right in corrections.right:
        column = columns.find(right.column)
        # The row's other cells only tell it from its lookalikes, and may be wrong themselves.
        cells = {name: value for given, value in right.row.items() if (name := columns.find(given)) and name in key}
        if column and right.value and all(map(cells.get, key)):
            identity = tuple(cell_key(cells[name]) for name in key)
            if identity not in by_key:
                by_key[identity] = cells
                rows.append(cells)
            by_key[identity][column] = right.value
    return replace(examples, rows=rows)
