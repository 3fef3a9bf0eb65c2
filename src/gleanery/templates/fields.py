"""A field: one position in all of a template's items, and how its value is read there."""

import re
from itertools import takewhile

from msgspec import Struct

from gleanery.corpus.page import resolve
from gleanery.page.attributes import attribute
from gleanery.page.text import Shown, plain, shown, shown_without
from gleanery.page.view import Page, Span, holder
from gleanery.templates.cuts import NOTES, Cut
from gleanery.templates.items import Item
from gleanery.templates.locators import Locator

type Cell = tuple[str, ...]
"""A value's members. None make a null."""
type Cells = tuple[Cell, ...]
"""A row, in the order of the columns."""


def text_at(page: Page, span: Span, name: str = "", omit: str = "") -> Shown:
    """The text of some nodes, or of the attribute with this name."""
    if name:
        return plain(attribute(holder(span[0]), name))
    # A whole value may be marked up like a note. What a cut leaves out by name is another field, and never the value.
    return page.once(shown if not omit or omit.startswith((NOTES, "*")) else shown_without, span, omit)


class Field(Struct, frozen=True):
    """Where the value is, and which part of the text there."""

    locator: Locator
    cut: Cut = Cut()

    def read(self, item: Item) -> tuple[Cell, list[Span]]:
        """The item's value, and its nodes."""
        spans = self.locator.find(item)
        return self.value(item.page, spans), spans

    def value(self, page: Page, spans: list[Span]) -> Cell:
        """The value in nodes that the locator found."""
        cut, name = self.cut, self.locator.attribute
        members = [member for span in spans for member in cut.members(text_at(page, span, name, cut.omit))]
        if len(members) > 1 and not cut.join:
            # A long list may have headings: "For the sauce:".
            members = [member for member in members if not member.endswith((":", "："))]
        if cut.member and len(members) > 1:
            members[1:] = takewhile(re.compile(cut.member).fullmatch, members[1:])
        if cut.resolve:
            members = [resolve(page.info.base, member) for member in members]
        return (" ".join(members),) if cut.join and members else tuple(members)
