"""Brin's DIPRE: occurrences of known rows in text, and the patterns that they share.

`--method paper` runs it on the pages' HTML. The default runs it on running text, where layout has nothing to offer.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from os.path import commonprefix
from typing import Final, NamedTuple

from msgspec import Struct

from gleanery.matching.columns import Column, Relation
from gleanery.templates.fields import Cells
from gleanery.text.languages.lists import NAME_LINKS, TITLE_LINKS

CONTEXT: Final = 10
"""Characters of prefix and suffix, as in the paper."""
SPECIFICITY: Final = 500
"""The paper's t, which it does not give. A host and a tag on each side pass; "https://" and a comma do not."""
TELLING: Final = 6
"""In running text, a middle with this many letters ("directed by") means the same anywhere, in any context."""

CAPITALISED: Final = r"(?:[A-ZÀ-ÖØ-ÞĀ-žΑ-ΩА-Я]\.|[A-ZÀ-ÖØ-ÞĀ-žΑ-ΩА-Я\d][\w'’&-]*)"

_NUMBER: Final = re.compile(r"\d+")
_WORD: Final = re.compile(r"[^\W\d_\u2e80-\uffff]+|[^\W\d_]")
"""In a script without spaces, markup may stand between any two letters, so each is a word."""


def name_pattern(is_title: bool) -> str:
    """An expression for words with capitals, and the lower-case words that may link them."""
    links = "|".join((*NAME_LINKS, *TITLE_LINKS * is_title))
    return rf"{CAPITALISED}(?:(?: (?:(?:{links}|&) ){{1,2}}(?!\d)|(?<=\.)|:? ){CAPITALISED}){{0,11}}"


class TextOccurrence(NamedTuple):
    """The paper's seven-tuple, for any number of columns."""

    row: int
    order: tuple[int, ...]
    url: str
    prefix: str
    middles: tuple[str, ...]
    suffix: str


class TextPattern(Struct, frozen=True, tag=True):
    """The paper's five-tuple, and the regular expression for each value in `order`."""

    order: tuple[int, ...]
    url_prefix: str
    prefix: str
    middles: tuple[str, ...]
    suffix: str
    values: tuple[str, ...]
    in_markup: bool = False
    """Whether it reads HTML. In running text, a number in the context stands for any number."""

    def is_worded(self) -> bool:
        """Whether its words say what the values are to each other."""
        return _letters(self.prefix, *self.middles, self.suffix) >= TELLING

    def longest_word(self) -> str:
        """A word that every text that it reads has, or "" if it has none."""
        return max(_WORD.findall(" ".join((self.prefix, *self.middles, self.suffix))), key=len, default="")

    def in_words(self, columns: Sequence[str]) -> str:
        """The text that it reads, with the columns' names in braces."""
        values = "".join(f"{{{columns[n]}}}{text}" for n, text in zip(self.order, (*self.middles, ""), strict=True))
        return f"{'HTML' if self.in_markup else 'text'} like “{self.prefix}{values}{self.suffix}”"

    def regex(self) -> re.Pattern[str]:
        """An expression with a group for each value, named `v` and its column."""

        def literal(text: str) -> str:
            return re.escape(text) if self.in_markup else r"\d+".join(map(re.escape, _NUMBER.split(text)))

        after = [*map(literal, self.middles), f"(?={literal(self.suffix)})" if self.suffix else r"(?!\w)"]
        body = "".join(
            f"(?P<v{n}>{value}){text}" for n, value, text in zip(self.order, self.values, after, strict=True)
        )
        start = literal(self.prefix) if self.prefix else r"(?<![A-Za-z\d])"
        return re.compile(start + body)


def value_pattern(column: Column, examples: Sequence[str], in_markup: bool) -> str:
    """What a value of the column looks like: as the user said, or else as the examples do."""
    if column.pattern:
        return column.pattern
    is_name = all(text[0].isupper() or text[0].isdigit() for text in examples)
    if in_markup:
        first = r"[^\W_a-z]" if is_name else r"[^\s<>]"
        return rf'{first}[^<>"=]{{0,{2 * column.longest + 20}}}?'
    if not column.wordy:
        shapes = {re.sub(r"\d(?:[\d.,]*\d)?|[^\W\d]+|.", _shape_of, text) for text in examples}
        return "|".join(sorted(shapes, key=lambda shape: (-len(shape), shape)))
    words = max(len(text.split()) for text in examples)
    could_be_people = all(text.istitle() and 2 <= len(text.split()) <= 3 for text in examples)
    return (
        name_pattern(is_title=not could_be_people)
        if is_name
        else rf"[\w'’·-]{{1,{2 * column.longest}}}(?: [\w'’-]+){{0,{words}}}?"
    )


