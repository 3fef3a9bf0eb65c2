"""Wrong rows and right values, applied to a finished result. No miner sees them, so no other row can change."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Final

import msgspec
from msgspec.structs import replace

from gleanery.corrections import groups, wrong_tables
from gleanery.corrections.model import Corrections, Selector
from gleanery.corrections.named_rows import Columns, Matcher, described
from gleanery.results import Findings, Row, Value
from gleanery.spool import mapped
from gleanery.tabular import Table
from gleanery.text.wording import counted

_NAMED: Final = 10
"""Corrections that the summary names, of those that match nothing."""


def correct(
    findings: Findings,
    corrections: Corrections,
    tables: Iterable[Table] = (),
    examples: Sequence[Selector] = (),
    lists: groups.Lists | None = None,
) -> Findings:
    """The findings as corrected. `tables` hold more wrong rows, and `examples` the key of each example.

    Saved patterns have no examples, and give the `lists` that held none instead.
    """
    marked = [*corrections.wrong, *wrong_tables.as_corrections(tables, findings)]
    corrections = replace(corrections, wrong=list({repr(wrong.row): wrong for wrong in marked}.values()))
    findings = replace(_without_joined(findings, corrections), corrections=msgspec.to_builtins(corrections))
    if not (corrections.wrong or corrections.right):
        return findings
    edits = _Edits(findings, corrections)
    if lists is None:
        lists = groups.without_example(findings, examples) if len(edits.wrong) >= groups.MARKS else {}
    more = groups.unwanted(findings, edits.wrong, lists, edits.absent())
    gone = edits.wrong.union(more)

    def corrected(n: int) -> Row:
        row = findings.rows[n]
        if not (cells := edits.cells.get(n)):
            return row
        return replace(row, values=row.values | cells, corrected={column: row.values.get(column) for column in cells})

    rows = mapped(corrected, [n for n in range(len(findings.rows)) if n not in gone])
    lines = [*edits.done(gone), *_also_gone(findings, more), *edits.doubts()]
    return replace(findings, rows=rows, summary=[*findings.summary, *lines])


def _without_joined(findings: Findings, corrections: Corrections) -> Findings:
    """Saved patterns keep every saved column, also one that a join has since emptied."""
    columns = Columns(findings.columns)
    joined = {column for join in corrections.join for column in map(columns.find, join.columns) if column}
    filled = {column for row in (findings.rows if joined else ()) for column in joined if column in row.values}
    return replace(findings, columns=[c for c in findings.columns if c not in joined or c in filled or not filled])


class _Edits:
    """What the corrections match, by the numbers of the rows."""

    def __init__(self, findings: Findings, corrections: Corrections) -> None:
        self._corrections = corrections
        self._columns = Columns(findings.columns, (join.columns for join in corrections.join))
        self.wrong: set[int] = set()
        self.cells: dict[int, dict[str, Value]] = defaultdict(dict)
        self._wrong_used: set[int] = set()
        self._right_used: Counter[int] = Counter()
        wrong = Matcher(enumerate(one.row for one in corrections.wrong), self._columns)
        right = Matcher(enumerate(one.row for one in corrections.right), self._columns)
        mended = Matcher(enumerate(self._as_mended()), self._columns)
        united = Matcher(enumerate(row for one in corrections.same for row in one.rows), self._columns)
        renamed: dict[int, set[int]] = defaultdict(set)
        for n, row in enumerate(findings.rows):
            if matches := wrong.row(row):
                self.wrong.add(n)
                self._wrong_used |= matches
            for number in sorted(right.row(row)):
                self._set(n, number)
            # A row has another name than its correction gives, once that has taught its column or `same` merged it.
            for number in mended.row(row) | (right.records(row) if united.records(row) else set()):
                renamed[number].add(n)
        for number in sorted(renamed.keys() - self._right_used.keys()):
            if len(renamed[number]) == 1:
                self._set(renamed[number].pop(), number)

    def _as_mended(self) -> Iterator[Selector]:
        values: dict[str, Selector] = defaultdict(dict)
        for right in self._corrections.right:
            values[repr(right.row)][right.column] = right.value
        for right in self._corrections.right:
            yield {name: values[repr(right.row)].get(name, value) for name, value in right.row.items()}

    def _set(self, n: int, number: int) -> None:
        right = self._corrections.right[number]
        if column := self._columns.find(right.column):
            self.cells[n][column] = right.value or None
            self._right_used[number] += n not in self.wrong

    def absent(self) -> list[Selector]:
        """The wrong rows that the result does not have."""
        return [wrong.row for number, wrong in enumerate(self._corrections.wrong) if number not in self._wrong_used]

    def done(self, gone: set[int]) -> Iterator[str]:
        if self.wrong:
            yield f"{counted(len(self.wrong), 'row')} left out as marked wrong."
        if cells := sum(len(cells) for n, cells in self.cells.items() if n not in gone):
            yield f"{counted(cells, 'cell')} corrected."

    def doubts(self) -> Iterator[str]:
        idle = [f"the wrong row with {described(row)}" for row in self.absent()]
        for number, right in enumerate(self._corrections.right):
            words = f"the value of {right.column!r} for {described(right.row)}"
            if number not in self._right_used:
                idle.append(words + ("" if self._columns.find(right.column) else " (there is no such column)"))
            elif (count := self._right_used[number]) > 1:
                yield f"A correction changed {count:,} rows: {words}. To change one, name more of its cells."
        yield from unmatched(idle)


def unmatched(corrections: Sequence[str]) -> Iterator[str]:
    """The summary's lines for corrections that match nothing."""
    yield from (f"A correction matches nothing: {words}." for words in corrections[:_NAMED])
    if len(corrections) > _NAMED:
        yield f"And {counted(len(corrections) - _NAMED, 'more correction')} without a match."


def _also_gone(findings: Findings, numbers: Sequence[int]) -> Iterator[str]:
    if numbers:
        row = findings.rows[numbers[0]]
        name = described({column: row.values.get(column) for column in findings.columns[:1]})
        yield (
            f"{counted(len(numbers), 'more row')} left out, from a list that has wrong rows and no example: "
            f"see {name} on {row.evidence[0].url}. To keep that list, make one of its rows an example."
        )
