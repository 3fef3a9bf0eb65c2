"""The text of some nodes as a reader sees it, and the text on either side of them."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Final, NamedTuple

from turbohtml import Element, Node, Text

from gleanery.page.styles import strikes
from gleanery.page.view import Page, Span, holder
from gleanery.text.vocabularies import BLOCK_TAGS

_EDGE: Final = "\x1f"
_BREAK: Final = "\x1e"
_RAISED: Final = "\ufdd0"
"""A noncharacter, which no text has."""
_INVISIBLE: Final = re.compile(
    "[\0-\x08\x0e-\x1d\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
)
_GAP: Final = re.compile(r"[\s\x1e\x1f]{2,}|[^\S \x1f]")
_CURRENCY: Final = r"(?:[$¢-¥₠-₿]|\b(?:[A-Z]{3}|[Ll]ei|kr|zł|Kč|Ft)\b)"
_CENTS: Final = re.compile(r"(?<![\d.,])(\d(?:[\d.,]*\d)?)(?:\x1f+ ?\ufdd0|\x1f\x1f+|\x1f(?=\d\d\x1f))(\d\d)(?![\d.,])")
_HAS_CURRENCY: Final = re.compile(_CURRENCY)
_POWER: Final = re.compile(r"\ufdd0([-−]?\d+)(?=\x1f)")
_SUPERSCRIPTS: Final = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_ABUTTING: Final = re.compile(r"(?<=[^\W\u2e80-\uffff])\x1f\x1f+(?=[^\W\u2e80-\uffff])")
_FOOTNOTE: Final = re.compile(r"\s*(?:[\[*†‡]|[a-z]\s*$)")


class Shown(NamedTuple):
    """A text with a newline for each line break, and the offsets at which inline elements start or end."""

    text: str
    edges: tuple[int, ...] = ()


def shown(page: Page, span: Span, omit: str = "") -> Shown:
    """As `shown_without`, but if what matches `omit` is all that there is, that is the text."""
    found = shown_without(page, span, omit)
    return shown_without(page, span, "") if omit and not found.text else found


def shown_without(page: Page, span: Span, omit: str) -> Shown:
    """The text of some nodes, without what is hidden or struck out inside them, or matches the selector `omit`."""
    if len(span) == 1 and (type(node := span[0]) is Text or (len(node) == 1 and type(node[0]) is Text)):
        return plain(node.text)
    parts: list[str] = []
    _collect(page, span[0] if len(span) == 1 else span, omit, parts)
    return _tidy("".join(parts))


def plain(text: str) -> Shown:
    """A text that has no markup in it."""
    return Shown(" ".join((text if text.isprintable() else _INVISIBLE.sub("", text)).split()))


def _collect(page: Page, nodes: Node | Span, omit: str, parts: list[str]) -> None:
    for node in nodes:
        if type(node) is Text:
            parts.append(node.data)
        elif type(node) is Element:
            tag = node.tag
            if tag == "br":
                parts.append(_BREAK)
            elif tag != "wbr" and not (page.hides(node) or _is_aside(node, tag) or (omit and node.matches(omit))):
                mark = _BREAK if tag in BLOCK_TAGS else _EDGE
                parts.append(mark + _RAISED if tag == "sup" else mark)
                start = len(parts)
                _collect(page, node, omit, parts)
                # Elements that end together have one edge, so that a plural's "s" stays with its word.
                if len(parts) == start or parts[-1] != mark:
                    parts.append(mark)


def _is_aside(element: Element, tag: str) -> bool:
    """A footnote mark, a permalink sign, or what is struck out."""
    if tag == "sup":
        return bool(_FOOTNOTE.match(element.text) or element.select_one("a[href]"))
    if tag == "a" and "#" in (element.attr("href") or "") and len(sign := element.text.strip()) == 1:
        return not sign.isalnum()
    return strikes(element)


def _tidy(marked: str) -> Shown:
    marked = _GAP.sub(_one_gap, _INVISIBLE.sub("", marked))
    if _EDGE not in marked:
        return Shown(marked.strip())
    if _HAS_CURRENCY.search(marked):
        marked = _CENTS.sub(lambda m: f"{m[1]}{',' if '.' in m[1] else '.'}{m[2]}", marked)
    if _RAISED in marked:
        marked = _POWER.sub(lambda m: m[1].translate(_SUPERSCRIPTS), marked).replace(_RAISED, "")
    # Two elements with nothing between them are set apart by a style sheet.
    pieces = _ABUTTING.sub(f"{_EDGE} {_EDGE}", marked).strip(f" \n{_EDGE}").split(_EDGE)
    return Shown("".join(pieces), tuple(dict.fromkeys(accumulate(map(len, pieces[:-1])))))


def _one_gap(gap: re.Match[str]) -> str:
    text = gap[0]
    if _BREAK in text:
        return "\n"
    if not text.strip(_EDGE):
        return text
    return f"{_EDGE * text.startswith(_EDGE)} {_EDGE * (_EDGE in text[1:])}"


def texts_beside(page: Page, node: Node, forward: bool, limit: Node | None = None) -> Iterator[Text]:
    """The visible texts before or after a node, the nearest first, that are inside `limit`."""
    hidden = page.hidden_by(holder(node))
    current: Node | None = node
    while current is not None and current is not limit:
        for sibling in current.next_siblings if forward else current.previous_siblings:
            for text in _texts_in(sibling, forward):
                by = page.hidden_by(holder(text))
                if by is None or by is hidden:
                    yield text
        current = current.parent


def _texts_in(node: Node, forward: bool) -> Iterator[Text]:
    if type(node) is Text:
        if not node.data.isspace():
            yield node
    elif type(node) is Element:
        for child in node if forward else reversed(node.children):
            yield from _texts_in(child, forward)
