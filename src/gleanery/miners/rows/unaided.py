"""`rows` with no examples: find the sites' tables, and read the one that is picked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Final, NamedTuple

from gleanery.corpus.shard import Shard
from gleanery.errors import UsageError
from gleanery.matching.columns import Column, Relation
from gleanery.matching.unaided import Table, tables_of
from gleanery.miners.rows import mentions, tasks
from gleanery.miners.rows.loop import Found, Loop
from gleanery.miners.rows.mentions import SiteSample
from gleanery.parallel import Executor
from gleanery.sampling import even_sample
from gleanery.text.wording import counted

SITES_TRIED: Final = 8
"""Those with most pages."""
PAGES: Final = 10
OFFERED: Final = 6
_SHOWN: Final = 100


class Offer(NamedTuple):
    """A table, its site, and that site's number of pages."""

    table: Table
    site: str
    pages: int

    def in_words(self) -> str:
        """Its size, and a row."""
        row = " | ".join("; ".join(cell)[:30] for cell in self.table.rows[0] if cell)
        rows = counted(round(self.table.rows_per_page * self.pages), "row")
        size = f"{'about ' * (self.pages > PAGES)}{rows}, {counted(len(self.table.columns), 'column')}"
        return f"{size}, on {self.site}: {row[:_SHOWN]}{'…' * (len(row) > _SHOWN)}"


def read_unaided(pick: int, shards: Sequence[Shard], executor: Executor) -> tuple[Loop, list[str]]:
    """A run that has read the picked table, and lines that offer the others."""
    run = Loop(Relation((), (0,)), [], shards, executor)
    largest = run.pages["family"].value_counts().sort("count", "family", descending=[True, False])["family"]
    pages = mentions.pages_by_family(run.pages, largest.head(SITES_TRIED).to_list())
    samples = [SiteSample(site, even_sample(own, PAGES), []) for site, own in pages.items()]
    found = executor.map(_tables, (({n: shards[n] for n, _ in sample.pages}, sample) for sample in samples))
    offers = [
        Offer(table, sample.site, len(pages[sample.site]))
        for sample, tables in zip(samples, found, strict=True)
        for table in tables
    ]
    offers = sorted(offers, key=lambda offer: -offer.table.content * offer.pages)[:OFFERED]
    if not offers:
        return run, []
    if not 1 <= pick <= len(offers):
        raise UsageError("\n".join([f"--pick takes 1 to {len(offers)} here, not {pick}:", *_offered(offers, 0)]))
    table, site, _ = offers[pick - 1]
    run.use_key(Relation(tuple(Column(name) for name in table.columns), (table.wrapper.key,)))
    run.adopt([Found(site, table.wrapper, 1.0)], run.pages)
    return run, ["Other tables, which --pick takes:", *_offered(offers, pick)] if len(offers) > 1 else []


def _offered(offers: Sequence[Offer], picked: int) -> Iterator[str]:
    return (f"  {n}: {offer.in_words()}" for n, offer in enumerate(offers, 1) if n != picked)


def _tables(task: tuple[Mapping[int, Shard], SiteSample]) -> list[Table]:
    shards, sample = task
    return tables_of(list(tasks.load(shards, [sample]).values()))
