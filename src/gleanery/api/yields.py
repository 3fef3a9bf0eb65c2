"""What each site gave when patterns were saved, and the comparison of a later result with that.

A wrapper is checked before it reads. This check comes after, and sees only values, so it also serves `records` and
`table`, whose columns follow the pages' labels.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Final, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from gleanery.corpus.shard import Shard
from gleanery.matching.baselines import TELLING, Values
from gleanery.results import LEARN_AGAIN, MIN_CONFIDENCE, Evidence, Findings, Notice, Row, members
from gleanery.spool import Spool

COLLAPSED: Final = 0.6
"""A site's yield has collapsed below this share of what it was. Losing one column of two halves it."""
USUAL: Final = 0.3
"""The fill from which a site's column is remembered."""
UNLIKE: Final = 0.7
"""The strength, of 1, from which one sign shows that a column holds something else."""
ALIKE: Final = 0.7
"""The likeness from which a new label's values are those of a column that is gone."""
_GAINED: Final = "its values have gained the same words"
_SAMPLED: Final = 200
"""Of each site's records."""
_CHANCE: Final = 0.01
"""A column is gone if it would be empty in all of a site's records less often than this by chance."""


class Filling(Struct, frozen=True):
    """What one site put in one column."""

    fill: float
    members: float
    """The mean number of them in a value."""
    values: Values


class Yield(Struct, frozen=True):
    """What a site gave."""

    pages: int
    """All of its pages in the corpus."""
    values: int
    records: int = 0
    """Those that the columns are described from."""
    columns: dict[str, Filling] = {}


class Survey(NamedTuple):
    """Each site's yield, and one of its pages."""

    yields: dict[str, Yield]
    urls: dict[str, str]


def survey(findings: Findings, shards: Sequence[Shard], least_fill: float = USUAL) -> Survey:
    """Of every site of the corpus."""
    pages: Counter[str] = Counter()
    urls: dict[str, str] = {}
    for site, url in (page for shard in shards for page in shard.pages()["site", "url"].iter_rows()):
        pages[site] += 1
        urls.setdefault(site, url)
    values: Counter[str] = Counter()
    stated: dict[str, list[Evidence]] = defaultdict(list)
    for item in (item for row in findings.rows if row.confidence >= MIN_CONFIDENCE for item in row.evidence):
        values[item.site] += sum(map(bool, item.values.values()))
        stated[item.site] += [item] * (len(stated[item.site]) < _SAMPLED)
    urls |= {site: items[0].url for site, items in stated.items()}
    yields = {
        site: Yield(pages[site], values[site], len(stated[site]), dict(_fillings(stated[site], least_fill)))
        for site in sorted(pages)
    }
    return Survey(yields, urls)


def _fillings(items: Sequence[Evidence], least_fill: float) -> Iterator[tuple[str, Filling]]:
    cells: dict[str, list[list[str]]] = defaultdict(list)
    for column, value in (cell for item in items for cell in item.values.items() if cell[1]):
        cells[column].append(members(value))
    for column, own in cells.items():
        if (fill := len(own) / len(items)) >= least_fill:
            values = Values.of([" ".join(cell) for cell in own])
            yield column, Filling(round(fill, 2), round(fmean(map(len, own)), 2), values)


def compared(
    found: Findings, saved: Mapping[str, Yield], columns: Collection[str], now: Survey, is_labelled: bool
) -> Findings:
    """The findings with a warning for each site or column that is not as it was. `columns` are all the saved ones.

    If columns follow labels, one that is gone or holds something else raises an alarm and is left empty, and one that
    has a new label is read from there. Those of wrappers were recognised by their place already, so they only warn,
    unless other text has run into their values.
    """
    notices: list[Notice] = []
    renamed: dict[tuple[str, str], str | None] = {}
    told = {(notice.site, notice.column) for notice in found.warnings if notice.is_alarm}
    changed = {notice.site for notice in found.warnings}
    for site, then in saved.items():
        if site not in now.yields or (site, "") in told:
            continue
        present, url = now.yields[site], now.urls[site]
        for column, kind, problem, source, is_run_into in _changes(then, present, columns):
            if (site, column) not in told:
                is_alarm = source is None and (is_labelled or is_run_into)
                advice = LEARN_AGAIN if is_alarm else "Check a value, and save the patterns anew"
                kind = "column emptier" if kind == "field lost" and not is_alarm else kind
                problem = f"on {site}, the column {column} {problem}{', so it is empty' * is_alarm}"
                notices.append(Notice(kind, problem, advice, site, column, url, is_alarm))
                renamed |= {(site, source or column): source and column} if is_labelled or is_alarm else {}
        is_told = any(notice.site == site for notice in notices) or any(site == other for other, _ in told)
        rate, before = present.values / present.pages, then.values / then.pages
        # A site that gives less may only have more pages of other kinds. If it has changed too, rows were lost.
        if rate < COLLAPSED * before and not is_told:
            problem = f"{site} gives {rate:.1f} values a page, and gave {before:.1f}"
            advice = "If it was redesigned, learn its patterns again"
            notices.append(Notice("collapsed", problem, advice, site, url=url, is_alarm=not rate or site in changed))
    rows = Spool(Row, (_renamed(row, renamed) for row in found.rows)).items() if renamed else found.rows
    idle = {column for _, column in renamed if column not in columns}
    idle -= {column for row in (rows if idle else ()) for column in idle if row.values.get(column)}
    kept = [column for column in found.columns if column not in idle]
    return replace(found, columns=kept, rows=rows, warnings=[*found.warnings, *notices])


