"""Matching columns to the fields of a site that shares no row with the others, by what those others have taught.

One score says whether a field is a column, and a second whether the template is about the wanted kind of thing at all.
Each template that joins teaches the next.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import exp, log, sqrt
from statistics import fmean
from typing import Final, NamedTuple

from msgspec.structs import replace

from gleanery.matching.columns import Relation
from gleanery.page.text import Shown
from gleanery.scores import Features, breakdown, probability, score
from gleanery.templates.cuts import Cut, shape_pattern
from gleanery.templates.fields import Cell, Field
from gleanery.templates.names import share_named, words_of
from gleanery.templates.outlines import Described, Outline
from gleanery.templates.profiles import Profile, look
from gleanery.templates.wrappers import Match, Wrapper
from gleanery.text.dates import Date
from gleanery.text.fold import fold, squash
from gleanery.text.languages.labels import NAME_LABELS
from gleanery.text.values import meanings

FIELD_MODEL: Final = "like field"
KIND_MODEL: Final = "like kind"
JOINS: Final = 0.5
"""The probability from which a template is taken to be of the kind, and a field to be the column."""
TEACHES: Final = 0.7
_HOPELESS: Final = 0.02
_MAX_TEACHERS: Final = 12
"""Templates that teach. Each makes every unread template be scored again."""
_COMPARED: Final = 8
_COMPARED_ROLES: Final = ("variety", "in the title", "main heading", "members", "said again")
_TOKEN: Final = re.compile(r"[^\W\d]{2,}|[^\w\s]")
_DATE: Final = re.compile(
    r"^\D{0,16}(?:\d\d?\D{1,12})?(?:\d\d?\D{1,4})?(?:19|20)\d\d(?:$|\W{1,3}(?:\d|\w{2,5} \w))"
    r"|\b\d\d?[/.-]\d\d?[/.-]\d\d\b"
)
"""A text that starts with a date or a year, such as a span of time."""
_PHONE: Final = re.compile(r"\+?(?:\(?\d{1,4}\)?[ .-]{1,2}){2,4}\d{2,4}")
_NOTHING: Final = "(?!)"
_FIRST_PART: Final = (", ", " (", " | ", " / ")


@lru_cache(maxsize=2**15)
def _tokens(text: str) -> frozenset[str]:
    return frozenset(_TOKEN.findall(text[:200].casefold()))


@lru_cache(maxsize=2**15)
def _meaning(text: str) -> str:
    """What a text plainly is, such as a date, an address or an amount in some unit, or else ""."""
    kind, found = look(text).kind, meanings(text)
    if kind in ("money", "address"):
        return kind
    if len(text) < 50 and (_DATE.search(text) or (found and isinstance(found[0], Date))):
        return "date"
    if _PHONE.fullmatch(text):
        return "phone"
    return getattr(found[0], "unit", "") if found else ""


def _digits(text: str) -> float:
    return log(1 + sum(map(str.isdigit, text[:100])))


class Taught:
    """What the templates read so far show of one column."""

    def __init__(self, name: str, is_key: bool) -> None:
        self.name, self.is_key = words_of(name) or frozenset(fold(name).split()), is_key
        self.label_words: Counter[str] = Counter()
        self.markup_words: Counter[str] = Counter()
        self.marks: set[str] = set()
        self.texts: list[str] = []
        self.roles: list[Features] = []
        self.sites = 0
        self.add([], [])

    def add(self, cells: Sequence[Cell], fields: Sequence[Described]) -> None:
        """Take in one template's values, and all of its fields that have them."""
        self.sites += bool(cells)
        self.label_words.update({word for field in fields for word in field.label_words})
        self.markup_words.update({word for field in fields for word in field.markup_words})
        self.marks.update(mark for field in fields for mark in field.marks)
        self.texts += [text for cell in cells[: 2 * _COMPARED] for text in cell[:4]]
        if fields:
            self.roles.append({name: max(field.role[name] for field in fields) for name in _COMPARED_ROLES})
            self.roles[-1]["members"] = min(1, fmean(len(cell) > 1 for cell in cells))
        self.profile = Profile.of(self.texts)
        self.values = set(map(squash, self.texts))
        self.tokens = Counter(token for text in self.texts for token in _tokens(text))
        self.meanings = Counter(map(_meaning, self.texts))
        self.role = {name: fmean([role[name] for role in self.roles] or [0.5]) for name in _COMPARED_ROLES}
        self.digits = fmean(map(_digits, self.texts or [""]))
        self.parted = [
            mark for mark in _FIRST_PART if sum(mark in text for text in self.texts) <= 0.1 * len(self.texts)
        ]
        is_number = self.texts and all(look(text).kind != "words" for text in self.texts)
        self.pattern = shape_pattern(self.texts[: 4 * _COMPARED]) if is_number else ""

    def options(self, described: Described) -> Iterator[tuple[Field, tuple[Cell, ...]]]:
        """The field as it is, and cut where its texts have more than the column's: "3" of "3 rooms"."""
        field, cells = described.field, described.cells
        yield field, cells
        filled = [cell for cell in cells if cell]
        if field.cut.resolve or field.locator.count != "one" or any(len(cell[0]) > 80 for cell in filled):
            return
        if self.role["members"] < 0.2 and described.label and 2 * sum(len(cell) > 1 for cell in filled) > len(filled):
            yield Field(field.locator, replace(field.cut, member=_NOTHING)), tuple(cell[:1] for cell in cells)
        cuts = [Cut(pattern=self.pattern)] * bool(self.pattern)
        cuts += [Cut(right=mark, right_count=1) for mark in self.parted if described.label and not field.cut.right]
        for cut in cuts if all(len(cell) == 1 for cell in filled) else ():
            parts = tuple(tuple(cut.members(Shown(cell[0]))) if cell else () for cell in cells)
            if 2 * sum(bool(part) and part != cell for part, cell in zip(parts, cells, strict=True)) > len(filled):
                own = (
                    replace(field.cut, right=cut.right, right_count=1)
                    if cut.right
                    else replace(field.cut, pattern=cut.pattern)
                )
                yield Field(field.locator, own), parts

    def could_be(self, described: Described, cells: Sequence[Cell]) -> bool:
        """A quick test that spares most fields the full comparison: is it named so, or are its values of the sort?"""
        if not self.name.isdisjoint(described.label_words) or not self.marks.isdisjoint(described.marks):
            return True
        texts = [cell[0] for cell in cells if cell][:3]
        is_constant = len(cells) > 2 and described.role["variety"] == 0 and self.role["variety"] > 0.7
        return not is_constant and any(map(self.profile.admits, texts))

    def features(self, described: Described, field: Field, cells: Sequence[Cell]) -> Features:
        """How like the column a field is, by its names, its values and its role on the page."""
        filled = [cell for cell in cells if cell][:_COMPARED]
        texts = [cell[0] for cell in filled] if len(filled) > 2 else [text for cell in filled for text in cell[:4]]
        fits = list(map(self.profile.fit, texts))
        role, count = described.role, max(1, len(self.texts))
        is_alone = len(cells) == 1
        variety = self.role["variety"] if is_alone else (len(set(filled)) - 1) / max(1, len(filled) - 1)
        words = described.label_words | described.markup_words
        around = _tokens(described.cells[cells.index(filled[0])][0]) - _tokens(texts[0])
        label = described.label_words | {key for token in around for key in words_of(token)}

        def known(own: frozenset[str], *taught: Counter[str]) -> float:
            return max(
                (sqrt(counts[word] / self.sites) for word in own for counts in taught if word in counts), default=0
            )

        def familiar(text: str) -> float:
            tokens = _tokens(text)
            return fmean(min(1, sqrt(4 * self.tokens[token] / count)) for token in tokens) if tokens else 0

        return role | {
            "label is the column's name": share_named(self.name, label),
            "label has no other word": share_named(label, self.name | self.label_words.keys()),
            "markup is the column's name": share_named(self.name, described.markup_words),
            "outer markup is the column's name": share_named(self.name, described.outer_words),
            "label seen before": known(label, self.label_words, self.markup_words),
            "markup seen before": known(described.markup_words, self.label_words, self.markup_words),
            "same label or class": not self.marks.isdisjoint(described.marks),
            "labelled otherwise": bool(described.label_words)
            and not known(words, self.label_words)
            and not share_named(self.name, words),
            "called a name": self.is_key and not words.isdisjoint(NAME_LABELS),
            "same kind": fmean(fit.kind for fit in fits),
            "same shape": fmean(fit.shape for fit in fits),
            "same length": fmean(fit.length for fit in fits),
            "same unit or a date": fmean(
                bool(_meaning(text)) * self.meanings[_meaning(text)] / count for text in texts
            ),
            "lacks the column's unit or date": fmean(not _meaning(text) for text in texts)
            * (1 - self.meanings[""] / count),
            "has a date or amount that the column lacks": fmean(
                bool(m := _meaning(text)) and not self.meanings[m] for text in texts
            ),
            "same words": fmean(map(familiar, texts)),
            "same values": fmean(squash(text) in self.values and not text.isdigit() for text in texts),
            "as many digits": fmean(exp(-2 * abs(_digits(text) - self.digits)) for text in texts) * min(1, self.digits),
            "label is a word of the values": max((min(1, 2 * self.tokens[word] / count) for word in label), default=0),
            "values have a word of the label": fmean(
                any(token in self.label_words for token in _tokens(text)) for text in texts
            ),
            "cut by shape": bool(field.cut.pattern),
            "first part": not field.cut.pattern and field != described.field,
            "fill": sum(map(bool, cells)) / len(cells),
            "variety": 0 if is_alone else variety,
            "constant": not is_alone and len(filled) > 2 and len(set(filled)) == 1,
            "less varied": max(0, self.role["variety"] - variety),
            "more varied": max(0, variety - self.role["variety"]),
            "in the title, as the column": role["in the title"] * self.role["in the title"],
            "in the title, unlike the column": role["in the title"] * (1 - self.role["in the title"]),
            "main heading, as the column": role["main heading"] * max(self.role["main heading"], self.is_key),
            "a list, as the column": role["members"] * self.role["members"],
            "no list, unlike the column": (not role["members"]) * self.role["members"],
        }


