"""A wrapper: a template, and for each column the fields that were matched to it. It reads rows from pages."""

import re
from collections.abc import Iterable, Iterator
from typing import Final, NamedTuple

from msgspec import Struct
from turbohtml import Element

from gleanery.page.labels import is_marked, label_key, labels_near
from gleanery.page.text import shown
from gleanery.page.view import Page, Span, holder, text_nodes
from gleanery.results import MIN_CONFIDENCE
from gleanery.scores import Features, probability
from gleanery.templates.fields import Cell, Cells, Field
from gleanery.templates.items import Item, Template, select
from gleanery.templates.profiles import Profile
from gleanery.templates.structure import context_of, has_path, overlap, parts_around, parts_of
from gleanery.text.languages.spreadsheets import TOTALS
from gleanery.text.vocabularies import HEADINGS, MENUS

_NEAR_TEXTS: Final = 4
_TELLING_LANDMARKS: Final = 3


class Match(Struct, frozen=True):
    """The fields that are one column, and what their values were like."""

    fields: tuple[Field, ...]
    """The first that has a value gives it. The later ones are for variants of the item."""
    profile: Profile = Profile()
    context: tuple[str, ...] = ()
    """Where the values stood: see `structure.context_of`."""
    fill: float = 1.0
    confidence: float = 1.0
    """The share of their values that the other likely fields agree with."""
    spares: tuple[Field, ...] = ()
    """Other ways to the same values, for when the pages change."""
    names: tuple[str, ...] = ()
    """Words of its label, classes and attributes."""
    evidence: tuple[tuple[str, float], ...] = ()
    """What each feature added to its score."""
    rivals: tuple[tuple[Field, float], ...] = ()
    """The best fields that give other values, with their scores."""
    foreign: bool = False
    """Whether the site spells the values in its own way."""

    def read(self, item: Item) -> tuple[Cell, Span]:
        """The item's value, and its first nodes."""
        for field in self.fields:
            cell, spans = field.read(item)
            if cell:
                return cell, spans[0]
        return (), ()


class Reading(NamedTuple):
    """What a wrapper read in one item."""

    item: Item
    cells: Cells
    spans: tuple[Span, ...]
    features: Features

    @property
    def is_row(self) -> bool:
        """Whether it is likelier a row than not."""
        return self.confidence >= MIN_CONFIDENCE

    @property
    def confidence(self) -> float:
        """The probability that this is a row."""
        return probability("list row" if "parts" in self.features else "page row", self.features)

    @property
    def accuracy(self) -> float:
        """The probability that its cells are right, if it is one."""
        return probability("cells", self.features)