class _Change(NamedTuple):
    column: str
    kind: str
    words: str
    source: str | None = None
    """The new label that has its values."""
    is_run_into: bool = False
    """Whether other text has run into its values."""


def _changes(then: Yield, now: Yield, columns: Collection[str]) -> Iterator[_Change]:
    new = {label: filling for label, filling in now.columns.items() if label not in columns}
    gone = {
        column: old
        for column, old in then.columns.items()
        # A column that every record of a small sample had may still be optional.
        if column not in now.columns and (1 - old.fill * then.records / (then.records + 1)) ** now.records < _CHANCE
    }
    pairs = [(column, label) for column, old in gone.items() for label in new if _is_alike(old, new[label])]
    for column in gone:
        own = [pair for pair in pairs if pair[0] == column]
        if len(own) == 1 == sum(label == own[0][1] for _, label in pairs):
            yield _Change(column, "field moved", f"is now read from “{own[0][1]}”", source=own[0][1])
        else:
            yield _Change(column, "field lost", "was found on no page")
    for column, old in then.columns.items():
        if (filling := now.columns.get(column)) and filling.fill * now.records >= TELLING:
            sign, strength = max(_signs(old, filling).items(), key=lambda entry: entry[1])
            if strength >= UNLIKE:
                yield _Change(column, "values unlike", f"has changed: {sign}", is_run_into=sign == _GAINED)


def _is_alike(old: Filling, new: Filling) -> bool:
    is_as_full = abs(old.fill - new.fill) < 0.4
    return is_as_full and max(_signs(old, new).values()) < UNLIKE <= fmean(old.values.likeness(new.values).values())


def _signs(old: Filling, new: Filling) -> dict[str, float]:
    """Each from 0 to 1. Newer values of the same field show none of them."""
    before, after = old.values.profile, new.values.profile
    is_new = set(after.common).isdisjoint(before.common)
    growth = min(1, (after.length - before.length) / before.spread)
    return {
        "its values are of another kind": 1 - old.values.likeness(new.values)["same kind"],
        "all its values are the same": min(1, 2 * before.variety) * (after.variety == 0) * is_new,
        _GAINED: growth * old.values.gained(new.values),
        "each value has a further part": min(1, new.members - old.members) * (old.members < 1.2),
    }


def _renamed(row: Row, renamed: Mapping[tuple[str, str], str | None]) -> Row:
    """The row with some sites' values under other columns, or with None left out."""
    values, evidence = dict(row.values), []
    for item in row.evidence:
        moves = {column: renamed[item.site, column] for column in item.values if (item.site, column) in renamed}
        own = {column: value for column, value in item.values.items() if column not in moves}
        own |= {target: item.values[column] for column, target in moves.items() if target}
        places = {target: place for column, place in item.places.items() if (target := moves.get(column, column))}
        evidence.append(replace(item, values=own, places=places))
    for column, target in {(c, renamed[i.site, c]) for i in row.evidence for c in i.values if (i.site, c) in renamed}:
        for name in filter(None, (column, target)):
            # Another site may state the cell too.
            stated = [item.values[name] for item in evidence if item.values.get(name)]
            values[name] = values.get(name) if values.get(name) in stated else next(iter(stated), None)
    return replace(row, values=values, evidence=evidence)
