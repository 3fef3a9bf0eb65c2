"""The pattern file: what a question learned, as versioned JSON, and running it again on other pages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Final, Literal, TypeAlias

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gleanery.corpus.shard import Shard
from gleanery.errors import InputError
from gleanery.parallel import Executor
from gleanery.results import MIN_CONFIDENCE, Findings, Notice, Pattern, Row
from gleanery.spool import Spool
from gleanery.text.wording import listed

if TYPE_CHECKING:
    from gleanery.table.revising import Revise

Job: TypeAlias = Literal["rows", "records", "table"]

FORMAT: Final = 2
COLLAPSED: Final = 0.6
"""A site's yield has collapsed below this share of what it was. Losing one column of two halves it."""

_MODULES: Final = {"rows": "gleanery.miners.rows", "records": "gleanery.miners.records", "table": "gleanery.table"}


class Yield(Struct, frozen=True):
    """What a site gave."""

    pages: int
    """All of its pages in the corpus."""
    values: int


class _Header(Struct, frozen=True):
    gleanery_patterns: int
    """The format's version."""


class PatternFile(_Header, frozen=True):
    """The whole file."""

    job: Job
    columns: list[str]
    sites: dict[str, Yield]
    patterns: list[Pattern]


def describe(job: Job, findings: Findings, shards: Sequence[Shard]) -> PatternFile:
    """What to save of a question's findings."""
    sites = {site: found for site, found in _yields(findings, shards).items() if found.values}
    return PatternFile(FORMAT, job, findings.columns, sites, findings.patterns)


def read(path: Path) -> PatternFile:
    """A saved file."""
    try:
        data = path.read_text("utf-8-sig")
        version = msgspec.json.decode(data, type=_Header).gleanery_patterns
        if version > FORMAT:
            raise InputError(
                f"{path} has pattern format {version}, and this gleanery reads up to {FORMAT}; upgrade gleanery"
            )
        return msgspec.json.decode(data, type=PatternFile)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not a file that --save-patterns wrote: {error}") from None


def apply(
    saved: PatternFile,
    min_confidence: float,
    shards: Sequence[Shard],
    executor: Executor,
    merge: bool = True,
    revise: "Revise | None" = None,
) -> Findings:
    """What the saved patterns read, with a line in the summary for each site that no longer yields as it did."""
    if not saved.patterns:
        return Findings(saved.columns, [], ["Nothing found: the file has no patterns, as its question found nothing."])
    options = {"merge": merge, "revise": revise} if saved.job == "table" else {}
    found: Findings = import_module(_MODULES[saved.job]).apply(saved.patterns, shards, executor, **options)
    read = found.rows if merge or saved.job == "table" else _unmerged(found.rows)
    rows = Spool(Row, (row for row in read if row.confidence >= min_confidence)).items()
    columns = list(dict.fromkeys((*saved.columns, *found.columns)))
    now = _yields(found, shards)
    named = {notice.site for notice in found.warnings if notice.is_alarm}
    collapsed = [notice for notice in _collapsed(saved, now) if notice.site not in named]
    summary = list(_summary(saved, now, len(rows)))
    return replace(found, columns=columns, rows=rows, summary=summary, warnings=[*found.warnings, *collapsed])


def _unmerged(rows: Sequence[Row]) -> Iterator[Row]:
    """A row for each page that states one."""
    return (Row(item.values, row.confidence, [item]) for row in rows for item in row.evidence)


def _yields(findings: Findings, shards: Sequence[Shard]) -> dict[str, Yield]:
    pages = Counter(site for shard in shards for site in shard.pages()["site"].to_list())
    values: Counter[str] = Counter()
    for row in findings.rows:
        for item in row.evidence:
            values[item.site] += (row.confidence >= MIN_CONFIDENCE) * sum(map(bool, item.values.values()))
    return {site: Yield(pages[site], values[site]) for site in sorted(pages)}


def _collapsed(saved: PatternFile, now: dict[str, Yield]) -> Iterator[Notice]:
    """A site that gives less may only have more pages of other kinds. One that gives nothing has changed."""
    for site, then in saved.sites.items():
        if site in now and (rate := now[site].values / now[site].pages) < COLLAPSED * then.values / then.pages:
            problem = f"{site} gives {rate:.1f} values a page, and gave {then.values / then.pages:.1f}"
            yield Notice(
                "collapsed", problem, "If it was redesigned, learn its patterns again", site, is_alarm=not rate
            )


def _summary(saved: PatternFile, now: dict[str, Yield], rows: int) -> Iterator[str]:
    if unknown := [site for site, found in now.items() if site not in saved.sites and not found.values]:
        yield f"No patterns for {listed(unknown)}."
    if not rows:
        yield "Nothing found: " + ("no page fits the patterns." if now else "the corpus has no pages.")
