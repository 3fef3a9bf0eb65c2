"""What a user sets on any question: the pages that it reads, and the corrections to its result."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from gleanery import corrections
from gleanery.api.arguments import several
from gleanery.api.scope import Scope
from gleanery.corrections import groups, wrong_tables
from gleanery.corrections.model import Selector
from gleanery.results import Findings
from gleanery.tabular import Table, TableSource, read_table

if TYPE_CHECKING:
    from gleanery.table.revision import Revise


class UserSettings:
    """Serves one question. A bad file is refused here, before any page is read."""

    def __init__(
        self,
        wrong: Sequence[Table],
        source: corrections.CorrectionsSource | None,
        include: str | Sequence[str],
        exclude: str | Sequence[str],
    ) -> None:
        self.scope = Scope(several(include), several(exclude))
        self.inputs = [*wrong, source]
        self._wrong, self._corrections = wrong, corrections.read(source)
        self.key: tuple[str, ...] = ()
        self._examples: list[Selector] = []
        self._merges = False
        self.saved_lists: groups.Lists | None = None

    def teach(self, examples: TableSource, key: str | Sequence[str]) -> Table:
        """The examples, with those that the corrected cells add."""
        table = read_table(examples)
        columns = self.key = several(key) or tuple(table.columns[:1])
        table = corrections.taught(table, columns, self._corrections)
        self._examples = [{c: row[c] for c in columns} for row in table.rows if all(map(row.get, columns))]
        return table

    def revise(self) -> Revise | None:
        """For a question that merges records and columns: how it learns what the user decided about them."""
        from gleanery.corrections.merge_decisions import decide

        self._merges = True
        return partial(decide, self._corrections) if self._corrections.are_about_merges() else None

    def lists(self, findings: Findings) -> groups.Lists:
        """What a pattern file needs of uncorrected findings, for marks to take an unwanted list away in `apply` too."""
        marks = [*self._corrections.wrong, *wrong_tables.as_corrections(self._wrong, findings)]
        distinct = {repr(wrong.row): wrong.row for wrong in marks}
        return groups.without_example(findings, self._examples, list(distinct.values()))

    def correct(self, findings: Findings) -> Findings:
        """The finished findings, corrected."""
        findings = corrections.correct(findings, self._corrections, self._wrong, self._examples, self.saved_lists)
        if self._merges or not self._corrections.are_about_merges():
            return findings
        note = "The corrections [[same]], [[different]], [[join]] and [[part]] were not used: they are for `table`."
        return replace(findings, summary=[*findings.summary, note])
