"""When a few wrong rows stand for a whole list or table that is not wanted."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Final

from gleanery.corrections.matching import Columns, Matcher
from gleanery.corrections.model import Selector
from gleanery.results import Findings, Row

MARKS: Final = 2
"""Wrong rows that condemn their list. One may be a stray in a good list."""


def unwanted(findings: Findings, wrong: Collection[int], examples: Sequence[Selector]) -> list[int]:
    """The other rows that only unwanted lists state. `examples` has the key of each example."""
    if len(wrong) < MARKS or not examples or not any(any(_groups(findings.rows[n])) for n in wrong):
        return []
    matcher = Matcher(enumerate(examples), Columns(findings.columns))
    # The vote may have chosen another site's spelling than the example's, so each page's is tried too.
    wanted = {group for row in findings.rows if matcher.row(row) or matcher.records(row) for group in _groups(row)}
    if not wanted:
        return []
    # A row that a wanted list or a page of its own also states is wrong for some other reason.
    wanted.add("")
    of_marked = (_groups(findings.rows[n]) for n in wrong)
    marks = Counter(group for groups in of_marked if groups.isdisjoint(wanted) for group in groups)
    condemned = {group for group, count in marks.items() if count >= MARKS}
    rows: Iterable[Row] = findings.rows if condemned else ()
    return [n for n, row in enumerate(rows) if n not in wrong and row.evidence and _groups(row) <= condemned]


def _groups(row: Row) -> set[str]:
    return {item.group for item in row.evidence}
