"""A shard's pages as one run of tokens, each a text and the tag after it.

The parser writes each tree out as XML, in which every element is closed and `<`, `>` and `"` are never ambiguous. So
plain splits find the structure, and no Python runs for an element. Four tokens in five are repeats, and are read once.
"""

from typing import Final

import numpy as np
import polars as pl
from numpy.typing import NDArray

type Indexes = NDArray[np.intp]

_ESCAPES: Final = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#9;": "\t", "&#10;": "\n", "&#13;": "\r"}


def distinct(values: pl.Series) -> tuple[Indexes, Indexes]:
    """Where each value first stands, in order, and for every value which of those it is."""
    hashes = values.hash().to_frame("hash").with_row_index()
    first = hashes.select(pl.col("index").first().over("hash")).to_series().to_numpy()
    rows = np.flatnonzero(first == np.arange(len(first), dtype=first.dtype))
    numbers = np.empty(len(first), np.intp)
    numbers[rows] = np.arange(len(rows))
    return rows, numbers.take(first)


def _unescaped(texts: pl.Series) -> pl.Series:
    escaped = texts.str.contains("&", literal=True)
    if not escaped.any():
        return texts
    return texts.clone().scatter(escaped.arg_true(), texts.filter(escaped).str.replace_many(_ESCAPES))


class Tags:
    """The distinct tags."""

    def __init__(self, tags: pl.Series) -> None:
        head, attributes = tags.str.splitn(" ", 2).struct.unnest()
        ends = head.str.starts_with("/").to_numpy()
        other = ((head == "") | head.str.starts_with("!") | head.str.starts_with("?")).to_numpy()
        self.name = head.str.strip_chars("/")
        self.starts = ~(ends | other)
        """Whether it starts an element, which may be empty."""
        self.step = (self.starts & ~tags.str.ends_with("/").to_numpy()).astype(np.int8) - ends
        """What it adds to the depth."""

        bearers = np.flatnonzero(self.starts & attributes.is_not_null().to_numpy())
        quoted = attributes.gather(bearers).str.split('"')
        self._parts = quoted.explode()
        # Names and values alternate. What looks like a tag inside a comment may have an odd quote.
        parts = quoted.list.len().to_numpy().astype(np.intp)
        pairs = parts // 2
        self._owner = np.repeat(bearers, pairs)
        self._named = 2 * np.arange(pairs.sum()) + np.repeat((parts & 1).cumsum() - (parts & 1), pairs)
        self._names = self._parts.gather(self._named).str.strip_prefix(" ")

    def attribute(self, name: str) -> pl.Series:
        """Its value in each tag, or null."""
        found = np.flatnonzero((self._names == f"{name}=").to_numpy())
        rows = np.full(len(self.name), -1)
        rows[self._owner[found]] = np.arange(len(found))
        return _unescaped(self._parts.gather(self._named[found] + 1)).extend_constant(None, 1).gather(rows)


class Tokens:
    """`text` and `tag` have an item for each token, which indexes `texts` and `tags`.

    An image is given an end tag and the last of `texts` as its content, so that it is a node like any other.
    """

    def __init__(self, pages: list[bytes]) -> None:
        every = pl.Series(pages, dtype=pl.Binary).cast(pl.String).str.split(">").explode()
        rows, codes = distinct(every)
        tokens = every.gather(rows)
        texts, tags = tokens.str.splitn("<", 2).struct.unnest().fill_null("")
        codes = _without_comments(codes, tags.str.starts_with("!--").to_numpy(), tokens.str.ends_with("--").to_numpy())
        text_rows, text_codes = distinct(texts)
        tag_rows, tag_codes = distinct(tags)
        self.texts = _unescaped(texts.gather(text_rows)).extend_constant("", 1)
        self.tags = Tags(tags.gather(tag_rows).extend_constant("/img", 1))
        self.link, is_image = _links(self.tags)
        """For each of `tags`, the address of its link or image."""
        self.tags.step[is_image] = 1
        codes = np.insert(codes, np.flatnonzero(is_image[tag_codes].take(codes)) + 1, len(rows))
        self.text = np.append(text_codes, len(text_rows)).take(codes)
        self.tag = np.append(tag_codes, len(tag_rows)).take(codes)


def _without_comments(codes: Indexes, opens: NDArray[np.bool_], closes: NDArray[np.bool_]) -> Indexes:
    """A comment alone may hold a `>`, and then runs on to the next token that ends in `--`."""
    starts = np.flatnonzero((opens & ~closes).take(codes))
    if not len(starts):
        return codes
    ends = np.flatnonzero(closes.take(codes))
    keep = np.ones(len(codes), np.bool_)
    for start, end in zip(starts.tolist(), ends[ends.searchsorted(starts)].tolist(), strict=True):
        keep[start + 1 : end + 1] = False
    return codes[keep]


def _links(tags: Tags) -> tuple[pl.Series, NDArray[np.bool_]]:
    """Each tag's address, and whether it is an image that has one."""
    lazy = tags.attribute("data-src")
    source = lazy.zip_with((lazy != "").fill_null(False), tags.attribute("src"))
    is_image = ((tags.name == "img") & (source != "") & ~source.str.starts_with("data:")).fill_null(False)
    return source.zip_with(is_image, tags.attribute("href")), is_image.to_numpy()
