"""The words that name a field, and a readable name for a column that the user has not named."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from typing import Final

from rapidfuzz import fuzz

from gleanery.page.attributes import IMAGE
from gleanery.page.labels import label_key
from gleanery.page.view import ancestors, holder
from gleanery.templates.alignment import AlignedField
from gleanery.templates.profiles import look
from gleanery.templates.selectors import marks_of
from gleanery.templates.structure import usual
from gleanery.text.dates import Date
from gleanery.text.fold import fold
from gleanery.text.values import meanings
from gleanery.text.vocabularies import LAYOUT_WORDS

_COGNATE: Final = 80
"""The similarity, of 100, of words such as "author" and "autor"."""
_NAMED_ITEMS: Final = 12
_WORD_BREAK: Final = re.compile(r"(?<=[a-z])(?=[A-Z])|\d+")
_ATTRIBUTE_NAME: Final = re.compile(r"\[[\w-]+[~^]?=")
_READABLE: Final = re.compile(r"(?=.*[aeiouy])(?!.*[^aeiouy]{5})[a-z]{3,}")
_GENERATED: Final = re.compile(r"\d|[A-Z]{2}|[A-Z][a-z]?[A-Z]|[:/]|^\W?[A-Za-z]{1,2}[A-Z]|^\W?(?:css|sc|text|font|bg)-")
"""The marks of a class that a build tool made up, or that only sets a style."""
_ADDRESSES: Final = {"href": "link", IMAGE: "image"}
_KINDS: Final = {"money": "price", "number": "number", "measure": "amount", "address": "address"}


def split_words(name: str) -> list[str]:
    """The words of a label, a selector or a key such as `priceCurrency`."""
    return fold(_WORD_BREAK.sub(" ", _ATTRIBUTE_NAME.sub(" ", name))).split()


@lru_cache(maxsize=2**12)
def words_of(name: str) -> frozenset[str]:
    """`split_words` in the singular, less those that only lay a page out."""
    return frozenset(key for word in split_words(name) if (key := label_key(word)) and word not in LAYOUT_WORDS)


def names_at(aligned: AlignedField) -> frozenset[str]:
    """The words of a field's label, and of the marks that most of its elements have."""
    locator = aligned.field.locator
    elements = [holder(span[0]) for span in aligned.spans if span][:_NAMED_ITEMS]
    own = [frozenset(marks_of(element) or marks_of(holder(element.parent or element))) for element in elements]
    return words_of(" ".join((locator.label, *(() if locator.label else usual(own)))))


def share_named(name: Iterable[str], words: Iterable[str]) -> float:
    """The share of a name's words that are among some words, or have the stem of one: "direct(or)", "direct(ed)"."""
    own, others = list(name), list(words)
    found = sum(
        any(
            a == b or (min(len(a), len(b)) >= 4 and (a[:5] == b[:5] or a in b or fuzz.ratio(a, b) >= _COGNATE))
            for b in others
        )
        for a in own
    )
    return found / len(own) if own else 0


def column_names(fields: Sequence[AlignedField], key: int) -> list[str]:
    """A name for each field: its label, a telling word of its markup, or else what its values are."""
    names = [_name(one, n == key) for n, one in enumerate(fields)]
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name.casefold()] += 1
        numbered.append(name if seen[name.casefold()] == 1 else f"{name} {seen[name.casefold()]}")
    return numbered


def _name(aligned: AlignedField, is_key: bool) -> str:
    locator, text = aligned.field.locator, aligned.cells[aligned.first][0]
    if aligned.label or locator.label:
        return aligned.label or locator.label
    if locator.attribute in _ADDRESSES:
        return _ADDRESSES[locator.attribute]
    element = holder(aligned.spans[aligned.first][0])
    if is_key and element.closest("title, h1") is not None:
        return "name"
    for own in (element, *islice(ancestors(element), 1)):
        for mark in (mark for mark in marks_of(own) if not mark.startswith(("[rel=", "[role="))):
            # In "product-card__price--sale" the field's own name is between the block's and the variant's.
            part = _ATTRIBUTE_NAME.sub("", mark).partition("--")[0].rpartition("__")[2]
            words = [word for word in split_words(part) if word not in LAYOUT_WORDS and _READABLE.fullmatch(word)]
            if words and not _GENERATED.search(part):
                return " ".join(words[-2:])
    kind, found = look(text).kind, meanings(text)
    if is_key and kind == "words":
        return "name"
    if locator.attribute == "datetime" or (found and isinstance(found[0], Date)):
        return "date"
    return _KINDS.get(kind, "description" if len(text) > 100 else "text")
