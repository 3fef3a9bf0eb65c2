"""A run's findings, and what to tell the user about them."""

from collections import Counter
from collections.abc import Sequence
from typing import Final

from gleanery.miners.records.model import initial
from gleanery.miners.records.progress import Found, Progress
from gleanery.miners.records.question import Question
from gleanery.miners.records.reader import NAME
from gleanery.results import Findings, Query
from gleanery.text.wording import listed

SHOWN: Final = 10
"""How many sites or labels a summary names."""


def mined(
    question: Question,
    progress: Progress,
    frequent: list[str],
    growth: list[int],
    queries: list[Query],
    alike: list[str],
) -> Findings:
    """The findings of `mine`. `alike` has the sites that joined by likeness."""
    rows = _best_first([row for row in progress.found if row.confidence >= question.min_confidence])
    summary = _yield(rows, progress) if rows else [f"No records: {_reason(question, progress)}."]
    if rows:
        summary.append(f"Frequent labels: {_some(frequent)}.")
    if shown := sorted({row.site for row in rows}.intersection(alike)):
        summary.append(f"Joined by the likeness of their values alone: {_some(shown)}. --no-alike leaves them out.")
    if unsure := len(progress.found) - len(rows):
        summary.append(
            f"{unsure:,} left out as less sure than {question.min_confidence}; --min-confidence lowers the cut."
        )
    return Findings(_columns(rows), progress.rows(rows), summary, progress.patterns, growth, queries)


def applied(progress: Progress) -> Findings:
    """The findings of `apply`."""
    rows = _best_first(progress.found)
    shared = any(pattern.site in progress.sites for pattern in progress.patterns)
    reason = "no page fits its site's patterns" if shared else "the pages are from none of the patterns' sites"
    summary = _yield(rows, progress) if rows else [f"No records: {reason}."]
    return Findings(_columns(rows), progress.rows(rows), summary, progress.patterns, [len(rows)])


def _best_first(rows: list[Found]) -> list[Found]:
    return sorted(rows, key=lambda row: (-row.confidence, row.url, row.page))


def _columns(rows: Sequence[Found]) -> list[str]:
    counts = Counter(label for row in rows for label in row.columns)
    return [NAME, *(label for label, _ in counts.most_common() if label != NAME)]


def _yield(rows: Sequence[Found], progress: Progress) -> list[str]:
    sites = Counter(row.site for row in rows)
    pages = len({row.page for row in rows})
    lines = [f"{len(rows):,} records from {pages:,} of {progress.pages:,} pages."]
    lines.append(f"By site: {_some([f'{site} {count:,}' for site, count in sites.most_common()])}.")
    if silent := sorted(progress.sites.keys() - sites.keys(), key=lambda site: (-progress.sites[site], site)):
        lines.append(f"Nothing from {_some(silent)}.")
    return lines


def _reason(question: Question, progress: Progress) -> str:
    if not progress.pages:
        return "there are no pages"
    if progress.found:
        return "all that were found were left out"
    if not question.labels:
        return "no page is about one of the named things and has labelled facts"
    least = initial(question.attributes(), question.type, paper=False).least
    return (
        f"no page has {least} of the labels {_some(question.labels)} together, with values. "
        "Give them as the pages spell them, and join synonyms with |"
    )


def _some(items: Sequence[str]) -> str:
    return listed(items, SHOWN)
