"""Matching one column to the fields of a template, by the seeds' values."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from itertools import islice
from math import exp, inf
from typing import Final, NamedTuple

from turbohtml import Text

from gleanery.matching import features
from gleanery.matching.columns import LONGER_NAME, Column, agreement
from gleanery.matching.cuts import Source, cuts_to_try
from gleanery.matching.features import Aligned, Judge
from gleanery.matching.locators import locators_for
from gleanery.matching.refinements import (
    as_lists,
    gives_seeds,
    translated,
    variants,
    wider,
    without_boilerplate,
    without_lead_in,
)
from gleanery.matching.seeds import Sample
from gleanery.page.view import Span, holder
from gleanery.scores import Features, breakdown, score
from gleanery.templates.alignment import AlignedField, read_field
from gleanery.templates.cuts import NOTES, Cut
from gleanery.templates.fields import Cell, Field
from gleanery.templates.locators import Locator
from gleanery.templates.names import names_at
from gleanery.templates.profiles import Profile
from gleanery.templates.structure import context_of, usual
from gleanery.templates.wrappers import Match
from gleanery.text.keys import typed_key

MODEL: Final = "field"
AGREEING: Final = 0.6
"""The share of the seeds whose value a field must give. Sites differ on some, and some seeds are namesakes."""
_CUTS_KEPT: Final = 8
_LOCATORS_KEPT: Final = {True: 40, False: 20}
"""Of those that give the seeds' values from the same nodes, for a list and for pages, where each costs more."""
_LOCATORS_RUN: Final = {True: 70, False: 40}
"""Of all those, by their scores on the seeds."""
_LEAST_PRIOR: Final = -4
"""Of a field on another site than the examples'. It allows a path or a cut, and not several such."""
_ALL_BUT_STRAYS: Final = 0.75
_CUTS_TRIED: Final = 40
_UNSPLIT: Final = 0.5
_NEAR_ENOUGH: Final = 0.96
"""What another site's form of a value counts for. No cut should bend a field to give the seed's."""
_SPARES: Final = 3
_DOUBTS: Final = (
    *("another field's place", "constant", "contradicts the seeds", "cut short", "delimiters", "cut by shape"),
    *("embedded", "hidden", "in an attribute", "in the head or a menu", "not the first match", "other inner parts"),
)
_ODD_ITEMS: Final = ("several matches", "strays of another kind")
"""Most samples have an item or two with these, whatever the locator."""
_PATH_COST: Final = 2
"""About what a locator by path or position loses in score against a plain one."""


class Candidate(NamedTuple):
    """A field, what it gives for each item of the sample, and its score."""

    field: Field
    spans: tuple[list[Span], ...]
    cells: tuple[Cell, ...]
    features: Features
    score: float
    prior: float
    """The part of the score that is for how it is found and cut."""


class _Trial(NamedTuple):
    """How a cut does on the seeds."""

    cut: Cut
    features: Features
    prior: float
    """What the cut itself adds to a field's score."""


def candidates(sample: Sample, position: int, column: Column) -> list[Candidate]:
    """The fields that give some of the seeds' values in a column, the best first."""
    seeds = sample.seeds.values()
    is_home = 2 * sum(seed.could_be_from_here for seed in seeds) > len(seeds)
    # With enough contrivance some field gives a few values by chance. Where they were copied from, it is no chance.
    search = partial(_candidates, sample, position, column, -inf if is_home else _LEAST_PRIOR)
    # Trying a locator on whole pages is slow, and most columns there have a label or a class of their own.
    found = [] if sample.template.is_list else search(plain=True)
    is_settled = found and (_is_convincing(found[0].features) or (not is_home and _is_likely(found[0].features)))
    if not is_settled and (is_home or sample.template.is_list or column.wordy or not found):
        every = {one.field: one for one in (*found, *search(plain=False))}
        found = sorted(every.values(), key=lambda candidate: -candidate.score)
    return [one for one in found if is_home or not _is_boilerplate(one)]


def _is_boilerplate(candidate: Candidate) -> bool:
    of = candidate.features
    return bool(of["constant"] and (of["in the head or a menu"] or of["delimiters"]))


def _is_likely(of: Features) -> bool:
    return of["gives the seeds"] >= AGREEING and of["fill"] >= _ALL_BUT_STRAYS and not of["several matches"]


