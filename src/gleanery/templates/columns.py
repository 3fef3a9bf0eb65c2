"""Which of a template's fields are the columns of its table: each text of an item is to be in one column.

Alignment finds a value many times over: under its label, by its class, and as part of each element around it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import sqrt
from statistics import fmean, median
from typing import Final, Self

from msgspec.structs import replace
from turbohtml import Element, Text

from gleanery.page.attributes import IMAGE
from gleanery.page.labels import has_colon, is_marked
from gleanery.page.view import holder, text_nodes
from gleanery.templates.alignment import AlignedField, read_field
from gleanery.templates.fields import Cell, Field
from gleanery.templates.items import Item
from gleanery.templates.locators import Locator
from gleanery.templates.phrases import values_in
from gleanery.templates.profiles import look
from gleanery.templates.selectors import classes_of, tag_of
from gleanery.text.fold import squash
from gleanery.text.vocabularies import BLOCK_TAGS

MAX_COLUMNS: Final = 20
"""Past this, only fields that the page labels are columns."""
LEAST_FILL: Final = 0.15
MOST: Final = 0.8
"""The share of the items in which two fields must agree to be called the same, or one inside the other."""
_ADDRESSES: Final = {"href": 3, IMAGE: 1}
"""How many columns of each an item is worth."""
_GROUP_HEADINGS: Final = ("h2", "h3", "h4", "caption")
_OWN_ELEMENTS: Final = BLOCK_TAGS | {"a", "span", "time", "small"}
"""Any other element in running text is an emphasis."""
_PROSE: Final = 160
"""Characters from which paragraphs are one description."""


class _Texts:
    """A field of text, and its visible text nodes in each item."""

    def __init__(self, aligned: AlignedField, items: Sequence[Item]) -> None:
        def nodes(item: Item) -> frozenset[Text]:
            texts = (text for span in aligned.field.locator.find(item) for node in span for text in text_nodes(node))
            shown = (None, item.hidden_by)
            return frozenset(text for text in texts if squash(text.data) and item.page.hidden_by(holder(text)) in shown)

        self.aligned = aligned
        self.nodes = [nodes(item) if cell else frozenset() for item, cell in zip(items, aligned.cells, strict=True)]

    def is_within(self, other: Self) -> bool:
        pairs = [(own, theirs) for own, theirs in zip(self.nodes, other.nodes, strict=True) if own]
        return bool(pairs) and sum(own <= theirs for own, theirs in pairs) >= MOST * len(pairs)


def columns_of(fields: Sequence[AlignedField], items: Sequence[Item], is_list: bool) -> list[AlignedField]:
    """The varied fields that repeat no other, in the page's order."""
    whole = [read_field(Field(Locator()), items)] if is_list else []
    filled = [
        one
        for one in (*_lists_or_members(fields), *whole)
        if one.fill >= LEAST_FILL * (1 if is_list or one.label else 2) and _is_well_labelled(one, items)
    ]
    shown = [_Texts(one, items) for one in filled if not one.field.locator.attribute]
    texts = [value for one in _finest(_distinct(shown), items) for value in values_in(one, items)]
    others = [one for one in filled if one.field.locator.attribute and not _has_text(one)]
    kept: list[AlignedField] = []
    for one in sorted((*texts, *others, *_group_headings(items, is_list)), key=_preference):
        attribute = one.field.locator.attribute
        is_spare = sum(other.field.locator.attribute == attribute for other in kept) >= _ADDRESSES.get(attribute, 99)
        if (
            any(one.cells)
            and _says_something(one, is_list)
            and not is_spare
            and not any(_repeats(one, k) for k in kept)
        ):
            kept.append(one)
    ranked = sorted(kept, key=lambda one: -worth(one) * (2 if one.label else 1))
    chosen = [one for n, one in enumerate(ranked) if n < MAX_COLUMNS or (one.label and not one.field.locator.embedded)]
    order = {one.field: n for n, one in enumerate(texts)}
    return sorted(chosen, key=lambda one: (_offset(one, items), order.get(one.field, len(order))))


def _offset(aligned: AlignedField, items: Sequence[Item]) -> float:
    """How many elements into an item a field usually is."""
    pairs = ((item, holder(span[0])) for item, span in zip(items, aligned.spans, strict=True) if span)
    return median(item.page.position(element) - item.page.position(item.element) for item, element in pairs)


def worth(aligned: AlignedField) -> float:
    """What a column adds to a row. An address is long, and says little."""
    length = 9 if aligned.field.locator.attribute else fmean(min(100, len(cell[0])) for cell in aligned.cells if cell)
    return aligned.fill**2 * sqrt(aligned.variety * max(9, length)) / (1 + aligned.field.locator.nth)


