"""The state of a run: the pages still unread, and the patterns and records so far."""

import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Final

from msgspec import Struct, structs

from gleanery.corpus.shard import Shard
from gleanery.miners.records.reader import NAME, Stated, read_shard
from gleanery.parallel import Executor
from gleanery.results import Evidence, Pattern, Row
from gleanery.spool import Spool, mapped

UNKNOWN_LABELS: Final = 0.3
"""The share of its confidence that a record would lose if its pattern knew none of its labels."""


class PageRef(Struct, frozen=True, order=True, gc=False):
    """Where a page is in the corpus."""

    shard: int
    number: int
    id: str
    site: str


class Found(Struct, gc=False):
    """What the loop needs of a record. Its evidence waits in a spool."""

    number: int
    confidence: float
    site: str
    url: str
    page: str
    pattern: str
    name: str
    columns: tuple[str, ...]
    labels: tuple[str, ...]


class Progress:
    """Reads pages with patterns, and keeps what they give."""

    def __init__(self, shards: Sequence[Shard], executor: Executor) -> None:
        self.shards = shards
        self.executor = executor
        self.unread = [
            {
                page: PageRef(n, page, id, sys.intern(site))
                for page, id, site in shard.pages()["page", "id", "site"].rows()
            }
            for n, shard in enumerate(shards)
        ]
        self.pages = sum(map(len, self.unread))
        self.sites = Counter(page.site for pages in self.unread for page in pages.values())
        self.patterns: list[Pattern] = []
        self.found: list[Found] = []
        self._evidence = Spool(Evidence)
        self._shared: dict[tuple[str, ...], tuple[str, ...]] = {}

    def tasks(self, sites: Collection[str] | None = None) -> list[tuple[int, list[int]]]:
        """The unread pages of these sites, by the number of their shard."""
        pages = ([p.number for p in unread.values() if sites is None or p.site in sites] for unread in self.unread)
        return [(shard, numbers) for shard, numbers in enumerate(pages) if numbers]

    def read(self, patterns: Sequence[Pattern]) -> list[Pattern]:
        """Read the unread pages of the patterns' sites. Gives the patterns with their counts and confidences."""
        by_site = defaultdict(list)
        for pattern in patterns:
            by_site[pattern.site].append(pattern)
        tasks = self.tasks(by_site)
        work = (
            (self.shards[n], pages, {site: by_site[site] for site in {self.unread[n][page].site for page in pages}})
            for n, pages in tasks
        )
        found: dict[str, list[Found]] = defaultdict(list)
        pages: Counter[str] = Counter()
        for (n, _), records in zip(tasks, self.executor.map(read_shard, work), strict=True):
            for record in records:
                by = record.evidence.pattern
                pages[by] += self.unread[n].pop(record.page, None) is not None
                found[by].append(self._keep(record))
        return [self._counted(p, found.pop(p.id, []), pages.pop(p.id, 0)) for p in patterns]

    def rows(self, found: Sequence[Found]) -> Sequence[Row]:
        """Some of the records, whole."""
        evidence = self._evidence.items()

        def row(record: tuple[int, float]) -> Row:
            item = evidence[record[0]]
            return Row(item.values, record[1], [item])

        return mapped(row, [(record.number, record.confidence) for record in found])

    def _keep(self, record: Stated) -> Found:
        """Its confidence is as yet only the share of its pattern's that it will have."""
        item, columns = record.evidence, tuple(record.evidence.values)
        self._evidence.extend([item])
        share, name = 1 - UNKNOWN_LABELS * (1 - record.fit), str(item.values[NAME] or "")
        columns, labels = (self._shared.setdefault(texts, texts) for texts in (columns, record.labels))
        site, pattern = sys.intern(item.site), sys.intern(item.pattern)
        return Found(len(self._evidence) - 1, share, site, item.url, item.page, pattern, name, columns, labels)

    def _counted(self, pattern: Pattern, records: list[Found], pages: int) -> Pattern:
        for record in records:
            record.confidence = round(pattern.confidence * record.confidence, 3)
        self.found += records
        return structs.replace(pattern, pages=pages)
