"""When a few wrong rows stand for a whole list or table that is not wanted."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Final

from gleanery.corrections.model import Selector
from gleanery.corrections.named_rows import Columns, Matcher
from gleanery.results import Findings, Row

MARKS: Final = 2
"""Wrong rows that condemn their list. One may be a stray in a good list."""

type Lists = dict[str, list[Selector]]
"""The lists that hold no example, each with the marks on its rows. A pattern file keeps them for `apply`."""


def without_example(findings: Findings, examples: Sequence[Selector], marks: Sequence[Selector] = ()) -> Lists:
    """`examples` has the key of each example. Where none of them is found, nothing sets a list apart."""
    columns = Columns(findings.columns)
    given, marked = Matcher(enumerate(examples), columns), Matcher(enumerate(marks), columns)
    every = {group for row in (findings.rows if examples else ()) for group in _groups(row)} - {""}
    if not every:
        return {}
    # The vote may have chosen another site's spelling than the example's, so each page's is tried too.
    wanted = {group for row in findings.rows if given.row(row) or given.records(row) for group in _groups(row)}
    lists: Lists = {group: [] for group in sorted(every - wanted)} if wanted else {}
    for row in findings.rows if lists and marks else ():
        for group in _own_lists(row, lists):
            lists[group] += (marks[n] for n in sorted(marked.row(row)))
    return lists


def unwanted(findings: Findings, wrong: Collection[int], lists: Lists, absent: Collection[Selector]) -> list[int]:
    """The other rows that only unwanted lists state. `absent` are the marks whose rows these pages no longer have."""
    marks = Counter(group for n in wrong for group in _own_lists(findings.rows[n], lists))
    marks.update(group for group, earlier in lists.items() for mark in earlier if mark in absent)
    condemned = {group for group, count in marks.items() if count >= MARKS}
    rows: Iterable[Row] = findings.rows if condemned else ()
    return [n for n, row in enumerate(rows) if n not in wrong and row.evidence and _groups(row) <= condemned]


def _own_lists(row: Row, lists: Lists) -> set[str]:
    """A row that a wanted list or a page of its own also states is wrong for some other reason, and counts for none."""
    return groups if (groups := _groups(row)) <= lists.keys() else set()


def _groups(row: Row) -> set[str]:
    return {item.group for item in row.evidence}
