"""A question with a search engine: run the miner, search for its queries, add the results, and run it again.

The last run of the miner is the answer, so the same question gives the same rows offline afterwards.
"""

from collections.abc import Callable
from contextlib import ExitStack
from itertools import combinations
from math import ceil
from pathlib import Path
from typing import Final

from msgspec.structs import replace

from gleanery.api.tallies import describe, merge
from gleanery.corpus.ingest import ingest
from gleanery.corpus.page import Source
from gleanery.corpus.shard import Shard
from gleanery.corpus.store import Store, Tally, is_corpus, writing
from gleanery.errors import GleaneryError
from gleanery.parallel import Executor
from gleanery.results import Findings
from gleanery.sources.web.engines import open_engine
from gleanery.sources.web.searches import Searches
from gleanery.sources.web.session import Session, connect
from gleanery.sources.web.settings import Fetching, Searching
from gleanery.sources.web.sources import WebSources

SOURCE: Final = "search"
"""The name that harvested pages have as their source, for `remove`."""

ROUNDS: Final = 5
"""The budget is spread over this many, since later queries are built from more rows."""
MAX_ROUNDS: Final = 12
"""Further rounds spend what the early ones had too few queries to use."""


def harvest(folder: Path, mine: Callable[[list[Shard]], Findings], executor: Executor, settings: Searching) -> Findings:
    """Grow the corpus at `folder`, creating it if need be, and give the last findings with a summary of the search."""
    # `rounds` enforces the page limit. The crawler's is doubled, as it also counts an interrupted run's pages.
    fetching = Fetching(delay=settings.delay, allow_host=settings.allow_host, max_pages=2 * settings.max_pages)
    with ExitStack() as stack:
        session = stack.enter_context(connect(fetching))
        run = _Harvest(folder, settings, session, WebSources(session, folder, fetching, stack), executor)
        findings = run.rounds(mine)
        return replace(findings, summary=[*findings.summary, *run.summary(findings)])


class _Harvest:
    def __init__(
        self, folder: Path, settings: Searching, session: Session, sources: WebSources, executor: Executor
    ) -> None:
        self._folder, self._settings, self._session = folder, settings, session
        self._sources, self._executor = sources, executor
        engines = [open_engine(choice, session, settings.delay) for choice in settings.search]
        known = {url for shard in self._shards() for url in shard.pages()["url"]}
        self._searches = Searches(engines, known.__contains__)
        self._tally = Tally()
        self._fetched = self._rounds = 0
        self._progress = settings.progress or (lambda line: None)

    def rounds(self, mine: Callable[[list[Shard]], Findings]) -> Findings:
        settings, searches = self._settings, self._searches
        findings = mine(self._shards())
        searches.set_queries(findings.queries)
        while self._rounds < MAX_ROUNDS and self._fetched < settings.max_pages and not searches.exhausted:
            rounds_left = max(1, ROUNDS - self._rounds)
            queries = ceil((settings.max_queries - searches.requests) / rounds_left)
            pages = ceil((settings.max_pages - self._fetched) / rounds_left)
            self._progress(f"Round {self._rounds + 1}: {len(findings.rows):,} rows so far; searching")
            searches.ask(queries, pages)
            found = searches.take(pages)
            if not (found or queries):
                break
            self._rounds += 1
            if found and self._add(found):
                findings = mine(self._shards())
                searches.set_queries(findings.queries)
        if searches.requests and not any(one.answered for one in searches.engines):
            faults = "; ".join(f"{one.engine.name}: {one.fault}" for one in searches.engines if one.fault)
            raise GleaneryError(f"no search engine answered. {faults}")
        return findings

    def _shards(self) -> list[Shard]:
        return Store(self._folder).shards() if is_corpus(self._folder) else []

    def _add(self, found: list[str]) -> int:
        self._progress(f"Round {self._rounds}: fetching {len(found):,} pages")
        self._fetched += len(found)
        with writing(self._folder) as store:
            tally = ingest(store, [Source(SOURCE, self._sources.pages(found, SOURCE))], self._executor)[SOURCE]
            self._tally = store.manifest.sources[SOURCE] = merge(self._tally, tally)
            self._sources.committed()
        return tally.kept

    def summary(self, findings: Findings) -> list[str]:
        """What was spent, each engine's yield, and the engines' overlap."""
        settings, searches = self._settings, self._searches
        lines = [
            f"Searched up to round {self._rounds}: {searches.requests:,} of {settings.max_queries:,} queries, "
            f"{self._fetched:,} of {settings.max_pages:,} pages. "
            + ("Nothing was left to ask." if searches.exhausted else "--max-queries and --max-pages allow more.")
        ]
        useful = {evidence.url for row in findings.rows for evidence in row.evidence}
        for one in searches.engines:
            used = sum(self._session.final_url(url) in useful for url in one.urls)
            line = (
                f"{one.engine.name}: queries {one.asked:,}, results {len(one.urls):,}, results with evidence {used:,}."
            )
            if one.fault:
                line += f" {'Given up' if one.given_up else f'{one.asked - one.answered} failed'}: {one.fault}."
            lines.append(f"{line} {one.engine.advice}".strip())
        for first, second in combinations(searches.engines, 2):
            both, either = len(first.urls & second.urls), len(first.urls | second.urls)
            lines.append(f"Overlap of {first.engine.name} and {second.engine.name}: {both:,} of {either:,} results.")
        return lines + (describe(SOURCE, self._tally) if self._fetched else [])
