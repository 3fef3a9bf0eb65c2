"""What a sample shows of a column's field beyond the seeds: boilerplate in its values, lists, and variants."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Final

from msgspec.structs import replace
from turbohtml import Element

from gleanery.matching.columns import Column, agreement
from gleanery.matching.seeds import Sample
from gleanery.page.labels import is_marked, label_key, labels_near
from gleanery.page.view import Page, Span, holder
from gleanery.templates.alignment import AlignedField, read_field
from gleanery.templates.cuts import member_pattern, shape_pattern
from gleanery.templates.fields import Cell, Field, text_at
from gleanery.templates.items import Item
from gleanery.templates.locators import Locator
from gleanery.templates.names import words_of
from gleanery.templates.profiles import Profile, look
from gleanery.templates.selectors import classes_of, marks_of, tag_of
from gleanery.text.fold import fold, squash
from gleanery.text.keys import same, typed_key
from gleanery.text.languages.labels import CONTROLS
from gleanery.text.members import AND, DOUBTFUL, PLAIN, separators_in, split

MAX_VARIANTS: Final = 2
_NEAR_TEXTS: Final = 8
_CANDIDATES_TRIED: Final = 60
_LIKE_SHAPE: Final = 0.8
_ELEMENTS_READ: Final = 300
_SMALL_WORDS: Final = 3
"""Words in lower case that a name may have: "van der"."""


def gives_seeds(sample: Sample, position: int, column: Column, cells: Sequence[Cell]) -> set[int]:
    """The items whose seed's value is among these cells."""
    return {n for n, seed in sample.seeds.items() if agreement(cells[n], seed.cells[position], column) == 1}


def without_boilerplate(sample: Sample, aligned: AlignedField) -> Field:
    """The field without what the template adds at an end of some values and of no seed's: "New", "Read more"."""
    field = aligned.field
    texts: dict[str, list[str]] = defaultdict(list)
    seeded = set()
    for n, span in enumerate(aligned.spans) if not field.locator.attribute else ():
        whole = squash("".join(aligned.cells[n]))
        for element in _inner(span):
            selector, letters = tag_of(element) + classes_of(element)[0], squash(element.text)
            if letters and letters != whole and letters in whole:
                seeded |= {selector} if n in sample.seeds else set()
                texts[selector].append(
                    fold(element.text) if whole.startswith(letters) or whole.endswith(letters) else ""
                )
    constant = [
        selector
        for selector, own in texts.items()
        if selector not in seeded
        and len(set(own)) == 1
        and not any(map(str.isdigit, own[0]))
        and (own[0] in CONTROLS or (own[0] and len(own) > 1))
    ]
    return Field(field.locator, replace(field.cut, omit=", ".join(filter(None, (field.cut.omit, *constant)))))


def without_lead_in(aligned: AlignedField, known: Sequence[str]) -> Iterator[Field]:
    """Where every seed is a bare price, the field without the words before some prices: "3 options from $88"."""
    field, pattern = aligned.field, shape_pattern(known)
    if (
        pattern
        and not field.cut.pattern
        and all(look(text).kind == "money" and look(text).shape[0] not in "aw" for text in known)
    ):
        texts = [text for cell in aligned.cells for text in cell]
        if all(len(re.findall(pattern, text)) < 2 for text in texts) and not all(
            re.fullmatch(pattern, text) for text in texts
        ):
            yield Field(
                field.locator, replace(field.cut, pattern=rf"(?<=[^\W\d][^\W\d] )(?:{pattern})$", optional=True)
            )


def _inner(span: Span) -> list[Element]:
    return [
        e
        for node in span
        if type(node) is Element
        for e in node.select("[class]:not(code, em, i, var)")[:20]
        if classes_of(e)
    ]


def as_lists(
    sample: Sample, aligned: AlignedField, column: Column, given: set[int], known: Sequence[str]
) -> Iterator[Field]:
    """The field, split into members at whatever no seed has inside one value: some films have two directors.

    The first option also takes in the like elements that follow the value. `given` has the seeds' items.
    """
    locator, cut = aligned.field.locator, aligned.field.cut
    # Where a seed is a list, it has shown how the members are parted.
    if cut.join or cut.pattern or len(known) > len(given):
        return
    # Sentences have commas and links too.
    if any(sum(word.islower() for word in text.split()) > _SMALL_WORDS for text in known):
        return
    separators = {*PLAIN, *(mark for mark in DOUBTFUL if _parts_stand_alone(aligned.cells, mark))}
    separators |= {AND} if "," in separators else set()
    for n in given:
        text = text_at(sample.items[n].page, aligned.spans[n], locator.attribute, cut.omit)
        start, end = cut.bounds(text) or (0, 0)
        if len(aligned.cells[n]) == 1:
            separators -= separators_in(text.text[start:end], [edge - start for edge in text.edges])
    separators -= {name for text in known for name in separators_in(text)}
    member = member_pattern(
        all(text[0].isupper() for text in known), max((len(text.split()) for text in known), default=3)
    )
    listed = replace(
        cut,
        separators=tuple(sorted(separators.union(cut.separators))),
        asides=not column.bracketed,
        member=member,
    )
    # A remark in brackets after one member does not end the list.
    listed = replace(listed, right_count=-1) if cut.right.strip() == "(" else listed
    is_first = locator.count == "one" and locator.nth == 0 and not locator.attribute
    if (
        is_first
        and locator.selector
        and (locator.label or any(sign in locator.selector for sign in ".["))
        and ":nth" not in locator.selector
    ):
        yield Field(replace(locator, count="run"), listed)
    yield Field(locator, listed)


