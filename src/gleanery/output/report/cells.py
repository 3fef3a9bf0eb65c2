"""A row as the report's script reads it: its cells, how they sort, and how each page's value compares with them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Final

from gleanery.corrections.selectors import Names, as_read
from gleanery.output.report.magnitudes import magnitude, measured_columns
from gleanery.output.report.verdicts import DOTTED, Judge
from gleanery.output.view import View, shown
from gleanery.results import Evidence, Place, Row, Value, members

_NOWHERE: Final = Place(0)
_LONGEST_SPELLING: Final = 120
"""Characters. Other pages' spellings are there for the search, and their prose would double the table's size."""


class Cells:
    """Turns rows into plain data, in which a column and a site are their positions."""

    def __init__(self, view: View, rows: Sequence[Row], sites: Sequence[str], names: Names | None) -> None:
        """Without `names`, the rows cannot be corrected."""
        self._view, self._rows, self._names = view, rows, names
        self._position = {column: at for at, column in enumerate(view.names)}
        self._sites = {site: at for at, site in enumerate(sites)}
        self._typed = {column for column, name in view.names.items() if name in view.kinds}
        self._measured = measured_columns(rows) | self._typed
        self._judge = Judge(rows, set(view.findings.columns[:1]) - self._measured)

    def of(self, n: int) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """What the table needs of a row, and its evidence."""
        at, row = self._position, self._rows[n]
        values = {column: value for column, value in row.values.items() if value and column in at}
        evidence = [self._evidence(item, row) for item in row.evidence]
        disputed = {column for item in evidence for column, stated in item["states"].items() if stated[1] in DOTTED}
        corrected = {at[column]: shown(value) for column, value in row.corrected.items() if column in at}
        optional = {
            "disputed": sorted(disputed - corrected.keys()),
            "corrected": corrected,
            "typed": {at[c]: shown(self._view.cell(c, value)) for c, value in values.items() if c in self._typed},
            "order": {at[c]: self._order(c, value) for c, value in values.items() if c in self._measured},
            "also": self._spellings(row),
            "key": self._names and self._names.row(n),
        }
        line = {
            "values": {at[column]: value for column, value in values.items()},
            "confidence": round(float(row.confidence), 3),
            "pages": len(evidence),
            "sites": sorted({self._sites[item["site"]] for item in evidence}),
        }
        return line | {key: part for key, part in optional.items() if part}, evidence

    def _order(self, column: str, value: Value) -> float | None:
        typed = self._view.cell(column, members(value)[0])
        if isinstance(typed, int | float):
            return typed
        texts = [shown(typed), *members(value)[1:]]
        return next((found for found in map(magnitude, texts) if found is not None), None)

    def _spellings(self, row: Row) -> dict[int, list[str]]:
        found: dict[int, dict[str, None]] = defaultdict(dict)
        for values in (as_read(row), *(item.values for item in row.evidence)):
            for column, value in values.items():
                if value != (own := row.values.get(column)) and column in self._position:
                    for text in members(value):
                        if len(text) <= _LONGEST_SPELLING and text not in members(own):
                            found[self._position[column]][text] = None
        return {at: list(texts) for at, texts in found.items()}

    def _evidence(self, item: Evidence, row: Row) -> dict[str, Any]:
        states = {}
        for column, value in item.values.items():
            if value and column in self._position:
                place = item.places.get(column, _NOWHERE)
                judged = self._judge.verdict(column, value, row.values.get(column))
                states[self._position[column]] = (value, judged, place.before, place.after, place.label, place.path)
        found = {"url": item.url, "site": site_of(item), "date": item.date, "pattern": item.pattern, "states": states}
        return found | {"key": self._names.record(item)} if self._names else found


def site_of(evidence: Evidence) -> str:
    """The site that evidence names, or else its URL's host."""
    return evidence.site or evidence.url.partition("://")[2].partition("/")[0] or evidence.url
