"""The lists that seeds could be items of.

Every element around a seed's key could be its item, and every selector of that element could be the template's. Those
that hold most of the seeds' values, one seed to an item, and that take in most items built like theirs go on.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from math import pow
from statistics import median
from typing import Final, NamedTuple

from turbohtml import Element, Node

from gleanery.matching.seeds import Sample, Seed, in_turns
from gleanery.page.view import Page, ancestors
from gleanery.templates.items import Extent, Item, Template, select
from gleanery.templates.selectors import classes_of, selectors_for, tag_of
from gleanery.templates.structure import context_of, overlap, parts_of

SAMPLED_ITEMS: Final = 150
"""Enough to meet a variant that one item in fifty is."""
ALIKE: Final = 0.38
"""The likeness to the seeds' items from which an item is worth taking in. A lead item has little more."""
TEMPLATES_TRIED: Final = 3
_SEEDS_TRIED: Final = 3
_KEYS_TRIED: Final = 12
_ITEMS_TRIED: Final = 100
_LIFTS: Final = 5
"""Elements above the one that holds a seed's values. Other items may have parts that the seeds' items lack."""
_LONGEST_ITEM: Final = 1500
"""Characters, besides the longest of its values."""
_LEADING_SIBLINGS: Final = 3
_SHARED: Final = 0.9
"""What a value outside an item counts for, such as a heading over its group, against 1 for a value inside."""


def lists_of(
    pages: Sequence[Page], seeds: Sequence[Seed], embedded: bool, elements_only: bool
) -> tuple[list[Sample], list[Sample]]:
    """Samples of the likeliest templates: those in which an element holds each row, and those of finer items."""
    seeded = list(dict.fromkeys(seed.page for seed in seeds))
    placed = []
    for template in _proposed(list(dict.fromkeys([*seeded[:_SEEDS_TRIED], *pages])), seeds, embedded, elements_only):
        coverage, homes = _place(seeds, template, embedded)
        if homes:
            placed.append((coverage, template, homes))
    best = max((coverage for coverage, *_ in placed), default=0)
    likely = [entry for entry in placed if entry[0] >= _SHARED * best and _has_small_items(entry[2])]
    tried, sampled = [], list[Page]()
    for coverage, template, homes in likely:
        sampled = sampled or _enough(pages, seeded, template)
        own = {item.nodes: item for item in homes}
        every = [own.get(item.nodes, item) for page in sampled for item in template.items(page)]
        if len(every) > len({item.page for item in every}):
            sample = _sample(template, every, homes)
            gain = (sum(sample.weights) / len(sample.weights) - ALIKE) * len(every)
            is_plain = template.extent == "element" and coverage > best - 0.01
            tried.append(_Tried(is_plain, round(coverage, 3), round(gain, 1), len(every), sample))
    return _varied(tried)


def _proposed(pages: Sequence[Page], seeds: Sequence[Seed], embedded: bool, elements_only: bool) -> Iterator[Template]:
    """One of each set of templates that start at the same elements, if those are several."""
    proposed = dict.fromkeys(template for seed in seeds[:_SEEDS_TRIED] for template in _templates(seed, embedded))
    # Selectors that agree on the seeds' pages may differ on another, such as a first page with a lead item.
    roots = [page.embedded if embedded else page.root for page in pages[:_SEEDS_TRIED]]
    alike: dict[tuple[object, ...], list[Template]] = {}
    for template in (template for template in proposed if template.extent == "element" or not elements_only):
        starts = [select(root, template.selector) for root in roots]
        if max(map(len, starts)) > 1 or template.is_in_lines:
            alike.setdefault((template.extent, *map(tuple, starts)), []).append(template)
    return (min(templates, key=_fragility) for templates in alike.values())


def _has_small_items(homes: dict[Item, Seed]) -> bool:
    """Another site may mention a known row in any large part of a page."""
    longest = _LONGEST_ITEM + 2 * max(len("".join(cell)) for seed in homes.values() for cell in seed.cells)
    sizes = (sum(len(text) for node in item.nodes for text in node.stripped_strings) for item in homes)
    return any(seed.is_from_here for seed in homes.values()) or median(sizes) <= longest


