"""How often `apply` is still right on changed pages, raises an alarm, or is wrong without one.

    python benchmarks/changed_pages.py DATA [--left-out] [--generated] [--job JOB] [--faults] [--only NAME ...]

Patterns are learned twice on each site: from all its pages, which are then changed, and from its first half, so that
the changed pages have only newer items. The changed pages are kept in the temporary folder: delete it after a change to
how patterns are learned.
"""

import argparse
import pickle
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import sets
import sites
from msgspec.structs import replace
from redesigns import CHANGES, Card, Pages, is_in

from gleanery import table
from gleanery.api import patterns
from gleanery.corpus.build import Batch, build
from gleanery.corpus.page import RawPage
from gleanery.corpus.shard import Shard
from gleanery.miners import records, rows
from gleanery.page.view import Page, pages_of
from gleanery.parallel import Executor
from gleanery.results import MIN_CONFIDENCE, Findings, members
from gleanery.templates.wrappers import Wrapper
from gleanery.text.fold import squash

WORK = sites.WORK.with_name("gleanery-changed-pages")
SOLVED = 0.95
"""The F1 of whole rows from which a table is right, as for the list sites."""
UNCHANGED, NEWER = "unchanged", "newer"
RIGHT, ALARMED, WRONG = "still right", "alarm", "wrong, no alarm"

Table = list[tuple[tuple[str, ...], ...]]


class Run(NamedTuple):
    """Pages to apply some patterns to, and the table that they hold."""

    change: str
    folder: Path
    expected: Table
    removed: set[int]
    also_right: Table
    """A removed value may still stand elsewhere in its item, and a mended wrapper may read more than the saved one."""


class Trial(NamedTuple):
    """What was learned from some pages, and the runs that it is put to."""

    folder: Path
    learned: Findings
    runs: list[Run]


def table_of(found: Findings) -> Table:
    kept = (row for row in found.rows if row.confidence >= MIN_CONFIDENCE)
    return [tuple(tuple(members(row.values.get(column))) for column in found.columns) for row in kept]


def f1(got: Iterable[object], wanted: Iterable[object]) -> float:
    got, wanted = set(got), set(wanted)
    return 2 * len(got & wanted) / max(1, len(got) + len(wanted))


def plain(lines: Table) -> list[tuple[str, ...]]:
    return [tuple(squash("".join(cell)) for cell in row) for row in lines]


def learn(examples: list[dict[str, str]], shard: Shard, executor: Executor) -> Findings:
    found = rows.mine(rows.Question(tuple(examples[0]), tuple(examples)), [shard], executor)
    return replace(found, rows=list(found.rows))


def parsed(shard: Shard, learned: Findings) -> tuple[list[Page], Pages]:
    """The pages, and where the unchanged ones have the values."""
    rules = [rows.saved_rule(pattern).reads for pattern in learned.patterns]
    wrappers, pages = [rule for rule in rules if isinstance(rule, Wrapper)], list(pages_of(shard))
    cards = {}
    for reading in (r for page in pages for wrapper in wrappers for r in wrapper.read(page) if r.is_row):
        nodes = reading.item.nodes
        values = {n: s[0] for n, s in enumerate(reading.spans) if s and any(is_in(s[0], node) for node in nodes)}
        cards.setdefault(nodes[0], Card(nodes, values))
    return pages, Pages([page.root for page in pages], list(cards.values()), wrappers[0].key if wrappers else 0)


def stored(folder: Path, pages: Iterable[Page]) -> Shard:
    html = ((page.info.url, f"<!doctype html>{page.root.html}".encode()) for page in pages)
    build(Batch(folder, [("set", RawPage(url, body, "text/html; charset=utf-8")) for url, body in html]))
    return Shard(folder)


