"""Reading pages with a rule: its selectors lead to known labels, and each of those to its box."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final, NamedTuple

from turbohtml import Element

from gleanery.corpus.shard import Shard
from gleanery.miners.records import record_names, unlabelled
from gleanery.miners.records.box_groups import records_of
from gleanery.miners.records.model import QUERY_SIZE, attributes_in, least_core, least_labels
from gleanery.miners.records.rules import Part, Rule, rule_of
from gleanery.page.boxes import Boxes
from gleanery.page.labels import own_texts
from gleanery.page.pairs import Box, Pair, loose_key, text_key
from gleanery.page.places import place_of
from gleanery.page.view import Page, holder, pages_of
from gleanery.results import Evidence, Pattern, Place, Value, cell
from gleanery.templates.items import Item, whole_page
from gleanery.text.vocabularies import MENUS

NAME: Final = "name"

OWN_SHARE: Final = 0.6
"""The share of a box's labels that a rule must know. A soundtrack's box has up to half in common with a film's."""


class Stated(NamedTuple):
    """What one page states of one thing."""

    page: int
    evidence: Evidence
    fit: float
    """The share of its labels that the rule knows."""
    labels: tuple[str, ...]
    """Its outermost labels."""


class Reader:
    """A rule, made ready for many pages."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self._parts = [(part, frozenset(map(loose_key, part.labels)) - {""}) for part in rule.parts]
        self._known = frozenset[str]().union(*(keys for _, keys in self._parts))
        self._given = {loose_key(label): n for n, group in enumerate(rule.given) for label in group}
        self._synonyms = [list(group) for group in rule.given if len(group) > 1]

    def records(self, page: Page) -> list[list[Pair]]:
        """Each record's pairs. Those of its main box come first."""
        found = records_of(page, self._boxes(page, further=False), self._given)
        if len(found) <= 1 and (boxes := self._boxes(page, further=True)):
            found = [[*(found[0] if found else ())]]
            for box in boxes:
                said = {key for pair in found[0] if pair.members for key in (pair.path, pair.label)}
                found[0] += [pair for pair in box.pairs if pair.path not in said and pair.label not in said]
        return [record for record in found if self._is_wanted(record)]

    def read(self, number: int, page: Page, pattern: str) -> Iterator[Stated]:
        """The records of a page, with their names and places."""
        found, info = self.records(page), page.info
        fields = self.rule.on_cards if len(found) > 1 else self.rule.unlabelled
        for earlier, record, item in zip([[], *found], found, _items(page, found, bool(fields)), strict=False):
            sources = record_names.OWN_SOURCES if len(found) > 1 else self.rule.names
            values, places = _cells(page, record)
            labels = outermost(values)
            values = {NAME: record_names.name_of(page, record, sources, earlier), **values}
            for name, value, place in unlabelled.read(fields, item) if item else ():
                if name not in values:
                    values[name], places[name] = value, place
            evidence = Evidence(info.url, values, info.site, info.id, info.date, pattern, places, self._synonyms)
            keys = {pair.key for pair in record if pair.members}
            yield Stated(number, evidence, 1 - len(keys - self._known) / len(keys), labels)

    def _boxes(self, page: Page, further: bool) -> list[Box]:
        """The boxes of the main parts or of the further ones, in the page's order."""
        found: dict[int, Box] = {}
        for part, keys in self._parts:
            if part.further == further:
                found |= {id(box): box for box in self._led_to(page, part, keys) if self._fits(box, part, keys)}
        return sorted(found.values(), key=lambda box: page.position(holder(box.pairs[0].label)))

    def _led_to(self, page: Page, part: Part, keys: frozenset[str]) -> list[Box]:
        boxes = page.once(Boxes, self.rule.omit)
        found: dict[int, Box] = {}
        tables: set[Element | None] = set()
        for element in (page.embedded if self.rule.embedded else page).select(part.selector):
            # All the labels of a table lead to the same box.
            if tables and element.closest("table") in tables:
                continue
            for text in own_texts(element):
                is_known = text_key(text.data, self.rule.embedded) in keys
                if is_known and _is_seen(page, element) and (box := boxes.at(text, part.layout)):
                    found[id(box)] = box
                    tables.update([box.element] if part.layout != "text" else ())
        return list(found.values())

    def _fits(self, box: Box, part: Part, known: frozenset[str]) -> bool:
        """Whether most of a box's labels are the part's, or enough of them the user's."""
        keys = box.keys
        is_known = len(keys & known) >= max(1 if part.further else min(2, len(known)), OWN_SHARE * len(keys), 1)
        if is_known and part.layout != "header":
            return True
        given = len(attributes_in(box, self._given))
        # A box may lack any field. A table that lacks the user's columns lists something else.
        if part.layout == "header" and given < least_core(len({self._given[k] for k in known & self._given.keys()})):
            return False
        return is_known or given >= least_labels(len(self.rule.given)) > 0

    def _is_wanted(self, record: list[Pair]) -> bool:
        """Whether a record has two known labels, and one of the user's or else a query's worth of known ones."""
        keys = {pair.key for pair in record if pair.members}
        known = len(keys & self._known)
        lacks = keys.isdisjoint(self._given) and len(self._known & self._given.keys()) > 1
        return known >= (max(QUERY_SIZE, len(keys) - 1) if lacks else max(1, min(2, len(self._known))))


def outermost(columns: Iterable[str]) -> tuple[str, ...]:
    """The labels of a record with these columns, without those that stand under another."""
    return tuple(dict.fromkeys(label.partition(" | ")[0] for label in columns if label != NAME))


def _is_seen(page: Page, element: Element) -> bool:
    return page.hidden_by(element) is None and element.closest(MENUS) is None


def _items(page: Page, records: list[list[Pair]], has_fields: bool) -> Sequence[Item | None]:
    """Where each record's unlabelled fields are looked for."""
    if not has_fields:
        return [None] * len(records)
    return unlabelled.cards_of(page, records) if len(records) > 1 else [page.once(whole_page, False)]


def read_shard(task: tuple[Shard, list[int], Mapping[str, Sequence[Pattern]]]) -> list[Stated]:
    """The records of some pages, each page read by the first of its site's patterns that finds any."""
    shard, pages, patterns = task
    readers = {site: [(p.id, Reader(rule_of(p))) for p in own] for site, own in patterns.items()}
    found: list[Stated] = []
    for number, page in zip(shard.pages(pages)["page"].to_list(), pages_of(shard, pages), strict=True):
        readings = (list(reader.read(number, page, name)) for name, reader in readers[page.info.site])
        found += next(filter(None, readings), [])
    return found


def _cells(page: Page, record: list[Pair]) -> tuple[dict[str, Value], dict[str, Place]]:
    """A record's values and places by label. A label that recurs under different headings takes its heading."""
    pairs = sorted((pair for pair in record if pair.members), key=lambda pair: page.position(holder(pair.span[0])))
    headings = {pair.path: pair.heading for pair in pairs}
    recurring = {pair.path for pair in pairs if headings[pair.path] != pair.heading}
    members: dict[str, list[str]] = {}
    places = {}
    for pair in pairs:
        label = " | ".join((pair.heading, *pair.path) if pair.heading and pair.path in recurring else pair.path)
        label = label.capitalize() if label == NAME else label
        if label not in members:
            members[label], places[label] = [], place_of(page, pair.span, pair.members)
        members[label] += pair.members if pair.members != members[label] else ()
    return {label: cell(texts) for label, texts in members.items()}, places
