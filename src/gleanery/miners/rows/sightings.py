"""Sightings: rows as the patterns read them on pages, and the joining of a list item with the page that it links to."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Final

from msgspec import Struct
from msgspec.structs import replace
from turbohtml import Node

from gleanery.corpus.page import resolve
from gleanery.matching.columns import Relation
from gleanery.page.places import place_of
from gleanery.page.search import plain_address
from gleanery.page.view import Page, PageInfo, holder, text_nodes
from gleanery.results import MIN_CONFIDENCE, Place
from gleanery.templates.fields import Cells
from gleanery.templates.wrappers import Reading, Wrapper

HOPELESS: Final = 0.05
"""A reading less likely than this is not kept, even for a user who lowers the cut."""


class Sighting(Struct, frozen=True, array_like=True, gc=False):
    """A row, as one pattern read it on one page."""

    cells: Cells
    places: tuple[Place | None, ...]
    page: PageInfo
    pattern: str
    confidence: float = 1.0
    """That the pattern read it rightly, if the pattern reads the wanted relation at all."""
    is_listed: bool = False
    link: str = ""
    """For an item of a list that lacks a value, the plain address that its key links to."""
    group: str = ""
    """For an item of a list, what tells that list from the page's others."""


def sightings_on(page: Page, wrappers: Sequence[tuple[str, Wrapper]]) -> list[Sighting]:
    """The page's own row if it is about one. Its lists are then of other things, such as similar items."""
    whole = [(r.confidence, r, name, w) for name, w in wrappers if not w.template.is_list for r in w.read(page)]
    own = max(
        whole, key=lambda entry: (entry[0] >= MIN_CONFIDENCE and sum(map(bool, entry[1].cells)), entry[0]), default=None
    )
    found = [own] if own else []
    if not own or own[0] < MIN_CONFIDENCE:
        by_key: dict[Node, tuple[float, Reading, str, Wrapper]] = {}
        for name, wrapper in wrappers:
            for reading in wrapper.read(page) if wrapper.template.is_list else ():
                node, confidence = reading.spans[wrapper.key][0], reading.confidence
                first = next(text_nodes(node), node) if len(wrappers) > 1 else reading.item.nodes[0]
                if first not in by_key or by_key[first][0] < min(confidence, MIN_CONFIDENCE):
                    by_key[first] = confidence, reading, name, wrapper
        found += by_key.values()
    return [_sighting(page, *entry) for entry in found if entry[0] >= HOPELESS]


def _sighting(page: Page, confidence: float, reading: Reading, name: str, wrapper: Wrapper) -> Sighting:
    places = tuple(
        place_of(page, span, cell) if cell else None for cell, span in zip(reading.cells, reading.spans, strict=True)
    )
    link, is_listed = "", wrapper.template.is_list
    if is_listed and not all(wrapper.matches):
        key = holder(reading.spans[wrapper.key][0])
        anchor = key.closest("a[href]") or key.select_one("a[href]") or reading.item.element.select_one("a[href]")
        link = plain_address(resolve(page.info.base, anchor.attr("href") or "")) if anchor is not None else ""
    return Sighting(reading.cells, places, page.info, name, confidence, is_listed, link)


def join_linked(sightings: Sequence[Sighting], relation: Relation) -> Sequence[Sighting]:
    """Fill the gaps of a list item and of the page that it links to from each other.

    The places stay as they were, so each page's evidence is still what that page states.
    """
    anchor = relation.anchor
    linking: dict[str, list[int]] = defaultdict(list)
    for n, sighting in enumerate(sightings):
        if sighting.link:
            linking[sighting.link].append(n)
    joined = list(sightings)
    for n, detail in enumerate(sightings) if linking else ():
        for m in () if detail.is_listed else linking.get(plain_address(detail.page.url), ()):
            cells = tuple(a or b for a, b in zip(sightings[m].cells, detail.cells, strict=True))
            own = (b if c in relation.key else a or b for c, (a, b) in enumerate(zip(detail.cells, cells, strict=True)))
            joined[m], joined[n] = replace(sightings[m], cells=cells), replace(detail, cells=tuple(own))
    return [sighting for sighting in joined if sighting.cells[anchor]]