def _lists_or_members(fields: Sequence[AlignedField]) -> Iterator[AlignedField]:
    """Like elements are one column of lists if their number varies freely, as tags do, and else a column each."""
    lists = {}
    for one in fields:
        if one.field.locator.count == "all" and not one.label:
            sizes = [len(cell) for cell in one.cells if cell]
            kinds = {look(text).kind for cell in one.cells for text in cell[:3]}
            is_list = len(set(sizes)) > 1 and sizes.count(max(set(sizes), key=sizes.count)) < MOST * len(sizes)
            if (is_list and len(kinds) == 1 and not one.field.locator.attribute and max(sizes) > 2) or min(sizes) > 8:
                lists[one.field.locator.selector] = one
    for one in fields:
        locator = one.field.locator
        is_single = locator.count != "all" and (locator.selector not in lists or locator.attribute)
        if one.label or is_single or lists.get(locator.selector) is one:
            yield one


def _is_well_labelled(aligned: AlignedField, items: Sequence[Item]) -> bool:
    """A text that many items happen to have, such as a town, a unit or a search term, is no label."""
    locator = aligned.field.locator
    if not locator.label or locator.embedded or locator.side in ("header", "inside"):
        return True
    label = next(items[aligned.first].labels(locator.label_selector, locator.label))
    value = aligned.spans[aligned.first][0]
    if has_colon(label) or holder(label).closest("th, dt, label") is not None:
        return True
    before = holder(label).previous_sibling
    if type(before) is Text and squash(before.data) and locator.side == "before" and not _has_digits(aligned):
        return False
    is_apart = len(holder(label).text.strip()) == len(label.data.strip()) or type(value) is Element
    return is_apart and len(locator.label) > 2 and (_has_digits(aligned) or (aligned.fill >= MOST and is_marked(label)))


def _distinct(fields: list[_Texts]) -> list[_Texts]:
    """One of each set of fields that have the same nodes."""
    kept: list[_Texts] = []
    for one in sorted(fields, key=lambda one: _preference(one.aligned)):
        if not any(one.is_within(other) and _is_all_of(one, other) for other in kept):
            kept.append(one)
    return kept


def _is_all_of(inner: _Texts, outer: _Texts) -> bool:
    pairs = [(own, theirs) for own, theirs in zip(inner.nodes, outer.nodes, strict=True) if own]
    return sum(own == theirs for own, theirs in pairs) >= MOST * len(pairs)


def _finest(fields: list[_Texts], items: Sequence[Item]) -> Iterator[AlignedField]:
    """From the outside in: a field that reads as one value takes its parts in, and any other gives way to them."""
    waiting = sorted(fields, key=lambda one: -sum(map(len, one.nodes)) / max(1, sum(map(bool, one.nodes))))
    while waiting:
        outer = waiting.pop(0)
        inner = [one for one in waiting if one.is_within(outer)]
        is_item = outer.aligned.field.locator == Locator()
        parts = [one for one in inner if is_item or _is_part(one, outer, inner)]
        if not parts or (not is_item and _is_one_value(outer, parts)):
            waiting = [one for one in waiting if one not in inner]
            yield outer.aligned
            continue
        waiting = [one for one in waiting if one not in inner or any(one.is_within(part) for part in parts)]
        # A label names the value that comes first after it.
        opening = (text for node in outer.aligned.spans[outer.aligned.first] for text in text_nodes(node))
        start = next((text for text in opening if text in outer.nodes[outer.aligned.first]), None)
        firsts = [part for part in parts if start in part.nodes[outer.aligned.first] and part.aligned.variety > 0]
        for part in firsts:
            part.aligned = part.aligned._replace(label=part.aligned.label or outer.aligned.label)
        if rest := _rest(outer, parts, items):
            yield rest._replace(label="" if firsts else outer.aligned.label)


def _is_part(one: _Texts, outer: _Texts, inner: list[_Texts]) -> bool:
    """Whether the template puts it there, and not a writer: it has a class or a line, or all items have it."""
    aligned = one.aligned
    element = aligned.spans[aligned.first][0]
    if type(element) is not Element:
        return aligned.fill >= MOST * outer.aligned.fill and not _has_rest(outer, inner)
    if element.tag not in _OWN_ELEMENTS and not _has_digits(aligned) and _has_rest(outer, inner):
        return False
    is_regular = aligned.fill >= MOST * outer.aligned.fill and (not aligned.field.locator.nth or _has_digits(aligned))
    return is_regular or bool(classes_of(element)) or element.tag in BLOCK_TAGS


def _has_digits(aligned: AlignedField) -> bool:
    return fmean(any(map(str.isdigit, cell[0])) for cell in aligned.cells if cell) >= MOST


def _is_price(text: str) -> bool:
    return look(text).kind == "money" and len(re.findall(r"\d[\d.,]*", text)) == 1 and len(text) < 16


