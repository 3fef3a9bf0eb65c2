"""Checking a saved wrapper against the pages that it is about to read, and mending it where they have changed.

A field stays if its values and its place are as they were. If not, each saved spare and each field that the pages have
now is a candidate, and one is taken only if something besides its values says that it is the same field.
"""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Final, NamedTuple

from msgspec.structs import replace

from gleanery.page.view import Page, holder
from gleanery.templates.alignment import AlignedField, align, read_field
from gleanery.templates.discovery import built_alike, list_templates
from gleanery.templates.fields import Field
from gleanery.templates.items import Item, Template
from gleanery.templates.names import names_at
from gleanery.templates.profiles import Profile
from gleanery.templates.structure import context_of, overlap, parts_of, size_of, usual
from gleanery.templates.wrappers import Match, Wrapper

SAMPLED_ITEMS: Final = 60
LIKE_VALUES: Final = 0.6
"""How like the saved values a field's must be. Newer values of an unchanged field stay above it."""
MARGIN: Final = 0.15
"""By which a candidate must beat any other that has different values."""
_LISTS_TRIED: Final = 3
_TELLING: Final = 3
"""Values, of which it can be said that they are missing or all the same."""


class Change(NamedTuple):
    """A column whose field is not as it was saved."""

    column: int
    field: Field | None
    """Where it is now, if it was recognised."""


class Checked(NamedTuple):
    """A wrapper for the pages as they are, what had to change for that, and a page that shows it."""

    wrapper: Wrapper | None
    changes: list[Change]
    url: str


