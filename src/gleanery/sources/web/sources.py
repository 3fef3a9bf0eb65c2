"""The web's sources for `add`: URLs, files of URLs and Common Crawl patterns, on one connection."""

from collections.abc import Collection, Generator, Iterator
from contextlib import ExitStack, closing
from importlib import import_module
from itertools import chain
from pathlib import Path

from gleanery.corpus.page import Item, Skip, Source
from gleanery.corpus.store import Store, is_corpus
from gleanery.errors import InputError
from gleanery.sources.web import urls
from gleanery.sources.web.addresses import host_name
from gleanery.sources.web.chromium import find_chromium
from gleanery.sources.web.journal import Journal
from gleanery.sources.web.session import Session
from gleanery.sources.web.settings import Fetching


class WebSources:
    """Makes sources that fetch when they are read. `stack` stops whatever is still running when it closes."""

    def __init__(self, session: Session, corpus: Path, settings: Fetching, stack: ExitStack) -> None:
        self._session, self._corpus, self._settings, self._stack = session, corpus, settings, stack
        self._journals: list[Journal] = []

    def url(self, url: str) -> Source:
        seed = urls.given(url)
        self._session.named_hosts.add(host_name(seed))
        return Source(url.strip(), self.pages([seed], [seed], self._stored_urls(url.strip())))

    def listed(self, file: Path, lines: list[str]) -> Source:
        """The pages of a file of URLs. A bad line is reported, and the others are fetched."""
        seeds: dict[str, None] = {}
        skips = []
        for number, line in enumerate(lines, 1):
            try:
                seeds[urls.given(line)] = None
            except InputError:
                skips.append(Skip(f"{file}, entry {number}", "not an http(s) URL, or has a password", damage=True))
        self._session.named_hosts.update(map(host_name, seeds))
        return Source(str(file), chain(skips, self.pages(list(seeds), list(seeds), self._stored_urls(str(file)))))

    def pages(self, seeds: list[str], job: object, stored: Collection[str] = ()) -> Iterator[Item]:
        """Fetch normalised URLs. It resumes an interrupted run of the same `job`, even if the limits differ."""
        from gleanery.sources.web.crawler import fetch

        settings = self._settings
        if settings.render:
            # Fails now if the extra or the browser is missing, before a corpus is made.
            import_module("gleanery.sources.web.render")
            find_chromium()
        scope = (settings.crawl, settings.max_depth, settings.include, settings.exclude, settings.sitemaps)
        journal = self._journal(job, scope, settings.robots, settings.render)
        return self._closed_at_end(fetch(self._session, seeds, stored, settings, journal))

    def common_crawl(self, pattern: str) -> Source:
        from gleanery.sources.web import commoncrawl

        settings = self._settings
        self._session.named_hosts.update(map(host_name, commoncrawl.named_hosts()))
        journal = self._journal(pattern, settings.snapshot, settings.include, settings.exclude)
        items = commoncrawl.fetch(self._session, pattern, settings, self._corpus, journal)
        return Source(f"common-crawl:{pattern}", self._closed_at_end(items))

    def committed(self) -> None:
        """The corpus holds all that the sources gave, so their journals can go."""
        while self._journals:
            self._journals.pop().committed()

    def _stored_urls(self, source: str) -> Collection[str]:
        """The URLs of the source's pages that are in use, in the order in which they were fetched."""
        pages = Store(self._corpus).all_pages() if is_corpus(self._corpus) else None
        if pages is None or pages.is_empty():
            return ()
        return dict.fromkeys(pages.filter("live", source=source)["origin"])

    def _journal(self, *job: object) -> Journal:
        self._journals.append(Journal(self._corpus, job))
        return self._journals[-1]

    def _closed_at_end(self, items: Generator[Item]) -> Iterator[Item]:
        return self._stack.enter_context(closing(items))
