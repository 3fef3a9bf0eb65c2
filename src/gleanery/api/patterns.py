"""The pattern file: what a question learned, as versioned JSON, and running it again on other pages."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Final, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from gleanery.api import yields
from gleanery.api.yields import Yield
from gleanery.corpus.shard import Shard
from gleanery.corrections.groups import Lists
from gleanery.errors import InputError
from gleanery.parallel import Executor
from gleanery.results import Findings, Pattern, Row
from gleanery.spool import Spool
from gleanery.text.wording import counted, listed

if TYPE_CHECKING:
    from gleanery.table.revision import Decisions, Revise

type Job = Literal["rows", "records", "table"]

FORMAT: Final = 2

_MODULES: Final = {"rows": "gleanery.miners.rows", "records": "gleanery.miners.records", "table": "gleanery.table"}


class _Header(Struct, frozen=True):
    gleanery_patterns: int
    """The format's version."""


class PatternFile(_Header, frozen=True):
    """The whole file."""

    job: Job
    columns: list[str]
    sites: dict[str, Yield]
    patterns: list[Pattern]
    lists: Lists = {}


def describe(job: Job, findings: Findings, shards: Sequence[Shard], executor: Executor) -> PatternFile:
    """What to save of a question's findings."""
    from gleanery.miners.rows.saved import with_baselines

    sites = {site: found for site, found in yields.survey(findings, shards).yields.items() if found.values}
    return PatternFile(FORMAT, job, findings.columns, sites, with_baselines(findings, shards, executor))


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
    revise: Revise | None = None,
) -> Findings:
    """What the saved patterns read, with a warning for each site or column that has changed."""
    if not saved.patterns:
        return Findings(saved.columns, [], ["Nothing found: the file has no patterns, as its question found nothing."])
    unrevised: list[Findings] = []

    def noting(table: Findings) -> Decisions:
        assert revise
        unrevised.append(table)
        return revise(table)

    options = {"merge": merge, "revise": revise and noting} if saved.job == "table" else {}
    found: Findings = import_module(_MODULES[saved.job]).apply(saved.patterns, shards, executor, **options)
    # A column that the user has joined or parted has not changed on the pages.
    now = yields.survey(unrevised[0] if unrevised else found, shards, least_fill=0)
    found = yields.compared(found, saved.sites, saved.columns, now, is_labelled=saved.job != "rows")
    read = found.rows if merge or saved.job == "table" else _unmerged(found.rows)
    rows = Spool(Row, (row for row in read if row.confidence >= min_confidence)).items()
    columns = list(dict.fromkeys((*saved.columns, *found.columns)))
    explanation = [f"{p.site or 'any site'}: {p.words} ({counted(p.pages, 'page')})" for p in found.patterns]
    summary = list(_summary(saved, now.yields, len(rows)))
    return replace(found, columns=columns, rows=rows, summary=summary, explanation=explanation)


def _unmerged(rows: Sequence[Row]) -> Iterator[Row]:
    """A row for each page that states one."""
    return (Row(item.values, row.confidence, [item]) for row in rows for item in row.evidence)


def _summary(saved: PatternFile, now: dict[str, Yield], rows: int) -> Iterator[str]:
    if unknown := [site for site, found in now.items() if site not in saved.sites and not found.values]:
        yield f"No patterns for {listed(unknown)}."
    if not rows:
        yield "Nothing found: " + ("no page fits the patterns." if now else "the corpus has no pages.")
