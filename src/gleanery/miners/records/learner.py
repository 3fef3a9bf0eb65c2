"""Learning a site's rule from a sample of its pages."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Final, NamedTuple

from msgspec import structs
from turbohtml import Element

from gleanery.corpus.shard import Shard
from gleanery.miners.records import main_boxes, other_sites, record_names
from gleanery.miners.records.candidates import MAX_TEXTS, MIN_PAGES, TOP, Group, candidates, groups_of
from gleanery.miners.records.model import Model, attributes_in
from gleanery.miners.records.reader import Reader
from gleanery.miners.records.rules import Part, Rule
from gleanery.miners.records.unlabelled import ALIGNED_CARDS, cards_of, of_cards, of_pages
from gleanery.page.pairs import Pair, first_text, loose_key
from gleanery.page.view import Page, holder, sources_of
from gleanery.templates.items import Item
from gleanery.templates.selectors import classes_of, tag_of

BY_LABELS: Final = 0.95
BY_OTHER_SITES: Final = 0.85
LONE_PAGE: Final = 0.15
"""A pattern's confidence by what taught it, and what it loses when that was one page. Their order is what matters."""
LEAST_SURE: Final = 0.55
"""A site that has joined stays above the default cut, even on a page with a few unknown labels."""
LONG_NOTE: Final = 40
"""Characters. Constant text that is shorter may be a unit, or a value that all the pages share."""


class Sample(NamedTuple):
    """Some pages of a site, and why they may hold records. With no other reason, it is that they have known labels."""

    site: str
    pages: list[tuple[Shard, int]]
    core: dict[str, int] | None = None
    """For a site that has records: the keys of the labels by which they were found, and their attributes."""
    facts: Mapping[str, frozenset[str] | None] | None = None
    """By page id, what is known of the page's thing, or None if only its name is."""
    like: Part | None = None
    """Where a site that is built alike has its records."""
    type: str | None = None
    """What the pages' embedded data says that they are about."""
    confidence: float = BY_OTHER_SITES
    """That the pages are about the wanted kind of thing, if known labels do not show it."""

    @property
    def is_by_labels(self) -> bool:
        """Whether known labels are the reason."""
        return self.facts is None and self.like is None and self.type is None


class Learned(NamedTuple):
    """What a sample taught."""

    site: str
    rule: Rule
    confidence: float
    values: list[tuple[int, str]]
    """For `Model.values`."""


def learn(model: Model, embedded: bool, unlabelled: bool, samples: Sequence[Sample]) -> list[Learned]:
    """A rule for each site whose sample holds records."""
    return [
        learned
        for sample, pages in zip(samples, parsed(samples), strict=True)
        if (learned := _learn(model, embedded, unlabelled, sample, pages))
    ]


def parsed(samples: Sequence[Sample]) -> Iterator[list[Page]]:
    """Each sample's pages. A shard is opened once, and only one sample's trees are held at a time."""
    wanted, texts = defaultdict(list), defaultdict(list)
    for shard, number in (page for sample in samples for page in sample.pages):
        wanted[shard].append(number)
    for shard, numbers in wanted.items():
        for info, html in sources_of(shard, numbers):
            texts[info.site].append((info, html))
    for sample in samples:
        yield [Page(*source) for source in sorted(texts.pop(sample.site), key=lambda source: source[0].id)]


def _learn(model: Model, embedded: bool, unlabelled: bool, sample: Sample, every: list[Page]) -> Learned | None:
    groups, main, pages = _groups(model, embedded, sample, every, "")
    omit = "" if model.paper else _constant_parts(main)
    if omit:
        groups, main, pages = _groups(model, embedded, sample, every, omit)
    if not main:
        return None
    further = [] if model.paper or embedded else list(main_boxes.further(groups, main, pages, model))
    asked = [group for group in (*main, *further) if not model.seeds.keys().isdisjoint(group.counts)]
    if asked and asked[0] in further:
        # Learned labels may have led to a side box. The one with the user's labels is what counts the records.
        main, further = asked[:1], [group for group in (*main, *further) if group is not asked[0]]
    parts = [*(_part(group, pages, False) for group in main), *(_part(group, pages, True) for group in further)]
    rule = Rule(tuple(part for part in parts if part.labels), omit=omit, embedded=embedded)
    reader = Reader(rule)
    records = {page: reader.records(page) for page in pages}
    lone = [(page, found[0]) for page, found in records.items() if len(found) == 1]
    ranked = record_names.ranked_sources(lone)
    first = [record_names.LABEL] if embedded or not ranked else []
    rule = structs.replace(rule, names=tuple(dict.fromkeys((*first, *ranked, *record_names.OWN_SOURCES))))
    if unlabelled and not embedded:
        names = {record_names.name_of(page, record, rule.names) for page, record in lone}
        cards = [card for page, found in records.items() if len(found) > 1 for card in _cards(page, found)]
        rule = structs.replace(rule, unlabelled=of_pages(lone, names), on_cards=of_cards(cards))
    confidence = (BY_LABELS if sample.is_by_labels else BY_OTHER_SITES) - LONE_PAGE / len(pages)
    if not sample.is_by_labels:
        confidence = min(confidence, max(LEAST_SURE, sample.confidence))
    values = [value for group in main for one in group.members for value in main_boxes.worded_values(one, model)]
    return Learned(sample.site, rule, round(confidence, 3), values) if rule.parts else None


