"""Reading a page from the head of its HTML. Parsing takes most of the time, and many sites state their facts first."""

from collections.abc import Sequence
from itertools import islice
from statistics import median
from typing import Final

from turbohtml import Text

from gleanery.page.view import Page, PageInfo
from gleanery.templates.fields import Field
from gleanery.templates.items import XPATH, Item
from gleanery.templates.locators import Locator
from gleanery.templates.wrappers import Reading, Wrapper

SURE: Final = 0.9
"""The confidence from which a head settles a page, so that no other wrapper need be tried on it."""
_SHORTEST: Final = 2**13
"""Characters. A page of a few times as many is parsed sooner than a head is checked."""
_SETTLED: Final = 0.8
"""The share of a sample's pages that a head must settle. Each of the others is parsed twice."""
_TEXTS_AFTER: Final = 8
"""So many texts after a value show that the cut has not taken any of it, nor of what is read around it."""
_LOOKING_AHEAD: Final = (":has(", "last-", ":only", XPATH)


def head_size(wrapper: Wrapper, pages: Sequence[Page]) -> int:
    """How many characters of these pages give the same rows as the whole, or 0 if that takes most of them."""
    if wrapper.template.is_list:
        return 0
    whole = [(page, reading) for page in pages for reading in wrapper.read(page) if reading.confidence >= SURE]
    size, longest = _SHORTEST, 0.7 * median([len(page.html) for page, _ in whole] or [0])
    while size < longest:
        heads = [(read_head(wrapper, page.info, page.html, size), reading) for page, reading in whole]
        alike = [head.cells == reading.cells for head, reading in heads if head]
        if len(alike) >= _SETTLED * len(whole):
            return size * all(alike)
        size = size * 3 // 2
    return 0


def read_head(wrapper: Wrapper, info: PageInfo, html: str, size: int) -> Reading | None:
    """A page's row, if its head has all of it. The caller is to `forget` the reading's page."""
    fields = [match.fields[0] for match in wrapper.matches if match]
    if any(_depends_on_the_rest(field.locator) for field in fields):
        return None
    # Part of a tag would be parsed as text.
    page = Page(info, html[: max(0, html.rfind("<", 0, size))])
    reading = next(wrapper.read(page), None)
    if reading and reading.confidence >= SURE and all(_is_whole(field, reading.item) for field in fields):
        return reading
    page.forget()
    return None


def _is_whole(field: Field, item: Item) -> bool:
    cell, spans = field.read(item)
    after = (node for node in spans[-1][-1].following if type(node) is Text and not node.data.isspace()) if cell else ()
    return any(islice(after, _TEXTS_AFTER, None))


def _depends_on_the_rest(locator: Locator) -> bool:
    is_conditional = bool(locator.unless) or any(sign in locator.selector for sign in _LOOKING_AHEAD)
    return locator.count == "all" or locator.nth < 0 or locator.embedded or is_conditional
