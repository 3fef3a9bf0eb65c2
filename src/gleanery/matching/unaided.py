"""Tables from no examples: the templates with most content, with their varied fields as columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import sqrt
from statistics import fmean
from typing import Final

from msgspec import Struct
from msgspec.structs import replace
from turbohtml import Text

from gleanery.page.view import Page, Span, holder, text_nodes
from gleanery.templates.alignment import AlignedField, align, read_field
from gleanery.templates.discovery import LEAST_ITEMS, list_templates, page_templates
from gleanery.templates.fields import Cells, Field
from gleanery.templates.items import Item, Template
from gleanery.templates.names import column_names
from gleanery.templates.outlines import typical_parts
from gleanery.templates.profiles import Profile, look
from gleanery.templates.structure import context_of, usual
from gleanery.templates.wrappers import Match, Wrapper
from gleanery.text.fold import squash

LISTS_TRIED: Final = 4
SAMPLED_ITEMS: Final = 60
MAX_COLUMNS: Final = 20
"""Past this, only fields that the page labels are columns."""
LEAST_FILL: Final = 0.15
_SEPARATORS: Final = (" · ", " • ", " | ", " – ", " - ")


class Table(Struct, frozen=True):
    """A template's table, as far as a sample of its pages shows."""

    wrapper: Wrapper
    columns: list[str]
    rows: list[Cells]
    rows_per_page: float
    content: float
    """For each page of the sample."""


def tables_of(pages: Sequence[Page]) -> list[Table]:
    """The tables of some pages of one site, the one that they are about first."""
    lists = [
        table
        for template, items in list_templates(pages, LISTS_TRIED)
        if (table := _table(template, items, len(pages)))
    ]
    lists.sort(key=lambda table: -table.content)
    whole, (alike, *_) = Template(), page_templates(pages)
    items = [item for page in alike for item in whole.items(page)]
    listed = [item for page in alike for table in lists[:1] for item in table.wrapper.template.items(page)]
    own = _table(whole, items, len(pages), listed) if len(alike) >= LEAST_ITEMS or not lists else None
    if own and (not lists or _is_about_one_thing(own, lists[0])):
        # The list's fields were only left out to judge the page by.
        lists.insert(0, replace(own, content=max([own.content, *(table.content for table in lists)]) * 1.01))
    elif own:
        lists.append(replace(own, content=min(own.content, lists[-1].content)))
    return _distinct(lists)


def _is_about_one_thing(own: Table, listed: Table) -> bool:
    """The pages of a list differ in little else, such as a heading and a count. Pages about things have facts."""
    facts = sum(match.fill > 0.5 and not match.fields[0].locator.attribute for match in own.wrapper.matches if match)
    return facts >= 3 and own.content * 6 > listed.content


def _distinct(tables: list[Table]) -> list[Table]:
    """Without those that only repeat part of a better one."""
    kept: list[tuple[set[str], Table]] = []
    for table in tables:
        texts = {text for row in table.rows for cell in row for text in cell}
        if not any(2 * len(texts & other) > len(texts) for other, _ in kept):
            kept.append((texts, table))
    return [table for _, table in kept]


