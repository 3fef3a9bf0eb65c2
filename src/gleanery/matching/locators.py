"""The locators that could find a column's values, proposed from where the seeds have them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Final

from msgspec.structs import replace
from turbohtml import Element, Node, Text

from gleanery.matching.seeds import Sample, Seed
from gleanery.page.labels import is_after_its_value, is_marked, label_key, labels_over, own_texts, section
from gleanery.page.search import Occurrence
from gleanery.page.tables import grid_of
from gleanery.page.text import texts_beside
from gleanery.page.view import ancestors, holder
from gleanery.templates.fields import Cell
from gleanery.templates.items import Item
from gleanery.templates.locators import Count, Locator
from gleanery.templates.selectors import marks_of, nth_step, selectors_for, tag_of
from gleanery.text.fold import fold, squash
from gleanery.text.vocabularies import HEADINGS

_PLACES_TRIED: Final = 8
"""Kinds of place at which the seeds have a column's value. A small number is all over a page."""
_OCCURRENCES_TRIED: Final = 4
_CONTAINERS_TRIED: Final = 4
_LABELS_TRIED: Final = 2
_POSITIONS_TRIED: Final = {True: 12, False: 5}
"""In a list's item, and in a page. A value is not known by being the twentieth of its kind."""
_WORD: Final = re.compile(r"[^\W\d]{3,}|[\u2e80-\uffff]")

type _Place = tuple[tuple[str, ...], str, bool]
"""A path of tags, an attribute, and whether it is inside the item."""


def locators_for(sample: Sample, column: int, plain: bool) -> list[Locator]:
    """Each finds the column's value in at least one seed's item. A `plain` one is a label or an element's own marks."""
    places: dict[_Place, dict[int, list[Occurrence]]] = defaultdict(lambda: defaultdict(list))
    for n, seed in sample.seeds.items():
        for occurrence, is_inside in _reachable(sample, sample.items[n], seed, column):
            path = tuple(element.tag for element in (occurrence.element, *ancestors(occurrence.element)))
            cell = occurrence.element.closest("td, th")
            path += (
                (str(sample.items[n].cells.index(cell)),) if cell is not None and cell in sample.items[n].cells else ()
            )
            places[path, occurrence.attribute, is_inside][n].append(occurrence)

    def promise(place: tuple[_Place, dict[int, list[Occurrence]]]) -> tuple[float, ...]:
        (_, attribute, is_inside), of_seed = place
        whole = sum(any(o.whole for o in own) for own in of_seed.values())
        first = min(sample.items[n].page.position(own[0].element) for n, own in of_seed.items())
        return -bool(is_inside), -len(of_seed) - whole / 2, bool(attribute), first

    found: dict[Locator, None] = {}
    ranked = sorted(places.items(), key=promise)
    has_all_inside = any(key[2] and len(of_seed) == len(sample.seeds) for key, of_seed in ranked)
    most = max(map(len, places.values()), default=0)
    likely = [
        place for place in ranked if (place[0][2] or not has_all_inside) and (most <= 3 or 3 * len(place[1]) > most)
    ]
    if not sample.is_from_here:
        # Another site need not have the value at all, and a short one is somewhere on any page.
        filled = sum(bool(seed.cells[column]) for seed in sample.seeds.values())
        likely = [place for place in likely if 2 * len(place[1]) >= filled or filled <= 3]
    if plain:
        likely = [(place, of_seed) for place, of_seed in likely if place[2] and 2 * len(of_seed) > most]
    for (_, _, is_inside), of_seed in likely[:_PLACES_TRIED]:
        # The seed with fewest occurrences here, and the one with most members, say most.
        fewest = min(of_seed, key=lambda n: len(of_seed[n]))
        for n in dict.fromkeys((fewest, max(of_seed, key=lambda n: (len(sample.seeds[n].cells[column]), n)))):
            for occurrence in sorted(of_seed[n], key=lambda o: not o.whole)[:_OCCURRENCES_TRIED]:
                wanted = sample.seeds[n].cells[column]
                found |= dict.fromkeys(_proposals(sample.items[n], wanted, occurrence, not is_inside, plain))
    # What a seed has as a value is no label, however many seeds have it.
    values = {label_key(text) for seed in sample.seeds.values() for cell in seed.cells for text in cell} - {""}
    return [locator for locator in found if locator.label not in values or locator.side in ("header", "inside")]


