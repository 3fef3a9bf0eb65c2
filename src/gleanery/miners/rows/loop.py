"""The loop: known rows lead to patterns, and patterns to more rows, until nothing is new."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Final, NamedTuple

import msgspec
import polars as pl
from xxhash import xxh3_64_hexdigest

from gleanery.corpus.families import families, usual_paths
from gleanery.corpus.page import host
from gleanery.corpus.shard import Shard
from gleanery.matching.columns import Relation
from gleanery.miners.rows import mentions, tasks
from gleanery.miners.rows.confidence import TRUSTED, Fusion, Origin, fuse
from gleanery.miners.rows.extractions import Extraction, settled
from gleanery.miners.rows.groups import Group
from gleanery.miners.rows.mentions import Mention, Search, SiteSample
from gleanery.miners.rows.tasks import Rule, Seeding
from gleanery.miners.rows.text_search import TextSearch
from gleanery.page.search import plain_address
from gleanery.parallel import Executor
from gleanery.results import MIN_CONFIDENCE
from gleanery.templates.fields import Cells
from gleanery.templates.wrappers import Wrapper

MAX_ROUNDS: Final = 12
KEPT: Final = 0.65
"""A pattern with less agreement is dropped with its rows. One row that agrees and none against give two thirds."""
CONTRADICTED: Final = 0.3
"""The same for a pattern that needs no agreement, and has half where nothing bears on it."""
MANY_ROWS: Final = 100
"""Among this many known rows, two fit some place by chance, so a pattern must then read three, or two with labels."""
RETRY: Final = 1.1
RETRY_SITE: Final = 1.5
"""A way that taught nothing is tried again once this many times as many rows are known, in all and on a site."""
_TEACHERS: Final = 10


class Found(NamedTuple):
    """A new rule, and the family of sites that it is for."""

    site: str
    rule: Rule
    confidence: float | None = None
    is_alike: bool = False
    """Whether it was matched by likeness alone, so that known rows may still contradict it."""


class Loop:
    """The state of one run."""

    def __init__(
        self, relation: Relation, examples: Sequence[Cells], shards: Sequence[Shard], executor: Executor
    ) -> None:
        self.relation, self.examples, self.shards, self.executor = relation, examples, shards, executor
        self.paths = usual_paths(shards, executor)
        self.families = families(self.paths)
        self.pages = mentions.directory(shards).with_columns(family=pl.col("site").replace(self.families))
        self.given_up_key: int | None = None
        """The column that told the examples apart, if the rows found showed that it repeats."""
        self.rules: dict[str, Rule] = {}
        self.origins: dict[str, Origin] = {}
        self.growth: list[int] = []
        self.extractions: list[Extraction] = []
        self.rejected: list[tuple[Found, float]] = []
        """The rules that were dropped, each with its agreement."""
        self.fusion: Fusion = fuse([], relation, {}, examples)
        self._known = self.fusion.rows
        self._is_off_topic = False
        """Whether most sites that mention known rows have turned out not to state them."""
        self._has_rivals = False
        """Whether several sites mention the known rows."""
        self._tried: set[str] = set()
        self._failed: dict[int, int] = {}
        self._studied: dict[str, dict[int, int]] = defaultdict(dict)

    def use_key(self, relation: Relation) -> None:
        """Tell the rows apart by other columns from now on."""
        self.relation = relation
        self._fuse()

    def sites_of(self, names: Iterable[str]) -> dict[str, list[str]]:
        """The sites that each of these patterns reads."""
        members: dict[str, list[str]] = defaultdict(list)
        for site, family in self.families.items():
            members[family].append(site)
        return {name: members[self.origins[name].site] for name in names}

    def paper_round(self) -> bool:
        """One round of DIPRE as published. False if it found no new pattern."""
        patterns = self._text_search().patterns([row.cells for row in self.fusion.rows], self.pages, in_markup=True)
        return self.adopt((Found("", pattern) for pattern in patterns), self.pages, prune=False)

    def round(self) -> bool:
        """One round. The surest way that still finds a pattern is taken. False if none does."""
        progress = len(self._known) + len(self.examples) - len(self._lost())
        for n, way in enumerate(self._ways()):
            if progress >= RETRY * self._failed.get(n, 0):
                found = way()
                # Wrappers come a few templates at a time. Text is searched whole, so a second search needs news too.
                if not found or way == self._read_text:
                    self._failed[n] = progress
                if found:
                    return True
        return False

    def opening_round(self) -> bool:
        """A first round on just the pages whose HTML names an example early. Later rounds search all that are unread.

        False if it leaves an example unread.
        """
        known = self._cells()
        probes = mentions.probes(self.relation, known)
        searched = mentions.earliest(probes, self.shards, self.pages, self.executor)
        samples = self._samples(partial(mentions.locate, probes), self.pages, searched)
        self.adopt(self._wrappers(0, samples, known, 2), self.pages)
        self._studied.clear()
        return not self._lost()

    def take_over(self, earlier: Loop) -> None:
        """Start where a run with another key found its wrappers. Later rounds search the other sites."""
        self.given_up_key, self._has_rivals = earlier.relation.anchor, earlier._has_rivals
        known, pages = self._cells(), self.pages.filter(pl.col("family").is_in(earlier.served()))
        samples = self._samples(partial(mentions.locate, mentions.probes(self.relation, known)), pages)
        self.adopt(self._wrappers(0, samples, known, 2), pages)

    def served(self) -> set[str]:
        """The families of sites that have a wrapper."""
        return {self.origins[name].site for name, rule in self.rules.items() if isinstance(rule, Wrapper)}

    def _lost(self) -> set[int]:
        """The examples that no page has been found to state."""
        return {n for n in range(len(self.examples)) if not self._known[n].extractions}

    def _cells(self) -> dict[int, Cells]:
        return dict(enumerate([*self.examples, *(row.cells for row in self._known[len(self.examples) :])]))

    def _ways(self) -> list[Callable[[], bool]]:
        served, lost, known = self.served(), self._lost(), self._cells()
        whole = [name for name, rule in self.rules.items() if isinstance(rule, Wrapper) and all(rule.matches)]
        unread = self._without(
            one for one in self.extractions if all(one.cells) or (one.is_listed and one.pattern in whole)
        )
        # A lost example may be a variant, on a page whose other items were read.
        unread = self.pages if lost and len(self.growth) == 1 else unread
        unserved = unread.filter(~pl.col("family").is_in(served))
        probes = cache(partial(mentions.probes, self.relation, known))

        @cache
        def seeded() -> list[SiteSample]:
            return self._with_linked(self._samples(partial(mentions.locate, probes()), unread), unread)

        def lone() -> list[SiteSample]:
            """The sites that have just one example, or show just one other row plainly."""
            return [
                sample._replace(mentions=[m for m in sample.mentions if m.row < len(self.examples) or m.is_plain])
                for sample in seeded()
                if sample.site not in served or any(m.row in lost or m.is_linked for m in sample.mentions)
            ]

        def in_markup() -> list[SiteSample]:
            wanted = probes().filter(pl.col("row").is_in(lost))
            return self._samples(partial(mentions.locate_in_markup, wanted), unserved) if len(wanted) else []

        def by_sound() -> list[SiteSample]:
            return self._samples(partial(mentions.locate_by_sound, probes()), unserved)

        def way(number: int, samples: Callable[[], list[SiteSample]], least: int) -> Callable[[], bool]:
            return lambda: self.adopt(self._wrappers(number, samples(), known, least), unread)

        return [way(0, seeded, 2), way(1, lone, 1), way(2, in_markup, 1), way(3, by_sound, 2), self._read_text]

    def _samples(self, search: Search, pages: pl.DataFrame, searched: pl.DataFrame | None = None) -> list[SiteSample]:
        """Of some pages, by the hits on them or on just the `searched` ones."""

        def is_news(number: int, page: str) -> bool:
            # Skip rows that came only from this page: they would confirm themselves.
            row = self._known[number]
            return row.example is not None or any(extraction.page.id != page for extraction in row.extractions)

        if (searched := pages if searched is None else searched).is_empty():
            return []
        return mentions.samples(mentions.gathered(search, self.shards, searched, self.executor), is_news, pages)

    def _with_linked(self, samples: list[SiteSample], pages: pl.DataFrame) -> list[SiteSample]:
        """Add the pages that the examples' list items link to for the values that they lack."""
        examples = enumerate(self._known[: len(self.examples)])
        links = {one.link: n for n, row in examples for one in row.extractions if one.link and not all(row.cells)}
        found = {sample.site: sample for sample in samples}
        for shard, page, url, site in pages.select("shard", "page", "url", "family").iter_rows() if links else ():
            if (row := links.get(plain_address(url))) is not None:
                own = found.get(site, SiteSample(site, [], []))
                linked = Mention(shard, page, row, is_linked=True)
                others = [m for m in own.mentions if m.is_linked or m[:3] != linked[:3]]
                found[site] = SiteSample(site, sorted({*own.pages, (shard, page)}), [linked, *others], size=own.size)
        return list(found.values())

    def _support(self) -> int:
        return 2 if len(self._known) < MANY_ROWS else 3

    def _without(self, extractions: Iterable[Extraction]) -> pl.DataFrame:
        """The pages on which no wrapper made one of these extractions with confidence."""
        wrappers = {name for name, rule in self.rules.items() if isinstance(rule, Wrapper)}
        pages = [one.page.id for one in extractions if one.pattern in wrappers and one.confidence >= MIN_CONFIDENCE]
        return self.pages.filter(~pl.col("id").is_in(pl.Series(pages, dtype=pl.String).implode()))

    def _wrappers(self, way: int, samples: list[SiteSample], known: dict[int, Cells], least: int) -> Iterator[Found]:
        served, lost = self.served(), self._lost()
        # Until something is learned, the sites that were passed over count too.
        self._has_rivals = len(samples) > 1 or (self._has_rivals and way == 0 and not self.rules)

        def rows(sample: SiteSample) -> int:
            return len({mention.row for mention in sample.mentions})

        def task(some: Sequence[SiteSample]) -> tuple[dict[int, Shard], Sequence[SiteSample], Seeding]:
            mentioned = {mention.row for sample in some for mention in sample.mentions}
            seeding = Seeding(
                self.relation,
                known={row: known[row] for row in mentioned},
                subjects={
                    (one.page.id, row) for row in mentioned for one in self._known[row].extractions if one.is_page
                },
                examples=len(self.examples),
                support=self._support(),
                lone=least == 1,
                served=served.intersection(sample.site for sample in some),
                lost=lost,
                is_first=not self.rules,
                has_rivals=self._has_rivals,
            )
            return {n: self.shards[n] for sample in some for n, _ in sample.pages}, some, seeding

        def study(some: Sequence[SiteSample]) -> tuple[list[Found], int]:
            for sample in some:
                self._studied[sample.site][way] = rows(sample)
            batches = self.executor.map(tasks.learn_sites, map(task, tasks.in_batches(some)))
            found = [one for batch in batches for one in batch]
            sound = sum(self._is_borne_out(one.rows) for one in found)
            self._is_off_topic |= len(fresh) > len(some) and sound < tasks.PAYING * len(some)
            return [Found(one.site, one.wrapper) for one in found], sound

        def is_fresh(sample: SiteSample) -> bool:
            factor = RETRY_SITE * (2 if sample.site in served else 1)
            return rows(sample) >= max(least, factor * self._studied[sample.site].get(way, 0))

        fresh = list(filter(is_fresh, samples))
        fresh.sort(key=lambda sample: -sample.promise)
        return tasks.while_it_pays(fresh, study, tasks.FIRST_SITES // (4 if self._is_off_topic else 1))

    def _is_borne_out(self, rows: Sequence[Cells]) -> bool:
        verdicts = [agrees for cells in rows if (agrees := self.fusion.confirms(cells, self.relation)) is not None]
        return sum(verdicts) >= KEPT * len(verdicts)

    def _read_text(self) -> bool:
        """Running text is read on the pages where layout gave nothing."""
        bare = self.pages if self._lost() and len(self.growth) < 2 else self._without(self.extractions)
        # A site that has no layout for its rows may still use a phrase that the examples' own pages teach.
        has_bare_site = bool(set(bare["family"].unique()) - self.served())
        teachers = self._known[: min(len(self.examples), _TEACHERS)] if has_bare_site else []
        stating = [extraction.page.id for row in teachers for extraction in row.extractions[:2]]
        searched = self.pages.filter(pl.col("id").is_in(bare["id"].implode()) | pl.col("id").is_in(stating))
        read = bare if not self._lost() and not stating else searched
        if bare.is_empty():
            return False
        search, served = self._text_search(), self.served()
        # Where a site has a layout for its rows, mere punctuation elsewhere on it means something else.
        patterns = (
            pattern
            for pattern in search.patterns(list(self._cells().values()), searched, in_markup=False)
            if pattern.is_worded() or self.families.get(host(pattern.url_prefix)) not in served
        )
        return self.adopt((Found("", pattern) for pattern in search.screened(patterns, read)), read)

    def _text_search(self) -> TextSearch:
        knows_many = len(self._known) >= MANY_ROWS
        return TextSearch(self.relation, self.examples, self.fusion, knows_many, self.shards, self.executor)

    def adopt(self, found: Iterable[Found], pages: pl.DataFrame, prune: bool = True) -> bool:
        """Read `pages` with the new rules, keep those that add something and hold up, and tell whether any do."""
        named = {xxh3_64_hexdigest(msgspec.json.encode(one[:2]))[:10]: one for one in found}
        new = {name: one for name, one in named.items() if name not in self._tried}
        if not new:
            return False
        self._tried |= new.keys()
        before, lost = self._filled_cells(), self._lost()
        for name, (site, rule, confidence, _) in new.items():
            foreign = [n for n, m in enumerate(rule.matches) if m and m.foreign] if isinstance(rule, Wrapper) else []
            self.rules[name], self.origins[name] = rule, Origin(len(self.growth) + 1, site, tuple(foreign), confidence)
        rules = {name: one.rule for name, one in new.items()}
        read = tasks.read(rules, self.sites_of(new), self.relation, self.shards, pages, self.executor)
        texts = {name: rule for name, rule in rules.items() if prune and not isinstance(rule, Wrapper)}
        loose = self._text_search().too_loose(texts, read)
        self.extractions = [*self.extractions, *read]
        self._fuse()
        self._trust_first_readers([self._known[n] for n in lost], new)
        weak = {
            name
            for name in self.rules
            if prune and not self.origins[name].confidence and self.fusion.agreement[name] < KEPT
        }
        weak |= {name for name, one in new.items() if one.is_alike and self.fusion.agreement[name] < CONTRADICTED}
        self.rejected += [(new[name], self.fusion.agreement[name]) for name in new if name in weak]
        idle = new.keys() - {
            one.pattern
            for row in self.fusion.rows
            for one in row.extractions
            if one.confidence >= MIN_CONFIDENCE or row.example is not None
        }
        self._drop(weak | idle | loose)
        if self._filled_cells() <= before:
            self._drop(new.keys() & self.rules.keys())
        if new.keys().isdisjoint(self.rules):
            return False
        for name in new.keys() & self.rules.keys():
            self._studied.pop(self.origins[name].site, None)
        self.growth.append(sum(bool(row.extractions) and row.confidence >= MIN_CONFIDENCE for row in self.fusion.rows))
        return True

    def supersede(self, name: str, wrapper: Wrapper) -> None:
        """Read a pattern's site again with a fuller wrapper, which takes its place if it holds up."""
        site = self.origins[name].site
        found = Found(site, wrapper, self.fusion.confidences[name], is_alike=True)
        if self.adopt([found], self.pages.filter(pl.col("family") == site), prune=False):
            self._drop({name} & self.rules.keys())

    def _trust_first_readers(self, examples: Sequence[Group], new: Iterable[str]) -> None:
        """The wrapper that reads most of the new examples shows what the user means, however its keys repeat."""
        unread: dict[str, set[Group]] = {name: set() for name in new if isinstance(self.rules[name], Wrapper)}
        for row in examples:
            for name in row.patterns() & unread.keys():
                unread[name].add(row)
        if not any(unread.values()):
            return
        while any(unread.values()):
            best = max(unread, key=lambda name: (len(unread[name]), self.fusion.agreement[name]))
            self.origins[best] = self.origins[best]._replace(confidence=1.0)
            for row in list(unread[best]):
                for name in row.patterns() & unread.keys():
                    unread[name].discard(row)
        self._fuse()

    def _filled_cells(self) -> int:
        rows = self.fusion.rows
        return sum(
            len(one.cells) - one.cells.count(())
            for row in rows
            for one in row.extractions
            if one.confidence >= MIN_CONFIDENCE or row.example is not None
        )

    def _fuse(self) -> None:
        self.fusion = fuse(settled(self.extractions, self.relation), self.relation, self.origins, self.examples)
        needed = min(2, len(self.relation.columns))
        given = sorted((row for row in self.fusion.rows if row.example is not None), key=lambda row: row.example or 0)
        sure = (
            r
            for r in self.fusion.rows
            if r.example is None and r.confidence >= TRUSTED and sum(map(bool, r.cells)) >= needed
        )
        self._known = [*given, *sorted(sure, key=lambda row: -row.confidence)]

    def _drop(self, names: set[str]) -> None:
        for name in names:
            del self.rules[name], self.origins[name]
        if names:
            self.extractions = [extraction for extraction in self.extractions if extraction.pattern in self.rules]
            self._fuse()
