"""From one label to its box: the label shows how its fellows are marked up, and each value runs up to the next."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, zip_longest
from typing import Final

from turbohtml import Element, Node, Text

from gleanery.page.colon_labels import Label, colon_labels
from gleanery.page.pairs import Box, Layout, Pair, first_text, label_text, members_of, texts_in
from gleanery.page.table_pairs import cells_box, header_box
from gleanery.page.tables import Grid
from gleanery.page.text import shown
from gleanery.page.view import Page, Span, ancestors, holder
from gleanery.text.vocabularies import BLOCK_TAGS, HEADINGS, LABEL_TAGS

COLON: Final = "colon"
"""The mark of labels that punctuation ends."""

_TABLE_PARTS: Final = ("tr", "tbody", "thead")
_LINES: Final = ("p", "li", "td", "th")


class Boxes:
    """The boxes of a page. Elements that match `omit` are passed over."""

    def __init__(self, page: Page, omit: str = "") -> None:
        self._page, self._omit = page, omit
        self._read: dict[Node, Box] = {}
        self._made: dict[tuple[object, ...], Box] = {}
        self._siblings: dict[tuple[object, ...], list[Node]] = {}
        self._firsts: dict[Node, Text | None] = {}

    def at(self, text: Text, layout: Layout) -> Box | None:
        """The box that a text would be a label of. All of its labels give the same object."""
        if layout == "text":
            return self._read.get(text) or self._colon_box(text) or self._element_box(text)
        cell = holder(text).closest("td, th")
        table = cell.closest("table") if cell is not None else None
        if cell is None or table is None or self._first(cell) != text:
            return None
        if layout == "header" and not self._may_head(cell, table):
            return None
        box = self._page.once(cells_box if layout == "cells" else header_box, table, self._omit)
        return box if cell in self._page.once(_label_cells, table, layout, self._omit) else None

    def _may_head(self, cell: Element, table: Element) -> bool:
        grid = self._page.once(Grid, table)
        return grid.number.get(_parent(cell), len(grid.rows)) < (grid.header_rows or 1)

    def _box(self, element: Element, mark: str, way: object, read: Callable[[], list[Pair]]) -> Box:
        """An element is read only once in each way, so that the work is linear in its labels."""
        key = (element, mark, way)
        if key not in self._made:
            box = self._made[key] = Box(element, "text", mark, self._headed(read(), element))
            for pair in box.pairs:
                self._read.setdefault(pair.label, box)
        return self._made[key]

    def _first(self, node: Node, forward: bool = True) -> Text | None:
        if not forward:
            return first_text(self._page, node, self._omit, forward)
        if node not in self._firsts:
            self._firsts[node] = first_text(self._page, node, self._omit)
        return self._firsts[node]

    def _worded(self, nodes: Iterable[Node]) -> Iterator[Node]:
        return (node for node in nodes if self._first(node) is not None)

    def _beside(self, node: Node, forward: bool) -> Node | None:
        return next(self._worded(node.next_siblings if forward else node.previous_siblings), None)

    def _outermost(self, node: Node) -> Node:
        """The largest node that says no more than this one."""
        while type(parent := node.parent) is Element and parent.tag not in ("body", "embedded-data"):
            if self._beside(node, True) is not None or self._beside(node, False) is not None:
                break
            node = parent
        return node

    def _around(self, entry: Element) -> Element:
        """The element that an entry's fellows would be in."""
        above = (element for element in ancestors(self._outermost(entry)) if element.tag not in _TABLE_PARTS)
        return entry if entry.tag == "body" else next(above, entry)

    # Labels with a colon

    def _colon_box(self, text: Text) -> Box | None:
        page, omit = self._page, self._omit
        block = next(e for e in (holder(text), *ancestors(text)) if e.tag in BLOCK_TAGS)
        own = page.once(_colon_labels_by_text, block, omit).get(text)
        if own is None:
            return None
        element = _parent(self._end(own))
        if element.tag in _TABLE_PARTS:
            return None
        tops = list(islice((label for label, path in self._paths(self._alike(own, element)) if len(path) == 1), 2))
        if tops and (len(tops) == 1 or element.tag in _LINES) and self._starts(element, tops[0]):
            element = self._around(element)
        return self._box(element, COLON, own.is_tagged, partial(self._colon_pairs, own, element))

    def _colon_pairs(self, own: Label, element: Element) -> list[Pair]:
        page, omit = self._page, self._omit
        labels, pairs, is_fellow = list(self._alike(own, element)), [], False
        for (label, path), following in zip_longest(self._paths(labels), labels[1:]):
            end = self._end(label)
            if len(path) == 1:
                is_fellow = _parent(end) == element or self._around(_parent(end)) == element
            if is_fellow:
                span = self._value(end, following.first if following else None, label.ends_line, label.first)
                pairs.append(Pair(path, label.first, span, _within_brackets(members_of(page, span, omit))))
        return pairs

    def _starts(self, element: Element, label: Label) -> bool:
        words = (text for text in texts_in(self._page, element, self._omit) if any(map(str.isalnum, text.data)))
        return next(words, None) in (label.first, label.last)

    def _alike(self, own: Label, element: Element) -> Iterator[Label]:
        """Among tagged labels, a colon in plain text is part of a value, unless that text starts an entry."""
        return (
            label
            for label in self._page.once(colon_labels, element, self._omit)
            if label.is_tagged or not own.is_tagged or self._starts_an_entry(label, element)
        )

    def _starts_an_entry(self, label: Label, element: Element) -> bool:
        entry = holder(label.first)
        return entry.tag in _LINES and entry.parent == element and self._starts(entry, label)

    def _end(self, label: Label) -> Node:
        """The largest node that ends with a label and starts no earlier."""
        node: Node = label.last
        while (parent := _parent(node)).tag != "body" and parent != node and self._beside(node, True) is None:
            if not self._starts(parent, label):
                break
            node = parent
        return node

    def _paths(self, labels: Iterable[Label]) -> Iterator[tuple[Label, tuple[str, ...]]]:
        """Each label after those that it stands under: they end their line, look different, and are further out."""
        above: list[tuple[Label, Element, tuple[str, ...]]] = []
        for label in labels:
            around = list(ancestors(self._end(label))) if above else []
            while above and not (above[-1][1] in around[1:] and _differ(above[-1][0], label)):
                above.pop()
            path = (*(above[-1][2] if above else ()), label.text)
            if label.ends_line:
                above.append((label, _parent(self._end(label)), path))
            elif label.heads_next and above:
                above.append((label, _parent(_parent(self._end(label))), path))
            yield label, path

    # Labels that only their element marks

    def _element_box(self, text: Text) -> Box | None:
        label = self._label_node(text)
        parent = _parent(label)
        if not label_text(text.data) or parent.tag in _TABLE_PARTS or self._is_empty_entry(label, text):
            return None
        row = self._page.once(_worded_children, parent, self._omit)
        if len(row) < 2:
            return None
        mark = f"{holder(text).tag} {holder(text).attr('class') or ''}"
        key = (parent, mark, _tag(label), holder(label).attr("class"))
        if key not in self._siblings:
            self._siblings[key] = [node for node in row if self._is_like(node, label, text)]
        alike = self._siblings[key]
        if len(alike) == len(row) > 3 and parent.tag != "li" and _tag(label):
            turns = self._page.once(_turns, parent, _tag(label))
            return self._box(parent, mark, turns[label] % 2, partial(self._in_turns, list(turns), turns[label] % 2))
        if 1 < len(alike) < len(row) or label not in (row[0], row[-1]):
            return self._box(parent, mark, key, partial(self._in_a_row, alike, row[0] in alike or row[-1] not in alike))
        forward, element = label == row[0], self._around(parent)
        return self._box(element, mark, (forward, _tag(label)), partial(self._entries, element, parent, text, forward))

    def _entries(self, element: Element, own: Element, text: Text, forward: bool) -> list[Pair]:
        """The pairs of an element's children that are built like `own`, which holds the label `text`."""
        entries = element.select("td") if element.tag == "table" else [own] if element == own else element.children
        return [pair for entry in entries for pair in self._entry(entry, element, text, forward)]

    def _label_node(self, text: Text) -> Node:
        term = holder(text).closest("dt")
        return self._outermost(term if term is not None and self._first(term) == text else text)

    def _is_like(self, node: Node, label: Node, text: Text) -> bool:
        first = self._first(node)
        return first is not None and _are_alike(node, label) and (_tag(node) == "dt" or _are_alike(first, text))

    def _is_empty_entry(self, label: Node, text: Text) -> bool:
        """Whether a label has an element like its neighbour's label and value together."""
        if type(label) is not Element or not label.select_one("*"):
            return False
        others = (other for side in (True, False) if (other := self._beside(label, side)) is not None)
        return any(
            _are_alike(other, label) and ends[0] != ends[1] and any(end and _look(end) == _look(text) for end in ends)
            for other in others
            for ends in [(self._first(other), self._first(other, False))]
        )

    def _entry(self, entry: Node, element: Element, text: Text, forward: bool) -> list[Pair]:
        """The pair of a node that holds a label like `text`, and its value."""
        first = self._first(entry, forward)
        if first is None or not (_are_alike(first, text) or holder(first).closest("dt")):
            return []
        label = self._label_node(first)
        if label == entry or _parent(label) == element != entry or self._around(_parent(label)) != element:
            return []
        is_one_kind = (type(label) is Text) == (type(self._label_node(text)) is Text)
        return self._in_a_row([label], forward) if is_one_kind else []

    def _in_a_row(self, labels: list[Node], forward: bool) -> list[Pair]:
        """The pairs of labels that are siblings."""
        pairs, stops = [], set(labels)
        for label, following in zip_longest(labels, labels[1:]):
            if forward:
                is_block = _tag(label) in BLOCK_TAGS
                span = self._value(label, following, is_block, label)
            else:
                before = self._beside(label, False)
                span = () if before is None or before in stops else (before,)
            pairs += self._pair(label, span)
        return pairs

    def _in_turns(self, row: list[Node], start: int) -> list[Pair]:
        """Where labels and values look the same, they take turns."""
        return [
            pair
            for own, value in zip(row[start::2], row[start + 1 :: 2], strict=False)
            for pair in self._pair(own, (value,))
        ]

    def _pair(self, label: Node, span: Span) -> list[Pair]:
        page, first = self._page, self._first(label)
        text = label_text(shown(page, (label,), self._omit).text)
        if first is None or not text:
            return []
        if "." in text and holder(label).matches("embedded-data > dl > dt"):
            text = page.once(_property_names, _parent(label)).get(text, text)
        inner = [term for node in span[-1:] if _tag(node) == "dd" for term in holder(node).select(":scope > dl > dt")]
        nested = self._in_a_row(list(inner), True)
        own = Pair((text,), first, span, [] if nested else members_of(page, span, self._omit))
        return [own, *(pair._replace(path=(text, *pair.path)) for pair in nested)]

    # Values and headings

    def _value(self, end: Node, following: Node | None, ends_line: bool, first: Node) -> Span:
        """What follows a label up to the next, as far as it goes on in the way that it starts."""
        holding = {following, *following.ancestors} if following is not None else set()
        is_alone = _parent(end) not in holding and self._first(_parent(end)) == self._first(first)
        found: list[Node] = []
        is_past: Callable[[Node], bool] | None = None
        for node in _up_to(end.next_siblings, following, holding):
            if is_past is not None:
                if is_past(node):
                    break
                found.append(node)
            elif self._first(node) is not None:
                found.append(node)
                has_lines = is_alone or _parent(end) in holding
                is_past = _ending(node, is_alone and (ends_line or _tag(node) in BLOCK_TAGS), has_lines)
        while found and self._first(found[-1]) is None:
            found.pop()
        return tuple(found)

    def _headed(self, pairs: list[Pair], element: Element) -> list[Pair]:
        """The pairs, each with the last heading among the element's children before it."""
        found, heading, labels = [], "", {holder(pair.label) for pair in pairs}
        for pair in pairs:
            entry = next((n for n in (pair.label, *ancestors(pair.label)) if n.parent == element), element)
            before = islice(self._worded(entry.previous_siblings), 2)
            title = next((node for node in before if _tag(node) in HEADINGS and node not in labels), None)
            text = label_text(shown(self._page, (title,)).text) if title is not None else ""
            found.append(pair._replace(heading=text or heading, opens=bool(text) and text != heading))
            heading = text or heading
        return found


