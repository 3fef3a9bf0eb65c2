"""Cuts: how a value is taken out of a longer text, such as "2008" out of "Penguin / 2008 / Hardcover"."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Final

from msgspec import Struct

from gleanery.page.text import Shown
from gleanery.text.members import split

NOTES: Final = "span[class], div[class], small, button"
"""What a page adds to a value now and then, such as a badge."""
EDGE: Final = "<>"
"""The delimiter that stands for the start or end of an inline element."""
NUMBER: Final = "<9>"
"""The delimiter that stands for a number."""

_TOKEN: Final = re.compile(r"[^\W\d]+|\d+| +|[^\w ]")
_SHAPE_TOKEN: Final = re.compile(r"\d(?:[\d.,]| (?=\d{3}\b))*(?<=\d)|[^\W\d]+|\s+|.")
_NUMBER: Final = r"\d(?:(?:[\d.,]| (?=\d{3}\b))*\d)?"
_WORD: Final = r"[^\W\d]+(?:[-'’][^\W\d]+)*"
_LONGEST_DELIMITER: Final = 6
"""In tokens: ", directed by " has six."""
_MARKS: Final = ":：,|│·•、，-–—/"
_LOOSE_ENDS: Final = re.compile(r"^(?:[:：,|·•]|[-–—/] )\s*|\s*(?:[,|│·•、，]| [-–—/])$")
_ASIDES: Final = re.compile(r"(?:\s*(?:\([^()]*\)|（[^（）]*）|\[[^][]*\]))+$")


class Cut(Struct, frozen=True, cache_hash=True):
    """With nothing set, the value is the whole text. A count is from the start, or if negative from the end."""

    omit: str = ""
    """A selector for inner elements whose text is left out."""
    left: str = ""
    left_count: int = 1
    right: str = ""
    right_count: int = -1
    pattern: str = ""
    """A regular expression that the value matches, between the delimiters."""
    pattern_count: int = 1
    optional: bool = False
    """Whether a text without the left delimiter or the pattern is a value as it is. Without the right one, it is."""
    separators: tuple[str, ...] = ()
    """What parts the members of a list: see `text.members`."""
    asides: bool = False
    """Whether the members of a list lose the brackets at their ends."""
    member: str = ""
    """A regular expression for a list's further members. A remark that does not match it ends the list."""
    join: bool = False
    """Whether several elements make one text, as the paragraphs of a description do."""
    resolve: bool = False
    """Whether the value is an address, to be made whole."""

    @property
    def splits_a_name(self) -> bool:
        """Whether it cuts at what also stands inside names, such as a space."""
        words = self.right + self.left * self.optional
        return self.left == " " or self.right in (" ", "-", ".", ". ") or any(map(str.isalpha, words))

    def bounds(self, shown: Shown) -> tuple[int, int] | None:
        """Where the value starts and ends, if the text has one."""
        start, end = 0, len(shown.text)
        if self.left:
            left = _nth(_places(shown, self.left, 0), self.left_count)
            if left is None and not self.optional:
                return None
            start = left[1] if left else 0
        if self.right and (right := _nth(_places(shown, self.right, start + 1), self.right_count)):
            end = right[0]
        if self.pattern:
            matches = re.finditer(self.pattern, shown.text[start:end].replace("\n", " "))
            if found := _nth([match.span() for match in matches], self.pattern_count):
                return start + found[0], start + found[1]
            return (start, end) if self.optional else None
        return start, end

    def members(self, shown: Shown) -> list[str]:
        """The value, or each member of a list."""
        bounds = self.bounds(shown)
        if bounds is None:
            return []
        text = shown.text[bounds[0] : bounds[1]]
        pieces = split(text, self.separators, [edge - bounds[0] for edge in shown.edges]) if self.separators else [text]
        tidy = (_tidy(piece.replace("\n", " ").strip(), self.asides and len(pieces) > 1) for piece in pieces)
        return list(filter(None, tidy))


def _tidy(text: str, asides: bool) -> str:
    if text.strip(_MARKS) != text:
        text = _LOOSE_ENDS.sub("", text)
    return _ASIDES.sub("", text) if asides and text.endswith((")", "）", "]")) else text


