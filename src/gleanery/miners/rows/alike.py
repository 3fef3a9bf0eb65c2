"""Sites that share no row with the others: outline each, and adopt the wrappers of those that are of the kind."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Final

import polars as pl

from gleanery.corpus.shard import Shard
from gleanery.matching import likeness
from gleanery.miners.rows import mentions, tasks
from gleanery.miners.rows.loop import Found, Loop
from gleanery.miners.rows.mentions import SiteSample
from gleanery.page.view import Page
from gleanery.results import MIN_CONFIDENCE
from gleanery.templates.discovery import list_templates, page_templates
from gleanery.templates.fields import Cell
from gleanery.templates.items import Template
from gleanery.templates.outlines import Outline, outline
from gleanery.templates.wrappers import Wrapper

PAGES: Final = 8
ITEMS: Final = 24
"""Of a template, from which its outline is made."""
_TEACHERS: Final = 8


def join_alike(run: Loop) -> list[likeness.Joined]:
    """Read the sites that are like those with wrappers, and give those that held up."""
    served = run.served()
    unread = mentions.pages_by_family(run.pages, set(run.families.values()) - served)
    teachers = [
        (name, rule) for name, rule in run.rules.items() if isinstance(rule, Wrapper) and rule.matches[rule.key]
    ][:_TEACHERS]
    if not unread or not teachers:
        return []
    read = [found for found in run.executor.map(outline_read, _teaching(run, teachers)) if found]
    samples = [SiteSample(site, mentions.spread(pages, PAGES), []) for site, pages in unread.items()]
    work = (({n: run.shards[n] for s in some for n, _ in s.pages}, some) for some in tasks.in_batches(samples))
    sorts = {rule.template.is_list for _, rule in teachers}
    outlines = [one for batch in run.executor.map(partial(_outline_sites, sorts), work) for one in batch]
    joined = likeness.join(run.relation, read, outlines) if read else []
    found = [Found(one.outline.site, one.wrapper(run.relation), one.confidence, is_alike=True) for one in joined]
    run.adopt(found, run.pages.filter(pl.col("family").is_in([one.site for one in found])))
    kept = run.served()
    return [one for one in joined if one.outline.site in kept]


def _teaching(
    run: Loop, teachers: Sequence[tuple[str, Wrapper]]
) -> Iterator[tuple[dict[int, Shard], SiteSample, Wrapper]]:
    for name, wrapper in teachers:
        ids = [s.page.id for s in run.sightings if s.pattern == name and s.confidence >= MIN_CONFIDENCE][: 50 * PAGES]
        pages = mentions.spread(run.pages.filter(pl.col("id").is_in(ids)).select("shard", "page").rows(), PAGES)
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
    readings = readings[:: -(-len(readings) // ITEMS)]
    values = [list(column) for column in zip(*(reading.cells for reading in readings), strict=True)]
    return outline(sample.site, wrapper.template, [reading.item for reading in readings]), values


def _outline_sites(sorts: set[bool], task: tuple[Mapping[int, Shard], Sequence[SiteSample]]) -> list[Outline]:
    pages = tasks.load(*task)
    return [one for sample in task[1] for one in outlines_of(sample.site, [pages[at] for at in sample.pages], sorts)]


def outlines_of(site: str, pages: Sequence[Page], sorts: set[bool]) -> Iterator[Outline]:
    """Of a site's commonest kind of page, and of its main lists. `sorts` has whether the read templates are lists."""
    template = Template()
    main, *_ = page_templates(pages)
    if False in sorts or len(main) > 2:
        yield outline(site, template, [item for page in main for item in template.items(page)])
    # Pages that have a template of their own seldom have the wanted things in a list, unless other sites do.
    if True in sorts or len(main) <= 2:
        for template, items in list_templates(pages, 2 if True in sorts else 1):
            yield outline(site, template, items[:: -(-len(items) // ITEMS)])