def _shape_of(token: re.Match[str]) -> str:
    return r"\d(?:[\d.,]*\d)?" if token[0][0].isdigit() else r"[^\W\d]+" if token[0].isalpha() else re.escape(token[0])


def generate(
    occurrences: Sequence[TextOccurrence], relation: Relation, examples: Sequence[Cells], in_markup: bool, least: int
) -> Iterator[TextPattern]:
    """The paper's GenPatterns. A pattern needs the occurrences of `least` rows, which in the paper is two."""
    values = [
        value_pattern(column, [text for row in examples for text in row[n]], in_markup)
        for n, column in enumerate(relation.columns)
    ]
    groups: dict[tuple[tuple[int, ...], tuple[str, ...]], list[TextOccurrence]] = defaultdict(list)
    for occurrence in occurrences:
        middles = occurrence.middles if in_markup else tuple(_NUMBER.sub("0", text) for text in occurrence.middles)
        groups[occurrence.order, middles].append(occurrence._replace(middles=middles))
    waiting = list(groups.values())
    while waiting:
        group = waiting.pop(0)
        rows = frozenset(occurrence.row for occurrence in group)
        if len(rows) < least:
            continue
        pattern = _one_pattern(group, values, in_markup)
        if _is_specific(pattern, len(rows)):
            yield pattern
        else:
            waiting += _split_by_url(group)


def _one_pattern(group: list[TextOccurrence], values: list[str], in_markup: bool) -> TextPattern:
    """The paper's GenOnePattern."""
    order, middles = group[0].order, group[0].middles
    url = _shared_start([occurrence.url for occurrence in group])
    prefix = _shared_start([occurrence.prefix[::-1] for occurrence in group])[::-1]
    suffix = _shared_start([occurrence.suffix for occurrence in group])
    if not in_markup:
        url = "/".join(url.split("/")[:3]) + "/" if url.count("/") >= 3 else ""
        if _letters(*middles) >= TELLING:
            # A value that shows its own ends needs no context, which a few occurrences may share by chance.
            url = ""
            prefix = "" if values[order[0]].startswith(CAPITALISED) else prefix
            suffix = "" if values[order[-1]].startswith(CAPITALISED) else suffix
        if values[order[-1]].startswith(CAPITALISED) and len(group) < 5 and _letters(prefix, *middles) >= TELLING:
            suffix = ""
    return TextPattern(order, url, prefix, middles, suffix, tuple(values[n] for n in order), in_markup)


def _shared_start(texts: list[str]) -> str:
    return commonprefix(texts)  # noqa: RUF071 (by characters, as the paper has it)


def _letters(*texts: str) -> int:
    """A character of a script without spaces says about as much as three letters."""
    return sum(3 if character > "\u2e80" else 1 for text in texts for character in text if character.isalpha())


def _is_specific(pattern: TextPattern, rows: int) -> bool:
    middle = sum(map(len, pattern.middles)) if pattern.middles else 1
    if pattern.in_markup:
        return middle * len(pattern.url_prefix) * len(pattern.prefix) * len(pattern.suffix) * rows > SPECIFICITY
    letters = _letters(pattern.prefix, *pattern.middles, pattern.suffix)
    is_marked = all(text.strip(" ,") for text in pattern.middles) and bool(pattern.middles)
    return pattern.is_worded() or (bool(pattern.url_prefix) and is_marked and rows + letters >= 4)


def _split_by_url(group: list[TextOccurrence]) -> list[list[TextOccurrence]]:
    """By the first character in which the URLs differ. Nothing if they are all the same."""
    position = len(_shared_start([occurrence.url for occurrence in group]))
    parts: dict[str, list[TextOccurrence]] = defaultdict(list)
    for occurrence in group:
        parts[occurrence.url[position : position + 1]].append(occurrence)
    return list(parts.values()) if len(parts) > 1 else []
