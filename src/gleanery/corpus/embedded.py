"""Embedded data: JSON-LD, microdata and OpenGraph, laid out as definition lists so that every miner can read it.

Each item becomes `<embedded-data class="TYPE"><dl>`, with a `dt` for each property and a `dd` for each of its values.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from html import escape, unescape
from typing import Any

from turbohtml import Document, Element
from turbohtml.extract import MicrodataItem

_FORMATTING = re.compile(r"</?(?:a|b|em|i|span|strong|u)(?: [^<>]*)?>")
"""Tags that an editor left in a value."""
MAX_NESTING = 12
"""A web application's state has its records some eight levels down."""

_NAMING = frozenset(("name", "url", "sameAs"))
_FEW_PARTS = 3
"""More nested items than this under one property are a list of other things, such as reviews."""
_NESTED = (dict, list, MicrodataItem)
_JSON_START = re.compile(r"\{|(?<!CDATA)\[\s*\{")
_ASSIGNED = re.compile(r'[=(]\s*(?=(?:\[\s*)?\{\s*")')
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
"""Numbers stay as written: 12.50 is not 12.5."""


def embedded_items(document: Document) -> list[Element]:
    """An element for each item that the page embeds."""
    items: list[Any] = [*_json_ld(document)]
    if document.select_one("[itemscope]"):
        with suppress(RecursionError, ValueError):
            items += document.microdata()
    items.append({"@type": "OpenGraph", **document.opengraph()})
    return [element for item in items for element in _lay_out(item, 0)]


def script_items(document: Document) -> list[Element]:
    """An element for each object in the page's other JSON: a script of that type, or a value that a script assigns."""
    items: list[Any] = []
    for script in document.select("script:not([src], [type*='ld+json' i])"):
        text, end = script.text, 0
        starts = [0] if "json" in (script.attr("type") or "") else [m.end() for m in _ASSIGNED.finditer(text)]
        for start in starts:
            if start >= end:
                item, end = _decoded(text, start)
                items.append(item)
    return [element for item in items for element in _lay_out(item, 0, is_linked_data=False)]


def _json_ld(document: Document) -> Iterator[Any]:
    return (_decoded(script.text, 0)[0] for script in document.select('script[type="application/ld+json" i]'))


def _decoded(text: str, start: int) -> tuple[Any, int]:
    """The first JSON value from `start`, and its end. Scripts wrap it in comments, or end it with a semicolon."""
    opening = _JSON_START.search(text, start)
    try:
        return _DECODER.raw_decode(text, opening.start() if opening else start)
    except ValueError, RecursionError:
        return None, start


def _properties(item: Any) -> Mapping[str, Any]:
    if isinstance(item, MicrodataItem):
        return {"@type": (item.type or "").rpartition("/")[2], **item.properties}
    return item if isinstance(item, dict) else {}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str | None:
    """A plain value, or the name of an item that stands as a value."""
    if isinstance(value, str):
        return _FORMATTING.sub("", value) if "</" in value else value
    inner = _properties(value)
    value = next(iter(_listed(inner.get("name") or inner.get("@value"))), None) if inner else value
    return json.dumps(value) if isinstance(value, bool) else value if isinstance(value, str) else None


def _whole(text: str) -> str:
    """JSON can spell half a character, as in a text cut in the middle of an emoji. That cannot be stored."""
    return text.encode(errors="ignore").decode()


def _lay_out(item: Any, depth: int, is_linked_data: bool = True, under: str = "") -> Iterator[Element]:
    """The item, then those inside it that say more than a name. One with no type has the key that it is `under`."""
    if depth > MAX_NESTING:
        return
    properties = _properties(item)
    facts = _facts(item)
    says_more = depth == 0 or not is_linked_data or not facts.keys() <= _NAMING
    if says_more and (entries := "".join(_entries(facts | _parts(facts)))):
        kind = " ".join(t for t in _listed(properties.get("@type")) if isinstance(t, str))
        element = Element("embedded-data", {"class": _whole(kind if is_linked_data else under)})
        element.attrs["role"] = "part" if under else "item"
        element.set_inner_html(f"<dl>{_whole(entries)}</dl>")
        yield element
    inside = [(under, value) for value in (item if isinstance(item, list) else _listed(properties.get("@graph")))]
    for key, value in (*inside, *((key, value) for key, values in facts.items() for value in values)):
        if isinstance(value, _NESTED):
            yield from _lay_out(value, depth + 1, is_linked_data, key)


def _facts(item: Any) -> dict[str, list[Any]]:
    return {name: _listed(value) for name, value in _properties(item).items() if not name.startswith("@")}


def _parts(facts: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
    """The properties of nested items that have no name of their own, such as `offers.price`. They are the thing's."""
    found: dict[str, list[Any]] = {}
    for name, values in facts.items():
        if len(values) <= _FEW_PARTS:
            for value in values:
                for inner, texts in _facts(value).items() if _text(value) is None else ():
                    found.setdefault(f"{name}.{inner}", []).extend(texts)
    return found


def _entries(facts: Mapping[str, list[Any]]) -> Iterator[str]:
    for name, values in facts.items():
        # Pages escape the texts in their JSON as if it were HTML.
        texts = [escape(unescape(text), quote=False) for text in map(_text, values) if text and not text.isspace()]
        if texts:
            yield f"<dt>{escape(name, quote=False)}<dd>{'<dd>'.join(dict.fromkeys(texts))}"
