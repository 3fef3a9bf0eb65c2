"""`add`: sources in, new pages sorted into batches, a shard built from each, and a commit after every shard."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Final

import polars as pl

from gleanery.corpus.batch import Parcel, build_watched
from gleanery.corpus.page import MAX_PAGE_BYTES, TOO_LARGE, Gone, RawPage, Skip, Source
from gleanery.corpus.store import Store, Tally
from gleanery.corpus.versions import History
from gleanery.parallel import Executor, WorkerDiedError

SHARD_BYTES: Final = 24 * 2**20
"""Of HTML. Smaller shards spread better over cores and hold less memory; each costs a question a few milliseconds."""
SHARD_PAGES: Final = 20_000
"""Bounds the memory that tiny pages take. Pages of 5 KB fill a shard at 5,000."""

ALREADY_THERE: Final = "already in the corpus"


def ingest(store: Store, sources: Iterable[Source], executor: Executor) -> dict[str, Tally]:
    """Add the sources' new pages, and give each source's tally."""
    run = _Run(store, executor)
    try:
        run.build_all(run.batches(sources))
    except BaseException:
        # Workers must not go on writing once the lock is given up.
        executor.close()
        raise
    run.finish()
    return run.tallies


def _shardful(pages: Iterator[tuple[str, RawPage]]) -> Iterator[tuple[str, RawPage]]:
    size = 0
    for page in islice(pages, SHARD_PAGES):
        yield page
        if (size := size + len(page[1].body)) >= SHARD_BYTES:
            return


class _Run:
    """One `add`."""

    def __init__(self, store: Store, executor: Executor) -> None:
        self.tallies: dict[str, Tally] = {}
        self._store = store
        self._executor = executor
        pages = store.all_pages()
        self._history = History(pages, store.fetch_log())
        self._was_in_use = pages["newest"] & ~pages["gone"] if len(pages) else pl.Series(dtype=pl.Boolean)

    def batches(self, sources: Iterable[Source]) -> Iterator[Parcel]:
        """The new pages, in the sources' order. Where a batch ends depends on nothing else."""
        pages = self._new_pages(sources)
        for first in pages:
            yield self._parcel(_shardful(chain((first,), pages)))

    def _new_pages(self, sources: Iterable[Source]) -> Iterator[tuple[str, RawPage]]:
        for source in sources:
            tally = self.tallies.setdefault(source.name, Tally())
            for item in source.items:
                if isinstance(item, Skip):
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
        candidates = self._was_in_use.extend_constant(True, len(pages) - len(self._was_in_use))
        unused = pages.filter(candidates & (pages["gone"] | ~pages["newest"]))
        for origin, gone in unused.select("origin", "gone").iter_rows():
            if source := self._history.repeats.get(origin):
                self.tallies[source].retired += gone
                self.tallies[source].superseded += not gone

    def build_all(self, batches: Iterator[Parcel]) -> None:
        """Build and commit each batch, in order, whatever becomes of the workers."""
        waiting: deque[Parcel] = deque()

        def sent() -> Iterator[Parcel]:
            for parcel in batches:
                waiting.append(parcel)
                yield parcel

        unsent = sent()
        while True:
            try:
                for skips in self._executor.map(build_watched, unsent, isolated=True):
                    self._commit(waiting.popleft(), skips)
                return
            except WorkerDiedError:
                while waiting:
                    self._rescue(waiting.popleft().pages())

    def _rescue(self, pages: list[tuple[str, RawPage]]) -> None:
        """Build pages that a dead worker may have held. They run alone, so that a second death is their doing."""
        while pages:
            parcel = self._parcel(pages)
            try:
                return self._commit(parcel, *self._executor.map(build_watched, [parcel], isolated=True))
            except WorkerDiedError:
                if not parcel.was_started():
                    raise
            culprit = parcel.culprit()
            if culprit is None and len(pages) > 1:
                # It died over the shard as a whole, as when memory runs out.
                self._rescue(pages[: len(pages) // 2])
                pages = pages[len(pages) // 2 :]
            else:
                source, page = pages.pop(culprit or 0)
                self.tallies[source].skip(Skip(page.url, "crashed or hung its worker", damage=True))
        return None

    def _parcel(self, pages: Iterable[tuple[str, RawPage]]) -> Parcel:
        return Parcel.of(self._store.new_shard_folder(), pages)

    def _commit(self, parcel: Parcel, skips: list[tuple[str, Skip]]) -> None:
        parcel.tidy()
        for source, pages in parcel.sources.items():
            self.tallies[source].kept += pages
        for source, skip in skips:
            self.tallies[source].kept -= 1
            self.tallies[source].skip(skip)
        if len(skips) < parcel.sources.total():
            self._store.manifest.shards.append(parcel.folder.name)
        self._store.manifest.sources.update(self.tallies)
        self._store.commit()