def _reachable(sample: Sample, item: Item, seed: Seed, column: int) -> Iterator[tuple[Occurrence, bool]]:
    """The value's occurrences in an item, and for a list the last ones before it, each with whether it is inside."""
    occurrences = seed.occurrences(column, sample.template.embedded)
    if not sample.template.is_list:
        embedded = (
            seed.occurrences(column, True)
            if len(seed.cells[column]) > 1 or not any(o.whole and not o.attribute for o in occurrences)
            else []
        )
        yield from ((occurrence, True) for occurrence in (*occurrences, *embedded))
        return
    before = []
    for occurrence in occurrences:
        if item.holds(occurrence.element) or (occurrence.start is not None and item.holds(occurrence.start)):
            yield occurrence, True
        elif column != seed.relation.anchor and item.follows(occurrence.element) and not occurrence.attribute:
            before.append(occurrence)
    yield from ((occurrence, False) for occurrence in before[-_OCCURRENCES_TRIED:])


def _proposals(item: Item, wanted: Cell, occurrence: Occurrence, outside: bool, plain: bool) -> Iterator[Locator]:
    page, element = item.page, occurrence.element
    embedded = (
        element.closest("embedded-data") is not None
        and item.element.tag != "embedded-data"
        and item.element.closest("embedded-data") is None
    )
    base = Locator(
        attribute=occurrence.attribute,
        outside=outside,
        hidden=page.hidden_by(element) not in (None, item.hidden_by),
        struck=not occurrence.attribute and page.is_struck(element),
        embedded=embedded,
    )
    limit = None if embedded or outside else item.limit
    if outside:
        chain = [element, *islice(ancestors(element), 2)]
        yield from (
            replace(base, selector=s)
            for e in chain
            if e.tag != "body"
            for s in selectors_for(e, None)
            if ":nth" not in s
        )
        return
    if not item.holds(element) and not embedded:
        # The text is one of the item's own nodes.
        yield base
    for target, counts in _targets(element, occurrence, wanted, limit) if item.holds(element) or embedded else ():
        for locator in _described(item, base, target, limit, wanted, plain):
            yield from _positioned(item, locator, target, counts)
    for text in own_texts(element) if not occurrence.attribute else ():
        if (letters := squash(text.data)) and (squash(wanted[0])[:20] in letters or text is occurrence.start):
            yield from (labelled for labelled, _ in _labelled(item, base, text, limit))


def _targets(
    element: Element, occurrence: Occurrence, wanted: Cell, limit: Node | None
) -> Iterator[tuple[Element, tuple[Count, ...]]]:
    """The element and those around it that have little else, each with how many of its kind the value may take."""
    counts: tuple[Count, ...] = ("one", "run", "all") if len(wanted) > 1 else ("one",)
    yield element, counts
    if occurrence.attribute:
        return
    if occurrence.start is not None and holder(occurrence.start) is not element:
        # The value is several elements, such as paragraphs.
        yield (
            next(e for e in (holder(occurrence.start), *ancestors(occurrence.start)) if e.parent is element),
            ("run", "all"),
        )
    own = len(squash(element.text))
    letters = max(own, sum(map(len, wanted)))
    for container in islice(
        takewhile(lambda e: e is not limit and e.tag != "body", ancestors(element)), _CONTAINERS_TRIED
    ):
        size = len(" ".join(container.text.split()))
        if size > 2 * letters + 80:
            break
        yield container, counts
        if len(wanted) == 1 and len(squash(container.text)) > own:
            break