def _is_convincing(of: Features) -> bool:
    """Whether a field leaves so little to improve that no locator by path or position could make up for being one."""
    return (
        of["gives the seeds"] >= _ALL_BUT_STRAYS
        and of["fill"] >= _ALL_BUT_STRAYS
        and not any(of[name] > 0.1 for name in _DOUBTS)
        and score(MODEL, {name: of[name] for name in _ODD_ITEMS}) > -_PATH_COST
    )


def _candidates(sample: Sample, position: int, column: Column, least_prior: float, plain: bool) -> list[Candidate]:
    judge, read = Judge(sample, position, column.name), []
    alignments: dict[object, Features] = {}
    values: dict[object, tuple[Cell, ...]] = {}
    for locator, of_locator, every in _promising(sample, position, column, plain):
        own_prior = score(MODEL, of_locator)
        trials = [trial for trial in every if own_prior + trial.prior >= least_prior]
        if not trials:
            continue
        aligned = _align(sample, locator)
        nodes = aligned.nodes
        if (nodes, aligned.matches) not in alignments:
            alignments[nodes, aligned.matches] = judge.of_alignment(aligned)
        for cut, of_trial, prior in trials:
            field = Field(locator, cut)
            if (nodes, cut) not in values:
                pairs = zip(sample.items, aligned.spans, strict=True)
                values[nodes, cut] = tuple(field.value(item.page, spans) for item, spans in pairs)
                judge.note(field, aligned, values[nodes, cut])
            known = of_locator | of_trial | alignments[nodes, aligned.matches]
            read.append((field, aligned, (nodes, cut), known, own_prior + prior))
    judged: dict[object, Features] = {}
    scored = []
    for field, aligned, key, known, prior in read:
        if key not in judged:
            judged[key] = judge.of_values(field, aligned, values[key])
        known |= judged[key]
        scored.append(Candidate(field, aligned.spans, values[key], known, score(MODEL, known), prior))
    return sorted(scored, key=lambda candidate: -candidate.score)


def _promising(
    sample: Sample, position: int, column: Column, plain: bool
) -> list[tuple[Locator, Features, list[_Trial]]]:
    """The locators that are worth running on the whole sample, each with the cuts that give the seeds' values."""
    alike: dict[tuple[object, ...], list[Locator]] = {}
    for locator in locators_for(sample, position, plain):
        if found := _in_seeds(sample, position, locator):
            alike.setdefault((locator.attribute, *found), []).append(locator)
    groups = [(locators, _trials(sample, position, column, locators[0], False)) for locators in alike.values()]
    # Cuts are many, so they are tried only if no whole text is every seed's value as it was typed.
    if not any(tried and tried[0].features["spelled as the seeds"] >= _ALL_BUT_STRAYS for _, tried in groups):
        groups = [(locators, _trials(sample, position, column, locators[0], True)) for locators in alike.values()]
    best = max((tried[0].features["gives the seeds"] for _, tried in groups if tried), default=0)
    # Where no field gives all the seeds, each may be a variant. Another site may differ on some.
    least = best - (0.2 if best > 0.99 and sample.is_from_here else 0.5)
    ranked = []
    for locators, tried in groups:
        if tried and tried[0].features["gives the seeds"] >= least:
            own = {one: features.of_locator(one, column, (sample.items[n] for n in sample.seeds)) for one in locators}
            of_cut = score(MODEL, tried[0].features)
            scores = {one: score(MODEL, own[one]) + of_cut for one in locators}
            kept = sorted(locators, key=lambda one: -scores[one])[: _LOCATORS_KEPT[sample.template.is_list]]
            ranked += [(scores[one], one, own[one], tried) for one in kept]
    ranked.sort(key=lambda entry: -entry[0])
    return [entry[1:] for entry in ranked[: _LOCATORS_RUN[sample.template.is_list]]]


def _in_seeds(sample: Sample, position: int, locator: Locator) -> list[tuple[Span, ...]]:
    """What a locator finds in the seeds' items, or nothing once it has missed too many of their values."""
    found, misses = [], 0
    for n, seed in sample.seeds.items():
        found.append(spans := tuple(locator.find(sample.items[n])))
        if seed.cells[position] and not locator.embedded:
            holders = seed.holders(position, sample.template.embedded)
            misses += bool(holders) and not any(
                node in holders or (node.parent in holders and type(node) is Text) for span in spans for node in span
            )
            if misses > max(2, len(sample.seeds) * (1 - AGREEING)):
                return []
    return found


