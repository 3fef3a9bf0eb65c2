"""Which texts in a column are one value in two languages, learned from how often they stand in one cell.

This is the vote's rule, taken to every pair of sites and to the members of lists. The report's dots rest on it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations, product
from typing import Final

from gleanery.results import Value, members
from gleanery.table.voting import MAX_COMPARED, TRANSLATION
from gleanery.text.compare import match_keys

FOREIGN: Final = 4
"""A term is in one site's language if that uses it this many times as often as the other. A few pages mix languages."""

_DIGIT: Final = re.compile(r"\d")


def terms(value: Value) -> frozenset[str]:
    """A key for each member of a value that could have a translation. Numbers have none."""
    texts = (text for text in members(value)[:MAX_COMPARED] if not _DIGIT.search(text))
    return frozenset(key for text in texts for key in match_keys(text)[:MAX_COMPARED])


class Translations:
    """Observes every cell, and then answers."""

    def __init__(self) -> None:
        self._cells: dict[tuple[str, str, str], Counter[tuple[frozenset[str], frozenset[str]]]] = defaultdict(Counter)
        self._pairs: dict[tuple[str, str], set[str]] | None = None

    def observe(self, column: str, ballot: Iterable[tuple[str, Value]]) -> None:
        """Learn from each site's value for one cell."""
        stated = sorted(dict(ballot).items())[:MAX_COMPARED]
        worded = [(site, keys) for site, value in stated if stated[1:] and (keys := terms(value))]
        for (site, keys), (other, others) in combinations(worded, 2):
            self._cells[column, site, other][keys, others] += 1

    def of(self, column: str, term: str) -> set[str]:
        """The translations of one of the `terms`."""
        if self._pairs is None:
            self._pairs = defaultdict(set)
            for (name, _, _), cells in self._cells.items():
                for one, other in _translated(cells):
                    self._pairs[name, one].add(other)
                    self._pairs[name, other].add(one)
            self._cells.clear()
        return self._pairs.get((column, term), set())


def _translated(cells: Counter[tuple[frozenset[str], frozenset[str]]]) -> list[tuple[str, str]]:
    """The pairs among the cells that two sites both fill."""
    left, right, together = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    for (keys, others), count in cells.items():
        left.update(dict.fromkeys(keys, count))
        right.update(dict.fromkeys(others, count))
    for (keys, others), count in cells.items():
        # Between terms that both sites use, a mismatch is a real one.
        ours = [key for key in keys - others if left[key] >= max(TRANSLATION, FOREIGN * right[key])]
        theirs = [key for key in others - keys if right[key] >= max(TRANSLATION, FOREIGN * left[key])]
        together.update(dict.fromkeys(product(ours, theirs), count))
    often = {(a, b): n for (a, b), n in together.items() if n >= max(TRANSLATION, left[a] / 2, right[b] / 2)}
    # Members that come together, as a cast does, all stand beside each other's translations. Only a clear best counts.
    rivals: dict[tuple[int, str], list[int]] = defaultdict(list)
    for pair, count in often.items():
        for side in enumerate(pair):
            rivals[side].append(count)
    return [
        pair for pair, n in often.items() if all(sum(other >= n for other in rivals[s]) == 1 for s in enumerate(pair))
    ]
