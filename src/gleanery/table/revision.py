"""Assembling a table a second time, with what its user decided about the first.

People name rows and columns, which exist only once there is a table. The linker and the schema take records and labels.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gleanery.link import Record
from gleanery.miners.schema import Schema
from gleanery.results import Findings, Row, Value
from gleanery.spool import mapped
from gleanery.table.assembly import Assembled, Layout, assemble, layout_of
from gleanery.table.statements import Mention, Statement

type Item = tuple[int, int]
"""The position of a row, and that of an item in its evidence."""


class Decisions(NamedTuple):
    """Items that are one thing and items that are not, and the column of each site's labels."""

    same: list[tuple[Item, Item]]
    different: list[tuple[Item, Item]]
    layout: Layout
    summary: list[str]


type Revise = Callable[[Findings], Decisions]


def revised_table(
    revise: Revise | None,
    statements: Sequence[Statement],
    loose: Sequence[Mention],
    rows: Sequence[Row],
    own: Sequence[str],
    labels: Sequence[Sequence[str]] = (),
    decided: Schema | None = None,
    merge: bool = True,
) -> Findings:
    """What `assemble` makes, with the decisions that `revise` takes on seeing it."""
    first = assemble(statements, loose, rows, own, labels, decided, merge=merge)
    if revise is None:
        return first.findings
    same, different, layout, summary = revise(first.findings)
    table = first.findings
    if not merge and (same or different):
        summary = [*summary, "With --no-merge each record is a row, whatever [[same]] and [[different]] say."]
    if same or different or layout != layout_of(table.patterns):
        named = _statements(first, sorted({item for pair in (*same, *different) for item in pair}), rows)
        wanted = {_identity(statement) for statement in named.values()}
        at = {key: n for n, key in enumerate(map(_identity, statements if named else ())) if key in wanted}
        added = {key: one for one in named.values() if (key := _identity(one)) not in at}
        at |= {key: len(statements) + n for n, key in enumerate(added)}
        for record in (statement.record for statement in added.values()):
            labelled = layout.labels.setdefault(record.source, {})
            labelled |= {column: column for column in record.values if column not in labelled}
        if added:
            statements = _followed(statements, list(added.values()))
            loose = mapped(loose.__getitem__, [n for n, mention in enumerate(loose) if _identity(mention) not in added])
        one, two = (
            [(at[_identity(named[a])], at[_identity(named[b])]) for a, b in pairs] for pairs in (same, different)
        )
        table = assemble(
            statements, loose, rows, own, labels, layout.schema(), merge=merge, same=one, different=two
        ).findings
        table = replace(table, rows=_with_old_votes(table.rows, first.findings.rows))
    return replace(table, summary=[*table.summary, *summary])


def _with_old_votes(rows: Sequence[Row], before: Sequence[Row]) -> Sequence[Row]:
    """A cell with the same ballots keeps its value. One merge shifts each site's trust, and would tip close votes."""

    def read_at(row: Row) -> int:
        return hash(tuple((item.page, min((p.node for p in item.places.values()), default=0)) for item in row.evidence))

    def ballots(row: Row, column: str) -> list[Value]:
        return [item.values.get(column) for item in row.evidence]

    earlier = {read_at(row): n for n, row in enumerate(before) if row.evidence[1:]}

    def kept(row: Row) -> Row:
        if (n := earlier.get(read_at(row))) is None:
            return row
        old = before[n]
        same = {c: old.values[c] for c in row.values if c in old.values and ballots(row, c) == ballots(old, c)}
        return replace(row, values=row.values | same)

    return mapped(kept, rows)


def _statements(table: Assembled, items: Sequence[Item], rows: Sequence[Row]) -> dict[Item, Statement]:
    """What each item was made from. A mention becomes a record, since the linker takes only those."""
    found = {}
    for row, n in items:
        thing = table.things[row]
        if n < len(thing.statements):
            found[row, n] = thing.statements[n]
        else:
            number, read = thing.mentions[n - len(thing.statements)]
            found[row, n] = Statement(Record(read.site, read.values, read.places), read, rows[number].confidence)
    return found


def _followed(statements: Sequence[Statement], more: Sequence[Statement]) -> Sequence[Statement]:
    count = len(statements)
    return mapped(lambda n: statements[n] if n < count else more[n - count], range(count + len(more)))


def _identity(stated: Statement | Mention) -> tuple[str, str, str]:
    return stated.evidence.page, stated.evidence.pattern, repr((stated.evidence.values, stated.evidence.places))