def _align(sample: Sample, locator: Locator) -> Aligned:
    spans, counts = [], []
    for item in sample.items:
        if locator.count == "one" and locator.nth >= 0:
            matches = list(islice(locator.matches(item), locator.nth + 3))
            spans.append(matches[locator.nth : locator.nth + 1])
            counts.append(len(matches))
        else:
            spans.append(locator.find(item))
            counts.append(len(spans[-1]) if locator.nth >= 0 else len(list(islice(locator.matches(item), 5))))
    is_labelled = bool(locator.label) and locator.side == "before" and not locator.selector
    return Aligned(tuple(spans), tuple(counts), (locator.attribute, is_labelled, *map(tuple, spans)), is_labelled)


def _trials(sample: Sample, position: int, column: Column, locator: Locator, delimited: bool) -> list[_Trial]:
    """The cuts that give most of the seeds' values from what a locator finds."""
    sources = [Source(s.page, locator.find(sample.items[n]), s.cells[position]) for n, s in sample.seeds.items()]
    filled = [source for source in sources if source.wanted]
    # Only the user's own empty cell says that there is no value.
    empty = [
        source
        for source, seed in zip(sources, sample.seeds.values(), strict=True)
        if seed.is_example and not source.wanted
    ]
    found = [source for source in filled if source.spans]
    trials = []
    cuts = cuts_to_try(found, column, locator.attribute, delimited) if found else []
    is_foreign = not sample.is_from_here
    if is_foreign and locator.label and 2 * len(found) >= max(4, len(filled)):
        filled = found  # Another site need not state the value on all of its pages.
    if column.wordy and is_foreign and not any(position == seed.relation.anchor for seed in sample.seeds.values()):
        cuts = [cut for cut in cuts if not cut.splits_a_name]
    for cut in sorted(cuts, key=lambda cut: -_prior(cut, column))[:_CUTS_TRIED]:
        field = Field(locator, cut)
        cells = [field.value(source.page, source.spans) for source in filled]
        agreed = [agreement(cell, source.wanted, column) for cell, source in zip(cells, filled, strict=True)]
        # A list that comes out as one text, without the user's semicolons, is not yet the value.
        agreed = [
            a * (_UNSPLIT if len(c) == 1 < len(s.wanted) and ";" not in c[0] and a == 1 else 1)
            for a, c, s in zip(agreed, cells, filled, strict=True)
        ]
        if is_foreign:
            # Any name that is cut short enough becomes a shorter form of the seed's.
            near = 0 if cut.splits_a_name or cut.omit not in ("", NOTES) else _NEAR_ENOUGH
            agreed = [near if LONGER_NAME <= a < 1 else a for a in agreed]
        if any(agreed):
            wrong = sum(bool(cell) and not a for cell, a in zip(cells, agreed, strict=True))
            wrong += sum(bool(field.value(source.page, source.spans)) for source in empty)
            exact = sum(_spelled(cell) == _spelled(source.wanted) for cell, source in zip(cells, filled, strict=True))
            of_seeds = {
                "gives the seeds": sum(agreed) / len(filled),
                "contradicts the seeds": wrong / len(filled + empty),
                "spelled as the seeds": exact / len(filled),
                "differs only from other sites": is_foreign * (1 - sum(agreed) / len(filled)),
            }
            trials.append(_Trial(cut, of_seeds | features.of_cut(cut, column), _prior(cut, column)))
    trials.sort(key=lambda trial: (-trial.features["gives the seeds"], -score(MODEL, trial.features)))
    best = [t for t in trials if t.features["gives the seeds"] > trials[0].features["gives the seeds"] - 0.05]
    return best[:_CUTS_KEPT]


@lru_cache(maxsize=2**12)
def _prior(cut: Cut, column: Column) -> float:
    return score(MODEL, features.of_cut(cut, column))


def _spelled(cell: Cell) -> str:
    return "".join(";".join(cell).casefold().split())