def _is_one_value(outer: _Texts, parts: list[_Texts]) -> bool:
    """A price in several elements, paragraphs, or a labelled list of like things."""
    texts = [" ".join(cell) for cell in outer.aligned.cells if cell]
    elements = [holder(part.aligned.spans[part.aligned.first][0]) for part in parts]
    is_prose = all(element.closest("p") is not None for element in elements) and median(map(len, texts)) > _PROSE
    selectors = {part.aligned.field.locator.selector for part in parts}
    sizes = {len(nodes) for nodes in outer.nodes if nodes}
    is_list = bool(outer.aligned.label) and len(selectors) == 1 < len(sizes) and not _has_rest(outer, parts)
    return fmean(map(_is_price, texts)) >= MOST or is_prose or is_list


def _rests(outer: _Texts, parts: list[_Texts]) -> list[str]:
    """For each item, the letters of a field that are in none of its parts."""
    rests = (own.difference(*(part.nodes[n] for part in parts)) for n, own in enumerate(outer.nodes))
    return ["".join(sorted(squash(text.data) for text in rest)) for rest in rests]


def _has_rest(outer: _Texts, parts: list[_Texts]) -> bool:
    """Whether most items have such letters, and they vary."""
    texts = list(filter(None, _rests(outer, parts)))
    return 2 * len(texts) > sum(map(bool, outer.nodes)) and len(set(texts)) > 1


def _rest(outer: _Texts, parts: list[_Texts], items: Sequence[Item]) -> AlignedField | None:
    """The field without its parts, if it has more."""
    if not _has_rest(outer, parts):
        return None
    field = outer.aligned.field
    elements = (node for part in parts for node in part.aligned.spans[part.aligned.first] if type(node) is Element)
    omit = ", ".join(sorted({tag_of(element) + "".join(classes_of(element)[:1]) for element in elements}))
    rest = read_field(Field(field.locator, replace(field.cut, omit=omit, separators=())), items)
    # With nothing left, or with parts that no selector takes out, the text would repeat the other columns.
    letters = map(len, _rests(outer, parts))
    is_own = [len(squash("".join(cell))) <= size for cell, size in zip(rest.cells, letters, strict=True) if cell]
    return rest if is_own and fmean(is_own) >= MOST else None


def _group_headings(items: Sequence[Item], is_list: bool) -> Iterator[AlignedField]:
    """The heading over each group of a page's items."""
    for tag in _GROUP_HEADINGS if is_list else ():
        aligned = read_field(Field(Locator(tag, outside=True)), items, "group")
        groups = {(item.page, cell) for item, cell in zip(items, aligned.cells, strict=True)}
        is_own = any(item.select(tag) for item in items)
        largest = max(Counter(aligned.cells).values())
        is_grouping = aligned.fill == 1 and largest < MOST * len(items)
        if is_grouping and not is_own and len({item.page for item in items}) < len(groups) <= len(items) / 2:
            yield aligned
            return


def _has_text(aligned: AlignedField) -> bool:
    """Whether an attribute only spells for machines what its element shows."""
    element = holder(aligned.spans[aligned.first][0])
    return aligned.field.locator.attribute in ("datetime", "content") and bool(element.text.strip())


def _says_something(aligned: AlignedField, is_list: bool) -> bool:
    """It varies, or only some items have it, as with "Sold out", or it is under a header of its own."""
    locator = aligned.field.locator
    if aligned.variety > 0:
        return True
    element, text = holder(aligned.spans[aligned.first][0]), aligned.cells[aligned.first][0]
    is_flag = is_list and aligned.fill < 0.7 and not locator.attribute and not aligned.label
    return is_flag and element.closest("a, button") is None and not re.search(r":$|^\W*$", text)


def _is_shown(aligned: AlignedField) -> bool:
    locator = aligned.field.locator
    return not (locator.embedded or locator.attribute or holder(aligned.spans[aligned.first][0]).tag == "title")


def _preference(aligned: AlignedField) -> tuple[object, ...]:
    """Of two fields with the same values, the visible, the fuller and the labelled one is the column."""
    locator = aligned.field.locator
    is_heading = holder(aligned.spans[aligned.first][0]).closest("h1") is not None
    return (
        not _is_shown(aligned),
        -round(aligned.fill, 1),
        -round(aligned.variety) * bool(locator.attribute),
        not is_heading,
        locator.side == "after" and not _has_digits(aligned),
        not aligned.label,
    )


@lru_cache(maxsize=2**8)
def _squashed(cells: tuple[Cell, ...]) -> list[str]:
    return [squash("".join(cell)) for cell in cells]


def _repeats(one: AlignedField, other: AlignedField) -> bool:
    """Whether most of a field's values are another's. A page's title or a picture's text may have more words."""
    is_caption = not _is_shown(one) and look(one.cells[one.first][0]).kind != "address"
    cells = zip(one.cells, _squashed(one.cells), _squashed(other.cells), strict=True)
    pairs = [(own, theirs) for cell, own, theirs in cells if cell]
    same = sum(own == theirs or (is_caption and len(theirs) > 5 and theirs[:20] in own) for own, theirs in pairs)
    # Two columns of small numbers are often equal by chance.
    return same >= (MOST if fmean(len(own) for own, _ in pairs) > 4 else 1) * len(pairs)
