"""What every question's summary starts with: the result in a line, and then the warnings."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Final

import polars as pl
from msgspec.structs import replace

from gleanery.corpus.shard import Shard
from gleanery.results import Findings, Notice
from gleanery.sources.web.block_pages import is_block_page
from gleanery.text.wording import counted, listed

SHOWN_WARNINGS: Final = 6
_LARGEST_BLOCK_PAGE: Final = 60_000
"""Bytes. Those of the large protection services, scripts included, stay under it."""
_CHECKED_PAGES: Final = 200


def led_by_result(findings: Findings) -> Findings:
    """The findings with their whole summary. An empty result keeps the miner's word on why."""
    lead = []
    if findings.rows:
        sites = {item.site for row in findings.rows for item in row.evidence}
        shares = [f"{column} {_percent(share)}" for column, share in findings.fill().items()]
        lead = [f"{counted(len(findings.rows), 'row')} from {counted(len(sites), 'site')}. Filled: {listed(shares)}."]
    notices = sorted(findings.warnings, key=lambda notice: not notice.is_alarm)
    shown = max(SHOWN_WARNINGS, sum(notice.is_alarm for notice in notices))
    lines = [notice.line for notice in notices[:shown]]
    more = [f"And {counted(len(notices) - shown, 'more warning')}, which --explain shows."] * (len(notices) > shown)
    explanation = [*(notice.line for notice in notices[shown:]), *findings.explanation]
    return replace(findings, summary=[*lead, *lines, *more, *findings.summary], explanation=explanation)


def _percent(share: float) -> str:
    """Only a column with no gap has 100%, and only an empty one 0%."""
    return f"{min(99, max(1, round(100 * share))) if 0 < share < 1 else int(100 * share)}%"


def block_pages(findings: Findings, shards: Sequence[Shard]) -> Iterator[Notice]:
    """A warning for each site that has pages which gave nothing because they only turn the visitor away."""
    giving = pl.Series([item.page for row in findings.rows for item in row.evidence], dtype=pl.String).implode()
    small = [shard.pages().filter(pl.col("size") < _LARGEST_BLOCK_PAGE) for shard in shards]
    silent = [pages.with_columns(shard=n) for n, pages in enumerate(small)]
    if not silent:
        return
    # Block pages are the smallest of their sites' pages.
    suspects = pl.concat(silent).filter(~pl.col("id").is_in(giving)).sort("size", "id").head(_CHECKED_PAGES)
    blocked: dict[str, list[str]] = defaultdict(list)
    for (n,), pages in suspects.sort("shard", "page").group_by("shard", maintain_order=True):
        for site, url, html in zip(
            pages["site"], pages["url"], shards[n].html(pages["page"].to_list())["html"], strict=True
        ):
            blocked[site] += [url] * is_block_page(html)
    for site, urls in sorted(blocked.items()):
        if urls:
            problem = f"{site} has {counted(len(urls), 'block page')}, saved in place of what was asked for"
            yield Notice(
                "block page", problem, "Save such pages again, more slowly or from a browser", site, url=min(urls)
            )
