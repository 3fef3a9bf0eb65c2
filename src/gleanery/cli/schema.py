"""`gleanery schema`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gleanery.cli.deliver import deliver
from gleanery.cli.options import Columns, MethodOption, MinFill, SchemaOption, Sources, Typed
from gleanery.output.destination import FORMATS, SCHEMA_FORMATS

if TYPE_CHECKING:
    from gleanery import Result


def schema(
    records: Annotated[
        list[Path],
        Argument(
            metavar="RECORDS...", help="The output of `records`, or CSV, TSV, JSON Lines, Excel or Parquet files."
        ),
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="Write .json, or a flat .csv, .tsv, .jsonl, .parquet or .xlsx."),
    ] = None,
    schema: SchemaOption = None,
    method: MethodOption = "default",
    merge: Annotated[
        bool, Option("--merge", help="Give the records themselves, linked and merged into one table.")
    ] = False,
    columns: Columns = None,
    min_fill: MinFill = 0,
    typed: Typed = False,
    sources: Sources = False,
) -> None:
    """Find which labels of many sources mean the same, or merge the sources.

    Example: gleanery schema shop-a.csv shop-b.xlsx -o schema.json
    """
    from gleanery.api import schema as api

    def answer() -> Result:
        result = api.schema(
            *records, method=method, schema=schema, merge=merge, columns=columns or (), min_fill=min_fill, typed=typed
        )
        return result.with_sources() if sources and merge else result

    deliver(answer, output, [*records, schema], FORMATS if merge else SCHEMA_FORMATS)
