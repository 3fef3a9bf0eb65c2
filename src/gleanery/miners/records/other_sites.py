"""How a site with none of the known labels joins: by the things that it describes, its family, or a declared type."""

import re
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, median
from typing import Final

from gleanery.miners.records.box_groups import runs
from gleanery.miners.records.candidates import MIN_PAGES, TOP, Group
from gleanery.miners.records.main_boxes import is_set_off
from gleanery.miners.records.model import QUERY_SIZE, least_labels
from gleanery.miners.records.rules import Part
from gleanery.page.pairs import loose_key
from gleanery.page.view import holder
from gleanery.text.fold import squash

SHARED_FACTS: Final = 1.0
"""How many facts a site's pages must share with their things' records, on average. A name alone may be a namesake's."""
ENOUGH_FACTS: Final = 3
"""More shared facts on one page prove nothing about the others."""
LONE_FACTS: Final = 2
"""What a site's only such page must share. One year in common is chance."""

_OPEN_GRAPH: Final = "embedded-data.OpenGraph"
_NUMBER: Final = re.compile(r"\d(?:[,. ]?\d{3})+|\d\d+")


def facts_of(values: Iterable[str]) -> frozenset[str]:
    """What of some values could be the same in another language: whole names, and numbers."""
    return frozenset(squash(fact) for value in values for fact in (value, *_NUMBER.findall(value)) if len(fact) > 1)


def by_things(groups: Sequence[Group], facts: Mapping[str, frozenset[str] | None]) -> list[Group]:
    """The group that says most about the things, or none if they are other things.

    `facts` has, by page id, what is known of the page's thing, or None if only its name is.
    """
    # OpenGraph describes the page, in the same words for things of any kind.
    worth = {group: _worth(group, facts) for group in groups if not group.members[0].box.element.closest(_OPEN_GRAPH)}
    return [group for group in sorted(worth, key=lambda group: -worth[group])[:1] if worth[group]]


def _worth(group: Group, facts: Mapping[str, frozenset[str] | None]) -> float:
    said = {page.info.id: max(own, key=lambda one: len(one.box.keys)) for page, own in group.pages.items()}
    shared = [
        len(facts_of(member for pair in one.filled for member in pair.members) & known)
        for page, one in said.items()
        if (known := facts[page]) is not None
    ]
    agreement = fmean(min(count, ENOUGH_FACTS) for count in shared) if shared else SHARED_FACTS
    labels, first = len(group.usual(len(facts))), group.members[0]
    if len(facts) == 1 and (labels < least_labels(QUERY_SIZE) or 0 < sum(shared) < LONE_FACTS):
        return 0
    if agreement < SHARED_FACTS or labels < 2 or len(said) < min(2, len(facts)) or len(list(runs(first.box.pairs))) > 1:
        return 0
    # Facts are short, while a table of links has long lists beside its labels.
    brevity = fmean(len(pair.members) <= 2 * MIN_PAGES for one in said.values() for pair in one.filled)
    # A page states its own facts first, and its credits and statistics further down.
    earliness = 1 / (1 + median(one.start for one in said.values()) / TOP)
    variety = group.variety if group.variety >= 1 / 2 else 0
    return agreement * labels * len(said) * (1 + is_set_off(first)) * brevity * earliness * variety


def by_family(groups: Sequence[Group], part: Part, pages: int) -> list[Group]:
    """The group that stands where a site that is built alike has its records, and has as many labels: a translation."""
    return [
        group
        for group in groups
        if len(group.usual(pages)) == len(set(map(loose_key, part.labels)))
        and group.members[0].box.layout == part.layout == "text"
        and holder(group.members[0].box.pairs[0].label).matches(part.selector)
    ][:1]


def by_type(groups: Sequence[Group], type: str) -> list[Group]:
    """The group of embedded items that declare themselves to be of a type."""
    return [
        group
        for group in groups
        if (item := group.members[0].box.element.closest("[role=item]")) is not None
        and loose_key(type) in map(loose_key, (item.attr("class") or "").split())
    ][:1]