def _up_to(nodes: Iterable[Node], stop: Node | None, holding: set[Node]) -> Iterator[Node]:
    """The largest nodes that end before `stop`. `holding` has it and its ancestors."""
    for node in nodes:
        if node in holding:
            yield from _up_to(node.children, stop, holding) if node != stop else ()
            return
        yield node


def _ending(first: Node, takes_all: bool, has_lines: bool) -> Callable[[Node], bool]:
    """Tells the node that ends a value: after blocks, one of another kind, and after a line, a block or a break."""
    if takes_all:
        return lambda node: _tag(node) in HEADINGS
    if _tag(first) in BLOCK_TAGS:
        return lambda node: _tag(node) != _tag(first) and bool(node.text.strip())
    return lambda node: _tag(node) in BLOCK_TAGS or (_tag(node) == "br" and not has_lines)


def _within_brackets(members: list[str]) -> list[str]:
    """A value in an aside, as in "Ada Quill (born: 1950) is a painter", ends where the aside does."""
    if len(members) != 1 or members[0].count(")") <= members[0].count("("):
        return members
    value = members[0].rpartition(")")[0]
    return [value] if len(value) > 2 and not value[:3].endswith(")") else members


def _label_cells(page: Page, table: Element, layout: Layout, omit: str) -> set[Node]:
    box = page.once(cells_box if layout == "cells" else header_box, table, omit)
    return {pair.label for pair in box.pairs}


