"""`Result`: what a question gives to a Python program. A format's libraries are loaded when it is asked for."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from msgspec.structs import replace

from gleanery.output import lines
from gleanery.output.destination import check_output, input_paths, writing
from gleanery.output.origin import Origin, Rerun
from gleanery.output.view import View
from gleanery.results import Findings, Row

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

_PREVIEW_ROWS = 10
_PREVIEW_WIDTH = 100


class Result:
    """A table whose every row carries its evidence. Iterating gives the rows, best first, as the pages spell them.

    With `typed`, frames and files give real types to the columns of numbers, dates and quantities. With `sources`,
    they end with each row's confidence and pages. `write` never replaces one of the paths among `inputs`.
    """

    def __init__(
        self,
        findings: Findings,
        *,
        typed: bool = False,
        sources: bool = False,
        inputs: Iterable[object] = (),
        origin: Origin | None = None,
    ) -> None:
        self.findings = findings
        self.columns = findings.columns
        self.rows = findings.rows
        self.summary = findings.summary
        self.warnings = findings.warnings
        self.explanation = findings.explanation
        self.patterns = findings.patterns
        self._typed = typed
        self._sources = sources
        self._origin = origin
        self._inputs = [path.absolute() for path in input_paths(inputs)]

    @cached_property
    def view(self) -> View:
        """The columns and cells that frames and files show."""
        return View(self.findings, typed=self._typed, sources=self._sources)

    @cached_property
    def fill(self) -> dict[str, float]:
        """The share of the rows that have a value in each column."""
        return self.findings.fill()

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Row:
        return self.rows[index]

    def __repr__(self) -> str:
        from gleanery.output.preview import as_text
        from gleanery.output.terminal import printable

        why_empty = [] if self.rows else map(printable, self.summary)
        return "\n".join([as_text(self.view, _PREVIEW_ROWS, _PREVIEW_WIDTH), *why_empty])

    def _repr_html_(self) -> str:
        from gleanery.output.preview import as_html

        return as_html(self.view, _PREVIEW_ROWS)

    def with_sources(self) -> Result:
        """The same result with two more columns, `_confidence` and `_sources`, the URLs that state the row."""
        return Result(self.findings, typed=self._typed, sources=True, inputs=self._inputs, origin=self._origin)

    def with_rerun(self, rerun: Rerun) -> Result:
        """The same result, with a command for its report to show."""
        origin = self._origin and replace(self._origin, rerun=rerun)
        return Result(self.findings, typed=self._typed, sources=self._sources, inputs=self._inputs, origin=origin)

    def to_polars(self) -> pl.DataFrame:
        """The table as a polars frame."""
        from gleanery.output.frames import to_polars

        return to_polars(self.view)

    def to_pandas(self) -> pd.DataFrame:
        """The table as a pandas frame. Needs the `pandas` extra."""
        from gleanery.output.frames import to_pandas

        return to_pandas(self.view)

    def write(self, path: str | Path) -> None:
        """Write the format that the extension names: .csv, .tsv, .jsonl, .parquet, .xlsx, or .html for the report."""
        path = Path(path)
        check_output(path, self._inputs)
        with writing(path) as file:
            _write(self.view, file, path.suffix.lower(), self._origin)


def _write(view: View, file: BinaryIO, extension: str, origin: Origin | None) -> None:
    match extension:
        case ".csv":
            lines.write_delimited(view, file)
        case ".tsv":
            lines.write_delimited(view, file, "\t")
        case ".jsonl":
            lines.write_jsonl(view, file)
        case ".parquet":
            from gleanery.output.frames import write_parquet

            write_parquet(view, file)
        case ".xlsx":
            from gleanery.output.excel import write_excel

            write_excel(view, file)
        case _:
            from gleanery.output.report import write_report

            write_report(view, file, origin)
