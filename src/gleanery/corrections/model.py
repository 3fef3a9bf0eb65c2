"""The kinds of correction. These records are also the sections of a corrections file."""

from typing import Annotated, Final

from msgspec import Meta, Struct

from gleanery.results import Value

PAGE: Final = "_page"

type Selector = dict[str, Value]
"""Names rows by their cells as read, before any is corrected. `PAGE` is the address of a page that states the row."""


class _Strict(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A misspelt key is an error, since the correction would otherwise be lost in silence."""


class Wrong(_Strict, frozen=True):
    """A row that stays out."""

    row: Selector


class Right(_Strict, frozen=True):
    """A cell's right value. An empty one clears the cell."""

    row: Selector
    column: str
    value: Value


class Things(_Strict, frozen=True):
    """Rows or records that are one thing, or that are not."""

    rows: Annotated[list[Selector], Meta(min_length=2)]


class Join(_Strict, frozen=True):
    """Columns that become one, under the name of the first."""

    columns: Annotated[list[str], Meta(min_length=2)]


class Part(_Strict, frozen=True):
    """A site's label that leaves its column for one of its own."""

    site: str
    label: str


class Corrections(_Strict, frozen=True):
    """The whole file."""

    wrong: list[Wrong] = []
    right: list[Right] = []
    same: list[Things] = []
    different: list[Things] = []
    join: list[Join] = []
    part: list[Part] = []

    def are_about_merges(self) -> bool:
        """Whether any is for the linker or the schema."""
        return bool(self.same or self.different or self.join or self.part)