def _table(template: Template, every: Sequence[Item], pages: int, listed: Sequence[Item] = ()) -> Table | None:
    items = every[:: -(-len(every) // SAMPLED_ITEMS)]
    aligned = align(items, template.is_list)
    in_list = {node for item in listed for node in item.nodes}
    outside = [one for one in aligned if in_list.isdisjoint((node := one.spans[one.first][0], *node.ancestors))]
    fields = _columns([part for one in outside for part in _parts(one, items)], items, template.is_list)
    if not fields:
        return None
    key = max(range(len(fields)), key=lambda n: (round(fields[n].fill, 1), _naming(fields[n]), -n))
    matches = [Match((one.field,), fill=round(one.fill, 2)) for one in fields]
    contexts = [
        context_of(item.page, holder(span[0])) for item, span in zip(items, fields[key].spans, strict=True) if span
    ]
    profile = Profile.of(cell[0] for cell in fields[key].cells if cell)
    matches[key] = replace(matches[key], profile=profile, context=tuple(sorted(usual(contexts, 0.3))))
    wrapper = Wrapper(template, tuple(matches), key, typical_parts(template, items, aligned))
    content = (
        sum(map(_worth, fields))
        * min(1, sum(not one.field.locator.attribute for one in fields) / 2.5)
        * len(every)
        / pages
    )
    rows = list(zip(*(one.cells for one in fields), strict=True))
    return Table(wrapper, column_names(fields, key), [row for row in rows if row[key]], len(every) / pages, content)


def _naming(aligned: AlignedField) -> float:
    """How well a field would tell the rows apart for a reader."""
    cell, element = aligned.cells[aligned.first], holder(aligned.spans[aligned.first][0])
    is_name = look(cell[0]).kind == "words" and len(cell) == 1 and not aligned.field.locator.attribute
    return (
        round(aligned.variety, 1)
        + is_name / 2
        + (element.closest("h1") is not None)
        + (element.closest("h2, h3, h4, a") is not None) / 4
    )


def _worth(aligned: AlignedField) -> float:
    """What a column adds to a row. An address is long, and says little."""
    length = 9 if aligned.field.locator.attribute else fmean(min(100, len(cell[0])) for cell in aligned.cells if cell)
    return aligned.fill * sqrt(aligned.variety) * sqrt(max(9, length))


def _parts(aligned: AlignedField, items: Sequence[Item]) -> Iterator[AlignedField]:
    """The field, or its parts if nearly all its texts have the same few separators: "1994 · 142 min · Drama"."""
    cut, texts = aligned.field.cut, [cell[0] for cell in aligned.cells if len(cell) == 1]
    for separator in _SEPARATORS if len(texts) >= LEAST_ITEMS and not (cut.left or cut.right or cut.resolve) else ():
        [(count, having)] = Counter(text.count(separator) for text in texts).most_common(1)
        if (
            0 < count < 4
            and having >= 0.9 * len(texts)
            and (separator.strip() in "·•|" or max(map(len, texts)) < 25)
            and not aligned.label
        ):
            for n in range(count + 1):
                part = replace(cut, left=separator * bool(n), left_count=max(1, n), right=separator, right_count=1)
                yield read_field(Field(aligned.field.locator, part), items)
            return
    yield aligned


def _columns(fields: list[AlignedField], items: Sequence[Item], is_list: bool) -> list[AlignedField]:
    """The varied fields that repeat no other, in the page's order."""
    varied = [
        one
        for one in fields
        if one.fill >= (LEAST_FILL if is_list or one.label else 2 * LEAST_FILL)
        and (
            one.variety > 0
            or (one.fill < 0.7 and is_list and not one.field.locator.attribute and not one.label and _is_flag(one))
        )
        and (one.field.locator.side != "after" or not one.label or look(one.cells[one.first][0]).kind != "words")
    ]
    texts = {id(one): [_nodes(span, one) for span in one.spans] for one in varied}
    kept: list[AlignedField] = []
    for one in sorted(varied, key=_preference):
        if not any(_repeats(one, other, texts[id(one)], texts[id(other)]) for other in kept):
            kept.append(one)
    kept = [one for one in kept if not _is_made_of(one, kept, texts)]
    ranked = sorted(kept, key=lambda one: -_worth(one) * (2 if one.label else 1) / (1 + one.field.locator.nth))
    chosen = [one for n, one in enumerate(ranked) if n < MAX_COLUMNS or (one.label and not one.field.locator.embedded)]

    def position(one: AlignedField) -> tuple[float, bool]:
        offsets = [
            item.page.position(holder(span[0])) - item.page.position(item.element)
            for item, span in zip(items, one.spans, strict=True)
            if span
        ]
        return sorted(offsets)[len(offsets) // 2], bool(one.field.locator.attribute)

    return sorted(chosen, key=position)


def _is_flag(aligned: AlignedField) -> bool:
    """A constant that only some items have says something of those: "Sold out"."""
    element = holder(aligned.spans[aligned.first][0])
    return element.closest("a, button") is None and not re.search(r":$|^\W*$", aligned.cells[aligned.first][0])


def _preference(aligned: AlignedField) -> tuple[object, ...]:
    """Of two fields with the same values, the fuller, the visible and the labelled one is the column."""
    locator = aligned.field.locator
    is_heading = holder(aligned.spans[aligned.first][0]).closest("h1") is not None
    return (
        -round(aligned.fill, 1),
        locator.embedded,
        bool(locator.attribute),
        not is_heading,
        locator.side == "after",
        not aligned.label,
        locator.count == "all",
    )


def _nodes(span: Span, aligned: AlignedField) -> frozenset[Text]:
    if aligned.field.locator.attribute:
        return frozenset()
    return frozenset(text for node in span for text in text_nodes(node))


def _repeats(
    one: AlignedField, other: AlignedField, nodes: list[frozenset[Text]], other_nodes: list[frozenset[Text]]
) -> bool:
    """Whether most of a field's values are another's, or members of its list."""
    same = 0
    for cell, theirs, own, their_nodes in zip(one.cells, other.cells, nodes, other_nodes, strict=True):
        if cell and theirs:
            letters = squash("".join(cell))
            # Two short numbers are often equal by chance, unless they are the same text on the page.
            same += (
                letters == squash("".join(theirs))
                or (len(theirs) > 1 and cell[0] in theirs)
                or (len(cell) > 1 and cell[0] == theirs[0] and other.field.locator.count != "one")
            ) and (len(letters) > 4 or not own.isdisjoint(their_nodes) or not own or not their_nodes)
    return same >= 0.8 * sum(map(bool, one.cells))


def _is_made_of(one: AlignedField, fields: list[AlignedField], texts: dict[int, list[frozenset[Text]]]) -> bool:
    """Whether a field only holds two or more others, or is a stray part of one that reads well whole."""
    own = texts[id(one)]

    def inside(inner: list[frozenset[Text]], outer: list[frozenset[Text]]) -> bool:
        pairs = [(a, b) for a, b in zip(inner, outer, strict=True) if a]
        return bool(pairs) and sum(a < b for a, b in pairs) >= 0.8 * len(pairs)

    def is_whole(field: AlignedField) -> bool:
        """A price, a date or prose, as against a run of facts."""
        text = field.cells[field.first][0]
        parts = [other for other in fields if inside(texts[id(other)], texts[id(field)])]
        covered = set().union(*(texts[id(other)][field.first] for other in parts))
        rest = sum(len(squash(node.text)) for node in texts[id(field)][field.first] - covered)
        return (look(text).kind == "money" and sum(map(str.isdigit, text)) <= 7 and len(text) < 14) or 2 * rest > len(
            squash(text)
        ) > 40

    if one.field.locator.count == "all":
        # The first few matches are columns of their own only if every item has as many.
        return len({len(cell) for cell in one.cells if cell}) <= 2 and max(map(len, one.cells)) <= 5
    if any(
        other is not one and inside(own, texts[id(other)]) and other.field.locator.count == "one" and is_whole(other)
        for other in fields
    ):
        return True
    parts = [
        other for other in fields if other is not one and other.fill > 0.5 * one.fill and inside(texts[id(other)], own)
    ]
    return (
        len(parts) >= 2
        and not one.label
        and not is_whole(one)
        and all(
            not squash("".join(node.text for node in own[n] - set().union(*(texts[id(other)][n] for other in parts))))[
                12:
            ]
            for n in [one.first]
        )
    )
