"""A template's items: the cards of a list, the rows of a table, or whole pages."""

from collections import Counter
from collections.abc import Container, Iterator
from itertools import count, takewhile
from typing import Final, Literal

from msgspec import Struct
from turbohtml import Document, Element, Node, Text

from gleanery.page.labels import label_key, own_texts
from gleanery.page.tables import Grid, grid_of
from gleanery.page.view import Page, Span, ancestors, holder
from gleanery.text.vocabularies import HEADINGS

type Extent = Literal["element", "following", "preceding", "around", "lines", "paragraphs", "column"]
"""What an item is, given an element that the template's selector matches.

element    that element, up to any item inside it
following  that element and its siblings up to the next such
preceding  that element and its siblings back to the one before
around     the largest element around it that holds no other such
lines      each of its lines
paragraphs each run of its lines, up to an empty one
column     its column of the table
"""


_TERMS: Final = 12
"""The most terms that share one description."""
XPATH: Final = "xpath:"
"""A selector that starts with this is an XPath expression, from the item or the page. Others are CSS."""


def select(element: Element, selector: str) -> list[Element]:
    """The elements that a selector matches, among an element and those inside it."""
    if selector.startswith(XPATH):
        found = element.xpath(selector.removeprefix(XPATH))
        return [node for node in found if type(node) is Element] if isinstance(found, list) else []
    if type(document := element.parent) is Document:
        return document.select(selector)  # It has an index of tags.
    return [element, *element.select(selector)] if element.matches(selector) else element.select(selector)


class Item:
    """The nodes that bound one thing's values."""

    __slots__ = ("_labels", "_selected", "cells", "element", "headers", "hidden_by", "nodes", "page")

    def __init__(self, page: Page, element: Element, nodes: Span) -> None:
        self.page, self.element, self.nodes = page, element, nodes
        self.hidden_by = page.hidden_by(element)
        self.cells: list[Element | None] = []
        """For a row or column of a table, its cells, with those that span into it."""
        self.headers: list[str] = []
        self._selected: dict[tuple[str, Span], list[Element]] = {}
        self._labels: dict[str, tuple[dict[str, list[Text]], Iterator[Node]]] = {}
        if element.tag == "tr" and (grid := grid_of(page, element)):
            self.cells, self.headers = grid.cells[grid.number[element]], grid.headers

    @property
    def limit(self) -> Node | None:
        """The node that the item's own nodes are in."""
        return self.nodes[0].parent

    def select(self, selector: str, scope: Span = ()) -> list[Element]:
        """The elements that a CSS selector matches, among and inside the item's nodes or some of them."""
        found = self._selected.get((selector, scope))
        if found is None:
            found = self._selected[selector, scope] = []
            for node in scope or self.nodes:
                if type(node) is Element:
                    found += select(node, selector)
            # A path such as "div > div:nth-of-type(3)" leads into the item, and may fit the third item itself too.
            if (
                found
                and self.nodes == (found[0],)
                and scope in ((), self.nodes)
                and (" > " in selector or ":nth" in selector)
            ):
                del found[0]
        return found

    def labels(self, selector: str, key: str) -> Iterator[Text]:
        """The texts with a label's key, in the elements that a selector matches. It reads only as far as asked."""
        if selector not in self._labels:
            loose = [node for node in self.nodes if type(node) is Text and holder(node).matches(selector)]
            self._labels[selector] = {}, iter((*self.select(selector), *loose))
        found, unread = self._labels[selector]
        own = found.setdefault(key, [])
        for n in count():
            while n == len(own):
                if (node := next(unread, None)) is None:
                    return
                for text in own_texts(node):
                    found.setdefault(label_key(text.data), []).append(text)
            yield own[n]

    def has_label(self, selector: str, key: str) -> bool:
        """Whether `labels` has any."""
        return next(self.labels(selector, key), None) is not None

    def follows(self, element: Element) -> bool:
        """Whether an element ends before the item starts."""
        return self.page.position(element) < self.page.position(self.element) and element not in self.element.ancestors

    def holds(self, node: Node) -> bool:
        """Whether a node is part of the item."""
        return any(other in self.nodes or other in self.cells for other in (node, *node.ancestors))


def whole_page(page: Page, embedded: bool = False) -> Item:
    """The item that a page about one thing is."""
    root = page.embedded if embedded else page.root
    return Item(page, root, (root,))


