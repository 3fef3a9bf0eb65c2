"""Alignment: all the fields of a template, found from its items alone.

Each element with a value proposes a locator, made of its label or else of the classes that most items have. A locator
that several items propose is then run on all of them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from os.path import commonprefix
from typing import Final, NamedTuple

from msgspec.structs import replace
from turbohtml import Element, Node, Text

from gleanery.page.attributes import IMAGE
from gleanery.page.labels import has_colon, is_after_its_value, is_marked, label_key, own_texts, section
from gleanery.page.view import Page, Span, holder, text_nodes
from gleanery.sampling import staggered_sample
from gleanery.templates.cuts import Cut
from gleanery.templates.fields import Cell, Field
from gleanery.templates.items import Item
from gleanery.templates.locators import Locator
from gleanery.templates.selectors import marks_of, quoted, tag_of
from gleanery.text.fold import fold
from gleanery.text.members import LINE, MARKUP
from gleanery.text.vocabularies import BLOCK_TAGS, MENUS

PROPOSING_ITEMS: Final = {True: 24, False: 4}
"""Of a list, and of whole pages."""
_ELEMENTS_READ: Final = 5000
_POSITIONS: Final = 5
"""Matches of one selector that are each a field. Further ones are only members of the list of all."""
_STEPS: Final = 4
_PHRASE: Final = 60
"""Characters. Inline elements that are this short together may be one value, as the parts of a price are."""
_SECTION: Final = 3000
"""Characters. What a label stands over is a value up to this length, and beyond it a part of the page."""
_WORD: Final = re.compile(r"[^\W\d]{3,}")


class AlignedField(NamedTuple):
    """A field, and what it has in each item."""

    field: Field
    cells: tuple[Cell, ...]
    spans: tuple[Span, ...]
    label: str = ""
    """As the page writes it."""

    @property
    def first(self) -> int:
        """The first item that has a value."""
        return next(n for n, cell in enumerate(self.cells) if cell)

    @property
    def fill(self) -> float:
        """The share of the items that have a value."""
        return sum(map(bool, self.cells)) / len(self.cells)

    @property
    def variety(self) -> float:
        """0 if all values are the same, and 1 if all differ."""
        filled = list(filter(None, self.cells))
        return (len(set(filled)) - 1) / (len(filled) - 1) if len(filled) > 1 else 1


def align(
    items: Sequence[Item], is_list: bool, wanted: Callable[[Locator], bool] = lambda _: True, embedded: bool = True
) -> list[AlignedField]:
    """The fields of some items, with no two alike. Running locators is slow, so only the `wanted` are run."""
    proposing = staggered_sample(items, PROPOSING_ITEMS[is_list])
    elements = [list(_elements(item)) for item in proposing]
    least = max(min(2, len(proposing)), 0.3 * len(proposing))
    stable = _at_least(least, ({mark for element in own for mark in marks_of(element)} for own in elements))
    texts = [[text for element in own for text in own_texts(element)] for own in elements]
    constant = _at_least(max(2, 0.6 * len(proposing)), ({label_key(text.data) for text in own} for own in texts))
    proposed: Counter[Locator] = Counter()
    labels: dict[str, str] = {}
    for item, own_elements, own in zip(proposing, elements, texts, strict=True):
        found = dict.fromkeys(
            (
                *_by_column(item, labels),
                *_by_label(item, own, constant, labels),
                *_by_markup(item, own_elements, stable),
            )
        )
        if embedded and not is_list:
            found |= dict.fromkeys(_embedded(item.page, labels))
        proposed.update(filter(wanted, found))
    fields: dict[object, AlignedField] = {}
    for locator, count in proposed.items():
        for aligned in _read(locator, items, labels.get(locator.label, "")) if count >= min(2, len(proposing)) else ():
            nodes = tuple(holder(span[0]) if span else None for span in aligned.spans)
            fields.setdefault((aligned.cells, nodes), aligned)
    return list(fields.values())


def _at_least(count: float, sets: Iterator[set[str]]) -> set[str]:
    return {key for key, found in Counter(key for own in sets for key in own).items() if found >= count and key}


def _elements(item: Item) -> Iterator[Element]:
    """The item's visible elements outside menus, in order."""
    waiting = [node for node in reversed(item.nodes) if type(node) is Element]
    for _ in range(_ELEMENTS_READ):
        if not waiting:
            return
        yield (element := waiting.pop())
        for child in reversed(element.children):
            if type(child) is Element and (child.tag == "body" or not (item.page.hides(child) or child.matches(MENUS))):
                waiting.append(child)


def _by_column(item: Item, labels: dict[str, str]) -> Iterator[Locator]:
    for column in range(len(item.cells)):
        header = item.headers[column] if column < len(item.headers) else ""
        if (key := label_key(header)) and item.headers.count(header) == 1:
            labels.setdefault(key, header)
            yield Locator(label=key, side="header")
        else:
            yield Locator(column=column)


def _by_label(item: Item, texts: list[Text], constant: set[str], labels: dict[str, str]) -> Iterator[Locator]:
    page = item.page
    for text in texts:
        key = label_key(text.data)
        if key and (key in constant or is_marked(text)) and holder(text).tag != "title" and not _is_emphasis(text):
            is_before = not is_after_its_value(page, text)
            span = page.once(section, text, is_before)
            size = _size(span)
            if span and item.holds(span[0]) and size < (_SECTION if is_before else _PHRASE):
                labels.setdefault(key, " ".join(text.data.split()).strip(" :：-•"))
                locator = Locator(
                    label=key, side="before" if is_before else "after", label_selector=tag_of(holder(text))
                )
                # A marked-up list is its members, without the headings and buttons between them.
                is_list = is_before and len(members := item.select("li", span)) > 2 and 2 * _size(members) > size
                yield replace(locator, selector="li", count="all") if is_list else locator