def _colon_labels_by_text(page: Page, block: Element, omit: str) -> dict[Text, Label]:
    return {text: label for label in page.once(colon_labels, block, omit) for text in (label.first, label.last)}


def _property_names(page: Page, properties: Element) -> dict[str, str]:
    """For `offers.price`, "price", unless the item has another property of that name."""
    names = {term.text: term.text.rpartition(".")[2] for term in properties.select("dt")}
    counts = Counter(names.values())
    return {whole: last for whole, last in names.items() if counts[last] == 1}


def _turns(page: Page, element: Element, tag: str) -> dict[Node, int]:
    """The children with a tag, numbered. An empty one takes its turn too."""
    return {node: n for n, node in enumerate(node for node in element if _tag(node) == tag)}


def _worded_children(page: Page, element: Element, omit: str) -> list[Node]:
    texts = ((node, first_text(page, node, omit)) for node in element)
    return [
        node for node, text in texts if text is not None and (type(node) is not Text or text.data.strip(" \n,/-•·"))
    ]


def _parent(node: Node) -> Element:
    return node.parent if type(node.parent) is Element else holder(node)


def _tag(node: Node) -> str:
    return node.tag if type(node) is Element else ""


def _look(text: Text) -> tuple[str, ...]:
    """The path of tags around a text."""
    return tuple(element.tag for element in ancestors(text))


def _differ(outer: Label, inner: Label) -> bool:
    is_classed_apart = holder(outer.first).attr("class") != holder(inner.first).attr("class")
    return _look(outer.first) != _look(inner.first) or (outer.heads_next and is_classed_apart)


def _are_alike(one: Node, other: Node) -> bool:
    """Whether two elements, or those of two texts, have one tag and mostly the same classes."""
    if type(one) is not type(other):
        return False
    first, second = holder(one), holder(other)
    own, others = (set((element.attr("class") or "").split()) for element in (first, second))
    is_bare_or_label = own == others or first.tag in LABEL_TAGS or first.tag == "li"
    return first.tag == second.tag and (is_bare_or_label or 2 * len(own & others) > max(len(own), len(others)))
