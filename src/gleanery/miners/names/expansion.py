"""Set expansion: later passes over a shard, for the lists that links lead to or that overlap the known names."""

from collections.abc import Iterable
from typing import Final
from urllib.parse import unquote

import numpy as np
import polars as pl
from msgspec import Struct

from gleanery.corpus.paths import Flag
from gleanery.corpus.shard import Shard
from gleanery.layout.lines import COLUMNS
from gleanery.layout.lists import Kind, kind_of
from gleanery.layout.visible_nodes import flagged
from gleanery.miners.names import chinese, layout_cues, repairs, spans
from gleanery.miners.names.candidates import Collection, Mention, Trigger
from gleanery.miners.names.name_reader import NameReader, is_varied
from gleanery.miners.names.nameset import NameSet
from gleanery.text.languages import cues

MIN_SHARED: Final = 3
"""A list is read if it has this many known names, or two while only a few are known."""
MIN_SHARE: Final = 0.4
"""It must also have this share of known names, or of all that are known. `scores` asks for more."""
FEW_NAMES: Final = 12
"""While no more names are known, they are sought inside sentences too, which costs a scan of all the text."""
MANY_NAMES: Final = 200
"""With more known names than this, a list may share a few by chance, so it must share one more."""

_OVERLAP: Final = Trigger("overlap")
_SECTION_NUMBER: Final = (
    rf"^(?:(?:{'|'.join(cues.SECTION_WORDS).lower()}) )?(?:[a-z] |[ivx]+ |\d{{1,3}} )(?:\d{{1,3}} )*"
)
"""The folded form of "F.12. " and "Chapter 3: "."""


class ExpansionTask(Struct, frozen=True):
    """What a pass looks for, for one type."""

    known: NameSet
    """The folded names that are trusted."""
    spelled: list[str]
    """The known names as pages spell them. Empty unless they are few."""
    counted: NameSet
    """Folded names whose pages are to be counted."""
    anchors: dict[str, Trigger]
    """The links that promise a list, by the `address` that they lead to."""
    only_examples: bool = False
    """Whether there is no type. The lists that hold the examples are then all we have, so more kinds are read."""


class Expansion(Struct):
    """What one shard adds for one type."""

    collections: list[Collection] = []
    pages: dict[str, int] = {}
    """For each counted name, how many pages have it as a whole node."""
    reached: list[str] = []
    """The anchors whose pages are in this shard."""


def address(url: str) -> str:
    """A URL, less the differences between the ways in which links write it."""
    return unquote(url).partition("://")[2].rstrip("/") or url


def expand(tasks: list[ExpansionTask], paper: bool, shard: Shard) -> list[Expansion]:
    """Run each type's task on one shard."""
    pages = shard.pages()
    folded = None if paper else _folded_nodes(shard)
    # A question without a type has just one task.
    if folded is not None and tasks[0].only_examples:
        folded = _without_section_numbers(folded, tasks[0].counted)
    scans = [_ShardExpansion(task, shard, pages, folded) for task in tasks]
    if wanted := sorted({page for scan in scans for page in scan.pages}):
        nodes = shard.nodes(*COLUMNS, pages=wanted)
        reader = NameReader(shard, nodes, pages, paper=paper)
        if tasks[0].only_examples:
            reader.include_asides()
        if folded is not None:
            nodes = nodes.with_columns(folded.filter(pl.col("page").is_in(wanted))["folded"])
        for scan in scans:
            scan.read(reader, nodes)
    return [scan.expansion for scan in scans]


def _folded_nodes(shard: Shard) -> pl.DataFrame:
    nodes = shard.nodes("folded", "path_row")
    return nodes.with_columns(flags=shard.paths("flags")["flags"].to_numpy()[nodes["path_row"].to_numpy()])


def _without_section_numbers(nodes: pl.DataFrame, names: NameSet) -> pl.DataFrame:
    """The nodes, with a leading number taken off each text, unless it is part of a known name."""
    text = pl.col("folded")
    is_name = pl.lit(names.holds(nodes["folded"]))
    return nodes.with_columns(folded=pl.when(is_name).then(text).otherwise(text.str.replace(_SECTION_NUMBER, "")))


