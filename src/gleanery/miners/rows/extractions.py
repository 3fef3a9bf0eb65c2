"""Extractions: rows as the patterns read them on pages. A list item is joined with the page that it links to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from gleanery.corpus.page import resolve
from gleanery.matching.columns import Relation
from gleanery.page.places import place_of
from gleanery.page.search import plain_address
from gleanery.page.view import Page, PageInfo, holder, text_nodes
from gleanery.results import MIN_CONFIDENCE, Place
from gleanery.templates.fields import Cells
from gleanery.templates.heads import read_head
from gleanery.templates.structure import list_mark
from gleanery.templates.wrappers import Reading, Wrapper

HOPELESS: Final = 0.05
"""A reading less likely than this is not kept, even for a user who lowers the cut."""


class Extraction(Struct, frozen=True, array_like=True, gc=False):
    """A row, as one pattern read it on one page."""

    cells: Cells
    places: tuple[Place | None, ...]
    page: PageInfo
    pattern: str
    confidence: float = 1.0
    """That it is a row, if the pattern reads the wanted relation at all."""
    item: int | None = None
    """The position of a list item's key on its page, -1 for a whole page, and None in running text."""
    link: str = ""
    """For an item of a list that lacks a value, the plain address that its key links to."""
    group: str = ""
    """For an item of a list, what tells that list from the page's others."""
    accuracy: float = 1.0
    """That its cells are right."""

    @property
    def is_page(self) -> bool:
        """Whether it is a whole page's row."""
        return self.item == -1

    @property
    def is_listed(self) -> bool:
        """Whether it is an item of a list."""
        return bool(self.group)


def extractions_on(info: PageInfo, html: str, wrappers: Sequence[tuple[str, Wrapper]]) -> list[Extraction]:
    """The page's own row if it is about one. Its lists are then of other things, such as similar items."""
    name, first = wrappers[0]
    reading = read_head(first, info, html, first.head) if 0 < first.head < len(html) else None
    page = reading.item.page if reading else Page(info, html)
    found = [_extraction(reading, name, first)] if reading else _on_whole_page(page, wrappers)
    page.forget()
    return found


def _on_whole_page(page: Page, wrappers: Sequence[tuple[str, Wrapper]]) -> list[Extraction]:
    found = [_extraction(r, name, w) for name, w in wrappers if not w.template.is_list for r in w.read(page)]
    if all(extraction.confidence < MIN_CONFIDENCE for extraction in found):
        found += (
            _extraction(r, name, w) for name, w in wrappers if w.template.is_list for r in w.read(page, keyless=True)
        )
    return [extraction for extraction in found if extraction.confidence >= HOPELESS]


def settled(extractions: Iterable[Extraction], relation: Relation) -> list[Extraction]:
    """One extraction for each item, joined with the page that it links to."""
    return _without_strays(_join_linked(_without_repeats(extractions), relation))


def _worth(extraction: Extraction) -> tuple[bool, int, float]:
    """Of two extractions of one item, the sure and fuller one stays."""
    return (
        extraction.confidence >= MIN_CONFIDENCE,
        -extraction.cells.count(()),
        round(extraction.confidence * extraction.accuracy, 1),
    )


def _without_repeats(extractions: Iterable[Extraction]) -> list[Extraction]:
    """One extraction for each item that several wrappers read."""
    kept: dict[object, Extraction] = {}
    for n, extraction in enumerate(extractions):
        at: object = (extraction.page.id, extraction.item)
        if extraction.item is None or (at in kept and kept[at].pattern == extraction.pattern):
            at = n
        if at not in kept or _worth(extraction) > _worth(kept[at]):
            kept[at] = extraction
    return list(kept.values())


def _extraction(reading: Reading, name: str, wrapper: Wrapper) -> Extraction:
    page, confidence, key = reading.item.page, reading.confidence, reading.spans[wrapper.key]
    pairs = zip(reading.cells, reading.spans, strict=True)
    places = tuple(place_of(page, span, cell) if cell and confidence >= HOPELESS else None for cell, span in pairs)
    if not wrapper.template.is_list:
        return Extraction(reading.cells, places, page.info, name, confidence, item=-1, accuracy=reading.accuracy)
    link = ""
    if key and not all(wrapper.matches):
        element = holder(key[0])
        anchor = (
            element.closest("a[href]") or element.select_one("a[href]") or reading.item.element.select_one("a[href]")
        )
        link = plain_address(resolve(page.info.base, anchor.attr("href") or "")) if anchor is not None else ""
    item = page.position(holder(next(text_nodes(key[0]), key[0]))) if key else None
    group = f"{name} {page.once(list_mark, reading.item.element.parent)}"
    return Extraction(reading.cells, places, page.info, name, confidence, item, link, group, reading.accuracy)


def _join_linked(extractions: Sequence[Extraction], relation: Relation) -> list[Extraction]:
    """Fill the gaps of a list item and of the page that it links to from each other.

    The places stay as they were, so each page's evidence is still what that page states.
    """
    anchor = relation.anchor
    linking: dict[str, list[int]] = defaultdict(list)
    for n, extraction in enumerate(extractions):
        if extraction.link:
            linking[extraction.link].append(n)
    joined = list(extractions)
    for n, detail in enumerate(extractions) if linking else ():
        for m in () if detail.is_listed else linking.get(plain_address(detail.page.url), ()):
            cells = tuple(a or b for a, b in zip(extractions[m].cells, detail.cells, strict=True))
            own = (b if c in relation.key else a or b for c, (a, b) in enumerate(zip(detail.cells, cells, strict=True)))
            joined[m], joined[n] = replace(extractions[m], cells=cells), replace(detail, cells=tuple(own))
    # A list of links has keys alone. Where its pages fill in some, the other links lead to other things.
    filled = {new.pattern for old, new in zip(extractions, joined, strict=True) if old is not new and old.is_listed}
    is_idle = (one.pattern in filled and sum(map(bool, one.cells)) == 1 for one in joined)
    return [one for one, idle in zip(joined, is_idle, strict=True) if one.cells[anchor] and not idle]


def _without_strays(extractions: list[Extraction]) -> list[Extraction]:
    """A page with a key and no value is a row only in a folder that has rows. "About us" is in none."""

    def folder(extraction: Extraction) -> tuple[str, ...]:
        return extraction.pattern, *extraction.page.url.split("/", 4)[3:-1]

    bare = {id(one) for one in extractions if one.is_page and one.cells.count(()) == len(one.cells) - 1 > 0}
    full = {folder(extraction) for extraction in extractions if id(extraction) not in bare} if bare else set()
    read = {pattern for pattern, *_ in full}
    return [one for one in extractions if id(one) not in bare or folder(one) in full or one.pattern not in read]
