"""Matching columns to the fields of a site that shares no row with the others, by what those others have taught.

One score says whether a field is a column, and a second whether the template is about the wanted kind of thing at all.
Each template that joins teaches the next.
"""

from collections.abc import Iterable, Sequence
from math import exp, sqrt
from typing import Final, NamedTuple

from msgspec.structs import replace

from gleanery.matching.columns import Relation
from gleanery.matching.taught import Taught, Topic
from gleanery.scores import Features, breakdown, mean, probability, score
from gleanery.templates.fields import Cell, Field
from gleanery.templates.outlines import Described, Outline
from gleanery.templates.profiles import Profile
from gleanery.templates.wrappers import Match, Wrapper
from gleanery.text.fold import fold, squash

FIELD_MODEL: Final = "like field"
KIND_MODEL: Final = "like kind"
JOINS: Final = 0.5
"""The probability from which a template is taken to be of the kind."""
PLACED: Final = 0.25
"""The same for a field to be the column. It is lower, as the score does not know that the template is of the kind."""
TEACHES: Final = 0.7
_UNCHECKED: Final = 0.9
"""No known row vouches for a match by likeness, however high its score."""
_HOPELESS: Final = 0.02
_MAX_TEACHERS: Final = 12
"""Templates that teach. Each makes every unread template be scored again."""
_RESCORED: Final = 15


class Choice(NamedTuple):
    """The field of a template that is most like a column."""

    described: Described
    field: Field
    cells: tuple[Cell, ...]
    features: Features
    probability: float


def options_for(taught: Taught, fields: Iterable[Described]) -> list[Choice]:
    """Each field with the probability that its values are the column's. What is left is that of no field."""
    found = [
        (described, field, cells, taught.features(described, field, cells))
        for described in fields
        for field, cells in taught.options(described)
        if taught.could_be(described, cells)
    ]
    odds = [exp(score(FIELD_MODEL, features)) for *_, features in found]
    keys = [tuple(squash("".join(cell)) for cell in cells) for _, _, cells, _ in found]
    # Fields that have the same values are one answer.
    together: dict[tuple[str, ...], float] = {}
    for key, odd in zip(keys, odds, strict=True):
        together[key] = together.get(key, 0) + odd
    ranked = sorted(zip(found, keys, odds, strict=True), key=lambda entry: (-together[entry[1]], -entry[2]))
    return [Choice(*option, together[key] / (1 + together[key])) for option, key, _ in ranked]


def _repeats(one: Sequence[Cell], other: Sequence[Cell]) -> bool:
    same = sum(bool(a) and squash(a[0]) == squash("".join(b[:1])) for a, b in zip(one, other, strict=True))
    return same > 0.8 * sum(map(bool, one))


def choose(options: Sequence[Sequence[Choice]]) -> list[Choice | None]:
    """One of each column's options, the surest first, so that no two columns have one field."""
    chosen: list[Choice | None] = [None] * len(options)
    taken: list[Choice] = []
    for n in sorted(range(len(options)), key=lambda n: -options[n][0].probability if options[n] else 0):
        # A thing's maker may be its publisher too. That takes a field of its own, with a label that says so.
        free = (
            option
            for option in options[n]
            if not any(
                option.field == other.field
                or (_repeats(option.cells, other.cells) and not option.features["label is the column's name"])
                for other in taken
            )
        )
        if best := next(free, None):
            chosen[n] = best
            taken += [best] * (best.probability >= PLACED)
    return chosen


def kind_features(
    outline: Outline, topic: Topic, chosen: Sequence[Choice | None], key: int, read: Sequence[Topic]
) -> Features:
    """Whether a template is about the kind of thing that those already read are about."""

    def shared(part: str) -> float:
        own = getattr(topic, part)
        return max(sqrt(len(own & (other := getattr(one, part))) / (sqrt(len(own) * len(other)) + 10)) for one in read)

    sure = [choice.probability if choice else 0 for choice in chosen]
    others = sorted((p for n, p in enumerate(sure) if n != key), reverse=True) or [sure[key]]
    named = [
        max(c.features[f"{part} is the column's name"] for part in ("label", "markup")) * c.probability
        for n, c in enumerate(chosen)
        if c and n != key
    ]
    seen = [c.features["same label or class"] * c.probability for n, c in enumerate(chosen) if c and n != key]
    types = frozenset().union(*(one.types for one in read))
    return {
        "the key is there": sure[key],
        "columns are there": mean(others),
        "a second column is there": others[min(1, len(others) - 1)],
        "the key has the same words": key_choice.features["same words"] if (key_choice := chosen[key]) else 0,
        "columns have the same words": mean(c.features["same words"] * c.probability if c else 0 for c in chosen),
        "columns are named": mean(named or [0]),
        "columns are marked as before": mean(seen or [0]),
        "same labels": shared("labels"),
        "same markup words": shared("markup"),
        "same words in values": shared("values"),
        "same words in titles": shared("subject"),
        "same words in menus and headings": shared("wording"),
        "same declared type": not types.isdisjoint(topic.types),
        "another declared type": bool(types and topic.types) and types.isdisjoint(topic.types),
        "a list": outline.template.is_list,
    }


