"""A shard: a few dozen megabytes of pages and their nodes, as Parquet files that never change."""

import io
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Final

import numpy as np
import polars as pl
from msgspec import Struct
from numpy.typing import NDArray

from gleanery.corpus import paths
from gleanery.errors import CorpusError
from gleanery.files import replacing, sync_folder

TABLES: Final = ("pages", "nodes", "paths", "cells", "html")

_PASSING: Final = "passing"
"""A file that marks a shard which is not kept."""
_NUMBERED_BY_SHARD: Final = frozenset(("path_row", "cell"))
"""Columns of `nodes` that index another table, so that all pages must be tabulated together."""
_GROUP_NODES: Final = 32_768
_GROUP_PAGES: Final = 64
_GROUP_BYTES: Final = 3 * 2**19
"""Small row groups let a reader of a few pages pass over the rest. Smaller ones than these compress worse."""
_ZSTD_LEVEL: Final = 2
"""8% smaller than level 1 at the same speed. Level 3 saves as much again of the HTML, and slows `add`."""


class Shard(Struct, frozen=True):
    """A handle that is cheap to send to a worker. Every reader leaves out the retired pages."""

    folder: Path
    retired: tuple[int, ...] = ()
    """Pages that a newer fetch replaced, or that another page repeats."""

    @property
    def is_tabulated(self) -> bool:
        """If not, its nodes are made from the HTML when they are first read, which takes some time."""
        return self._file("nodes").exists() or not (self.folder / _PASSING).exists()

    def pages(self, pages: Collection[int] | None = None) -> pl.DataFrame:
        """A row for each page.

        page     its number in this shard; numbers may be missing
        id       a hash of its URL and content, in hexadecimal
        url, site, date
        base     what its links are relative to
        size     its length in bytes
        source   the name of the source that brought it
        origin   its URL, or the file that it was saved in
        digest   a hash of its content
        """
        table = self._small("pages")
        return table if pages is None and not self.retired else table[self._rows(pages)]

    def _rows(self, pages: Collection[int] | None) -> NDArray[np.intp]:
        """Where some pages are in the tables that have a row for each."""
        numbers = self._small("pages")["page"].to_numpy()
        wanted = np.isin(numbers, numbers if pages is None else list(pages)) & ~np.isin(numbers, self.retired)
        return np.flatnonzero(wanted)

    def nodes(self, *columns: str, pages: Collection[int] | None = None) -> pl.DataFrame:
        """`page` and the named columns for each text node and image, in reading order.

        node     its position on its page, from 0
        text     as a browser shows it; never empty, but for an image
        folded   `fold(text)`, or null for a text longer than `nodes.SHORT`
        gap      the `Gap` before it; a page starts with `Gap.BLOCK`
        fork     the depth of the deepest element that also holds the node before it; 0 at a page's start.
                 So the element at depth d around a node ends before the next node with `fork < d`.
        nth      how many element siblings, empty ones too, precede the outermost thing that starts at this node
        cell     its innermost table cell, as in `cells`, or -1
        link     the address, as written, of the link around it or of the image
        path     a hash of the tags, classes and ids above it, the same in every shard
        shape    a hash of the tags alone
        tail     the path's last five steps, such as `div#info>span.by>a.@author` (`@` marks an `itemprop`)
        tag      the last step's tag
        depth    the depth of the element that holds it; `body` is 1
        flags    `Flag` bits
        heading  1 to 6 inside a heading, else 0
        block_tag, block_depth    the innermost block element around it
        item_depth                the depth of the innermost `li`, `dt` or `dd` around it, or 0
        path_row its row in `paths`
        """
        if not self.is_tabulated and pages is not None and _NUMBERED_BY_SHARD.isdisjoint(columns):
            wanted = self.pages(pages)["page"].to_list()
            if 2 * len(wanted) < len(self.pages()):
                return self._part_with(wanted or self.pages()["page"].to_list()[:1]).nodes(*columns, pages=wanted)
        of_path = [name for name in columns if name in paths.SCHEMA]
        own = ["page", *(name for name in columns if name not in of_path), *(["path_row"] if of_path else [])]
        nodes = self._read("nodes", list(dict.fromkeys(own)), pages).set_sorted("page")
        if of_path:
            nodes = nodes.hstack(self.paths(*of_path)[nodes["path_row"]])
        return nodes.select(list(dict.fromkeys(("page", *columns))))

    def paths(self, *columns: str) -> pl.DataFrame:
        """The columns of `nodes` that depend on the path alone, once for each path. `path_row` indexes it."""
        return self._small("paths")[list(columns or paths.SCHEMA)]

    def cells(self, pages: Collection[int] | None = None) -> pl.DataFrame:
        """A row for each table cell, empty ones too, in reading order.

        cell, page
        table          a number that the cells of one table share
        row, column    of its top left corner, from 0, after spans
        rows, columns  how many it spans
        header         whether it is a `th` or inside a `thead`
        outer          the cell that holds its table, or -1
        """
        return self._read("cells", None, pages)

    def html(self, pages: Collection[int] | None = None) -> pl.DataFrame:
        """`page` and `html`: each page as it was added, decoded."""
        if pages is None:
            return self._read("html", None, None)
        # This table has no statistics, so its row groups can be passed over only by the numbers of their rows.
        rows = self._rows(pages).tolist()
        scan = pl.scan_parquet(self._file("html"), glob=False).with_row_index()
        with self._reading():
            return scan.filter(pl.col("index").is_in(rows)).drop("index").collect()

    def write(self, tables: dict[str, pl.DataFrame], is_kept: bool = True) -> None:
        """Create the shard. It is no part of a corpus until the manifest names it.

        One that is not kept may lack all but `pages` and `html`. The other tables are then made when first read.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            # Through memory, since polars would report a full disk as some error of its own.
            parquet = io.BytesIO()
            table.write_parquet(
                parquet,
                compression="zstd" if is_kept else "lz4",
                compression_level=_ZSTD_LEVEL if is_kept else None,
                row_group_size=_group_size(name, table),
                statistics=name != "html",
            )
            with replacing(self._file(name), is_durable=is_kept) as file:
                file.write(parquet.getbuffer())
        if not is_kept:
            (self.folder / _PASSING).touch()
            return
        sync_folder(self.folder)
        sync_folder(self.folder.parent)

    def tables(self) -> dict[str, pl.DataFrame]:
        """All that `write` takes."""
        return {name: self.paths() if name == "paths" else self._read(name, None, None) for name in TABLES}

    def _file(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    def _made(self, table: str) -> Path:
        file = self._file(table)
        if not file.exists() and (self.folder / _PASSING).exists():
            self.write(_tabulated(Shard(self.folder).html()), is_kept=False)
        return file

    def _part_with(self, pages: list[int]) -> Shard:
        """A shard inside this one, with the nodes of these pages and perhaps of more."""
        parts = (Shard(mark.parent) for mark in self.folder.glob(f"part-*/{_PASSING}"))
        if part := next((part for part in parts if len(part.pages(pages)) == len(pages)), None):
            return part
        part = Shard(self.folder / f"part-{uuid.uuid4().hex}")
        part.write({"pages": self.pages(pages), **_tabulated(self.html(pages))}, is_kept=False)
        return part

    def _read(self, table: str, columns: list[str] | None, pages: Collection[int] | None) -> pl.DataFrame:
        scan = pl.scan_parquet(self._made(table), glob=False)
        if pages is not None:
            scan = scan.filter(pl.col("page").is_in(sorted(set(pages).difference(self.retired))))
        elif self.retired:
            scan = scan.filter(~pl.col("page").is_in(self.retired))
        with self._reading():
            return scan.select(columns or pl.all()).collect().rechunk()

    def _small(self, table: str) -> pl.DataFrame:
        with self._reading():
            return _remembered(file := self._made(table), file.stat().st_mtime_ns).clone()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, pl.exceptions.ComputeError) as error:
            mend = "To mend it, `gleanery add` its sources again"
            raise CorpusError(f"the shard {self.folder} is damaged or was just removed: {error}. {mend}") from error


def _tabulated(html: pl.DataFrame) -> dict[str, pl.DataFrame]:
    # Imported here, so that a process which only reads tables need not load the parser.
    from gleanery.corpus.tables import tabulate_html

    return tabulate_html(html)


def _group_size(name: str, table: pl.DataFrame) -> int | None:
    if name == "html":
        return max(1, min(_GROUP_PAGES, int(len(table) * _GROUP_BYTES / (1 + table.estimated_size()))))
    return _GROUP_NODES if name == "nodes" else None


@lru_cache(maxsize=64)
def _remembered(file: Path, written: int) -> pl.DataFrame:
    """A question comes back to a shard many times, and opening a small table costs more than using it."""
    return pl.read_parquet(file, glob=False).rechunk()
