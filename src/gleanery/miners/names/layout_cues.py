"""The cues of layout: which lists a title, a heading, a caption, a column header, a label or a sentence announces."""

from typing import Final

import numpy as np
from msgspec.structs import replace

from gleanery.corpus.paths import Flag
from gleanery.layout.lines import Array, Line
from gleanery.layout.lists import Kind, kind_of
from gleanery.miners.names.candidates import Collection, Trigger
from gleanery.miners.names.name_reader import NameReader

NEAR: Final = 4
"""The paper expects a list no further than four lines after its cue."""
MAIN_HEADINGS: Final = 1
"""On a page with more `h1` than this, each heads a section and not the page."""
REACH: Final = 500
"""How many lines after a label are searched for the end of its value."""
PLAIN_HEADER_WORDS: Final = 3
"""A cell of a first row with more words is a header only if it is marked as one."""


def announced_by(reader: NameReader, trigger: Trigger, line: Line, *, plural: bool) -> list[Collection]:
    """The collections that a line announces, when the line is only the type's name."""
    layout, lists, at = reader.layout, reader.lists, line.number
    flags, strong = layout.flags.item(at), trigger.cue != "label"

    def named(cue: str) -> Trigger:
        return trigger if strong else replace(trigger, cue=cue)

    if (
        layout.cell[at] >= 0
        and not layout.heading[at]
        and (in_table := _in_table(reader, trigger, line, plural)) is not None
    ):
        return in_table
    if not plural:
        return []
    page = layout.page_lines(at)
    if flags & Flag.TITLE or (
        layout.heading[at] == 1 and (layout.heading[page.start : page.stop] == 1).sum() <= MAIN_HEADINGS
    ):
        return whole_page(reader, named("title"), at)
    if layout.heading[at]:
        end = lists.section_ends(np.array([at])).item()
        return reader.listed(named("heading"), lists.within(at + 1, end), at + 1, end)
    if flags & Flag.LINK:
        return []
    return next_list(reader, named("heading" if flags & Flag.CAPTION else "label"), at, NEAR if strong else 2)


def whole_page(reader: NameReader, trigger: Trigger, line: int, parser: str = "") -> list[Collection]:
    """The lists of a page that is about the type: the longest, and those that are marked up as it is."""
    page = reader.layout.page_lines(line)
    keys = [key for key in reader.lists.within(page.start, page.stop) if kind_of(key) != Kind.BLOCKS]
    found = reader.listed(trigger, keys or reader.lists.within(page.start, page.stop), page.start, page.stop, parser)
    sizes: dict[str, int] = {}
    for collection in found:
        sizes[_markup(collection)] = sizes.get(_markup(collection), 0) + len(collection.mentions)
    main = max(sizes, key=sizes.__getitem__, default="")
    return [c if _markup(c) == main else replace(c, trigger=replace(trigger, ambiguous=True)) for c in found]


def _markup(collection: Collection) -> str:
    steps = [step.partition(".")[0] for step in collection.mentions[0].path.split(">")]
    return next((step for step in reversed(steps) if step in ("li", "td", "dd", "p", "div")), "td")


def next_list(reader: NameReader, trigger: Trigger, line: int, reach: int = NEAR) -> list[Collection]:
    """The first list or table that starts within a few lines."""
    layout, lists = reader.layout, reader.lists
    end = layout.page_lines(line).stop
    if layout.flags[line] & Flag.BOLD and len(
        peers := np.flatnonzero(layout.path[line + 1 : end][:REACH] == layout.path[line])
    ):
        end = line + 1 + int(peers[0])  # The next label.
    for at in range(line + 1, min(line + 1 + reach, end)):
        if layout.heading[at]:
            break
        if lists.table[at] >= 0 and lists.table[at] != lists.table[line]:
            last = at + int(np.flatnonzero(lists.table[at:end] == lists.table[at])[-1]) + 1
            return reader.listed(trigger, lists.within(at, last), at, last)
        # Skip a list that the cue is itself an item of, unless the cue is the first of some lines between breaks.
        keys = [k for k in lists.within(at, at + 1) if lists.items(k)[0] >= line + (kind_of(k) != Kind.BREAKS)]
        if found := reader.listed(trigger, keys, at, end):
            return found[:1]
    return []


def _in_table(reader: NameReader, trigger: Trigger, line: Line, plural: bool) -> list[Collection] | None:
    """What a cell announces as a table's title, a column's header or a label. None if it is none of them."""
    layout, lists, at = reader.layout, reader.lists, line.number
    if at + 1 >= len(layout) or (at and layout.cell[at - 1] == layout.cell[at]):
        return None
    near = at + np.flatnonzero(lists.table[at : at + REACH] == lists.table[at])
    beside = near[(lists.row[near] == lists.row[at]) & (lists.column[near] > lists.column[at])]
    has_colon = line.text.endswith((":", "："))
    is_marked = lists.is_marked[at] or has_colon
    is_alone = not len(beside) and lists.column[at] == 0
    if not (lists.header_row[at] or lists.row[at] == 0) or (
        is_marked and len(beside) and not lists.is_marked[beside[0]]
    ):
        is_label = len(beside) and (has_colon or (lists.column[at] == 0 and (is_marked or " " not in line.text)))
        return _value(reader, replace(trigger, cue="label"), beside) if is_label else None
    if is_alone and lists.span[at] > 1:
        titled, end = replace(trigger, cue="heading", ambiguous=True), int(near[-1]) + 1
        return reader.listed(titled, lists.within(at + 1, end), at + 1, end) if plural else []
    items = lists.column_under(at)
    # In a table of labels and values, a label whose value is a picture looks like a header.
    if not len(items) or (lists.column[near].max() < 2 and lists.is_marked[items].mean() > 0.5):
        return None
    if (is_alone and not plural and lists.row[at] > 1) or (
        not is_marked and line.text.count(" ") >= PLAIN_HEADER_WORDS
    ):
        return None
    readings = reader.readings(items)
    return [Collection(replace(trigger, cue="header"), "table", readings)] if readings else []


def _value(reader: NameReader, trigger: Trigger, beside: Array) -> list[Collection]:
    """The names in the first of the cells beside a label."""
    value = beside[reader.layout.cell[beside] == reader.layout.cell[beside[0]]]
    if len(value) == 1:
        return reader.inline(trigger, reader.layout.read(value)[0])
    return [Collection(trigger, "list", readings)] if (readings := reader.readings(value)) else []
