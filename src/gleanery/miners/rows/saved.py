"""Running saved patterns on other pages."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Final

import msgspec
import polars as pl

from gleanery.corpus.families import TELLING, are_alike, usual_paths
from gleanery.corpus.shard import Shard
from gleanery.errors import InputError
from gleanery.matching import changes
from gleanery.matching.changes import Checked
from gleanery.matching.columns import Relation
from gleanery.miners.rows import findings, format1, mentions, tasks
from gleanery.miners.rows.confidence import Origin, fuse
from gleanery.miners.rows.findings import Saved
from gleanery.miners.rows.mentions import SiteSample
from gleanery.miners.rows.sightings import settled
from gleanery.miners.rows.tasks import Rule
from gleanery.parallel import Executor
from gleanery.results import Findings, Notice, Pattern
from gleanery.templates.words import field_in_words
from gleanery.templates.wrappers import Wrapper

CHECKED_PAGES: Final = 12


def saved_rule(pattern: Pattern) -> Saved:
    """The rule that a pattern holds."""
    rule = pattern.rule
    try:
        if format1.is_format_1(rule):
            return Saved(msgspec.convert(rule["relation"], Relation), format1.converted(rule), (rule["reads"]["site"],))
        return msgspec.convert(rule, Saved)
    except (msgspec.ValidationError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"the saved pattern {pattern.id} of `rows` is not valid: {error}") from error


def apply(patterns: Sequence[Pattern], shards: Sequence[Shard], executor: Executor) -> Findings:
    """The rows that saved patterns read. The patterns come back with this run's count of pages."""
    saved = {pattern.id: saved_rule(pattern) for pattern in patterns}
    relation, pages = saved[patterns[0].id].relation, mentions.directory(shards)
    names = [column.name for column in relation.columns]
    rules = {name: entry.reads for name, entry in saved.items()}
    origins = {p.id: Origin(p.round, p.site, _foreign(saved[p.id]), p.confidence) for p in patterns}
    sites = _sites(saved, set(pages["site"].unique()), shards, executor)
    notices: list[Notice] = []
    for name, (site, checked) in _checked(rules, sites, pages, shards, executor).items():
        notices += _notices(site, checked, names)
        rules[name], sites[name] = checked.wrapper or rules[name], sites[name] if checked.wrapper else []
    sightings = tasks.read(rules, sites, relation, shards, pages, executor)
    fusion = fuse(settled(sightings, relation), relation, origins)
    rows = findings.rows(fusion.rows, relation, 0)
    counted = findings.patterns(fusion, relation, rules, origins, {})
    return Findings(names, rows, [], counted, [len(rows)], warnings=notices)


def _checked(
    rules: Mapping[str, Rule],
    sites: Mapping[str, list[str]],
    pages: pl.DataFrame,
    shards: Sequence[Shard],
    executor: Executor,
) -> dict[str, tuple[str, Checked]]:
    """Each wrapper as a sample of its sites' pages finds it."""
    of_site = mentions.pages_by_family(
        pages.with_columns(family="site"), {site for own in sites.values() for site in own}
    )
    together: dict[tuple[str, ...], list[tuple[str, Wrapper]]] = defaultdict(list)
    for name, rule in rules.items():
        if isinstance(rule, Wrapper) and (present := tuple(site for site in sites[name] if site in of_site)):
            together[present].append((name, rule))
    samples = [
        SiteSample(own[0], mentions.spread([at for site in own for at in of_site[site]], CHECKED_PAGES), [])
        for own in together
    ]
    work = (
        ({n: shards[n] for n, _ in sample.pages}, sample, own)
        for sample, own in zip(samples, together.values(), strict=True)
    )
    return {
        name: (sample.site, checked)
        for sample, found in zip(samples, executor.map(_check, work), strict=True)
        for name, checked in found
    }


def _check(task: tuple[Mapping[int, Shard], SiteSample, list[tuple[str, Wrapper]]]) -> list[tuple[str, Checked]]:
    """A wrapper is judged on the pages that it reads, or if there are none, on those that no other reads."""
    shards, sample, wrappers = task
    pages = list(tasks.load(shards, [sample]).values())
    reads = {name: [page for page in pages if any(r.is_row for r in wrapper.read(page))] for name, wrapper in wrappers}
    unread = [page for page in pages if not any(page in own for own in reads.values())]
    checked = [(name, changes.check(wrapper, own)) for name, wrapper in wrappers if (own := reads[name] or unread)]
    # A sample may miss a rare template's pages. Only where nothing else is read does that show a change.
    is_unread = len(unread) == len(pages) and not any(one.wrapper for _, one in checked)
    return [
        (name, one) for name, one in checked if reads[name] or is_unread or (one.wrapper and len(unread) == len(pages))
    ]


def _notices(site: str, checked: Checked, names: Sequence[str]) -> Iterator[Notice]:
    again = "Learn the patterns again from these pages"
    if checked.wrapper is None:
        yield Notice(
            "site changed",
            f"{site} has changed, and its items were not recognised, so it gives no rows",
            again,
            site,
            url=checked.url,
            is_alarm=True,
        )
        return
    for column, field in checked.changes:
        if field:
            problem = f"{site} has changed, and the column {names[column]} is now read {field_in_words(field)}"
            yield Notice(
                "field moved", problem, "Check a value, and save the patterns anew", site, names[column], checked.url
            )
        else:
            problem = f"{site} has changed, and the column {names[column]} was not recognised, so it is empty"
            yield Notice("field lost", problem, again, site, names[column], checked.url, is_alarm=True)


def _foreign(saved: Saved) -> tuple[int, ...]:
    matches = saved.reads.matches if isinstance(saved.reads, Wrapper) else ()
    return tuple(n for n, match in enumerate(matches) if match and match.foreign)


def _sites(
    saved: Mapping[str, Saved], present: set[str], shards: Sequence[Shard], executor: Executor
) -> dict[str, list[str]]:
    """Each wrapper's own sites, and the new ones that are built alike."""
    sites = {name: list(entry.sites) for name, entry in saved.items()}
    if new := present.difference(*sites.values()):
        paths = usual_paths(shards, executor)
        for name, entry in saved.items():
            # Plain pages are alike by chance, unless they stand in for a site that is gone, as a renamed folder does.
            if len(entry.paths) >= TELLING or present.isdisjoint(entry.sites):
                own = frozenset(entry.paths)
                alike = [site for site in sorted(new) if are_alike(own, paths[site])]
                # One site saved and one at hand are the same, even if it was redesigned too.
                is_renamed = len(present) == 1 == len(
                    {site for other in saved.values() for site in other.sites}
                ) and not any("." in site for site in (*present, *entry.sites))
                sites[name] += alike or [*new] * is_renamed
    return sites