class Wrapper(Struct, frozen=True, tag=True):
    """How to read one template, on whichever site it is used."""

    template: Template
    matches: tuple[Match | None, ...]
    """One for each column. Without the key's, the page is joined to the list item that links to it."""
    key: int = 0
    parts: tuple[str, ...] = ()
    """For a list, the tags and classes that its items have. For pages, texts that they have near the values."""
    labels: tuple[str, ...] = ()
    """For pages, the keys of all the labels that were seen near the values."""
    around: tuple[str, ...] = ()
    """For pages, the tags and classes around the key. They stand in for landmarks where there are none."""
    size: int = 0
    """For a list: see `structure.size_of`."""
    head: int = 0
    """For pages: see `heads.head_size`."""

    def check(self) -> None:
        """Raise `ValueError` if an edit by hand has left a selector or a regular expression that cannot be read."""
        fields = [field for match in self.matches if match for field in (*match.fields, *match.spares)]
        selectors = (text for f in fields for text in (f.locator.selector, f.locator.label_selector, f.cut.omit))
        for selector in filter(None, (self.template.selector, *selectors)):
            select(Element("p"), selector)
        try:
            for field in fields:
                re.compile(field.cut.pattern)
        except re.error as error:
            raise ValueError(str(error)) from error

    def shows_landmarks(self, page: Page) -> bool:
        """Whether a page has most of the texts that the template's pages had."""
        return not self.parts or _share_shown(page, self.parts) >= 0.5

    def read(self, page: Page, keyless: bool = False) -> Iterator[Reading]:
        """Each item that has a key. With `keyless`, or if the wrapper reads no key, each that has any value."""
        return self.read_items(self.template.items(page), keyless)

    def read_items(self, items: Iterable[Item], keyless: bool = False) -> Iterator[Reading]:
        """The same for some of the template's items."""
        key = self.matches[self.key]
        for item in items:
            first = key.read(item) if key else ((), ())
            if first[0] or keyless or not key:
                found = [first if m is key else m.read(item) if m else ((), ()) for m in self.matches]
                cells, spans = zip(*found, strict=True)
                if any(cells):
                    yield Reading(item, cells, spans, self._features(item, cells, spans))

    def _landmarks(self, page: Page, spans: tuple[Span, ...]) -> float:
        """A page that lacks the usual labels may be a sparse one of the kind, unless it has strange labels instead."""
        key, values = (
            spans[self.key],
            [span for n, span in enumerate(spans) if span and (n != self.key or len(spans) == 1)],
        )
        left = "".join(match.fields[0].cut.left for match in self.matches[self.key : self.key + 1] if match)
        if not values and left not in page.once(shown, key, "").text:
            # A heading with no value, and without the marks that the key has on other pages, is another page's.
            return 0
        share = _share_shown(page, self.parts) if self.parts else 0
        if share >= 0.5 or (self.parts and not values):
            return share
        own = {field.locator.label for match in self.matches if match for field in match.fields}
        near = {
            label_key(text.data)
            for _, text in labels_near(page, [*values, key][0][0], _NEAR_TEXTS)
            if is_marked(text) and holder(text).tag not in HEADINGS
        }
        is_familiar = 2 * len(near.difference(own, self.labels, map(label_key, self.parts))) < max(1, len(near))
        if not values:
            is_unlabelled = own == {""} and is_familiar
            return is_unlabelled * overlap(parts_around(page, key), frozenset(self.around)) if self.around else 1
        return (
            1.0 if not self.parts or (is_familiar and (own != {""} or len(self.parts) < _TELLING_LANDMARKS)) else share
        )

    def _features(self, item: Item, cells: Cells, spans: tuple[Span, ...]) -> Features:
        """What speaks for and against an item being a row of the wanted kind."""
        placed = [(m, cell, span) for m, cell, span in zip(self.matches, cells, spans, strict=True) if m]
        filled = [(match, cell, span) for match, cell, span in placed if cell]
        fits = [match.profile.fit(cell[0]) for match, cell, _ in filled]
        contexts = [(context_of(item.page, holder(span[0])), match.context) for match, _, span in filled]
        alike = [overlap(context, frozenset(usual)) for context, usual in contexts if usual] or [1.0]
        others = [(match, cell) for match, cell, _ in placed if match is not self.matches[self.key]]
        features = {
            "values missing": sum(m.fill for m, cell in others if not cell) / max(1, len(others)),
            "only a key": bool(others) and not any(cell for _, cell in others),
            "worst kind": min(fit.kind for fit in fits),
            "strays": sum(fit.kind < 0.2 for fit in fits) / len(fits),
            "worst shape": min(fit.shape for fit in fits),
            "worst length": min(fit.length for fit in fits),
            "usual place": sum(alike) / len(alike),
            "worst place": min(alike),
            "usual path": sum(not usual or has_path(context, usual) for context, usual in contexts) / len(contexts),
            "fields agree": min(match.confidence for match, _, _ in filled),
        }
        if not self.template.is_list:
            return features | {
                "landmarks": self._landmarks(item.page, spans),
                "further values": min(1, max(0, len(filled) - 2) / 2),
            }
        parts = parts_of(item)
        return features | {
            "parts": len(parts.intersection(self.parts)) / len(self.parts) if self.parts else 1.0,
            "strange parts": len(parts.difference(self.parts)) / len(parts) if self.parts and parts else 0.0,
            "other cells": bool(item.cells and self.parts) and f"{len(set(item.cells))} cells" not in self.parts,
            "every value": len(filled) == len(placed) > 1,
            "header or total": _is_header_or_total(item, cells) or (features["strays"] > 0 and _is_all_bold(item)),
            "the key fills other columns": _key_spans_columns(item, cells, spans, self.key),
            "in a menu": item.element.closest(MENUS) is not None,
        }


def _share_shown(page: Page, texts: tuple[str, ...]) -> float:
    """Searching the HTML is quick, and mostly settles it. The page may also spell the texts in another way."""
    found = sum(text in page.html for text in texts)
    if 2 * found < len(texts):
        keys = set(map(label_key, page.root.stripped_strings))
        found = sum(text in page.html or label_key(text) in keys for text in texts)
    return found / len(texts)


def _key_spans_columns(item: Item, cells: Cells, spans: tuple[Span, ...], key: int) -> bool:
    """As a heading or a note across a table does."""
    filled = [own for own in zip(cells, spans, strict=True) if own[0]]
    copies = filled.count((cells[key], spans[key]))
    return copies > 1 and (copies == len(filled) or len(set(item.cells)) < len(item.cells))


def _is_all_bold(item: Item) -> bool:
    """Old tables mark their header rows, which may recur, with nothing else."""
    texts = (text for cell in item.cells if cell is not None for text in text_nodes(cell))
    return len(item.cells) > 1 and all(holder(text).closest("b, strong") is not None for text in texts)


def _is_header_or_total(item: Item, cells: Cells) -> bool:
    if not item.cells:
        return False
    if item.element.matches("table:has(> tbody) > :is(thead, tfoot) > tr"):
        return True
    headers = set(map(label_key, item.headers)) - {""}
    filled = [cell[0] for cell in cells if cell]
    own = [cell for cell in item.cells if type(cell) is Element]
    # "Total" is also a company, but one whose row has all its cells and stands anywhere.
    is_total = label_key(filled[0]) in TOTALS and (
        len(set(own)) < len(own) or not all(cells) or item.element.matches(":last-child")
    )
    # A lone cell across a table heads a group of its rows.
    return (
        is_total
        or all(label_key(text) in headers for text in filled)
        or all(cell.tag == "th" for cell in own)
        or len(set(own)) == 1 < len(own)
    )
