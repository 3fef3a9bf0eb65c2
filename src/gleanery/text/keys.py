"""When two texts are one value: the exact key, the key for finding what a person typed, and likeness."""

import re
import unicodedata
from functools import lru_cache
from typing import Final

from rapidfuzz import fuzz

from gleanery.text.fold import fold, squash
from gleanery.text.values import plain, readings

NEAR: Final = 0.88
"""The likeness from which two names are spellings of one name: a letter off in nine."""

_SIGN: Final = re.compile(
    r"(?P<point>(?<=\d)[.,](?=\d\d?(?!\d)))"
    r"|(?P<minus>(?<![\w)])[-−](?=[$€£¥]?\d)|(?<=\b[^\W\d])[-−](?!\w)|(?<=\b[^\W\d]{2})[-−]$)"
    r"|(?P<power>(?<=\d)(?=[⁰¹²³⁴-⁹]))"
    r"|(?<=\w)[+#]+(?!\w)"
)
"""Punctuation with a meaning: a decimal mark, a minus, a power, and the ends of A-, K++ and C#."""
_MAY_HAVE_SIGN: Final = re.compile(r"[-−+#⁰¹²³⁴-⁹]|\d[.,]\d")
_SIGNS: Final = {"point": ".", "minus": "-", "power": "^"}
_DIGITS: Final = re.compile(r"\d+")
_ROMAN: Final = re.compile(r"(?<![^\s(:-])(?=[IVX])(X{0,3})(IX|IV|V?I{0,3})(?![^\s):,.])")
_ROMAN_ONES: Final = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


class _Accented(dict[int, str]):
    """Letters, digits and marks stay. Everything else goes."""

    def __missing__(self, code: int) -> str:
        self[code] = chr(code) if unicodedata.category(chr(code))[0] in "LNM" else ""
        return self[code]


_ACCENTED: Final = _Accented()


def _letters_with_accents(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().translate(_ACCENTED)


def _key(text: str, accents: bool) -> str:
    letters = _letters_with_accents if accents and not text.isascii() else squash
    parts, start = [], 0
    for sign in _SIGN.finditer(text) if _MAY_HAVE_SIGN.search(text) else ():
        parts += [letters(text[start : sign.start()]), _SIGNS.get(sign.lastgroup or "", sign[0])]
        start = sign.end()
    # A text of nothing but signs, such as "★★★" or "✓", is its own key.
    return "".join([*parts, letters(text[start:])]) or "".join(text.split())


@lru_cache(maxsize=2**16)
def exact_key(text: str) -> str:
    """The same for texts that differ only in case, spacing and idle punctuation. Peña is not Pena, nor A+ A-."""
    return _key(text, accents=True)


@lru_cache(maxsize=2**16)
def typed_key(text: str) -> str:
    """`exact_key` without accents, which people and some sites leave out. It finds candidates, and proves nothing."""
    return _key(text, accents=False)


def same(one: str, other: str) -> bool:
    """Whether two texts may be spellings of one text, date or quantity."""
    return typed_key(one) == typed_key(other) or not readings(one).isdisjoint(readings(other))


def with_digits(text: str) -> str:
    """`text` with its numerals in ASCII digits: "Part VIII" is "Part 8"."""
    return _ROMAN.sub(lambda numeral: str(10 * len(numeral[1]) + _ROMAN_ONES.index(numeral[2])), plain(text))


def numerals(text: str) -> list[int]:
    """The whole numbers in `text`, whether in digits of any script or in roman numerals."""
    return [int(digits[:18]) for digits in _DIGITS.findall(with_digits(text))]


def likeness(one: str, other: str) -> float:
    """From 0 to 1, whatever the order of the words. Texts with different numerals are not alike at all."""
    if same(one, other):
        return 1.0
    if numerals(one) != numerals(other):
        return 0.0
    return fuzz.token_sort_ratio(fold(one), fold(other)) / 100