def _cards(page: Page, records: list[list[Pair]]) -> Iterator[tuple[Item, list[str]]]:
    """The element of each of a page's first records, with the texts that the record has."""
    for card, earlier, record in islice(
        zip(cards_of(page, records), [[], *records], records, strict=False), ALIGNED_CARDS
    ):
        if card is not None:
            name = record_names.name_of(page, record, record_names.OWN_SOURCES, earlier) or ""
            yield card, [name, *(member for pair in record for member in pair.members)]


def _groups(
    model: Model, embedded: bool, sample: Sample, pages: list[Page], omit: str
) -> tuple[list[Group], list[Group], list[Page]]:
    """All groups of boxes, those that hold the records, and the pages that have them."""

    def grouped(known: Collection[str], reach: int = MAX_TEXTS) -> list[Group]:
        found = candidates(pages, known, omit, embedded, reach)
        return groups_of(sorted(found, key=lambda one: (-len(attributes_in(one.box, model.seeds)), -len(one.box.keys))))

    if sample.is_by_labels:
        groups = grouped(model.keys)
        return groups, *main_boxes.by_labels(groups, model, sample.core or {})
    # With no label to go by, any constant text may be one. The top of the page usually shows which to look for.
    first = [] if embedded else _joining(sample, grouped((), TOP), len(pages))
    groups = grouped(first[0].usual(len(pages)) if first else ())
    main = _joining(sample, groups, len(pages))
    return groups, main, [page for page in pages if main and page in main[0].pages]


def _joining(sample: Sample, groups: Sequence[Group], pages: int) -> list[Group]:
    if sample.type:
        return other_sites.by_type(groups, sample.type)
    if sample.like:
        return other_sites.by_family(groups, sample.like, pages)
    return other_sites.by_things(groups, sample.facts or {})


def _part(group: Group, pages: Sequence[Page], further: bool) -> Part:
    """What a group's boxes have in common. In a large sample, what one page alone has is chance."""
    members = [one for page in pages for one in group.pages.get(page, ())]
    least = 2 if len(pages) > 2 * MIN_PAGES else 1
    labels = Counter(text for one in members for text in dict.fromkeys(map(_outermost, one.filled)))
    inner: dict[str, list[Element]] = defaultdict(list)
    outer: dict[str, list[Element]] = defaultdict(list)
    for one in members:
        # An embedded item is known by its type.
        element = one.box.element.closest("embedded-data") or one.box.element
        outer[tag_of(element)].append(element)
        for pair in one.box.pairs:
            if labels[_outermost(pair)] >= least and (text := first_text(one.page, pair.label)) is not None:
                inner["" if holder(text) == one.box.element else tag_of(holder(text))].append(holder(text))
    selectors = (
        f"{tag}{_shared_class(boxes)} {own}{_shared_class(elements) if own else ''}".strip()
        for tag, boxes in outer.items()
        for own, elements in inner.items()
    )
    known = tuple(text for text, count in labels.most_common() if count >= least)
    return Part(members[0].box.layout, ", ".join(selectors), known if inner else (), further)


def _outermost(pair: Pair) -> str:
    return pair.path[0] if loose_key(pair.path[0]) else pair.path[-1]


def _shared_class(elements: Sequence[Element]) -> str:
    """A selector for a class that all have. One with a number may count off the pages."""
    shared = [name for name in classes_of(elements[0]) if all(name in classes_of(other) for other in elements)]
    return next((name for name in shared if not any(map(str.isdigit, name))), "")


def _constant_parts(groups: Sequence[Group]) -> str:
    """A selector for the elements in values that say the same at length on every page, such as a label's help text."""
    said: dict[str, dict[tuple[str, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    for pair in (pair for group in groups for one in group.members for pair in one.filled):
        for node in pair.span:
            for element in (node, *node.select("[class]")) if type(node) is Element else ():
                if names := classes_of(element):
                    said[tag_of(element) + "".join(names)][pair.path].append(element.text.strip())
    return ", ".join(
        step
        for step, by_label in sorted(said.items())
        if max(map(len, by_label.values())) >= MIN_PAGES
        and all(len(set(texts)) == 1 for texts in by_label.values())
        and 2 * sum(len(texts[0]) >= LONG_NOTE for texts in by_label.values()) > len(by_label)
    )
