"""Records as columns of numbers: which record has which key in which field. A field is a label in one source."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from gleanery.link.names import name_keys, name_label, name_years, other_name_labels
from gleanery.link.record import Record
from gleanery.results import members
from gleanery.text.compare import is_placeholder, match_keys

type Ints = NDArray[np.int64]
type Floats = NDArray[np.float64]

NAME_YEAR = "\0year"
"""The label of the field that holds the year in a name's brackets. No source has it."""

MEMBERS = 30
"""Members of a list that are compared. Sources that cut a long list keep its start."""

BATCH = 20_000
"""Records whose texts are Python objects at one time."""

SAMPLE = 100
"""Records of a source that show which of its labels holds the names."""

_SMALL = r"^(?:-?[\d.]{1,5}(?: \S+)?|\d{4}-\d\d(?:-\d\d)?)$"
"""A small number or a date. There are too few of those for one to name a thing, however rare it is in a source."""


class Field(NamedTuple):
    """A label as one source uses it."""

    source: str
    label: str


class Cells:
    """The keys of all values."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._numbers: dict[tuple[str, str], int] = {}
        sources: dict[str, int] = {}
        self._sources, self._source_of = sources, list[int]()
        self._name_labels: dict[str, str] = {}
        self._other_names: set[Field] = set()
        self._names: list[pl.Series] = []
        batches = [self._read(records[n : n + BATCH], n) for n in range(0, len(records) or 1, BATCH)]
        self.names = pl.concat(self._names, rechunk=True)
        """Each record's names, one on a line."""
        self.fields = [Field(*field) for field in self._numbers]
        self.source_of = np.array(self._source_of, dtype=np.int64)
        """Each record's source, as a number."""
        self.sizes = pl.Series(np.bincount(self.source_of), dtype=pl.UInt32)
        """Each source's number of records."""
        self._field_source = np.array([sources[f.source] for f in self.fields], dtype=np.int64)
        self._named = pl.Series([f.label == self._name_labels[f.source] for f in self.fields], dtype=pl.Boolean)
        self.other_names = pl.Series([f in self._other_names for f in self.fields], dtype=pl.Boolean)
        """For each field, whether it gives further names."""
        self.keys = pl.concat(batches, rechunk=True)
        """In order: `record`, `field`, `key`, whether that is `small`, and the `size` of the cell in keys."""

    def __len__(self) -> int:
        return len(self.source_of)

    @cached_property
    def filled(self) -> pl.DataFrame:
        """`record` and `field` of every cell that has a key."""
        cells = self.keys.select("record", "field")
        return cells.filter(pl.any_horizontal(pl.all().ne_missing(pl.all().shift())))

    def sources(self, records: pl.Series) -> pl.Series:
        """The source of each of some records."""
        return pl.Series(self.source_of[records.to_numpy()], dtype=pl.UInt32)

    def field_sources(self, fields: pl.Series) -> pl.Series:
        """The source of each of some fields."""
        return pl.Series(self._field_source[fields.to_numpy()], dtype=pl.UInt32)

    def named(self, fields: pl.Series) -> pl.Series:
        """Whether each of some fields holds names."""
        return self._named.gather(fields)

    def _read(self, records: Sequence[Record], start: int) -> pl.DataFrame:
        texts: list[tuple[int, int, str]] = []
        names: list[tuple[int, int, str]] = []
        years: list[tuple[int, int, str]] = []
        self._find_name_labels(records)
        lines = []
        for number, record in enumerate(records, start):
            naming = self._name_labels[record.source]
            self._source_of.append(self._sources.setdefault(record.source, len(self._sources)))
            for label, value in record.values.items():
                if value and label != naming:
                    field = self._field(record.source, label)
                    texts += [(number, field, text) for text in members(value)[:MEMBERS]]
            own = [name for name in members(record.values.get(naming))[:MEMBERS] if not is_placeholder(name)]
            lines.append("\n".join(name.replace("\n", " ") for name in own))
            for name in own:
                names.append((number, self._field(record.source, naming), name))
                years += [(number, self._field(record.source, NAME_YEAR), year) for year in name_years(name)]
        self._names.append(pl.Series(lines, dtype=pl.String))
        keyed = [_keyed(texts + years, match_keys), _keyed(names, name_keys)]
        keys = pl.concat(keyed).unique().sort("record", "field", "key")
        return keys.with_columns(size=pl.len().over("record", "field").cast(pl.UInt16))

    def _find_name_labels(self, records: Sequence[Record]) -> None:
        new: dict[str, list[Record]] = {}
        for record in records:
            if record.source not in self._name_labels:
                new.setdefault(record.source, []).append(record)
        for source, own in new.items():
            sample = own[:: len(own) // SAMPLE + 1]
            self._name_labels[source] = naming = name_label(sample)
            self._other_names.update(Field(source, label) for label in other_name_labels(sample, naming))

    def _field(self, source: str, label: str) -> int:
        return self._numbers.setdefault((source, label), len(self._numbers))


def _keyed(cells: list[tuple[int, int, str]], keys_of: Callable[[str], list[str]]) -> pl.DataFrame:
    frame = pl.DataFrame(cells, schema={"record": pl.UInt32, "field": pl.UInt32, "text": pl.String}, orient="row")
    distinct = frame["text"].unique().to_list()
    pairs = [(text, key) for text in distinct for key in keys_of(text)]
    keys = pl.DataFrame(pairs, schema={"text": pl.String, "key": pl.String}, orient="row")
    keys = keys.with_columns(pl.col("key").hash(), small=pl.col("key").str.contains(_SMALL))
    return frame.join(keys, on="text").drop("text")
