"""From a page's boxes to its records: where one ends, which repeat another, and which are side matter."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Final

from turbohtml import Node

from gleanery.miners.records.record_names import LEAD, lead
from gleanery.page.labels import label_key
from gleanery.page.pairs import Box, Pair
from gleanery.page.view import Page, ancestors
from gleanery.templates.selectors import step_of
from gleanery.text.keys import exact_key
from gleanery.text.vocabularies import BLOCK_TAGS

SAME_RECORD: Final = 0.75
"""The share of its values by which a record repeats another. It is the paper's figure for one entity."""


def records_of(page: Page, boxes: Sequence[Box], core: Collection[str]) -> list[list[Pair]]:
    """The pairs of some boxes, parted wherever most labels, or `core` ones, come round again with other values."""
    found: list[list[Pair]] = []
    said: dict[tuple[str, ...], str] = {}
    last = ""
    for box, run in _runs_of(boxes):
        own = values_of(run)
        again = own.keys() & said.keys()
        is_telling = 2 * len(again) >= len(said) or any(_keys(pair) in again and pair.key in core for pair in run)
        # One box of a thing may repeat a label of another. A box that repeats several is about something else.
        is_new = (2 * len(again) >= len(own) and is_telling) or (len(again) > 1 and run[0] is box.pairs[0])
        if is_new and again and sum(own[path] == said[path] for path in again) >= SAME_RECORD * len(again):
            # Two things may have the same facts. Then they are built alike, and each has a name.
            is_new = step_of(box.element) == last and lead(page, run, found[-1])[0] == LEAD
        if own and (is_new or not found):
            found.append([])
            said = {}
        if own:
            found[-1] += [pair for pair in run if _keys(pair) not in said]
            said, last = own | said, step_of(box.element)
    return _without_side_matter(found) if len(found) > 1 else found


def _runs_of(boxes: Sequence[Box]) -> Iterator[tuple[Box, list[Pair]]]:
    """Two boxes may be readings of one element, as where only some of its labels have a colon."""
    read: set[Node] = set()
    for box in boxes:
        yield from ((box, run) for run in runs([pair for pair in box.pairs if pair.label not in read]))
        read.update(pair.label for pair in box.pairs)


def values_of(pairs: Sequence[Pair]) -> dict[tuple[str, ...], str]:
    """The key of each label's value."""
    return {_keys(pair): exact_key(" ".join(pair.members)) for pair in pairs if pair.members}


def _keys(pair: Pair) -> tuple[str, ...]:
    return tuple(label_key(label) or label for label in pair.path)


def runs(pairs: list[Pair]) -> Iterator[list[Pair]]:
    """A box's pairs. If many of its labels repeat, they are cut at each heading and where a label comes again."""
    counts = Counter(pair.path for pair in pairs)
    repeats = sum(count > 1 for count in counts.values())
    if (repeats < 2 and not repeats == len(counts) == 1) or 3 * repeats < len(counts):
        yield pairs
        return
    run: list[Pair] = []
    seen: set[tuple[str, ...]] = set()
    for pair in pairs:
        if run and (pair.opens or (pair.path in seen and pair.path != run[-1].path)):
            yield run
            run, seen = [], set()
        run.append(pair)
        seen.add(pair.path)
    yield run


def _without_side_matter(records: list[list[Pair]]) -> list[list[Pair]]:
    """Only the fullest record, if the others are editions or add-ons: they lack its labels, or stand elsewhere."""
    keys = [{pair.key for pair in record if pair.members} for record in records]
    fullest = max(keys, key=len)
    own = records[keys.index(fullest)]
    place = _place(own)
    rivals = sum(
        2 * len(other & fullest) - len(other - fullest) > len(fullest) and (other == fullest or _place(record) == place)
        for record, other in zip(records, keys, strict=True)
    )
    return records if rivals > 1 else [own]


def _place(record: list[Pair]) -> list[str]:
    around = (element.tag for element in ancestors(record[0].label))
    return [tag for tag in around if tag in BLOCK_TAGS]