def _places(shown: Shown, delimiter: str, start: int) -> list[tuple[int, int]]:
    if delimiter == EDGE:
        return [(edge, edge) for edge in _worded_edges(shown) if edge >= start]
    if delimiter == NUMBER:
        return [found.span() for found in re.finditer(_NUMBER, shown.text) if found.start() >= start]
    text = shown.text if delimiter == "\n" else shown.text.replace("\n", " ")
    found = []
    while (start := text.find(delimiter, start)) >= 0:
        found.append((start, start := start + len(delimiter)))
    return found


def _worded_edges(shown: Shown) -> Iterator[int]:
    """One edge for each gap between texts. The end of one element and the start of the next are one gap."""
    last = 0
    for edge in shown.edges:
        if shown.text[last:edge].strip():
            yield edge
        last = edge


def _nth(places: list[tuple[int, int]], count: int) -> tuple[int, int] | None:
    return places[count - (count > 0)] if len(places) >= abs(count) else None


def cuts_for(shown: Shown, start: int, end: int) -> Iterator[Cut]:
    """The cuts by delimiters that could give this part of a text, the plainest first."""
    text = shown.text
    lefts = _counted(shown, _delimiters(text[:start], True), start, True) if text[:start].strip() else [("", 1)]
    rights = _counted(shown, _delimiters(text[end:], False), end, False, start) if text[end:].strip() else [("", -1)]
    for (left, left_count), (right, right_count) in product(lefts, rights):
        yield Cut(left=left, left_count=left_count, right=right, right_count=right_count)


def _delimiters(beside: str, is_left: bool) -> list[str]:
    """What could set a value apart from the text beside it: markup, or the nearest few tokens."""
    tokens = _TOKEN.findall(beside.replace("\n", " "))[:: -1 if is_left else 1][:_LONGEST_DELIMITER]
    found = []
    for size in range(1, len(tokens) + 1):
        if tokens[size - 1].isdigit():
            break
        found.append("".join(tokens[:size][:: -1 if is_left else 1]))
    # A delimiter is the shortest that has a mark, or one with a word, which may be a label.
    marked = [text for text in found if text.strip()]
    worded = [text for text in marked if any(map(str.isalpha, text))]
    return list(dict.fromkeys(["\n", *marked[:2], *worded[:1], *worded[-1:], EDGE, NUMBER, *found[:1]]))


def _counted(shown: Shown, delimiters: list[str], at: int, is_left: bool, start: int = -1) -> list[tuple[str, int]]:
    """Each delimiter that touches an offset, with its count from the start and from the end."""
    found = []
    for delimiter in delimiters:
        places = _places(shown, delimiter, start + 1)
        for n, (first, past) in enumerate(places):
            low, high = sorted((past if is_left else first, at))
            if not shown.text[low:high].strip():
                found += [(delimiter, n + 1), (delimiter, n - len(places))]
                break
    return found


def shape_pattern(values: Sequence[str]) -> str:
    """A regular expression for values with digits that look like these, or "" if they have too many words."""
    tokens = [_SHAPE_TOKEN.findall(value) for value in values]
    if not tokens or not all(any(t[0].isdigit() for t in own) and sum(t.isalpha() for t in own) <= 4 for own in tokens):
        return ""
    shared = set.intersection(*map(set, tokens))

    def general(token: str) -> str:
        if token[0].isdigit() or token.isspace():
            return _NUMBER if token[0].isdigit() else r"\s?"
        # A short word that all have is a unit or a currency. Others vary, as months do.
        return _WORD if token.isalpha() and (token not in shared or len(token) > 2) else re.escape(token)

    return "|".join(sorted({"".join(map(general, own)) for own in tokens}, key=lambda shape: (-len(shape), shape)))


def member_pattern(is_capitalised: bool, most_words: int) -> str:
    """A regular expression for texts that start as a column's names do, have no label, and are not much longer."""
    start = r"(?!\d|[a-z]+\b(?! [A-Z]))" if is_capitalised else ""
    return rf"{start}(?!.*: )\S+(?: \S+){{0,{most_words + 2}}}"
