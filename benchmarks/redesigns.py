"""The ways in which a site's pages change. Each edits parsed pages in place, given where each item has its values."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple
from zlib import crc32

from turbohtml import Element, Node, Text

CELLS = ("td", "th")
LINES = ("Free delivery", "Ships in {n} days", "{n} people saved this", "Ref. {n}-{m}", "Updated {n} May 2024")
_LABEL = 30
"""Characters."""


class Card(NamedTuple):
    """An item's nodes, and the first node of each column's value."""

    nodes: tuple[Node, ...]
    values: dict[int, Node]


class Pages(NamedTuple):
    """Some parsed pages, and their items."""

    roots: list[Element]
    cards: list[Card]
    key: int

    def columns(self) -> list[int]:
        """Those that at least half of the items have."""
        counts = Counter(column for card in self.cards for column in card.values)
        return sorted(column for column, count in counts.items() if 2 * count >= len(self.cards))


Change = Callable[[Pages, random.Random], set[int] | None]
"""Gives the columns that it removed, or None if these pages cannot change in this way."""


def is_in(node: Node, outer: Node) -> bool:
    return node is outer or any(other is outer for other in node.ancestors)


def _tag(node: Node | None) -> str:
    return node.tag if isinstance(node, Element) else ""


def _before(node: Node) -> Node | None:
    return next((other for other in node.previous_siblings if other.text.strip()), None)


def _with_label(node: Node, card: Card) -> list[Node]:
    label = _before(node)
    if label is None or _tag(node) in CELLS or any(is_in(value, label) for value in card.values.values()):
        return [node]
    is_label = _tag(label) == "dt" or (label.text.strip().endswith(":") and len(label.text.strip()) < _LABEL)
    return [label, node] if is_label else [node]


def _block(card: Card, column: int) -> list[Node]:
    """What a designer would move to move a value: the value, its label, and the elements that hold only them."""
    node = value = card.values[column]
    others = [other for other in card.values.values() if not is_in(other, value)]
    while node not in card.nodes and (parent := node.parent) not in card.nodes and _tag(parent) not in ("", "body"):
        extra = len("".join(parent.text.split())) - len("".join(value.text.split()))
        if extra > _LABEL or any(is_in(other, parent) for other in others):
            break
        node = parent
    return _with_label(node, card)


def _cells(row: Node) -> list[Element]:
    return [cell for cell in row.children if _tag(cell) in CELLS]


def _table_columns(cells: list[Node]) -> Iterator[list[Element]]:
    """For the cells that one item has, those in the same columns of each row of its table, the headers included."""
    row = cells[0].parent
    own = _cells(row)
    for other in row.closest("table").select("tr"):
        if other.closest("table") is row.closest("table") and len(line := _cells(other)) == len(own):
            yield [line[own.index(cell)] for cell in cells]


def _each(pages: Pages, choose: Callable[[Card], list[list[Node]]], *columns: int) -> list[list[list[Node]]]:
    """The blocks that `choose` picks in each item that has the columns. A table's cells stand for whole columns."""
    found: dict[Node, list[list[Node]]] = {}
    for card in pages.cards:
        blocks = choose(card) if all(column in card.values for column in columns) else []
        if blocks and all(_tag(block[0]) in CELLS and block[0].parent in card.nodes for block in blocks):
            if blocks[0][0] not in found:
                found |= {line[0]: [[cell] for cell in line] for line in _table_columns([b[0] for b in blocks])}
        elif blocks:
            found[blocks[0][0]] = blocks
    return list(found.values())


def line_added(pages: Pages, chance: random.Random) -> set[int] | None:
    """A line before a value, with its tag. In a table it is a column."""
    column, line, marks = chance.choice(pages.columns()), chance.choice(LINES), chance.choice([{}, {"class": "extra"}])
    for [[first, *_]] in _each(pages, lambda card: [_block(card, column)], column):
        text, tag = line.format(n=chance.randint(2, 28), m=chance.randint(100, 999)), _tag(first)
        if any(card.nodes == (first,) for card in pages.cards):
            first.insert(0, Element("div", marks, [Text(text)]))
        elif tag in ("dt", "tr"):
            pair = zip(("dt", "dd") if tag == "dt" else ("th", "td"), ("Extra", text), strict=True)
            new = [Element(name, marks, [Text(words)]) for name, words in pair]
            first.insert_before(*(new if tag == "dt" else [Element("tr", {}, new)]))
        else:
            is_header = tag == "th" or (tag == "td" and first.closest("thead") is not None)
            tag = tag if tag in ("p", "div", "span", "li", *CELLS) else "span" if tag in ("", "a", "b") else "div"
            first.insert_before(Element(tag, marks, [Text("Extra" if is_header else text)]), Text(" "))
    return set()


def field_removed(pages: Pages, chance: random.Random) -> set[int] | None:
    """One value of each item, with its label, and any others that were in its element."""

    def lost_with(column: int) -> set[int]:
        cards = ((card, _block(card, column)) for card in pages.cards if column in card.values)
        return {n for card, block in cards for n, v in card.values.items() if any(is_in(v, node) for node in block)}

    def is_part(column: int) -> bool:
        pairs = (
            (card.values[column], v) for card in pages.cards if column in card.values for v in card.values.values()
        )
        return any(own is not other and is_in(own, other) for own, other in pairs)

    # Where a value shares its element with the key, or is cut out of a larger one, no element can go for it.
    free = [column for column in pages.columns() if pages.key not in lost_with(column) and not is_part(column)]
    if not free:
        return None
    lost = lost_with(column := chance.choice(free))
    for gone in sorted(lost, key=lambda n: n != column):
        for [block] in _each(pages, lambda card, gone=gone: [_block(card, gone)], gone):
            for node in block:
                node.extract()
        for card in pages.cards:
            for n, value in list(card.values.items()):
                if not any(_tag(other) == "html" for other in value.ancestors):
                    del card.values[n]
    return lost


