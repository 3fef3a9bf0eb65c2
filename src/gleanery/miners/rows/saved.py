"""Running saved patterns on other pages."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Final

import msgspec
import polars as pl
from msgspec.structs import replace

from gleanery.corpus.families import TELLING, are_alike, usual_paths
from gleanery.corpus.shard import Shard
from gleanery.errors import InputError
from gleanery.matching import changes
from gleanery.matching.baselines import SAMPLED_ITEMS, Baseline, baseline_of
from gleanery.matching.changes import Checked
from gleanery.matching.columns import Relation
from gleanery.miners.rows import findings, format1, mentions, tasks
from gleanery.miners.rows.confidence import Origin, fuse
from gleanery.miners.rows.extractions import settled
from gleanery.miners.rows.findings import Saved
from gleanery.miners.rows.mentions import SiteSample
from gleanery.miners.rows.tasks import Rule
from gleanery.parallel import Executor
from gleanery.results import LEARN_AGAIN, Findings, Notice, Pattern
from gleanery.sampling import even_sample, staggered_sample
from gleanery.templates.words import field_in_words
from gleanery.templates.wrappers import Wrapper

CHECKED_PAGES: Final = 12
TELLING_PAGES: Final = 4
"""Of those checked. A wrapper that should read so many, and reads none, has lost its pages."""


def saved_rule(pattern: Pattern) -> Saved:
    """The rule that a pattern holds."""
    rule = pattern.rule
    try:
        if format1.is_format_1(rule):
            return Saved(msgspec.convert(rule["relation"], Relation), format1.converted(rule), (rule["reads"]["site"],))
        return msgspec.convert(rule, Saved)
    except (msgspec.ValidationError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"the saved pattern {pattern.id} of `rows` is not valid: {error}") from error


def with_baselines(found: Findings, shards: Sequence[Shard], executor: Executor) -> list[Pattern]:
    """The patterns as they are saved: each wrapper with what it reads on some of its pages."""
    saved = {pattern.id: saved_rule(pattern) for pattern in found.patterns if pattern.job == findings.JOB}
    read: dict[str, set[str]] = defaultdict(set)
    for item in (item for row in found.rows for item in row.evidence if item.pattern in saved):
        read[item.pattern].add(item.page)
    directory = mentions.directory(shards)
    places = {id: (shard, page) for id, shard, page in directory["id", "shard", "page"].rows()}
    sizes = Counter(directory["site"])
    work = {}
    for name, entry in saved.items():
        if isinstance(entry.reads, Wrapper) and read[name]:
            sample = SiteSample("", even_sample(sorted(map(places.__getitem__, read[name])), CHECKED_PAGES), [])
            share = len(read[name]) / sum(sizes[site] for site in entry.sites)
            work[name] = {n: shards[n] for n, _ in sample.pages}, sample, entry.reads, share
    baselines = dict(zip(work, executor.map(_baseline, work.values()), strict=True))
    return [
        replace(p, rule=p.rule | {"baseline": msgspec.json.decode(msgspec.json.encode(baselines[p.id]))})
        if p.id in baselines
        else p
        for p in found.patterns
    ]


def _baseline(task: tuple[Mapping[int, Shard], SiteSample, Wrapper, float]) -> Baseline | None:
    shards, sample, wrapper, share = task
    items = changes.rows_of(wrapper, list(tasks.load(shards, [sample]).values()))
    return baseline_of(wrapper, staggered_sample(items, SAMPLED_ITEMS), share) if items else None


def apply(patterns: Sequence[Pattern], shards: Sequence[Shard], executor: Executor) -> Findings:
    """The rows that saved patterns read. The patterns come back with this run's count of pages."""
    saved = {pattern.id: saved_rule(pattern) for pattern in patterns}
    relation, pages = saved[patterns[0].id].relation, mentions.directory(shards)
    names = [column.name for column in relation.columns]
    rules = {name: entry.reads for name, entry in saved.items()}
    origins = {p.id: Origin(p.round, p.site, _foreign(saved[p.id]), p.confidence) for p in patterns}
    sites = _sites(saved, set(pages["site"].unique()), shards, executor)
    notices: list[Notice] = []
    for site, name, checked in _checked(saved, sites, pages, shards, executor):
        notices += _notices(site, rules[name], checked, names)
        if checked.wrapper != rules[name]:
            # The sites of one family need not change together, so a mended wrapper is a pattern of its own.
            sites[name].remove(site)
            if checked.wrapper:
                own = f"{name}@{site}" if sites[name] else name
                rules[own], origins[own], sites[own] = checked.wrapper, origins[name], [site]
    extractions = tasks.read(rules, sites, relation, shards, pages, executor)
    fusion = fuse(settled(extractions, relation), relation, origins)
    rows = findings.rows(fusion.rows, relation, 0)
    counted = findings.patterns(fusion, relation, rules, origins, {})
    return Findings(names, rows, [], counted, [len(rows)], warnings=list(dict.fromkeys(notices)))


