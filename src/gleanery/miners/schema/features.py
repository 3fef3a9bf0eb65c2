"""What is compared in a label's spelling, and in each of its values."""

import math
import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from gleanery.link.cells import Field, Floats, Ints
from gleanery.miners.schema.label_index import LabelIndex
from gleanery.results import members
from gleanery.text.compare import LONGEST, SIGILS, is_flag, is_placeholder, leading_meaning, sigil, without_asides
from gleanery.text.dates import Date
from gleanery.text.fold import fold
from gleanery.text.languages.answers import FLAGS
from gleanery.text.quantities import Quantity
from gleanery.text.values import canonical

MEMBERS = 8
"""How many of a list's members are compared."""

BRACKETS_WEIGHT = 0.4
"""The weight of a label's words in brackets, which mostly give a unit or a year."""

WHOLE_WORD = 1.5
"""The weight of a label's word, against 1 for a run of three letters."""

STEM = 5
"""The letters of a label's word that count, which drops most endings."""

NEAR, ROUGH = 10, 4
"""Steps to a power of ten: amounts within a quarter of each other are near, and within three quarters roughly alike."""

_SCRIPTS = ("Latin", "Han", "Cyrillic", "Arabic", "Hangul", "Katakana", "Greek", "Devanagari", "Hebrew", "Thai")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_LABEL_WORD = re.compile(r"\d+|[^\d ]+")
_YEAR = re.compile(r"(?:19|20)\d\d")
_DIGIT = re.compile(r"\d")
_WORD = r"\p{L}+[+−]\d+(?::\d+)?|\d+(?:[.,/:]\d+)*|\p{Han}{1,2}|[\p{L}\p{M}--\p{Han}]+"


def spelling(fields: Sequence[Field]) -> pl.DataFrame:
    """`row`, `feature` and `weight` of each label's words and runs of three letters."""
    known = {label: _spelling(label) for label in {field.label for field in fields}}
    found = [(row, *feature) for row, field in enumerate(fields) for feature in known[field.label].items()]
    return pl.DataFrame(found, schema={"row": pl.UInt32, "feature": pl.String, "weight": pl.Float64}, orient="row")


def _spelling(label: str) -> dict[str, float]:
    label = _CAMEL_HUMP.sub(" ", label[:LONGEST])
    features: dict[str, float] = {}
    for text, weight in ((label, BRACKETS_WEIGHT), (without_asides(label), 1.0)):
        words = _LABEL_WORD.findall(fold(text)) or [text]
        features |= {word: BRACKETS_WEIGHT for word in words if _YEAR.fullmatch(word)}
        words = [word for word in words if not _YEAR.fullmatch(word)] or words
        letters = f"^{''.join(words)}$"
        features |= {letters[n : n + 3]: weight for n in range(len(letters) - 2)}
        features |= {f" {word[:STEM]}": weight * WHOLE_WORD for word in words}
    return features


