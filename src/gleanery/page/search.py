"""Finding where a page has a value that a person typed, whatever its case, accents, spacing or markup."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice
from typing import Final, NamedTuple
from urllib.parse import unquote

from turbohtml import Element, Text

from gleanery.corpus.page import resolve
from gleanery.page.attributes import attributes
from gleanery.page.view import Page, ancestors, holder, text_nodes
from gleanery.text.fold import fold, squash
from gleanery.text.values import readings

MAX_OCCURRENCES: Final = 300
"""Of one value on one page. A small number is all over a long table."""
_ENDS: Final = 24
"""A long value is found by so many letters at each end, so that a footnote in it does no harm."""
_NO_TEXT: Final = frozenset(("script", "style"))
_ADDRESS: Final = re.compile(r"\S*/\S*/\S*")
"""A name in an address is spelled for machines."""
_INSIDE_A_WORD: Final = re.compile(r"\d\d|[^\W\d\u2e80-\uffff]{2}")
_SCHEME: Final = re.compile(r"^(?:[a-z]+:)?(?://)?(?:www\.)?|/?(?:#.*)?$")


class Occurrence(NamedTuple):
    """A place where a page has a value."""

    element: Element
    """The smallest that holds all of it."""
    whole: bool
    """Whether the text nodes or the attribute that it is in hold nothing else."""
    start: Text | None = None
    attribute: str = ""
    opens: bool = True
    """Whether it is at the start of its text node."""


class _Index:
    """Texts, folded and joined, so that one search covers them all."""

    def __init__(self, texts: list[str]) -> None:
        self.texts = texts
        folded = [f"{text} " if text else "" for text in map(_folded, texts)]
        self.starts = [0, *accumulate(map(len, folded))]
        self.text = "".join(folded)

    def find(self, value: str) -> Iterator[tuple[int, int, bool, bool]]:
        """The first and last text of each occurrence, whether it is all of those, and whether it opens them."""
        found = False
        for start, end in islice(_spans(self.text, value), MAX_OCCURRENCES):
            first, last = bisect_right(self.starts, start) - 1, bisect_right(self.starts, end - 1) - 1
            found = True
            yield (
                first,
                last,
                self.starts[first] == start and self.starts[last + 1] == end + 1,
                self.starts[first] == start,
            )
        if (wanted := readings(value)) and not (found and value.isdecimal()):
            letters = squash(value)
            for n, text in enumerate(self.texts):
                if (stripped := text.strip()) and not wanted.isdisjoint(readings(stripped)) and squash(text) != letters:
                    yield n, n, True, True


_folded = lru_cache(maxsize=2**15)(fold)


@lru_cache(maxsize=2**10)
def _spaced(letters: str) -> re.Pattern[str]:
    return re.compile(" ?".join(map(re.escape, letters)))


def _runs_on(folded: str, offset: int) -> bool:
    """Whether a word or a number goes on across an offset. A script without spaces has no such ends to go by."""
    return offset > 0 and _INSIDE_A_WORD.match(folded, offset - 1) is not None


def _found(folded: str, letters: str, opens: bool, closes: bool, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The letters with any spaces between them, where they open or close a word as asked."""
    while match := _spaced(letters).search(folded, start, end):
        if (opens and _runs_on(folded, match.start())) or (closes and _runs_on(folded, match.end())):
            start = match.start() + 1
        else:
            yield match.span()
            start = match.end()


def _spans(folded: str, value: str) -> Iterator[tuple[int, int]]:
    letters = squash(value)
    if len(letters) <= 2 * _ENDS:
        yield from _found(folded, letters, True, True, 0, len(folded)) if letters else ()
        return
    for start, _ in _found(folded, letters[:_ENDS], True, False, 0, len(folded)):
        earliest, latest = start + len(letters) - _ENDS, start + 2 * len(letters)
        if tail := next(_found(folded, letters[-_ENDS:], False, True, earliest, latest), None):
            yield start, tail[1]