def _size(nodes: Sequence[Node]) -> int:
    return sum(len(text.data.strip()) for node in nodes for text in text_nodes(node))


def _is_emphasis(text: Text) -> bool:
    """Whether a text is some words of a heading, as a search term is."""
    line = holder(text).closest("h1, h2, h3, h4")
    return line is not None and not has_colon(text) and len(line.text.strip()) > len(text.data.strip())


def _by_markup(item: Item, elements: list[Element], stable: set[str]) -> Iterator[Locator]:
    seen: Counter[tuple[str, str]] = Counter()
    for element in elements:
        for attribute in _places(element):
            selector = _selector(element, item, stable)
            locator = Locator(selector, attribute=attribute, struck=not attribute and item.page.is_struck(element))
            nth = seen[selector, attribute]
            seen[selector, attribute] += 1
            if nth < _POSITIONS:
                yield replace(locator, nth=nth)
            if nth == 1 and attribute != "href":
                yield replace(locator, count="all")
            if nth and not attribute and len(text := element.text.strip()) < _PHRASE / 2 and text[:1].isdigit():
                # In "3 rooms" and "2 baths" the word is the label.
                yield from (
                    replace(locator, label=label_key(word), side="inside") for word in _WORD.findall(fold(text))[:1]
                )


def _places(element: Element) -> Iterator[str]:
    """Where the element may have a value: "" for its text, or the name of an attribute."""
    tag = element.tag
    children = [child for child in element if type(child) is Element]
    if any(type(child) is Text and not child.data.isspace() for child in element):
        yield ""
    elif len(children) > 1:
        is_phrase = (
            all(child.tag not in BLOCK_TAGS for child in children) and 0 < len("".join(element.text.split())) < _PHRASE
        )
        if is_phrase or (all(child.tag == "p" for child in children) and element.text.strip()):
            yield ""
    if tag == "img":
        yield IMAGE
    elif tag == "a" and not (element.attr("href") or "#").startswith(("#", "javascript:")):
        yield "href"
    for name in ("datetime", "content", *("aria-label", "title", "alt") * (not children and not element.text.strip())):
        if element.attr(name) and (name != "content" or element.attr("itemprop")):
            yield name


def _selector(element: Element, item: Item, stable: set[str]) -> str:
    """The element's step, after those above it up to one that is marked."""
    steps: list[str] = []
    current: Node | None = element
    marked = 0
    while type(current) is Element and current is not item.limit and len(steps) < _STEPS and marked < 2:
        marks = [mark for mark in marks_of(current) if mark in stable and current.tag != "body"]
        steps.append(tag_of(current) + "".join(marks[:3] if not steps else marks[:1]))
        marked += bool(marks)
        current = current.parent
    return " > ".join(reversed(steps))


def _embedded(page: Page, labels: dict[str, str]) -> Iterator[Locator]:
    for item in page.embedded.select("embedded-data[role=item]"):
        kind = f"[class={quoted(item.attr('class') or '')}]"
        for name in item.select("dt")[: _ELEMENTS_READ // 50]:
            if (key := label_key(name.text)) and not (key == "type" and item.has_class("OpenGraph")):
                labels.setdefault(key, name.text)
                yield Locator("dd", key, label_selector=f"{kind}[role=item] dt", count="run", embedded=True)


def _read(locator: Locator, items: Sequence[Item], label: str) -> Iterator[AlignedField]:
    is_labelled = bool(locator.label) and not locator.selector
    cut = Cut(resolve=locator.is_address, separators=(LINE,) * is_labelled)
    aligned = read_field(Field(locator, cut), items, label)
    # Where a list has a line for each member, the elements in a line are parts of that member.
    if is_labelled and 2 * sum(len(cell) > 2 for cell in aligned.cells) <= sum(map(bool, aligned.cells)):
        aligned = read_field(Field(locator, replace(cut, separators=(LINE, MARKUP))), items, label)
    if any(aligned.cells):
        trimmed = _without_affixes(aligned)
        yield read_field(trimmed, items, label) if trimmed else aligned


def read_field(field: Field, items: Sequence[Item], label: str = "") -> AlignedField:
    """What a field has in each item."""
    found = [field.read(item) for item in items]
    return AlignedField(
        field, tuple(cell for cell, _ in found), tuple(spans[0] if cell else () for cell, spans in found), label
    )


def _without_affixes(aligned: AlignedField) -> Field | None:
    """The field cut to what varies, if all its values start or end with the same words: "Sold by", " | Shop"."""
    texts = sorted({cell[0] for cell in aligned.cells if len(cell) == 1})
    if len(texts) < 3 or aligned.field.cut.resolve or any(len(cell) > 1 for cell in aligned.cells):
        return None
    start = commonprefix(texts)  # noqa: RUF071 (by characters)
    end = commonprefix([text[::-1] for text in texts])[::-1]  # noqa: RUF071
    left = re.match(r"\D*[^\W\d]{2}\D*?[:\s](?=\S*$)", start)
    right = re.search(r" [-–—|·:»/] .*[^\W\d]{2}.*$|(?: [^\W\d]+){3,}$", end)
    if not left and not right:
        return None
    cut = replace(aligned.field.cut, left=left[0] if left else "", right=right[0] if right else "", optional=True)
    return Field(aligned.field.locator, cut)
