"""Finds damaged shards and takes them out of the corpus, so that their pages can be added again."""

import logging
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import Final

import polars as pl

from gleanery.corpus.page import Skip
from gleanery.corpus.shard import Shard
from gleanery.corpus.store import ShardSummary, Store, Tally, shard_checksum, shard_size
from gleanery.errors import CorpusError

LOST: Final = "in a damaged shard; add the source again"
_DAMAGED_FOLDER: Final = "damaged"
_log: Final = logging.getLogger("gleanery")


def set_aside_damage(store: Store, sources: Collection[str]) -> list[pl.DataFrame]:
    """Move damaged shards out of the corpus, and give those of their `pages` tables that can still be read.

    Every shard's size is checked. Only the shards of `sources` are read, so a small `add` to a large corpus stays fast.
    """
    tables = []
    for name in list(store.manifest.shards):
        shard, summary = store.shard(name), store.manifest.summaries.get(name)
        if summary is None and _is_readable(shard):
            store.summarize(name, Counter(shard.pages()["source"]))
        elif summary is None or not _matches(shard, summary, sources):
            counts = summary.sources if summary else {}
            with suppress(CorpusError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
                tables.append(shard.pages().select("site", "source"))
                counts = counts or Counter(tables[-1]["source"])
            _set_aside(store, shard, counts)
    try:
        store.fetch_log()
    except CorpusError as error:
        if isinstance(error.__cause__, PermissionError):
            raise
        _log.warning("The corpus's log of unchanged and gone pages was damaged. Add the latest sources again")
        store.manifest.fetch_log = None
    return tables


def _matches(shard: Shard, summary: ShardSummary, sources: Collection[str]) -> bool:
    if shard_size(shard.folder) != summary.size:
        return False
    return summary.sources.keys().isdisjoint(sources) or shard_checksum(shard.folder) == summary.checksum


def _is_readable(shard: Shard) -> bool:
    """The test for a shard that was written without a checksum."""
    shard_checksum(shard.folder)  # Raises if a file may not be read, which is no damage.
    try:
        shard.tables()
    except CorpusError, pl.exceptions.PolarsError, pl.exceptions.PanicException:
        return False
    return True


def _set_aside(store: Store, shard: Shard, sources: dict[str, int]) -> None:
    """The files are kept, since they may hold the only copy of a page."""
    name, moved = shard.folder.name, ""
    if shard.folder.exists():
        target = store.folder / _DAMAGED_FOLDER / name
        target.parent.mkdir(exist_ok=True)
        moved = f", and is now in {shard.folder.rename(target)}"
    store.manifest.shards.remove(name)
    for source, pages in sources.items():
        tally = store.manifest.sources.setdefault(source, Tally())
        tally.kept = max(0, tally.kept - pages)
        tally.skip(Skip(f"shard {name}", LOST, damage=True), pages)
    store.commit()
    held = ", ".join(sources) or "sources that can no longer be told"
    _log.warning("The shard %s was damaged%s. Its pages come back when you add %s", name, moved, held)
