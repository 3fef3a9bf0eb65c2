"""`table`: one row for each thing, with every fact that any site states.

The miners feed each other. `names` and `rows` find the pages about the things, those pages teach `records` the
labels, the labels find more records, and `schema` joins them into columns. Linking makes the rows (`merged_rows`),
and a vote settles each cell (`voting`).
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Final

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from gleanery.corpus.shard import Shard
from gleanery.errors import UsageError
from gleanery.link.record import NAME
from gleanery.miners import records, rows
from gleanery.miners.schema import Schema
from gleanery.parallel import Executor
from gleanery.results import MIN_CONFIDENCE, Findings, Pattern, Row, members
from gleanery.spool import Spool
from gleanery.table import list_fields
from gleanery.table.assembly import layout_of
from gleanery.table.revision import Revise, revised_table
from gleanery.table.statements import statements_of

__all__ = ["Question", "apply", "mine"]

_NOTHING: Final = Findings([], [])


class Question(Struct, frozen=True):
    """Any of three ways to say what the table is about."""

    examples: rows.Question | None = None
    type: str | None = None
    labels: tuple[str, ...] = ()
    schema: Schema | None = None
    min_confidence: float = MIN_CONFIDENCE
    merge: bool = True
    revise: Revise | None = None
    alike: bool = True


def mine(question: Question, shards: Sequence[Shard], executor: Executor) -> Findings:
    """The table."""
    if not (question.examples or question.type or question.labels):
        raise UsageError("table needs --examples, --type or --label")
    named = _NOTHING
    if question.type:
        from gleanery.miners import names

        named = names.mine(
            names.Question(question.type, (), "default", question.min_confidence), list(shards), executor
        )
    listed = _NOTHING
    if question.examples:
        listed = _spooled(rows.mine(question.examples, shards, executor))
    asked = records.Question(
        question.labels,
        question.type,
        min_confidence=question.min_confidence,
        about=_subjects(listed, rows.key_column(listed.patterns)) if listed.rows else {},
        described=_described(listed),
        listing=rows.listing_sites(listed.patterns),
        alike=question.alike,
        names=tuple(text for row in named.rows for text in members(row.values[NAME])),
        unlabelled=True,
        typed=frozenset(_subjects(named, NAME)),
    )
    described = records.mine(asked, shards, executor) if asked.labels or asked.about or asked.type else _NOTHING
    labels = asked.attributes() if asked.labels else []
    del asked
    # With no page about any of the names, the names are the table.
    own = listed if described.rows or listed.rows or not named.rows else named
    fields = list_fields.learn(listed, described.rows, shards, executor)
    own = replace(own, rows=list_fields.added(own, fields, shards, executor)) if fields else own
    executor.close()  # The rest is this process's work, and needs the memory that the workers hold.
    statements, loose = statements_of(described.rows, own.rows)
    table = revised_table(
        question.revise, statements, loose, own.rows, own.columns, labels, question.schema, question.merge
    )
    stages = {"names": named, "rows": listed, "records": described}
    summary = [f"{job}: {line}" for job, found in stages.items() for line in _brief(job, found)]
    queries = chain.from_iterable(zip_longest(*(found.queries for found in stages.values())))
    return replace(
        table,
        summary=summary + table.summary,
        patterns=[*listed.patterns, *described.patterns, *_with_list_fields(table.patterns, fields)],
        growth=[*(min(count, len(table.rows)) for count in listed.growth or described.growth), len(table.rows)],
        queries=[query for query in queries if query],
        warnings=[*listed.warnings, *described.warnings],
        explanation=[*listed.explanation, *described.explanation],
    )


def _with_list_fields(layout: Sequence[Pattern], fields: list_fields.ListFields) -> list[Pattern]:
    return [replace(layout[0], rule=to_builtins(replace(layout_of(layout), list_fields=fields)))]


def _spooled(found: Findings) -> Findings:
    return replace(found, rows=Spool(Row, found.rows).items())


def _brief(job: str, found: Findings) -> list[str]:
    """Of a miner's summary, what concerns the table. The report has the patterns."""
    if job == "rows":
        return [line for line in found.summary if not line.startswith("Rows are told")]
    if job == "names" and found.rows:
        return [f"{len(found.rows):,} found."]
    return [line for line in found.summary if not line.startswith((" ", "Round "))]


def _described(listed: Findings) -> dict[str, float]:
    """For each page about one row, the confidence of that row. It is lower on a site that joined by likeness."""
    pages = rows.detail_pages(listed)
    return {item.page: row.confidence for row in listed.rows for item in row.evidence if item.page in pages}


def _subjects(listed: Findings, key: str) -> dict[str, str]:
    """For each page that states one row, that row's key."""
    counts = Counter(item.page for row in listed.rows for item in row.evidence)
    return {
        item.page: text
        for row in listed.rows
        for item in row.evidence
        for text in members(item.values[key] or row.values[key])[:1]
        if counts[item.page] == 1
    }


def apply(
    patterns: Sequence[Pattern],
    shards: Sequence[Shard],
    executor: Executor,
    merge: bool = True,
    revise: Revise | None = None,
) -> Findings:
    """The table that saved patterns read, with the saved columns in their order, and then any new ones."""
    layout = layout_of(patterns)
    of_rows, of_records = ([pattern for pattern in patterns if pattern.job == job] for job in ("rows", "records"))
    listed = _spooled(rows.apply(of_rows, shards, executor)) if of_rows else _NOTHING
    described = records.apply(of_records, shards, executor) if of_records else _NOTHING
    if layout.list_fields:
        listed = replace(listed, rows=list_fields.added(listed, layout.list_fields, shards, executor))
    statements, loose = statements_of(described.rows, listed.rows)
    table = revised_table(revise, statements, loose, listed.rows, layout.own, (), layout.schema(), merge)
    columns = list(dict.fromkeys((*layout.columns, *table.columns)))
    return replace(
        table,
        columns=columns,
        patterns=[*listed.patterns, *described.patterns, *_with_list_fields(table.patterns, layout.list_fields)],
        growth=[len(table.rows)],
        warnings=[*listed.warnings, *described.warnings],
    )
