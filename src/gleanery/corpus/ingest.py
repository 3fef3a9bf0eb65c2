"""`add`: sources in, new pages sorted into batches, a shard built from each, and a commit after every shard."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Final

import polars as pl

from gleanery.corpus.batch import SMALL_SOURCE, BatchFile, Use
from gleanery.corpus.page import MAX_PAGE_BYTES, TOO_LARGE, Gone, RawPage, Revisit, Skip, Source
from gleanery.corpus.store import Store, Tally
from gleanery.corpus.versions import History
from gleanery.corpus.watchdog import build_unwatched, build_watched
from gleanery.parallel import Executor, WorkerDiedError

SHARD_BYTES: Final = 24 * 2**20
"""Of HTML. Smaller shards spread better over cores and hold less memory; each costs a question a few milliseconds."""
SHARD_PAGES: Final = 20_000
"""Bounds the memory that tiny pages take. Pages of 5 KB fill a shard at 5,000."""

ALREADY_THERE: Final = "already in the corpus"
UNKNOWN_PAGE: Final = "revisit of a page that is not in the corpus"
UNKNOWN_VERSION: Final = "revisit of an unknown version; add it together with the archive that it refers to"


def ingest(store: Store, sources: Iterable[Source], executor: Executor, use: Use = "keeping") -> dict[str, Tally]:
    """Add the sources' new pages, and give each source's tally."""
    run = _Run(store, executor, use)
    try:
        run.build_all(run.batches(sources))
    except BaseException:
        # Workers must not go on writing once the lock is given up.
        executor.close()
        raise
    run.finish()
    return run.tallies


def _take_one_shard(pages: Iterator[tuple[str, RawPage]]) -> Iterator[tuple[str, RawPage]]:
    size = 0
    for page in islice(pages, SHARD_PAGES):
        yield page
        if (size := size + len(page[1].body)) >= SHARD_BYTES:
            return


class _Run:
    """One `add`."""

    def __init__(self, store: Store, executor: Executor, use: Use) -> None:
        self._use = use
        self.tallies: dict[str, Tally] = {}
        self._store = store
        self._executor = executor
        pages = store.all_pages()
        self._history = History(pages, store.fetch_log())
        self._was_in_use = pages["newest"] & ~pages["gone"] if len(pages) else pl.Series(dtype=pl.Boolean)

    def batches(self, sources: Iterable[Source]) -> Iterator[BatchFile]:
        """The new pages, in the sources' order. Batches are the same at any number of workers."""
        pages = self._new_pages(sources)
        for first in pages:
            yield self._write_batch(_take_one_shard(chain((first,), pages)))

    def _new_pages(self, sources: Iterable[Source]) -> Iterator[tuple[str, RawPage]]:
        unresolved: list[tuple[str, Revisit]] = []
        for source in sources:
            tally = self.tallies.setdefault(source.name, Tally())
            for item in source.items:
                if isinstance(item, Revisit) and not self._history.add_revisit(source.name, item):
                    unresolved.append((source.name, item))
                elif isinstance(item, Skip):
                    tally.skip(item)
                elif isinstance(item, Gone):
                    self._history.add_gone(source.name, item)
                    tally.skip(item.as_skip())
                elif len(item.body) > MAX_PAGE_BYTES:
                    tally.skip(Skip(item.url, TOO_LARGE, damage=True))
                elif self._history.add_page(source.name, item):
                    yield source.name, item
                else:
                    tally.skip(Skip(item.url, ALREADY_THERE))
        # A revisit may be read before the fetch that it refers to.
        for name, revisit in unresolved:
            self.tallies[name].skip(self._resolve_revisit(name, revisit))

    def _resolve_revisit(self, source: str, revisit: Revisit) -> Skip:
        if self._history.add_revisit(source, revisit):
            return revisit
        if self._history.is_in_doubt(revisit):
            return Skip(revisit.name, UNKNOWN_VERSION, damage=True)
        return revisit if self._history.has_origin(revisit.origin) else Skip(revisit.name, UNKNOWN_PAGE)

    def finish(self) -> None:
        """Commit the fetch log and the final tallies."""
        if self._history.log_changed:
            self._store.write_fetch_log(self._history.log())
        if self._history.repeats and self._store.manifest.shards:
            self._count_out_of_use()
        self._store.manifest.sources.update(self.tallies)
        self._store.commit()

    def _count_out_of_use(self) -> None:
        """Count from the stored pages, since a page that a worker rejected replaces nothing."""
        pages = self._store.all_pages()
        # The pages that this run added come last, and all count as having been in use.
        candidates = self._was_in_use.extend_constant(True, len(pages) - len(self._was_in_use))
        unused = pages.filter(candidates & (pages["gone"] | ~pages["newest"]))
        gone_origins = pages.filter("gone")["origin"].implode()
        for origin, gone in unused.select("origin", pl.col("origin").is_in(gone_origins).alias("gone")).iter_rows():
            if source := self._history.repeats.get(origin):
                retired = gone and origin not in self._history.moved
                self.tallies[source].retired += retired
                self.tallies[source].superseded += not retired

    def build_all(self, batches: Iterator[BatchFile]) -> None:
        """Build and commit each batch, in order, whatever becomes of the workers."""
        waiting: deque[BatchFile] = deque()

        def sent() -> Iterator[BatchFile]:
            for batch in batches:
                waiting.append(batch)
                yield batch

        every = sent()
        first = list(islice(every, 1))
        unsent = chain(first, every)
        is_small = self._use == "asking" and sum(batch.size for batch in first) < SMALL_SOURCE
        if is_small or self._use == "skimming":
            for skips in self._executor.map(build_unwatched, unsent):
                self._commit(waiting.popleft(), skips)
            return
        while True:
            try:
                for skips in self._executor.map(build_watched, unsent, isolated=True):
                    self._commit(waiting.popleft(), skips)
                return
            except WorkerDiedError:
                while waiting:
                    self._retry(waiting.popleft().read().pages)

    def _retry(self, pages: list[tuple[str, RawPage]]) -> None:
        """Build again the pages that a dead worker may have held. They run alone, so a second crash points to them."""
        while pages:
            batch = self._write_batch(pages)
            try:
                return self._commit(batch, *self._executor.map(build_watched, [batch], isolated=True))
            except WorkerDiedError:
                if not batch.progress_file.exists():
                    raise
            failed = batch.current_page()
            if failed is None and len(pages) > 1:
                # The worker died between pages, as when memory runs out. Smaller shards may fit.
                self._retry(pages[: len(pages) // 2])
                pages = pages[len(pages) // 2 :]
            else:
                source, page = pages.pop(failed or 0)
                self.tallies[source].skip(Skip(page.url, "crashed or hung its worker", damage=True))
        return None

    def _write_batch(self, pages: Iterable[tuple[str, RawPage]]) -> BatchFile:
        return BatchFile.write(self._store.new_shard_folder(), pages, self._use)

    def _commit(self, batch: BatchFile, skips: list[tuple[str, Skip]]) -> None:
        batch.delete()
        kept = batch.sources - Counter(source for source, _ in skips)
        for source, pages in kept.items():
            self.tallies[source].kept += pages
        for source, skip in skips:
            self.tallies[source].skip(skip)
        if kept:
            self._store.manifest.shards.append(batch.folder.name)
            self._store.summarize(batch.folder.name, kept)
        self._store.manifest.sources.update(self.tallies)
        self._store.commit()
