"""Assembly: what `rows` and `records` found, through `schema` and the linker, into one table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Final, NamedTuple

import msgspec

from gleanery.errors import InputError
from gleanery.link import Cells, Record, link
from gleanery.link.record import NAME
from gleanery.miners.schema import Attribute, Label, Schema, discover
from gleanery.results import Findings, Method, Pattern, Row, cell, members
from gleanery.spool import Spool, mapped
from gleanery.table.columns import split_by_number
from gleanery.table.list_fields import ListFields
from gleanery.table.merged_rows import Thing, merged_rows, things_of, unmerged
from gleanery.table.statements import Mention, Statement, users_columns
from gleanery.table.voting import Election
from gleanery.text.keys import typed_key
from gleanery.text.wording import counted

JOB: Final = "table"
_LISTED: Final = 8


class Layout(msgspec.Struct, frozen=True, omit_defaults=True):
    """The `rule` of a table's pattern: its columns in order, and each site's labels for them."""

    columns: list[str]
    own: list[str]
    labels: dict[str, dict[str, str]]
    list_fields: ListFields = {}

    def schema(self) -> Schema:
        """The same, as decisions that hold."""
        grouped: dict[str, list[Label]] = defaultdict(list)
        for site, columns in self.labels.items():
            for label, column in columns.items():
                grouped[column].append(Label(site, label))
        return Schema(tuple(Attribute(name, tuple(labels)) for name, labels in grouped.items()))


def layout_of(patterns: Sequence[Pattern]) -> Layout:
    """The layout among a table's saved patterns."""
    try:
        return msgspec.convert(next((p.rule for p in patterns if p.job == JOB), None), Layout)
    except msgspec.ValidationError as error:
        raise InputError(f"the saved columns of the table are not valid: {error}") from error


class Assembled(NamedTuple):
    """A table, and for each of its rows what it was made from."""

    findings: Findings
    things: Sequence[Thing]


def assemble(
    statements: Sequence[Statement],
    loose: Sequence[Mention] = (),
    rows: Sequence[Row] = (),
    own: Sequence[str] = (),
    labels: Sequence[Sequence[str]] = (),
    decided: Schema | None = None,
    method: Method = "default",
    merge: bool = True,
    same: Sequence[tuple[int, int]] = (),
    different: Sequence[tuple[int, int]] = (),
) -> Assembled:
    """One row for each thing, the best supported first. `own` are the examples' columns, and `labels` the user's.

    `same` and `different` are pairs of positions in `statements` that the user says are, or are not, one thing.
    """
    given = users_columns(statements, labels, decided)
    schema, confidences = _linked_schema(statements, own, given, method, same, different)
    schema = split_by_number(schema, given)
    column_of = schema.names()
    name = [column for (_, label), column in column_of.items() if label == NAME][:1]
    spelled = {typed_key(label): column for (_, label), column in given.names().items()}
    asked = [spelled[key] for synonyms in labels for key in map(typed_key, synonyms) if key in spelled]
    first = list(dict.fromkeys((*own, *(name if not own else ()), *asked)))
    things = things_of(statements, schema.things, confidences, loose) if merge else unmerged(statements, loose)
    columns, decided_rows, election = merged_rows(things, schema, first, rows)
    statistics = _RowStatistics()
    merged = Spool(Row, map(statistics.note, decided_rows)).items()
    order = statistics.best_first()
    of_site: dict[str, dict[str, str]] = defaultdict(dict)
    for (site, label), column in column_of.items():
        of_site[site][label] = column
    words = f"{len(column_of):,} labels of {len(of_site):,} sites make {len(columns):,} columns."
    pages = len(statistics.pages)
    layout = Pattern(JOB, JOB, "", words, 1.0, pages, rule=msgspec.to_builtins(Layout(columns, first, dict(of_site))))
    summary = [*schema.summary[: bool(statements)], *_summary(statistics, columns, election)] if order else []
    table = mapped(merged.__getitem__, order)
    return Assembled(Findings(columns, table, summary, [layout]), mapped(things.__getitem__, order))


def _linked_schema(
    statements: Sequence[Statement],
    own: Sequence[str],
    given: Schema,
    method: Method,
    same: Sequence[tuple[int, int]],
    different: Sequence[tuple[int, int]],
) -> tuple[Schema, Sequence[float]]:
    """The schema with each record's thing, and for each thing the confidence of its merge."""
    records = mapped(attrgetter("record"), statements)
    if method == "paper" or not records:
        return discover(records, decided=given, method=method), [1.0] * len(records)
    labelled = {(site, column) for (site, _), column in given.names().items()}
    naming = next((column for (_, label), column in given.names().items() if label == NAME and column in own), "")
    cells = Cells(mapped(lambda statement: _for_linking(statement, naming, labelled), statements))
    links = link(cells, same, different)
    return discover(records, decided=given, linked=(cells, links)), links.confidences


def _for_linking(statement: Statement, naming: str, labelled: set[tuple[str, str]]) -> Record:
    """The record, with the examples' columns that its site has no label for. The column `naming` adds to its names."""
    record = statement.record
    if not statement.mention:
        return record
    read = statement.mention.evidence.values
    values = {column: value for column, value in read.items() if (record.source, column) not in labelled}
    values |= record.values
    if name := read.get(naming):
        values.pop(naming, None)
        values[NAME] = cell(list(dict.fromkeys(members(record.values.get(NAME)) + members(name))))
    return Record(record.source, values)


class _RowStatistics:
    """What the table's order and summary need of its rows, noted as they go by."""

    def __init__(self) -> None:
        self.ranks: list[tuple[float, int, int]] = []
        self.pages: set[str] = set()
        self.sharing: set[str] = set()
        """The sites that state a row together with another."""

    def note(self, row: Row) -> Row:
        sites = {item.site for item in row.evidence}
        self.ranks.append((row.confidence, len(sites), len(row.values)))
        self.pages.update(item.page for item in row.evidence)
        if len(sites) > 1:
            self.sharing |= sites
        return row

    def best_first(self) -> list[int]:
        return sorted(range(len(self.ranks)), key=self.ranks.__getitem__, reverse=True)


def _summary(statistics: _RowStatistics, columns: Sequence[str], election: Election) -> Iterator[str]:
    shared = sorted(statistics.sharing, key=lambda site: (-election.trust(site), site))
    if shared:
        listed = ", ".join(f"{site} {election.trust(site):.0%}" for site in shared[:_LISTED])
        yield f"Values that another source confirms: {listed}{' and more' * (len(shared) > _LISTED)}."
    joined = sum(sites > 1 for _, sites, _ in statistics.ranks)
    yield f"Merged from several sources: {counted(joined, 'row')}. Columns: {len(columns):,}."
