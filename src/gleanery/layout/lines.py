"""A shard's visible lines as arrays, for work that reads the text of only a few of them."""

from bisect import bisect_right
from typing import Any, Final

import numpy as np
import polars as pl
from msgspec import Struct
from numpy.typing import NDArray

from gleanery.corpus.nodes import Gap, without
from gleanery.corpus.paths import Flag

type Array = NDArray[Any]

COLUMNS: Final = ("node", "text", "gap", "fork", "cell", "path_row")
"""What a `Lines` needs of `Shard.nodes`."""


class Line(Struct, frozen=True, gc=False):
    """The text of one line."""

    number: int
    text: str
    first: int
    """The index in the sheet of its first node."""
    offsets: list[int]
    """Where each of its nodes starts in `text`."""

    def node_at(self, offset: int) -> int:
        """The index in the sheet of the node that holds this character."""
        return self.first + bisect_right(self.offsets, offset) - 1

    def piece_at(self, offset: int) -> tuple[int, int]:
        """The start and end in `text` of the node that holds this character."""
        following = bisect_right(self.offsets, offset)
        end = self.offsets[following] if following < len(self.offsets) else len(self.text)
        return self.offsets[following - 1], end - (self.text[end - 1] == " ")


class Lines:
    """Whole pages, less images and hidden or raised text. Arrays named `node_*` are by node, the others by line."""

    def __init__(self, nodes: pl.DataFrame, paths: pl.DataFrame) -> None:
        self.paths = paths
        self._text = nodes["text"]
        flags = paths["flags"].to_numpy()[nodes["path_row"].to_numpy()]
        unseen = flags & (Flag.HIDDEN | Flag.IMAGE | Flag.EMBEDDED | Flag.SUPERSCRIPT) != 0
        seen = without(nodes.drop("text").with_row_index("row"), unseen)

        self.node_row: Array = seen["row"].to_numpy()
        self.node_number: Array = seen["node"].to_numpy()
        self.node_fork: Array = seen["fork"].to_numpy()
        self.node_path: Array = seen["path_row"].to_numpy()
        self.node_flags: Array = flags[self.node_row]
        self._gap: Array = seen["gap"].to_numpy()

        self.start: Array = np.flatnonzero(self._gap >= Gap.LINE)
        self.count: Array = np.diff(self.start, append=len(seen))
        self.page: Array = seen["page"].to_numpy()[self.start]
        self.cell: Array = seen["cell"].to_numpy()[self.start]
        self.fork: Array = self.node_fork[self.start]
        self.path: Array = self.node_path[self.start]
        self.after_break: Array = self._gap[self.start] == Gap.LINE
        self.flags: Array = np.bitwise_and.reduceat(self.node_flags, self.start)
        """The `Flag` bits that hold for the whole line."""
        self.heading, self.block_depth, self.item_depth = (
            paths[name].to_numpy().astype(np.int32)[self.path] for name in ("heading", "block_depth", "item_depth")
        )

    def __len__(self) -> int:
        return len(self.start)

    def lines_of(self, wanted: pl.Series) -> tuple[Array, Array]:
        """The lines that hold wanted nodes, and how many each. `wanted` has a Boolean for each of the nodes given."""
        nodes = np.flatnonzero(wanted.fill_null(False).to_numpy()[self.node_row])
        return np.unique(np.searchsorted(self.start, nodes, "right") - 1, return_counts=True)

    def node_texts(self, nodes: Array) -> pl.Series:
        """The texts of these nodes."""
        return self._text[self.node_row[nodes]]

    def read(self, lines: Array | list[int]) -> list[Line]:
        """These lines, with their text."""
        numbers = np.asarray(lines, np.int64)
        starts, counts = self.start[numbers], self.count[numbers]
        nodes = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        texts, gaps = self.node_texts(nodes).to_list(), self._gap[nodes].tolist()
        found, at = [], 0
        for number, first, count in zip(numbers.tolist(), starts.tolist(), counts.tolist(), strict=True):
            text, offsets = texts[at], [0]
            for index in range(at + 1, at + count):
                if gaps[index]:
                    text += " "
                offsets.append(len(text))
                text += texts[index]
            found.append(Line(number, text, first, offsets))
            at += count
        return found

    def page_lines(self, line: int) -> range:
        """All the lines of the page that holds `line`."""
        page = self.page[line]
        return range(self.page.searchsorted(page), self.page.searchsorted(page, "right"))

    def ancestors(self, lines: Array, depths: Array) -> Array:
        """For each line, a number for the element around it at the given depth."""
        found = np.zeros(len(lines), np.int64)
        for depth in np.flatnonzero(np.bincount(depths)):
            at_depth = depths == depth
            opened = np.flatnonzero(self.node_fork < max(depth, 1))
            found[at_depth] = opened[opened.searchsorted(self.start[lines[at_depth]], "right") - 1]
        return np.asarray(found << 16 | depths)
