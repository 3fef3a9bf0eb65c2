"""Voting: where sites disagree, a cell takes the best-supported value.

A site's vote counts for as much as the site agrees with the others. Spellings of one date or quantity are one value,
and a list supports another as far as they have the same members.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Final

from gleanery.results import Value, members
from gleanery.text.compare import is_placeholder, match_keys, value_key

type Ballot = list[tuple[str, Value]]
"""Each site's value for one cell."""

PRIOR_CELLS: Final = 5
"""A site's record in one column counts as much as its record in all once it has this many cells there."""
TRANSLATION: Final = 3
"""Two texts that stand in one cell for this many things, and mostly together, are one value in two languages."""
MAX_COMPARED: Final = 12
"""Values in one cell that are compared with each other. A thing in a hundred shops has few distinct ones."""

_DIGIT: Final = re.compile(r"\d")


@lru_cache(maxsize=2**15)
def _keys(texts: tuple[str, ...]) -> tuple[frozenset[str], frozenset[str]]:
    """The strict key of a value, and its loose ones."""
    return value_key(list(texts)), frozenset(key for text in texts for key in match_keys(text))


def _agreement(one: Value, other: Value) -> float:
    if one == other:
        return 1
    (strict, loose), (other_strict, other_loose) = _keys(tuple(members(one))), _keys(tuple(members(other)))
    if strict == other_strict:
        return 1
    return 0.9 * len(loose & other_loose) / max(1, len(loose | other_loose))


class Election:
    """Learns from all contested cells how far each site is to be trusted, and then decides each."""

    def __init__(self, favoured: Sequence[str]) -> None:
        """`favoured` orders the sites by whose wording the table is in."""
        self._rank = defaultdict(favoured.__len__, {site: n for n, site in enumerate(favoured)})
        self._agreed: dict[tuple[str, str], float] = defaultdict(float)
        self._compared: Counter[tuple[str, str]] = Counter()
        self._together: Counter[tuple[str, str, str]] = Counter()
        self._seen: Counter[tuple[str, str, str]] = Counter()

    def observe(self, ballots: Mapping[str, Ballot]) -> None:
        """Learn from one row's ballots, by column. Every row is observed before any is decided."""
        for column, ballot in ballots.items():
            if len(ballot) > 1:
                self._observe(column, ballot[:MAX_COMPARED])

    def _observe(self, column: str, ballot: Ballot) -> None:
        best: dict[str, float] = {}
        for (site, value), (other_site, other) in combinations(ballot, 2):
            if site != other_site:
                agreement = _agreement(value, other)
                best[site] = max(best.get(site, 0), agreement)
                best[other_site] = max(best.get(other_site, 0), agreement)
        for site, agreement in best.items():
            for key in ((site, ""), (site, column)):
                self._agreed[key] += agreement
                self._compared[key] += 1
        home, own = min(ballot, key=lambda vote: self._rank[vote[0]])
        for text in {value for site, value in ballot if isinstance(value, str) and site != home}:
            if not _DIGIT.search(text):
                self._seen[column, home, text] += 1
                if text != own:
                    self._together[column, str(own), text] += 1

    def trust(self, site: str, column: str = "") -> float:
        """The share of its values that another site confirms, in one column or in all."""
        overall = (self._agreed.get((site, ""), 0) + 1) / (self._compared[site, ""] + 2)
        return (self._agreed.get((site, column), 0) + PRIOR_CELLS * overall) / (
            self._compared[site, column] + PRIOR_CELLS
        )

    def winner(self, column: str, ballot: Ballot) -> Value:
        """The value of a cell. A placeholder such as "unknown" wins only where nothing else is said."""
        if len(ballot) == 1 or all(value == ballot[0][1] for _, value in ballot):
            return ballot[0][1]
        ballot = [vote for vote in ballot if not (isinstance(vote[1], str) and is_placeholder(vote[1]))] or ballot
        ballot = sorted(ballot, key=lambda vote: self._rank[vote[0]])
        trust = {site: self.trust(site, column) for site, _ in ballot}
        distinct = list({str(value): value for _, value in ballot}.values())[: 4 * MAX_COMPARED]
        winner = max(distinct, key=lambda value: round(self._support(value, ballot, trust), 6))
        home, own = ballot[0]
        if isinstance(winner, str):
            together = self._together[column, str(own), winner]
            if together >= max(TRANSLATION, self._seen[column, home, winner] / 2):
                return own
        return winner

    @staticmethod
    def _support(value: Value, ballot: Ballot, trust: Mapping[str, float]) -> float:
        """A site counts once, however many of its pages say the same."""
        of_site: dict[str, float] = {}
        for site, other in ballot:
            of_site[site] = max(of_site.get(site, 0), _agreement(value, other))
        return sum(trust[site] * agreement for site, agreement in of_site.items())
