"""Send a miner's queries to the engines, and choose which results to fetch first.

Each request goes where more new URLs are expected: to the miner's next query, or deeper into an earlier one. Every
query's best result is fetched before any second best.

Past an engine's cap, a query `q` becomes `q w` and `q -w`: recursive query expansion (Etzioni et al. 2004), which Yao
et al. use. Their `w` comes from a corpus of frequent words; ours is the word of the results so far that halves them
best, which works in any language.
"""

import heapq
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from statistics import fmean
from typing import Final

from msgspec import Struct, field

from gleanery.results import Query
from gleanery.sources.web import urls
from gleanery.sources.web.client import FetchError
from gleanery.sources.web.engines.engine import Engine, Hits, RefusalError, Terms

_MAX_FAILURES: Final = 3
"""Queries in a row that an engine may fail before it is given up."""
_RECENT: Final = 10
"""How many of the latest new queries are averaged to predict the new URLs of the next."""
_WORD: Final = re.compile(r"[\u3400-\u9fff]{2}|[^\W\d_\u3400-\u9fff]{3,}")
"""Chinese has no spaces, and most of its words are two characters long."""


class EngineStats(Struct):
    """One engine's requests, results and faults so far."""

    engine: Engine
    asked: int = 0
    answered: int = 0
    urls: set[str] = set()
    fault: str = ""
    failures_in_a_row: int = 0

    @property
    def given_up(self) -> bool:
        return self.failures_in_a_row >= _MAX_FAILURES


class _Search(Struct):
    """One query on one engine, as far as it has been paged."""

    stats: EngineStats
    terms: Terms
    expand: bool
    page: Mapping[str, str | int] = {}
    seen: set[str] = set()
    words: Counter[str] = field(default_factory=Counter)
    found_new: bool = False
    """Whether it brought a URL that its engine had not given before."""


class Searches:
    """`is_known` tells the URLs that need no fetching."""

    def __init__(self, engines: Iterable[Engine], is_known: Callable[[str], bool]) -> None:
        self.engines = [EngineStats(engine) for engine in engines]
        self._is_known = is_known
        self._asked: set[tuple[str, ...]] = set()
        self._new: deque[_Search] = deque()
        self._recent: deque[int] = deque(maxlen=_RECENT)
        self._deeper: list[tuple[int, int, _Search]] = []
        """A heap: first the search whose last page had the most new URLs, and of equals the oldest."""
        self._order = count()
        self._offered: set[str] = set()
        self._results: list[tuple[int, int, str]] = []

    @property
    def requests(self) -> int:
        """Requests to engines so far. Each page of results is one."""
        return sum(one.asked for one in self.engines)

    def set_queries(self, queries: Iterable[Query]) -> None:
        """Replace the queries that wait to be asked. One that some engine has had still goes to the others."""
        half_asked = [search for search in self._new if _key(search.terms.phrases) in self._asked]
        wanted: dict[tuple[str, ...], Query] = {}
        for query in queries:
            if query.url:
                self._offer(query.url, rank=-1)
            elif (key := _key(query.phrases)) and key not in self._asked:
                wanted.setdefault(key, query)
        fresh = (_Search(one, Terms(query.phrases), query.expand) for query in wanted.values() for one in self.engines)
        self._new = deque([*half_asked, *fresh])

    def ask(self, queries: int, pages: int) -> None:
        """Spend up to `queries` requests. No query is paged further once `pages` URLs are waiting."""
        limit = self.requests + queries
        while self.requests < limit:
            deeper = self._deeper and len(self._results) < pages
            if deeper and (not self._new or -self._deeper[0][0] > fmean(self._recent or [0])):
                self._ask(heapq.heappop(self._deeper)[2])
            elif self._new:
                self._recent.append(self._ask(self._new.popleft()))
            else:
                break

    def take(self, pages: int) -> list[str]:
        """The best URLs that have not been taken."""
        return [heapq.heappop(self._results)[2] for _ in range(min(pages, len(self._results)))]

    @property
    def exhausted(self) -> bool:
        """Whether nothing is left to ask or to fetch."""
        waiting = [*self._new, *(search for *_, search in self._deeper)]
        return not self._results and all(search.stats.given_up for search in waiting)

    def _ask(self, search: _Search) -> int:
        """Ask for the search's next page, and give the number of new URLs."""
        stats, offered = search.stats, len(self._offered)
        if stats.given_up:
            return 0
        self._asked.add(_key(search.terms.phrases))
        stats.asked += 1
        try:
            answer = stats.engine.search(search.terms, search.page)
        except FetchError as error:
            stats.fault, stats.failures_in_a_row = (
                str(error),
                _MAX_FAILURES if isinstance(error, RefusalError) else stats.failures_in_a_row + 1,
            )
            return 0
        stats.answered, stats.failures_in_a_row = stats.answered + 1, 0
        if self._add_hits(search, answer) and answer.next:
            search.page, following = answer.next, [search]
        else:
            following = _split(search) if search.expand and answer.capped and search.found_new else []
        new = len(self._offered) - offered
        for one in following:
            heapq.heappush(self._deeper, (-new, next(self._order), one))
        return new

    def _add_hits(self, search: _Search, answer: Hits) -> bool:
        """Queue the hits, and say whether the page had a result that the search's earlier pages had not."""
        before = len(search.seen)
        for hit in answer.hits:
            if (url := urls.normal(hit.url)) and url not in search.seen:
                self._offer(url, rank=len(search.seen))
                search.seen.add(url)
                search.found_new |= url not in search.stats.urls
                search.stats.urls.add(url)
                if search.expand:
                    search.words.update(set(_WORD.findall(hit.text.lower())))
        return len(search.seen) > before

    def _offer(self, address: str, rank: int) -> None:
        if (url := urls.normal(address)) and url not in self._offered and not self._is_known(url):
            self._offered.add(url)
            heapq.heappush(self._results, (rank, len(self._offered), url))


def _key(phrases: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted({" ".join(phrase.lower().split()) for phrase in phrases} - {""}))


def _split(search: _Search) -> list[_Search]:
    """The query with and without the word that divides its results most evenly."""
    terms = search.terms
    used = set(_WORD.findall(" ".join((*terms.phrases, *terms.without)).lower()))
    words = [word for word, times in search.words.items() if word not in used and 1 < times < len(search.seen)]
    if not words:
        return []
    word = min(words, key=lambda word: (abs(2 * search.words[word] - len(search.seen)), word))
    halves = Terms((*terms.phrases, word), terms.without), Terms(terms.phrases, (*terms.without, word))
    return [_Search(search.stats, half, expand=True) for half in halves]
