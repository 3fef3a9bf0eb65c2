"""The work that runs on the workers: learning from samples of sites, and reading a shard with patterns."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Final, NamedTuple

import polars as pl
from msgspec.structs import replace

from gleanery.corpus.shard import Shard
from gleanery.matching.columns import Relation
from gleanery.matching.foreign import MIN_KEYS
from gleanery.matching.seeds import Seed, Standing
from gleanery.matching.wrappers import Learned, learn
from gleanery.miners.rows import passages
from gleanery.miners.rows.dipre import TextPattern
from gleanery.miners.rows.extractions import Extraction, extractions_on
from gleanery.miners.rows.mentions import SiteSample
from gleanery.page.view import Page, pages_of, sources_of
from gleanery.parallel import Executor
from gleanery.templates.fields import Cells
from gleanery.templates.heads import head_size
from gleanery.templates.wrappers import Wrapper

type Rule = Wrapper | TextPattern

PAGES_PER_TASK: Final = 200
FIRST_SITES: Final = 12
PAYING: Final = 0.15
"""The share of the sites studied that must give something for more to be tried."""
_SAMPLED_ROWS: Final = 200
"""That a new wrapper sends back, to be compared with the known ones."""
_HEADS_TRIED: Final = 10
_MANY_PAGES: Final = 200
"""Of a site. On fewer, reading only their heads saves less time than it takes to find out how long those are."""
_SOUND: Final = 0.75
"""The least `Learned.soundness` that counts as plain."""
_MOST_SITES: Final = 1024
_TASKS: Final = 16
_READING_TASKS: Final = 48
_LEAST_TASK: Final = 2**20
"""Bytes of HTML. Few shards are read in parts, so that the workers end together."""


class Seeding(NamedTuple):
    """What is known, and how much of it a wrapper must read."""

    relation: Relation
    known: Mapping[int, Cells]
    examples: int
    """The first so many known rows are the user's."""
    support: int
    """Rows that a wrapper must read, unless they are examples or stand under the columns' own names."""
    lone: bool
    """Whether one such row is enough."""
    served: Collection[str]
    """The sites that have a wrapper."""
    lost: Collection[int]
    """The examples that no page is yet known to state."""
    is_first: bool
    """Whether nothing has been learned yet."""
    has_rivals: bool
    """Whether other sites are being learned too."""
    subjects: Collection[tuple[str, int]]
    """The id of each page that was read as being about a known row, and that row."""


