"""`add`: opens the sources that the user names, and puts their pages in the corpus."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from gleanery.corpus.batch import Use
from gleanery.corpus.ingest import ingest
from gleanery.corpus.page import Item, Source
from gleanery.corpus.repair import set_aside_damage
from gleanery.corpus.store import Tally, writing
from gleanery.errors import UsageError
from gleanery.parallel import Executor
from gleanery.sources.local import Pages, open_source
from gleanery.sources.segments import Segments
from gleanery.sources.url_lists import listed_urls
from gleanery.sources.web.settings import Fetching
from gleanery.sources.web.urls import is_url

if TYPE_CHECKING:
    from gleanery.sources.web.sources import WebSources

type SourceLike = str | os.PathLike[str] | Pages


def add(
    folder: Path,
    sources: Sequence[SourceLike],
    executor: Executor,
    progress: Callable[[int], None] = lambda pages: None,
    settings: Fetching | None = None,
    use: Use = "keeping",
) -> dict[str, Tally]:
    """Check every source, then add their new pages."""
    settings = settings or Fetching()
    if not sources and not settings.common_crawl:
        raise UsageError("add needs a source: a folder, a file, a URL, or --common-crawl PATTERN")
    with ExitStack() as stack:
        web = cache(lambda: _connect(folder, settings, stack))
        segments = Segments()
        opened = [_open(source, web, segments) for source in sources]
        if (settings.crawl or settings.render) and not web.cache_info().currsize:
            raise UsageError("--crawl and --render need a URL that starts with http:// or https://, or a file of them")
        opened += [web().common_crawl(pattern) for pattern in settings.common_crawl]
        if (settings.include or settings.exclude) and not web.cache_info().currsize:
            raise UsageError("--include and --exclude choose among URLs, and no source is on the web")
        with writing(folder) as store:
            set_aside_damage(store, {one.name for one in opened})
            executor.check_shared(folder)
            tallies = ingest(store, [Source(one.name, _counted(one, progress)) for one in opened], executor, use)
            if web.cache_info().currsize:
                web().committed()
            return tallies


def _open(source: SourceLike, web: Callable[[], WebSources], segments: Segments) -> Source:
    if isinstance(source, str) and is_url(source):
        return web().url(source)
    if isinstance(source, str | os.PathLike):
        file = Path(os.path.abspath(os.path.expanduser(source)))  # noqa: PTH100, PTH111
        if lines := listed_urls(file):
            return web().listed(file, lines)
    return open_source(source, segments)


def _counted(source: Source, progress: Callable[[int], None]) -> Iterator[Item]:
    """Report progress as pages are read: a slow source can take an hour to fill a shard."""
    for item in source.items:
        progress(1)
        yield item


def _connect(folder: Path, settings: Fetching, stack: ExitStack) -> WebSources:
    from gleanery.sources.web.session import connect
    from gleanery.sources.web.sources import WebSources

    return WebSources(stack.enter_context(connect(settings)), folder, settings, stack)