def _parts_stand_alone(cells: Sequence[Cell], separator: str) -> bool:
    """ "Drama, Crime" is a list if such parts are values elsewhere in the field. "Washington, D.C." is not."""
    whole = {typed_key(text) for cell in cells for text in cell}
    lists = [parts for cell in cells for text in cell if len(parts := split(text, [separator])) > 1]
    return 2 * sum(any(typed_key(part) in whole for part in parts) for parts in lists) > len(lists) > 1


def variants(sample: Sample, aligned: AlignedField, profile: Profile) -> Iterator[Field]:
    """Fields for the items that have the value in other markup, such as a sale price.

    A variant is named like the field, has values of its shape, and never stands beside it.
    """
    names = {word for span in aligned.spans if span for word in _names(holder(span[0]))}
    lacking = {n for n, cell in enumerate(aligned.cells) if not cell and n not in sample.seeds}
    tried: set[str] = set()
    found = 0
    for n in sorted(lacking) if names and not aligned.field.locator.attribute else ():
        for element in reversed(sample.items[n].select("[class]")[:_ELEMENTS_READ]) if n in lacking else ():
            for selector in (
                tag_of(element) + mark for mark in classes_of(element) if not names.isdisjoint(words_of(mark))
            ):
                if selector in tried or found == MAX_VARIANTS:
                    continue
                tried.add(selector)
                other = read_field(Field(Locator(selector), aligned.field.cut), sample.items)
                filled = {m for m, cell in enumerate(other.cells) if cell}
                fits = [profile.fit(other.cells[m][0]) for m in filled]
                if (
                    filled
                    and filled <= lacking
                    and all(fit.kind > 0.5 and fit.shape >= _LIKE_SHAPE and fit.length > 0.3 for fit in fits)
                ):
                    lacking -= filled
                    found += 1
                    yield other.field


def _names(element: Element) -> set[str]:
    parent = element.parent
    marks = marks_of(element) or (marks_of(parent) if type(parent) is Element else [])
    # In "product-price" the last word says what it is, and the others where.
    return {word for mark in marks for word in words_of(mark) if fold(mark).rstrip("0123456789 ").endswith(word)}


def wider(aligned: AlignedField, others: Iterable[AlignedField], profile: Profile, is_list: bool) -> Iterator[Field]:
    """For the key, a field that has all its values and more. An item without a key is lost whole.

    A page's heading may lack the part that is cut off elsewhere. Any other field would take in other kinds of page.
    """
    field = aligned.field
    if not is_list:
        if field.cut.left and not field.cut.optional:
            yield Field(field.locator, replace(field.cut, optional=True))
        return
    # An item that lacks the key's label is about something else.
    for other in islice(others, _CANDIDATES_TRIED) if not all(aligned.cells) and not field.locator.label else ():
        pairs = list(zip(aligned.cells, other.cells, strict=True))
        more = [profile.fit(theirs[0]) for own, theirs in pairs if theirs and not own]
        if (
            more
            and all(own == theirs for own, theirs in pairs if own)
            and all(fit.kind > 0.5 and fit.length > 0.3 for fit in more)
        ):
            yield other.field
            return


def translated(sample: Sample, aligned: AlignedField, others: Iterable[AlignedField]) -> Iterator[Field]:
    """A field by position, for the items whose labels are all in another language than the seeds'."""
    locator = aligned.field.locator

    def labels(item: Item, span: Span) -> set[str]:
        near = (text for _, text in labels_near(item.page, span[0], _NEAR_TEXTS) if item.holds(text))
        return {
            label_key(text.data) for text in near if holder(text).matches(locator.label_selector) and is_marked(text)
        }

    homes = {
        _language(seed.page)
        for seed in sample.seeds.values()
        if seed.page in {sample.items[n].page for n, cell in enumerate(aligned.cells) if cell}
    }
    lacking = [n for n, cell in enumerate(aligned.cells) if not cell and _language(sample.items[n].page) not in homes]
    if not lacking or not locator.label or locator.side != "before":
        return
    usual = set().union(*(labels(sample.items[n], aligned.spans[n]) for n in sample.seeds if aligned.cells[n]))
    for other in (
        islice((one for one in others if not one.field.locator.label), _CANDIDATES_TRIED) if len(usual) > 1 else ()
    ):
        agrees = all(same(" ".join(a), " ".join(b)) for a, b in zip(aligned.cells, other.cells, strict=True) if a)
        foreign = (labels(sample.items[n], other.spans[n]) for n in lacking if other.cells[n])
        if agrees and any(len(own) > 1 and own.isdisjoint(usual) for own in foreign):
            by_position = replace(
                other.field.locator, unless=tuple(sorted(usual)), label_selector=locator.label_selector
            )
            yield Field(by_position, other.field.cut)
            return


def _language(page: Page) -> tuple[str | None, str]:
    """What differs between a page and its translation."""
    return page.root.attr("lang"), page.info.site
