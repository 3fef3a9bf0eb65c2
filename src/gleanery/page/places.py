"""The `Place` of a value: where on its page a person can check it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from sys import intern
from typing import Final

from turbohtml import Element

from gleanery.page.text import plain, shown, texts_beside
from gleanery.page.view import Page, Span, holder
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
    chain = (element, *islice(element.ancestors, _STEPS - 1))
    path = _path(*[(one.tag, one.attr("class")) for one in chain if type(one) is Element])
    # A site's pages repeat these texts, and one copy of each saves memory in a large result.
    return Place(page.position(element), path, intern(before[-CONTEXT:]), intern(after[:CONTEXT]))


def _beside(page: Page, span: Span, forward: bool) -> str:
    text = next(texts_beside(page, span[-1 if forward else 0], forward), None)
    data = text.data.strip() if text is not None else ""
    return plain(data[:_READ] if forward else data[-_READ:]).text


@lru_cache(maxsize=2**12)
def _path(*chain: tuple[str, str | None]) -> str:
    """From the tag and classes of an element and of those around it. A site's pages have the same few."""
    steps = ([tag, *(classes.split()[:2] if classes and tag != "body" else ())] for tag, classes in reversed(chain))
    return ">".join(".".join(step) for step in steps if step[0] != "html")