def half(shard: Shard, learned: Findings, folder: Path, is_later: bool) -> Shard:
    """The earlier or later of a site's pages, or of the items of its one page."""
    pages, found = parsed(shard, learned)
    if len(pages) > 1:
        return stored(folder, pages[len(pages) // 2 :] if is_later else pages[: len(pages) // 2])
    middle = len(found.cards) // 2
    for node in (node for card in (found.cards[:middle] if is_later else found.cards[middle:]) for node in card.nodes):
        node.extract()
    return stored(folder, pages)


def runs_on(shard: Shard, learned: Findings, folder: Path, expected: Table) -> Iterator[Run]:
    for name, change in CHANGES.items():
        pages, found = parsed(shard, learned)
        removed = (
            change(found, random.Random(f"{folder.parent.name} {folder.name} {name}")) if found.columns() else None
        )
        if removed is not None:
            stored(folder / name, pages)
            left = [tuple(() if n in removed else cell for n, cell in enumerate(row)) for row in expected]
            yield Run(name, folder / name, left, removed, expected)


def score(site: sites.Site | sites.Generated, found: Findings, examples: list[dict[str, str]], data: Path) -> float:
    """The F1 of a result against the site's true rows."""
    return sets.scoring(data).one_list(msgspec.to_builtins(list(found.rows)), site.gold(), examples, [])[0]


def prepare(site: sites.Site | sites.Generated, data: Path, executor: Executor) -> Iterator[Trial]:
    """Pages are changed only where the patterns read them rightly before."""
    folder, shard = WORK / site.name, site.shard()
    learned = learn(site.examples(0), shard, executor)
    if not learned.rows:
        return
    whole, is_solved = table_of(learned), score(site, learned, site.examples(0), data) >= SOLVED
    changed = runs_on(shard, learned, folder / "same", whole) if is_solved else ()
    yield Trial(shard.folder, learned, [Run(UNCHANGED, shard.folder, whole, set(), whole), *changed])

    older, newer = (half(shard, learned, folder / name, name == NEWER) for name in ("older", NEWER))
    known, unseen = (table_of(rows.apply(learned.patterns, [own], executor)) for own in (older, newer))
    full = sorted(known, key=lambda row: row.count(()))[:3]
    if len(known) < 4 or len(unseen) < 4 or not all(map(any, zip(*full, strict=True))):
        return
    early = learn([dict(zip(learned.columns, map("; ".join, row), strict=True)) for row in full], older, executor)
    if early.rows:
        read = table_of(rows.apply(early.patterns, [newer], executor))
        is_solved = is_solved and f1(plain(read), plain(unseen)) >= SOLVED
        changed = runs_on(newer, early, folder / "later", read) if is_solved else ()
        yield Trial(older.folder, early, [Run(NEWER, newer.folder, read, set(), unseen), *changed])


def trials(site: sites.Site | sites.Generated, data: Path, executor: Executor) -> list[Trial]:
    file = WORK / site.name / "trials.pickle"
    if not file.exists():
        made = [(t.folder, t.learned, list(map(tuple, t.runs))) for t in prepare(site, data, executor)]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(made))
    return [Trial(at, learned, [Run(*r) for r in runs]) for at, learned, runs in pickle.loads(file.read_bytes())]


def outcome(run: Run, found: Findings) -> str:
    """A removed field is right if it is empty and named. On pages that have not changed, an alarm is never right."""
    is_alarmed = any(notice.is_alarm for notice in found.warnings)
    named = {notice.column for notice in found.warnings}
    is_right = f1(plain(table_of(found)), plain(run.expected)) >= SOLVED or not (found.rows or run.expected)
    if not is_alarmed and f1(plain(table_of(found)), plain(run.also_right)) >= SOLVED:
        return RIGHT
    if is_right and all(found.columns[n] in named for n in run.removed) and not (is_alarmed and not run.removed):
        return RIGHT
    return ALARMED if is_alarmed else WRONG


def chosen(data: Path, is_left_out: bool, is_generated: bool) -> list[sites.Site | sites.Generated]:
    if is_generated:
        return [sites.Generated(seed + 600 * is_left_out) for seed in range(0, 90, 3)]
    return [site for site in sites.sites(data, ("lists",)) if site.is_left_out == is_left_out]


def results(trial: Trial, job: str, executor: Executor) -> Iterator[tuple[Run, Findings]]:
    """Each run, with what `apply` gives."""
    learned, runs = (trial.learned, trial.runs) if job == "rows" else for_job(trial, job, executor)
    saved = patterns.describe(job, learned, [Shard(trial.folder)], executor)
    for run in runs:
        found = patterns.apply(saved, MIN_CONFIDENCE, [Shard(run.folder)], executor)
        # A line that was added may make a column of its own.
        yield run, replace(found, columns=saved.columns)


def for_job(trial: Trial, job: str, executor: Executor) -> tuple[Findings, list[Run]]:
    """The trial for `table` with the same examples, or for the `records` that it finds."""
    shards, columns = [Shard(trial.folder)], trial.learned.columns
    examples = sorted((row.values for row in trial.learned.rows), key=lambda row: -sum(map(bool, row.values())))[:3]
    learned = table.mine(table.Question(rows.Question(tuple(columns), tuple(examples))), shards, executor)
    miner = table if job == "table" else records
    learned = learned if job == "table" else records.apply(learned.patterns, shards, executor)
    if not learned.rows:
        return learned, []
    base = miner.apply(learned.patterns, [Shard(trial.runs[0].folder)], executor)
    expected, runs = table_of(replace(base, columns=learned.columns)), []
    for run in trial.runs:
        gone = [Counter(filter(None, (row[n] for row in run.also_right))) for n in run.removed]
        removed = {n for n in range(len(learned.columns)) if Counter(row[n] for row in expected if row[n]) in gone}
        left = [tuple(() if n in removed else cell for n, cell in enumerate(row)) for row in expected]
        runs.append(Run(run.change, run.folder, left, removed, expected))
    return learned, runs


def print_fault(name: str, run: Run, found: Findings) -> None:
    got, wanted = set(table_of(found)), set(run.expected)
    print(f"{name}, {run.change}: {len(got)} rows of {len(wanted)}", [f"{n.kind} {n.column}" for n in found.warnings])
    print(f"    {sorted(got - wanted)[:1]!s:.200}\n    {sorted(wanted - got)[:1]!s:.200}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--left-out", action="store_true", help="the sites that no weight was fitted on")
    parser.add_argument("--generated", action="store_true", help="made-up sites with a page for each thing")
    parser.add_argument("--job", choices=("rows", "records", "table"), default="rows")
    parser.add_argument("--faults", action="store_true", help="print each run that is not right")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    options = parser.parse_args()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with Executor(workers=1) as executor:
        for site in chosen(options.data, options.left_out, options.generated):
            for trial in trials(site, options.data, executor) if site.name in options.only or not options.only else ():
                for run, found in results(trial, options.job, executor):
                    counts[run.change][verdict := outcome(run, found)] += 1
                    if options.faults and verdict != RIGHT:
                        print_fault(f"{verdict}: {site.name}, {trial.runs[0].change}", run, found)
    counts["all changes"] = sum((counts[name] for name in CHANGES), Counter())
    print(f"| Pages | Runs | {RIGHT} | {ALARMED} | {WRONG} |")
    for name in (*CHANGES, "all changes", UNCHANGED, NEWER):
        own = counts[name]
        shares = (f"{own[verdict]} ({own[verdict] / max(1, own.total()):.1%})" for verdict in (RIGHT, ALARMED, WRONG))
        print(f"| {name} | {own.total()} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
