"""The columns that a question asks for, its key, and when two cells say the same."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Final

from msgspec import Struct

from gleanery.errors import InputError, UsageError
from gleanery.page.search import plain_address
from gleanery.results import Value, members
from gleanery.templates.fields import Cell, Cells
from gleanery.text.fold import fold
from gleanery.text.keys import NEAR, likeness, same, typed_key
from gleanery.text.values import LONGEST, readings

LONGEST_NAME: Final = 120
"""Characters. A longer text is a description."""
LONGER_NAME: Final = 0.7
"""The agreement of a name with a longer form of it."""

_ADDRESS: Final = re.compile(
    r"(?:[a-z]+:)?//\S+|mailto:\S+|/\S*|\S+/\S*\.\w{2,5}|\S+\.(?:jpe?g|png|gif|svg|webp)", re.I
)
_COMPARED_MEMBERS: Final = 10


class Column(Struct, frozen=True):
    """What the examples show of a column's values."""

    name: str
    wordy: bool = True
    """Every example has a word, and none is a date or a quantity."""
    address: bool = False
    """Every example could be the address of a link or an image."""
    bracketed: bool = False
    longest: int = 0
    pattern: str | None = None
    """The user's regular expression for a value."""

    @property
    def is_name(self) -> bool:
        """Whether its values are short texts, and no addresses or descriptions."""
        return self.wordy and not self.address and self.longest <= LONGEST_NAME


class Relation(Struct, frozen=True):
    """The columns, and the positions of those that tell one row from another."""

    columns: tuple[Column, ...]
    key: tuple[int, ...]

    @property
    def anchor(self) -> int:
        """The key's first column, which is looked for first and which every row has."""
        return self.key[0]

    @property
    def others(self) -> list[int]:
        """Every column but the anchor."""
        return [n for n in range(len(self.columns)) if n != self.key[0]]

    def identify(self, row: Cells) -> str:
        """A row's key, the same for every spelling."""
        return "\t".join([typed_key(" ".join(row[n])) for n in self.key])


def agreement(cell: Cell, wanted: Cell, column: Column) -> float:
    """1 if two cells are spellings of one value, half or more if they share a member or nearly do, and else 0."""
    return _agreement(cell, wanted, column.address) if cell and wanted else 0


@lru_cache(maxsize=2**14)
def _agreement(cell: Cell, wanted: Cell, is_address: bool) -> float:
    if is_address:
        ours, theirs = (set(map(plain_address, members)) for members in (cell, wanted))
        return 1 if ours == theirs else 0.5 * (not ours.isdisjoint(theirs))
    whole = " ".join(cell), " ".join(wanted)
    if cell == wanted or (_are_of_a_size(*whole) and same(*whole)):
        return 1
    some, others = cell[:_COMPARED_MEMBERS], wanted[:_COMPARED_MEMBERS]
    shared = sum(any(_are_spellings(a, b) for a in some) for b in others)
    if shared == len(cell) == len(wanted) and set(map(typed_key, cell)) == set(map(typed_key, wanted)):
        return 1
    if shared:
        return 0.5 + 0.4 * shared / max(len(cell), len(wanted))
    return LONGER_NAME * any(
        _are_of_a_size(a, b) and _is_longer_form(fold(a), fold(b)) for a in some[:2] for b in others[:2]
    )


def _are_of_a_size(one: str, other: str) -> bool:
    """Most texts that a field is tried on are whole parts of a page, and folding those would take long."""
    return max(len(one), len(other)) <= 2 * min(len(one), len(other)) + LONGEST


def _are_spellings(one: str, other: str) -> bool:
    return _are_of_a_size(one, other) and (same(one, other) or (" " in one and likeness(one, other) >= NEAR))


