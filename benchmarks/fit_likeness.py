"""Fit the weights by which a site that shares no row is matched. Usage: fit_likeness.py DATA [--no-scores]

It first fits them once for each kind of thing with that kind left out, and scores the left-out kind. Then it fits them
on all kinds, and writes those to the package's `weights.json`.
"""

import random
import sys
from collections import defaultdict
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import sets
import sites
from fitting import PRIORS, Choice, fit_choice, fit_probability, save

from gleanery import scores
from gleanery.matching import likeness
from gleanery.matching.columns import Column, Relation
from gleanery.miners.rows.alike import PAGES
from gleanery.page.view import pages_of
from gleanery.templates.items import Template
from gleanery.templates.outlines import Outline, outline

SETS = ("swde", "anime", "games", "homes", "recipes", "twins")
PULL = {likeness.FIELD_MODEL: 0.5, likeness.KIND_MODEL: 0.02}
LACKING = 0.12
"""How often a site is taken to lack a column."""
PAIRS = 20
"""Of a site that teaches and one that is taught, for each kind."""


class Known(NamedTuple):
    """A site's outline, and the accepted values of each column in each of its items."""

    kind: str
    outline: Outline
    gold: dict[str, list[list[str]]]

    def teaching(self, columns: list[str]) -> tuple[Outline, list[list[tuple[str, ...]]]]:
        cells = {
            name: [tuple(sites.as_typed(texts).split("; ")) if texts else () for texts in own]
            for name, own in self.gold.items()
        }
        return self.outline, [cells.get(name, []) for name in columns]


