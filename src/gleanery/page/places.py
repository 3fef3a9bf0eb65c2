"""The `Place` of a value: where on its page a person can check it."""

from collections.abc import Sequence
from itertools import islice
from sys import intern
from typing import Final

from turbohtml import Element

from gleanery.page.text import plain, shown, texts_beside
from gleanery.page.view import Page, Span, ancestors, holder
from gleanery.results import Place

CONTEXT: Final = 60
"""How many characters of the text on each side of a value its `Place` keeps."""
_READ: Final = 4 * CONTEXT
"""Characters of a neighbour that are tidied. Some may be spaces, and a whole paragraph would take long."""
_STEPS: Final = 5


def place_of(page: Page, span: Span, members: Sequence[str]) -> Place:
    """The text before and after the value is its own nodes', or else the neighbours'."""
    text = page.once(shown, span, "").text.replace("\n", " ")
    before, found, _ = text.partition(members[0])
    _, last, after = text.rpartition(members[-1])
    before = (found and before.strip()) or _beside(page, span, False)
    after = (last and after.strip()) or _beside(page, span, True)
    element = holder(span[0])
    parent = element.parent
    path = f"{page.once(_path, parent)}>{_step(element)}".lstrip(">") if type(parent) is Element else ""
    # A site's pages repeat these texts, and one copy of each saves memory in a large result.
    return Place(page.position(element), intern(path), intern(before[-CONTEXT:]), intern(after[:CONTEXT]))


def _beside(page: Page, span: Span, forward: bool) -> str:
    text = next(texts_beside(page, span[-1 if forward else 0], forward), None)
    data = text.data.strip() if text is not None else ""
    return plain(data[:_READ] if forward else data[-_READ:]).text


def _path(page: Page, parent: Element) -> str:
    chain = [parent, *islice(ancestors(parent), _STEPS - 2)]
    return ">".join(_step(element) for element in reversed(chain) if element.tag != "html")


def _step(element: Element) -> str:
    classes = element.attr("class")
    return ".".join((element.tag, *classes.split()[:2])) if classes and element.tag != "body" else element.tag
