"""What `schema` is given: records from files, results and frames, and a schema that the user has edited."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import cast

import msgspec

from gleanery.errors import InputError
from gleanery.link import Record, records_of
from gleanery.miners.schema import Attribute, Label, Schema
from gleanery.output.result import Result
from gleanery.results import Evidence, Row, members
from gleanery.table.statements import Statement
from gleanery.tabular import Table, TableSource, read_sheets, split_sheet
from gleanery.tabular.table import JOINER

type RecordSource = TableSource | Result | Mapping[str, TableSource | Result]


_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class _Line(msgspec.Struct):
    """As much of a result's line as `schema` needs."""

    evidence: list[Evidence]


def read_statements(sources: Iterable[RecordSource]) -> tuple[list[Statement], list[Table]]:
    """The records of all sources, and the tables among them. A record's source is its site, or its table's name."""
    statements: list[Statement] = []
    tables: list[Table] = []
    for name, source in _named(sources):
        rows = source.rows if isinstance(source, Result) else _result_rows(source)
        if rows is not None:
            evidence = [item for row in rows for item in row.evidence]
            statements += map(Statement, records_of(rows), evidence, strict=True)
            continue
        sheets = read_sheets(cast(TableSource, source))
        tables += sheets
        for table in sheets:
            statements += _statements(name if table is sheets[0] else f"{name}#{table.sheet}", table)
    return statements, tables


def _statements(name: str, table: Table) -> Iterator[Statement]:
    # The first record carries every column, so that an empty column is still a label of the schema.
    first = dict.fromkeys(table.columns) | next(iter(table.rows), {})
    for number, row in enumerate((first, *table.rows[1:]), 1):
        yield Statement(Record(name, row), Evidence(f"{name}#{number}", row, name))


def _stem(path: str | Path) -> str:
    file, sheet = split_sheet(path)
    return file.stem if sheet is None else f"{file.stem}#{sheet}"


def _named(sources: Iterable[RecordSource]) -> list[tuple[str, TableSource | Result]]:
    """A file is named by its stem, or by its path where two have one stem. Other tables are numbered."""
    named: list[tuple[str, TableSource | Result]] = []
    for number, source in enumerate(sources, 1):
        if isinstance(source, Mapping):
            named += source.items()
        else:
            named.append((_stem(source) if isinstance(source, str | Path) else f"table {number}", source))
    uses = Counter(name for name, _ in named)
    named = [(str(s) if uses[name] > 1 and isinstance(s, str | Path) else name, s) for name, s in named]
    if twice := [name for name, count in Counter(name for name, _ in named).items() if count > 1]:
        raise InputError(f"the source {twice[0]} is given twice")
    return named


def _result_rows(source: TableSource) -> list[Row] | None:
    """The rows of a `.jsonl` result, known by its first line. None for anything else."""
    if not isinstance(source, str | Path) or not Path(source).is_file():
        return None
    rows: list[Row] = []
    decoder = msgspec.json.Decoder(_Line)
    try:
        with Path(source).open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    if line.strip():
                        rows.append(Row({}, 1.0, decoder.decode(line.removeprefix(_BYTE_ORDER_MARK)).evidence))
                except (msgspec.DecodeError, UnicodeDecodeError) as error:
                    if not rows:
                        return None
                    raise InputError(f"{source}, line {number} is not a line of a result: {error}") from None
    except OSError as error:
        raise InputError(f"{source} cannot be read: {error.strerror}") from None
    # `records` writes an empty file when it finds nothing.
    return rows if any(row.evidence for row in rows) or (not rows and Path(source).suffix == ".jsonl") else None


def read_decisions(edited: Path | Table) -> Schema:
    """A schema as `schema` wrote it or as the user left it: `.json`, or a table of attribute, source and label."""
    path, decided = (edited.file, _flat(edited)) if isinstance(edited, Table) else (edited, _nested(edited))
    homes: dict[tuple[str, str], str] = {}
    for attribute in decided.attributes:
        for x in attribute.labels:
            if (home := homes.setdefault((x.source, x.label), attribute.name)) != attribute.name:
                raise InputError(f"{path} has {x.label!r} of {x.source} in both {home!r} and {attribute.name!r}")
    # Giving two attributes one name is the easiest way to join them.
    labels: dict[str, list[Label]] = {}
    for (source, label), name in homes.items():
        labels.setdefault(name, []).append(Label(source, label))
    return Schema(tuple(Attribute(name, tuple(found)) for name, found in labels.items()), decided.sources)


def _nested(path: Path) -> Schema:
    try:
        return msgspec.json.decode(path.read_bytes().removeprefix(_BYTE_ORDER_MARK), type=Schema)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not a schema: {error}") from None


def _flat(table: Table) -> Schema:
    attributes = []
    for number, row in enumerate(table.rows, 1):
        cells = {column: JOINER.join(members(row.get(column))) for column in ("attribute", "source", "label")}
        if missing := [column for column, text in cells.items() if not text]:
            raise InputError(f"{table.file} is not a schema: row {number} has no {missing[0]!r}")
        attributes.append(Attribute(cells["attribute"], (Label(cells["source"], cells["label"]),)))
    return Schema(tuple(attributes))