class _ShardExpansion:
    """One task in one shard. Creating it picks the pages that are worth reading, and `read` reads them."""

    def __init__(self, task: ExpansionTask, shard: Shard, pages: pl.DataFrame, folded: pl.DataFrame | None) -> None:
        self.task, self.known = task, task.known
        self.is_few = bool(task.spelled)
        self.needed = min(len(self.known), 2) if self.is_few else MIN_SHARED + (len(self.known) > MANY_NAMES)
        addresses = ((page, address(url)) for page, url in pages.select("page", "url").rows() if task.anchors)
        self.linked = {page: url for page, url in addresses if url in task.anchors}
        self.expansion = Expansion(reached=list(self.linked.values()))
        self.pages, self.sites = set(self.linked), list[list[int]]()
        if folded is None or not task.counted:
            return
        hits = folded.filter(task.counted.holds(folded["folded"])).filter(~flagged(Flag.MENU | Flag.HIDDEN))
        self.expansion.pages = dict(hits.group_by("folded").agg(pl.col("page").n_unique()).rows())
        if not self.known:
            return
        shared = hits.filter(self.known.holds(hits["folded"])).group_by("page", "path_row").n_unique()
        self.sites = self._titled_sites(folded.filter(flagged(Flag.TITLE)), pages)
        self.pages.update(shared.filter(pl.col("folded") >= self.needed)["page"], *self.sites)
        if self.is_few:
            self.pages.update(shard.nodes("text").filter(self._in_text())["page"].unique())

    def _in_text(self) -> pl.Expr:
        return pl.col("text").str.contains("|".join(rf"(?i:{pl.escape_regex(name)})" for name in self.task.spelled))

    def _titled_sites(self, titles: pl.DataFrame, pages: pl.DataFrame) -> list[list[int]]:
        """The pages of each site whose titles often have a known name: such titles are a list too."""
        titles = titles.with_columns(hit=self.known.occur_in(titles["folded"]))
        titles = titles.join(pages.select("page", "site"), "page", maintain_order="left")
        sites = titles.group_by("site", maintain_order=True).agg("page", pl.col("hit").sum())
        least = MIN_SHARE * pl.col("page").list.len().clip(upper_bound=len(self.known))
        return list(sites.filter(pl.col("hit") >= pl.max_horizontal(2, least))["page"].to_list())

    def read(self, reader: NameReader, nodes: pl.DataFrame) -> None:
        layout, found = reader.layout, self.expansion.collections
        for page, url in self.linked.items():
            if (first := int(layout.page.searchsorted(page))) < len(layout) and layout.page[first] == page:
                found += layout_cues.whole_page(reader, self.task.anchors[url], first, "anchor")
        if not self.known:
            return
        hit = pl.lit(self.known.holds(nodes["folded"]))
        lines, counts = layout.lines_of(nodes.select(hit | self._in_text() if self.is_few else hit).to_series())
        keys, shared, sizes = reader.lists.holding(lines)
        for key in keys[shared >= np.maximum(self.needed, MIN_SHARE * np.minimum(sizes, len(self.known)))].tolist():
            self._take("table" if kind_of(key) == Kind.COLUMN else "list", reader.readings(reader.lists.items(key)))
        for line in layout.read(lines[~reader.lists.aside[lines] & ((counts >= self.needed) | self.is_few)]):
            for names in self._enumerations(line.text):
                if self._overlaps(line.text[start:end] for start, end in names):
                    found += reader.enumerated(_OVERLAP, line, names)
        for pages in self.sites:
            titles = np.flatnonzero((layout.flags & Flag.TITLE != 0) & np.isin(layout.page, pages))
            readings = [reading for reading in reader.readings(titles) if is_varied(reading, len(titles))]
            self._take("page", [self._without_index_pages(reading) for reading in readings])

    def _without_index_pages(self, titles: list[Mention]) -> list[Mention]:
        """A site's titles, without that of a page which lists most of the others and not itself."""
        listed: dict[str, set[str]] = {}
        for collection in self.expansion.collections:
            if collection.parser != "page":
                listed.setdefault(collection.mentions[0].page.id, set()).update(m.name for m in collection.mentions)
        names = {title.name for title in titles}
        indexes = {page for page, own in listed.items() if 2 * len(own & names) > len(names)}
        return [title for title in titles if title.page.id not in indexes or title.name in listed[title.page.id]]

    def _overlaps(self, names: Iterable[str]) -> bool:
        own = set(map(repairs.folded, names))
        return self.known.among(own) >= max(self.needed, MIN_SHARE * min(len(own), len(self.known)))

    def _take(self, parser: str, readings: list[list[Mention]]) -> None:
        if readings := [reading for reading in readings if self._overlaps(mention.name for mention in reading)]:
            self.expansion.collections.append(Collection(_OVERLAP, parser, readings))

    def _enumerations(self, text: str) -> list[list[spans.Span]]:
        if cues.ZH_COMMA in text:
            return chinese.enumerations(text)
        lower = self.is_few and any(map(str.islower, self.task.spelled))
        return spans.enumerations(text) + (spans.noun_enumerations(text) if lower else [])
