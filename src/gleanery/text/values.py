"""What a text means as a date, a number or a quantity."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from gleanery.text.dates import Date, dates
from gleanery.text.quantities import Quantity, quantities

LONGEST = 60
"""Characters. "Wednesday, the 29th of September, 2010" has 38."""

_DIGIT = re.compile(r"\d")
_POWER = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁹₀-₉])")
_NOTHING: frozenset[str] = frozenset()


class _Plain(dict[int, str]):
    """Digits of any script become ASCII, and invisible marks, such as those of direction, go."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        self[code] = str(int(char)) if char.isdecimal() else "" if unicodedata.category(char) == "Cf" else char
        return self[code]


_PLAIN = _Plain({ord("\N{ARABIC DECIMAL SEPARATOR}"): ".", ord("\N{ARABIC THOUSANDS SEPARATOR}"): " "})


def plain(text: str) -> str:
    """`text` as the parsers of dates and quantities want it."""
    if not text.isascii():
        # Normalising alone would turn 10⁶ into 106.
        text = unicodedata.normalize("NFKC", _POWER.sub("^", text)).translate(_PLAIN)
    return " ".join(text.split())


@lru_cache(maxsize=2**15)
def meanings(text: str) -> Sequence[Date] | Sequence[Quantity]:
    """The dates, or else the amounts, that the whole of `text` may be."""
    if len(text) > LONGEST or not _DIGIT.search(text):
        return ()
    text = plain(text)
    return dates(text) or quantities(text.lower())


def readings(text: str) -> frozenset[str]:
    """The canonical forms that the whole of `text` may mean. Two spellings of one value share a form.

    A date is "2010-06-29", a measure is in its base unit, as "7500 s", and money is its bare number.
    """
    found = meanings(text)
    return frozenset(map(canonical, found)) if found else _NOTHING


def canonical(meaning: Date | Quantity) -> str:
    """The form that `readings` gives to one meaning."""
    if isinstance(meaning, Date):
        return str(meaning)
    return str(Quantity(meaning.amount) if meaning.is_money else meaning.in_base_unit())
