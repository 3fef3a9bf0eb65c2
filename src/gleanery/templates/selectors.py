"""CSS selectors that an element matches, from the most general to the most particular."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, takewhile
from typing import Final

from turbohtml import Element, Node

from gleanery.page.view import ancestors
from gleanery.text.vocabularies import HEADINGS, NAMING_ATTRIBUTES

ANY_HEADING: Final = f":is({', '.join(HEADINGS)})"

_IDENTIFIER: Final = re.compile(r"[A-Za-z_][\w-]*", re.ASCII)
_MARKS_TRIED: Final = 4
_ANCESTORS_TRIED: Final = 3
_PATH_STEPS: Final = 8


def tag_of(element: Element) -> str:
    """The element's tag as a selector. Broken markup makes tags that no selector can name."""
    return element.tag if _IDENTIFIER.fullmatch(element.tag) else "*"


def quoted(text: str) -> str:
    """A CSS string."""
    return '"' + re.sub(r'["\\\0-\x1f]', lambda found: f"\\{ord(found[0]):x} ", text) + '"'


@lru_cache(maxsize=2**14)
def class_selectors(classes: str) -> tuple[str, ...]:
    """A selector for each class."""
    names = dict.fromkeys(classes.split())
    return tuple(f".{name}" if _IDENTIFIER.fullmatch(name) else f"[class~={quoted(name)}]" for name in names)


def classes_of(element: Element) -> tuple[str, ...]:
    """A selector for each of the element's classes."""
    return class_selectors(element.attr("class") or "")


def marks_of(element: Element) -> list[str]:
    """Selectors for what says what an element is: attributes such as `itemprop`, its id, and its classes."""
    named = [(name, element.attr(name)) for name in element.attrs if name in NAMING_ATTRIBUTES or name == "id"]
    marks = [f"[{name}={quoted(value)}]" for name, value in named if value and len(value) < 80]
    # An id that counts the items still names the field: "price-17".
    counted = [(name, re.split(r"\d", value)[0]) for name, value in named if value and any(map(str.isdigit, value))]
    return [*marks, *(f"[{name}^={quoted(start)}]" for name, start in counted if len(start) > 2), *classes_of(element)]


def step_of(element: Element) -> str:
    """The element's tag with all its classes."""
    return tag_of(element) + "".join(classes_of(element))


def nth_step(element: Element) -> str:
    """The element's tag and its position among its siblings with that tag."""
    position = 1 + sum(type(other) is Element and other.tag == element.tag for other in element.previous_siblings)
    return f"{tag_of(element)}:nth-of-type({position})"


def _tried(element: Element) -> list[str]:
    marks = marks_of(element)
    return list(dict.fromkeys([*marks[:_MARKS_TRIED], *marks[-1:]]))


def selectors_for(element: Element, limit: Node | None) -> list[str]:
    """Selectors that the element matches, made of it and of its ancestors inside `limit`."""
    return list(dict.fromkeys(_selectors(element, list(takewhile(lambda e: e is not limit, ancestors(element))))))


def _selectors(element: Element, above: list[Element]) -> Iterator[str]:
    tag, marks = tag_of(element), _tried(element)
    steps = [tag, *(tag + mark for mark in marks), step_of(element) if marks else f"{tag}:not([class])"]
    yield from (*steps, *marks, *[ANY_HEADING] * (tag in HEADINGS))
    # An icon before or in an element does the work of a label.
    before = next((node for node in element.previous_siblings if type(node) is Element), None)
    for icon, relation in ((before, "{0} + {1}"), (element.select_one(":scope > :first-child"), "{1}:has(> {0})")):
        if icon is not None and not icon.text.strip():
            yield from (relation.format(mark, tag) for mark in _tried(icon))
            if (inner := icon.select_one("[class]")) is not None:
                yield from (
                    relation.format(f"{tag_of(icon)}:has({mark})", tag) for mark in _tried(inner) if icon is before
                )
    if not above:
        return
    chain = [element, *above[:_PATH_STEPS]]
    yield f"{tag_of(above[0])} > {steps[-1]}"
    yield _path(chain, positions=0)
    yield _path(chain, positions=1)
    yield _path(chain, positions=len(chain) - 1)
    marked = ((n, ancestor) for n, ancestor in enumerate(above, 1) if ancestor.tag != "body" and marks_of(ancestor))
    for n, ancestor in islice(marked, _ANCESTORS_TRIED):
        below = [element, *above[: n - 1]]
        for mark in _tried(ancestor):
            yield from (f"{mark} {step}" for step in steps[:2])
            yield from (f"{mark} > {_path(below, positions)}" for positions in (0, n) if n <= _PATH_STEPS)
    if heading := next((ancestor for ancestor in above[:2] if ancestor.tag in HEADINGS), None):
        yield from (f"{heading.tag} {tag}", f"{ANY_HEADING} {tag}")


def _path(chain: list[Element], positions: int) -> str:
    """The steps down to the first element of a chain. The innermost `positions` have their position too."""
    steps = [nth_step(element) if n < positions else tag_of(element) for n, element in enumerate(chain)]
    return " > ".join(reversed(steps))
