"""Checks of a result against its examples. Each failure is a warning with a page to look at and a thing to try."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Final

import polars as pl
from rapidfuzz import fuzz, process

from gleanery.corpus.shard import Shard
from gleanery.matching.columns import agreement
from gleanery.miners.rows.loop import Loop
from gleanery.miners.rows.sightings import Sighting
from gleanery.results import MIN_CONFIDENCE, Notice
from gleanery.templates.fields import Cells
from gleanery.templates.profiles import Profile
from gleanery.text.fold import fold
from gleanery.text.wording import counted

MAX_EXAMPLES: Final = 12
"""Examples that are each looked into. A long file of them is mostly on no page."""
EMPTIER: Final = 0.5
"""A column is far emptier than in the examples below this share of their fill."""
UNLIKE: Final = 0.25
"""The share of a site's values that may be of another kind than the examples', such as words among prices."""
MISSED: Final = 0.05
"""The share of a site's items that may give no row: advertisements and headings are built like items."""
_SAMPLED: Final = 500
_NEAR: Final = 60
"""The similarity, of 100, below which a text is no help to somebody who looks for a typing slip."""
_ADD_EXAMPLE: Final = "Add that page's row to the examples"


def warnings(run: Loop) -> Iterator[Notice]:
    """All that looks wrong."""
    yield from _lost_examples(run)
    yield from _changed_examples(run)
    of_site: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in (s for row in run.fusion.rows if row.confidence >= MIN_CONFIDENCE for s in row.sightings):
        of_site[run.families[sighting.page.site]].append(sighting)
    for site, sightings in sorted(of_site.items()) if run.examples else ():
        yield from _columns(run, site, sightings[:: 1 + len(sightings) // _SAMPLED])
    yield from _missed_items(run, {site: len(sightings) for site, sightings in of_site.items()})


def _shown(example: Cells) -> str:
    return f"({', '.join('; '.join(cell)[:60] for cell in example)})"


def _lost_examples(run: Loop) -> Iterator[Notice]:
    found = {row.example for row in run.fusion.rows if row.sightings}
    keyed = {run.relation.identify(row.cells) for row in run.fusion.rows if row.sightings and row.example is None}
    lost = [row for n, row in enumerate(run.examples) if n not in found and run.relation.identify(row) not in keyed]
    wanted = [text for example in lost[:MAX_EXAMPLES] for text in map(" ".join, example) if text]
    nearest: dict[str, tuple[float, str, str]] = {}
    for best in run.executor.map(partial(_nearest, wanted), run.shards if wanted else []):
        for text, candidate in best.items():
            nearest[text] = max(nearest.get(text, candidate), candidate, key=lambda entry: entry[0])
    for example in lost[:MAX_EXAMPLES] if len(run.pages) else ():
        texts = [
            (c.name, text, *nearest.get(text, (0, "", "")))
            for c, text in zip(run.relation.columns, map(" ".join, example), strict=True)
            if text
        ]
        column, text, score, near, url = min(texts, key=lambda entry: (entry[2] == 100, texts.index(entry)))
        if score == 100:
            reason, column = "its values are on the pages, but not in places that go together", ""
        else:
            reason = (
                f"the nearest {column} to “{text[:60]}” is “{near}”"
                if near
                else f"no text is like the {column} “{text[:60]}”"
            )
        yield Notice(
            "example not found",
            f"the example {_shown(example)} was not found: {reason}",
            "Copy it as the page has it",
            column=column,
            url=url,
        )
    if len(lost) > MAX_EXAMPLES and len(run.pages):
        yield Notice(
            "example not found", f"{counted(len(lost) - MAX_EXAMPLES, 'more example')} not found", "Add their pages"
        )


def _changed_examples(run: Loop) -> Iterator[Notice]:
    """An example's own row has another value than the user gave."""
    keys = {run.relation.identify(example) for example in run.examples[:MAX_EXAMPLES]}
    rows = [row for row in run.fusion.rows if row.sightings and run.relation.identify(row.cells) in keys]
    for n, example in enumerate(run.examples[:MAX_EXAMPLES]):
        same_key = [row for row in rows if run.relation.identify(row.cells) == run.relation.identify(example)]
        own = next((row for row in same_key if row.example == n), same_key[0] if same_key else None)
        if own is None:
            continue
        for c, column in enumerate(run.relation.columns):
            cells = [sighting.cells[c] for sighting in own.sightings if sighting.cells[c]]
            is_placed = any(sighting.cells[c] for row in rows for sighting in row.sightings)
            if example[c] and is_placed and not any(agreement(cell, example[c], column) > 0.7 for cell in cells):
                page, got = own.sightings[0].page, f"“{'; '.join(cells[0])[:60]}”" if cells else "nothing"
                problem = f"the example {_shown(example)} came back with {got} as its {column.name}"
                yield Notice(
                    "example differs", problem, "Copy the value as the page has it", page.site, column.name, page.url
                )


def _columns(run: Loop, site: str, sightings: Sequence[Sighting]) -> Iterator[Notice]:
    for n, column in enumerate(run.relation.columns):
        given = [example[n] for example in run.examples if example[n]]
        lacking = [sighting for sighting in sightings if not sighting.cells[n]]
        fill = 1 - len(lacking) / len(sightings)
        if fill < EMPTIER * len(given) / len(run.examples):
            state = (
                f"is filled in only {fill:.0%} of the rows"
                if fill
                else "is empty: no field has values like the examples'"
            )
            advice = f"If it has a {column.name}, add its row to the examples"
            yield Notice(
                "column emptier",
                f"on {site}, the column {column.name} {state}",
                advice,
                site,
                column.name,
                lacking[0].page.url,
            )
        profile = Profile.of(text for cell in given for text in cell)
        filled = [sighting for sighting in sightings if sighting.cells[n]]
        unlike = [sighting for sighting in filled if not profile.admits(sighting.cells[n][0])]
        if len(unlike) > max(1, UNLIKE * len(filled)):
            share, text = len(unlike) / len(filled), unlike[0].cells[n][0][:60]
            problem = f"on {site}, {share:.0%} of the column {column.name} is unlike the examples, as “{text}” is"
            yield Notice(
                "values unlike",
                problem,
                f"If that is wrong: {_ADD_EXAMPLE.lower()}",
                site,
                column.name,
                unlike[0].page.url,
            )


def _missed_items(run: Loop, read: dict[str, int]) -> Iterator[Notice]:
    """Items of a list that are built like its rows, and lack the key or are too unsure."""
    missed: dict[str, list[Sighting]] = defaultdict(list)
    for sighting in run.sightings:
        is_keyless = not sighting.cells[run.relation.anchor]
        if sighting.is_listed and (
            sighting.confidence >= MIN_CONFIDENCE
            if is_keyless
            else MIN_CONFIDENCE / 2 < sighting.confidence < MIN_CONFIDENCE
        ):
            missed[run.families[sighting.page.site]].append(sighting)
    for site, own in sorted(missed.items()):
        if len(own) > MISSED * read.get(site, 0):
            problem = f"on {site}, {counted(len(own), 'item')} of the list gave no row, such as {_shown(own[0].cells)}"
            yield Notice(
                "items missed", problem, "If such an item is a row, add it to the examples", site, url=own[0].page.url
            )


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