def _is_longer_form(one: str, other: str) -> bool:
    """Whether one name is the other and a word or two: "Lantern Works Co., Ltd.", "Studio Lantern", "TV Series"."""
    short, long = (text.split() for text in sorted((one, other), key=len))
    rest = long[len(short) :] if long[: len(short)] == short else long[:1] if long[1:] == short else []
    return 0 < len(rest) <= 2 and bool(short) and all(word.isalpha() for word in (*rest, short[-1]))


def as_cells(names: Sequence[str], row: Mapping[str, Value]) -> Cells:
    """A user's row. `; ` joins the members of a list."""

    def cell(value: Value) -> Cell:
        texts = value.split("; ") if isinstance(value, str) else members(value)
        return tuple(" ".join(text.split()) for text in texts if text.strip())

    return tuple(cell(row.get(name)) for name in names)


def describe(
    names: Sequence[str], examples: Sequence[Cells], key: Sequence[str] = (), patterns: Mapping[str, str] = {}
) -> Relation:
    """The relation of the examples, with the key that the user gave, or else the first that fits them."""
    for name in (*key, *patterns):
        if name not in names:
            raise UsageError(f"the examples have no column {name!r}; they have {', '.join(map(repr, names))}")
    if not examples:
        raise InputError("the examples have no rows; give a header and a few rows")
    columns = tuple(
        _column(name, [text for row in examples for text in row[n]], patterns.get(name)) for n, name in enumerate(names)
    )
    return Relation(columns, tuple(map(names.index, dict.fromkeys(key))) or _key(columns, examples))


def _column(name: str, texts: list[str], pattern: str | None) -> Column:
    if not texts:
        raise InputError(f"no example has a value in the column {name!r}; fill it in one row, or remove it")
    try:
        re.compile(pattern or "")
    except re.error as error:
        raise UsageError(f"the value pattern of the column {name!r} is no regular expression: {error}") from error
    return Column(
        name,
        wordy=all(any(map(str.isalpha, text)) and not readings(text) for text in texts),
        address=all(_ADDRESS.fullmatch(text) for text in texts),
        bracketed=any(bracket in text for text in texts for bracket in "(（["),
        longest=max(map(len, texts)),
        pattern=pattern,
    )


def _key(columns: tuple[Column, ...], examples: Sequence[Cells]) -> tuple[int, ...]:
    """Names make the best keys: they are what other sites share, and what a page shows most plainly."""
    full = [n for n in range(len(columns)) if all(row[n] for row in examples)] or [0]
    single = [n for n in full if all(len(row[n]) == 1 for row in examples)] or full
    first = next((n for n in single if columns[n].is_name and n <= single[0] + 1), single[0])
    rest = [n for n in single if n != first]
    candidates: list[tuple[int, ...]] = [(first,), *((n,) for n in rest if columns[n].is_name)]
    candidates += [(first, *more) for size in (1, 2) for more in combinations(rest, size)]
    distinct = len(set(examples))
    return next((key for key in candidates if _count(examples, key) == distinct), (first,))


def _count(rows: Iterable[Cells], key: tuple[int, ...]) -> int:
    return len({tuple(typed_key(" ".join(row[n])) for n in key) for row in rows})


def rekey(relation: Relation, rows: Sequence[Cells]) -> Relation:
    """The relation with a better key, if the rows found show one: five examples cannot tell a director from a title."""
    complete = list({row for row in rows if all(row)})

    def repeats(key: tuple[int, ...]) -> int:
        return len(complete) - _count(complete, key)

    now = repeats(relation.key)
    if len(relation.key) > 1 or now <= len(complete) / 10:
        return relation
    candidates: list[tuple[int, ...]] = [(n,) for n in relation.others if not relation.columns[n].address]
    candidates = [key for key in candidates if relation.columns[key[0]].is_name or key[0] < relation.anchor]
    # Some namesakes are no reason for a longer key. A row for each town and day is.
    if now > len(complete) / 3:
        candidates += [(relation.anchor, *more) for size in (1, 2) for more in combinations(relation.others, size)]
    return next((Relation(relation.columns, key) for key in candidates if 3 * repeats(key) < now), relation)
