"""Fit the weights of the scores, on two thirds of the sites. Usage: fit_weights.py DATA

Each model starts from the weights in `priors.json`, which say what each feature is meant to do, and moves from them as
far as the data pays for. The result is written to the package's `weights.json`.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import sets
import sites
from fitting import PRIORS, Choice, fit_choice, fit_probability, save

from gleanery.matching import wrappers
from gleanery.matching.columns import as_cells, describe
from gleanery.matching.seeds import Seed, Standing
from gleanery.page.view import pages_of
from gleanery.text.fold import squash

DRAWS = (0, 2, 3)
"""The yardstick's own draw, 1, is left for checking."""
GENERATED = range(1000, 1150)
SAMPLED_PAGES = 16
PULL = {"field": 0.5, "list row": 0.3, "page row": 1, "cells": 0.02}
"""How strongly a weight is drawn to its prior."""


def cases(data: Path, job: tuple[sites.Site, int]) -> list[tuple[str, Any]]:
    """What a site's examples make the learner choose among, with the gold's verdict on each."""
    site, draw = job
    metrics, gold, examples = sets.scoring(data), site.gold(), site.examples(draw)
    names = list(examples[0])
    rows = [as_cells(names, row) for row in examples]
    relation = describe(names, rows)
    every = list(pages_of(site.shard()))
    texts = {page: squash(page.root.text) for page in every} if len(every) > 3 else {}
    seeds = [
        Seed(page, n, row, relation, Standing())
        for page in every
        for n, row in enumerate(rows)
        if row[relation.anchor] and squash(row[relation.anchor][0]) in texts.get(page, squash(row[relation.anchor][0]))
    ]
    seeds = [seed for seed in seeds if seed.occurrences(relation.anchor)]
    if not site.is_list or len(every) > SAMPLED_PAGES:
        seeds = [max((s for s in seeds if s.row == n), key=lambda s: s.prominence) for n in {s.row for s in seeds}]
    pages = list(dict.fromkeys([*(seed.page for seed in seeds), *every[:: 1 + len(every) // SAMPLED_PAGES]]))

    @cache
    def judged_once(got: tuple[str, ...], want: tuple[str, ...]) -> bool:
        if isinstance(site, sites.Generated):
            return got == want
        rule = metrics.is_exactly if site.is_list else metrics.is_among
        return bool(rule(list(got), list(want)) or not (got or want))

    def is_right(got: list[str], want: list[str] | None) -> bool:
        return judged_once(tuple(got), tuple(want or ()))

    judge = partial(verdicts, gold, names, is_right, site.is_list)
    found: list[tuple[str, Any]] = []
    tried = list(wrappers.options(pages, seeds, relation)) if seeds else []
    scored = [(learned, judge([(r.item.page, r.cells) for r in learned.readings])) for learned in tried]
    if not scored:
        return []
    best, _ = max(
        scored,
        key=lambda entry: (
            2 * len({id(line) for line, right in entry[1] if right})
            - sum(
                r.confidence >= 0.5 and right is not None
                for r, (_, right) in zip(entry[0].readings, entry[1], strict=True)
            )
        ),
    )
    for learned, own in scored:
        judged = [
            (r.features, line is not None)
            for r, (line, right) in zip(learned.readings, own, strict=True)
            if right is not None
        ]
        found += [("list row" if learned.wrapper.template.is_list else "page row", judged)] * bool(judged)
    chosen = wrappers.choose(tried)
    judged = [
        (r.features, right)
        for r, (line, right) in zip(chosen.readings, next(own for one, own in scored if one is chosen), strict=True)
        if line and right is not None and r.confidence >= 0.5
    ]
    found += [("cells", judged)] * bool(judged and site.is_list)
    return found + [("field", choice) for choice in choices(best, judge, names, is_right)]


def verdicts(gold: list, names: list[str], is_right: Any, is_list: bool, rows: list) -> list[tuple[Any, bool | None]]:
    """For each row, the gold line that it is nearest to, and whether it is right. None if it is not judged."""
    having: dict[object, list[int]] = defaultdict(list)
    for n, line in enumerate(gold):
        texts = {(name, squash(text)) for name in names for text in line["values"][name] or ()}
        for key in texts if is_list else [line["url"]]:
            having[key].append(n)
    found = []
    for page, cells in rows:
        keys = [(name, squash("".join(cell))) for name, cell in zip(names, cells, strict=True) if cell]
        hits = Counter(n for key in (keys if is_list else [page.info.url]) for n in having.get(key, ()))
        number, count = hits.most_common(1)[0] if hits else (0, 0)
        line = gold[number] if count and (not is_list or 2 * count >= len(keys)) else None
        right = line is not None and all(
            is_right(list(c), line["values"][n]) for n, c in zip(names, cells, strict=True)
        )
        # Of real sites, the gold leaves out the examples' pages. Of made-up ones, only those of other kinds.
        is_judged = is_list or line or page.info.site == "a.example"
        found.append((line, right if is_judged and not (line and line.get("optional")) else None))
    return found


def choices(learned: wrappers.Learned, judge: Any, names: list[str], is_right: Any) -> Iterator[list]:
    """For each column, the features of its candidates, and the share of the items that each gets right."""
    matches = learned.wrapper.matches
    for column, ranked in learned.rivals.items():
        items = learned.keyed_from if column == learned.wrapper.key else learned.sample.items
        rows = [(item.page, tuple(m.read(item)[0] if m else () for m in matches)) for item in items]
        lines = [(n, line) for n, (line, _) in enumerate(judge(rows)) if line and not line.get("optional")]
        right: dict[tuple, float] = {}
        for cells in {candidate.cells for candidate in ranked} if lines else ():
            right[cells] = np.mean([is_right(list(cells[n]), line["values"][names[column]]) for n, line in lines])
        if right:
            yield Choice.of([c.features for c in ranked], [right[c.cells] for c in ranked])


def main() -> None:
    data = Path(sys.argv[1])
    jobs = [(site, draw) for site in sites.sites(data) if not site.is_left_out for draw in DRAWS if site.shard()]
    jobs += [(sites.Generated(seed), 0) for seed in GENERATED]
    with get_context("spawn").Pool() as pool:
        found = [case for own in pool.map(partial(cases, data), jobs, 1) for case in own]
    for model, pull in PULL.items():
        print(model)
        fit = fit_choice if model == "field" else fit_probability
        save({model: fit([group for name, group in found if name == model], PRIORS[model], pull)})


if __name__ == "__main__":
    main()
