"""Recognising a saved column among the fields that a template's items have now.

The saved field, its spares and every field of the items are candidates. One score compares each with the baseline. That
the field is gone is a further option, whose score is 0.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from math import exp, sqrt
from statistics import fmean
from typing import Final, NamedTuple, cast

from msgspec.structs import replace
from turbohtml import Element

from gleanery.matching.baselines import TELLING, Baseline, FieldSummary, Layout, read_match
from gleanery.page.view import holder
from gleanery.sampling import staggered_sample
from gleanery.scores import Features, score
from gleanery.templates.alignment import AlignedField, align, read_field
from gleanery.templates.fields import Field
from gleanery.templates.items import Item
from gleanery.templates.locators import Locator
from gleanery.templates.names import words_of
from gleanery.templates.selectors import classes_of, tag_of
from gleanery.templates.structure import overlap, usual
from gleanery.templates.wrappers import Match, Wrapper
from gleanery.text.vocabularies import HEADINGS

MODEL: Final = "saved field"
SURE: Final = 0.8
"""The probability from which a candidate is taken. An empty column costs the user less than a wrong one."""
PLAIN: Final = 6.0
"""The score from which the saved field is taken without a look at others, where the items are built as they were."""
SAVED: Final = "the saved field"
_PLAUSIBLE: Final = -2.0
"""The score from which a field that is not taken still shows that an empty column may have moved."""
_OPTIONAL: Final = 0.6
"""The fill below which a page may lack a column's values by chance."""
_SAME_TEMPLATE: Final = 0.4
_OTHER_VALUES: Final = 0.25
_FITTING: Final = 0.5
_AGREEING: Final = 0.95
_POSITIONS: Final = 3
_SELECTORS: Final = 60
_ELEMENTS: Final = 2000


class Candidate(NamedTuple):
    """A field that could be a saved column."""

    fields: tuple[Field, ...]
    aligned: AlignedField
    features: Features

    @property
    def score(self) -> float:
        """The log-odds of it against the column being gone."""
        return score(MODEL, self.features)