def _checked(
    saved: Mapping[str, Saved],
    sites: Mapping[str, list[str]],
    pages: pl.DataFrame,
    shards: Sequence[Shard],
    executor: Executor,
) -> list[tuple[str, str, Checked]]:
    """Each site, with each of its wrappers as a sample of its pages finds it."""
    wrappers: dict[str, dict[str, tuple[Wrapper, Baseline]]] = defaultdict(dict)
    for name, entry in saved.items():
        if isinstance(entry.reads, Wrapper) and entry.baseline:
            for site in sites[name]:
                wrappers[site][name] = entry.reads, entry.baseline
    of_site = mentions.pages_by_family(pages.with_columns(family="site"), wrappers)
    samples = [SiteSample(site, even_sample(own, CHECKED_PAGES), []) for site, own in of_site.items()]
    work = (({n: shards[n] for n, _ in sample.pages}, sample, wrappers[sample.site]) for sample in samples)
    found = zip(samples, executor.map(_check, work), strict=True)
    return [(sample.site, name, checked) for sample, own in found for name, checked in own.items()]


def _check(task: tuple[Mapping[int, Shard], SiteSample, dict[str, tuple[Wrapper, Baseline]]]) -> dict[str, Checked]:
    """A wrapper is judged on the pages that it reads, or if there are none, on those that no other reads."""
    shards, sample, wrappers = task
    pages = list(tasks.load(shards, [sample]).values())
    reads = {name: [p for p in pages if changes.rows_of(wrapper, [p])] for name, (wrapper, _) in wrappers.items()}
    unread = [page for page in pages if not any(page in own for own in reads.values())]
    # A rare template's wrapper may also fit the usual pages, which its baseline does not describe.
    rare = {name for name, (_, baseline) in wrappers.items() if baseline.share < 1 / CHECKED_PAGES}
    usual = {page for name in reads.keys() - rare for page in reads[name]}
    reads |= {name: [page for page in reads[name] if page not in usual] for name in rare}
    checked = {}
    for name, (wrapper, baseline) in wrappers.items():
        # A sample may miss a rare template's pages, and so say nothing of it.
        is_missed = min(len(unread), baseline.share * len(pages)) >= TELLING_PAGES or len(unread) == len(pages)
        if reads[name] or is_missed:
            checked[name] = changes.check(wrapper, baseline, reads[name] or unread)
    # Where one wrapper recognises the unread pages, they are no sign that another has lost its own.
    is_explained = any(one.wrapper and not reads[name] for name, one in checked.items())
    return {name: one for name, one in checked.items() if one.wrapper or reads[name] or not is_explained}


def _notices(site: str, saved: Rule, checked: Checked, names: Sequence[str]) -> Iterator[Notice]:
    def notice(kind: str, problem: str, column: str = "", is_alarm: bool = False) -> Notice:
        advice = LEARN_AGAIN if is_alarm else "Check a value, and save the patterns anew"
        return Notice(kind, f"{site} has changed, and {problem}", advice, site, column, checked.url, is_alarm)

    if checked.wrapper is None:
        yield notice("site changed", "its items were not recognised, so they give no rows", is_alarm=True)
        return
    if isinstance(saved, Wrapper) and checked.wrapper.template != saved.template:
        yield notice("items moved", f"its items are now read from each <{checked.wrapper.template.selector}>")
    for n in checked.thinned:
        yield notice("field lost", f"the column {names[n]} was recognised in only some items", names[n], True)
    for n, fields in checked.changed.items():
        if where := " or ".join(map(field_in_words, fields)):
            yield notice("field moved", f"the column {names[n]} is now read {where}", names[n])
        else:
            yield notice("field lost", f"the column {names[n]} was not recognised, so it is empty", names[n], True)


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
