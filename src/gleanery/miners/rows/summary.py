"""The summary: what each round learned on each site, and why an example or a site gave nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

import polars as pl
from rapidfuzz import fuzz, process

from gleanery.corpus.shard import Shard
from gleanery.miners.rows.loop import Loop
from gleanery.parallel import Executor
from gleanery.results import Pattern, Row
from gleanery.templates.fields import Cells
from gleanery.text.fold import fold

MAX_LISTED: Final = 12
"""Patterns in a round, sites and examples. The report and the pattern file have every pattern."""
_NEAR: Final = 60
"""The similarity, of 100, below which a text is no help to somebody who looks for a typing slip."""


def summarise(
    run: Loop, rows: Sequence[Row], patterns: list[Pattern], shards: Sequence[Shard], executor: Executor
) -> Iterator[str]:
    """The lines of the summary."""
    if not len(run.pages):
        yield "Nothing found: the corpus has no pages."
        return
    by_pattern = Counter(name for row in rows for name in {evidence.pattern for evidence in row.evidence})
    for number, total in enumerate(run.growth, 1):
        learned = [pattern for pattern in patterns if pattern.round == number]
        yield f"Round {number}: {total:,} rows"
        for p in learned[:MAX_LISTED]:
            figures = f"{by_pattern[p.id]:,} rows on {p.pages:,} pages, confidence {p.confidence:.2f}"
            yield f"  {p.site or 'any site'}: {p.words} ({figures})"
        if len(learned) > MAX_LISTED:
            yield f"  and {len(learned) - MAX_LISTED:,} more patterns"
    yield from _examples(run, shards, executor)
    sites = {evidence.site for row in rows for evidence in row.evidence}
    barren = sorted(set(run.pages["site"].unique().to_list()) - sites)
    if rows and barren:
        more = f" and {len(barren) - MAX_LISTED:,} more" if len(barren) > MAX_LISTED else ""
        yield f"No rows from {', '.join(barren[:MAX_LISTED])}{more}. An example from a site opens it up."
    unsure = sum(bool(row.sightings) for row in run.fusion.rows) - len(rows)
    key = ", ".join(run.relation.columns[n].name for n in run.relation.key)
    if rows:
        yield f"{len(rows):,} rows from {len(sites):,} sites, by the key {key}" + (
            f"; {unsure:,} less sure left out" if unsure else ""
        )
    elif unsure:
        yield f"Nothing found that is sure enough: {unsure:,} rows are below the cut, which --min-confidence lowers."
    else:
        yield "Nothing found: no page holds the examples in a way that repeats. Copy two rows from one site."


def _examples(run: Loop, shards: Sequence[Shard], executor: Executor) -> Iterator[str]:
    found = {row.example: row.cells for row in run.fusion.rows if row.example is not None and row.sightings}
    lost = [example for n, example in enumerate(run.examples) if n not in found]
    columns = run.relation.columns
    wanted = [" ".join(cell) for example in lost[:MAX_LISTED] for cell in example]
    nearest: dict[str, tuple[float, str, str]] = {}
    for best in executor.map(partial(_nearest, [text for text in wanted if text]), shards if wanted else []):
        for text, candidate in best.items():
            nearest[text] = max(nearest.get(text, candidate), candidate, key=lambda entry: entry[0])
    for example in lost[:MAX_LISTED]:
        notes = []
        for column, text in zip(columns, map(" ".join, example), strict=True):
            score, near, url = nearest.get(text, (0, "", ""))
            if text and score < 100:
                notes.append(
                    f"the nearest {column.name} to “{text}” is “{near}” at {url}"
                    if near
                    else f"no text is like the {column.name} “{text}”"
                )
        reason = "; ".join(notes) or "its values are on the pages, but not in places that go together"
        yield f"Example not found: {_shown(example)}: {reason}"
    if len(lost) > MAX_LISTED:
        yield f"and {len(lost) - MAX_LISTED:,} more examples not found"
    for n, column in enumerate(columns):
        if found and not any(row.cells[n] for row in run.fusion.rows if row.sightings):
            text = next(" ".join(example[n]) for example in run.examples if example[n])
            yield f"The column {column.name} is empty: no page has a value such as “{text}” beside its row."


def _shown(example: Cells) -> str:
    return f"({', '.join('; '.join(cell) for cell in example)})"


def _nearest(texts: list[str], shard: Shard) -> dict[str, tuple[float, str, str]]:
    """For each text, the similarity, spelling and URL of the node that is most like it."""
    nodes = shard.nodes("text", "folded").unique("text", keep="first", maintain_order=True)
    urls = dict(shard.pages().select("page", "url").iter_rows())
    best = {}
    for text in texts:
        folded = fold(text)
        inside = nodes.filter(
            pl.col("folded").str.contains(folded, literal=True) | pl.col("text").str.contains(text, literal=True)
        )
        if len(inside):
            best[text] = (100.0, text, urls[inside["page"][0]])
            continue
        close = nodes.filter(pl.col("folded").str.len_chars().is_between(len(folded) / 2, 2 * len(folded) + 8))
        if match := process.extractOne(folded, close["folded"].to_list(), scorer=fuzz.ratio, score_cutoff=_NEAR):
            best[text] = (match[1], close["text"][match[2]], urls[close["page"][match[2]]])
    return best
