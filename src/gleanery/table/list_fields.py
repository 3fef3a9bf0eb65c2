"""The other fields of the lists that `rows` read: a card's price, picture and link, or a table's further columns."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import batched
from typing import Final, NamedTuple

from msgspec import Struct
from msgspec.structs import replace
from turbohtml import Element

from gleanery.corpus.shard import Shard
from gleanery.miners.records import unlabelled
from gleanery.miners.rows.saved import saved_rule
from gleanery.page.view import Page, pages_of
from gleanery.parallel import Executor
from gleanery.results import Evidence, Findings, Place, Row, Value, members
from gleanery.spool import Spool
from gleanery.templates.fields import Field
from gleanery.templates.items import Item, Template
from gleanery.templates.wrappers import Wrapper

type ListFields = dict[str, dict[str, Field]]
"""By the id of a pattern of `rows`, its template's other fields by name."""

SAMPLED_PAGES: Final = 4
"""Of a list, from which its fields are learned."""
_TASKS: Final = 16
"""Lists are slow to read and often all in one shard, so their pages are shared out in about so many parts."""


class _Sample(NamedTuple):
    template: Template
    pages: list[tuple[Shard, int]]
    texts: dict[str, dict[int, list[str]]]
    """By a page's id and a row's `_position` on it, the texts that `rows` read."""
    labelled: bool


class _Values(Struct):
    values: dict[str, Value]
    places: dict[str, Place]


def learn(listed: Findings, records: Sequence[Row], shards: Sequence[Shard], executor: Executor) -> ListFields:
    """The fields of each list. Where its pages have `records`, the labelled ones are read already."""
    templates = _templates(listed)
    texts: dict[str, dict[str, dict[int, list[str]]]] = defaultdict(dict)
    for item in _on_lists(listed, templates):
        pages = texts[item.pattern]
        if item.page in pages or len(pages) < SAMPLED_PAGES:
            read = [text for value in item.values.values() for text in members(value)]
            pages.setdefault(item.page, {})[_position(item)] = read
    where = _located({page for pages in texts.values() for page in pages}, shards)
    with_records = {item.page for row in (records if where else ()) for item in row.evidence if item.page in where}
    samples = (
        _Sample(templates[name], [where[page] for page in pages], pages, with_records.isdisjoint(pages))
        for name, pages in texts.items()
    )
    own = {column.casefold() for column in listed.columns}
    found = (
        {name: field for name, field in fields.items() if name.casefold() not in own}
        for fields in executor.map(_learn_list, samples)
    )
    return {pattern: fields for pattern, fields in zip(texts, found, strict=True) if fields}


def added(listed: Findings, fields: ListFields, shards: Sequence[Shard], executor: Executor) -> Sequence[Row]:
    """The rows, with the values of these fields in their evidence."""
    templates = {name: template for name, template in _templates(listed).items() if name in fields}
    if not templates:
        return listed.rows
    wanted: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for item in _on_lists(listed, templates):
        wanted[item.page][item.pattern].append(_position(item))
    tasks: dict[Shard, dict[int, dict[str, list[int]]]] = defaultdict(dict)
    for page, (shard, number) in _located(wanted, shards).items():
        tasks[shard][number] = dict(wanted[page])
    work = (
        (shard, dict(pages), {name: (templates[name], fields[name]) for _, own in pages for name in own})
        for shard, every in tasks.items()
        for pages in batched(every.items(), max(SAMPLED_PAGES, len(wanted) // _TASKS), strict=False)
    )
    spool = Spool(_Values)
    numbers: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for found in executor.map(_read_shard, work):
        for page, pattern, position, values in found:
            numbers[page, pattern][position] = len(spool)
            spool.extend([values])
    read = spool.items()

    def extended(item: Evidence) -> Evidence:
        number = numbers.get((item.page, item.pattern), {}).get(_position(item))
        if number is None:
            return item
        return replace(item, values=item.values | read[number].values, places=item.places | read[number].places)

    return Spool(Row, (replace(row, evidence=list(map(extended, row.evidence))) for row in listed.rows)).items()


def _templates(listed: Findings) -> dict[str, Template]:
    """Of the lists whose items each start at an element of their own, so that a position tells which holds a value."""
    rules = ((pattern.id, saved_rule(pattern).reads) for pattern in listed.patterns)
    lists = {name: rule.template for name, rule in rules if isinstance(rule, Wrapper) and rule.template.is_list}
    return {name: one for name, one in lists.items() if not one.embedded and one.extent not in ("lines", "column")}


def _on_lists(listed: Findings, patterns: Collection[str]) -> Iterator[Evidence]:
    rows = listed.rows if patterns else ()
    return (item for row in rows for item in row.evidence if item.pattern in patterns and item.places)


def _position(item: Evidence) -> int:
    """That of a row's last value. Its first may be a heading over many items."""
    return max((place.node for place in item.places.values()), default=-1)


def _located(ids: Collection[str], shards: Sequence[Shard]) -> dict[str, tuple[Shard, int]]:
    pages = ((shard, row) for shard in (shards if ids else ()) for row in shard.pages()["id", "page"].iter_rows())
    return {page: (shard, number) for shard, (page, number) in pages if page in ids}


def _items_at(page: Page, template: Template, positions: Collection[int]) -> Iterator[tuple[int, Item]]:
    """The item at each position, unless it holds several rows: then its other fields are no one row's."""
    items = template.items(page)
    firsts = (next((node for node in item.nodes if type(node) is Element), item.element) for item in items)
    starts = list(map(page.position, firsts))
    inside: dict[int, list[int]] = defaultdict(list)
    for position in positions:
        inside[bisect_right(starts, position) - 1].append(position)
    return ((own[0], items[n]) for n, own in sorted(inside.items()) if n >= 0 and len(own) == 1)


def _learn_list(sample: _Sample) -> dict[str, Field]:
    cards = [
        (item, sample.texts[page.info.id][position])
        for shard, number in sample.pages
        for page in pages_of(shard, [number])
        for position, item in _items_at(page, sample.template, sample.texts[page.info.id])
    ]
    return unlabelled.of_cards(cards, sample.labelled)


def _read_shard(
    task: tuple[Shard, Mapping[int, Mapping[str, list[int]]], Mapping[str, tuple[Template, dict[str, Field]]]],
) -> list[tuple[str, str, int, _Values]]:
    shard, wanted, lists = task
    found = []
    for number, page in zip(sorted(wanted), pages_of(shard, list(wanted)), strict=True):
        for pattern, positions in wanted[number].items():
            template, fields = lists[pattern]
            for position, item in _items_at(page, template, positions):
                read = list(unlabelled.read(fields, item))
                values = _Values({name: value for name, value, _ in read}, {name: place for name, _, place in read})
                found.append((page.info.id, pattern, position, values))
    return found