class Template(Struct, frozen=True):
    """How to find the items. Without a selector, each page is one."""

    selector: str = ""
    extent: Extent = "element"
    embedded: bool = False
    """Whether the items are in the page's embedded data."""

    @property
    def is_list(self) -> bool:
        """Whether a page may have several items."""
        return bool(self.selector)

    @property
    def is_in_lines(self) -> bool:
        """Whether one element holds many items, with line breaks between them."""
        return self.extent in ("lines", "paragraphs")

    def items(self, page: Page, holding: Container[Node] | None = None) -> list[Item]:
        """The page's items, in its order. It may pass over those that have none of the nodes in `holding`."""
        if not self.selector:
            return [page.once(whole_page, False)]
        starts = select(page.embedded if self.embedded else page.root, self.selector)
        if self.extent == "column":
            # A selector may match cells in many rows of one table, and one row has all its columns.
            rows = {start.closest("table"): start.parent for start in reversed(starts)}
            firsts = (start for start in starts if start.parent is rows[start.closest("table")])
            return [item for start in firsts if (item := _column(page, start))]
        if self.is_in_lines:
            breaks = 1 if self.extent == "lines" else 2
            return [Item(page, start, line) for start in starts for line in _lines(start, breaks)]
        if self.extent == "around":
            return [Item(page, element, (element,)) for element in _around(starts)]
        marked = set(starts)
        outer: set[Node] = {
            element
            for parent in {start.parent for start in starts}
            if parent
            for element in (parent, *parent.ancestors)
        }
        if holding is not None:
            starts = [start for start in starts if (start if self.extent == "element" else start.parent) in holding]
        spans = ((start, self._span(start, marked, outer)) for start in starts)
        return [Item(page, start, span) for start, span in spans if span]

    def _span(self, start: Element, starts: set[Element], outer: set[Node]) -> Span:
        def is_own(node: Node) -> bool:
            is_heading = (
                start.tag in HEADINGS and type(node) is Element and node.tag in HEADINGS and node.tag < start.tag
            )
            return not (is_heading or node in starts or node in outer)

        if self.extent == "preceding":
            return (*reversed(list(takewhile(is_own, start.previous_siblings))), start)
        if self.extent == "element":
            # Items that lack their end tags are parsed as being inside each other.
            return tuple(takewhile(is_own, start)) if start in outer else (start,)
        last: Node = start
        # Terms in a row share the description after them. Headings in a row do not.
        for _ in range(0 if start.tag in HEADINGS else _TERMS):
            if (after := _next(last)) is None or after not in starts:
                break
            last = after
        return (start, *takewhile(is_own, last.next_siblings))


def _next(node: Node) -> Node | None:
    return next((other for other in node.next_siblings if type(other) is Element or other.text.strip()), None)


def _around(starts: list[Element]) -> Iterator[Element]:
    held = Counter(element for start in starts for element in ancestors(start))
    for start in starts:
        yield [start, *takewhile(lambda element: held[element] == 1 and element.tag != "body", ancestors(start))][-1]


def _lines(element: Element, breaks: int) -> Iterator[Span]:
    """The runs of an element's children, between so many line breaks in a row."""
    run: list[Node] = []
    gap: list[Node] = []
    for node in element:
        if (type(node) is Element and node.tag in ("br", "hr")) or (gap and type(node) is Text and node.data.isspace()):
            gap.append(node)
            continue
        if sum(type(other) is Element for other in gap) >= breaks and run:
            yield tuple(run)
            run = []
        run, gap = [*run, *gap, node] if run else [node], []
    if run:
        yield tuple(run)


def _column(page: Page, cell: Element) -> Item | None:
    row = holder(cell.parent or cell)
    grid = grid_of(page, row) if row.tag == "tr" else None
    if not grid or cell not in grid.cells[grid.number[row]][1:]:
        return None
    column = grid.cells[grid.number[row]].index(cell)
    cells = [line[column] if column < len(line) else None for line in grid.cells]
    item = Item(page, cell, tuple(dict.fromkeys(cell for cell in cells if cell is not None)))
    item.cells, item.headers = cells, page.once(_row_headers, grid)
    return item


def _row_headers(page: Page, grid: Grid) -> list[str]:
    return [grid.text(line[0]) if line else "" for line in grid.cells]