class Joined(NamedTuple):
    """A template that is like those already read."""

    outline: Outline
    chosen: list[Choice | None]
    probability: float
    features: Features

    def wrapper(self, relation: Relation) -> Wrapper:
        """Its wrapper, with no match for a column that it lacks."""
        matches = tuple(_match(choice) if choice and choice.probability >= PLACED else None for choice in self.chosen)
        return Wrapper(self.outline.template, matches, relation.anchor, self.outline.parts)

    @property
    def confidence(self) -> float:
        """That it is of the kind, and that a cell of it is right."""
        sure = [choice.probability for choice in self.chosen if choice and choice.probability >= PLACED]
        return JOINS + (1 - JOINS) * _UNCHECKED * (2 * self.probability - 1) * mean(sure) ** 2


def _match(choice: Choice) -> Match:
    described = choice.described
    return Match(
        (choice.field,),
        Profile.of(cell[0] for cell in choice.cells if cell),
        described.context,
        round(choice.features["fill"], 2),
        names=tuple(sorted(described.label_words | described.markup_words)),
        evidence=breakdown(FIELD_MODEL, choice.features),
    )


def teach(columns: Sequence[Taught], outline: Outline, values: Sequence[Sequence[Cell]]) -> None:
    """Take in a template whose columns have these values, item by item."""
    for taught, cells in zip(columns, values, strict=True):
        if any(cells):
            same = [one for one in outline.fields if _mostly_equal(one.cells, cells)]
            taught.add([cell for cell in cells if cell], same)


def _mostly_equal(own: Sequence[Cell], wanted: Sequence[Cell]) -> bool:
    pairs = [(squash("".join(a)), squash("".join(b))) for a, b in zip(own, wanted, strict=True) if b]
    equal = sum(
        bool(a) and ((b in a and len(a) <= len(b) + 12) or (a[:40] == b[:40] and len(b) > 40)) for a, b in pairs
    )
    return equal >= 0.6 * len(pairs)


class _Waiting:
    """An unread template, and the best fields so far for each column."""

    def __init__(self, outline: Outline) -> None:
        self.outline, self.topic = outline, Topic.of(outline)
        self.best: dict[Taught, set[int]] = {}

    def options(self, taught: Taught) -> list[Choice]:
        """More teachers change the order of a column's best fields, and bring in those that are marked as theirs."""
        best, fields = self.best.get(taught), self.outline.fields
        if best is not None:
            fields = [one for one in fields if id(one) in best or not taught.marks.isdisjoint(one.marks)]
        options = options_for(taught, fields)
        self.best[taught] = {id(choice.described) for choice in options[:_RESCORED]}
        return options


class Joining:
    """What the templates that have joined have taught."""

    def __init__(self, relation: Relation, read: Sequence[tuple[Outline, Sequence[Sequence[Cell]]]]) -> None:
        self._key = relation.anchor
        self._columns = [Taught(column.name, n == self._key) for n, column in enumerate(relation.columns)]
        for outline, values in read:
            teach(self._columns, outline, values)
        self._topics = [Topic.of(outline) for outline, _ in read]
        self._teachers: set[str] = set()

    def words(self) -> list[str]:
        """The words that pages on the topic are likely to have."""
        own = {word for topic in self._topics for word in topic.labels | topic.subject | topic.values | topic.types}
        return sorted({word for text in own.union(*(c.name for c in self._columns)) for word in fold(text).split()})

    def add(self, unread: Sequence[Outline]) -> list[Joined]:
        """Those of some sites' templates that are of the kind, one for each site. The surest teach the others."""
        waiting = list(map(_Waiting, unread))
        while True:
            found = {entry: self._judged(entry) for entry in waiting}
            # More teachers do not bring in a template that is this far off.
            waiting = [entry for entry, one in found.items() if probability(KIND_MODEL, one.features) > _HOPELESS]
            best: dict[str, _Waiting] = {}
            for entry in sorted(waiting, key=lambda entry: -found[entry].probability):
                best.setdefault(entry.outline.site, entry)
            new = [e for site, e in best.items() if found[e].probability >= TEACHES and site not in self._teachers]
            new = new[: min(2 * len(self._teachers) + 2, _MAX_TEACHERS - len(self._teachers))]
            if not new:
                return [found[entry] for entry in best.values() if found[entry].probability >= JOINS]
            for entry in new:
                sure = [c.cells if c and c.probability >= TEACHES else [] for c in found[entry].chosen]
                teach(self._columns, entry.outline, sure)
                self._teachers.add(entry.outline.site)
                self._topics.append(entry.topic)

    def completed(self, wrapper: Wrapper, outline: Outline, values: Sequence[Sequence[Cell]]) -> Wrapper:
        """A read template's wrapper, with the columns that its seeds did not place and other sites have shown."""
        unplaced = [n for n, taught in enumerate(self._columns) if taught.sites and not wrapper.matches[n]]
        options = [
            [
                one
                for one in options_for(self._columns[n], outline.fields)
                if not any(_repeats(one.cells, own) for own in values)
            ]
            for n in unplaced
        ]
        matches = list(wrapper.matches)
        for n, best in zip(unplaced, choose(options), strict=True):
            if best and best.probability >= JOINS:
                matches[n] = replace(_match(best), confidence=round(best.probability * _UNCHECKED, 2))
        return replace(wrapper, matches=tuple(matches))

    def _judged(self, entry: _Waiting) -> Joined:
        chosen = choose([entry.options(taught) for taught in self._columns])
        others = [topic for topic in self._topics if topic is not entry.topic]
        features = kind_features(entry.outline, entry.topic, chosen, self._key, others)
        placed = [bool(choice and choice.probability >= PLACED) for choice in chosen]
        has_rows = placed[self._key] and sum(placed) >= min(2, len(placed))
        return Joined(entry.outline, chosen, probability(KIND_MODEL, features) * has_rows, features)