def _enough(pages: Sequence[Page], seeded: list[Page], template: Template) -> list[Page]:
    """The seeds' pages, and as many others as it takes to have items to sample from."""
    wanted = max(len(seeded) + 1, 2 * SAMPLED_ITEMS // max(1, len(template.items(seeded[0]))))
    kept = list(dict.fromkeys([*seeded, *pages]))[:wanted]
    return [page for page in pages if page in kept]


class _Tried(NamedTuple):
    is_plain: bool
    """Whether each item is one element that holds all of its values."""
    coverage: float
    gain: float
    """The items that are built like the seeds', less the others."""
    size: int
    sample: Sample


def _varied(tried: list[_Tried]) -> tuple[list[Sample], list[Sample]]:
    """The best of each size, since templates with as many items mostly give the same rows."""

    def bulk(one: _Tried) -> int:
        return sum(len(node.text) for n in one.sample.seeds for node in one.sample.items[n].nodes)

    by_size: dict[tuple[int, bool, Extent], list[_Tried]] = {}
    for one in sorted(tried, key=lambda one: (not one.is_plain, -one.coverage, -one.gain)):
        by_size.setdefault((one.size, one.is_plain, one.sample.template.extent), []).append(one)
    best = []
    for first, *others in by_size.values():
        # Of items inside each other, the outer have the parts that the seeds happen to lack.
        close = (one for one in others if one.coverage == first.coverage and one.gain >= 0.7 * first.gain)
        best.append(max((first, *close), key=bulk))
    plain = [one.sample for one in best if one.is_plain and (one.gain >= 0.4 * best[0].gain or one is best[0])]
    finer = sorted((one.sample for one in best if not one.is_plain), key=lambda one: one.template.extent != "element")
    # A page may show its things twice, as in a ticker and in the list itself.
    return in_turns(plain, place_of_key)[:TEMPLATES_TRIED], in_turns(finer, _extent)[: TEMPLATES_TRIED + 1]


def _extent(sample: Sample) -> Extent:
    return sample.template.extent


def place_of_key(sample: Sample) -> Element | None:
    """Which of the places where a page shows the first seed's key is in the sample's items."""
    n, seed = min(sample.seeds.items(), key=lambda entry: entry[1].row)
    keys = seed.occurrences(seed.relation.anchor, sample.template.embedded)
    return next((key.element for key in keys if not key.attribute and sample.items[n].holds(key.element)), None)


def _fragility(template: Template) -> tuple[bool, bool, bool, int]:
    """Among selectors that match the same elements here, lower is likelier to do so on other pages."""
    selector = template.selector
    is_bare = not any(sign in selector for sign in ".[")
    return ":nth" in selector, is_bare and ">" not in selector, is_bare, len(selector) * (-1 if is_bare else 1)


def _templates(seed: Seed, embedded: bool) -> Iterator[Template]:
    columns = [n for n, cell in enumerate(seed.cells) if cell]
    holders = [seed.holders(n, embedded) for n in columns]
    keys = sorted(
        seed.occurrences(seed.relation.anchor, embedded), key=lambda o: (not o.whole, not o.opens, bool(o.attribute))
    )
    chains = []
    for key in islice(dict.fromkeys(occurrence.element for occurrence in keys), _ITEMS_TRIED):
        chain = list(takewhile(lambda e: e.tag != "html", (key, *ancestors(key))))
        held = [sum(element in nodes for nodes in holders) for element in chain]
        if chain:
            chains.append((-held[-1], held.index(held[-1]), chain))
    # The key's occurrences that have the row's other values closest around them.
    chains.sort(key=lambda entry: (entry[0], len(entry[2][entry[1]].text)))
    tightest = [entry for entry in chains if entry[0] == chains[0][0]][: _KEYS_TRIED // 4]
    for _, level, chain in tightest:
        for element, extent in _levels(chain, level, holders):
            own = (
                [*selectors_for(element, None), *_by_content(element, chain)]
                if element.parent and (element.tag != "body" or extent in ("lines", "paragraphs"))
                else []
            )
            yield from (
                Template(selector, extent, embedded)
                for selector in own
                if ":nth" not in selector or extent in ("lines", "paragraphs")
            )
        if (cell := chain[0].closest("td, th")) is not None and cell.closest("table") in chain[: level + 3]:
            row = cell.closest("tr")
            for selector in selectors_for(row, None) if row is not None and row not in chain[level:] else ():
                yield Template(f"{selector} > :is(td, th)", "column", embedded)


def _by_content(element: Element, chain: list[Element]) -> Iterator[str]:
    """Selectors for the elements that hold a key marked as this one is. `chain` goes up from the key."""
    below = chain[: chain.index(element)] if element in chain else []
    marked = next((n for n, inner in enumerate(below) if classes_of(inner)), None)
    if marked is not None and len(below) - marked <= _LIFTS:
        path = " > ".join(tag_of(inner) for inner in reversed(below[marked:]))
        yield f"{tag_of(element)}:has(> {path}{classes_of(below[marked])[0]})"


def _levels(chain: list[Element], level: int, holders: list[frozenset[Node]]) -> Iterator[tuple[Element, Extent]]:
    """The elements that an item could be or start at. `chain[level]` is the smallest that holds the seed's values."""
    yield from (
        (element, "element")
        for element in chain[: level + 1 + _LIFTS]
        if element.tag not in ("td", "th") or (element in chain[level:] and len(holders) > 1)
    )
    if chain[level].select_one(":scope > br"):
        yield chain[level], "lines"
        yield chain[level], "paragraphs"
    # The values may be spread over siblings, at this level or, under a heading of their group, at any below it.
    for element in chain[:level] if level else ():
        if element.tag not in ("td", "th"):
            earlier = (node for node in element.previous_siblings if type(node) is Element)
            near = islice(earlier, _LEADING_SIBLINGS * (element is chain[level - 1]))
            starts = (element, *(sibling for sibling in near if any(sibling in nodes for nodes in holders)))
            yield from ((start, "following") for start in starts)
            yield element, "preceding"


def _place(seeds: Sequence[Seed], template: Template, embedded: bool) -> tuple[float, dict[Item, Seed]]:
    """Each row's item, and how many of the rows' values are in those."""
    options: list[tuple[tuple[float, int], Item, Seed]] = []
    holders: dict[Page, set[Node]] = defaultdict(set)
    for seed in seeds:
        holders[seed.page] |= seed.holders(seed.relation.anchor, embedded)
    items = {page: template.items(page, holding=nodes) for page, nodes in holders.items()}
    for seed in seeds:
        keys = seed.holders(seed.relation.anchor, embedded)
        keyed = (item for item in items[seed.page] if not keys.isdisjoint(item.nodes))
        options += ((_fitness(seed, item, embedded), item, seed) for item in islice(keyed, _ITEMS_TRIED))
    homes: dict[Item, Seed] = {}
    covered: dict[int, float] = {}
    for (coverage, _), item, seed in sorted(options, key=lambda option: option[0], reverse=True):
        if item not in homes and seed.row not in covered:
            homes[item], covered[seed.row] = seed, coverage
    return sum(covered.values()), homes


def _fitness(seed: Seed, item: Item, embedded: bool) -> tuple[float, int]:
    """How many of the seed's values an item has, and how plainly: a sequel's title has the original's too."""
    coverage, plainness = 0.0, 0
    own = (*item.nodes, *item.cells)
    for n in (n for n, cell in enumerate(seed.cells) if cell):
        if not seed.holders(n, embedded).isdisjoint(own):
            coverage += 1
            plainness += sum(not seed.holders(n, embedded, least).isdisjoint(own) for least in ("opens", "whole"))
        elif not embedded and any(item.follows(o.element) and not o.attribute for o in seed.occurrences(n)):
            coverage += _SHARED
    return coverage, plainness


def _sample(template: Template, items: list[Item], homes: dict[Item, Seed]) -> Sample:
    step = -(-len(items) // SAMPLED_ITEMS)
    kept = [item for n, item in enumerate(items) if n % step == 0 or item in homes]

    def structure(item: Item) -> tuple[frozenset[str], frozenset[str]]:
        return item.page.once(_parts, item.element, item.nodes), context_of(item.page, item.element)

    models = list(dict.fromkeys(map(structure, homes)))[:_SEEDS_TRIED]
    weights = [max(_likeness(parts, context, *model) for model in models) for parts, context in map(structure, kept)]
    return Sample(template, kept, {n: homes[item] for n, item in enumerate(kept) if item in homes}, weights)


def _likeness(parts: frozenset[str], context: frozenset[str], own: frozenset[str], around: frozenset[str]) -> float:
    """An item with few parts, such as a bare `li`, is known only by where it stands."""
    telling = min(0.5, (len(own) - 1) / 8)
    return overlap(parts, own) * (telling + (1 - telling) * pow(overlap(context, around), 2 - 2 * telling))


def _parts(page: Page, element: Element, nodes: tuple[Element, ...]) -> frozenset[str]:
    return parts_of(Item(page, element, nodes))
