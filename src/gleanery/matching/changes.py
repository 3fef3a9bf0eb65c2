"""Checking a saved wrapper against the pages that it is about to read, and mending it where they have changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import log
from typing import Final, NamedTuple

from msgspec.structs import replace
from turbohtml import Element

from gleanery.matching.baselines import SAMPLED_ITEMS, Baseline, Layout, is_nested
from gleanery.matching.recognition import PLAIN, Candidate, Comparison, agree
from gleanery.page.labels import label_key
from gleanery.page.view import Page, holder
from gleanery.sampling import staggered_sample
from gleanery.templates.discovery import built_alike, list_templates, page_templates
from gleanery.templates.fields import Field
from gleanery.templates.items import Item, Template
from gleanery.templates.selectors import classes_of, step_of, tag_of
from gleanery.templates.structure import context_of, has_path, overlap, parts_around, parts_of, usual
from gleanery.templates.wrappers import Match, Wrapper

STILL_READ: Final = 0.8
"""The share of the checked items that a mended wrapper must give rows for."""
_SAME_CONTEXT: Final = 0.85
_LISTS_TRIED: Final = 4


class Checked(NamedTuple):
    """A wrapper for the pages as they are, and a page that shows what has changed."""

    wrapper: Wrapper | None
    """None if no items were recognised."""
    changed: dict[int, tuple[Field, ...]]
    """For each column whose field is not the saved one, its fields now. There are none if it was not recognised."""
    url: str
    thinned: tuple[int, ...] = ()
    """The columns that were recognised in only some of the items."""
    merit: tuple[float, ...] = ()
    """Of several sets of items, the one with the greatest is the wrapper's."""


def check(wrapper: Wrapper, baseline: Baseline, pages: Sequence[Page]) -> Checked:
    """The saved items are tried first, and others only if a column is not found in them."""
    best = Checked(None, {}, pages[0].info.url)
    for template, items in item_sets(wrapper, baseline, pages):
        found = _check(wrapper, baseline, template, items)
        best = max(best, found, key=lambda one: one.merit)
        if best.wrapper and best.wrapper.template == wrapper.template and all(best.changed.values()):
            break
    return best


def rows_of(wrapper: Wrapper, pages: Sequence[Page]) -> list[Item]:
    """The items that give rows."""
    return [reading.item for page in pages for reading in wrapper.read(page) if reading.is_row]


def item_sets(wrapper: Wrapper, baseline: Baseline, pages: Sequence[Page]) -> Iterator[tuple[Template, list[Item]]]:
    """What the wrapper's items could be now, the likeliest first."""
    seen = set()
    for template, items in _item_sets(wrapper, baseline, pages):
        if items and (key := (template, tuple(item.nodes for item in items))) not in seen:
            seen.add(key)
            yield template, items


def _item_sets(wrapper: Wrapper, baseline: Baseline, pages: Sequence[Page]) -> Iterator[tuple[Template, list[Item]]]:
    saved = wrapper.template
    yield saved, rows_of(wrapper, pages)
    if not saved.is_list:
        yield saved, [item for page in pages if wrapper.shows_landmarks(page) for item in saved.items(page)]
        yield saved, [item for page in page_templates(pages)[0] for item in saved.items(page)]
        return
    for template in (saved, replace(saved, selector=saved.selector.replace(" > ", " "))):
        keyed = [reading.item for page in pages for reading in replace(wrapper, template=template).read(page)]
        yield template, built_alike(keyed)
        yield template, built_alike([item for page in pages for item in template.items(page)])
    for template in _built_as(baseline.layout, saved, pages[0]):
        yield template, built_alike([item for page in pages for item in template.items(page)])
    yield from list_templates(pages, _LISTS_TRIED)


