"""Sites that share keys with the known rows and spell the values in their own way, as in another script.

The right field is the one whose texts group the keys as the known values do (the same director, the same string), or
else sound like the known values.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean
from typing import Final

from anyascii import anyascii
from msgspec.structs import replace
from rapidfuzz import fuzz

from gleanery.matching.seeds import Sample
from gleanery.page.view import holder
from gleanery.templates.alignment import AlignedField
from gleanery.templates.fields import Cells, Field
from gleanery.templates.profiles import Profile
from gleanery.templates.structure import context_of, usual
from gleanery.templates.wrappers import Match
from gleanery.text.fold import fold
from gleanery.text.keys import typed_key
from gleanery.text.members import PLAIN

MIN_KEYS: Final = 4
MIN_PAIRS: Final = 3
"""Pairs of keys that share a known value and a string. Fewer could be chance."""
GROUPING: Final = 0.75
"""The F1, over pairs of keys, from which two groupings are the same. Writers reach 0.5 against directors."""
SOUND: Final = 25
"""How much more, of 100, a field's texts must sound like their rows' values than like others, or like the keys."""


def respelled(sample: Sample, fields: Sequence[AlignedField], column: int, anchor: int) -> AlignedField | None:
    """The field that has the seeds' values of a column in another spelling."""

    def likeness(aligned: AlignedField) -> tuple[float, bool]:
        both = [(aligned.cells[n][0], s.cells) for n, s in sample.seeds.items() if aligned.cells[n] and s.cells[column]]
        is_full = len(both) >= max(MIN_KEYS, len(sample.seeds) / 2) and not aligned.field.locator.attribute
        return round(_likeness(both, column, anchor), 1) if is_full else 0, bool(aligned.label)

    best = max(fields, key=likeness, default=None)
    return best if best and likeness(best)[0] >= 1 else None


def match(aligned: AlignedField, sample: Sample) -> Match:
    """The match of such a field."""
    locator = aligned.field.locator
    contexts = [
        context_of(item.page, holder(span[0])) for item, span in zip(sample.items, aligned.spans, strict=True) if span
    ]
    field = Field(locator, replace(aligned.field.cut, separators=PLAIN))
    profile = Profile.of(cell[0] for cell in aligned.cells if cell)
    return Match((field,), profile, tuple(sorted(usual(contexts, 0.3))), round(aligned.fill, 2), foreign=True)


def _likeness(both: list[tuple[str, Cells]], column: int, anchor: int) -> float:
    """1 or more if the texts are the rows' values in another spelling."""
    theirs, ours = [text for text, _ in both], [cells[column][0] for _, cells in both]
    if len(set(theirs)) < 3:
        return 0

    def pairs(items: Iterable[object]) -> int:
        return sum(count * (count - 1) // 2 for count in Counter(items).values())

    shared = pairs(zip(theirs, map(typed_key, ours), strict=True))
    grouping = 2 * shared / (pairs(theirs) + pairs(map(typed_key, ours))) if shared >= MIN_PAIRS else 0
    if pairs(theirs) > 2 * shared + len(theirs) // 4:
        return grouping / GROUPING

    def sounds_like(others: list[str]) -> float:
        return fmean(fuzz.token_sort_ratio(_roman(a[:60]), _roman(b)) for a, b in zip(theirs, others, strict=True))

    half = len(ours) // 2
    by_chance = max(sounds_like(ours[half:] + ours[:half]), sounds_like([cells[anchor][0] for _, cells in both]))
    return max(grouping / GROUPING, (sounds_like(ours) - by_chance) / SOUND)


@lru_cache(maxsize=2**10)
def _roman(text: str) -> str:
    return fold(anyascii(text))
