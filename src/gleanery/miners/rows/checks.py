"""Checks of a result against its examples. Each failure is a warning with a page to look at and a thing to try."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Final, NamedTuple, cast

import polars as pl
from msgspec.structs import replace
from rapidfuzz import fuzz, process

from gleanery.corpus.page import host
from gleanery.corpus.shard import Shard
from gleanery.matching.columns import agreement
from gleanery.miners.rows.extractions import Extraction
from gleanery.miners.rows.loop import Loop
from gleanery.miners.rows.mentions import SiteSample
from gleanery.miners.rows.tasks import load
from gleanery.results import MIN_CONFIDENCE, Notice
from gleanery.sampling import even_sample
from gleanery.templates.fields import Cells, Field
from gleanery.templates.profiles import Profile, look
from gleanery.templates.wrappers import Match, Wrapper
from gleanery.text.fold import fold
from gleanery.text.wording import counted

MAX_EXAMPLES: Final = 12
"""Examples that are each looked into. A long file of them is mostly on no page."""
EMPTIER: Final = 0.5
"""A column is far emptier than in the examples below this share of their fill."""
UNLIKE: Final = 0.25
"""The share of a site's values that may be of another kind than the examples', such as words among prices."""
NOTABLE: Final = 0.05
"""The share of a site's items from which a fault is worth a warning: advertisements are built like items."""
CLOSE: Final = 2.0
"""The lead in score below which a field's rival could as well be the column."""
_CONTENDING: Final = 0.5
_DOUBTED_PAGES: Final = 12
_AMOUNTS: Final = ("money", "number", "measure")
_AMOUNT_LENGTH: Final = 20
_WILD_LENGTH: Final = 0.2
_SHOWN: Final = 60
"""Characters of a value."""
_SAMPLED: Final = 500
_NEAR: Final = 60
"""The similarity, of 100, below which a text is no help to somebody who looks for a typing slip."""


