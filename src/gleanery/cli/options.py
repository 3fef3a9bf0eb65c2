"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gleanery.results import Method

CorpusArgument = Annotated[
    Path, Argument(metavar="CORPUS", help="A corpus folder, or a source such as a WARC or a folder of pages.")
]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write .csv, .tsv, .jsonl, .parquet, .xlsx or an .html report."),
]
MethodOption = Annotated[Method, Option("--method", help="'paper' stops at the published algorithm.")]
MinConfidence = Annotated[float, Option(min=0, max=1, help="Leave out what is less sure than this.")]
Workers = Annotated[int | None, Option(min=1, help="Local processes. [default: one for each core]")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Sources = Annotated[bool, Option("--sources", help="Add the columns _confidence and _sources to a flat table.")]
Wrong = Annotated[list[Path] | None, Option(metavar="FILE", help="A table of rows to leave out. Repeat it.")]
Corrections = Annotated[
    Path | None, Option(metavar="FILE", help="A corrections file, such as the report saves: rows, cells and columns.")
]
IncludePages = Annotated[
    list[str] | None,
    Option(metavar="PATTERN", help="Read only pages whose address holds this; * is any text. Repeat it."),
]
ExcludePages = Annotated[
    list[str] | None, Option(metavar="PATTERN", help="Read no page whose address holds this. Repeat it.")
]
SavePatterns = Annotated[Path | None, Option(metavar="FILE", help="Save what was learned as .json, for `apply`.")]
Key = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="A column that tells one row from another. Repeat it. [default: inferred]"),
]
Labels = Annotated[
    list[str] | None,
    Option("--label", metavar="LABEL", help="A label that the pages use; | joins synonyms. Repeat it."),
]
TypeOption = Annotated[str | None, Option("--type", metavar="TYPE", help="What the things are, such as rivers.")]
SchemaOption = Annotated[
    Path | None, Option("--schema", metavar="FILE", help="A result of `schema`, edited. Its decisions hold.")
]
Columns = Annotated[list[str] | None, Option(metavar="NAMES", help="Keep only these columns, joined by commas.")]
Typed = Annotated[bool, Option("--typed", help="Give numbers, dates and quantities real types.")]
MinFill = Annotated[
    float, Option(min=0, max=1, metavar="SHARE", help="Drop the columns that fewer than this share of rows fill.")
]
NoMerge = Annotated[bool, Option("--no-merge", help="Give a row for each record, under the merged columns.")]
Explain = Annotated[bool, Option("--explain", help="Also print what was learned and rejected, with the scores.")]
NoAlike = Annotated[bool, Option("--no-alike", help="Leave out the sites that would join by likeness alone.")]