def spans_in(text: str, value: str) -> Iterator[tuple[int, int]]:
    """Where a text has a value, with the punctuation that the value has at its own ends."""
    if not squash(value):
        yield from (match.span() for match in re.finditer(re.escape(value), text))
        return
    folded = [_folded(character) or " " * (not "\u0300" <= character <= "\u036f") for character in text]
    origin = [n for n, letters in enumerate(folded) for _ in letters]
    spaced = "".join(folded)
    kept = [n for n, letter in enumerate(spaced) if letter != " " or (n and spaced[n - 1] != " ")]
    before, after = (len(marks[0]) if marks else 0 for marks in (re.match(r"\W+", value), re.search(r"\W+$", value)))
    for first, past in _spans("".join(spaced[n] for n in kept), value):
        start, end = origin[kept[first]], origin[kept[past - 1]] + 1
        opening, closing = (
            re.search(r"[^\w\n]*$", text[max(0, start - before) : start]),
            re.match(r"[^\w\n]*", text[end:]),
        )
        start -= len(opening[0].lstrip()) if opening else 0
        yield start, end + len(closing[0][:after].rstrip()) if closing else end


def plain_address(address: str) -> str:
    """An address without what people leave out: the scheme, `www.`, the last slash and the fragment."""
    return _SCHEME.sub("", unquote(address.strip()).lower())


def _text_index(page: Page, root: Element) -> tuple[list[Text], _Index]:
    nodes = [node for node in text_nodes(root) if holder(node).tag not in _NO_TEXT]
    # Hidden texts go last, so that one inside a value does not break it in two.
    nodes.sort(key=lambda node: page.hidden_by(holder(node)) is not None)
    return nodes, _Index([node.data for node in nodes])


def _attributes_with(page: Page, text: str) -> list[tuple[Element, str, str]]:
    """The attributes of the elements that have the text's longest plain word in one. The parser searches for it."""
    word = max(re.findall(r"[A-Za-z0-9]+", text) or re.findall(r"\w+", text), key=len, default="")
    # A word has no quotes to escape.
    tests = (f"contains(., '{one}')" for one in dict.fromkeys((word, word.lower(), word.capitalize())))
    having = page.root.xpath(f".//*[@*[{' or '.join(tests)}]]")
    elements = (
        [node for node in having if type(node) is Element][: 10 * MAX_OCCURRENCES] if isinstance(having, list) else []
    )
    return [(element, name, value) for element in elements for name, value in attributes(element)]


def in_text(page: Page, value: str, embedded: bool = False) -> list[Occurrence]:
    """Where the page's text, or its embedded data, has a value."""
    nodes, index = page.once(_text_index, page.embedded if embedded else page.root)
    if not squash(value):
        return [Occurrence(holder(node), True, node) for node in nodes if node.data.strip() == value][:MAX_OCCURRENCES]
    return [
        Occurrence(_around(nodes[a], nodes[b]), whole, nodes[a], opens=opens)
        for a, b, whole, opens in index.find(value)
    ]


def in_attributes(page: Page, value: str) -> list[Occurrence]:
    """Where the page's attributes have a value."""
    entries = [entry for entry in _attributes_with(page, value) if entry[1] not in ("href", "image", "style", "srcset")]
    index = _Index([text for _, _, text in entries])
    found = ((entries[first], whole) for first, last, whole, _ in index.find(value) if first == last)
    return [
        Occurrence(element, whole, attribute=name)
        for (element, name, text), whole in found
        if whole or not _ADDRESS.fullmatch(text)
    ]


def as_address(page: Page, value: str) -> list[Occurrence]:
    """Where the page's attributes have an address, whole or as the page writes it."""
    wanted = plain_address(value)
    end = re.split(r"[/?]", wanted)[-1]
    return [
        Occurrence(element, True, attribute=name)
        for element, name, text in _attributes_with(
            page, re.split(r"[/?]", value.partition("#")[0].rstrip("/"))[-1].partition("%")[0]
        )
        if end in unquote(text).lower()
        and wanted in (plain_address(text), plain_address(resolve(page.info.base, text)))
    ]


def _around(first: Text, last: Text) -> Element:
    if first is last:
        return holder(first)
    holding = set(ancestors(last))
    return next(element for element in ancestors(first) if element in holding)
