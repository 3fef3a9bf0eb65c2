"""Running saved patterns on other pages."""

from collections.abc import Mapping, Sequence

import msgspec

from gleanery.corpus.families import TELLING, are_alike, usual_paths
from gleanery.corpus.shard import Shard
from gleanery.errors import InputError
from gleanery.matching.columns import Relation
from gleanery.miners.rows import findings, format1, mentions, tasks
from gleanery.miners.rows.confidence import Origin, fuse
from gleanery.miners.rows.findings import Saved
from gleanery.miners.rows.sightings import join_linked
from gleanery.parallel import Executor
from gleanery.results import Findings, Pattern
from gleanery.templates.wrappers import Wrapper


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
    rules = {name: entry.reads for name, entry in saved.items()}
    origins = {p.id: Origin(p.round, p.site, _foreign(saved[p.id]), p.confidence) for p in patterns}
    sites = _sites(saved, set(pages["site"].unique()), shards, executor)
    sightings = tasks.read(rules, sites, relation, shards, pages, executor)
    fusion = fuse(join_linked(sightings, relation), relation, origins)
    rows = findings.rows(fusion.rows, relation, 0)
    counted = findings.patterns(fusion, relation, rules, origins, {})
    return Findings([column.name for column in relation.columns], rows, [], counted, [len(rows)])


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
                sites[name] += [site for site in sorted(new) if are_alike(own, paths[site])]
    return sites