class Choice(NamedTuple):
    """The field of a template that is most like a column."""

    described: Described
    field: Field
    cells: tuple[Cell, ...]
    features: Features
    probability: float


def options_for(taught: Taught, outline: Outline) -> list[Choice]:
    """Each field with the probability that its values are the column's. What is left is that of no field."""
    found = [
        (described, field, cells, taught.features(described, field, cells))
        for described in outline.fields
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


def choose(columns: Sequence[Taught], outline: Outline) -> list[Choice | None]:
    """A field for each column, the surest first, so that no two columns have one field."""
    options = [options_for(taught, outline) for taught in columns]
    chosen: list[Choice | None] = [None] * len(columns)
    taken: list[Choice] = []
    for n in sorted(range(len(columns)), key=lambda n: -options[n][0].probability if options[n] else 0):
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
            taken += [best] * (best.probability >= JOINS)
    return chosen


class Topic(NamedTuple):
    """What a template is about, as far as words show."""

    labels: frozenset[str]
    markup: frozenset[str]
    values: frozenset[str]
    types: frozenset[str]

    @classmethod
    def of(cls, outline: Outline) -> "Topic":
        """Menus and footers say nothing of the things, so only fields whose values vary count."""
        fields = [one for one in outline.fields if one.role["variety"] > 0 and not one.role["in an attribute"]]
        shown = [one for one in fields if not one.role["embedded"]]
        words = [
            {t for one in fields for text in one.cells[n][:6] for t in _tokens(text) if len(t) > 3}
            for n in range(min(_COMPARED, len(outline.urls)))
        ]
        counts = Counter(word for own in words for word in own)
        return cls(
            frozenset(word for one in shown for word in one.label_words if len(word) > 2),
            frozenset(word for one in shown for word in one.markup_words | one.outer_words),
            frozenset(word for word, count in counts.items() if count >= min(2, len(words))),
            outline.types,
        )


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
        "columns are there": fmean(others),
        "a second column is there": others[min(1, len(others) - 1)],
        "columns are named": fmean(named or [0]),
        "columns are marked as before": fmean(seen or [0]),
        "same labels": shared("labels"),
        "same markup words": shared("markup"),
        "same words in values": shared("values"),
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
        matches = tuple(_match(choice) if choice and choice.probability >= JOINS else None for choice in self.chosen)
        return Wrapper(self.outline.template, matches, relation.anchor, self.outline.parts)

    @property
    def confidence(self) -> float:
        """That it is of the kind, and that a cell of it is right."""
        sure = [choice.probability for choice in self.chosen if choice and choice.probability >= JOINS]
        return JOINS + (1 - JOINS) * 0.9 * (2 * self.probability - 1) * (2 * fmean(sure) - 1)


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


def join(
    relation: Relation, read: Sequence[tuple[Outline, Sequence[Sequence[Cell]]]], unread: Sequence[Outline]
) -> list[Joined]:
    """The unread templates that are of the kind, one for each site."""
    columns = [Taught(column.name, n == relation.anchor) for n, column in enumerate(relation.columns)]
    for outline, values in read:
        teach(columns, outline, values)
    topics = [Topic.of(outline) for outline, _ in read]
    waiting = [(outline, Topic.of(outline)) for outline in unread]

    def judged(outline: Outline, topic: Topic) -> Joined:
        chosen = choose(columns, outline)
        features = kind_features(outline, topic, chosen, relation.anchor, [one for one in topics if one is not topic])
        placed = [bool(choice and choice.probability >= JOINS) for choice in chosen]
        has_rows = placed[relation.anchor] and sum(placed) >= min(2, len(placed))
        return Joined(outline, chosen, probability(KIND_MODEL, features) * has_rows, features)

    teachers: set[str] = set()
    while True:
        found = [judged(*entry) for entry in waiting]
        # More teachers do not bring in a template that is this far off.
        waiting = [
            entry
            for entry, one in zip(waiting, found, strict=True)
            if probability(KIND_MODEL, one.features) > _HOPELESS
        ]
        found.sort(key=lambda one: -one.probability)
        best = list({one.outline.site: one for one in reversed(found)}.values())[::-1]
        new = sorted(
            (one for one in best if one.probability >= TEACHES and one.outline.site not in teachers),
            key=lambda one: -one.probability,
        )
        new = new[: min(2 * len(teachers) + 2, _MAX_TEACHERS - len(teachers))]
        if not new:
            return [one for one in best if one.probability >= JOINS]
        for one in new:
            teachers.add(one.outline.site)
            teach(columns, one.outline, [c.cells if c and c.probability >= TEACHES else [] for c in one.chosen])
            topics += [topic for outline, topic in waiting if outline is one.outline]
