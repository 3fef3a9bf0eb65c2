"""`rows`: a few example rows in, all such rows out.

After Brin, "Extracting Patterns and Relations from the World Wide Web" (1998), which is `dipre` and `loop`. The default
method learns wrappers (`gleanery.matching`) and gives confidences (`confidence`).
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Final

import msgspec

from gleanery.corpus.shard import Shard
from gleanery.matching.columns import Relation, as_cells, describe, rekey
from gleanery.matching.likeness import Joined
from gleanery.miners.rows import checks, findings, mentions
from gleanery.miners.rows.alike import join_alike
from gleanery.miners.rows.confidence import TRUSTED
from gleanery.miners.rows.loop import MAX_ROUNDS, Loop
from gleanery.miners.rows.saved import apply, saved_rule
from gleanery.miners.rows.summary import explain, summarise
from gleanery.miners.rows.unaided import read_unaided
from gleanery.parallel import Executor
from gleanery.results import MIN_CONFIDENCE, Findings, Method, Pattern, Query, Value
from gleanery.templates.wrappers import Wrapper

__all__ = ["Question", "apply", "detail_pages", "key_column", "listing_sites", "mine"]

MAX_QUERIES: Final = 2000
REKEY_ROWS: Final = 2000
"""Rows that are enough to show which column is the key."""


class Question(msgspec.Struct, frozen=True):
    """The examples, and how to take them."""

    columns: tuple[str, ...]
    examples: tuple[dict[str, Value], ...]
    key: tuple[str, ...] = ()
    value_patterns: dict[str, str] = {}
    method: Method = "default"
    min_confidence: float = MIN_CONFIDENCE
    pick: int = 1
    """With no examples: which of the tables found, from 1."""
    alike: bool = True
    """Whether sites that share no row may join by likeness."""


def mine(question: Question, shards: Sequence[Shard], executor: Executor) -> Findings:
    """Every row like the examples, or without any the pages' main table."""
    joined: list[Joined] = []
    offers: list[str] = []
    if question.columns:
        run = _from_examples(question, shards, executor)
        joined = join_alike(run) if question.alike and question.method != "paper" else []
    else:
        run, offers = read_unaided(question.pick, shards, executor)
    rows = findings.rows(run.fusion.rows, run.relation, question.min_confidence)
    patterns = findings.patterns(run.fusion, run.relation, run.rules, run.origins, run.paths)
    return Findings(
        [column.name for column in run.relation.columns],
        rows,
        [*summarise(run, rows, joined), *offers],
        patterns,
        run.growth,
        _queries(run) if run.examples else [],
        list(checks.warnings(run)),
        list(explain(run, patterns, joined)),
    )


def _from_examples(question: Question, shards: Sequence[Shard], executor: Executor) -> Loop:
    examples = sorted({cells for row in question.examples if any(cells := as_cells(question.columns, row))})
    relation = describe(question.columns, examples, question.key, question.value_patterns)

    def started(relation: Relation) -> Loop:
        return Loop(relation, [row for row in examples if row[relation.anchor]], shards, executor)

    run, is_paper = started(relation), question.method == "paper"
    is_skimmed = not is_paper and len(examples) < mentions.FEW and not all(shard.is_tabulated for shard in shards)
    going = is_skimmed and run.opening_round()
    if not going:
        run = started(relation) if is_skimmed else run
        going = run.paper_round() if is_paper else run.round()
    first = [one.cells for one in run.extractions[:REKEY_ROWS] if one.pattern == run.extractions[0].pattern]
    if not question.key and (better := rekey(relation, first)) is not relation:
        if better.anchor == relation.anchor:
            run.use_key(better)
        else:
            earlier, run, going = run, started(better), True
            run.take_over(earlier)
    while going and len(run.growth) < MAX_ROUNDS:
        going = run.paper_round() if is_paper else run.round()
    # The paper has no confidences, and keeps every row.
    for row in run.fusion.rows if is_paper else ():
        row.confidence = max(row.confidence, MIN_CONFIDENCE)
    return run


def _queries(run: Loop) -> list[Query]:
    """The examples, then in turn the rows that few sites have and the values that many rows share.

    A row leads to its pages on other sites, and a value to the other rows that have it.
    """
    found = [row for row in run.fusion.rows[: 10 * MAX_QUERIES] if row.example is None and row.confidence >= TRUSTED]
    found.sort(key=lambda row: len({extraction.page.site for extraction in row.extractions}))
    worded = [n for n in (run.relation.anchor, *run.relation.others) if not run.relation.columns[n].address]
    examples, rows = (
        [tuple(cells[n][0] for n in worded if cells[n])[:2] for cells in some[:MAX_QUERIES]]
        for some in (run.examples, [row.cells for row in found])
    )
    named = [n for n in worded[1:] if run.relation.columns[n].wordy][:1]
    values = Counter(
        (text,)
        for row in run.fusion.rows[: 10 * MAX_QUERIES]
        for n in named
        for text in row.cells[n]
        if row.extractions
    )
    in_turn = chain.from_iterable(zip_longest((value for value, _ in values.most_common(MAX_QUERIES)), rows))
    return [Query(phrases) for phrases in chain(examples, in_turn) if phrases]


def key_column(patterns: Sequence[Pattern]) -> str:
    """The column that the patterns find their rows by."""
    relation = saved_rule(patterns[0]).relation
    return relation.columns[relation.anchor].name


def listing_sites(patterns: Sequence[Pattern]) -> frozenset[str]:
    """The sites on which the patterns read lists, and no page about one row."""
    sites: dict[bool, set[str]] = {True: set(), False: set()}
    for saved in map(saved_rule, patterns):
        if isinstance(saved.reads, Wrapper):
            sites[saved.reads.template.is_list].update(saved.sites)
    return frozenset(sites[True] - sites[False])


def detail_pages(found: Findings) -> frozenset[str]:
    """The ids of the pages that a pattern read as being about one row."""
    rules = {pattern.id: saved_rule(pattern).reads for pattern in found.patterns}
    detailed = {name for name, rule in rules.items() if isinstance(rule, Wrapper) and not rule.template.is_list}
    return frozenset(item.page for row in found.rows for item in row.evidence if item.pattern in detailed)
