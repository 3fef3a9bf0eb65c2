"""Baselines: what a wrapper's items and fields were like when it was saved, so that a later change can be seen."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice, takewhile
from math import sqrt
from statistics import fmean, mode
from typing import Final, Self

from msgspec import Struct
from rapidfuzz import fuzz
from turbohtml import Element, Node, Text

from gleanery.page.labels import label_key
from gleanery.page.text import texts_beside
from gleanery.page.view import Span, ancestors, holder, is_inside, text_nodes
from gleanery.sampling import staggered_sample
from gleanery.templates.alignment import AlignedField, align
from gleanery.templates.items import Item
from gleanery.templates.profiles import Profile
from gleanery.templates.selectors import classes_of, marks_of
from gleanery.templates.structure import overlap, usual
from gleanery.templates.wrappers import Match, Wrapper

SAMPLED_ITEMS: Final = 60
_DESCRIBED_ITEMS: Final = 16
"""Items whose markup is looked at. It varies far less than the values do."""
TELLING: Final = 3
"""Values, of which it can be said that they are missing or all the same."""
_OTHER_FIELDS: Final = 24
_TOKENS: Final = 12
_NO_WORDS: Final = 0.4
"""The weight of a word that all values are taken to have, so that words which a few share by chance count little."""
_TEXTS: Final = 60
"""At the start of an item."""
_ELEMENTS: Final = 1000
_TOKEN: Final = re.compile(r"[^\W\d]+|[^\w\s]")


class Values(Struct, frozen=True):
    """What some values look like."""

    profile: Profile
    tokens: dict[str, float]
    """The commonest words and signs, each with the share of the values that have it."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        """A word that only one value has is left out: it says nothing of the next."""
        counts = Counter(token for text in texts for token in dict.fromkeys(_TOKEN.findall(text[:200].casefold())))
        common = (entry for entry in counts.most_common(_TOKENS) if entry[1] > 1 or len(texts) == 1)
        return cls(Profile.of(texts), {token: round(count / len(texts), 2) for token, count in common})

    def likeness(self, other: Self) -> dict[str, float]:
        """In several respects, each from 0 to 1."""
        kinds, other_kinds = _shares(self.profile.kinds), _shares(other.profile.kinds)
        shared = sum(share * other.tokens.get(token, 0) for token, share in self.tokens.items())
        sizes = [_NO_WORDS + sum(share * share for share in one.tokens.values()) for one in (self, other)]
        shapes = self.profile.shapes or ("",)
        nearest = [max(fuzz.ratio(shape, own) for own in shapes) for shape in other.profile.shapes[:6]]
        return {
            "same kind": sum(min(share, other_kinds.get(kind, 0)) for kind, share in kinds.items()),
            "same shapes": fmean(nearest) / 100 if nearest else 0,
            "same size": self.profile.nearness(other.profile),
            "same words": (_NO_WORDS + shared) / sqrt(sizes[0] * sizes[1]),
        }

    def gained(self, later: Self) -> float:
        """The greatest rise of a token that nearly all of the later values have."""
        return max(
            (share - self.tokens.get(token, 0) for token, share in later.tokens.items() if share > 0.8), default=0
        )


def _shares(kinds: tuple[tuple[str, float], ...]) -> dict[str, float]:
    return {kind: weight / sum(weight for _, weight in kinds) for kind, weight in kinds}


class FieldSummary(Struct, frozen=True):
    """What tells one field from an item's others."""

    values: Values
    fill: float
    tag: str
    marks: tuple[str, ...]
    """Its element's classes and naming attributes."""
    around: tuple[str, ...]
    """The tags and marks of the nearest elements that it is in."""
    label: str
    """Its header, or else the text that stands before it in most items."""
    position: tuple[int, int]
    """How many of the item's texts stand before it, and after it."""
    evenness: float
    """The share of its values that stand at the end of its commonest path of tags."""
    strays: float
    """The share of its values that have digits where most have none, or the reverse."""

    @classmethod
    def of(cls, field: AlignedField, items: Sequence[Item]) -> Self:
        """Of a field that has some values."""
        filled = staggered_sample([pair for pair in zip(items, field.spans, strict=True) if pair[1]], _DESCRIBED_ITEMS)
        elements = [holder(span[0]) for _, span in filled]
        above = (
            islice(takewhile(lambda e: e is not item.limit, ancestors(element)), 3)  # noqa: B023
            for (item, _), element in zip(filled, elements, strict=True)
        )
        paths = Counter(tuple(e.tag for e in islice(ancestors(span[0]), 4)) for span in field.spans if span)
        texts = [" ".join(cell) for cell in field.cells if cell]
        kinds = Counter(any(map(str.isdigit, text)) for text in texts)
        return cls(
            Values.of(texts),
            round(field.fill, 2),
            mode(element.tag for element in elements),
            _usual(map(marks_of, elements)),
            _usual([mark for e in own for mark in (e.tag, *marks_of(e))] for own in above),
            "".join(_usual([_label(item, span)] for item, span in filled)),
            mode(_position(item, span) for item, span in filled),
            round(max(paths.values()) / paths.total(), 2),
            round(1 - max(kinds.values()) / len(texts), 2),
        )


