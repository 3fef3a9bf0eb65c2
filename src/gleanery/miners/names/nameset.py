"""A set of folded names that is cheap to send with every task, however many they are."""

from collections.abc import Iterable
from typing import Final

import numpy as np
import polars as pl

_MIN_HASHED: Final = 2000
"""Fewer texts than this are looked up without a hash table, which would have to be built first."""


class NameSet:
    """It holds only the names' hashes."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        texts = pl.Series(list(names), dtype=pl.String)
        self._hashes = texts.hash().unique().sort().to_numpy()
        self._words = int(texts.str.count_matches(" ", literal=True).to_numpy().max(initial=0)) + 1

    def __len__(self) -> int:
        return len(self._hashes)

    def holds(self, texts: pl.Series) -> pl.Series:
        """Whether each folded text is one of the names."""
        if len(texts) >= max(len(self), _MIN_HASHED) or not self:
            return texts.hash().is_in(pl.Series(self._hashes).implode())
        hashes = texts.hash().to_numpy()
        return pl.Series(self._hashes[np.minimum(self._hashes.searchsorted(hashes), len(self) - 1)] == hashes)

    def among(self, names: Iterable[str]) -> int:
        """How many of some folded names it holds."""
        return int(self.holds(pl.Series(list(names), dtype=pl.String)).sum())

    def occur_in(self, texts: pl.Series) -> pl.Series:
        """Whether each folded text has one of the names as a run of its words."""
        words = [(text or "").split() for text in texts.to_list()]
        runs = [
            [" ".join(own[start:end]) for start in range(len(own)) for end in self._ends(start, len(own))]
            for own in words
        ]
        found = self.holds(pl.Series([run for own in runs for run in own], dtype=pl.String)).to_numpy()
        return pl.Series(np.bincount(np.repeat(np.arange(len(runs)), list(map(len, runs))), found, len(runs)) > 0)

    def _ends(self, start: int, words: int) -> range:
        return range(start + 1, min(start + self._words, words) + 1)
