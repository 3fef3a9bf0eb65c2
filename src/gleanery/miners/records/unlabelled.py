"""The fields that a template fills beside those already read, such as a price, a picture or a link."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import takewhile
from statistics import median
from typing import Final

from turbohtml import Element, Node

from gleanery.page.labels import is_marked
from gleanery.page.pairs import Pair
from gleanery.page.places import place_of
from gleanery.page.view import Page, ancestors, holder
from gleanery.results import Place, Value, cell
from gleanery.templates.alignment import AlignedField, align
from gleanery.templates.fields import Field
from gleanery.templates.items import Item, whole_page
from gleanery.templates.locators import Locator
from gleanery.templates.names import column_names
from gleanery.templates.profiles import look
from gleanery.templates.selectors import ANY_HEADING, classes_of, marks_of
from gleanery.text.keys import exact_key
from gleanery.text.vocabularies import BLOCK_TAGS

ALIGNED_PAGES: Final = 5
ALIGNED_CARDS: Final = 24
LEAST_ITEMS: Final = 3
"""Two items agree by chance too often to show what their template fills."""
WELL_FILLED: Final = 0.8
"""The share of the items that have a value."""
NEAR: Final = 60
"""Elements between a field and the page's name or its facts. Further off are other things' cards."""
PROSE: Final = 100
"""Characters. A link or a bold word in a longer block is part of a sentence."""
SAME_CLASS: Final = 3
"""Elements of an item that may have the class that names a field, as copies for other screens do."""

_UNNAMED: Final = ("text", "number", "amount")


def of_pages(found: Sequence[tuple[Page, Sequence[Pair]]], names: Collection[str | None]) -> dict[str, Field]:
    """By a readable name, the fields near the record of pages that have one. `names` are those of the records."""
    found = found[:ALIGNED_PAGES]
    if len(found) < LEAST_ITEMS:
        return {}
    items = [page.once(whole_page, False) for page, _ in found]
    aligned = align(items, False, lambda locator: bool(locator.label) or _is_first(locator), embedded=False)
    wanted = [one for one in aligned if not one.field.locator.label and _is_a_value(one) and _is_the_pages_own(one)]
    taken = [_nodes(record) for _, record in found]
    fresh = [one for one in wanted if one.cells[one.first][0] not in names and not _overlaps(one, taken)]
    distances = sorted(((_distance(one, found), one) for one in fresh), key=lambda entry: entry[0])
    return _by_name([(_name(one, items), one) for distance, one in distances if distance <= NEAR])


def of_cards(cards: Sequence[tuple[Item, Collection[str]]], labelled: bool = False) -> dict[str, Field]:
    """By a readable name, the fields of a list's items. Each item comes with the texts already read in it."""
    if len(cards) < LEAST_ITEMS:
        return {}
    items, texts = zip(*cards[:: -(-len(cards) // ALIGNED_CARDS)], strict=True)
    aligned = align(items, is_list=True)
    with_label = [one for one in aligned if _has_a_label(one, items)]
    taken = [{node for one in with_label for node in one.spans[n]} for n in range(len(items))]
    others = [one for one in aligned if _is_a_value(one) and (one.field.cut.resolve or not _overlaps(one, taken))]
    named = [(one.label, one) for one in with_label if labelled] + [(_name(one, items), one) for one in others]
    return _by_name([(name, one) for name, one in named if not _repeats(one, texts)])


def cards_of(page: Page, records: Sequence[Sequence[Pair]]) -> list[Item | None]:
    """For each of a page's records, the largest element that holds it and no other, if there is one."""
    around = [list(ancestors(next(pair for pair in record if pair.members).span[0])) for record in records]
    held = Counter(element for own in around for element in own)
    alone = (list(takewhile(lambda element: held[element] == 1, own)) for own in around)
    return [Item(page, own[-1], (own[-1],)) if own else None for own in alone]


def read(fields: Mapping[str, Field], item: Item) -> Iterator[tuple[str, Value, Place]]:
    """The name, value and place of each field that the item fills."""
    for name, field in fields.items():
        members, spans = field.read(item)
        if members:
            yield name, cell(list(members)), place_of(item.page, spans[0], members)


def _element(one: AlignedField) -> Element:
    return holder(one.spans[one.first][0])


def _is_first(locator: Locator) -> bool:
    """Whether it finds the first visible text, link or image of its kind."""
    is_shown = not (locator.embedded or locator.struck) and (locator.is_address or not locator.attribute)
    return is_shown and not locator.nth and locator.count == "one"


def _is_a_value(one: AlignedField) -> bool:
    """Whether a field is well filled, varies, and is neither part of a sentence nor a wrapper of other fields."""
    locator, element = one.field.locator, _element(one)
    if not (_is_first(locator) and one.fill >= WELL_FILLED and one.variety > 1 / 2):
        return False
    block = next(other for other in (element, *ancestors(element)) if other.tag in BLOCK_TAGS)
    return block == element or element.tag == "img" or block.tag != "p" or len(block.text.strip()) <= PROSE


def _is_the_pages_own(one: AlignedField) -> bool:
    """A heading is the name or a section's title. A link is the page's own if its words are constant: "Website"."""
    if one.field.locator.attribute == "href":
        words = {span[0].text.strip() for span in one.spans if span}
        return len(words) == 1 and any(words)
    element = _element(one)
    is_price = look(one.cells[one.first][0]).kind == "money"
    return element.closest("h1, head") is None and (is_price or element.closest(ANY_HEADING) is None)


def _has_a_label(one: AlignedField, items: Sequence[Item]) -> bool:
    locator = one.field.locator
    if not one.label or locator.side != "before":
        return bool(one.label) and locator.side == "header"
    is_bold_name = one.fill < 1 / 2 and sum(map(bool, one.cells)) < LEAST_ITEMS
    return not is_bold_name and any(map(is_marked, items[one.first].labels(locator.label_selector, locator.label)))


def _nodes(record: Sequence[Pair]) -> set[Node]:
    return {node for pair in record for node in (pair.label, *pair.span)}


def _overlaps(one: AlignedField, taken: Sequence[set[Node]]) -> bool:
    """Whether a field is inside or around the nodes that are taken in its item."""
    return any(
        not nodes.isdisjoint((span[0], *span[0].ancestors, *span[0].descendants))
        for span, nodes in zip(one.spans, taken, strict=True)
        if span
    )


def _repeats(one: AlignedField, texts: Sequence[Collection[str]]) -> bool:
    """Whether most of a field's values are, or contain, a text that was read in the same item."""
    values = ((exact_key(" ".join(own)), known) for own, known in zip(one.cells, texts, strict=True) if own)
    is_address = one.field.cut.resolve
    found = [
        any(key == value or (not is_address and len(key) > 3 and key in value) for key in map(exact_key, known))
        for value, known in values
    ]
    return 2 * sum(found) > len(found)


def _distance(one: AlignedField, found: Sequence[tuple[Page, Sequence[Pair]]]) -> float:
    """How many elements usually lie between a field and the main heading or the record."""
    return median(
        min(
            abs(page.position(holder(span[0])) - page.position(holder(mark)))
            for mark in (page.once(_main_heading) or record[0].label, record[0].label, record[-1].label)
        )
        for span, (page, record) in zip(one.spans, found, strict=True)
        if span
    )


def _main_heading(page: Page) -> Element | None:
    return page.root.select_one("h1")


def _name(one: AlignedField, items: Sequence[Item]) -> str:
    """The field's name, or "" if nothing names it: such a text is as likely to be a caption or a remark."""
    element, attribute = _element(one), one.field.locator.attribute
    if not attribute and look(one.cells[one.first][0]).kind == "money":
        return "price"
    name = column_names([one._replace(field=Field(Locator(attribute=attribute)), label="")], key=-1)[0]
    # The class of an element that holds much else says nothing of this one.
    is_borrowed = not marks_of(element) and holder(element.parent or element).text.strip() != element.text.strip()
    if attribute or name == "date":
        return name
    return "" if name in _UNNAMED or is_borrowed or _is_a_style(name, element, items[one.first]) else name


def _is_a_style(name: str, element: Element, item: Item) -> bool:
    """Whether a name comes from a class that many elements have, such as "grey", or from a link's `rel`."""
    word = name.split()[-1]
    counts = [len(item.select(mark)) for mark in classes_of(element) if word in mark.lower()]
    is_common = min(counts, default=0) > SAME_CLASS and not element.attr("itemprop")
    return is_common or word in (element.attr("rel") or "")


def _by_name(named: Sequence[tuple[str, AlignedField]]) -> dict[str, Field]:
    """The first field of each name, less those that repeat or only hold another."""
    kept: dict[str, AlignedField] = {}
    texts = [one for name, one in named if name and not one.field.locator.attribute]
    for name, one in named:
        is_plain = not (one.label or one.field.locator.attribute or name == "price")
        holds_another = is_plain and any(_element(one) in _element(other).ancestors for other in texts)
        if name and not holds_another and not any(one.cells == other.cells for other in kept.values()):
            kept.setdefault(name, one)
    return {name: one.field for name, one in kept.items()}
