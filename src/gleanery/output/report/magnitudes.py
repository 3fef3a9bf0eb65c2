"""Which columns sort by value, and where each of their cells sorts."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Final

from gleanery.results import Row, members
from gleanery.text.compare import leading_meaning, without_asides
from gleanery.text.dates import Date
from gleanery.text.values import meanings

_SAMPLE: Final = 40
"""The values that decide whether a column sorts by value. Most of them must be dates or amounts."""
_RANGE_END: Final = re.compile(r"(?<=\d) ?[-–—―~] ?[^\w\s]?\d[\d.,]*")
_SPACED_RANGE_END: Final = re.compile(r" ?[–—~].*| - .*")
_LEAD_IN: Final = re.compile(r"^[^\d:：]{1,30}[:：] ?")


@lru_cache(maxsize=1 << 16)
def magnitude(text: str) -> float | None:
    """The value of a date or an amount, which may have a note. A range sorts by its start.

    Dates count in years, to fall among bare years.
    """
    bare = _LEAD_IN.sub("", without_asides(text))
    found = leading_meaning(bare)
    if not (isinstance(found, Date) or meanings(bare)):
        # The end of "$5–7 million" goes, and its multiplier stays.
        starts = (_RANGE_END.sub("", bare, 1), bare, _SPACED_RANGE_END.sub("", bare))
        found = next(filter(None, map(leading_meaning, starts)), None)
    if isinstance(found, Date):
        return round(found.year + (found.month * 32 + found.day) / 500, 3)
    return float(found.in_base_unit().amount) if found else None


def measured_columns(rows: Iterable[Row]) -> set[str]:
    """The columns of dates or amounts."""
    samples: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        for column, value in row.values.items():
            if value and len(samples[column]) < _SAMPLE:
                samples[column].append(members(value)[0])
    return {c for c, texts in samples.items() if 2 * sum(magnitude(text) is not None for text in texts) > len(texts)}
