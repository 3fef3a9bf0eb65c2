"""What a miner returns. These records are also the lines of a `.jsonl` result."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct

type Value = str | list[str] | None
"""Text as the page shows it, a list of such texts, or nothing."""

type Method = Literal["default", "paper"]

MIN_CONFIDENCE = 0.5
"""Every miner scales its confidences so that what reaches this cut is more likely right than wrong."""


def members(value: Value) -> list[str]:
    """A value as a list."""
    return [] if value is None else [value] if isinstance(value, str) else value


def cell(texts: list[str]) -> Value:
    """The value that holds `texts`."""
    return texts if len(texts) > 1 else texts[0] if texts else None


class Place(Struct, frozen=True, omit_defaults=True, gc=False):
    """Where a value stands on its page."""

    node: int
    """The position of the value's first node in the page's node table."""
    path: str = ""
    """The last steps of that node's path, in the manner of a CSS selector."""
    before: str = ""
    """The text just before the value."""
    after: str = ""
    label: str = ""
    """The page's own label for the value, where that is not the column's name."""


class Evidence(Struct, frozen=True, omit_defaults=True):
    """What one page states of a row, in its own spelling and order, under the row's column names."""

    url: str
    values: dict[str, Value]
    site: str = ""
    page: str = ""
    """The page's id in the corpus. Two saved files may share a URL, and never an id."""
    date: str | None = None
    """When the page was fetched, if its source says."""
    pattern: str = ""
    """The id of the `Pattern` that read it."""
    places: dict[str, Place] = {}
    synonyms: list[list[str]] = []
    """From `records`: the groups of labels that the user joined with `|`."""
    differentia: str = ""
    """From `names`: what the cue adds to the type, such as "in Vietnam"."""
    group: str = ""
    """Equal for the items of one list or table, also on the site's other pages. Empty on a page about one thing."""


class Row(Struct, frozen=True, omit_defaults=True):
    """One line of a result."""

    values: dict[str, Value]
    confidence: float
    evidence: list[Evidence]
    corrected: dict[str, Value] = {}
    """For each cell that the user gave a right value, what was read."""


class Pattern(Struct, frozen=True):
    """Something that a miner learned about a site."""

    id: str
    job: str
    """The miner that can apply it: "rows", "records" or "names"."""
    site: str
    words: str
    """What it reads, as a sentence for people."""
    confidence: float
    pages: int
    """How many pages it read something from."""
    round: int = 1
    rule: dict[str, Any] = {}
    """All that its miner needs to apply it again, as plain JSON data."""


class Query(Struct, frozen=True):
    """A search that a miner would like asked: pages that hold every phrase. With `url`, a page to fetch instead."""

    phrases: tuple[str, ...] = ()
    url: str = ""
    expand: bool = False
    """Whether to go past the engine's cap on results by recursive query expansion."""


LEARN_AGAIN = "Learn the patterns again from these pages"


class Notice(Struct, frozen=True):
    """A warning: something about a result that looks wrong."""

    kind: str
    problem: str
    advice: str
    """What to try."""
    site: str = ""
    column: str = ""
    url: str = ""
    """A page to look at."""
    is_alarm: bool = False
    """Whether `apply` left values out because the pages have changed. The command then exits with 3."""

    @property
    def line(self) -> str:
        """As the summary has it."""
        return f"Warning: {self.problem}.{f' See {self.url} .' if self.url else ''} {self.advice}."


class Findings(Struct, frozen=True):
    """A miner's answer, best row first."""

    columns: list[str]
    rows: Sequence[Row]
    """A list, or for a large result a sequence that is read from a temporary file."""
    summary: list[str] = []
    """Lines for people: what was learned, and what was not found. An empty result always says why."""
    patterns: list[Pattern] = []
    growth: list[int] = []
    """The number of rows after each round."""
    queries: list[Query] = []
    """Searches that could bring more pages, most promising first."""
    warnings: list[Notice] = []
    explanation: list[str] = []
    """Lines for `--explain`: each match's score, and what was rejected."""
    corrections: dict[str, Any] = {}
    """The user's corrections that were applied, as plain data in the form of a corrections file."""

    def fill(self) -> dict[str, float]:
        """The share of the rows that have a value in each column."""
        filled = Counter(column for row in self.rows for column, value in row.values.items() if value)
        return {column: filled[column] / max(1, len(self.rows)) for column in self.columns}