def _described(
    item: Item, base: Locator, target: Element, limit: Node | None, wanted: Cell, plain: bool
) -> Iterator[Locator]:
    """Locators that the element fits, whatever its position among the others that do."""
    selectors = selectors_for(target, target.parent if plain else limit)
    if not base.embedded:
        yield from (replace(base, selector=selector) for selector in selectors)
    for labelled, scope in _labelled(item, base, target, limit):
        if not base.attribute:
            yield labelled
        if base.embedded:
            kinds = selectors_for(target.closest("embedded-data") or target, None)[:3]
            yield from (replace(labelled, selector="dd", label_selector=f"{kind} dt") for kind in kinds)
        elif base.attribute or not plain:
            inner = selectors_for(target, scope)
            yield from (
                replace(labelled, selector=selector)
                for selector in dict.fromkeys((*inner[:3], *inner[-2:], nth_step(target)))
            )
    own = set(_WORD.findall(fold(" ".join(wanted))))
    text = target.text
    if len(text) < 100 and any(map(str.isdigit, wanted[0])) and not base.attribute and not base.embedded:
        words = sorted(_WORD.findall(fold(text)), key=lambda word: word in own)[:2]
        for word in words:
            stem = label_key(word) or word
            yield from (replace(base, selector=s, label=stem, side="inside") for s in selectors if ":nth" not in s)


def _labelled(item: Item, base: Locator, node: Node, limit: Node | None) -> Iterator[tuple[Locator, Node | None]]:
    """A locator for each label or column that stands over a node, and the node that its scope is in."""
    page = item.page

    def under(label: Text, side: str) -> tuple[Locator, Node | None]:
        scope = page.once(section, label, side == "before")[0].parent
        return replace(base, label=label_key(label.data), side=side, label_selector=_kind_of(holder(label))), scope

    beside = next((text for text in texts_beside(page, node, False, limit) if squash(text.data)), None)
    # A text further off stands over the value only if its markup says that it is a label.
    over = (label for label in labels_over(page, node, limit) if label is beside or is_marked(label))
    for label in islice(over, _LABELS_TRIED):
        locator, scope = under(label, "before")
        yield locator, scope
        # A page may have one label in several of its parts.
        if not base.embedded and len(list(item.labels(locator.label_selector, locator.label))) > 1:
            marks = (
                mark for part in islice(ancestors(holder(label)), _CONTAINERS_TRIED) for mark in marks_of(part)[:1]
            )
            yield from ((replace(locator, label_selector=f"{mark} {tag_of(holder(label))}"), scope) for mark in marks)
    if base.embedded:
        return
    after = next((t for t in islice(texts_beside(page, node, True, limit), 3) if label_key(t.data)), None)
    if (
        after is not None
        and is_after_its_value(page, after)
        and not {node, *node.ancestors}.isdisjoint(page.once(section, after, False))
    ):
        yield under(after, "after")
    cells = [e for e in (node, *ancestors(node)) if type(e) is Element and e.tag in ("td", "th")]
    if own := next((cell for cell in cells if cell in item.cells), None):
        column = item.cells.index(own)
        yield replace(base, column=column), own.parent
        if header := label_key(item.headers[column]) if column < len(item.headers) else "":
            yield replace(base, label=header, side="header"), own.parent
    elif cells and type(row := cells[0].parent) is Element and (grid := grid_of(page, row)) and grid.number[row]:
        line, above = grid.cells[grid.number[row]], grid.cells[grid.number[row] - 1]
        if cells[0] in line[: len(above)] and (header := label_key(grid.text(above[line.index(cells[0])]))):
            yield replace(base, label=header, side="header", label_selector="th, td, th *, td *"), row


def _kind_of(element: Element) -> str:
    return ", ".join(HEADINGS) if element.tag in HEADINGS else tag_of(element)


def _positioned(item: Item, locator: Locator, target: Element, counts: tuple[Count, ...]) -> Iterator[Locator]:
    """The locator with the target's position among its matches, from the start and from the end."""
    most = _POSITIONS_TRIED[item.element is not item.page.root]
    matches = list(islice(locator.matches(item), most + 1))
    around = {target, *ancestors(target)} if not locator.selector else {target}
    position = next((n for n, span in enumerate(matches[:most]) if not around.isdisjoint(span)), None)
    if position is not None:
        yield from (replace(locator, nth=position, count=count) for count in counts)
    if position and "one" in counts and len(matches) - position <= 2 and len(matches) <= most:
        yield replace(locator, nth=position - len(matches))
