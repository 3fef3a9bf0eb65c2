"""How what a page states compares with the cell. Only a real conflict gets a dot.

As in the vote, a list is compared member by member, a placeholder says nothing, and a translation is the same value.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from decimal import Context
from functools import lru_cache
from typing import Final, Literal

from gleanery.link.names import Difference, difference, name_years
from gleanery.results import Row, Value, members
from gleanery.table.translations import Translations
from gleanery.table.voting import MAX_COMPARED
from gleanery.text.compare import is_placeholder, leading_meaning, match_keys, same_value
from gleanery.text.dates import Date
from gleanery.text.keys import typed_key
from gleanery.text.quantities import Quantity
from gleanery.text.values import canonical

type Verdict = Literal["same", "part", "more", "translation", "script", "silent", "alias", "differs"]

DOTTED: Final = ("alias", "differs")

_LARGE: Final = 10**6
_ROUNDED: Final = (2, 3, 4)
"""The digits to which people round a large amount: "$309.2 million" says less than "$309,208,309", and agrees."""


class Judge:
    """Learns a table's translations from its evidence. `naming` are the columns that name a row's thing."""

    def __init__(self, rows: Iterable[Row] = (), naming: Iterable[str] = ()) -> None:
        self._naming = set(naming)
        self._translations = Translations()
        for row in rows:
            ballots = defaultdict(list)
            for item in row.evidence if row.evidence[1:] else ():
                for column, value in item.values.items():
                    ballots[column].append((item.site, value))
            for column in ballots.keys() - self._naming:
                self._translations.observe(column, ballots[column])

    def verdict(self, column: str, stated: Value, chosen: Value) -> Verdict:
        """A page that says less or more does not disagree. One with another name may be about another thing."""
        if stated == chosen or same_value(stated, chosen):
            return "same"
        theirs, ours = members(stated), members(chosen)
        if not ours or all(map(is_placeholder, ours)):
            return "differs"
        if all(map(is_placeholder, theirs)):
            return "silent"
        if column in self._naming:
            pairs = ((one, other) for one in theirs[:MAX_COMPARED] for other in ours[:MAX_COMPARED])
            return "same" if any(_is_one_name(*pair) for pair in pairs) else "alias"
        return self._of_members(column, theirs, ours)

    def _of_members(self, column: str, theirs: list[str], ours: list[str]) -> Verdict:
        stated, chosen = ([part for text in texts for part in _parts(text)] for texts in (theirs, ours))
        for translated in (False, True):
            within, covers = (self._among(column, *sides, translated) for sides in ((stated, chosen), (chosen, stated)))
            if within and covers:
                return "translation" if translated else "same"
            if within or covers:
                return "part" if within else "more"
        # A name in another alphabet may or may not be the same name, and nothing here can tell.
        scripts = [set().union(*map(_scripts, texts)) for texts in (theirs, ours)]
        return "script" if all(scripts) and scripts[0].isdisjoint(scripts[1]) else "differs"

    def _among(
        self, column: str, parts: list[tuple[str, ...]], others: list[tuple[str, ...]], translated: bool
    ) -> bool:
        known = {key for other in others for key in other}
        if translated:
            known |= {term for key in known for term in self._translations.of(column, key)}
        return bool(parts) and all(part[0] in known for part in parts)


@lru_cache(maxsize=2**15)
def _parts(text: str) -> list[tuple[str, ...]]:
    """For each thing that a text states, its key, and then those of the vaguer statements that it bears out."""
    meaning = leading_meaning(text)
    if isinstance(meaning, Date):
        return [(canonical(meaning), str(meaning.year))]
    if meaning:
        sizes = [
            meaning.amount,
            *(Context(digits).plus(meaning.amount) for digits in _ROUNDED if meaning.amount >= _LARGE and meaning.unit),
        ]
        amounts = [canonical(Quantity(size, meaning.unit)) for size in sizes]
        # "$" may be any dollar, and says less than "USD".
        currencies = [meaning.unit, *(["$"] if meaning.unit.endswith("D") else [])] if meaning.is_money else []
        priced = (f"{amount} {unit}" for amount in amounts for unit in currencies)
        return [(*priced, *amounts, str(Quantity(meaning.amount)))]
    return [(key,) for key in match_keys(text) or [typed_key(text)]]


def _is_one_name(one: str, other: str) -> bool:
    years = [set(name_years(name)) for name in (one, other)]
    return difference(one, other) <= Difference.ACCENTS and not (all(years) and years[0].isdisjoint(years[1]))


def _scripts(text: str) -> set[str]:
    """Such as LATIN and CJK. Digits can be compared in any script, so they count as one that all share."""
    return {
        "DIGIT" if char.isdecimal() else unicodedata.name(char, "").partition(" ")[0]
        for char in text[:40]
        if char.isalnum()
    }