def two_swapped(pages: Pages, chance: random.Random) -> set[int] | None:
    """Two values change places, each with its label and all that is around it alone."""

    def branches(card: Card, one: int, other: int) -> list[list[Node]]:
        a, b = card.values[one], card.values[other]
        if is_in(a, b) or is_in(b, a):
            return []
        tops = (next(n for n in (x, *x.ancestors) if is_in(y, n.parent)) for x, y in ((a, b), (b, a)))
        return [_with_label(top, card) for top in tops]

    pairs = [(one, other) for one in pages.columns() for other in pages.columns() if one < other]
    for pair in chance.sample(pairs, len(pairs)):
        if found := _each(pages, lambda card, pair=pair: branches(card, *pair), *pair):
            for first, second in found:
                gaps = Text(" "), Text(" ")
                first[0].insert_before(gaps[0])
                second[0].insert_before(gaps[1])
                gaps[0].insert_after(*second)
                gaps[1].insert_after(*first)
            return set()
    return None


def classes_renamed(pages: Pages, chance: random.Random) -> set[int] | None:
    """Every class of the page, those inside its items, or those of one value. Style sheets follow."""
    column = chance.choice(pages.columns())
    inner = [element for card in pages.cards for node in card.nodes if _tag(node) for element in node.iter_elements()]
    own = [node for card in pages.cards if column in card.values for node in _block(card, column) if _tag(node)]
    whole = [element for root in pages.roots for element in root.iter_elements()]
    choices = [whole, inner, [element for node in own for element in (node, *node.iter_elements())]]
    names = {name for element in chance.choice(choices) or whole for name in (element.attr("class") or "").split()}
    # A class that hides is a convention which browsers' users rely on, and outlives a redesign.
    names = {name for name in names if not re.search("hid|sr-only|none|screen", name)}
    if not names.intersection(name for element in inner for name in (element.attr("class") or "").split()):
        return None
    is_hashed = chance.random() < 0.5
    new = {name: f"x{crc32(name.encode()):x}" if is_hashed else f"ui-{name.replace('-', '_')}" for name in names}
    for element in whole:
        if element.attr("class"):
            element.attrs["class"] = " ".join(new.get(name, name) for name in element.attr("class").split())
        if element.tag == "style":
            element.set_text(re.sub(r"(?<=\.)[\w-]+", lambda found: new.get(found[0], found[0]), element.text))
    return set()


def wrapper_added(pages: Pages, chance: random.Random) -> set[int] | None:
    """An element around each item, around its content, or around one value."""
    column, place = chance.choice(pages.columns()), chance.choice(["item", "content", "value"])
    for card in pages.cards:
        nodes = list(card.nodes)
        if place == "value" or _tag(nodes[0]) in ("html", "tr", *CELLS):
            nodes = _block(card, column) if column in card.values else []
        if nodes and _tag(nodes[0]) == "tr":
            nodes = _cells(nodes[0])[-1:]
        is_fixed = bool(nodes) and _tag(nodes[0]) in ("li", *CELLS)
        if len(nodes) == 1 and _tag(nodes[0]) and (is_fixed or place == "content"):
            nodes = list(nodes[0].children)
        if nodes:
            is_inline = nodes[0].parent.closest("p, a, span, h1, h2, h3, h4") is not None
            box = Element("span" if is_inline else "div", {"class": "inner-box"})
            nodes[0].insert_before(box)
            box.extend(nodes)
    return set()


def _label(card: Card, column: int) -> Text | None:
    """The header of a value's column, or else the first text of its block."""
    block = _block(card, column)
    if _tag(block[0]) in CELLS and block[0].parent in card.nodes:
        block = next(_table_columns(block))
        block = block if block[0].tag == "th" or block[0].closest("thead") is not None else []
    texts = (text for node in block for text in (node, *node.descendants) if isinstance(text, Text))
    return next((text for text in texts if text.data.strip()), None)


def label_reworded(pages: Pages, chance: random.Random) -> set[int] | None:
    """A value's label or header gains a word, or is another word altogether."""
    for column in chance.sample(pages.columns(), len(pages.columns())):
        labels = [text for card in pages.cards if column in card.values and (text := _label(card, column))]
        words = Counter(text.data.partition(":")[0].strip() for text in labels)
        for old, count in words.most_common(1):
            is_value = any(card.values[column].text.strip() == old for card in pages.cards if column in card.values)
            if count > max(2, 0.8 * len(labels)) and len(old) < _LABEL and re.search(r"[^\W\d]", old) and not is_value:
                new = chance.choice([f"Listed {old.lower()}", "Particulars"])
                for text in set(labels):
                    text.data = text.data.replace(old, new, 1)
                return set()
    return None


CHANGES: dict[str, Change] = {
    change.__name__.replace("_", " "): change
    for change in (line_added, field_removed, two_swapped, classes_renamed, wrapper_added, label_reworded)
}
