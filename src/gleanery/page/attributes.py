"""Values that an element keeps in its attributes."""

import re
from collections.abc import Iterator
from typing import Final

from turbohtml import Element

from gleanery.text.vocabularies import LAZY_IMAGE

IMAGE: Final = "image"
"""Stands for whichever attribute holds the address of an element's picture."""

_CANDIDATE: Final = re.compile(r"([^\s,]\S*?)(?:\s+([\d.]+)[wx])?\s*(?:,\s|,(?<=[wx],)|$)")
_BACKGROUND: Final = re.compile(r"""url\(\s*['"]?([^'")]+)""")
_NO_VALUE: Final = re.compile(r"on[a-z]+|d|points|viewBox|transform|sizes|xmlns.*|src|data-reactid")
_LONGEST: Final = 5000


def attribute(element: Element, name: str) -> str:
    """The attribute's value, or "". Of a `srcset` it is the largest picture."""
    if name == IMAGE:
        lazy = (element.attr(other) for other in element.attrs if LAZY_IMAGE.fullmatch(other))
        background = _BACKGROUND.findall(element.attr("style") or "")
        return next((a for a in (*lazy, element.attr("src"), *background) if a and not a.startswith("data:")), "")
    value = element.attr(name) or ""
    if name.endswith("srcset"):
        lazy_value = element.attr(f"data-{name}") or value
        return str(max(_CANDIDATE.findall(lazy_value), key=_size, default=[""])[0])
    return value


def _size(candidate: tuple[str, str]) -> int:
    return int(candidate[1].partition(".")[0] or 1)


def attributes(element: Element) -> Iterator[tuple[str, str]]:
    """The name and value of each attribute that could hold a value."""
    names = list(element.attrs)
    for name in names:
        if not _NO_VALUE.fullmatch(name) and 0 < len(value := attribute(element, name)) <= _LONGEST:
            yield name, value
    if (element.tag == "img" or "src" in names or "style" in names) and (address := attribute(element, IMAGE)):
        yield IMAGE, address
