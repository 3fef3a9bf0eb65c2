"""Comparing values: keys under which the spellings of one text, date or quantity agree."""

import re
from collections.abc import Callable
from functools import lru_cache

from gleanery.results import Value, members
from gleanery.text.dates import Date
from gleanery.text.fold import squash
from gleanery.text.keys import exact_key, typed_key
from gleanery.text.languages.answers import FLAGS, PLACEHOLDERS
from gleanery.text.languages.measures import HEDGES
from gleanery.text.quantities import Quantity, leading_quantities
from gleanery.text.values import canonical, meanings, plain

LONGEST = 200
"""Characters of a value that its keys are made from. Prose that starts alike for so long is the same prose."""

SIGILS = ".@#/"

_PLACEHOLDERS = frozenset(["", *PLACEHOLDERS.split()])
_FLAGS = frozenset(FLAGS.split())
_EMPTY = _PLACEHOLDERS | _FLAGS
_ASIDE = re.compile(r"[(\[（][^()\[\]（）]*[)\]）]")
_SEPARATOR = re.compile(r"[;；、，\n|]|, | / ")
_DIGIT = re.compile(r"\d")
_HEDGE = re.compile(rf"^(?:{'|'.join(map(re.escape, HEDGES.split(',')))}) ?(?=\W?\d)", re.IGNORECASE)
_AMOUNT_ENDS = re.compile(r"$|[,;]| (?!\d)")
_THROUGH_YEAR = re.compile(r".{5,24}?\b[12]\d{3}\b")


def is_placeholder(text: str) -> bool:
    """Whether `text` only stands in for a value, as "unknown" and "-" do."""
    return len(text) < LONGEST and squash(text) in _PLACEHOLDERS


def is_flag(text: str) -> bool:
    """Whether `text` is a yes or a no."""
    return len(text) < LONGEST and squash(text) in _FLAGS


def sigil(text: str) -> str:
    """The sign that makes a word a code of some kind, as in ".pe", "@name" and "/path"."""
    return text[0] if text[1:2].isalpha() and text[0] in SIGILS else ""


def without_asides(text: str) -> str:
    """`text` without what it has in brackets, unless that is all of it."""
    return _ASIDE.sub(" ", text).strip() or text


def leading_meaning(text: str) -> Date | Quantity | None:
    """The date or amount that `text` is, or starts with: "May 4, 1931 wide", "$5 million (US) in rentals"."""
    if not _DIGIT.search(text, 0, 16):
        return None
    return _leading_meaning(text[:LONGEST])


@lru_cache(maxsize=2**15)
def _leading_meaning(text: str) -> Date | Quantity | None:
    text = _HEDGE.sub("", without_asides(text))
    found = meanings(text)
    if not found and (start := _THROUGH_YEAR.match(text)):
        found = [m for m in meanings(start[0]) if isinstance(m, Date)]
    if not found:
        text = plain(text).lower()
        amounts, end = leading_quantities(text)
        found = [q for q in amounts if q.unit and _AMOUNT_ENDS.match(text, end)]
    if len(found) > 1 and isinstance(found[0], Quantity):
        # Before a multiplier, the three digits of "2.802 billion" are decimals. Elsewhere they are mostly thousands.
        sizes = sorted((m for m in found if isinstance(m, Quantity)), key=lambda q: abs(q.amount))
        return sizes[0] if abs(sizes[0].amount) >= 1000 else sizes[-1]
    return found[0] if found else None


def match_keys(text: str) -> list[str]:
    """Loose keys: texts that share one state the same thing, at least in part. An empty answer has none.

    A list in a line has a key for each member, a date also has its year, and a measure also has its bare number.
    """
    meaning = leading_meaning(text)
    if isinstance(meaning, Date):
        return [str(meaning.year), *map(canonical, meanings(without_asides(text)) or [meaning])]
    if meaning:
        return [canonical(meaning), str(Quantity(meaning.amount))]
    parts = _SEPARATOR.split(without_asides(text[:LONGEST]))
    return [typed_key(part) for part in parts if squash(part) not in _EMPTY]


def value_key(value: Value) -> frozenset[str]:
    """One strict key for a cell, for counting votes: its members, each as a date, a quantity or an exact key.

    An ambiguous "1.320" agrees only with its like here. `same_value` lets it be either number.
    """
    return frozenset("|".join(sorted(_forms(text, exact_key))) for text in members(value))


def same_value(a: Value, b: Value) -> bool:
    """Whether two cells may be spellings of one value. A list's order does not count, nor do missing accents."""
    return _among(members(a), members(b)) and _among(members(b), members(a))


def _among(texts: list[str], others: list[str]) -> bool:
    known = {form for other in others for form in _forms(other)}
    bare = {form.partition("¤")[0] for form in known}
    return all(
        any(form in bare or form in known or form.partition("¤")[0] in known for form in _forms(t)) for t in texts
    )


def _forms(text: str, key: Callable[[str], str] = typed_key) -> set[str]:
    """Like `readings`, but money keeps its currency, and plain text has a form too."""
    forms = {canonical(m) + (f"¤{m.unit}" if isinstance(m, Quantity) and m.is_money else "") for m in meanings(text)}
    return forms or {key(text)}