class Layout(Struct, frozen=True):
    """How most of a template's items are built."""

    parts: tuple[str, ...]
    """What nearly all of them have: classes, labels, and elements inside or after others."""
    texts: int
    is_even: bool
    """Whether nearly all have that many texts, so that a further one shifts the others."""
    tag: str

    @classmethod
    def of(cls, items: Sequence[Item], share: float = 0.9) -> Self:
        """With the parts that more than `share` of the items have."""
        some = staggered_sample(items, _DESCRIBED_ITEMS)
        [(texts, count)] = Counter(len(_holders(item)) for item in some).most_common(1)
        tag = mode(item.element.tag for item in some)
        return cls(_usual(map(_parts, some), share), texts, count > 0.8 * len(some), tag)

    def likeness(self, other: Self) -> float:
        """From 0 to 1, by what stays when classes are renamed."""
        tags = (frozenset(part for part in one.parts if ">" in part) for one in (self, other))
        return overlap(*tags) * (1 + min(self.texts, other.texts)) / (1 + max(self.texts, other.texts))


class Baseline(Struct, frozen=True):
    """What a wrapper read on a sample of its pages."""

    layout: Layout
    columns: tuple[FieldSummary | None, ...]
    others: tuple[FieldSummary, ...]
    """The fields that are no column. When a column's field is gone, these are what it could be mistaken for."""
    share: float
    """Of its sites' pages, those that it read."""


def read_match(match: Match, items: Sequence[Item]) -> AlignedField:
    """What a column has in each item."""
    cells, spans = zip(*map(match.read, items), strict=True)
    return AlignedField(match.fields[0], cells, spans)


def baseline_of(wrapper: Wrapper, items: Sequence[Item], share: float) -> Baseline:
    """Of items that the wrapper reads as rows."""
    layout = Layout.of(items)
    columns = [match and read_match(match, items) for match in wrapper.matches]
    placed = [column for column in columns if column and any(column.cells)]
    others = [
        field
        for field in align(items, wrapper.template.is_list)
        if field.fill > 0.3 and not any(is_nested(field, column) for column in placed)
    ]

    def distance(field: AlignedField) -> int:
        page, element = items[field.first].page, holder(field.spans[field.first][0])
        spans = filter(None, (column.spans[field.first] for column in placed))
        return min((abs(page.position(element) - page.position(holder(span[0]))) for span in spans), default=_ELEMENTS)

    return Baseline(
        layout,
        tuple(FieldSummary.of(column, items) if column and any(column.cells) else None for column in columns),
        tuple(FieldSummary.of(field, items) for field in sorted(others, key=distance)[:_OTHER_FIELDS]),
        round(share, 2),
    )


def is_nested(one: AlignedField, other: AlignedField) -> bool:
    """Whether two fields are mostly in the same nodes, or one inside the other."""
    pairs = [(a[0], b[0]) for a, b in zip(one.spans, other.spans, strict=True) if a and b]
    is_same_source = one.field.locator.attribute == other.field.locator.attribute
    return is_same_source and 2 * sum(is_inside(a, b) or is_inside(b, a) for a, b in pairs) > len(pairs)


def _usual(sets: Iterable[Iterable[str]], share: float = 0.5) -> tuple[str, ...]:
    return tuple(sorted(usual(list(map(frozenset, sets)), share)))


def _label(item: Item, span: Span) -> str:
    cell = holder(span[0]).closest("td, th")
    if cell is not None and cell in item.cells[: len(item.headers)]:
        return label_key(item.headers[item.cells.index(cell)])
    before = next(texts_beside(item.page, span[0], False, item.limit), None)
    return label_key(before.data) if before is not None else ""


def _texts(item: Item) -> list[Text]:
    return list(islice((text for node in item.nodes for text in text_nodes(node)), _TEXTS))


def _holders(item: Item) -> list[Node | None]:
    """Texts are counted by their elements, since the search for labels cuts some text nodes in two."""
    return list(dict.fromkeys(text.parent for text in _texts(item)))


def _position(item: Item, span: Span) -> tuple[int, int]:
    holders, first = _holders(item), next(text_nodes(span[0]), span[0]).parent
    return (holders.index(first), len(holders) - 1 - holders.index(first)) if first in holders else (-1, -1)


def _parts(item: Item) -> Iterable[str]:
    elements = (e for node in item.nodes if type(node) is Element for e in chain((node,), node.iter_elements()))
    for element in islice(elements, _ELEMENTS):
        yield f"{element.parent.tag if type(element.parent) is Element else ''}>{element.tag}"
        yield from classes_of(element)
        before = next((node for node in element.previous_siblings if type(node) is Element), None)
        if before is not None and element not in item.nodes:
            yield "+".join(one.tag + "".join(classes_of(one)[-1:]) for one in (before, element))
    yield from (f"“{key}”" for text in _texts(item) if (key := label_key(text.data.partition(":")[0])))
    yield from (f"“{label_key(header)}” {n}" for n, header in enumerate(item.headers))