class Values:
    """The features of some cells' values. Each table has the `record` and `field` of the cell, and a `feature`."""

    def __init__(self, index: LabelIndex, records: Sequence[Sequence[int]]) -> None:
        """`records` lists, for each label, the records whose values are read."""
        self._labels = len(index)
        found = [
            (record, field, member, text[:LONGEST])
            for field, chosen in enumerate(records)
            for record in chosen
            for member, text in enumerate(members(index.value(field, record))[:MEMBERS])
        ]
        place = dict.fromkeys(("record", "field", "member"), pl.UInt32)
        texts = pl.DataFrame(found, schema={**place, "text": pl.String}, orient="row")
        distinct = texts["text"].unique(maintain_order=True)
        columns = {"kind": pl.String, "exact": pl.String, "written": pl.Float64, "base": pl.Float64}
        read = pl.DataFrame([_read(text) for text in distinct.to_list()], schema=columns, orient="row")
        read = read.with_columns(text=distinct).with_columns(words=_words(pl.col("text")))
        self._read = read.drop_nulls("kind").with_row_index("number")
        self._cells = texts.join(self._read.select("text", "number"), on="text", maintain_order="left").drop("text")

    def kinds(self) -> pl.DataFrame:
        """A date, a unit, a plain number, a yes or no, or text of some length."""
        return self._table(pl.col("kind").str.split("|"))

    def share_of(self, kind: str) -> Floats:
        """For each label, the share of its values that are of one kind."""
        fields = self._cells["field"].to_numpy()
        hits = self._read["kind"].str.contains(kind, literal=True).gather(self._cells["number"]).to_numpy()
        values = np.bincount(fields, minlength=self._labels).clip(min=1)
        return np.asarray(np.bincount(fields, hits, self._labels) / values, dtype=np.float64)

    def scripts(self) -> Ints:
        """For each label, a number for the script that most of its values start in."""
        letter = pl.col("text").str.extract(r"(\p{L})")
        script = pl.sum_horizontal(letter.str.contains(rf"\p{{{name}}}") * n for n, name in enumerate(_SCRIPTS, 1))
        found = self._read.select(script).to_series().gather(self._cells["number"]).to_numpy()
        counts = np.zeros((self._labels, len(_SCRIPTS) + 1))
        np.add.at(counts, (self._cells["field"].to_numpy(), found), 1)
        return np.asarray(counts.argmax(axis=1))

    def words(self) -> pl.DataFrame:
        """The words and numbers, and each date or quantity in one spelling."""
        return self._table(pl.concat_list("words", "exact"))

    def sizes(self) -> pl.DataFrame:
        """The rough size of each amount, as written and in its base unit."""
        return self._table(pl.concat_list(*_bins("written", ROUGH), *_bins("base", ROUGH)))

    def fact_features(self, records: set[int]) -> pl.DataFrame:
        """What two sources would share in stating one fact, by `member`: its words, or an amount or one near it."""
        year = pl.when(pl.col("kind") == "date").then(pl.col("exact").str.head(4))
        amount = pl.concat_list("exact", year, *_bins("written", NEAR), *_bins("base", ROUGH))
        features = self._features(pl.when(pl.col("exact").is_null()).then("words").otherwise(amount))
        cells = self._cells.filter(pl.col("record").is_in(sorted(records)))
        return cells.join(features, on="number", maintain_order="left_right")

    def _table(self, features: pl.Expr) -> pl.DataFrame:
        found = self._cells.join(self._features(features), on="number")
        return found.select("record", "field", "feature").unique()

    def _features(self, features: pl.Expr) -> pl.DataFrame:
        found = self._read.select("number", feature=features).explode("feature").drop_nulls()
        return found.with_columns(pl.col("feature").hash())


def _words(text: pl.Expr) -> pl.Expr:
    plain = text.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[\u0300-\u036f]|\.0+\b", "")
    words = pl.concat_list(plain.str.extract_all(_WORD), plain.str.extract(rf"^([{SIGILS}]\p{{L}}+)"))
    return words.list.filter(~pl.element().is_in(FLAGS.split()))


def _bins(column: str, per_decade: float) -> list[pl.Expr]:
    """Two overlapping grids, so that close amounts on either side of a bin's edge share a bin of the other."""
    return [pl.format(f"{per_decade}{shift}:{{}}", (pl.col(column) * per_decade + shift).floor()) for shift in (0, 0.5)]


def _read(text: str) -> tuple[str | None, str | None, float | None, float | None]:
    """A text's kinds, its canonical form, and the logarithms of its amount as written and in the base unit."""
    meaning = leading_meaning(text)
    if isinstance(meaning, Date):
        return "date", str(meaning), None, None
    if meaning:
        base = meaning.in_base_unit()
        kind = f"digits|amount|{base.unit}" if base.unit else "digits|amount"
        return kind, canonical(meaning), _log(meaning), _log(base)
    if is_placeholder(text) or is_flag(text):
        return "flag" if is_flag(text) else None, None, None, None
    length = sigil(text) or ("long" if len(without_asides(text)) > 50 else "short")
    return f"{'digits' if _DIGIT.search(text) else 'letters'}|{length}", None, None, None


def _log(quantity: Quantity) -> float:
    return math.log10(abs(quantity.amount)) if quantity.amount else -9.0