def check(wrapper: Wrapper, pages: Sequence[Page]) -> Checked:
    """With no wrapper if the pages have no such items at all."""
    items = _sample(wrapper, pages)
    tried = [_check(wrapper, wrapper.template, items)] if items else []
    if wrapper.template.is_list and not (
        tried and tried[0].wrapper and all(change.field for change in tried[0].changes)
    ):
        # The list itself may be marked up anew.
        others = (
            entry for entry in list_templates(pages, _LISTS_TRIED) if not items or entry[1][0].nodes != items[0].nodes
        )
        tried += (_check(wrapper, template, own[:: -(-len(own) // SAMPLED_ITEMS)]) for template, own in others)
    unread = Checked(None, [], pages[0].info.url)
    return min(
        tried, key=lambda one: (one.wrapper is None, sum(not change.field for change in one.changes)), default=unread
    )


def _sample(wrapper: Wrapper, pages: Sequence[Page]) -> list[Item]:
    """The items that give rows, or if there are none, all that are built alike."""
    items = [reading.item for page in pages for reading in wrapper.read(page) if reading.is_row]
    if not items:
        items = [item for page in pages for item in wrapper.template.items(page)]
        items = (
            built_alike(items) if wrapper.template.is_list else [i for i in items if wrapper.shows_landmarks(i.page)]
        )
    return items[:: -(-len(items) // SAMPLED_ITEMS)] if items else []


def _check(wrapper: Wrapper, template: Template, items: Sequence[Item]) -> Checked:
    growth = size_of(items) - wrapper.size if wrapper.size and template.is_list else 0
    saved = {n: match for n, match in enumerate(wrapper.matches) if match}
    now = {n: _read(match, items) for n, match in saved.items()}
    doubted = [
        n for n, match in saved.items() if not _is_unchanged(match, now[n], items, growth) or _repeats(n, now, saved)
    ]
    if template == wrapper.template and not doubted:
        return Checked(wrapper, [], items[0].page.info.url)
    aligned = align(items, template.is_list) if doubted else []
    taken = [now[n] for n in saved if n not in doubted]
    matches, changes = list(wrapper.matches), []
    for n in sorted(doubted, key=lambda n: n != wrapper.key):
        match = saved[n]
        found = _recognised(match, [now[n], *_candidates(match, aligned, items)], taken, items, growth)
        taken += [found] if found else []
        is_same = found is not None and found.cells == now[n].cells
        matches[n] = found and replace(
            match, fields=match.fields if is_same else (found.field,), context=_context(found, items)
        )
        changes += [] if is_same else [Change(n, found and found.field)]
    parts = tuple(sorted(usual(list(map(parts_of, items))))) if template.is_list else wrapper.parts
    mended = replace(wrapper, template=template, matches=tuple(matches), parts=parts)
    is_read = matches[wrapper.key] is not None or wrapper.matches[wrapper.key] is None
    return Checked(
        mended if is_read else None, sorted(changes, key=lambda change: change.column), items[0].page.info.url
    )


def _read(match: Match, items: Sequence[Item]) -> AlignedField:
    cells, spans = zip(*map(match.read, items), strict=True)
    return AlignedField(match.fields[0], cells, spans)


def _context(aligned: AlignedField, items: Sequence[Item]) -> tuple[str, ...]:
    contexts = [context_of(item.page, holder(span[0])) for item, span in zip(items, aligned.spans, strict=True) if span]
    return tuple(sorted(usual(contexts, 0.3)))


def _likeness(match: Match, aligned: AlignedField) -> float:
    """From 0 to 1: how like the saved values a field's are."""
    texts = [cell[0] for cell in aligned.cells if cell]
    if not texts:
        return float(match.fill * len(aligned.cells) < _TELLING)
    fits = list(map(match.profile.fit, texts))
    like = fmean(min(1, 3 * fit.kind) * (0.4 + 0.6 * fit.shape) * (0.5 + 0.5 * fit.length) for fit in fits)
    is_constant = len(texts) > _TELLING and aligned.variety == 0 and match.profile.variety > 0.3
    is_emptier = match.fill * len(aligned.cells) >= _TELLING and aligned.fill < match.fill * (
        0.5 if match.fill > 0.8 else 0.15
    )
    return like * (0.4 if is_constant else 1) * (0.4 if is_emptier else 1)


def _is_unchanged(match: Match, now: AlignedField, items: Sequence[Item], growth: int) -> bool:
    if not match.profile.kinds:
        return True
    locator = match.fields[0].locator
    is_named = bool(locator.label or (match.names and not set(match.names).isdisjoint(names_at(now))))
    is_positional = not is_named or locator.nth != 0 or ":nth" in locator.selector or locator.column is not None
    spares = [read_field(spare, items) for spare in match.spares] if is_positional else []
    is_disputed = any(_agreed(spare, now) < 0.7 and spare.fill > 0.5 * match.fill for spare in spares)
    is_moved = (
        any(now.cells)
        and overlap(frozenset(_context(now, items)), frozenset(match.context)) < 0.8
        and bool(match.context)
    )
    return _likeness(match, now) >= LIKE_VALUES * (0.7 if is_named else 1) and not (
        is_disputed or is_moved or (growth and is_positional)
    )


def _agreed(one: AlignedField, other: AlignedField) -> float:
    """The share of a field's values that the other has too."""
    pairs = [("".join(a), "".join(b)) for a, b in zip(one.cells, other.cells, strict=True) if a]
    return fmean(a == b for a, b in pairs) if pairs else 0


def _repeats(column: int, now: dict[int, AlignedField], saved: dict[int, Match]) -> bool:
    """Whether a column now reads another's very nodes, with the same cut."""
    own = now[column]
    others = (other for n, other in now.items() if n != column and saved[n].profile != saved[column].profile)
    return any(any(own.cells) and own.spans == other.spans and own.cells == other.cells for other in others)


def _candidates(match: Match, aligned: Sequence[AlignedField], items: Sequence[Item]) -> Iterator[AlignedField]:
    yield from (read_field(spare, items) for spare in match.spares)
    main = match.fields[0]
    for one in aligned:
        if (
            one.field.locator.attribute == main.locator.attribute
            and one.field.locator.count == main.locator.count.replace("run", "one")
        ):
            yield read_field(Field(one.field.locator, main.cut), items, one.label)


def _recognised(
    match: Match, candidates: Sequence[AlignedField], taken: Sequence[AlignedField], items: Sequence[Item], growth: int
) -> AlignedField | None:
    """The candidate that is the saved field, if one plainly is."""
    saved = {*match.fields, *match.spares}
    scored = []
    for one in candidates:
        is_free = not any(one.spans == other.spans and _agreed(one, other) > 0.8 for other in taken)
        if any(one.cells) and is_free and (like := _likeness(match, one)) >= LIKE_VALUES:
            names = names_at(one)
            named = overlap(frozenset(match.names), names) if match.names else 0
            placed = overlap(frozenset(_context(one, items)), frozenset(match.context))
            known = fmean(cell[0] in match.profile.common for cell in one.cells if cell)
            # With a part gone, a field that only looks like the saved one is likelier its neighbour.
            if growth >= 0 or named > 0.9 or known > 0.5:
                found_as_before = one.field in saved and not growth
                distance = abs(one.fill - match.fill) + abs(one.variety - match.profile.variety)
                scored.append(
                    (
                        like
                        + named
                        + placed / 2
                        + known / 2
                        + found_as_before / 5
                        - distance / 2
                        + Profile.of(c[0] for c in one.cells if c).nearness(match.profile),
                        one,
                    )
                )
    scored.sort(key=lambda entry: -entry[0])
    if not scored:
        return None
    best, found = scored[0]
    is_alone = all(score < best - MARGIN or _agreed(one, found) > 0.9 for score, one in scored)
    return found if is_alone else None
