"""How an item is built and where it stands, as sets that can be compared."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import islice
from statistics import mode
from typing import Final

from turbohtml import Element
from xxhash import xxh32_hexdigest

from gleanery.page.text import texts_beside
from gleanery.page.view import Page, Span, ancestors, holder, text_nodes
from gleanery.templates.items import Item
from gleanery.templates.selectors import class_selectors, classes_of
from gleanery.text.fold import squash

_PARTS_READ: Final = 150
"""Elements at the start of an item. They show how it is built as well as all would."""
_CAPTIONS: Final = "h2, h3, h4, h5, h6, caption, thead"
_CLASSED_ANCESTORS: Final = 6


def parts_of(item: Item) -> frozenset[str]:
    """The tags and classes of an item's elements, and how many cells it has."""
    parts = {f"{len(set(item.cells))} cells"} if item.cells else set()
    elements = (
        e for node in item.nodes if type(node) is Element for e in (node, *islice(node.iter_elements(), _PARTS_READ))
    )
    for element in islice(elements, _PARTS_READ):
        parts.add(element.tag)
        parts.update(classes_of(element))
    return frozenset(parts)


def parts_around(page: Page, span: Span) -> frozenset[str]:
    """The parts of the element that a value's element is in."""
    parent = holder(holder(span[0]).parent or span[0])
    return parts_of(Item(page, parent, (parent,)))


def size_of(items: Sequence[Item]) -> int:
    """How many elements with a text of their own most items have."""

    def size(item: Item) -> int:
        return len({text.parent for node in item.nodes for text in islice(text_nodes(node), _PARTS_READ)})

    return mode(map(size, items))


def context_of(page: Page, element: Element) -> frozenset[str]:
    """The path of tags down to an element, its own classes, and those of the elements around it."""
    parent = element.parent
    path, classes = page.once(_context, parent) if type(parent) is Element else ("", frozenset())
    return classes | {f"{path}>{element.tag}", element.tag, *classes_of(element)}


def _context(page: Page, parent: Element) -> tuple[str, frozenset[str]]:
    chain = [e for e in (parent, *parent.ancestors) if type(e) is Element and e.tag not in ("html", "body")]
    near = _inside(*[(element.tag, element.attr("class") or "") for element in chain[:_CLASSED_ANCESTORS]])
    return ">".join([element.tag for element in reversed(chain)]), near


@lru_cache(maxsize=2**12)
def _inside(*around: tuple[str, str]) -> frozenset[str]:
    """From the tag and classes of each element around a value. A site's pages have the same few."""
    return frozenset(f"in {name}" for tag, classes in around for name in (tag, *class_selectors(classes)))


def headline(page: Page) -> tuple[str, int]:
    """The letters of the page's title and main heading, and where that heading is."""
    headings = page.root.select("title, h1")[:4]
    main = next((heading for heading in headings if heading.tag == "h1" and heading.text.strip()), None)
    return " ".join(squash(heading.text) for heading in headings), page.position(main) if main is not None else 0


def list_mark(page: Page, parent: Element | None) -> str:
    """What tells the list in an element from a page's other lists, and is the same on the site's other pages."""
    if type(parent) is not Element:
        return ""
    headings = (
        text for text in islice(texts_beside(page, parent, forward=False), 3) if holder(text).closest(_CAPTIONS)
    )
    chain = [parent, *islice(ancestors(parent), 2)]
    marks = ["".join((element.tag, *classes_of(element))) for element in chain]
    return xxh32_hexdigest(" ".join([*marks, *(text.data.strip() for text in islice(headings, 1))]).encode())


def has_path(context: Collection[str], usual: Collection[str]) -> bool:
    """Whether two contexts have the same path of tags."""
    return any(">" in token and token[0] != "[" and token in usual for token in context)


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """Dice's coefficient."""
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 1.0


def usual(sets: Sequence[frozenset[str]], share: float = 0.5) -> frozenset[str]:
    """What more than a share of the sets have."""
    return frozenset(token for token, count in Counter(t for s in sets for t in s).items() if count > share * len(sets))
