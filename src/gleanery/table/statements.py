"""Statements: what one page says of one thing, put together from what `records` and `rows` each read there."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Final, NamedTuple

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from gleanery.link.names import name_keys
from gleanery.link.record import NAME, Record
from gleanery.miners.schema import Attribute, Label, Schema
from gleanery.results import Evidence, Row, Value, members
from gleanery.spool import Spool, mapped
from gleanery.text.compare import match_keys
from gleanery.text.keys import typed_key

SAME_LABEL: Final = 0.6
"""A site's label is one of the examples' columns if they agree on this share of the pages that have both."""
_COMPARED: Final = 40
"""Pages of a site on which that is tried."""
_ALL_COMPARED: Final = 4000
_FEWEST_COMPARED: Final = 10
"""With hundreds of sites, each has its share of the first number, and at least the second."""
_NAMESAKES: Final = 50
"""Records of one name on a page that a row is compared with."""


type _Field = tuple[str, str]


class Mention(NamedTuple):
    """One item of the evidence of a row that `rows` found."""

    row: int
    evidence: Evidence


class Statement(Struct):
    """A record, the evidence that it came from, and the row that was read at the same place."""

    record: Record
    evidence: Evidence
    confidence: float = 1.0
    mention: Mention | None = None


def statements_of(records: Sequence[Row], rows: Sequence[Row]) -> tuple[Sequence[Statement], Sequence[Mention]]:
    """A statement for each record, and the mentions of rows where there is no record."""
    found, on_page = _Items(records), defaultdict(list)
    for n, page in enumerate(found.pages):
        on_page[page].append(n)
    stated, mentions = _Items(rows), defaultdict(list)
    for n, page in enumerate(stated.pages):
        mentions[page].append(n)
    attached, loose = array("q", [-1]) * len(found.pages), array("q")
    for page, here in mentions.items():
        there = on_page.get(page, [])
        # On a page about one thing, the row and the record are one.
        paired: Iterable[int | None] = there or [None] * len(here)
        if there and len(here) * len(there) > 1:
            paired = _paired(map(stated.evidence, here), there, found.evidence)
        for mention, record in zip(here, paired, strict=True):
            if record is None or attached[record] >= 0:
                loose.append(mention)
            else:
                attached[record] = mention

    def mention_at(n: int) -> Mention:
        return Mention(stated.row[n], stated.evidence(n))

    def statement(n: int) -> Statement:
        item = found.evidence(n)
        record = Record(item.site, item.values, places=item.places, synonyms=item.synonyms)
        return Statement(record, item, found.confidence[n], mention_at(attached[n]) if attached[n] >= 0 else None)

    return mapped(statement, range(len(attached))), mapped(mention_at, loose)


class _Items:
    """The items of some rows' evidence, numbered."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.row, self.confidence, self.pages = array("q"), array("d"), array("Q")
        # A row that a great many pages state is not decoded again for each of them.
        self.evidence = Spool(Evidence, self._noted(rows)).items().__getitem__

    def _noted(self, rows: Sequence[Row]) -> Iterator[Evidence]:
        for n, row in enumerate(rows):
            for item in row.evidence:
                self.row.append(n)
                self.confidence.append(row.confidence)
                self.pages.append(xxh3_64_intdigest(item.page.encode()))
                yield item


def _paired(
    mentions: Iterable[Evidence], records: Sequence[int], evidence: Callable[[int], Evidence]
) -> Iterator[int | None]:
    """For each row on a list, the record that has its name."""
    named: dict[str, list[int]] = defaultdict(list)
    for n in records:
        for key in {key for name in members(evidence(n).values.get(NAME)) for key in name_keys(name)}:
            named[key].append(n)
    for mention in mentions:
        texts = _texts(mention)
        fitting = next((named[key] for text in texts for key in name_keys(text) if key in named), [])[:_NAMESAKES]
        if len(fitting) > 1:
            own = {typed_key(text) for text in texts}
            fitting.sort(key=lambda n: -sum(typed_key(text) in own for text in _texts(evidence(n))))
        yield next(iter(fitting), None)


def _texts(item: Evidence) -> list[str]:
    return [text for value in item.values.values() for text in members(value)]


def users_columns(statements: Sequence[Statement], labels: Sequence[Sequence[str]], decided: Schema | None) -> Schema:
    """Which labels are the user's own columns: as an edited schema says, by the examples' values, or by spelling."""
    homes = decided.names() if decided else {}
    fields: dict[tuple[str, str], None] = {}
    of_site: dict[str, list[int]] = defaultdict(list)
    for n, statement in enumerate(statements):
        if labels:
            fields |= dict.fromkeys((statement.record.source, label) for label in statement.record.values)
        if statement.mention:
            of_site[statement.record.source].append(n)
    for field, column in _by_values(statements, of_site):
        homes.setdefault(field, column)
    for synonyms in labels:
        spellings = set(map(typed_key, synonyms))
        group = [field for field in fields if typed_key(field[1]) in spellings]
        column = next((homes[field] for field in group if field in homes), synonyms[0])
        homes = dict.fromkeys(group, column) | homes
    grouped: dict[str, list[Label]] = defaultdict(list)
    for field, column in homes.items():
        grouped[column].append(Label(*field))
    return Schema(
        tuple(Attribute(name, tuple(found)) for name, found in grouped.items()), decided.sources if decided else {}
    )


def _keys(value: Value) -> set[str]:
    return {key for text in members(value) for key in (*match_keys(text), *name_keys(text))}


def _by_values(statements: Sequence[Statement], of_site: Mapping[str, list[int]]) -> Iterator[tuple[_Field, str]]:
    """For each site and column of the examples, the label that has the same values on the same pages."""
    compared = max(_FEWEST_COMPARED, min(_COMPARED, _ALL_COMPARED // max(1, len(of_site))))
    for site, numbers in of_site.items():
        agreeing: dict[str, Counter[str]] = defaultdict(Counter)
        both: Counter[tuple[str, str]] = Counter()
        for statement in map(statements.__getitem__, numbers[:: max(1, len(numbers) // compared)]):
            labelled = {label: _keys(value) for label, value in statement.record.values.items()}
            for column, value in statement.mention.evidence.values.items() if statement.mention else ():
                own = _keys(value)
                for label, keys in labelled.items() if own else ():
                    both[column, label] += 1
                    agreeing[column][label] += not own.isdisjoint(keys)
        for column, counts in agreeing.items():
            fitting = [label for label, count in counts.items() if count >= SAME_LABEL * both[column, label]]
            # The name is preferred to an "Original title" that happens to agree as often.
            if best := max(fitting, key=lambda label: counts[label] * (1 + (label == NAME)), default=None):
                yield (site, best), column
