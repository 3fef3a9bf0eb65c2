"""The type of a whole column: dates, or numbers in one unit. A column that typing could falsify stays text."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from gleanery.text.dates import Date
from gleanery.text.fold import fold
from gleanery.text.languages.measures import CODE_LABELS, ENGLISH_UNITS, QUALIFIERS
from gleanery.text.quantities import Quantity, is_unit_or_multiplier, unit_size
from gleanery.text.values import canonical, meanings, plain

EXACT_DIGITS = 15
"""The significant digits that a float, and so a spreadsheet, is sure to keep."""

ROUNDING = Decimal("0.05")
"""How far a conversion may be from its quantity: "1.5 m / 5 ft" is off by 0.016."""

_NOTE = re.compile(r" ?[(\[]([^()\[\]]*)[)\]]$| ?[*†‡]+$")
_CODE = re.compile(r"(?:\+|-?0\d)[\d., ]*|[\d.,]+[GM]|[12]\d\d0s")
"""What only looks like an amount: a phone number, a postcode, 5G, 10M, the 1990s."""
_DECIMALS = re.compile(r"\d+\.(\d+)")
_QUALIFIERS = frozenset(QUALIFIERS.split())
_CODE_LABELS = frozenset(CODE_LABELS.split())


class Typed(NamedTuple):
    """A column with a real type."""

    kind: Literal["date", "integer", "float"]
    values: list[date | int | float | None]
    """One for each text, and None for a blank."""
    unit: str = ""
    """What every number counts, such as "min" or "$"."""


class _Cell(NamedTuple):
    """A text, parted into its value and what follows that."""

    value: str
    notes: list[str]


def typed(texts: Sequence[str], label: str = "", decimal_mark: Callable[[], str] = str) -> Typed | None:
    """The column as dates, or as numbers in one unit. None if it is ambiguous, or if typing would change a meaning.

    `decimal_mark` gives the mark that the rest of the table uses, if it is clear.
    """
    cells: dict[str, _Cell] = {}
    for text in filter(str.strip, dict.fromkeys(texts)):
        cells[text] = cell = _parted(text)
        if not (meanings(cell.value) and any(map(str.isdecimal, text))):
            return None
    days = {text: [m for m in meanings(cell.value) if isinstance(m, Date)] for text, cell in cells.items()}
    if any(days.values()):
        return _typed_dates(texts, days) if all(days.values()) else None
    if not cells or _are_codes([cell.value for cell in cells.values()], label):
        return None
    return _typed_amounts(texts, cells, decimal_mark)


def decimal_mark_of(texts: Iterable[str]) -> str:
    """The decimal mark that all the unambiguous numbers among `texts` need, or nothing."""
    marks = {found[0].mark for found in map(_amounts, texts) if len(found) == 1} - {""}
    return marks.pop() if len(marks) == 1 else ""


def _amounts(text: str) -> list[Quantity]:
    return [m for m in meanings(text) if isinstance(m, Quantity)]


def _parted(text: str) -> _Cell:
    """Parts "180 cm (5 ft 11 in)[2]" and "180 cm / 5 ft 11 in". A note that changes the value stays in it."""
    value, notes = plain(text), []
    while (note := _NOTE.search(value[-200:])) and not _changes_the_value(note[1] or ""):
        value = value[: -len(note[0])]
        notes.append(note[1] or "")
    first, _, second = value.partition(" / ")
    if second and any(_converts(a, b) for a in _amounts(first) for b in _amounts(second)):
        return _Cell(first, [second, *notes])
    return _Cell(value, notes)


def _changes_the_value(note: str) -> bool:
    """As in "5 (million)", "12 (kg)", "$9 (per month)" and "480 (BC)"."""
    words = fold(note).split()
    scaled = not any(map(str.isdecimal, note)) and any(map(is_unit_or_multiplier, [note.lower(), *words[-1:]]))
    return scaled or note.startswith(("/", "×", "x ")) or not _QUALIFIERS.isdisjoint(words)


def _converts(one: Quantity, other: Quantity) -> bool:
    """Whether the two are one quantity in two units."""
    a, b = one.in_base_unit(), other.in_base_unit()
    return one.unit != other.unit and a.unit == b.unit and abs(a.amount - b.amount) <= ROUNDING * abs(a.amount)


def _are_codes(values: Sequence[str], label: str) -> bool:
    """Whether the digits matter as they are written. Beside 1.9, the version 1.10 is not the number 1.1."""
    if any(map(_CODE.fullmatch, values)):
        return True
    decimals = [match[1] for match in map(_DECIMALS.fullmatch, values) if match]
    padded = [digits for digits in decimals if digits.endswith("0") and digits.strip("0")]
    if padded and max(map(len, padded)) > min(map(len, decimals)):
        return True
    return bool(decimals) and not _CODE_LABELS.isdisjoint(fold(label).split())


def _typed_dates(texts: Sequence[str], options: dict[str, list[Date]]) -> Typed | None:
    chosen = _by_one_convention(options, lambda d: d.order)
    if not chosen or not all(d.day for d in chosen.values()):
        return None
    return Typed("date", [date(*chosen[t][:3]) if t in chosen else None for t in texts])


def _typed_amounts(texts: Sequence[str], cells: dict[str, _Cell], decimal_mark: Callable[[], str]) -> Typed | None:
    options = {text: _amounts(cell.value) for text, cell in cells.items()}
    chosen = _by_one_convention(options, lambda q: q.mark) or _as_thousands(options, cells, decimal_mark)
    if not chosen:
        return None
    chosen = _in_the_usual_unit(chosen, cells)
    if len({q.in_base_unit().unit for q in chosen.values()}) > 1:
        return None
    unit = min(sorted({q.unit for q in chosen.values()}), key=unit_size)
    amounts = {text: q.in_base_unit().amount / unit_size(unit) for text, q in chosen.items()}
    if not all(map(_fits_a_float, amounts.values())):
        return None
    if all(amount == int(amount) for amount in amounts.values()):
        return Typed("integer", [int(amounts[t]) if t in amounts else None for t in texts], plain(unit))
    return Typed("float", [float(amounts[t]) if t in amounts else None for t in texts], plain(unit))


def _as_thousands(
    options: dict[str, list[Quantity]], cells: dict[str, _Cell], decimal_mark: Callable[[], str]
) -> dict[str, Quantity] | None:
    """Reads "20,000" as thousands where English units or the rest of the table show the decimal mark.

    Those never vouch for three decimals, which are rare, and may be the thousands of another site in the table.
    """
    units = {q.unit for cell in cells.values() for text in (cell.value, *cell.notes) for q in _amounts(text)}
    mark = decimal_mark() if units.isdisjoint(ENGLISH_UNITS) else "."
    chosen = {text: max(found, key=lambda q: abs(q.amount)) for text, found in options.items()}
    return chosen if mark and all(q.mark in (mark, "") for q in chosen.values()) else None


def _in_the_usual_unit(chosen: dict[str, Quantity], cells: dict[str, _Cell]) -> dict[str, Quantity]:
    """Takes a cell's own conversion where that is in the unit of most cells."""
    [(usual, _)] = Counter(q.unit for q in chosen.values()).most_common(1)

    def converted(text: str, given: Quantity) -> Quantity:
        offered = (q for note in cells[text].notes for q in _amounts(note))
        return next((q for q in offered if q.unit == usual and _converts(given, q)), given)

    return {text: q if q.unit == usual else converted(text, q) for text, q in chosen.items()}


def _fits_a_float(amount: Decimal) -> bool:
    return amount.adjusted() < EXACT_DIGITS and len(amount.normalize().as_tuple().digits) <= EXACT_DIGITS


def _by_one_convention[Reading: (Date, Quantity)](
    options: dict[str, list[Reading]], needs: Callable[[Reading], str]
) -> dict[str, Reading] | None:
    """Each text's one reading. An ambiguous text follows the others, if they all keep to one convention."""
    settled = {needs(found[0]) for found in options.values() if len(found) == 1} - {""}
    chosen = {}
    for text, found in options.items():
        allowed = [m for m in found if needs(m) in settled] if len(found) > 1 and len(settled) == 1 else found
        if len({canonical(m) for m in allowed}) != 1:
            return None
        chosen[text] = allowed[0]
    return chosen
