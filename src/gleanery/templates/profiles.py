"""Profiles: what a field's values look like, and how well another text fits."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from math import exp, log
from statistics import fmean, median, pstdev
from typing import Final, NamedTuple, Self

from msgspec import Struct
from rapidfuzz import fuzz, process

_KEPT_SHAPES: Final = 16
_LEAST_SPREAD: Final = 0.35
"""Of the logarithm of lengths. A few examples can have one length by chance."""

_SORTS: Final = dict.fromkeys(("money", "measure", "number"), "digits")
_ADDRESS: Final = re.compile(r"(?:[a-z]+:)?//\S+|www\.\S+|/\S+$|\S+\.(?:jpe?g|png|gif|svg|webp|pdf|html?|php)\b\S*$")
_CURRENCY: Final = re.compile(r"[$¢-¥₠-₿]|\b(?:EUR|USD|GBP|CHF)\b")
_WORD: Final = re.compile(r"[^\W\d]+")
_WORDS: Final = re.compile(r"a(?:[ '’.,:&-]+a)+")
_NUMBER: Final = re.compile(r"\d+")


class Look(NamedTuple):
    """What can be said of a text without knowing its language."""

    kind: str
    shape: str
    """"$9.99" for "$18.50": a word is "a", several are "w", and a number is a "9" for every two digits."""
    length: float


@lru_cache(maxsize=2**15)
def look(text: str) -> Look:
    """The text's kind, shape and logarithmic length."""
    start = text[:100]
    digits = sum(map(len, _NUMBER.findall(start)))
    shape = _WORDS.sub("w", _WORD.sub("a", start))
    shape = _NUMBER.sub(lambda number: "9" * min(3, (len(number[0]) + 1) // 2), shape)
    if _ADDRESS.match(text):
        kind, shape = "address", shape[:12]
    elif digits and len(text) < 40 and _CURRENCY.search(text):
        kind = "money"
    elif 5 * digits >= len(start) - start.count(" ") or (digits and len(text) < 20 and start[0].isdigit()):
        kind = "measure" if "a" in shape or "w" in shape else "number"
    else:
        kind = "words" if "a" in shape or "w" in shape else "sign"
    return Look(kind, shape, log(1 + len(text)))


class Fit(NamedTuple):
    """How well a text fits a profile, each from 0 to 1."""

    kind: float
    shape: float
    length: float


class Profile(Struct, frozen=True, cache_hash=True):
    """A summary of some values."""

    kinds: tuple[tuple[str, float], ...] = ()
    """Each kind's share of the commonest kind's count."""
    shapes: tuple[str, ...] = ()
    length: float = 0.0
    spread: float = 1.0
    variety: float = 1.0
    """0 if all values are the same, and 1 if all differ."""
    common: tuple[str, ...] = ()
    """Values that several items have."""
    size: float | None = None
    """The logarithm of the middle one of the values' first numbers."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        """The profile of some values."""
        values = Counter(texts)
        looks = list(map(look, values.elements()))
        if not looks:
            return cls()
        kinds, shapes = Counter(one.kind for one in looks).most_common(), Counter(one.shape for one in looks)
        sizes = [log(1 + int(number[0][:15])) for text in values.elements() if (number := _NUMBER.search(text))]
        lengths = [one.length for one in looks]
        return cls(
            tuple((kind, round(count / kinds[0][1], 2)) for kind, count in kinds),
            # Among many values, a shape that only one has may be a stray's.
            tuple(
                shape for shape, count in shapes.most_common(_KEPT_SHAPES) if count > 1 or len(shapes) > len(looks) / 2
            ),
            round(fmean(lengths), 2),
            round(max(_LEAST_SPREAD, pstdev(lengths)), 2),
            round((len(values) - 1) / (len(looks) - 1), 2) if len(looks) > 1 else 1,
            tuple(text for text, count in values.most_common(_KEPT_SHAPES) if count > 1 and len(text) < 40),
            round(median(sizes), 2) if 2 * len(sizes) > len(looks) else None,
        )

    def admits(self, text: str) -> bool:
        """Whether a text is of the profile's sort at all: with digits if those have, and of no wild length."""
        sorts = {_SORTS.get(kind, kind) for kind, _ in self.kinds}
        seen = look(text)
        is_of_sort = _SORTS.get(seen.kind, seen.kind) in sorts or ("words" in sorts and seen.kind == "measure")
        return (is_of_sort or ("9" in seen.shape and "digits" in sorts)) and abs(
            seen.length - self.length
        ) < 2 + self.spread

    def nearness(self, other: Self) -> float:
        """From 0 to 1: how alike two profiles' lengths and numbers are."""
        sizes = 0 if self.size is None or other.size is None else abs(self.size - other.size)
        return exp(-abs(self.length - other.length) - sizes / 2 - ((self.size is None) != (other.size is None)))

    def fit(self, text: str) -> Fit:
        """How well a text fits. Anything fits a profile of no values."""
        return _fit(self, look(text)) if self.kinds else Fit(1, 1, 1)


@lru_cache(maxsize=2**14)
def _fit(profile: Profile, seen: Look) -> Fit:
    nearest = process.extractOne(seen.shape, profile.shapes, scorer=fuzz.ratio)
    distance = (seen.length - profile.length) / (2 * profile.spread)
    return Fit(dict(profile.kinds).get(seen.kind, 0), nearest[1] / 100 if nearest else 0, exp(-distance * distance / 2))