def _built_as(layout: Layout, saved: Template, page: Page) -> list[Template]:
    """The templates whose items are built most as the saved ones were, whatever their classes are called."""
    elements = [element for element in page.root.iter_elements() if element.tag == layout.tag]
    selectors = Counter(tag_of(element) + name for element in elements for name in classes_of(element))
    selectors.update(f"{step_of(holder(e.parent))} > {tag_of(e)}" for e in elements if type(e.parent) is Element)
    likeness: dict[object, tuple[float, Template]] = {}
    for template in (replace(saved, selector=text) for text, count in selectors.items() if count > 1):
        if items := template.items(page):
            likeness.setdefault(
                tuple(i.nodes for i in items), (layout.likeness(Layout.of(staggered_sample(items, 4), 0.6)), template)
            )
    return [template for _, template in sorted(likeness.values(), key=lambda entry: -entry[0])[:_LISTS_TRIED]]


def _check(wrapper: Wrapper, baseline: Baseline, template: Template, every_item: Sequence[Item]) -> Checked:
    items, url = staggered_sample(every_item, SAMPLED_ITEMS), every_item[0].page.info.url
    comparison = Comparison(wrapper, baseline, items)
    saved = {n: match for n, match in enumerate(wrapper.matches) if match}
    found = _distinct({n: one for n, match in saved.items() if (one := comparison.recognised(n, match))}, baseline)
    changed = {n: now for n, match in saved.items() if (now := found[n].fields if n in found else ()) != match.fields}
    if wrapper.key in saved and not (wrapper.key in found and any(found[wrapper.key].aligned.cells)):
        return Checked(None, {}, url)
    matches = list(wrapper.matches)
    for n, match in saved.items():
        matches[n] = _mended(match, found[n], items) if n in found else None
    mended = replace(wrapper, template=template, matches=tuple(matches))
    if mended != wrapper or not comparison.is_built_as_before:
        mended = _with_present_parts(mended, items)
    read = {item.nodes for item in rows_of(mended, list(dict.fromkeys(item.page for item in items)))}
    if sum(item.nodes in read for item in items) < STILL_READ * len(items):
        return Checked(None, {}, url)
    thinned = tuple(n for n, one in found.items() if comparison.is_thinned(n, saved[n], one))
    # Of two sets of items with the same fields, the smaller is a part of the list.
    scores = [min(one.score, PLAIN) for one in found.values() if one.features]
    merit = len(scores), template == wrapper.template, sum(scores) + 2 * log(len(every_item))
    return Checked(mended, changed, url, thinned, merit)


def _distinct(found: dict[int, Candidate], baseline: Baseline) -> dict[int, Candidate]:
    """Of two columns that have come to read the same values from the same nodes, the less sure is lost."""
    lost = {
        min(m, n, key=lambda column: found[column].score)
        for m, n in combinations(found, 2)
        if is_nested(found[m].aligned, found[n].aligned)
        and agree(found[m].aligned, found[n].aligned)
        and baseline.columns[m] != baseline.columns[n]
    }
    return {n: one for n, one in found.items() if n not in lost}


def _mended(match: Match, found: Candidate, items: Sequence[Item]) -> Match:
    """A row's confidence rests on where its values stand, so that must follow the pages too."""
    spans = zip(items, found.aligned.spans, strict=True)
    context = usual([context_of(item.page, holder(span[0])) for item, span in spans if span], 0.3)
    is_in_place = has_path(context, match.context) and overlap(context, frozenset(match.context)) >= _SAME_CONTEXT
    if found.fields == match.fields and (is_in_place or not context or not match.context):
        return match
    return replace(match, fields=found.fields, context=tuple(sorted(context)))


def _with_present_parts(wrapper: Wrapper, items: Sequence[Item]) -> Wrapper:
    """The wrapper with what now tells its items from others."""
    if wrapper.template.is_list:
        return replace(wrapper, parts=tuple(sorted(usual(list(map(parts_of, items))))))
    key = wrapper.matches[wrapper.key]
    around = [parts_around(item.page, span) for item in items if key and (span := key.read(item)[1])]
    texts = usual([frozenset(map(label_key, item.page.root.stripped_strings)) for item in items])
    return replace(
        wrapper,
        parts=tuple(text for text in wrapper.parts if label_key(text) in texts or text in items[0].page.html),
        labels=tuple(sorted(texts.union(wrapper.labels))),
        around=tuple(sorted(usual(around))),
    )
