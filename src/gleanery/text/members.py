"""The one splitter: from a text that is a list to its members."""

import re
from collections.abc import Collection, Iterator
from typing import Final

from gleanery.text.fold import fold
from gleanery.text.languages.lists import CONJUNCTIONS, NAME_SUFFIXES

LINE: Final = "line"
AND: Final = "and"
SPACE: Final = "space"
"""Between two elements."""
MARKUP: Final = "markup"
"""Any separator at the edge of an element, as between links, or a gap between two elements."""
PLAIN: Final = (LINE, MARKUP, "、")
"""The separators that seldom stand inside a name."""
DOUBTFUL: Final = (",", AND, "/", "|", "·", ";")
"""These often do: "Washington, D.C.", "Trinidad and Tobago"."""

_WORDS: Final = "|".join(word if word > "\u2e80" else f"(?<= ){word}(?= )" for word in CONJUNCTIONS)
_LINE: Final = re.compile(r" *[,;]?\n")
_SEPARATOR: Final = re.compile(
    r"(?![a-zA-Z\d](?<! .))"  # No separator starts inside a word, and saying so first makes the search quick.
    rf"(?:(?P<line>{_LINE.pattern})|(?P<and>(?:,| )? ?(?:(?<= )&(?= )|{_WORDS}) ?)"
    r"| ?(?P<mark>[,;](?!\d)|(?<!\S)[/|·•](?!\S)|[、，；]) ?)"
)
_GAP: Final = re.compile(r" [^(\[]")
_SAME_MARK: Final = {"，": ",", "；": ";", "•": "·"}


def split(text: str, separators: Collection[str], edges: Collection[int] = ()) -> list[str]:
    """The members of a list. `edges` has the offsets at which inline elements start or end."""
    if set(separators) == {LINE}:
        return _LINE.split(text)
    if not edges and "\n" not in text and "、" not in text and all(name in PLAIN for name in separators):
        return [text]  # As most texts are.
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
    edges = set(edges)
    marks = [(*found.span(), found["mark"] or found.lastgroup or "") for found in _SEPARATOR.finditer(text)]
    gaps = [(at, at + 1, SPACE) for at in edges if at + 1 in edges and _GAP.match(text, at) and at >= 0]
    end, has_brackets = 0, "(" in text
    for first, past, kind in sorted((*marks, *gaps), key=lambda found: (found[0], -found[1])):
        if first < end:
            continue
        end, name = past, _SAME_MARK.get(kind, kind)
        if has_brackets and name != LINE and text.count("(", 0, first) > text.count(")", 0, first):
            continue
        if name == "," and fold(re.split(r"[,;\n]", text[past : past + 12])[0]) in NAME_SUFFIXES:
            continue
        is_at_edge = name != LINE and (first in edges or past in edges)
        yield [name, *[MARKUP] * is_at_edge], first, past
