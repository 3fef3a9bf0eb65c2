"""What the sites already read teach about a column and about the topic, and how like that another field is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from math import exp, log, sqrt
from typing import Final, NamedTuple

from msgspec.structs import replace

from gleanery.page.text import Shown
from gleanery.scores import Features, mean
from gleanery.templates.cuts import Cut, shape_pattern
from gleanery.templates.fields import Cell, Field
from gleanery.templates.names import share_named, words_of
from gleanery.templates.outlines import Described, Outline
from gleanery.templates.profiles import Profile, look
from gleanery.text.dates import Date
from gleanery.text.fold import fold, squash
from gleanery.text.languages.grammar import FUNCTION_WORDS
from gleanery.text.languages.labels import NAME_LABELS
from gleanery.text.members import LINE
from gleanery.text.values import meanings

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


def _has_one_shape(text: str) -> bool:
    """A date, an amount or a code has. A name with a number in it, such as a model's, has not."""
    return look(text).kind != "words" and (
        len(re.findall(r"[^\W\d]+", text)) < 2 or (_meaning(text) == "date" and len(text) < 24)
    )


def _has_dash(text: str) -> bool:
    """As between a page's name and its site's."""
    return re.search(r"[^\W\d]\W? [-–—|] [^\W\d]", text) is not None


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
            self.roles[-1]["members"] = min(1, mean(len(cell) > 1 for cell in cells))
        self._text_features, self._name_features = cache(self._of_text), cache(self._of_names)
        self.profile = Profile.of(self.texts)
        self.values = set(map(squash, self.texts))
        self.tokens = Counter(token for text in self.texts for token in _tokens(text))
        # Words that most values have, and that are not the values themselves: "per night", "ISBN".
        is_varied = len(self.values) > 2
        self.wording = {t for t, n in self.tokens.items() if is_varied and n >= 0.6 * len(self.texts) and len(t) > 2}
        self.dashes = mean(map(_has_dash, self.texts))
        self.meanings = Counter(map(_meaning, self.texts))
        self.role = {name: mean([role[name] for role in self.roles] or [0.5]) for name in _COMPARED_ROLES}
        self.digits = mean(map(_digits, self.texts or [""]))
        self.parted = [
            mark for mark in _FIRST_PART if sum(mark in text for text in self.texts) <= 0.1 * len(self.texts)
        ]
        is_number = self.texts and all(map(_has_one_shape, self.texts))
        self.pattern = shape_pattern(self.texts[: 4 * _COMPARED]) if is_number else ""

    def options(self, described: Described) -> Iterator[tuple[Field, tuple[Cell, ...]]]:
        """The field as it is, and cut where its texts have more than the column's: "3" of "3 rooms"."""
        field, cells = described.field, described.cells
        yield field, cells
        filled = [cell for cell in cells if cell]
        if field.cut.resolve or field.locator.count != "one" or any(len(cell[0]) > 80 for cell in filled):
            return
        own = field.cut
        cuts = [replace(own, pattern=self.pattern)] * bool(self.pattern)
        if described.label and self.role["members"] < 0.2:
            cuts += [replace(own, member=_NOTHING)]
            cuts += [replace(own, right=mark, right_count=1, member=_NOTHING) for mark in self.parted if not own.right]
        seen = {cells}
        for cut in cuts:
            added = Cut(right=cut.right * (not own.right), right_count=1, pattern=cut.pattern, separators=(LINE,))
            parts = tuple(tuple(added.members(Shown("\n".join(cell)))[:1]) for cell in cells)
            changed = sum(bool(part) and part != cell for part, cell in zip(parts, cells, strict=True))
            if 2 * changed > len(filled) and parts not in seen:
                seen.add(parts)
                yield Field(field.locator, cut), parts

    def could_be(self, described: Described, cells: Sequence[Cell]) -> bool:
        """A quick test that spares most fields the full comparison: is it named so, or are its values of the sort?"""
        if not self.name.isdisjoint(described.label_words) or not self.marks.isdisjoint(described.marks):
            return True
        texts = [cell[0] for cell in cells if cell][:3]
        is_constant = len(cells) > 2 and described.role["variety"] == 0 and self.role["variety"] > 0.7
        return not is_constant and any(map(self.profile.admits, texts))

    def _of_text(self, text: str) -> Features:
        """How like the column's values one text is."""
        fit, meaning, tokens, count = self.profile.fit(text), _meaning(text), _tokens(text), max(1, len(self.texts))
        return {
            "same kind": fit.kind,
            "same shape": fit.shape,
            "same length": fit.length,
            "same unit or a date": bool(meaning) * self.meanings[meaning] / count,
            "lacks the column's unit or date": (not meaning) * (1 - self.meanings[""] / count),
            "has a date or amount that the column lacks": bool(meaning) and not self.meanings[meaning],
            "same words": mean([min(1, sqrt(4 * self.tokens.get(token, 0) / count)) for token in tokens]),
            "has the column's wording": min(1, len(self.wording & tokens) / min(2, len(self.wording) or 1)),
            "same values": squash(text) in self.values and not text.isdigit(),
            "as many digits": exp(-2 * abs(_digits(text) - self.digits)) * min(1, self.digits),
            "values have a word of the label": not tokens.isdisjoint(self.label_words),
        }

    def _of_names(self, label: frozenset[str], markup: frozenset[str], outer: frozenset[str]) -> Features:
        """How like the column's names the words of a field's label and markup are."""

        def known(own: frozenset[str], *taught: Counter[str]) -> float:
            return sqrt(max((counts[word] for word in own for counts in taught), default=0) / max(1, self.sites))

        words = label | markup
        return {
            "label is the column's name": share_named(self.name, label),
            "label has no other word": share_named(label, self.name | self.label_words.keys()),
            "markup is the column's name": share_named(self.name, markup),
            "outer markup is the column's name": share_named(self.name, outer),
            "label seen before": known(label, self.label_words, self.markup_words),
            "markup seen before": known(markup, self.label_words, self.markup_words),
            "labelled otherwise": bool(label) and not (known(words, self.label_words) or share_named(self.name, words)),
            "called a name": self.is_key and not words.isdisjoint(NAME_LABELS),
            "label is the column's wording": not self.wording.isdisjoint(label),
            "label is a word of the values": min(
                1, 2 * max((self.tokens[word] for word in label), default=0) / max(1, len(self.texts))
            ),
        }

    def features(self, described: Described, field: Field, cells: Sequence[Cell]) -> Features:
        """How like the column a field is, by its names, its values and its role on the page."""
        filled = [cell for cell in cells if cell][:_COMPARED]
        texts = [cell[0] for cell in filled] if len(filled) > 2 else [text for cell in filled for text in cell[:4]]
        each = list(map(self._text_features, texts))
        role, is_alone = described.role, len(cells) == 1
        variety = self.role["variety"] if is_alone else (len(set(filled)) - 1) / max(1, len(filled) - 1)
        # The words that a cut leaves out are a label too: "rooms" in "3 rooms".
        around = _tokens(described.cells[cells.index(filled[0])][0]) - _tokens(texts[0])
        label = described.label_words.union(*map(words_of, around))
        is_marked_alike = not self.marks.isdisjoint(described.marks)
        return {
            **role,
            **dict(zip(each[0], map(mean, zip(*(one.values() for one in each), strict=True)), strict=True)),
            **self._name_features(label, described.markup_words, described.outer_words),
            "same label or class": is_marked_alike,
            "same declared property": role["of a declared thing"] and is_marked_alike and not self.is_key,
            "same declared property on a lone page": is_alone and role["of a declared thing"] and is_marked_alike,
            "a lone page's declared name": is_alone
            and self.is_key
            and role["of a declared thing"]
            and field.locator.label == "name",
            # A page's title ends in its site's name, which its visible heading does not.
            "has a title's dash or bar, unlike the column": (self.dashes < 0.5 and not role["main heading"])
            * mean(map(_has_dash, texts)),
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


class Topic(NamedTuple):
    """What a template is about, as far as words show."""

    labels: frozenset[str]
    markup: frozenset[str]
    values: frozenset[str]
    types: frozenset[str]
    subject: frozenset[str]
    wording: frozenset[str]

    @classmethod
    def of(cls, outline: Outline) -> Topic:
        """Of the fields, only those whose values vary count."""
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
            frozenset(word for word, count in counts.items() if count >= min(2, len(words))) - FUNCTION_WORDS,
            outline.types,
            outline.subject,
            outline.wording,
        )
