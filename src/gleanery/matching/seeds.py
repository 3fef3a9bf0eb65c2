"""Seeds: known rows on the pages that mention them, and a sample of a template's items with the seeds in place."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Final, Literal, NamedTuple

from turbohtml import Node

from gleanery.matching.columns import Relation
from gleanery.page import search
from gleanery.page.search import Occurrence
from gleanery.page.view import Page
from gleanery.templates.fields import Cell, Cells
from gleanery.templates.items import Item, Template
from gleanery.text.fold import fold
from gleanery.text.vocabularies import HEADINGS, MENUS

_MAIN_HEADINGS: Final = 3
_NEAR: Final = 80
"""Elements. A shop's card has up to about as many."""
_NEAR_OCCURRENCES: Final = 100


class Standing(NamedTuple):
    """How far a seed can be relied on."""

    is_example: bool = True
    is_from_here: bool = True
    """Whether it was surely copied from this site. Another site may have a longer form of a name, or another value."""
    is_linked: bool = False
    """Whether the row's list item links to the page, which then need not show the key."""
    is_subject: bool = False
    """Whether a wrapper has already read the page as being about this row."""


class Seed:
    """A known row on one page."""

    def __init__(self, page: Page, row: int, cells: Cells, relation: Relation, standing: Standing) -> None:
        self.page, self.row, self.cells, self.relation = page, row, cells, relation
        self.is_example, self.is_from_here, self.is_linked, self._is_subject = standing

    def occurrences(self, column: int, embedded: bool = False) -> list[Occurrence]:
        """Where the page has the row's value in a column."""
        wanted = self.relation.columns[column]
        return self.page.once(_occurrences, self.cells[column], wanted.address, embedded, self.is_example)

    def holders(self, column: int, embedded: bool = False, only: Literal["", "opens", "whole"] = "") -> frozenset[Node]:
        """Every node that is or holds such an occurrence, or `only` one that opens its text or is all of it."""
        return self.page.once(_holders, self, column, embedded, only)

    @cached_property
    def could_be_from_here(self) -> bool:
        """Whether it is an example, and the page has all of its values."""
        is_complete = self.is_example and all(self.occurrences(n) for n, cell in enumerate(self.cells) if cell)
        return self.is_from_here or is_complete

    @cached_property
    def could_be_listed(self) -> bool:
        """Whether the page has most of its values close to its key, as a list's item has."""
        keys, *others = (
            [self.page.position(occurrence.element) for occurrence in self.occurrences(n)[:_NEAR_OCCURRENCES]]
            for n in (self.relation.anchor, *self.relation.others)
            if self.cells[n]
        )
        near = (sum(any(abs(at - key) <= _NEAR for at in own) for own in others) for key in keys)
        return self.is_from_here or 2 * max(near, default=-1) >= len(others)

    @cached_property
    def prominence(self) -> float:
        """From 0 to 1: how plainly the page is about this row, by where it has one of the row's names."""
        if self._is_subject:
            return 1
        names = [n for n, column in enumerate(self.relation.columns) if column.is_name and self.cells[n]]
        return max(map(self._prominence, dict.fromkeys([self.relation.anchor, *names[:2]])))

    def _prominence(self, column: int) -> float:
        found = [o for o in self.occurrences(column) if not o.attribute and o.element.closest(MENUS) is None]
        letters = len(fold(" ".join(self.cells[column])))
        has_title = self.page.root.select_one("title, h1") is not None
        # Some lists give each item an `h1`.
        main = ("title", "h1") if len(self.page.select("h1")) <= _MAIN_HEADINGS else ("title",)

        def of(occurrence: Occurrence) -> float:
            heading = occurrence.element.closest(f"title, {', '.join(HEADINGS)}")
            early = 1 / (1 + self.page.position(occurrence.element) / 100)
            if heading is None:
                return (0.4 if has_title else 0.9) * early * (1 if occurrence.whole else 0.5)
            share = min(1, letters / max(1, len(fold(heading.text))))
            return (0.6 if heading.tag in main else 0.15) + 0.3 * share + 0.1 * early

        return max(map(of, found[:20]), default=0) * (1 if column == self.relation.anchor else 0.9)


def _occurrences(page: Page, cell: Cell, is_address: bool, embedded: bool, thorough: bool) -> list[Occurrence]:
    """Of a list, the page may have the whole in one text, or else its first member somewhere."""
    found = []
    for text in dict.fromkeys((" ".join(cell), *cell[:1])) if cell else ():
        found += search.in_text(page, text, embedded)
        if not embedded and is_address:
            found += search.as_address(page, text)
        elif not embedded and thorough:
            found += search.in_attributes(page, text)
    return found


def _holders(page: Page, seed: Seed, column: int, embedded: bool, only: str) -> frozenset[Node]:
    found: set[Node] = set()
    for occurrence in (one for one in seed.occurrences(column, embedded) if not only or getattr(one, only)):
        found.update((occurrence.element, *occurrence.element.ancestors, *filter(None, [occurrence.start])))
    return frozenset(found)


class Sample(NamedTuple):
    """Some items of a template."""

    template: Template
    items: Sequence[Item]
    seeds: dict[int, Seed]
    """By the position of the item that each is in."""
    weights: Sequence[float]
    """How like the seeds' items each item is, from 0 to 1."""

    @property
    def is_from_here(self) -> bool:
        """Whether some of its seeds were surely copied from this site."""
        return any(seed.is_from_here for seed in self.seeds.values())

    def only(self, kept: Sequence[int]) -> Sample:
        """The sample of the items at these positions."""
        seeds = {new: self.seeds[old] for new, old in enumerate(kept) if old in self.seeds}
        return Sample(self.template, [self.items[n] for n in kept], seeds, [self.weights[n] for n in kept])


def in_turns[T](things: Sequence[T], group: Callable[[T], Hashable]) -> list[T]:
    """Each group's first thing, then each group's second, and so on."""
    seen: Counter[Hashable] = Counter()
    turns = []
    for thing in things:
        turns.append(seen[key := group(thing)])
        seen[key] += 1
    return [things[n] for n in sorted(range(len(things)), key=turns.__getitem__)]
