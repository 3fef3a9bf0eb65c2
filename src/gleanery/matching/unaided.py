"""Tables from no examples: the templates with most content, with their varied fields as columns."""

from collections.abc import Sequence
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from gleanery.page.view import Page, holder
from gleanery.sampling import staggered_sample
from gleanery.templates.alignment import AlignedField, align
from gleanery.templates.columns import columns_of, worth
from gleanery.templates.discovery import LEAST_ITEMS, list_templates, page_templates, standing
from gleanery.templates.fields import Cells
from gleanery.templates.items import Item, Template
from gleanery.templates.names import column_names
from gleanery.templates.outlines import typical_parts
from gleanery.templates.profiles import Profile, look
from gleanery.templates.structure import context_of, usual
from gleanery.templates.wrappers import Match, Wrapper

LISTS_TRIED: Final = 6
SAMPLED_ITEMS: Final = 60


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
    found = [
        (table, items)
        for template, items in list_templates(pages, LISTS_TRIED)
        if (table := _table(template, items, len(pages)))
    ]
    lists = [outer[0] for outer in found if not any(_is_grouping(outer, inner) for inner in found)]
    lists.sort(key=lambda table: -table.content)
    whole, (alike, *_) = Template(), page_templates(pages)
    items = [item for page in alike for item in whole.items(page)]
    listed = [item for page in alike for table in lists[:1] for item in table.wrapper.template.items(page)]
    own = _table(whole, items, len(pages), listed) if len(alike) >= LEAST_ITEMS or not lists else None
    if own and (not lists or _is_about_one_thing(own, lists[0])):
        lists.insert(0, replace(own, content=max([own.content, *(table.content for table in lists)]) * 1.01))
    elif own:
        lists.append(replace(own, content=min(own.content, lists[-1].content)))
    return _distinct(lists)


def _is_grouping(outer: tuple[Table, list[Item]], inner: tuple[Table, list[Item]]) -> bool:
    """Whether a list's items only hold another's, a few each."""
    nodes = {node for item in outer[1] for node in item.nodes}
    held = sum(not nodes.isdisjoint(item.element.ancestors) for item in inner[1])
    is_rich = _facts(inner[0]) >= 3
    return is_rich and held >= 1.5 * len(outer[1]) and 1.5 * inner[0].content > outer[0].content


def _is_about_one_thing(own: Table, listed: Table) -> bool:
    """The pages of a list differ in little else, such as a heading and a count. Pages about things have facts."""
    return _facts(own) >= 3 and own.content * 4 > listed.content


def _facts(table: Table) -> int:
    """Its well-filled columns of text."""
    locators = (match.fields[0].locator for match in table.wrapper.matches if match and match.fill > 0.7)
    return sum(not (locator.attribute or locator.outside) for locator in locators)


def _distinct(tables: list[Table]) -> list[Table]:
    """Without those that only repeat part of a better one."""
    kept: list[tuple[set[str], Table]] = []
    for table in tables:
        texts = {text for row in table.rows for cell in row for text in cell}
        if not any(2 * len(texts & other) > len(texts) for other, _ in kept):
            kept.append((texts, table))
    return [table for _, table in kept]


def _table(template: Template, every: Sequence[Item], pages: int, listed: Sequence[Item] = ()) -> Table | None:
    items = staggered_sample(every, SAMPLED_ITEMS)
    aligned = align(items, template.is_list)
    in_list = {node for item in listed for node in item.nodes}
    outside = [
        one for one in aligned if one.label or in_list.isdisjoint((node := one.spans[one.first][0], *node.ancestors))
    ]
    fields = columns_of(outside, items, template.is_list)
    if not fields:
        return None
    key = max(range(len(fields)), key=lambda n: (min(0.9, round(fields[n].fill, 1)), _naming(fields[n]), -n))
    matches = [Match((one.field,), fill=round(one.fill, 2)) for one in fields]
    contexts = [
        context_of(item.page, holder(span[0])) for item, span in zip(items, fields[key].spans, strict=True) if span
    ]
    profile = Profile.of(cell[0] for cell in fields[key].cells if cell)
    matches[key] = replace(matches[key], profile=profile, context=tuple(sorted(usual(contexts, 0.3))))
    wrapper = Wrapper(template, tuple(matches), key, typical_parts(template, items, aligned))
    rows = list(zip(*(one.cells for one in fields), strict=True))
    own_texts = [one for one in fields if not (one.field.locator.attribute or one.field.locator.outside)]
    content = (
        sum(map(worth, fields))
        * min(1, sum(one.fill for one in own_texts) / 2.5) ** 1.5
        * len(every)
        * len({row[key] for row in rows})
        / len(rows)
        / pages
        * (standing(items) if template.is_list else 1)
    )
    return Table(wrapper, column_names(fields, key), [row for row in rows if row[key]], len(every) / pages, content)


def _naming(aligned: AlignedField) -> float:
    """How well a field would tell the rows apart for a reader."""
    cell, element = aligned.cells[aligned.first], holder(aligned.spans[aligned.first][0])
    is_name = look(cell[0]).kind in ("words", "measure") and len(cell) == 1 and not aligned.field.locator.attribute
    return (
        round(aligned.variety, 1)
        + is_name / 2
        + (element.closest("h1") is not None)
        + (element.closest("title, h2, h3, h4, a") is not None) / 4
        + any(map(str.isalpha, cell[0][:1])) / 8
    )
