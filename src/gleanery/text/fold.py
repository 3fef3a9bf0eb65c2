"""Folding: one spelling for texts that differ only in case, accents, quotes, punctuation or spacing.

The corpus stores folded text, so a change here is a change of the corpus format.
"""

import unicodedata

import numpy as np
import polars as pl

_PLAIN = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "ς": "σ"}
"""Letters that people type without their stroke or ligature, and that Unicode does not decompose."""


class _Folded(dict[int, str]):
    """Each character's folded form, worked out when it is first met."""

    def __missing__(self, code: int) -> str:
        letters = unicodedata.normalize("NFKD", chr(code)).lower()
        self[code] = "".join(
            _PLAIN.get(c, c) if unicodedata.category(c)[0] in "LNM" else " "
            for c in letters
            if not "\u0300" <= c <= "\u036f"
        )
        return self[code]


_FOLDED = _Folded()
_FOLDED_BYTES = "".join(_FOLDED[code] for code in range(128)).encode().ljust(256)


def _translated(text: str) -> str:
    # Most texts are ASCII, and a table of bytes is several times as fast.
    return text.encode().translate(_FOLDED_BYTES).decode() if text.isascii() else text.translate(_FOLDED)


def fold(text: str) -> str:
    """Lower-case words without accents, joined by single spaces: "Amélie’s  CAFÉ!" is "amelie s cafe"."""
    return " ".join(_translated(text).split())


def squash(text: str) -> str:
    """`fold` without the spaces, so that "J.D." is "JD" and "片　　名" is "片名"."""
    return _translated(text).replace(" ", "")


def fold_column(texts: pl.Series) -> pl.Series:
    """`fold` of every text. It works a character at a time, so Python need only see each distinct character."""
    texts = texts.cast(pl.String)
    met = np.zeros(0x110000, np.bool_)
    met[np.frombuffer("".join(texts.str.join("")).encode("utf-32-le"), np.uint32)] = True
    present = map(chr, np.flatnonzero(met).tolist())
    changed = {c: new for c in present if (new := _FOLDED[ord(c)]) != c}
    replaced = texts.str.replace_many(changed) if changed else texts
    return replaced.str.strip_chars(" ").str.replace_all("  +", " ")
