"""An outline: a template's fields, described so that they can be compared with other sites' without the pages."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from math import log
from typing import Final

from msgspec import Struct

from gleanery.page.labels import LONGEST_LABEL, label_key
from gleanery.page.view import Page, ancestors, holder
from gleanery.scores import Features, mean
from gleanery.templates.alignment import AlignedField, align
from gleanery.templates.fields import Cell, Field
from gleanery.templates.items import Item, Template
from gleanery.templates.names import words_of
from gleanery.templates.phrases import values_in
from gleanery.templates.selectors import marks_of
from gleanery.templates.structure import context_of, headline, parts_of, usual
from gleanery.text.fold import fold, squash
from gleanery.text.languages.grammar import FUNCTION_WORDS
from gleanery.text.languages.labels import WEB_WORDS
from gleanery.text.vocabularies import GENERAL_TYPES

LEAST_FILL: Final = 0.25
_LANDMARKS: Final = 8


class Described(Struct, frozen=True):
    """A field, and what is known of it from its template alone."""

    field: Field
    label: str
    cells: tuple[Cell, ...]
    label_words: frozenset[str]
    markup_words: frozenset[str]
    """Of its own classes and attributes."""
    outer_words: frozenset[str]
    """Of the elements around it."""
    marks: frozenset[str]
    """Its label and classes, whole. Sites that use one plug-in or vocabulary share them."""
    context: tuple[str, ...]
    role: Features


class Outline(Struct, frozen=True):
    """One template of one site."""

    site: str
    template: Template
    parts: tuple[str, ...]
    """As a `Wrapper` has them."""
    fields: list[Described]
    types: frozenset[str]
    """What the pages' embedded data says that they are about."""
    urls: tuple[str, ...]
    """Of each item's page."""
    subject: frozenset[str]
    """The words that most of the pages have in their titles, descriptions and addresses: "recipe", "jobs"."""
    wording: frozenset[str]
    """The words that most of the pages have in their short texts."""


def outline(site: str, template: Template, items: Sequence[Item], addresses: bool = True) -> Outline:
    """The outline of some items of a template, with or without the `addresses` of its links and images."""
    aligned = align(items, template.is_list, lambda locator: addresses or not locator.is_address)
    aligned = [one for one in aligned if one.fill >= LEAST_FILL]
    # A line or a number of a longer text may be a column too.
    aligned += [part for one in aligned if one.variety > 0 for part in values_in(one, items) if part is not one]
    copies = Counter(key for one in aligned for key in {(n, squash(c[0])) for n, c in enumerate(one.cells) if c})
    fields = [_describe(one, items, copies, template.is_list) for one in aligned]
    pages = list(dict.fromkeys(item.page for item in items))
    types = usual([_types(page) for page in pages], 0.4)
    subject, wording = (usual(list(map(words, pages))) for words in (_subject, _wording))
    urls = tuple(item.page.info.url for item in items)
    return Outline(site, template, typical_parts(template, items, aligned), fields, types, urls, subject, wording)


def typical_parts(template: Template, items: Sequence[Item], fields: Sequence[AlignedField]) -> tuple[str, ...]:
    """The tags and classes of a list's items, or the labels that all of the pages have."""
    if template.is_list:
        return tuple(sorted(usual(list(map(parts_of, items)))))
    labels = dict.fromkeys(
        one.label for one in fields if one.label and one.variety > 0 and not one.field.locator.embedded
    )
    return tuple(islice((label for label in labels if all(label in item.page.html for item in items)), _LANDMARKS))


def _declared(selector: str) -> frozenset[str]:
    """The types in the selector of an embedded field's label."""
    return frozenset(selector.partition('"')[2].partition('"')[0].split())


def _subject(page: Page) -> frozenset[str]:
    about = page.root.select("title, meta[name=description i], meta[name=keywords i], meta[property='og:type']")
    return _topical([page.info.url, *(element.attr("content") or element.text for element in about[:4])])


def _wording(page: Page) -> frozenset[str]:
    return _topical(text for text in page.root.stripped_strings if len(text) <= LONGEST_LABEL)


def _topical(texts: Iterable[str]) -> frozenset[str]:
    words = set(fold(" ".join(texts)).split()) - FUNCTION_WORDS
    return frozenset(label_key(word) for word in words if len(word) > 2 and word.isalpha()) - WEB_WORDS


def _types(page: Page) -> frozenset[str]:
    items = page.embedded.select("embedded-data[role=item]")
    return frozenset(name for item in items for name in (item.attr("class") or "").split()) - GENERAL_TYPES


def _describe(
    aligned: AlignedField, items: Sequence[Item], copies: Counter[tuple[int, str]], is_list: bool
) -> Described:
    locator = aligned.field.locator
    filled = [(n, items[n], holder(aligned.spans[n][0]), cell) for n, cell in enumerate(aligned.cells) if cell][:8]
    element = filled[0][2]
    inner = [e for e in element.select("[class], [itemprop]")[:2] if e.text.strip() == element.text.strip()]
    own = [] if locator.embedded else [mark for e in (element, *inner) for mark in marks_of(e)]
    outer = (
        []
        if locator.embedded
        else [mark for e in islice(ancestors(element), 3) if e.tag != "body" for mark in marks_of(e)]
    )
    label = f"{locator.label_selector.partition('[role')[0]} {locator.label}" if locator.embedded else locator.label

    def titled(page: Page, text: str) -> float:
        title, letters = page.once(headline)[0], squash(text)
        return min(1, 3 * len(letters) / len(title)) if letters and letters in title else 0

    def near(item: Item, position: int) -> float:
        start = item.page.position(item.element) if is_list else item.page.once(headline)[1]
        return 1 / (1 + abs(position - start) / (10 if is_list else 100))

    role = {
        "fill": aligned.fill,
        "variety": aligned.variety,
        "in the title": 0 if is_list else mean(titled(item.page, cell[0]) for _, item, _, cell in filled),
        "main heading": element.closest("h1, h2, h3, h4" if is_list else "h1") is not None,
        "other heading": element.closest("title, h2, h3, h4") is not None,
        "near the heading": 0
        if locator.embedded
        else mean(near(item, item.page.position(e)) for _, item, e, _ in filled),
        "said again": min(1, log(mean(copies[n, squash(cell[0])] for n, _, _, cell in filled)) / 2),
        "one of several": mean(len(list(islice(locator.matches(item), 2))) > 1 for _, item, _, _ in filled[:3])
        * (locator.count == "one"),
        "not the first match": locator.nth > 0,
        "members": min(1, mean(log(len(cell)) for *_, cell in filled) / 2),
        "all matches": locator.count == "all" and not locator.label,
        "a link": element.closest("a") is not None,
        "labelled": bool(locator.label) and locator.side != "after" and not locator.embedded,
        "before a label": locator.side == "after",
        "embedded": locator.embedded,
        "of a declared thing": locator.embedded and not _declared(locator.label_selector) <= GENERAL_TYPES,
        "a lone page's own text": len(items) == 1 and not locator.embedded,
        "in an attribute": bool(locator.attribute),
        "struck out": locator.struck,
    }
    return Described(
        aligned.field,
        aligned.label,
        aligned.cells,
        words_of(aligned.label or locator.label),
        words_of(" ".join(own)),
        words_of(" ".join(outer)),
        frozenset(filter(None, (label, *(mark for mark in own if len(mark) > 6)))),
        tuple(sorted(usual([context_of(item.page, e) for _, item, e, _ in filled], 0.3))),
        {name: float(value) for name, value in role.items()},
    )
