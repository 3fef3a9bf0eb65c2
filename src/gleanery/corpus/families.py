"""Families: sites whose pages are built alike, such as the country hosts of a shop or the folders of a saved site."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Final

import polars as pl

from gleanery.corpus.shard import Shard
from gleanery.parallel import Executor

ALIKE: Final = 0.6
"""Dice's coefficient of two sites' usual paths. Pages of one template differ in their optional parts and prose."""
TELLING: Final = 25
"""Paths. Plainer pages than this are alike by chance, so their sites must be named alike too."""
_PAGES: Final = 4
_KEPT_PATHS: Final = 400
_BUCKETS: Final = 4
"""A site is compared with those that share one of its smallest hashes, so the work is linear in the sites."""


def usual_paths(shards: Sequence[Shard], executor: Executor) -> dict[str, frozenset[int]]:
    """For each site, hashes of the chains of tags and classes that most of its first pages have."""
    taken: Counter[str] = Counter()
    tasks = []
    for shard in shards:
        first = shard.pages().filter(pl.int_range(pl.len()).over("site") < _PAGES)
        pages = [page for page, site in first.select("page", "site").iter_rows() if _take(taken, site)]
        tasks += [(shard, pages)] * bool(pages)
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for found in executor.map(_paths, tasks):
        for site, paths in found:
            counts[site].update(paths)
    return {
        site: frozenset(sorted(path for path, count in counts[site].items() if 2 * count > taken[site])[:_KEPT_PATHS])
        for site in sorted(taken)
    }


def _take(taken: Counter[str], site: str) -> bool:
    is_wanted = taken[site] < _PAGES
    taken[site] += is_wanted
    return is_wanted


def _paths(task: tuple[Shard, list[int]]) -> list[tuple[str, list[int]]]:
    shard, pages = task
    paths = shard.nodes("path", pages=pages).unique().group_by("page").agg(pl.col("path") % 2**32)
    return paths.join(shard.pages(pages), on="page").select("site", "path").rows()


def are_alike(one: frozenset[int], other: frozenset[int]) -> bool:
    """Whether two sites' usual paths are those of one template."""
    return 2 * len(one & other) >= ALIKE * (len(one) + len(other)) > 0


def families(paths: Mapping[str, frozenset[int]]) -> dict[str, str]:
    """For each site, the first site of its family."""
    found: dict[str, str] = {}
    firsts: dict[tuple[int, str], list[str]] = defaultdict(list)
    for site, own in paths.items():
        name = "" if len(own) >= TELLING else _name(site)
        buckets = [firsts[path, name] for path in sorted(own)[:_BUCKETS]]
        others = (other for bucket in buckets for other in bucket[:_BUCKETS])
        found[site] = next((other for other in others if are_alike(own, paths[other])), site)
        for bucket in buckets if found[site] == site else ():
            bucket.append(site)
    return found


def _name(site: str) -> str:
    """What `www.shop.example`, `de.shop.example` and the folder `shop.example/lamps` share."""
    labels = re.split(r"[/\\]", site)[0].split(".")
    return max(labels[-3:-1] or labels, key=len)
