"""A cell's right value is also an example of its column."""

from collections.abc import Sequence
from dataclasses import replace

from gleanery.corrections.model import Corrections, Selector
from gleanery.corrections.named_rows import Columns, cell_key
from gleanery.tabular import Table


def taught(examples: Table, key: Sequence[str], corrections: Corrections) -> Table:
    """The examples, with a row for each row that has a corrected cell in one of their columns."""
    columns = Columns(examples.columns)
    key = key or examples.columns[:1]

    def identity_of(row: Selector) -> tuple[tuple[str, ...], ...]:
        return tuple(cell_key(row.get(name)) for name in key)

    rows = [dict(row) for row in examples.rows]
    given, by_key = ({identity_of(row): row for row in some} for some in (examples.rows, rows))
    for right in corrections.right:
        column = columns.find(right.column)
        # The row's other cells only tell it from its lookalikes, and may be wrong themselves.
        cells = {name: value for typed, value in right.row.items() if (name := columns.find(typed)) and name in key}
        if column and right.value and all(map(cells.get, key)):
            identity = identity_of(cells)
            if identity not in by_key:
                by_key[identity] = cells
                rows.append(cells)
            # A right value may be on no page. In place of an example's own, it would cost the miner that example.
            if not given.get(identity, {}).get(column):
                by_key[identity][column] = right.value
    return replace(examples, rows=rows)