class Comparison:
    """Some items as they are now, beside a wrapper's baseline."""

    def __init__(self, wrapper: Wrapper, baseline: Baseline, items: Sequence[Item]) -> None:
        self.wrapper, self.baseline, self.items = wrapper, baseline, items
        layout = Layout.of(items, 0.4)
        self.is_built_as_before = set(baseline.layout.parts) <= set(layout.parts)
        self._likeness = baseline.layout.likeness(layout)
        self._growth = layout.texts - baseline.layout.texts
        self._is_shifted = self._growth != 0 and layout.is_even and baseline.layout.is_even

    def recognised(self, column: int, match: Match) -> Candidate | None:
        """The field that is the column, if one plainly is. One with no values is the saved field, idle here."""
        saved, then = read_match(match, self.items), self.baseline.columns[column]
        if then is None:
            return Candidate(match.fields, saved, {})
        # Whole pages differ in their number of texts anyway.
        has_grown = self._growth if self.wrapper.template.is_list else self._is_shifted
        if self.is_built_as_before and not has_grown and any(saved.cells):
            first = Candidate(match.fields, saved, self._features(column, saved, SAVED))
            if first.score >= PLAIN:
                return first
        candidates = self.candidates(column, match)
        if found := _surest(candidates):
            return self._completed(column, found, candidates) if self.is_thinned(column, match, found) else found
        # A few items may all lack a value, and so may a whole page where it is optional.
        is_chance = then.fill * len(self.items) < TELLING and self._likeness > _SAME_TEMPLATE
        may_lack = is_chance or (self.is_built_as_before and then.fill < _OPTIONAL)
        is_idle = may_lack and not any(saved.cells) and all(one.score < _PLAUSIBLE for one in candidates)
        return Candidate(match.fields, saved, {}) if is_idle else None

    def is_thinned(self, column: int, match: Match, found: Candidate) -> bool:
        """Whether a change has left some items without a value, as when only a variant of them is marked up anew."""
        then = self.baseline.columns[column]
        if then is None or self.is_built_as_before or not any(found.aligned.cells):
            return False
        is_intact = found.fields == match.fields and (
            len(match.fields) == 1 or all(any(read_field(field, self.items).cells) for field in match.fields)
        )
        chance = 2 * sqrt(then.fill * (1 - then.fill) / len(self.items))
        # Where the saved fields all still have values, only a great fall is more than newer items' own gaps.
        return found.aligned.fill < then.fill - max(chance, _OPTIONAL if is_intact else 1 - _AGREEING)

    def _completed(self, column: int, found: Candidate, candidates: Sequence[Candidate]) -> Candidate:
        """With a second field for the items that have no value, if one has values there of the column's very shape."""
        then = self.baseline.columns[column]
        assert then
        options = [found]
        for other in candidates:
            pairs = list(zip(found.aligned.cells, other.aligned.cells, strict=True))
            fits = [then.values.profile.fit(b[0]) for a, b in pairs if b and not a]
            if fits and min(map(min, fits)) > _FITTING and all(a == b for a, b in pairs if a and b):
                fields = (*found.fields, *other.fields)
                aligned = read_match(Match(fields), self.items)
                options.append(Candidate(fields, aligned, found.features | {"emptier": then.fill - aligned.fill}))
        return max(options, key=lambda one: one.score)

    def candidates(self, column: int, match: Match) -> list[Candidate]:
        """One for each set of values and nodes, which may be found by a position or without one."""
        ways = [
            (SAVED, match.fields),
            *(("a spare", (spare,)) for spare in (*match.spares, *match.fields[1:])),
            *(("", (field,)) for field in dict.fromkeys(self._fields(column, match.fields[0]))),
        ]
        forms: dict[object, dict[bool, Candidate]] = defaultdict(dict)
        for origin, fields in ways:
            aligned, is_counted = read_match(Match(fields), self.items), _is_counted(fields[0])
            if any(aligned.cells) and is_counted not in (own := forms[aligned.cells, aligned.spans]):
                own[is_counted] = Candidate(fields, aligned, self._features(column, aligned, origin))
        return [max(own.values(), key=lambda one: one.score) for own in forms.values()]

    @cached_property
    def _aligned(self) -> list[AlignedField]:
        return align(self.items, self.wrapper.template.is_list)

    def _fields(self, column: int, saved: Field) -> Iterator[Field]:
        """The saved way of reading a value, at each place that the items have."""
        if saved.cut.omit not in ("", "*"):
            # What was left out of the value may be marked up anew too.
            yield from self._fields(column, Field(saved.locator, replace(saved.cut, omit="*")))
        old, cut = saved.locator, saved.cut
        if " > " in old.selector:
            yield Field(replace(old, selector=old.selector.replace(" > ", " ")), cut)
        for one in self._aligned:
            new = one.field.locator
            if (new.attribute, new.embedded) == (old.attribute, old.embedded) and new.count != "all":
                yield Field(replace(new, count=old.count), cut)
                if cut.left and one.field.cut.left:
                    yield Field(new, replace(cut, left=one.field.cut.left, left_count=1))
                # A label or a column may stand over more than the value.
                if old.selector and not new.selector:
                    yield Field(replace(new, selector=old.selector, count=old.count), cut)
        # Alignment proposes the elements that have text of their own, and a value may be in one that has none.
        then = self.baseline.columns[column]
        for selector in self._selectors(then.tag) if then else ():
            plain = Locator(selector, count=old.count, attribute=old.attribute, hidden=old.hidden, struck=old.struck)
            positions = range(1 if old.outside else _POSITIONS)
            yield from (Field(replace(plain, nth=nth, outside=old.outside), cut) for nth in positions)

    def _selectors(self, tag: str) -> list[str]:
        """For the elements with a tag: the tag, and it with each class that it or its parent has in several items."""

        def of(element: Element) -> Iterator[str]:
            yield from (tag_of(element) + name for name in ("", *classes_of(element)))
            yield from (f"{name} > {tag_of(element)}" for name in classes_of(holder(element.parent or element))[-1:])

        own = ([e for e in item.select("*")[:_ELEMENTS] if e.tag == tag] for item in staggered_sample(self.items, 12))
        return sorted(usual([frozenset(chain.from_iterable(map(of, elements))) for elements in own], 0.25))[:_SELECTORS]

    def _is_one_of_several(self, aligned: AlignedField) -> bool:
        locator = aligned.field.locator
        return _is_counted(aligned.field) or len(list(islice(locator.matches(self.items[aligned.first]), 2))) > 1

    def _features(self, column: int, aligned: AlignedField, origin: str) -> Features:
        baseline, now = self.baseline, FieldSummary.of(aligned, self.items)
        then = baseline.columns[column]
        assert then
        saved = cast(Match, self.wrapper.matches[column]).fields[0]
        values, place = then.values.likeness(now.values), _place_likeness(then, now)
        others = [*baseline.others, *(other for other in baseline.columns if other and other is not then)]
        by_values = [fmean(one.values.likeness(now.values).values()) - fmean(values.values()) for one in others]
        # A saved field that stood here is no rival if its values were plainly others: the two may have changed places.
        rivals = [(one, lead) for one, lead in zip(others, by_values, strict=True) if lead > -_OTHER_VALUES]
        # How much better each rival explains the candidate, by its values and by its place.
        leads = [(lead, fmean(_place_likeness(one, now).values()) - fmean(place.values())) for one, lead in rivals]
        leads.append((-_OTHER_VALUES, 0))
        filled = sum(map(bool, aligned.cells))
        # What is said of the values as a whole counts for less where they are few.
        weight = (filled - 1) / (filled + TELLING)
        old, new = then.values, now.values
        # Once texts have shifted, it says nothing that a saved position leads to a field.
        is_named = bool(then.label and then.label == now.label) or place["same marks"] or place["same words in marks"]
        has_twin = self._is_one_of_several(aligned) or any(_place(r)[:2] == _place(then)[:2] for r in others)
        origin = "" if self._is_shifted and has_twin and not is_named else origin
        is_saved = origin == SAVED
        return {
            **values,
            **place,
            SAVED: is_saved,
            "saved, and in its old place": is_saved and _place(then) == _place(now),
            "a spare": origin == "a spare",
            "saved, in items built as before": is_saved and self.is_built_as_before,
            "unnamed, in items with fewer texts": self._growth < 0 and bool(rivals) and not (is_saved or is_named),
            "another tag": then.tag != now.tag and not (then.tag in HEADINGS and now.tag in HEADINGS),
            "another label": then.label != now.label,
            "marks lost": bool(then.marks) and not place["same marks"],
            "another field's label": now.label not in ("", then.label) and any(now.label == r.label for r, _ in rivals),
            "another field's marks": now.marks not in ((), then.marks) and any(now.marks == r.marks for r, _ in rivals),
            "another field's values": max(0, *(by_values for by_values, _ in leads)),
            "another field's place": max(0, *(by_place for _, by_place in leads)),
            "likelier another field": max(map(sum, leads)),
            "in mixed places": max(0, then.evenness - now.evenness),
            "strays": sqrt(max(0, now.strays - then.strays)) * (then.strays < 0.05),
            "newly by its position": _is_counted(aligned.field) and not _is_counted(saved),
            "emptier": max(0, then.fill - now.fill),
            "fuller": max(0, now.fill - then.fill),
            "less varied": weight * max(0, old.profile.variety - new.profile.variety),
            "more varied": weight * max(0, new.profile.variety - old.profile.variety),
            "a new constant word": weight * old.gained(new),
            "longer, with a new word": old.gained(new) * min(1, max(0, new.profile.length - old.profile.length) * 2),
            "a constant word lost": weight * new.gained(old),
            "known values": sum(" ".join(cell) in old.profile.common for cell in aligned.cells) / filled,
        }


