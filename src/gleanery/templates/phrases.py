"""Phrases: texts that a template fills with several values, such as "4.35 stars — 9,993 votes".

What nearly all of a field's texts have in the same order is the template's own wording. What lies between is values.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import fmean, median
from typing import Final

from msgspec.structs import replace

from gleanery.templates.alignment import AlignedField, read_field
from gleanery.templates.fields import Field, text_at
from gleanery.templates.items import Item

LONGEST_PHRASE: Final = 90
"""Characters. What longer texts share, they share as prose does."""
SHARED: Final = 0.8
_MOST_VALUES: Final = 4
_TOKEN: Final = re.compile(r"\d(?:[\d.,:/-]*\d)?|[^\W\d]+|\n| [-–—·•|/] | \(|\)|: |\W")
_PARTING: Final = re.compile(r"[^\W\d]{4}|\n| [-–—·•|/] ")
"""Wording that parts two values, as does a last bracket. A short word may be a unit, and a comma in a date."""
_NUMBER: Final = re.compile(r"\W{0,2}\d[\d.,]*(?: ?\S{1,3})?")
_WORDS: Final = re.compile(r"[^\W\d]{4}")


def values_in(aligned: AlignedField, items: Sequence[Item]) -> list[AlignedField]:
    """A field for each value of a phrase, named by the words beside it. A plain field is its one value."""
    field, pairs = aligned.field, zip(items, aligned.spans, strict=True)
    if field.locator.attribute or field.locator.count != "one":
        return [aligned]
    texts = sorted({text_at(item.page, span, "", field.cut.omit).text for item, span in pairs if span})
    if len(texts) < 3 or median(map(len, texts)) > LONGEST_PHRASE:
        return [aligned]
    wording = _wording(texts)
    if not any(wording) or len(wording) > _MOST_VALUES + 1:
        return [aligned]
    values = list(_values(aligned, items, wording))
    # Names and dates share words too, as in "Board of Trade" and "Board of Works". Words part only numbers.
    is_worded = any(_WORDS.search(text) and ":" not in text for text in wording)
    is_phrase = all(
        value.fill >= SHARED * aligned.fill and value.variety > 0 and (not is_worded or _is_number(value))
        for value in values
    )
    return values if is_phrase else [aligned]


def _is_number(aligned: AlignedField) -> bool:
    return fmean(_NUMBER.fullmatch(cell[0]) is not None for cell in aligned.cells if cell) >= SHARED


def _wording(texts: Sequence[str]) -> list[str]:
    """The wording before the first value, between the values, and after the last. The first and last may be empty."""
    tokens = [_TOKEN.findall(text) for text in texts]
    counts = Counter(entry for own in tokens for entry in Counter(own).items())
    constant = {token for (token, _), n in counts.items() if n >= SHARED * len(texts) and not token[0].isdigit()}

    def of(own: list[str]) -> tuple[str, ...]:
        runs = [
            (is_fixed, "".join(run)) for is_fixed, run in groupby(own, lambda token: token in constant or token == " ")
        ]
        inner = (
            text for is_fixed, text in runs[1:-1] if is_fixed and (_PARTING.search(text) or text + own[-1] == " ()")
        )
        first, last = (text if is_fixed and _WORDS.search(text) else "" for is_fixed, text in (runs[0], runs[-1]))
        return first, *inner, last

    [(wording, having)] = Counter(map(of, tokens)).most_common(1)
    return list(wording) if having >= SHARED * len(texts) else []


def _values(aligned: AlignedField, items: Sequence[Item], wording: list[str]) -> Iterator[AlignedField]:
    cut = replace(aligned.field.cut, separators=(), optional=False)
    wording = [text if text == "\n" else text.replace("\n", " ") for text in wording]
    for n, (before, after) in enumerate(pairwise(wording)):
        # A unit stays with its number: " m² Wohnfläche".
        unit = re.match(r"(?: ?(?:[^\W\d]{1,3}[²³]?(?= [^\W\d]{4})|[%€$£]))?", after)
        end = after[unit.end() :] if unit else after
        end = end or ")" * any(text.endswith("(") for text in wording[: n + 1])
        left = before.rstrip("$€£")
        own = replace(cut, left=left, left_count=max(1, wording[: n + 1].count(before)), right=end, right_count=1)
        words = (before, after) if ":" in before or not _WORDS.search(after) or ":" in after else (after, before)
        name = next((" ".join(re.findall(r"[^\W\d]{3,}", text)) for text in words[:1] if _WORDS.search(text)), "")
        yield read_field(Field(aligned.field.locator, own), items, aligned.label or name)