def known(site: sites.Site) -> list[Known]:
    """The site, and one of its pages alone."""
    gold = {line["url"]: line["values"] for line in site.gold()}
    pages = [page for page in pages_of(site.shard()) if page.info.url in gold]
    found = []
    for some in (pages[:: max(1, len(pages) // PAGES)][:PAGES], pages[:1]):
        items = [item for page in some for item in Template().items(page)]
        values = {name: [gold[page.info.url][name] or [] for page in some] for name in gold[some[0].info.url]}
        found.append(Known(site.name.partition("-")[0], outline(site.name, Template(), items, addresses=False), values))
    return found


def f1(metrics: Any, cells: tuple, gold: list[list[str]]) -> float:
    right = sum(metrics.overlaps(list(cell), accepted) for cell, accepted in zip(cells, gold, strict=True))
    return 2 * right / max(1, sum(map(bool, cells)) + sum(map(bool, gold)))


def taught(teachers: list[Known]) -> list[likeness.Taught]:
    names = list(teachers[0].gold)
    columns = [likeness.Taught(name, n == 0) for n, name in enumerate(names)]
    for teacher in teachers:
        likeness.teach(columns, *teacher.teaching(names))
    return columns


def field_cases(data: Path, job: tuple[list[Known], Known]) -> list[Choice]:
    """For each column, the site's fields and "none of them". Without the right fields, none is right."""
    (teachers, site), metrics, found = job, sets.scoring(data), []
    for n, (name, column) in enumerate(zip(teachers[0].gold, taught(teachers), strict=True)):
        if any(site.gold.get(name, ())):
            options = likeness.options_for(column, site.outline.fields)[:150]
            right = [
                round(f1(metrics, option.cells, site.gold[name]) + 0.1, 0 if len(site.outline.urls) < 3 else 1)
                for option in options
            ]
            for kept in (
                range(len(options)),
                *[[m for m, share in enumerate(right) if share < 0.4]]
                * (random.Random(f"{site.outline.site} {teachers[0].outline.site} {n}").random() < LACKING),
            ):
                features = [*(options[m].features for m in kept), dict.fromkeys([*options[0].features, scores.BIAS], 0)]
                found.append(Choice.of(features, [*(min(1, right[m]) for m in kept), 0.55]))
    return found


def kind_case(weights: dict, job: tuple[list[Known], Known]) -> tuple[dict[str, float], bool]:
    teachers, site = job
    scores.WEIGHTS.update(weights)
    chosen = likeness.choose([likeness.options_for(column, site.outline.fields) for column in taught(teachers)])
    topics = [likeness.Topic.of(teacher.outline) for teacher in teachers]
    features = likeness.kind_features(site.outline, likeness.Topic.of(site.outline), chosen, 0, topics)
    return features, site.kind == teachers[0].kind


def judge(data: Path, job: tuple[dict, Known, list[Known]]) -> tuple[float, float]:
    """From one site's values: the mean F1 on the other sites of its kind, and the share of other kinds' left out."""
    (weights, seed, others), metrics = job, sets.scoring(data)
    scores.WEIGHTS.update(weights)
    names = list(seed.gold)
    relation = Relation(tuple(map(Column, names)), (0,))
    joining = likeness.Joining(relation, [seed.teaching(names)])
    joined = {one.outline.site: one for one in joining.add([site.outline for site in others])}
    f1s = []
    for site in (site for site in others if site.kind == seed.kind):
        chosen = joined[site.outline.site].chosen if site.outline.site in joined else [None] * len(names)
        for name, choice in zip(names, chosen, strict=True):
            if any(site.gold.get(name, ())):
                f1s.append(
                    f1(metrics, choice.cells, site.gold[name])
                    if choice and choice.probability >= likeness.PLACED
                    else 0
                )
    return fmean(f1s), fmean(site.outline.site not in joined for site in others if site.kind != seed.kind)


def pairs(kinds: dict[str, list[list[Known]]], kind: str, other: str, count: int) -> list[tuple[list[Known], Known]]:
    """Teachers of one kind, from one to five, and a site of another or the same. A fifth are lone pages."""
    chance = random.Random(f"{kind} {other}")
    found = []
    for n in range(count):
        site = chance.choice(kinds[other])
        teachers = [whole for whole, _ in kinds[kind] if whole is not site[0]]
        found.append((chance.sample(teachers, min(len(teachers), (1, 1, 2, 5)[n % 4])), site[n % 5 == 4]))
    return found


def main() -> None:
    data, kinds = Path(sys.argv[1]), defaultdict(list)
    with get_context("spawn").Pool() as pool:
        for site in pool.map(known, [site for site in sites.sites(data, SETS) if site.shard()], 1):
            kinds[site[0].kind].append(site)
        same = {kind: pairs(kinds, kind, kind, min(PAIRS, 3 * len(own))) for kind, own in kinds.items()}
        cases = {kind: pool.map(partial(field_cases, data), jobs, 1) for kind, jobs in same.items()}

        def fit(model: str, groups: list, how: Any) -> dict[str, dict[str, float]]:
            return {model: how(groups, PRIORS[model], PULL[model])}

        def fields(left_out: str) -> dict[str, dict[str, float]]:
            return fit(
                likeness.FIELD_MODEL,
                [c for kind in kinds if kind != left_out for own in cases[kind] for c in own],
                fit_choice,
            )

        # The second score must learn from the first as that does on a kind that it has not seen.
        unseen = {kind: fields(kind) for kind in kinds}
        jobs = {
            kind: [*same[kind], *(job for other in kinds if other != kind for job in pairs(kinds, kind, other, 8))]
            for kind in kinds
        }
        verdicts = {kind: pool.map(partial(kind_case, unseen[kind]), jobs[kind], 4) for kind in kinds}

        def of_kinds(left_out: str) -> dict[str, dict[str, float]]:
            kept = [
                [case]
                for kind in kinds
                for case, job in zip(verdicts[kind], jobs[kind], strict=True)
                if left_out not in (kind, job[1].kind)
            ]
            return fit(likeness.KIND_MODEL, kept, fit_probability)

        save(fields("") | of_kinds(""))
        for kind, own in kinds.items() if "--no-scores" not in sys.argv else ():
            weights = unseen[kind] | of_kinds(kind)
            others = [whole for other, found in kinds.items() for whole, _ in found[: 6 if other == kind else 2]]
            runs = pool.map(
                partial(judge, data), [(weights, seed, [k for k in others if k is not seed]) for seed, _ in own[:2]], 1
            )
            f1s, left_out = zip(*runs, strict=True)
            print(f"{kind} left out: F1 {fmean(f1s):.3f}, other kinds left out {fmean(left_out):.3f}", flush=True)


if __name__ == "__main__":
    main()
