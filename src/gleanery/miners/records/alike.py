"""Sites with other labels and no known thing, whose fields are like those of the sites already read.

`matching.likeness` decides, as it does for `rows`, with the name and the main labels as its columns.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Final

from gleanery.matching import likeness
from gleanery.matching.columns import describe
from gleanery.miners.records.candidates import MIN_PAGES
from gleanery.miners.records.learner import Sample, parsed
from gleanery.miners.records.other_sites import facts_of
from gleanery.miners.records.progress import PageRef, Progress
from gleanery.miners.records.question import Question
from gleanery.miners.records.reader import NAME, Reader
from gleanery.miners.records.rules import rule_of
from gleanery.miners.records.sampler import batches, samples_of
from gleanery.page.pairs import loose_key
from gleanery.page.view import Page
from gleanery.results import MIN_CONFIDENCE, Pattern, members
from gleanery.templates.discovery import page_templates
from gleanery.templates.fields import Cell
from gleanery.templates.items import Template, whole_page
from gleanery.templates.outlines import Outline, outline

PAGES: Final = 8
"""Of a site, from which its outline is made."""
TEACHERS: Final = 4
"""The sites with most records, which others are compared with."""
LABELS: Final = 4
"""Columns beside the name. Where the user gave fewer labels, the commonest others are added."""


def samples(question: Question, progress: Progress) -> list[Sample]:
    """Pages of each unread site that is about the same kind of thing, with the values that showed it."""
    teachers = _teachers(progress)
    unread = progress.sites.keys() - {pattern.site for pattern in progress.patterns} - question.listing
    pages = (page for own in progress.unread for page in own.values() if page.site in unread)
    tried = [one for one in samples_of(progress.shards, pages, PAGES) if len(one.pages) >= MIN_PAGES and teachers]
    outlined = {one.site: (one, ids) for own in progress.executor.map(_outlines, batches(tried)) for one, ids in own}
    if not outlined:
        return []
    columns = _columns(question, progress)
    read = list(progress.executor.map(partial(_teach, columns), _teaching(progress, teachers)))
    names = [NAME, *(synonyms[0] for synonyms in columns)]
    relation = describe(names, [row for _, values in read for row in zip(*values, strict=True)], key=[NAME])
    found = likeness.Joining(relation, read).add([one for one, _ in outlined.values()])
    joined = {one.outline.site: one for one in found}
    return [
        sample._replace(facts=_facts(sample, one, outlined[sample.site][1]), confidence=one.confidence)
        for sample in tried
        if (one := joined.get(sample.site))
    ]


def _teachers(progress: Progress) -> list[Pattern]:
    """Patterns that read several pages of one record each."""
    records = Counter(row.pattern for row in progress.found if row.confidence >= MIN_CONFIDENCE)
    firsts = {pattern.site: pattern for pattern in reversed(progress.patterns)}.values()
    detailed = (pattern for pattern in firsts if MIN_PAGES <= pattern.pages > records[pattern.id] / 2 > 0)
    return sorted(detailed, key=lambda pattern: (-pattern.pages, pattern.site))[:TEACHERS]


def _teaching(progress: Progress, teachers: Sequence[Pattern]) -> Iterator[tuple[Pattern, Sample]]:
    patterns = {pattern.site: pattern for pattern in teachers}
    names = {pattern.id for pattern in teachers}
    ids = {row.page for row in progress.found if row.pattern in names}
    pages = (
        PageRef(n, number, page, site)
        for n, shard in enumerate(progress.shards)
        for number, page, site in shard.pages()["page", "id", "site"].iter_rows()
        if page in ids
    )
    return ((patterns[sample.site], sample) for sample in samples_of(progress.shards, pages, PAGES))


def _columns(question: Question, progress: Progress) -> list[list[str]]:
    """The synonyms of each column's label."""
    columns = [synonyms for synonyms in question.attributes() if synonyms[0] != NAME]
    given = {loose_key(label) for synonyms in columns for label in synonyms} | {NAME}
    counts = Counter(label for row in progress.found for label in row.labels)
    others = [[label] for label, _ in counts.most_common() if loose_key(label) not in given]
    return columns + others[: max(0, LABELS - len(columns))]


def _outline(site: str, pages: Sequence[Page]) -> Outline:
    return outline(site, Template(), [page.once(whole_page, False) for page in pages], addresses=False)


def _outlines(batch: Sequence[Sample]) -> list[tuple[Outline, list[str]]]:
    """For each site that has labelled facts on its commonest kind of page, their outline and the pages' ids."""
    found = []
    for sample, every in zip(batch, parsed(batch), strict=True):
        pages, *_ = page_templates(every)
        one = _outline(sample.site, pages) if len(pages) >= MIN_PAGES else None
        if one and sum(bool(field.label) and field.role["variety"] > 0 for field in one.fields) >= 2:
            found.append((one, [page.info.id for page in pages]))
    return found


def _teach(columns: Sequence[Sequence[str]], task: tuple[Pattern, Sample]) -> tuple[Outline, list[list[Cell]]]:
    """The outline of a site that has records, and each column's values on its pages."""
    pattern, sample = task
    [pages], reader = parsed([sample]), Reader(rule_of(pattern))
    values: list[list[Cell]] = [[] for _ in range(1 + len(columns))]
    for page in pages:
        record = next((stated.evidence.values for stated in reader.read(0, page, pattern.id)), {})
        by_key = {loose_key(label): value for label, value in record.items()}
        facts = (next((by_key[key] for key in map(loose_key, own) if key in by_key), None) for own in columns)
        for column, value in zip(values, (record.get(NAME), *facts), strict=True):
            column.append(tuple(members(value)))
    return _outline(sample.site, pages), values


def _facts(sample: Sample, joined: likeness.Joined, ids: Sequence[str]) -> Mapping[str, frozenset[str] | None]:
    """By page id, the values that were like the known ones. The box that holds them is the record."""
    sure = [choice for choice in joined.chosen[1:] if choice and choice.probability >= likeness.JOINS]
    others = (page for shard, number in sample.pages for page in shard.pages([number])["id"])
    found = {page: facts_of(text for choice in sure for text in choice.cells[n]) for n, page in enumerate(ids)}
    return dict.fromkeys(others, frozenset[str]()) | found
