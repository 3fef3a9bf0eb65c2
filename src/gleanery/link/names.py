"""The names of things: which field holds them, their keys, and in what way two names differ."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache

from gleanery.link.record import NAME, Record
from gleanery.results import members
from gleanery.text.compare import LONGEST, is_placeholder, leading_meaning, match_keys, without_asides
from gleanery.text.fold import fold, squash
from gleanery.text.keys import NEAR, exact_key, likeness, numerals, typed_key, with_digits
from gleanery.text.languages.labels import NAME_LABELS

DISTINCT = 0.7
"""A column may hold names if this share of the records have a text of their own in it. The rest are namesakes."""

REPEATS_NAME, CONTAINS_NAME = 0.1, 0.3
"""A label gives further names if, in these shares of its records, a value is the thing's name or contains it."""

SHORTEST_MISSPELT = 4
"""Letters. A shorter word that differs is another word, as in "Model X" and "Model Y"."""

_IDEOGRAPHS = "぀-ヿ㐀-鿿가-힯"
_TWO_SCRIPTS = re.compile(rf"(.*[{_IDEOGRAPHS}]\S*) +([^{_IDEOGRAPHS}]+)|([^{_IDEOGRAPHS}]+) +(\S*[{_IDEOGRAPHS}].*)")
_BRACKETED_YEAR = re.compile(r"[(（][^()（）]*?(?<!\d)([12]\d{3})(?!\d)[^()（）]*[)）]")
_YEAR = re.compile(r"[12]\d{3}")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_NAME_LABELS = frozenset(map(squash, NAME_LABELS))


class Difference(IntEnum):
    """How two names differ, the least first."""

    NONE = 0
    ACCENTS = 1
    SPELLING = 2
    ADDED_WORDS = 3
    NUMBER = 4
    """A numeral or a sign: Phone 14 and Phone 15, Rocky and Rocky II, K and K++."""
    OTHER_WORDS = 5


def name_label(records: Sequence[Record]) -> str:
    """The label under which some records of one source give their names. In a user's table it may be any."""
    labels = dict.fromkeys(label for record in records for label, value in record.values.items() if value)
    if sum(bool(record.values.get(NAME)) for record in records) * 2 >= len(records):
        return NAME
    likely = [label for label in labels if squash(label) in _NAME_LABELS]
    found = (label for label in (*likely, *list(labels)[:2]) if _could_hold_names(records, label))
    return next(found, NAME)


def _could_hold_names(records: Sequence[Record], label: str) -> bool:
    texts = {text for record in records for text in members(record.values.get(label))[:1]}
    names = [text for text in texts if any(map(str.isalpha, text)) and not leading_meaning(text)]
    return len(names) >= DISTINCT * len(records)


def other_name_labels(records: Sequence[Record], naming: str) -> list[str]:
    """The labels such as "Original title" and "Long form", in some records of one source."""
    filled, repeats, contains = Counter[str](), Counter[str](), Counter[str]()
    for record in records:
        for name in members(record.values.get(naming))[:1]:
            own = without_asides(name).casefold()
            for label, value in record.values.items():
                texts = [text.casefold() for text in members(value) if len(text) < LONGEST]
                filled[label] += bool(value)
                repeats[label] += own in texts
                contains[label] += any(own in text for text in texts)
    return [
        label
        for label, count in filled.items()
        if label != naming
        and (repeats[label] >= max(2, REPEATS_NAME * count) or contains[label] >= max(2, CONTAINS_NAME * count))
    ]


def name_keys(name: str) -> list[str]:
    """Keys for the name without its brackets, and for each half of a name in two scripts: "冰血暴 Fargo (1996)"."""
    if is_placeholder(name):
        return []
    name = without_asides(name)
    halves = None if name.isascii() else _TWO_SCRIPTS.fullmatch(name[:LONGEST])
    parts = [half for half in halves.groups() if half and not half.isdecimal()] if halves else []
    return [typed_key(name), *(typed_key(part) for part in parts if match_keys(part) and not leading_meaning(part))]


def name_years(name: str) -> list[str]:
    """The year that tells a name from its namesakes: "Fargo (1996 film)"."""
    return _BRACKETED_YEAR.findall(name[:LONGEST])


@lru_cache(maxsize=2**14)
def difference(one: str, other: str) -> Difference:
    """How two names differ. A note in brackets counts only against another such note."""
    one, other = one[:LONGEST], other[:LONGEST]
    if one == other or exact_key(one) == exact_key(other):
        return Difference.NONE
    a, b = without_asides(one), without_asides(other)
    found = _of_plain_names(a, b)
    if found != Difference.NONE:
        return found
    notes = [_words(_YEAR.sub("", whole)) - _words(name) for whole, name in ((one, a), (other, b))]
    if all(notes):
        numbers = [set(filter(str.isdecimal, note)) for note in notes]
        if all(numbers) and numbers[0] != numbers[1]:
            return Difference.NUMBER
        if not (notes[0] <= notes[1] or notes[1] <= notes[0]):
            return Difference.ADDED_WORDS
    return found


def _of_plain_names(one: str, other: str) -> Difference:
    a, b = with_digits(one), with_digits(other)
    if exact_key(one) == exact_key(other) or exact_key(a) == exact_key(b):
        return Difference.NONE
    if typed_key(a) == typed_key(b):
        return Difference.ACCENTS
    if not set(name_keys(one)).isdisjoint(name_keys(other)):
        return Difference.NONE
    ours, theirs = _words(a), _words(b)
    numbers = set(numerals(a)), set(numerals(b))
    odd = ours ^ theirs
    only_signs = squash(a) == squash(b)
    if only_signs or (odd and all(map(str.isdecimal, odd))) or (all(numbers) and numbers[0].isdisjoint(numbers[1])):
        return Difference.NUMBER
    if not odd:
        # The same words in another order, as in "Voss, Ann". Numbers in another order are other numbers.
        return Difference.NONE if numerals(a) == numerals(b) else Difference.NUMBER
    if ours < theirs or theirs < ours:
        return Difference.ADDED_WORDS
    misspelt = min(map(len, odd)) >= SHORTEST_MISSPELT and likeness(a, b) >= NEAR
    return Difference.SPELLING if misspelt else Difference.OTHER_WORDS


def _words(text: str) -> set[str]:
    return set(_WORD.findall(fold(text)))