def _is_counted(field: Field) -> bool:
    return field.locator.nth != 0 or field.locator.column is not None or ":nth" in field.locator.selector


def _place(summary: FieldSummary) -> tuple[object, ...]:
    return summary.tag, summary.marks, summary.label


def _place_likeness(then: FieldSummary, now: FieldSummary) -> dict[str, float]:
    def shared(one: frozenset[str], other: frozenset[str]) -> float:
        return overlap(one, other) if one else 0

    return {
        "same marks": shared(frozenset(then.marks), frozenset(now.marks)),
        "same words in marks": shared(*(words_of(" ".join(one.marks)) for one in (then, now))),
        "same surroundings": overlap(frozenset(then.around), frozenset(now.around)),
        "same label": shared(*(frozenset(one.label.split()) for one in (then, now))),
        "same position": then.position == now.position,
    }


def _surest(candidates: Sequence[Candidate]) -> Candidate | None:
    """The best, if it and those that give its values have most of the probability."""
    best = max(candidates, key=lambda one: one.score, default=None)
    if best is None:
        return None
    odds = [(exp(one.score - best.score), agree(one.aligned, best.aligned)) for one in candidates]
    total = exp(-best.score) + sum(odd for odd, _ in odds)
    return best if sum(odd for odd, agrees in odds if agrees) >= SURE * total else None


def agree(one: AlignedField, other: AlignedField) -> bool:
    """Whether two fields, of which one has values, have the same in nearly every item."""
    return fmean(a == b for a, b in zip(one.cells, other.cells, strict=True) if a or b) >= _AGREEING
