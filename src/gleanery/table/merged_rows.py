"""Merging: statements in, one row for each thing out, with a column for each attribute."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from math import prod
from typing import NamedTuple

from msgspec.structs import replace

from gleanery.link.record import NAME
from gleanery.miners.schema import Schema
from gleanery.results import MIN_CONFIDENCE, Evidence, Place, Row, Value, cell, members
from gleanery.spool import mapped
from gleanery.table.statements import Mention, Statement
from gleanery.table.voting import Ballot, Election
from gleanery.text.compare import match_keys


class Thing(NamedTuple):
    """All that is said of one thing."""

    statements: list[Statement]
    mentions: list[Mention]
    """Of its rows, on pages that have no record of it."""
    confidence: float = 1.0
    """The probability that the statements are all about one thing."""

    def rows(self) -> list[int]:
        """The rows of `rows` that are about it, the most often stated first."""
        mentions = (*(s.mention for s in self.statements if s.mention), *self.mentions)
        rows = [mention.row for mention in mentions]
        return [row for row, _ in Counter(rows).most_common()] if len(rows) > 1 else rows


class _UnvotedRow(NamedTuple):
    """A row before the vote."""

    evidence: list[Evidence]
    ballots: dict[str, Ballot]
    confidence: float


def things_of(
    statements: Sequence[Statement], numbers: Sequence[int], confidences: Sequence[float], loose: Sequence[Mention]
) -> Sequence[Thing]:
    """Group by the linker's `numbers`. A mention with no record goes with the records that were read as its row."""
    stated: dict[int, list[int]] = {}
    for n, number in enumerate(numbers):
        stated.setdefault(number, []).append(n)
    of_row: dict[int, list[int]] = defaultdict(list)
    for statement, number in zip(statements, numbers, strict=True) if loose else ():
        if statement.mention:
            of_row[statement.mention.row].append(number)
    thing_of_row = {row: max(found, key=lambda number: len(stated[number])) for row, found in of_row.items()}
    mentioned: dict[int, list[int]] = {}
    for n, mention in enumerate(loose):
        mentioned.setdefault(thing_of_row.get(mention.row, ~mention.row), []).append(n)

    def thing(number: int) -> Thing:
        return Thing(
            [statements[n] for n in stated.get(number, ())],
            [loose[n] for n in mentioned.get(number, ())],
            confidences[number] if number >= 0 else 1.0,
        )

    return mapped(thing, list(stated | mentioned))


def unmerged(statements: Sequence[Statement], loose: Sequence[Mention]) -> Sequence[Thing]:
    """A thing for each record, and for each mention on a page that has no record of it."""

    def thing(n: int) -> Thing:
        return Thing([statements[n]], []) if n < len(statements) else Thing([], [loose[n - len(statements)]])

    return mapped(thing, range(len(statements) + len(loose)))


def merged_rows(
    things: Sequence[Thing], schema: Schema, own: Sequence[str], rows: Sequence[Row]
) -> tuple[list[str], Iterator[Row], Election]:
    """The columns and a row for each thing, in the things' order. The user's `own` columns come first."""
    users = {column.casefold(): column for column in own}
    column_of = {field: users.get(name.casefold(), name) for field, name in schema.names().items()}
    confidences = array("d", (row.confidence for row in rows))

    def gathered(thing: Thing) -> _UnvotedRow:
        evidence = [
            *(_under_column_names(s, column_of) for s in thing.statements),
            *(m.evidence for m in thing.mentions),
        ]
        of_sites = {s.record.source: s.confidence for s in thing.statements}.values()
        # `rows` and `records` read the same pages, so one does not confirm the other.
        stated = max([1 - prod(1 - chance for chance in of_sites), *(confidences[n] for n in thing.rows()[:1])])
        # Doubt about a merge must not take a row under the cut, which would lose both of its things.
        confidence = max(stated * thing.confidence, min(stated, MIN_CONFIDENCE))
        return _UnvotedRow(evidence, _ballots(thing, evidence), round(confidence, 3))

    unvoted = mapped(gathered, things)
    wording = Counter(site for (site, label), column in column_of.items() if label.casefold() == column.casefold())
    election = Election(sorted(dict.fromkeys(site for site, _ in column_of), key=lambda site: -wording[site]))
    coverage: Counter[str] = Counter()
    for _, ballots, _ in unvoted:
        coverage.update(ballots.keys())
        election.observe(ballots)
    columns = list(dict.fromkeys((*own, *(column for column, _ in coverage.most_common()))))
    position = {column: n for n, column in enumerate(columns)}

    def decided(row: _UnvotedRow) -> Row:
        values: dict[str, Value] = dict.fromkeys(own)
        for column in sorted(row.ballots, key=position.__getitem__):
            values[column] = election.winner(column, row.ballots[column])
        return Row(values, row.confidence, row.evidence)

    return columns, map(decided, unvoted), election


def _under_column_names(statement: Statement, column_of: Mapping[tuple[str, str], str]) -> Evidence:
    """A record under the table's column names."""
    record = statement.record
    values: dict[str, Value] = {}
    places: dict[str, Place] = {}
    for label, value in record.values.items():
        if not value:
            continue
        column = column_of[record.source, label]
        if column in values:
            values[column] = _extended(values[column], value)
            continue
        values[column] = value
        place = record.places.get(label) or Place(0)
        places[column] = (
            place if label in (column, NAME) else Place(place.node, place.path, place.before, place.after, label)
        )
    if statement.mention:
        read = statement.mention.evidence
        values |= {column: read.values[column] for column in read.places if column not in places}
        places = read.places | places
    return replace(statement.evidence, values=values, places=places, synonyms=[])


def _extended(value: Value, more: Value) -> Value:
    """A cell with what a second label adds to it. "Cuban" adds nothing to "Cuban(s)"."""
    known = {tuple(match_keys(text)) or text for text in members(value)}
    return cell([*members(value), *(text for text in members(more) if (tuple(match_keys(text)) or text) not in known)])


def _ballots(thing: Thing, evidence: Sequence[Evidence]) -> dict[str, Ballot]:
    """In the examples' columns, a page votes for what `rows` read there, which has the examples' granularity."""
    cells: dict[str, Ballot] = defaultdict(list)
    for statement, item in zip_longest(thing.statements, evidence):
        read = statement.mention.evidence.values if statement and statement.mention else {}
        for column, value in item.values.items():
            if value:
                cells[column].append((item.site, read.get(column) or value))
    return cells
