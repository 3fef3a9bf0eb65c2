"""From a run's rows and rules to `Findings`, and the form in which a rule is saved."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Final

import msgspec

from gleanery.matching.baselines import Baseline
from gleanery.matching.columns import Relation
from gleanery.miners.rows.confidence import Fusion, Origin
from gleanery.miners.rows.extractions import Extraction
from gleanery.miners.rows.groups import Group
from gleanery.miners.rows.tasks import Rule
from gleanery.results import Evidence, Pattern, Row, Value, cell
from gleanery.spool import Spool
from gleanery.templates.fields import Cells
from gleanery.templates.words import in_words
from gleanery.templates.wrappers import Wrapper

JOB: Final = "rows"
_SURE: Final = 0.7


class Saved(msgspec.Struct, frozen=True):
    """The `rule` of a `Pattern`."""

    relation: Relation
    reads: Rule
    sites: tuple[str, ...] = ()
    """The sites that a wrapper read."""
    paths: tuple[int, ...] = ()
    """Their usual paths, by which the same template is known under another site's name."""
    baseline: Baseline | None = None
    """What a wrapper's fields were like. It is worked out only when the patterns are saved."""

    def __post_init__(self) -> None:
        """Refuse what an edit by hand has made senseless."""
        columns, rule = range(len(self.relation.columns)), self.reads
        if isinstance(rule, Wrapper):
            fits = len(rule.matches) == len(columns) and rule.key in columns and any(rule.matches)
            rule.check()
        else:
            fits = sorted(rule.order) == list(columns) and len(rule.values) == len(rule.middles) + 1 == len(columns)
        if not (fits and self.relation.key and set(self.relation.key) <= set(columns)):
            raise ValueError("its columns are not those of a pattern")
        try:
            for pattern in (*(column.pattern or "" for column in self.relation.columns), *getattr(rule, "values", ())):
                re.compile(pattern)
        except re.error as error:
            raise ValueError(str(error)) from error


def rows(groups: Sequence[Group], relation: Relation, min_confidence: float) -> Sequence[Row]:
    """The rows that pages state and that reach the cut: the surest first, and then as the pages have them."""
    names = [column.name for column in relation.columns]
    kept = [row for row in groups if row.extractions and row.confidence >= min_confidence]
    kept.sort(key=_order)
    found = (Row(_values(names, row.cells), round(row.confidence, 3), list(_evidence(row, names))) for row in kept)
    return Spool(Row, found).items()


def _order(row: Group) -> tuple[float, str, int]:
    first = row.extractions[0]
    # Among sure rows, small differences of confidence would only shuffle a list.
    return (
        -min(_SURE, round(row.confidence, 1)),
        first.page.url,
        next((place.node for place in first.places if place), 0),
    )


def _values(names: list[str], cells: Cells) -> dict[str, Value]:
    return {name: cell(list(members)) for name, members in zip(names, cells, strict=True)}


def _evidence(row: Group, names: list[str]) -> Iterator[Evidence]:
    """One item for each page, with what that page itself states."""
    first: dict[str, Extraction] = {}
    for extraction in row.extractions:
        first.setdefault(extraction.page.id, extraction)
    for extraction in first.values():
        page = extraction.page
        places = {name: place for name, place in zip(names, extraction.places, strict=True) if place}
        values = {name: value if name in places else None for name, value in _values(names, extraction.cells).items()}
        yield Evidence(
            page.url, values, page.site, page.id, page.date, extraction.pattern, places, group=extraction.group
        )


def patterns(
    fusion: Fusion,
    relation: Relation,
    rules: Mapping[str, Rule],
    origins: Mapping[str, Origin],
    paths: Mapping[str, frozenset[int]],
) -> list[Pattern]:
    """The rules, with what each read."""
    pages: dict[str, set[str]] = defaultdict(set)
    sites: dict[str, set[str]] = defaultdict(set)
    for row in fusion.rows:
        for extraction in row.extractions:
            pages[extraction.pattern].add(extraction.page.id)
            sites[extraction.pattern].add(extraction.page.site)
    names = [column.name for column in relation.columns]
    found = []
    for name, rule in rules.items():
        origin = origins[name]
        if isinstance(rule, Wrapper):
            site, words = min(sites[name], default=origin.site), in_words(rule, names)
            saved = Saved(
                relation, rule, tuple(sorted(sites[name] or [site])), tuple(sorted(paths.get(origin.site, ())))
            )
        else:
            site, words, saved = (
                min(sites[name]) if len(sites[name]) == 1 else "",
                rule.in_words(names),
                Saved(relation, rule),
            )
        confidence = round(fusion.confidences[name], 3)
        found.append(
            Pattern(
                name,
                JOB,
                site,
                words,
                confidence,
                len(pages[name]),
                origin.round,
                msgspec.json.decode(msgspec.json.encode(saved)),
            )
        )
    return found
