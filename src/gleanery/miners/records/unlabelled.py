"""The fields that a template fills beside its labelled facts, such as a price, a picture or a link."""

from collections.abc import Collection, Sequence
from statistics import median
from typing import Final

from gleanery.page.attributes import IMAGE
from gleanery.page.pairs import Pair
from gleanery.page.view import Page, ancestors, holder
from gleanery.templates.alignment import AlignedField, align
from gleanery.templates.fields import Field
from gleanery.templates.items import whole_page
from gleanery.templates.names import column_names
from gleanery.templates.profiles import look

ALIGNED_PAGES: Final = 6
WELL_FILLED: Final = 0.8
"""The share of the pages that have a value."""
NEAR: Final = 60
"""Elements between a field and the page's name or its facts. Further off are other things' cards."""


def unlabelled_fields(found: Sequence[tuple[Page, Sequence[Pair]]], names: Collection[str | None]) -> dict[str, Field]:
    """By a readable name, the nearest such field of each kind. `found` has pages with one record, called `names`."""
    found = found[:ALIGNED_PAGES]
    aligned = align([page.once(whole_page, False) for page, _ in found], is_list=False)
    distances = (
        (_distance(one, found), one) for one in aligned if _is_wanted(one) and one.cells[one.first][0] not in names
    )
    near = [one for distance, one in sorted(distances, key=lambda entry: entry[0]) if distance <= NEAR]
    fields: dict[str, AlignedField] = {}
    for one in near:
        is_price = look(one.cells[one.first][0]).kind == "money"
        name = "price" if is_price else column_names([one], key=-1)[0]
        if not any(one.cells == other.cells for other in fields.values()):
            fields.setdefault(name, one)
    # A text that nothing names is as likely to be a caption or a remark.
    return {name: one.field for name, one in fields.items() if name not in ("text", "number", "amount")}


def _is_wanted(one: AlignedField) -> bool:
    locator = one.field.locator
    is_plain = not (locator.label or locator.embedded or locator.struck or locator.nth) and locator.count == "one"
    return is_plain and locator.attribute in ("", IMAGE, "href") and one.fill >= WELL_FILLED and one.variety > 1 / 2


def _distance(one: AlignedField, found: Sequence[tuple[Page, Sequence[Pair]]]) -> float:
    """How far a field usually is from the record. What is in the record, or in a heading, is already read."""
    distances = []
    for span, (page, record) in zip(one.spans, found, strict=True):
        if span:
            element = holder(span[0])
            around = {element, *ancestors(element)}
            nodes = [node for pair in record for node in (pair.label, *pair.span)]
            holds = any(element in node.ancestors for node in nodes)
            if holds or not around.isdisjoint(nodes) or any(e.tag in ("h1", "head") for e in around):
                return float("inf")
            marks = [*page.root.select("h1")[:1], holder(nodes[0]), holder(nodes[-1])]
            distances.append(min(abs(page.position(element) - page.position(mark)) for mark in marks))
    return median(distances)
