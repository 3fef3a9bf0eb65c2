"""The search for text patterns: where known rows occur, what those places share, and which patterns are too loose."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Final, NamedTuple

import polars as pl

from gleanery.corpus.shard import Shard
from gleanery.matching.columns import Relation
from gleanery.miners.rows import dipre, mentions, passages
from gleanery.miners.rows.confidence import Fusion
from gleanery.miners.rows.dipre import TextPattern
from gleanery.miners.rows.extractions import Extraction
from gleanery.parallel import Executor
from gleanery.templates.fields import Cells

MAX_ROWS: Final = 20_000
"""Known rows that are looked for, the surest first."""
SAMPLED_PAGES: Final = 1000
"""Of a site, where many rows are known. A phrase that these lack would give few rows."""
_RUN: Final = 100
"""Pages of that sample that follow each other, and so are stored together."""
_SCREENED_PASSAGES: Final = 1000
_CREDIT: Final = 4
"""Contradictions that a pattern is allowed at first, and for each known row that it agrees with."""


class TextSearch(NamedTuple):
    """One round's view of a run."""

    relation: Relation
    examples: Sequence[Cells]
    fusion: Fusion
    knows_many: bool
    """Whether so many rows are known that a few fit any phrase by chance."""
    shards: Sequence[Shard]
    executor: Executor

    def patterns(self, rows: Sequence[Cells], pages: pl.DataFrame, in_markup: bool) -> Iterator[TextPattern]:
        """What the occurrences of some rows share, on some rows of the directory of pages."""
        is_strict = self.knows_many and not in_markup
        wanted = passages.wanted(self.relation, rows[:MAX_ROWS])
        search = partial(passages.find_occurrences, self.relation, wanted, in_markup)
        found = self.executor.map(search, self._tasks(_sample(pages) if is_strict else pages))
        return dipre.generate(list(chain.from_iterable(found)), self.relation, self.examples, in_markup, 2 + is_strict)

    def screened(self, patterns: Iterable[TextPattern], pages: pl.DataFrame) -> list[TextPattern]:
        """Without the patterns that are too loose in a sample of passages. Reading them all would take long."""
        named = {str(n): pattern for n, pattern in enumerate(patterns)}
        if not named or len(pages) <= SAMPLED_PAGES:
            return list(named.values())
        tasks = self._tasks(_sample(pages))
        search = partial(passages.match, self.relation, list(named.items()), most=1 + _SCREENED_PASSAGES // len(tasks))
        loose = self.too_loose(named, chain.from_iterable(self.executor.map(search, tasks)))
        return [pattern for name, pattern in named.items() if name not in loose]

    def too_loose(self, patterns: Mapping[str, TextPattern], read: Iterable[Extraction]) -> set[str]:
        """The patterns that give far more rows against the known ones than with them.

        Where many rows are known and a pattern's words say little, a row that nothing confirms counts against it too.
        """
        vague = {name for name, pattern in patterns.items() if self.knows_many and not pattern.is_worded()}
        balance: dict[str, int] = defaultdict(int)
        for extraction in (one for one in read if one.pattern in patterns):
            agrees = self.fusion.confirms(extraction.cells, self.relation)
            if agrees is not None or extraction.pattern in vague:
                balance[extraction.pattern] += _CREDIT if agrees else -1
        return {name for name in patterns if balance[name] <= -_CREDIT}

    def _tasks(self, pages: pl.DataFrame) -> list[tuple[Shard, list[int]]]:
        return [task for _, task in mentions.by_shard(self.shards, pages)]


def _sample(pages: pl.DataFrame) -> pl.DataFrame:
    step = (pl.len().over("site") - 1) // SAMPLED_PAGES + 1
    return pages.filter(pl.int_range(pl.len()).over("site") // _RUN % step == 0)
