"""Pattern format 1, converted on load. Its paths of tags become selectors, and its marks a layout."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Final

import msgspec
from msgspec import Meta, Struct

from gleanery.templates.selectors import class_selectors, quoted

_LAYOUTS: Final = {"cell beside value": "cells", "cell above value": "header"}
_TAG: Final = re.compile(r"[A-Za-z][\w-]*")


class _Part(Struct):
    labels: list[str]
    marks: list[str]
    anchors: dict[str, Annotated[int, Meta(ge=0)]]


class _Rule(Struct):
    main: _Part
    names: list[str]
    extras: list[_Part] = []
    furniture: list[str] = []
    given: list[list[str]] = []
    embedded: bool = False


def converted(saved: Mapping[str, Any]) -> dict[str, Any]:
    """Today's rule for a saved one, as plain data."""
    old = msgspec.convert(saved, _Rule)
    return {
        "parts": [new for part in (old.main, *old.extras) for new in _parts(part, part is not old.main)],
        "names": list(map(_source, old.names)),
        "omit": ", ".join(map(_selector, old.furniture)),
        "given": old.given,
        "embedded": old.embedded,
    }


def _parts(part: _Part, further: bool) -> Iterator[dict[str, Any]]:
    selector = ", ".join(" > ".join(map(_selector, path.split(">"))) for path in part.anchors)
    for layout in dict.fromkeys(map(_layout, part.marks)) if selector else ():
        yield {"layout": layout, "selector": selector, "labels": part.labels, "further": further}


def _layout(mark: str) -> str:
    return _LAYOUTS.get(mark, "cells" if re.match(r"t[hd]\b", mark) and " " not in mark else "text")


def _source(source: str) -> str:
    kind, _, rest = source.partition(" ")
    if kind == "text":
        return f"text {_selector(rest)}"
    return f"heading {_selector(source)}" if re.match(r"h\d", kind) else source


def _selector(step: str) -> str:
    """CSS for a step such as `div#info.by.@author`, where `@` marks an `itemprop`."""
    tag, *marks = re.split(r"(?=[.#])", step)
    found = [tag if _TAG.fullmatch(tag) else "*"]
    for mark in marks:
        if mark.startswith(".@"):
            found.append(f"[itemprop~={quoted(mark[2:])}]")
        else:
            found += [f"[id={quoted(mark[1:])}]"] if mark[0] == "#" else class_selectors(mark[1:])
    return "".join(found)
