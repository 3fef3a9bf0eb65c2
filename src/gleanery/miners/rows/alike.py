"""Sites that share no row with the others: outline each, and adopt the wrappers of those that are of the kind."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Final, NamedTuple

import polars as pl

from gleanery.corpus.shard import Shard
from gleanery.matching import likeness
from gleanery.miners.rows import mentions, tasks
from gleanery.miners.rows.loop import Found, Loop
from gleanery.miners.rows.mentions import SiteSample
from gleanery.page.view import Page
from gleanery.results import MIN_CONFIDENCE
from gleanery.sampling import even_sample, staggered_sample
from gleanery.templates.discovery import list_templates, page_templates
from gleanery.templates.fields import Cell
from gleanery.templates.items import Item, Template
from gleanery.templates.outlines import Outline, outline
from gleanery.templates.wrappers import Wrapper

PAGES: Final = 6
ITEMS: Final = 24
"""Of a template, from which its outline is made."""
_TEACHERS: Final = 8
_SCREENED_PAGES: Final = 2


class _Wanted(NamedTuple):
    """What is worth outlining."""

    sorts: set[bool]
    """Whether the templates that were read are lists."""
    addresses: bool


def join_alike(run: Loop) -> list[likeness.Joined]:
    """Read the sites that are like those with wrappers, and give those that held up."""
    served = run.served()
    unread = mentions.pages_by_family(run.pages, set(run.families.values()) - served)
    teachers = [
        (name, rule) for name, rule in run.rules.items() if isinstance(rule, Wrapper) and rule.matches[rule.key]
    ][:_TEACHERS]
    if not unread and (len(teachers) < 2 or all(all(wrapper.matches) for _, wrapper in teachers)):
        return []
    outlined = zip(teachers, run.executor.map(outline_read, _teaching(run, teachers)), strict=True)
    read = {name: found for (name, _), found in outlined if found}
    if not read:
        return []
    wanted = _Wanted({rule.template.is_list for _, rule in teachers}, any(c.address for c in run.relation.columns))
    joining = likeness.Joining(run.relation, list(read.values()))

    def study(sites: Sequence[str]) -> tuple[list[likeness.Joined], int]:
        samples = [SiteSample(site, even_sample(unread[site], PAGES), []) for site in sites]
        work = (
            ({n: run.shards[n] for sample in some for n, _ in sample.pages}, some) for some in tasks.in_batches(samples)
        )
        outlines = [one for batch in run.executor.map(partial(_outline_sites, wanted), work) for one in batch]
        return (found := joining.add(outlines)), len(found)

    joined = list(tasks.while_it_pays(_likeliest_first(run, list(unread), joining.words()), study))
    for name, wrapper in teachers:
        if name in read.keys() & run.rules.keys() and (fuller := joining.completed(wrapper, *read[name])) != wrapper:
            run.supersede(name, fuller)
    found = [Found(one.outline.site, one.wrapper(run.relation), one.confidence, is_alike=True) for one in joined]
    run.adopt(found, run.pages.filter(pl.col("family").is_in([one.site for one in found])), prune=False)
    kept = run.served()
    return [one for one in joined if one.outline.site in kept]


def _likeliest_first(run: Loop, sites: list[str], words: Sequence[str]) -> list[str]:
    """Sites by how many of the topic's words their first pages have, for their length."""
    if len(sites) <= tasks.FIRST_SITES:
        return sites
    pages = run.pages.filter(pl.col("family").is_in(sites), pl.int_range(pl.len()).over("family") < _SCREENED_PAGES)
    scores = mentions.gathered(partial(_topicality, words), run.shards, pages, run.executor)
    best = scores.group_by("family").agg(pl.col("score").max())
    return best.sort("score", "family", descending=[True, False])["family"].to_list()


def _topicality(words: Sequence[str], task: tuple[Shard, list[int]]) -> pl.DataFrame:
    shard, pages = task
    own = shard.nodes("folded", pages=pages).select("page", word=pl.col("folded").str.split(" ")).explode("word")
    score = pl.col("word").is_in(list(words)).sum() / (pl.len() + len(words)).sqrt()
    return own.unique().group_by("page").agg(score=score)


def _teaching(
    run: Loop, teachers: Sequence[tuple[str, Wrapper]]
) -> Iterator[tuple[dict[int, Shard], SiteSample, Wrapper]]:
    for name, wrapper in teachers:
        ids = [one.page.id for one in run.extractions if one.pattern == name and one.confidence >= MIN_CONFIDENCE][
            : 50 * PAGES
        ]
        pages = even_sample(run.pages.filter(pl.col("id").is_in(ids)).select("shard", "page").rows(), PAGES)
        yield {n: run.shards[n] for n, _ in pages}, SiteSample(run.origins[name].site, pages, []), wrapper


def outline_read(task: tuple[Mapping[int, Shard], SiteSample, Wrapper]) -> tuple[Outline, list[list[Cell]]] | None:
    """The outline of a wrapper's template, and each column's values in its items."""
    shards, sample, wrapper = task
    readings = [
        r
        for page in tasks.load(shards, [sample]).values()
        for r in wrapper.read(page)
        if r.confidence >= MIN_CONFIDENCE
    ]
    if not readings:
        return None
    readings = staggered_sample(readings, ITEMS)
    values = [list(column) for column in zip(*(reading.cells for reading in readings), strict=True)]
    return outline(sample.site, wrapper.template, [reading.item for reading in readings]), values


def _outline_sites(wanted: _Wanted, task: tuple[Mapping[int, Shard], Sequence[SiteSample]]) -> list[Outline]:
    pages = tasks.load(*task)
    return [
        outline(sample.site, template, items, wanted.addresses)
        for sample in task[1]
        for template, items in _templates([pages[at] for at in sample.pages], wanted.sorts)
    ]


def _templates(pages: Sequence[Page], sorts: set[bool]) -> Iterator[tuple[Template, list[Item]]]:
    """A site's commonest kind of page, and its main lists."""
    template = Template()
    main, *_ = page_templates(pages)
    if False in sorts or len(main) > 2:
        yield template, [item for page in main for item in template.items(page)]
    # Pages that have a template of their own seldom have the wanted things in a list, unless other sites do.
    if True in sorts or len(main) <= 2:
        for template, items in list_templates(pages, 2 if True in sorts else 1):
            yield template, staggered_sample(items, ITEMS)
