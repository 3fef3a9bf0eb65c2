"""Numbers, money and measures as people write them, read from the words in `languages/measures.py`."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from gleanery.text.languages.measures import COMPOUND_UNITS, CURRENCIES, MONEY_MULTIPLIERS, MULTIPLIERS, UNITS

_POWER = {word: power for power, words in MULTIPLIERS.items() for word in words.split(",")}
_MONEY_POWER = {letter: power for power, letter in MONEY_MULTIPLIERS.items()}
_CURRENCY = {word: sign for sign, words in CURRENCIES.items() for word in words.split(",")}
_UNIT = {word: unit for unit, (_, _, words) in UNITS.items() for word in words.split(",")} | _CURRENCY
_BASE = {unit: (base, Decimal(size)) for unit, (base, size, _) in UNITS.items()}


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


DIGITS = r"\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+"
"""A pattern for a number's digits with their separators."""

_END = r"(?![a-zß-ɏа-я])"
_AMOUNT = re.compile(
    rf"(?P<sign>[-−+]?)(?:(?P<currency>{_any_of(_CURRENCY)})\.? ?)?(?P<digits>{DIGITS})"
    rf"(?: ?(?P<power>{_any_of(_POWER)}){_END}\.?|(?(currency) ?(?P<letter>[{''.join(_MONEY_POWER)}]){_END}))?"
    rf"(?:[ -]?(?P<unit>{_any_of(_UNIT)}){_END}\.?)?"
)
_NEXT_PART = re.compile(rf",? ?(\d\d?) ?({_any_of(_UNIT)}){_END}\.?")
_CONVENTIONS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?"),
    ",": re.compile(r"(\d+|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d+))?"),
}
_NOT_DIGIT = re.compile(r"\D")


class Quantity(NamedTuple):
    """One reading of a text as an amount."""

    amount: Decimal
    unit: str = ""
    """A key of `UNITS` or `CURRENCIES`, or nothing for a plain number."""
    mark: str = ""
    """The decimal mark that this reading needs, if it needs one."""

    @property
    def is_money(self) -> bool:
        return self.unit in CURRENCIES

    def in_base_unit(self) -> Quantity:
        """The same amount in the one unit that stands for its dimension."""
        if self.unit not in _BASE:
            return self
        base, size = _BASE[self.unit]
        return Quantity(self.amount * size, base, self.mark)

    def __str__(self) -> str:
        digits = f"{self.amount:f}"
        return f"{digits.rstrip('0').rstrip('.') if '.' in digits else digits} {self.unit}".rstrip()


def unit_size(unit: str) -> Decimal:
    """How many of its base unit `unit` is."""
    return Quantity(Decimal(1), unit).in_base_unit().amount


def is_unit_or_multiplier(word: str) -> bool:
    """Whether a word in lower case is a unit, a currency, or a word such as "million" or "thousands"."""
    return word in _UNIT or word in _POWER or word.removesuffix("s") in _POWER


def numbers(digits: str) -> list[tuple[Decimal, str]]:
    """What `digits` may mean, each with the decimal mark that it needs: "1.320" is 1.32 or 1320."""
    if digits.isdecimal():
        return [(Decimal(digits), "")]
    found = [
        (Decimal(f"0{_NOT_DIGIT.sub('', match[1])}.{match[2] or ''}"), mark)
        for mark, convention in _CONVENTIONS.items()
        if (match := convention.fullmatch(digits))
    ]
    return [(found[0][0], "")] if len(found) == 2 and found[0][0] == found[1][0] else found


def quantities(text: str) -> list[Quantity]:
    """Every amount that the whole of `text` may be. It must be in lower case, with single spaces."""
    found, end = leading_quantities(text)
    return found if end == len(text) else []


def leading_quantities(text: str) -> tuple[list[Quantity], int]:
    """Every reading of the amount that `text` starts with, and where it ends."""
    match = _AMOUNT.match(text)
    if not match:
        return [], 0
    unit = _CURRENCY.get(match["currency"]) or _UNIT.get(match["unit"], "")
    if match["currency"] and match["unit"]:
        if match["unit"] not in _CURRENCY:
            return [], 0
        unit = _CURRENCY[match["unit"]] if unit == "$" else unit
    power = _POWER.get(match["power"]) or _MONEY_POWER.get(match["letter"], 0)
    scale = 10**power * (-1 if match["sign"] in ("-", "−") else 1)
    found = [
        Quantity(amount * scale if scale != 1 else amount, unit, mark) for amount, mark in numbers(match["digits"])
    ]
    if len(found) > 1 and unit in CURRENCIES and not power:
        # Prices do not have three decimals.
        found = [max(found, key=lambda q: abs(q.amount))]
    return _with_later_parts(found, text, match.end())


def _with_later_parts(found: list[Quantity], text: str, end: int) -> tuple[list[Quantity], int]:
    """Adds the "5 min" of "2 h 5 min"."""
    while len(found) == 1 and (later := COMPOUND_UNITS.get(found[0].unit)) and (part := _NEXT_PART.match(text, end)):
        unit = later.get(_UNIT[part[2]])
        if not unit:
            break
        amount = found[0].in_base_unit().amount / unit_size(unit) + int(part[1])
        found, end = [Quantity(amount, unit, found[0].mark)], part.end()
    return found, end