def match(sample: Sample, position: int, column: Column, ranked: Sequence[Candidate], is_key: bool) -> Match:
    """The best candidate as the sample refines it, and other fields for the items that it has no value for."""
    best = ranked[0]
    main = _refined(sample, position, column, best, is_key)
    found = [main]
    for n, seed in sample.seeds.items():
        if seed.is_from_here and seed.cells[position] and not any(one.cells[n] for one in found):
            others = (other for other in ranked if agreement(other.cells[n], seed.cells[position], column) == 1)
            found += [_aligned(other) for other in islice(others, 1)]
    # Each item's value, and the element that it is in.
    firsts = (
        next(((n, one.cells[n][0], holder(one.spans[n][0])) for one in found if one.cells[n]), None)
        for n in range(len(sample.items))
    )
    values = list(filter(None, firsts))
    alike = [value for value in values if value[0] in sample.seeds or sample.weights[value[0]] > 0.5]
    profile = Profile.of(text for _, text, _ in alike)
    context = usual([context_of(sample.items[n].page, element) for n, _, element in alike], 0.3)
    unborrowed = (_aligned(other) for other in ranked if not other.features["another field's place"])
    further = [
        *(variants(sample, main, profile) if len(found) == 1 else ()),
        *(wider(main, unborrowed, profile, sample.template.is_list) if is_key else ()),
        *translated(sample, main, map(_aligned, ranked)),
    ]
    return Match(
        (
            *(one.field for one in found),
            *further,
        ),
        profile,
        tuple(sorted(context)),
        round(sum(sample.weights[n] for n, _, _ in values) / sum(sample.weights), 2),
        round(_agreed_share(ranked), 2),
        _spares(ranked),
        tuple(sorted(names_at(main))),
        breakdown(MODEL, best.features),
        tuple(islice(((c.field, round(c.score, 1)) for c in ranked if c.cells != best.cells), 1)),
    )


def _aligned(candidate: Candidate) -> AlignedField:
    spans = tuple(spans[0] if cell else () for cell, spans in zip(candidate.cells, candidate.spans, strict=True))
    return AlignedField(candidate.field, candidate.cells, spans)


def _refined(sample: Sample, position: int, column: Column, best: Candidate, is_key: bool) -> AlignedField:
    """Each refinement holds only if the seeds' values stay as they were."""
    aligned = _aligned(best)
    given = gives_seeds(sample, position, column, best.cells)

    def first_that_holds(fields: Iterable[Field]) -> AlignedField:
        options = (read_field(field, sample.items) for field in fields if field != aligned.field)
        return next((one for one in options if gives_seeds(sample, position, column, one.cells) >= given), aligned)

    aligned = first_that_holds([without_boilerplate(sample, aligned)])
    known = [text for n in given for text in sample.seeds[n].cells[position]]
    aligned = first_that_holds(without_lead_in(aligned, known))
    return (
        first_that_holds(as_lists(sample, aligned, column, given, known)) if column.is_name and not is_key else aligned
    )


def _agreed_share(ranked: Sequence[Candidate]) -> float:
    """The share of the best field's cells that a field drawn by its score would agree with."""
    best = ranked[0]
    odds: dict[tuple[Cell, ...], float] = {}
    for candidate in ranked:
        odds.setdefault(candidate.cells, exp(candidate.score - best.score))
    keys = [typed_key(" ".join(cell)) for cell in best.cells]
    agreed = sum(
        odd * sum(typed_key(" ".join(cell)) == key for cell, key in zip(cells, keys, strict=True))
        for cells, odd in odds.items()
        if odd > 0.001
    )
    return agreed / len(keys) / sum(odds.values()) * best.features["gives the seeds"]


def _spares(ranked: Sequence[Candidate]) -> tuple[Field, ...]:
    """The best field of each other sort that gives the same values: by label, by class, by position."""

    def sort_of(candidate: Candidate) -> tuple[bool, ...]:
        of = candidate.features
        return (
            bool(candidate.field.locator.label),
            bool(of["by its class"] or of["by its name"]),
            bool(of["in a marked element"]),
            bool(of["steps"]),
        )

    sorts = {sort_of(ranked[0]): ranked[0].field}
    for candidate in ranked:
        if candidate.cells == ranked[0].cells:
            sorts.setdefault(sort_of(candidate), candidate.field)
    return tuple(sorts.values())[1 : 1 + _SPARES]
