"""Locators: where a field stands in an item. Each is a conjunction of a label, a selector and a position."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Final, Literal, cast

from msgspec import Struct
from turbohtml import Element, Node, Text

from gleanery.page.attributes import IMAGE, attribute
from gleanery.page.labels import label_key, section
from gleanery.page.tables import grid_of
from gleanery.page.text import texts_beside
from gleanery.page.view import Page, Span, holder, is_inside
from gleanery.templates.items import Item, select, whole_page
from gleanery.text.fold import fold
from gleanery.text.languages.lists import CONJUNCTIONS

type Side = Literal["before", "after", "header", "inside"]
"""Where a label stands: before the value, after it, over its column, or among its words, as in "3 rooms"."""
type Count = Literal["one", "run", "all"]
"""A run is a match and those that follow it with only punctuation between."""

_BETWEEN_MEMBERS: Final = re.compile(rf"(?:[\W_]|\([^()]*\)?|\b(?:{'|'.join(CONJUNCTIONS)})\b)*+")


_LONGEST_PHRASE: Final = 1000
"""Characters in which a label is looked for among the words of a value."""


class Locator(Struct, frozen=True, cache_hash=True):
    """With nothing set, it is the whole item."""

    selector: str = ""
    """CSS. With a label or a column, it is matched inside what that stands over."""
    label: str = ""
    """As `label_key` gives it."""
    side: Side = "before"
    label_selector: str = "*"
    """The element that the label is in. It makes the search short."""
    unless: tuple[str, ...] = ()
    """Labels. In an item that has one of them, it finds nothing."""
    column: int | None = None
    nth: int = 0
    """Which match, from 0, or if negative from the end."""
    count: Count = "one"
    attribute: str = ""
    outside: bool = False
    """Whether it is the last match before the item, such as the heading of its group."""
    hidden: bool = False
    """Whether hidden elements count too."""
    struck: bool = False
    """Whether only struck-out elements count, or only others."""
    embedded: bool = False
    """Whether it is in the embedded data of the item's page."""

    @property
    def is_address(self) -> bool:
        """Whether it finds the address of a link or an image."""
        return self.attribute in (IMAGE, "href")

    def find(self, item: Item) -> list[Span]:
        """The nodes of the item's value: a span for each member."""
        matches = self.matches(item)
        if self.nth < 0:
            return list(matches)[self.nth :][:1]
        first = next(islice(matches, self.nth, None), None)
        if first is None or self.count == "one":
            return [] if first is None else [first]
        found = [first]
        for span in matches:
            if is_inside(span[0], found[-1][0]):
                continue
            if self.count == "run" and not _follows(item.page, found[-1], span):
                break
            found.append(span)
        return found

    def matches(self, item: Item) -> Iterator[Span]:
        """All that fits the locator in an item and is not empty, whatever its position."""
        if self.embedded:
            item = item.page.once(whole_page, True)
        if self.unless and any(item.has_label(self.label_selector, label) for label in self.unless):
            return iter(())
        if self.outside:
            return iter(self._last_before(item))
        spans = self._scopes(item)
        if self.selector:
            spans = ((element,) for scope in spans if scope for element in item.select(self.selector, scope))
        return (span for span in spans if span and self._fits(item, span))

    def _scopes(self, item: Item) -> Iterable[Span]:
        if self.column is not None:
            return [(cell,) for cell in item.cells[self.column : self.column + 1] if cell is not None]
        if not self.label or self.side == "inside":
            return [item.nodes]
        if self.side == "header" and item.cells:
            under = zip(item.cells, item.headers, strict=False)
            return [(cell,) for cell, header in under if cell is not None and label_key(header) == self.label]
        labels = item.labels(self.label_selector, self.label)
        if self.side == "header":
            return (_cell_below(item.page, label) for label in labels)
        return (item.page.once(section, label, self.side == "before") for label in labels)

    def _fits(self, item: Item, span: Span) -> bool:
        page, node = item.page, span[0]
        element = node if type(node) is Element and len(span) == 1 else cast(Element, node.parent)
        if not self.hidden and (by := page.hidden_by(element)) is not None and by is not item.hidden_by:
            return False
        if self.attribute:
            return bool(attribute(holder(node), self.attribute))
        if len(span) == 1 and (page.is_struck(element) != self.struck or _is_empty(node)):
            return False
        return self.side != "inside" or self.label.removesuffix("y") in page.once(_folded_text, span)

    def _last_before(self, item: Item) -> list[Span]:
        elements, positions = item.page.once(_in_order, self.selector)
        before = bisect_left(positions, item.page.position(item.element))
        spans = ((elements[n],) for n in range(before - 1, -1, -1))
        return list(islice((span for span in spans if item.follows(span[0]) and self._fits(item, span)), 1))


def _is_empty(node: Node) -> bool:
    return node.data.isspace() if type(node) is Text else next(node.stripped_strings, None) is None


def _folded_text(page: Page, span: Span) -> str:
    return fold(" ".join(node.text for node in span)[:_LONGEST_PHRASE])


def _in_order(page: Page, selector: str) -> tuple[list[Element], list[int]]:
    elements = select(page.root, selector)
    return elements, list(map(page.position, elements))


def _cell_below(page: Page, label: Text) -> Span:
    cell = holder(label).closest("th, td")
    row = cell.closest("tr") if cell is not None else None
    grid = grid_of(page, row) if row is not None else None
    if not grid or row is None or cell not in (line := grid.cells[grid.number[row]]):
        return ()
    below = [
        other[line.index(cell)] for other in grid.cells[grid.number[row] + 1 :][:1] if len(other) > line.index(cell)
    ]
    return tuple(other for other in below if other is not None)


def _follows(page: Page, earlier: Span, later: Span) -> bool:
    """Whether only a separator or a remark in brackets stands between two spans."""
    between = ""
    start: Node = later[0]
    for text in texts_beside(page, earlier[-1], forward=True):
        if is_inside(text, start):
            return True
        between += text.data
        if not _BETWEEN_MEMBERS.fullmatch(between):
            return False
    return False
