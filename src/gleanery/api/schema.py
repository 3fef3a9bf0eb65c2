"""`schema`: many sources' labels in, one set of attributes out."""

from collections.abc import Sequence
from pathlib import Path
from typing import overload

from gleanery.api import arguments
from gleanery.api.arguments import SchemaSource
from gleanery.api.schema_input import RecordSource, read_statements
from gleanery.errors import UsageError
from gleanery.miners.schema import Schema, discover
from gleanery.output.destination import SCHEMA_FORMATS, check_output, write_json
from gleanery.output.result import Result
from gleanery.results import Findings, Method, Row, cell, members
from gleanery.table.assembly import assemble

_COLUMNS = ["attribute", "source", "label", "records", "coverage", "samples", "why"]


class SchemaResult(Result):
    """A schema. As a table it has a row for each label; `attributes` and a `.json` file have the nested form."""

    def __init__(self, found: Schema, inputs: Sequence[object] = ()) -> None:
        super().__init__(arguments.with_notes(_flat(found), inputs), inputs=inputs)
        self.schema = found
        self.attributes = found.attributes

    def write(self, path: str | Path) -> None:
        """Write the format that the extension names: .json, or any that a table has."""
        path = Path(path)
        check_output(path, self._inputs, SCHEMA_FORMATS)
        if path.suffix.lower() == ".json":
            write_json(path, {"attributes": self.attributes, "sources": self.schema.sources})
        else:
            super().write(path)


@overload
def schema(*sources: RecordSource, method: Method = ..., schema: SchemaSource | None = ...) -> SchemaResult: ...
@overload
def schema(
    *sources: RecordSource,
    method: Method = ...,
    schema: SchemaSource | None = ...,
    merge: bool,
    columns: str | Sequence[str] = ...,
    min_fill: float = ...,
    typed: bool = ...,
) -> Result: ...
def schema(
    *sources: RecordSource,
    method: Method = "default",
    schema: SchemaSource | None = None,
    merge: bool = False,
    columns: str | Sequence[str] = (),
    min_fill: float = 0,
    typed: bool = False,
) -> Result:
    """Find which labels mean the same, in the results of `records` or in tables of your own.

    A source is a file, a `Result`, a data frame or a list of dicts; a dict of those gives each a name.
    `schema` is an earlier result, perhaps edited: what it joins stays joined, and what it keeps apart stays apart.
    With `merge`, the result is the records themselves in one table, as from `Corpus.table`.
    """
    if not sources:
        raise UsageError("schema needs at least one source: the output of `records`, or a table")
    if (columns or min_fill or typed) and not merge:
        raise UsageError("--columns, --min-fill and --typed are for the merged table; add --merge")
    arguments.check(method, min_fill=min_fill)
    edited = arguments.loaded_schema(schema)
    decided = arguments.decisions(edited)
    statements, tables = read_statements(sources)
    named = [part for source in sources if isinstance(source, dict) for part in source.values()]
    inputs = [*sources, *named, *tables, edited]
    if not merge:
        return SchemaResult(discover([s.record for s in statements], method=method, decided=decided), inputs)
    filled = [statement for statement in statements if any(statement.record.values.values())]
    table = assemble(filled, decided=decided, method=method).findings
    table = table if filled else Findings([], [], ["Nothing found: the sources have no records."])
    table = arguments.pick(arguments.with_notes(table, inputs), arguments.several(columns), min_fill)
    return Result(table, typed=typed, inputs=inputs)


def _flat(found: Schema) -> Findings:
    rows = []
    for attribute in found.attributes:
        samples = cell([", ".join(members(sample)) for sample in attribute.samples])
        for x in attribute.labels:
            cells = attribute.name, x.source, x.label, str(x.records), f"{attribute.coverage:.4f}", samples, x.why
            rows.append(Row(dict(zip(_COLUMNS, cells, strict=True)), 1.0, []))
    return Findings(_COLUMNS, rows, list(found.summary))
