"""The kinds of evidence that two groups of labels mean the same, and the one rule that weighs them."""

from typing import NamedTuple

import numpy as np

from gleanery.link.cells import Floats

# Log-odds. One set for every domain, rounded from a search over films, countries and cameras together.
PRIOR = -5.75
SPELLING = 5.0
CLOSEST = 2.5
WORDS = 6.5
SPELLING_AND_WORDS = 3.5
OTHER_KIND = -3.5
SIZES = 1.0
FLAGS = 3.0
SCENE = 1.5
AGREEMENT = 12.0
GROUPING = 17.0
DISAGREEMENT = -3.5

FEW_THINGS = 8
"""Agreement counts half when it was tried on this many things."""

MANY_THINGS = 50
"""Disagreement needs more, since a few wrong links make it too."""

MIN_SIGNAL = 0.2
"""A similarity below this counts as no evidence."""


class Signals(NamedTuple):
    """For each of some pairs of groups, every kind of evidence, from 0 to 1."""

    spelling: Floats
    closest: Floats
    """The spelling of the two most alike labels. It helps a group whose labels are in several languages."""
    words: Floats
    """The words, numbers and quantities in the values."""
    kind: Floats
    sizes: Floats
    amounts: Floats
    """How far both hold amounts, so that their sizes can be compared."""
    flags: Floats
    """How far both hold a yes or a no, so that only their spelling can tell."""
    scene: Floats
    """The attributes that come just before and after them in their records."""
    agreement: Floats
    grouping: Floats
    things: Floats
    """Not a share: the number of things on which `agreement` and `grouping` were tried."""

    def log_odds(self) -> Floats:
        """Above 0, the two are more likely one attribute than two."""
        words = np.sqrt(self.words)
        labels = SPELLING * self.spelling + CLOSEST * self.closest**3 + FLAGS * self.flags * self.spelling**2
        values = WORDS * words + OTHER_KIND * (1 - self.kind) + SIZES * self.amounts * (self.sizes - 0.5)
        agree = np.maximum(AGREEMENT * self.agreement, GROUPING * self.grouping)
        differ = DISAGREEMENT * (1 - np.maximum(self.agreement, self.grouping) / MIN_SIGNAL).clip(min=0)
        things = self.things * (agree / (self.things + FEW_THINGS) + differ / (self.things + MANY_THINGS))
        return np.asarray(
            PRIOR + labels + values + SCENE * self.scene**2 + SPELLING_AND_WORDS * self.closest * words + things
        )

    def in_words(self, pair: int) -> str:
        """The reasons for joining one of the pairs, for the user."""
        tried = self.things[pair] >= 2
        reasons = [
            (tried and self.agreement[pair] >= MIN_SIGNAL, f"{self.agreement[pair]:.0%} agreement on the same things"),
            (tried and self.grouping[pair] >= MIN_SIGNAL, "the same things grouped together"),
            (self.closest[pair] > 0.99, "the same spelling"),
            (MIN_SIGNAL <= self.closest[pair] <= 0.99, "a similar spelling"),
            (self.words[pair] >= MIN_SIGNAL**2, "values in common"),
            (self.scene[pair] >= 0.5, "the same neighbours"),
            (self.amounts[pair] * self.sizes[pair] >= 0.5, "amounts of a similar size"),
        ]
        return ", ".join(words for holds, words in reasons if holds) or "values of the same kind"
