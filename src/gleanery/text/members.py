"""The one splitter: from a text that is a list to its members."""

import re
from collections.abc import Collection, Iterator
from typing import Final

from gleanery.text.fold import fold
from gleanery.text.languages.lists import CONJUNCTIONS, NAME_SUFFIXES

LINE: Final = "line"
AND: Final = "and"
MARKUP: Final = "markup"
"""Any separator at the edge of an element, as between links, or a gap between two elements."""
PLAIN: Final = (LINE, MARKUP, "、")
"""The separators that seldom stand inside a name."""
DOUBTFUL: Final = (",", AND, "/", "|", "·", ";")
"""These often do: "Washington, D.C.", "Trinidad and Tobago"."""

_WORDS: Final = "|".join(word if word > "\u2e80" else f"(?<= ){word}(?= )" for word in CONJUNCTIONS)
_SEPARATOR: Final = re.compile(
    rf"(?P<line> *[,;]?\n)|(?P<and>(?:,| )? ?(?:(?<= )&(?= )|{_WORDS}) ?)"
    r"| ?(?P<mark>[,;](?!\d)|(?<!\S)[/|·•](?!\S)|[、，；]) ?|(?P<space> )"
)
_SAME_MARK: Final = {"，": ",", "；": ";", "•": "·"}


def split(text: str, separators: Collection[str], edges: Collection[int] = ()) -> list[str]:
    """The members of a list. `edges` has the offsets at which inline elements start or end."""
    members, start = [], 0
    for names, first, past in _separators(text, edges):
        if any(name in separators for name in names):
            members.append(text[start:first])
            start = past
    return [*members, text[start:]]


def separators_in(text: str, edges: Collection[int] = ()) -> set[str]:
    """The separators that a text has."""
    return {name for names, _, _ in _separators(text, edges) for name in names}


def _separators(text: str, edges: Collection[int]) -> Iterator[tuple[list[str], int, int]]:
    """Each separator's names, start and end. None stands inside brackets, or before a suffix such as "Jr."."""
    for found in _SEPARATOR.finditer(text):
        first, past = found.span()
        kind = found.lastgroup
        if kind == "space" and not (first in edges and past in edges and text[past : past + 1] not in "(["):
            continue
        if kind != LINE and text.count("(", 0, first) > text.count(")", 0, first):
            continue
        name = _SAME_MARK.get(found["mark"], found["mark"]) if kind == "mark" else kind or ""
        if name == "," and fold(re.split(r"[,;\n]", text[past : past + 12])[0]) in NAME_SUFFIXES:
            continue
        is_at_edge = kind != LINE and (first in edges or past in edges)
        yield [name, *[MARKUP] * is_at_edge], first, past
