"""The cuts that could take a column's values out of the texts that a locator finds in the seeds' items."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final, NamedTuple

from msgspec.structs import replace
from turbohtml import Element

from gleanery.matching.columns import LONGEST_NAME, Column
from gleanery.page.search import spans_in
from gleanery.page.text import Shown
from gleanery.page.view import Page, Span
from gleanery.templates.cuts import NOTES, Cut, cuts_for, shape_pattern
from gleanery.templates.fields import Cell, text_at
from gleanery.templates.selectors import classes_of, tag_of
from gleanery.text.fold import squash
from gleanery.text.members import MARKUP, SPACE, separators_in
from gleanery.text.values import readings

_SEEDS_TRIED: Final = 3
_NOTE: Final = 40
_AFFIX: Final = 8
"""Characters, such as quotes or "by", around a value that is a link in the seeds and plain text elsewhere."""
_OMITTED: Final = 2
_REMARK: Final = re.compile(r",(?= \d)| \(")
_LONGEST_SOURCE: Final = 400
"""Characters beyond the value. A value is not cut out of a whole article."""


class Source(NamedTuple):
    """What a locator found in a seed's item, and the value that it should give."""

    page: Page
    spans: list[Span]
    wanted: Cell


def cuts_to_try(sources: Sequence[Source], column: Column, attribute: str, delimited: bool) -> list[Cut]:
    """Unless `delimited`, only for texts that are about as long as the value."""
    is_list = any(len(source.wanted) > 1 for source in sources) and column.longest <= 2 * LONGEST_NAME
    base = Cut(pattern=column.pattern or "", join=any(len(s.spans) > 1 for s in sources) and not is_list)
    if column.address and attribute:
        return [replace(base, resolve=True), base]
    found = [base]
    shown: list[str] = []
    for source in sorted(sources, key=lambda source: -len(source.wanted))[:_SEEDS_TRIED]:
        text = text_at(source.page, source.spans[0], attribute)
        wanted = source.wanted if len(source.spans) == 1 else source.wanted[:1]
        surplus = len(text.text) - sum(map(len, wanted))
        if surplus > (_LONGEST_SOURCE if delimited else _NOTE + 4 * len(wanted)):
            continue
        if len(wanted) == 1 and wanted[0] not in text.text and not readings(text.text).isdisjoint(readings(wanted[0])):
            continue  # The user typed the whole text in another way.
        if not attribute and len(source.spans[0]) == 1:
            found += (replace(base, omit=omit) for omit in _omissions(source.spans[0][0], source.wanted))
        for start, end, separators in _occurrences(text, wanted):
            shown.append(text.text[start:end])
            listed = replace(base, separators=separators, asides=bool(separators) and not column.bracketed)
            found += (
                replace(listed, left=c.left, left_count=c.left_count, right=c.right, right_count=c.right_count)
                for c in (cuts_for(text, start, end) if delimited or surplus <= _AFFIX else ())
            )
            found += [listed]
            # Another site may have a longer form of the value, and more after it: "TV Series, 12 episodes".
            if mark := _REMARK.search(text.text, end):
                found += [replace(base, right=mark[0], right_count=1)]
    if not column.pattern and not is_list and shown and (pattern := shape_pattern(shown)):
        found += (replace(base, pattern=pattern, pattern_count=count) for count in (1, -1, 2, 3))
    found += [replace(cut, optional=True) for cut in found if cut.left or (cut.pattern and not column.pattern)]
    return list(dict.fromkeys(found))


def _omissions(node: object, wanted: Cell) -> Iterator[str]:
    """Selectors for the inner elements that the value leaves out."""
    if type(node) is not Element:
        return
    letters = squash("".join(wanted))
    inner = list(islice(node.iter_elements(), 30))
    left_out = [
        element for element in inner if (own := squash(element.text)) and own not in letters and letters not in own
    ]
    outermost = [element for element in left_out if element.parent not in left_out]
    selectors = dict.fromkeys(tag_of(element) + "".join(classes_of(element)[:1]) for element in outermost)
    # A value is not what is left of an element that is mostly other fields.
    if 0 < len(selectors) <= _OMITTED:
        yield ", ".join(selectors)
        yield "*"
    if len(letters) < LONGEST_NAME / 2:
        yield NOTES


def _occurrences(text: Shown, wanted: Cell) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """Where the text has the value, and for a list the separators between its members."""
    if len(wanted) == 1:
        yield from ((*span, ()) for span in islice(spans_in(text.text, wanted[0]), 2))
        return
    members = sorted(span for member in wanted for span in islice(spans_in(text.text, member), 1))
    if len(members) < len(wanted):
        return
    start, end = members[0][0], max(past for _, past in members)
    edges = [edge - start for edge in text.edges]
    inside = set().union(*(separators_in(text.text[a:b], [e - a for e in text.edges]) for a, b in members))
    separators = separators_in(text.text[start:end], edges) - inside - {SPACE}
    # The page's own semicolons are in descriptions too, and a file shows such a text just as it shows a list.
    yield start, end, () if separators == {";"} else tuple(sorted(separators))
    if MARKUP in separators and len(separators) > 1:
        yield start, end, (MARKUP,)
