"""A question's arguments, from the forms in which people give them to those that the miners take."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast, get_args

from msgspec.structs import replace

from gleanery.errors import InputError, UsageError
from gleanery.results import MIN_CONFIDENCE, Findings, Method, Row, Value, members
from gleanery.spool import mapped
from gleanery.tabular import Table, TableSource, read_table

if TYPE_CHECKING:
    from gleanery.miners import rows
    from gleanery.miners.schema import Schema


class HasSchema(Protocol):
    """The result of `schema`."""

    @property
    def schema(self) -> Schema: ...


type SchemaSource = str | Path | HasSchema | Schema
type WrongSource = TableSource | Sequence[str | Path]

_NAME = "name"


def several(texts: str | Sequence[str]) -> tuple[str, ...]:
    """One text, or several."""
    return (texts,) if isinstance(texts, str) else tuple(texts)


def check(method: Method = "default", min_confidence: float = MIN_CONFIDENCE, min_fill: float = 0) -> None:
    """Refuse what the command line's types would have refused."""
    if method not in get_args(Method.__value__):
        raise UsageError(f"the method must be 'default' or 'paper', not {method!r}")
    if not 0 <= min_confidence <= 1:
        raise UsageError(f"the least confidence must be from 0 to 1, not {min_confidence}")
    if not 0 <= min_fill <= 1:
        raise UsageError(f"the least fill must be a share from 0 to 1, not {min_fill}")


def loaded[T](source: T) -> T | Table:
    """The table, if `source` is the path of one, so that `with_notes` can tell how it was read."""
    return read_table(source) if isinstance(source, str | Path) else source


def with_notes(findings: Findings, inputs: Iterable[object]) -> Findings:
    """The findings, with the notes of the tables among `inputs` at the top of the summary."""
    notes = dict.fromkeys(note for table in inputs if isinstance(table, Table) for note in table.notes)
    return replace(findings, summary=[*notes, *findings.summary])


def wrong_tables(wrong: WrongSource | None) -> list[Table]:
    """The tables of wrong rows: one, or a list of files."""
    if isinstance(wrong, list | tuple) and all(isinstance(one, str | Path | Table) for one in wrong):
        return [read_table(one) for one in wrong]
    return [] if wrong is None else [read_table(cast(TableSource, wrong))]


def wrong_names(wrong: WrongSource | None) -> list[Table]:
    """As `wrong_tables`, but a list of texts is the names themselves, and a file may have a bare name on each line."""
    if isinstance(wrong, list | tuple | set) and all(isinstance(name, str) for name in wrong):
        return [Table([_NAME], [{_NAME: str(name)} for name in wrong])]
    return [_under_name(table) for table in wrong_tables(wrong)]


def _under_name(table: Table) -> Table:
    column = next((column for column in table.columns if column.casefold() == _NAME), None)
    if column is None and len(table.columns) > 1:
        raise InputError(f"the wrong names need a column 'name'; they have {', '.join(map(repr, table.columns))}")
    names = [name for row in table.rows for name in members(row.get(column or table.columns[0]))]
    rows: list[dict[str, Value]] = [{_NAME: name} for name in (*(() if column else table.columns), *names)]
    return Table([_NAME], rows, table.notes, table.file)


def loaded_schema(schema: SchemaSource | None) -> SchemaSource | Table | None:
    """As `loaded`, for a schema, whose file is a table unless it is `.json`."""
    return schema if isinstance(schema, str | Path) and Path(schema).suffix.lower() == ".json" else loaded(schema)


def decisions(schema: SchemaSource | Table | None) -> Schema | None:
    """An earlier result of `schema`, or what `loaded_schema` made of its file."""
    if isinstance(schema, str | Path | Table):
        from gleanery.api.schema_input import read_decisions

        return read_decisions(schema if isinstance(schema, Table) else Path(schema))
    return cast("Schema | None", getattr(schema, "schema", schema))


def rows_question(
    examples: TableSource | None,
    key: str | Sequence[str],
    value_patterns: Mapping[str, str] | None,
    method: Method,
    min_confidence: float,
    alike: bool = True,
    pick: int = 1,
) -> rows.Question:
    """What `rows` is asked."""
    from gleanery.miners import rows

    check(method, min_confidence)
    if examples is None:
        if key or value_patterns or method == "paper":
            raise UsageError("--key, --value-pattern and --method paper need examples")
        return rows.Question((), (), min_confidence=min_confidence, pick=pick)
    if pick != 1:
        raise UsageError(
            "--pick chooses among the tables that are found with no examples; leave it or the examples out"
        )
    table, patterns = read_table(examples), dict(value_patterns or {})
    if not table.columns:
        raise InputError("the examples have no rows; give a header and a few rows")
    return rows.Question(
        tuple(table.columns), tuple(table.rows), several(key), patterns, method, min_confidence, alike=alike
    )


def pick(findings: Findings, wanted: Sequence[str], min_fill: float = 0) -> Findings:
    """The findings with only the `wanted` columns, in that order, and of those only the ones that enough rows fill."""
    if not (wanted or min_fill) or not findings.rows:
        return findings
    columns = dict.fromkeys(_named_columns(findings, wanted) if wanted else findings.columns)
    summary = findings.summary
    if min_fill:
        fill = findings.fill()
        kept = dict.fromkeys(column for column in columns if fill[column] >= min_fill)
        summary = [*summary, f"Columns dropped by --min-fill: {len(columns) - len(kept):,} of {len(columns):,}."]
        columns = kept

    def picked(row: Row) -> Row:
        evidence = [
            replace(item, values=values, places={c: place for c, place in item.places.items() if c in values})
            for item in row.evidence
            if (values := {column: value for column, value in item.values.items() if column in columns})
        ]
        corrected = {column: value for column, value in row.corrected.items() if column in columns}
        return Row({column: row.values.get(column) for column in columns}, row.confidence, evidence, corrected)

    return replace(findings, columns=list(columns), rows=mapped(picked, findings.rows), summary=summary)


def _named_columns(findings: Findings, wanted: Sequence[str]) -> list[str]:
    """A text may name several columns, joined by commas."""
    spelled = {column.casefold(): column for column in reversed(findings.columns)} | {c: c for c in findings.columns}
    columns = []
    for name in (
        part.strip() for text in wanted for part in ([text] if text.casefold() in spelled else text.split(","))
    ):
        if not (column := spelled.get(name) or spelled.get(name.casefold())):
            near = get_close_matches(name, findings.columns, 5, 0.5) or findings.columns[:10]
            raise UsageError(f"the table has no column {name!r}; it has {', '.join(map(repr, near))}, among others")
        columns.append(column)
    return columns