def warnings(run: Loop) -> Iterator[Notice]:
    """All that looks wrong."""
    yield from _lost_examples(run)
    yield from _changed_examples(run)
    yield from _wider_relation(run)
    of_site: dict[str, list[Extraction]] = defaultdict(list)
    for extraction in (one for row in run.fusion.rows if row.confidence >= MIN_CONFIDENCE for one in row.extractions):
        of_site[run.families[extraction.page.site]].append(extraction)
    for site, extractions in sorted(of_site.items()) if run.examples else ():
        yield from _columns(run, site, extractions[:: 1 + len(extractions) // _SAMPLED])
    yield from _missed_items(run, {site: len(extractions) for site, extractions in of_site.items()})
    yield from _doubtful_columns(run)


def _quoted(text: str) -> str:
    return f"“{text[:_SHOWN]}{'…' * (len(text) > _SHOWN)}”"


def _shown(example: Cells) -> str:
    return f"({', '.join('; '.join(cell)[:_SHOWN] for cell in example)})"


def _lost_examples(run: Loop) -> Iterator[Notice]:
    found = {row.example for row in run.fusion.rows if row.extractions}
    keyed = {run.relation.identify(row.cells) for row in run.fusion.rows if row.extractions and row.example is None}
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
        # With no text like it, the page that has another of its values is where it should be.
        url = url or max(texts, key=lambda entry: entry[2])[4]
        if score == 100:
            reason, column = "its values are on the pages, but not in places that go together", ""
        else:
            reason = (
                f"the nearest {column} to {_quoted(text)} is {_quoted(near)}"
                if near
                else f"no text is like the {column} {_quoted(text)}"
            )
        yield Notice(
            "example not found",
            f"the example {_shown(example)} was not found: {reason}",
            "Copy it as the page has it",
            host(url),
            column,
            url,
        )
    if len(lost) > MAX_EXAMPLES and len(run.pages):
        yield Notice(
            "example not found", f"{counted(len(lost) - MAX_EXAMPLES, 'more example')} not found", "Add their pages"
        )


def _changed_examples(run: Loop) -> Iterator[Notice]:
    """An example's own row has another value than the user gave."""
    keys = {run.relation.identify(example) for example in run.examples[:MAX_EXAMPLES]}
    rows = [row for row in run.fusion.rows if row.extractions and run.relation.identify(row.cells) in keys]
    for n, example in enumerate(run.examples[:MAX_EXAMPLES]):
        same_key = [row for row in rows if run.relation.identify(row.cells) == run.relation.identify(example)]
        own = next((row for row in same_key if row.example == n), same_key[0] if same_key else None)
        if own is None:
            continue
        for c, column in enumerate(run.relation.columns):
            cells = [extraction.cells[c] for extraction in own.extractions if extraction.cells[c]]
            is_placed = any(extraction.cells[c] for row in rows for extraction in row.extractions)
            if example[c] and is_placed and not any(agreement(cell, example[c], column) > 0.7 for cell in cells):
                page, got = own.extractions[0].page, _quoted("; ".join(cells[0])) if cells else "nothing"
                problem = f"the example {_shown(example)} came back with {got} as its {column.name}"
                yield Notice(
                    "example differs", problem, "Copy the value as the page has it", page.site, column.name, page.url
                )


def _wider_relation(run: Loop) -> Iterator[Notice]:
    """The examples gave one row for each value of a column, and the pages give many: towns, and not just capitals."""
    given, key = run.given_up_key, run.relation.anchor
    if given is None:
        return
    examples = {cells[given] for cells in run.examples}
    rows = (row for row in run.fusion.rows if row.example is None and row.confidence >= MIN_CONFIDENCE)
    if further := next((row for row in rows if row.cells[given] in examples), None):
        one, many, page = run.relation.columns[given].name, run.relation.columns[key].name, further.extractions[0].page
        value, other = (_quoted("; ".join(further.cells[n])) for n in (given, key))
        problem = f"on {page.site}, one {one} has more than one {many}: {value} also has {other}"
        advice = f"If that is right, give --key {many}. If not, the site lists something wider: --exclude it"
        yield Notice("wider relation", problem, advice, page.site, many, page.url)


def _columns(run: Loop, site: str, extractions: Sequence[Extraction]) -> Iterator[Notice]:
    examples = even_sample(run.examples, _SAMPLED)
    for n, column in enumerate(run.relation.columns):
        given = [example[n] for example in examples if example[n]]
        lacking = [extraction for extraction in extractions if not extraction.cells[n]]
        fill = 1 - len(lacking) / len(extractions)
        if fill < EMPTIER * len(given) / len(examples):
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
        filled = [extraction for extraction in extractions if extraction.cells[n]]
        if unlike := _unlike(
            [text for cell in given for text in cell], [extraction.cells[n][0] for extraction in filled]
        ):
            first = filled[unlike[0]]
            share, text = len(unlike) / len(filled), _quoted(first.cells[n][0])
            problem = f"on {site}, {share:.0%} of the column {column.name} is unlike the examples, as {text} is"
            advice = "If that is wrong, add its row to the examples"
            yield Notice("values unlike", problem, advice, site, column.name, first.page.url)


def _unlike(examples: Sequence[str], texts: Sequence[str]) -> list[int]:
    """The positions of the texts that are unlike the examples, if they are too many to be odd values of the column."""
    profile, counts = Profile.of(examples), Counter(texts)
    is_amount = all(look(text).kind in _AMOUNTS and len(text) < _AMOUNT_LENGTH for text in examples)
    is_varied = len(counts) > len(texts) / 2

    def is_stand_in(text: str) -> bool:
        """Words such as "Sold out", which a page shows in place of a value."""
        if is_amount:
            return not any(map(str.isdigit, text))
        fit = profile.fit(text)
        return is_varied and counts[text] > 2 and fit.length < _WILD_LENGTH and text not in examples

    # A longer text with a few digits, such as a description, has none as often.
    wide = (
        profile
        if is_amount
        else replace(profile, kinds=(*profile.kinds, *[("words", 1.0)] * ("measure" in dict(profile.kinds))))
    )
    strays = [n for n, text in enumerate(texts) if not wide.admits(text)]
    stand_ins = [n for n, text in enumerate(texts) if is_stand_in(text)] if examples else []
    if len(strays) > max(1, UNLIKE * len(texts)) and examples:
        return strays
    return stand_ins if len(stand_ins) > max(1, NOTABLE * len(texts)) else []


def _missed_items(run: Loop, read: dict[str, int]) -> Iterator[Notice]:
    """Items of a list that are built like its rows, and lack the key or are too unsure."""
    kept = {run.relation.identify(row.cells) for row in run.fusion.rows if row.confidence >= MIN_CONFIDENCE}
    missed: dict[str, dict[Cells, Extraction]] = defaultdict(dict)
    for extraction in (extraction for extraction in run.extractions if extraction.is_listed):
        if not extraction.cells[run.relation.anchor]:
            is_missed = extraction.confidence >= MIN_CONFIDENCE
        else:
            is_near = extraction.confidence > MIN_CONFIDENCE / 2 or (
                all(extraction.cells) and len(extraction.cells) > 1
            )
            is_missed = is_near and run.relation.identify(extraction.cells) not in kept
        if is_missed:
            missed[run.families[extraction.page.site]].setdefault(extraction.cells, extraction)
    for site, own in sorted(missed.items()):
        if len(own) > NOTABLE * read.get(site, 0):
            first = next(iter(own.values()))
            problem = f"on {site}, {counted(len(own), 'item')} of the list gave no row, such as {_shown(first.cells)}"
            advice = "If such an item is a row, add it to the examples"
            yield Notice("items missed", problem, advice, site, url=first.page.url)


class _Doubt(NamedTuple):
    """An item in which a column's field and its closest rival have different values."""

    column: int
    key: str
    read: str
    other: str
    url: str


def _doubtful_columns(run: Loop) -> Iterator[Notice]:
    """Columns for which the examples fit two fields nearly as well, and the choice between them matters."""
    wrappers = {name: rule for name, rule in run.rules.items() if isinstance(rule, Wrapper) and _close_rivals(rule)}
    pages: dict[str, dict[str, None]] = defaultdict(dict)
    for extraction in run.extractions if wrappers else ():
        if extraction.pattern in wrappers and len(pages[extraction.pattern]) < _DOUBTED_PAGES:
            pages[extraction.pattern][extraction.page.id] = None
    samples = (
        SiteSample("", run.pages.filter(pl.col("id").is_in(list(own)))["shard", "page"].rows(), [])
        for own in pages.values()
    )
    work = (
        ({n: run.shards[n] for n, _ in sample.pages}, sample, wrappers[name])
        for name, sample in zip(pages, samples, strict=True)
    )
    for name, doubts in zip(pages, run.executor.map(_doubts, work), strict=True):
        for doubt in doubts:
            site, column = run.origins[name].site, run.relation.columns[doubt.column].name
            row = "one row" if doubt.key == doubt.read else _quoted(doubt.key)
            values = f"{row} has {_quoted(doubt.read)}, and could have {_quoted(doubt.other)}"
            problem = f"on {site}, two fields fit the column {column}: {values}"
            yield Notice("two fields", problem, "Add that row to the examples", site, column, doubt.url)


def _close_rivals(wrapper: Wrapper) -> dict[int, Field]:
    return {
        n: rival
        for n, match in enumerate(wrapper.matches)
        for rival, score in (match.rivals if match else ())
        if match and sum(term for _, term in match.evidence) - score < CLOSE
    }


def _doubts(task: tuple[Mapping[int, Shard], SiteSample, Wrapper]) -> list[_Doubt]:
    shards, sample, wrapper = task
    readings = [r for page in load(shards, [sample]).values() for r in wrapper.read(page) if r.is_row][:_SAMPLED]
    found = []
    for n, rival in _close_rivals(wrapper).items():
        profile = cast(Match, wrapper.matches[n]).profile
        values = ((r, "; ".join(r.cells[n]), "; ".join(rival.read(r.item)[0])) for r in readings)
        # A rival's value that is of another shape, or only a longer or shorter form of the same, is no contender.
        differing = [
            _Doubt(n, " ".join(reading.cells[wrapper.key]), read, other, reading.item.page.info.url)
            for reading, read, other in values
            if fold(read) not in fold(other) and fold(other) not in fold(read) and min(profile.fit(other)) > _CONTENDING
        ]
        found += differing[:1] if len(differing) > max(1, NOTABLE * len(readings)) else []
    return found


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