def in_batches(samples: Sequence[SiteSample]) -> Iterator[Sequence[SiteSample]]:
    """A task for each site, or for several where there are many: they share the reading of the shards."""
    pages = max(1, sum(len(sample.pages) for sample in samples))
    size = max(1, min(len(samples) // _TASKS, PAGES_PER_TASK * len(samples) // pages))
    return (samples[start : start + size] for start in range(0, len(samples), size))


def while_it_pays[T, R](
    sites: Sequence[T], study: Callable[[Sequence[T]], tuple[Sequence[R], int]], size: int = FIRST_SITES
) -> Iterator[R]:
    """Study ever more sites at a time, the likeliest first, until few of them give anything.

    `study` gives what it found, and how much of that is likely to hold up.

    Among pages on any subject, most sites that mention a known row or a word of the topic do so by chance.
    """
    start = 0
    while some := sites[start : start + size]:
        found, sound = study(some)
        yield from found
        if sound < PAYING * len(some):
            return
        start, size = start + size, min(2 * size, _MOST_SITES)


def load(shards: Mapping[int, Shard], samples: Sequence[SiteSample]) -> dict[tuple[int, int], Page]:
    """The samples' pages, by shard and number."""
    numbers: dict[int, list[int]] = defaultdict(list)
    for shard, page in sorted({page for sample in samples for page in sample.pages}):
        numbers[shard].append(page)
    return {
        (n, number): page
        for n, own in numbers.items()
        for number, page in zip(own, pages_of(shards[n], own), strict=True)
    }


class SiteWrapper(NamedTuple):
    """A site's wrapper, and some rows that it read in the sample."""

    site: str
    wrapper: Wrapper
    rows: list[Cells]


def learn_sites(task: tuple[Mapping[int, Shard], Sequence[SiteSample], Seeding]) -> list[SiteWrapper]:
    """The wrappers of some sites."""
    shards, samples, seeding = task
    pages = load(shards, samples)
    found = [one for sample in samples for one in _learn_site(pages, sample, seeding)]
    for page in pages.values():
        page.forget()
    return found


def _learn_site(pages: Mapping[tuple[int, int], Page], sample: SiteSample, seeding: Seeding) -> Iterator[SiteWrapper]:
    relation, anchor = seeding.relation, seeding.relation.anchor
    seeds = []
    for mention in sample.mentions:
        cells = seeding.known[mention.row]
        if mention.spelling:
            cells = (*cells[:anchor], (mention.spelling,), *cells[anchor + 1 :])
        is_example = mention.row < seeding.examples and not mention.spelling
        is_at_home = mention.row in seeding.lost or sample.site in seeding.served
        is_from_here = is_example and is_at_home and not seeding.has_rivals
        page = pages[mention.shard, mention.page]
        is_subject = (page.info.id, mention.row) in seeding.subjects
        standing = Standing(is_example, is_from_here, mention.is_linked, is_subject)
        seeds.append(Seed(page, mention.row, cells, relation, standing))
    is_respelled = any(mention.spelling for mention in sample.mentions)
    least = 1 if seeding.lone else 2
    for learned in learn([pages[page] for page in sample.pages], seeds, relation, least, is_respelled):
        if _is_supported(learned, seeding, sample.site in seeding.served):
            rows = [reading.cells for reading in learned.readings if reading.is_row]
            read = [reading.item.page for reading in learned.readings[:_HEADS_TRIED]]
            head = head_size(learned.wrapper, read) if sample.size >= _MANY_PAGES else 0
            yield SiteWrapper(sample.site, replace(learned.wrapper, head=head), rows[:_SAMPLED_ROWS])


def _is_supported(learned: Learned, seeding: Seeding, is_served: bool) -> bool:
    relation, matches = seeding.relation, learned.wrapper.matches
    placed = sum(match is not None for match in matches)
    if any(match and match.foreign for match in matches):
        # A site that spells the values as the known rows do has no second spelling of them.
        return not is_served
    # A key alone proves nothing, unless its link leads to the rest.
    needed = min(placed, max(2, placed - 1)) - 0.5
    agreeing = {
        seed.row: seed
        for seed, values in learned.explained.items()
        if values >= min(needed, sum(map(bool, seed.cells)) - 0.5)
    }
    examples = sum(seed.is_example for seed in agreeing.values())
    if placed == 1 < len(matches) and not any(seed.is_linked for seed in agreeing.values()):
        return seeding.lone and seeding.is_first and examples >= min(2, seeding.examples)
    # A list of related things has their names and little else.
    if learned.wrapper.template.is_list and 2 * placed < len(matches) and not seeding.is_first:
        return False
    values = [matches[n] for n in relation.others]
    is_named = bool(values) and all(match and dict(match.evidence).get("named as the column") for match in values)
    if seeding.lone:
        # Any page may mention an example's values. One that is known from elsewhere must be stated plainly.
        is_plain = learned.soundness > _SOUND and (learned.wrapper.template.is_list or learned.is_about_its_seeds)
        is_stated = any(
            seed.is_example and (row in seeding.lost or ((is_plain or seed.is_linked) and seed.could_be_from_here))
            for row, seed in agreeing.items()
        )
        return bool(is_stated or (agreeing and is_named))
    # A few rows from elsewhere are a poor guide to a site that differs from them. The next round has more.
    if seeding.is_first and seeding.has_rivals and len(agreeing) < len(learned.sample.seeds):
        return False
    # What a page shows comes first, and with more known rows it may be found in another spelling.
    if seeding.has_rivals and len(agreeing) < MIN_KEYS and any(m and m.fields[0].locator.embedded for m in values):
        return False
    is_labelled = all(match.fields[0].locator.label for match in values if match)
    return examples >= 2 or len(agreeing) >= (2 if is_labelled else seeding.support)


def read(
    rules: Mapping[str, Rule],
    sites: Mapping[str, Collection[str]],
    relation: Relation,
    shards: Sequence[Shard],
    pages: pl.DataFrame,
    executor: Executor,
) -> list[Extraction]:
    """All that the rules read on some rows of the directory of pages. `sites` has those of each wrapper."""
    anywhere = [(name, rule) for name, rule in rules.items() if isinstance(rule, TextPattern)]
    of_site: dict[str, list[tuple[str, Wrapper]]] = defaultdict(list)
    for name, rule in rules.items():
        if isinstance(rule, Wrapper):
            for site in sites[name]:
                of_site[site].append((name, rule))
    if not anywhere:
        pages = pages.filter(pl.col("site").is_in(list(of_site)))
    size = pl.col("size").cast(pl.Int64)
    part = (size.cum_sum() - size).over("shard") // (size.sum() // _READING_TASKS).clip(_LEAST_TASK)
    groups = pages.group_by("shard", part, maintain_order=True).agg("page", pl.col("site").unique(maintain_order=True))
    work = (
        (shards[n], numbers, {site: of_site[site] for site in own if site in of_site})
        for n, _, numbers, own in groups.iter_rows()
    )
    return [
        extraction for found in executor.map(partial(_read_shard, relation, anywhere), work) for extraction in found
    ]


def _read_shard(
    relation: Relation,
    anywhere: Sequence[tuple[str, TextPattern]],
    task: tuple[Shard, list[int], Mapping[str, list[tuple[str, Wrapper]]]],
) -> list[Extraction]:
    shard, numbers, wrappers = task
    served = shard.pages(numbers).filter(pl.col("site").is_in(list(wrappers)))["page"].to_list()
    sources = sources_of(shard, served) if served else ()
    found = [extraction for info, html in sources for extraction in extractions_on(info, html, wrappers[info.site])]
    return [*found, *passages.match(relation, anywhere, (shard, numbers))]
