"""`Page`: a parsed page, with what has been worked out about it so far."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import chain
from sys import intern
from typing import Any, Final, cast

from msgspec import Struct
from turbohtml import Element, Node, Text

from gleanery.corpus.document import parse_shown
from gleanery.corpus.embedded import embedded_items, script_items
from gleanery.corpus.shard import Shard
from gleanery.page import styles
from gleanery.text.vocabularies import UNSEEN_TAGS

type Span = tuple[Node, ...]
"""Sibling nodes that are read as one text."""


_UNKNOWN: Final[Any] = object()
_STRIKE_REACH: Final = 5
"""Levels of elements that a strike holds for. One that lacks its end tag would otherwise take the whole page."""


class PageInfo(Struct, frozen=True, gc=False):
    """What the corpus knows of a page."""

    id: str
    url: str
    site: str
    date: str | None
    base: str


class Page:
    """Hidden or struck-out elements stay in the tree: being so is a feature of a value, and no filter."""

    def __init__(self, info: PageInfo, html: str) -> None:
        self.info, self.html = info, html
        self._document = parse_shown(html)
        self.root = cast(Element, self._document.root)
        self._memo: dict[tuple[object, ...], Any] = {}
        self._hidden: dict[Element, Element | None] = {}
        self._hiding: dict[Element, bool] = {}
        self._struck: dict[Element, int] = {}
        self._positions: dict[Element, int] = {}
        self._unnumbered = self.root.iter_elements()

    @cached_property
    def embedded(self) -> Element:
        """JSON-LD, microdata, OpenGraph and JSON in scripts, as definition lists in a tree of their own."""
        return Element("embedded-data", None, [*embedded_items(self._document), *script_items(self._document)])

    @cached_property
    def _rules(self) -> styles.Rules:
        return styles.rules_of(sheet.text for sheet in self.select("style"))

    def select(self, selector: str) -> list[Element]:
        """The page's elements that a CSS selector matches. Unlike its root, the document has an index of tags."""
        return self._document.select(selector)

    def once[T](self, function: Callable[..., T], *arguments: object) -> T:
        """`function(page, *arguments)`, worked out the first time that it is asked for."""
        found: T = self._memo.get(key := (function, arguments), _UNKNOWN)
        if found is _UNKNOWN:
            found = self._memo[key] = function(self, *arguments)
        return found

    def forget(self) -> None:
        """Drop what `once` has kept. Some of it refers to the page, whose tree would then wait for the collector."""
        self._memo.clear()

    def hides(self, element: Element) -> bool:
        """Whether the element itself keeps its content from a reader."""
        found = self._hiding.get(element)
        if found is None:
            found = self._hiding[element] = element.tag in UNSEEN_TAGS or styles.hides(element, self._rules)
        return found

    def hidden_by(self, element: Element) -> Element | None:
        """The innermost element that hides this one. Pages that hide their body show it once a script has run."""
        if element not in self._hidden:
            parent = element.parent
            is_inner = type(parent) is Element and element.tag != "body"
            found = element if is_inner and self.hides(element) else None
            self._hidden[element] = found or (self.hidden_by(cast(Element, parent)) if is_inner else None)
        return self._hidden[element]

    def is_struck(self, element: Element) -> bool:
        """Whether an element, or one just around it, is struck out."""
        return self._struck_reach(element) > 0

    def _struck_reach(self, element: Element) -> int:
        if element not in self._struck:
            parent = element.parent
            inherited = self._struck_reach(parent) - 1 if type(parent) is Element else 0
            self._struck[element] = _STRIKE_REACH if styles.strikes(element) else inherited
        return self._struck[element]

    def position(self, element: Element) -> int:
        """The element's number in the order of the page. Embedded data comes last."""
        positions = self._positions
        if element not in positions:
            for other in self._unnumbered:
                positions[other] = len(positions)
                if other is element:
                    break
            else:
                for other in self.embedded.iter_elements() if element is not self.root else ():
                    positions.setdefault(other, len(positions))
        return positions.get(element, 0)


def holder(node: Node) -> Element:
    """The node if it is an element, or else the element that it is in."""
    return node if type(node) is Element else cast(Element, node.parent)


def ancestors(node: Node) -> Iterator[Element]:
    """The elements around a node, the innermost first."""
    return (element for element in node.ancestors if type(element) is Element)


def is_inside(node: Node, outer: Node) -> bool:
    """Whether a node is another, or inside it."""
    return node is outer or (type(outer) is Element and outer in node.ancestors)


def text_nodes(node: Node) -> Iterator[Text]:
    """The text nodes in a node that hold more than space."""
    return (n for n in chain((node,), node.descendants) if type(n) is Text and not n.data.isspace())


def sources_of(shard: Shard, numbers: Collection[int] | None = None) -> Iterator[tuple[PageInfo, str]]:
    """What it takes to parse some pages of a shard."""
    html = shard.html(numbers)["html"]
    for n, (id, url, site, date, base) in enumerate(shard.pages(numbers)["id", "url", "site", "date", "base"].rows()):
        # One at a time, so that the text is still in the processor's cache when it is parsed.
        yield PageInfo(id, url, intern(site), date and intern(date), url if base == url else base), html.item(n)


def pages_of(shard: Shard, numbers: Collection[int] | None = None) -> Iterator[Page]:
    """Some pages of a shard, parsed one at a time."""
    for source in sources_of(shard, numbers):
        yield (page := Page(*source))
        page.forget()
