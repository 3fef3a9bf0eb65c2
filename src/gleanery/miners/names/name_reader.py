"""The list parser: from the lines of a list, a column or a section to mentions of names."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Final

import numpy as np
import polars as pl

from gleanery.corpus.paths import Flag
from gleanery.corpus.shard import Shard
from gleanery.layout.lines import Array, Line, Lines
from gleanery.layout.lists import Kind, Lists, kind_of
from gleanery.miners.names import chinese, spans
from gleanery.miners.names.candidates import Collection, Mention, Page, Trigger
from gleanery.miners.names.spans import Span
from gleanery.page.places import CONTEXT
from gleanery.text.fold import fold
from gleanery.text.languages import cues

NAMED_SHARE: Final = 0.6
"""A list in which fewer of the items are names is a list of something else."""
VARIED_SHARE: Final = 0.7
"""The column that a table is about has a different name in at least this share of the rows."""
MAX_READINGS: Final = 6
"""How many of a table's columns, from the left, may hold what the table is about."""


def is_varied(reading: list[Mention], items: int) -> bool:
    """Whether most items have a name of their own, as those that a list is about do."""
    return len({mention.name for mention in reading}) >= VARIED_SHARE * items


class NameReader:
    """Reads names off the pages of one shard."""

    def __init__(self, shard: Shard, nodes: pl.DataFrame, pages: pl.DataFrame, *, paper: bool) -> None:
        self.shard, self.paper = shard, paper
        self.layout = Lines(
            nodes, shard.paths("flags", "heading", "block_depth", "item_depth", "block_tag", "shape", "tail")
        )
        self._numbers = np.flatnonzero(np.bincount(self.layout.page)).tolist()
        self._read: dict[bytes, list[list[Mention]]] = {}
        self._tails = self.layout.paths["tail"].to_list()
        self.page_table = pages.filter(pl.col("page").is_in(self._numbers))
        self._pages = {
            n: Page(*rest) for n, *rest in self.page_table.select("page", "id", "url", "site", "date").rows()
        }

    @cached_property
    def lists(self) -> Lists:
        """The pages' lists."""
        return Lists(self.layout, self.shard.cells(self._numbers))

    def include_asides(self) -> None:
        """Also read tables of contents and sections such as "See also", but still no menus. Call it before reading."""
        self.lists.aside = self.layout.flags & Flag.MENU != 0

    def page(self, line: int) -> Page:
        """The page that holds a line."""
        return self._pages[self.layout.page.item(line)]

    def title(self, line: int) -> Line | None:
        """The first main heading of the page that holds a line, or else its title."""
        page = self.layout.page_lines(line)
        own = slice(page.start, page.stop)
        for marked in (self.layout.heading[own] == 1, self.layout.flags[own] & Flag.TITLE != 0):
            if marked.any():
                return self.layout.read([page.start + int(marked.argmax())])[0]
        return None

    def mention(self, line: Line, span: Span) -> Mention:
        """The name at this place."""
        (start, end), text, layout = span, line.text, self.layout
        node = line.node_at(start)
        before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
        path = self._tails[layout.node_path.item(node)]
        return Mention(text[start:end], self.page(line.number), layout.node_number.item(node), path, before, after)

    def enumerated(self, trigger: Trigger, line: Line, names: list[Span]) -> list[Collection]:
        """The collection of these names of one line, if there are any. Names within one link are one name."""
        merged = names[:1]
        for start, end in names[1:]:
            node = line.node_at(start)
            linked = node == line.node_at(merged[-1][0]) and self.layout.node_flags.item(node) & Flag.LINK
            if linked and not self.paper and line.piece_at(start) == (merged[-1][0], end):
                if "," not in line.text[merged[-1][1] : start]:
                    merged[-1] = (merged[-1][0], end)
            else:
                merged.append((start, end))
        return [Collection(trigger, "enumeration", [[self.mention(line, span) for span in merged]])] if merged else []

    def inline(self, trigger: Trigger, line: Line) -> list[Collection]:
        """The enumeration that a line consists of."""
        if cues.ZH_COMMA in line.text:
            return self.enumerated(trigger, line, chinese.enumeration(line.text, 0, len(line.text)))
        return self.enumerated(trigger, line, spans.enumeration(line.text, 0) or spans.common_nouns(line.text, 0))

    def readings(self, items: Array | list[int]) -> list[list[Mention]]:
        """The names in each part of these items, for the parts that are mostly names."""
        key = np.asarray(items).tobytes()
        if key not in self._read:
            self._read[key] = self._readings(self.layout.read(items))
        return self._read[key]

    def _readings(self, lines: list[Line]) -> list[list[Mention]]:
        # The paper counts every candidate. Otherwise one mention of a name is enough for a list.
        distinct = lines if self.paper else {line.text: line for line in reversed(lines)}.values()
        by_part: list[list[Mention]] = [[], [], []]
        for line in distinct if self.paper else sorted(distinct, key=attrgetter("number")):
            for mentions, span in zip(by_part, self._parts(line), strict=False):
                if span:
                    mentions.append(self.mention(line, span))
        return [found for found in by_part if found and (self.paper or len(found) >= NAMED_SHARE * len(distinct))]

    def _parts(self, line: Line) -> Sequence[Span | None]:
        text = line.text[: spans.MAX_ITEM]
        if self.paper:
            return [spans.paper_item(text)]
        parts = spans.parts(text)
        if (
            len(line.offsets) > 1
            and parts
            and not parts[0]
            and self.layout.node_flags.item(line.first) & (Flag.LINK | Flag.BOLD)
        ):
            # Markup shows where the name ends and its description starts.
            return spans.parts(text[: line.piece_at(0)[1]])[:1]
        return parts

    def listed(self, trigger: Trigger, keys: Iterable[int], start: int, end: int, parser: str = "") -> list[Collection]:
        """A collection for each of these lists and tables, as far as it lies between two lines."""
        found = []
        tables: dict[int, list[tuple[int, Array]]] = {}
        for key in keys:
            items = self.lists.items(key)
            items = items[items.searchsorted(start) : items.searchsorted(end)]
            if len(items) < (3 if kind_of(key) == Kind.BLOCKS else 2) or (self.paper and kind_of(key) == Kind.BLOCKS):
                continue
            if kind_of(key) == Kind.COLUMN:
                tables.setdefault(self.lists.table.item(items[0]), []).append((key, items))
            elif not self._in_data_table(items) and (readings := self.readings(items)):
                found.append(Collection(trigger, parser or "list", readings))
        for columns in tables.values():
            if readings := self._table(sorted(columns, key=lambda column: column[0])):
                found.append(Collection(trigger, parser or "table", readings))
        return found

    def _in_data_table(self, items: Array) -> bool:
        """Whether a list is one cell of a long column, and so describes its row, not the section's type."""
        first = int(items[0])
        return bool(self.layout.cell[first] >= 0) and len(self.lists.items(self.lists.column_of(first))) > 3

    def _table(self, columns: list[tuple[int, Array]]) -> list[list[Mention]]:
        if self.paper:
            every_cell = np.sort(np.concatenate([items for _, items in columns]))
            return self.readings(every_cell)
        ranked: list[tuple[bool, bool, int, list[Mention]]] = []
        for _, items in columns[:MAX_READINGS]:
            named = fold(self.header(int(items[0]))) in cues.NAME_HEADERS
            for reading in self.readings(items):
                ranked.append((not named, not is_varied(reading, len(items)), len(ranked), reading))
        return [reading for *_, reading in sorted(ranked)]

    def header(self, line: int) -> str:
        """The header of the column whose first item is this line."""
        lists, near = self.lists, slice(max(0, line - 60), line)
        above = (lists.table[near] == lists.table[line]) & (lists.column[near] == lists.column[line])
        headers = np.flatnonzero(above & lists.header[near])
        return self.layout.read([near.start + int(headers[-1])])[0].text if len(headers) else ""
